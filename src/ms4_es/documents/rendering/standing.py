"""The standing of what is unpaid as one bar, for the case's page and for the packet."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ms4_es.documents.rendering.balance_table import cited
from ms4_es.documents.rendering.content import Block, Column, Drawing, Heading, Paragraph, Table, cell, small, strong
from ms4_es.documents.rendering.drawing import FONTS, INK
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import spoken
from ms4_es.law.statement.model import Owing, StandingLine

_LOOKS = {
    "claimed": ("Can still be contested", "#56657a"),
    "contested": ("Under an undecided appeal", "#5a3390"),
    "established": ("Decided, or too late to contest", "#1a56a0"),
    "secured": ("Backed by a judgment or a lien", "#1d6b3a"),
    "barred": ("The town let a time limit pass", "#a3201b"),
}
_LEAST = 3  # percent of the bar, so that a small sum can still be seen


class Segment(NamedTuple):
    name: str
    meaning: str
    color: str
    amount: Decimal
    start: float  # in percent of the bar
    width: float
    lines: list[StandingLine]


def segments_of(owing: Owing) -> list[Segment]:
    amounts = {name: amount for name in _LOOKS if (amount := getattr(owing.standing, name))}
    segments, start, room = [], 0.0, 100 - _LEAST * len(amounts)
    for name, amount in amounts.items():
        width = _LEAST + room * float(amount / sum(amounts.values()))
        lines = [line for line in owing.standing_lines if line.standing == name]
        segments.append(Segment(name, *_LOOKS[name], amount, round(start, 2), round(width, 2), lines))
        start += width
    return segments


def standing_blocks(owing: Owing) -> Iterator[Block]:
    if not (segments := segments_of(owing)):
        return
    yield Heading("The standing of what is unpaid")
    yield Drawing(_bar(segments), "; ".join(f"{segment.name}, {dollars(segment.amount)}" for segment in segments))
    rows = [
        (
            cell(strong(segment.name.title()), small(segment.meaning)) if line is segment.lines[0] else (),
            cell(strong(line.title), " ".join(line.working), small(cited(line.law, line.basis))),
            cell(dollars(line.amount)),
        )
        for segment in segments
        for line in segment.lines
    ]
    rows.append((cell(strong("Unpaid")), (), cell(strong(dollars(owing.unpaid)))))
    yield Table((Column("Standing", 20), Column("Working", 65), Column("Amount", 15, right=True)), (*rows,))
    if owing.next_barred_on:
        yield Paragraph(
            f"Unless the town acts first, {dollars(owing.next_barred)} is barred on {spoken(owing.next_barred_on)}."
        )


def _bar(segments: list[Segment]) -> str:
    """If a segment is too narrow for its name and sum, a key below the bar gives them all."""
    parts, key, crowded = [], [], False
    for place, segment in enumerate(segments):
        x, width, label = 7 * segment.start, 7 * segment.width, f"{segment.name.title()} {dollars(segment.amount)}"
        parts.append(f'<rect x="{x:.1f}" width="{width:.1f}" height="28" fill="{segment.color}" stroke="#ffffff"/>')
        if text := next((text for text in (label, segment.name.title()) if 7 * len(text) + 8 < width), None):
            parts.append(f'<text x="{x + width / 2:.1f}" y="19" text-anchor="middle" fill="#ffffff">{text}</text>')
        left, top, crowded = 233 * (place % 3), 38 + 18 * (place // 3), crowded or text != label
        key.append(f'<rect x="{left}" y="{top}" width="11" height="11" fill="{segment.color}"/>')
        key.append(f'<text x="{left + 17}" y="{top + 10}" fill="{INK}">{label}</text>')
    height = top + 15 if crowded else 28
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" font-family="{FONTS}" font-size="13" '
        f'aria-hidden="true">{"".join(parts + key if crowded else parts)}</svg>'
    )
