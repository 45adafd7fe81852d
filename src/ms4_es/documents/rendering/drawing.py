"""A case drawn against time: its acts, its legal periods and the accrual of daily fines. It shows no amounts.

The SVG uses presentation attributes only, so it works under a strict content security policy and in a PDF.
"""

from collections import defaultdict
from dataclasses import dataclass
from html import escape

from ms4_es.documents.rendering.content import clipped
from ms4_es.documents.rendering.scale import Scale, day_number
from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import MONTHS, brief, counted, in_words
from ms4_es.law.statement.model import NEVER_HAPPENED, Deadline, Statement, Status, TimelineEntry, Violation

WIDTH, LEFT, RIGHT, ROW = 800, 232, 716, 19
INK, MUTED, RULE, BAND = "#1b2430", "#55606e", "#d5dae1", "#eef1f5"
FONTS = "system-ui, Helvetica, Arial, 'Libertinus Serif', sans-serif"
# Each status has its word beside the bar, as well as a stroke, a fill and dashes.
_LOOKS: dict[Status, tuple[str, str, str]] = {
    "waiting": (MUTED, "#ffffff", "2 2"),
    "open": ("#1a56a0", "#dbe8f8", "none"),
    "met": ("#1d6b3a", "#a9d8b8", "none"),
    "late": ("#8a4b00", "#f7cf8f", "none"),
    "missed": ("#a3201b", "#d9615a", "none"),
    "lapsed": (MUTED, "#cfd5dd", "none"),
    "stayed": ("#63399b", "#e9dff7", "5 2"),
    "moot": (MUTED, "#ffffff", "5 2"),
}
# A void shows as the crossing out of its entry. The others are office work, and no part of the case's story.
_UNDRAWN = ("EntryVoided", "WithholdingMarked", "ExhibitReleased", "TextReleased", "CaseAssigned", "LinkRevoked")


@dataclass(frozen=True, slots=True)
class _Period:
    deadline: Deadline
    start: float
    end: float
    answered: float | None


class _Canvas:
    """Rows are added from the top down."""

    def __init__(self, scale: Scale) -> None:
        self.x = scale.x
        self.y = 50.0
        self.parts: list[str] = []

    def add(self, tag: str, inner: str = "", **attributes: object) -> None:
        written = " ".join(
            f'{name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
        )
        self.parts.append(f"<{tag} {written}>{_xml(inner)}</{tag}>" if inner else f"<{tag} {written}/>")

    def text(self, x: float, words: str, size: int = 12, fill: str = INK, **attributes: object) -> None:
        self.add("text", words, x=x, y=self.y + 4, font_size=size, fill=fill, **attributes)

    def heading(self, words: str) -> None:
        self.y += 8
        self.text(0, words, 14, font_weight="bold")
        self.add("path", d=f"M0 {self.y + 10}H{WIDTH}", stroke=MUTED, stroke_width=0.7)
        self.y += ROW + 3

    def row(self, label: str) -> None:
        self.text(0, clipped(label, 41), 13 if len(label) < 34 else 11)
        self.add("path", d=f"M{LEFT} {self.y}H{RIGHT}", stroke=RULE, stroke_width=0.5)

    def bar(self, start: float, end: float, stroke: str, fill: str, dashes: str = "none") -> None:
        width = max(3.0, self.x(end) - self.x(start))
        look = {"stroke": stroke, "fill": fill, "stroke_dasharray": dashes}
        self.add("rect", x=self.x(start), y=self.y - 5, width=width, height=10, **look)

    def dot(self, x: float, *, voided: bool = False) -> None:
        if voided:
            self.add("path", d=f"M{x - 4:.1f} {self.y - 4}l8 8m0 -8l-8 8", stroke=MUTED, stroke_width=1.6)
        else:
            self.add("circle", cx=x, cy=self.y, r=4, fill=INK, stroke="#ffffff")

    def diamond(self, x: float) -> None:
        self.add("path", d=f"M{x:.1f} {self.y - 5}l5 5l-5 5l-5 -5z", fill=INK, stroke="#ffffff")


def timeline_svg(statement: Statement) -> str:
    """One self-contained image, as wide as its container."""
    acts = [entry for entry in statement.timeline if entry.type not in _UNDRAWN]
    now = day_number(statement.as_of, 0.999)
    times = {entry.entry: day_number(entry.happened) for entry in statement.timeline}
    periods = [_period(deadline, times, now) for deadline in statement.deadlines]
    accruing = [violation for violation in statement.violations if violation.spans]
    rows: defaultdict[str, list[TimelineEntry]] = defaultdict(list)
    for act in acts:
        rows[_label_of(act)].append(act)
    days = [now, *(day_number(act.at) for act in acts if act.found_at and act.found_by)]
    for own in rows.values():  # a long run of like acts, such as monthly samples, claims no room of its own
        days += [times[entry.entry] for entry in (own if len(own) <= 5 else (own[0], own[-1]))]
    days += [day for period in periods for day in (period.start, period.end, period.answered) if day]
    days += [day_number(end) for violation in accruing for span in violation.spans for end in (span.since, span.until)]
    scale = Scale(days, LEFT + 8, RIGHT - 8)
    canvas = _Canvas(scale)
    _acts(canvas, rows)
    for party, heading in (("respondent", "The respondent's periods"), ("town", "The town's periods")):
        _periods(canvas, heading, [period for period in periods if period.deadline.owed_by == party])
    _accruals(canvas, accruing, shared=len(statement.parties) > 1)
    bottom = canvas.y - 6
    _legend(canvas, shortened=bool(scale.cuts))
    title = f"Timeline of case {statement.case}, as of {brief(statement.as_of)}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {canvas.y + 12:.0f}" role="img" '
        f'aria-label="{_xml(title)}" font-family="{FONTS}"><title>{_xml(title)}</title>'
        f"<desc>{_xml(_description(acts, statement.deadlines, accruing))}</desc>"
        f'<rect width="{WIDTH}" height="{canvas.y + 12:.0f}" fill="#ffffff"/>'
        f"{''.join([*_axis(scale, now, bottom), *canvas.parts])}</svg>"
    )


def _label_of(act: TimelineEntry) -> str:
    if act.voided or not act.as_found:
        return title_of(act.type) + (", voided" if act.voided else "")
    if act.as_found == NEVER_HAPPENED:
        return f"{title_of(act.type)}, found not so"
    return f"{act.as_found.partition(':')[0]}, as found"


def _periods_of(violation: Violation) -> int:
    return violation.continuing if violation.continuing_as_found is None else violation.continuing_as_found


def party_named(deadline: Deadline) -> str | None:
    """Whose process a deadline is part of, where the case has several parties."""
    named = f"part{'ies' if ',' in (deadline.party or '') else 'y'} {deadline.party}"
    return named if deadline.subject.endswith(named) else None


def status_in_words(deadline: Deadline) -> str:
    return "part unpaid" if deadline.still_unpaid else in_words(deadline.status)


def _xml(text: str) -> str:
    return escape("".join(character if character.isprintable() else " " for character in text))


def _period(deadline: Deadline, times: dict[int, float], now: float) -> _Period:
    """One with no due date runs from the act that set it off to its answer, or to now."""
    start, *answers = (times.get(entry) for entry in deadline.entries)
    start, answered = start or now, answers[0] if answers else None
    if deadline.not_before:
        start = day_number(deadline.not_before, 0)
    elif deadline.runs_from:
        start = day_number(deadline.runs_from, 0.999)
    end = day_number(deadline.due, 0.999) if deadline.due else answered or now
    if deadline.status == "moot" and not deadline.due and not answered:
        end = start
    return _Period(deadline, start, max(start, end), answered if deadline.status in ("met", "late") else None)


def _axis(scale: Scale, now: float, bottom: float) -> list[str]:
    canvas, year = _Canvas(scale), None
    for start, end in scale.cuts:
        left, right = scale.x(start) + 6, scale.x(end) - 6
        canvas.add("rect", x=left, y=44, width=right - left, height=bottom - 44, fill=BAND)
        canvas.y = 53
        canvas.text((left + right) / 2, f"{end - start:.0f}d", 10, MUTED, text_anchor="middle")
    for x, day in scale.ticks():
        canvas.add("path", d=f"M{x:.1f} 40V{bottom}", stroke=RULE, stroke_width=0.6)
        canvas.y = 30
        canvas.text(x, f"{MONTHS[day.month - 1][:3]} {day.day}", 11, MUTED, text_anchor="middle")
        if day.year != year:
            canvas.y, year = 17, day.year
            canvas.text(x, str(year), 11, font_weight="bold", text_anchor="middle")
    canvas.add("path", d=f"M{scale.x(now):.1f} 40V{bottom + 4}", stroke=INK, stroke_dasharray="4 3")
    canvas.y = bottom + 11
    canvas.text(scale.x(now), "As of", 11, font_weight="bold", text_anchor="middle")
    return canvas.parts


def _acts(canvas: _Canvas, rows: dict[str, list[TimelineEntry]]) -> None:
    """A row for each type of act. An entry's number is written wherever the next mark leaves room for it."""
    canvas.heading("Acts")
    for label, own in rows.items():
        canvas.row(label)
        places = [canvas.x(day_number(act.happened)) for act in own]
        for act, x, following in zip(own, places, [*places[1:], WIDTH], strict=True):
            if act.found_at and act.found_by:
                canvas.add(
                    "path",
                    d=f"M{canvas.x(day_number(act.at)):.1f} {canvas.y}H{x:.1f}",
                    stroke=MUTED,
                    stroke_dasharray="1.5 2",
                )
                canvas.dot(canvas.x(day_number(act.at)), voided=True)
            canvas.dot(x, voided=act.voided or act.as_found == NEVER_HAPPENED)
            if following - x > 13 + 7 * len(str(act.entry)):
                canvas.text(x + 6, str(act.entry), 11, MUTED)
        if len(own) > 1:
            canvas.text(WIDTH, counted(len(own), "entry", "entries"), 11, MUTED, text_anchor="end")
        canvas.y += ROW


def _periods(canvas: _Canvas, heading: str, periods: list[_Period]) -> None:
    """Periods of one rule and status share a row, as long as they don't touch."""
    rows: list[list[_Period]] = []
    for period in sorted(periods, key=lambda period: (period.start, period.end)):
        row = next((row for row in rows if _fits_after(canvas, row[-1], period)), None)
        rows.append([period]) if row is None else row.append(period)
    if rows:
        canvas.heading(heading)
    for row in rows:
        stroke, fill, dashes = _LOOKS[row[0].deadline.status]
        canvas.row(", ".join(filter(None, [row[0].deadline.title, party_named(row[0].deadline)])))
        for period in row:
            if period.answered and period.answered > period.end:
                overrun = f"M{canvas.x(period.end):.1f} {canvas.y}H{canvas.x(period.answered):.1f}"
                canvas.add("path", d=overrun, stroke=stroke, stroke_width=1.2, stroke_dasharray="1.5 2")
            canvas.bar(period.start, period.end, stroke, fill, dashes)
            if period.answered:
                canvas.diamond(canvas.x(period.answered))
        canvas.text(WIDTH, status_in_words(row[0].deadline), 12, stroke, font_weight="bold", text_anchor="end")
        canvas.y += ROW


def _fits_after(canvas: _Canvas, last: _Period, period: _Period) -> bool:
    alike = (
        len({(deadline.rule, deadline.status, deadline.party) for deadline in (last.deadline, period.deadline)}) == 1
    )
    return alike and canvas.x(period.start) > canvas.x(max(last.end, last.answered or 0)) + 6


def _accruals(canvas: _Canvas, violations: list[Violation], *, shared: bool) -> None:
    if violations:
        canvas.heading("Daily fines, all parties together" if shared else "Periods of daily fines")
    for violation in violations:
        canvas.row(f"Violation {clipped(violation.id, 14)}{', still running' if violation.accruing else ''}")
        for span in violation.spans:
            look = (INK, "#47546a", "none") if span.charged else (MUTED, "#ffffff", "2 2")
            canvas.bar(day_number(span.since), day_number(span.until), *look)
        canvas.text(
            WIDTH,
            f"{_periods_of(violation):,} {'charged' if violation.continuing_as_found is None else 'as found'}",
            11,
            text_anchor="end",
        )
        canvas.y += ROW


def _legend(canvas: _Canvas, *, shortened: bool) -> None:
    canvas.y += 28
    canvas.dot(5)
    canvas.text(15, "an act, with its entry number", 11, MUTED)
    canvas.dot(205, voided=True)
    canvas.text(215, "voided, or not as found", 11, MUTED)
    canvas.diamond(358)
    canvas.text(368, "what answered a period", 11, MUTED)
    canvas.add("rect", x=530, y=canvas.y - 5, width=16, height=10, fill="none", stroke=MUTED, stroke_dasharray="2 2")
    canvas.text(552, "not started, or not charged", 11, MUTED)
    canvas.y += 16
    canvas.text(0, "A bar runs from the start of a period, or from its first allowed day, to its due date.", 11, MUTED)
    if shortened:
        canvas.y += 16
        canvas.text(
            0, "Shaded bands are long stretches, drawn shorter than scale. Each gives its length in days.", 11, MUTED
        )


def _description(acts: list[TimelineEntry], deadlines: tuple[Deadline, ...], accruing: list[Violation]) -> str:
    span = f", from {brief(acts[0].happened)} to {brief(acts[-1].happened)}" if acts else ""
    sentences = [f"{counted(len(acts), 'act')}{span}."]
    for deadline in deadlines:
        sentences.append(
            f"{deadline.title}{f', due {brief(deadline.due)}' if deadline.due else ''}: {status_in_words(deadline)}."
        )
    sentences += [
        f"Violation {violation.id}: {counted(_periods_of(violation), 'period')} of daily fines."
        for violation in accruing
    ]
    return " ".join(sentences)
