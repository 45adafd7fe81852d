"""The part of a packet that sets out the rules and the calendar used."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby

from ms4_es.documents.packet.dossier import Dossier
from ms4_es.documents.rendering.content import (
    Block,
    Column,
    Facts,
    Heading,
    Items,
    Line,
    Paragraph,
    Part,
    Table,
    cell,
    small,
)
from ms4_es.domain.wording import MONTHS, brief, plain, sentence
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.ordinance.sentences import rules_in
from ms4_es.law.ordinance.town import Adoption


def rules_part(dossier: Dossier) -> Iterator[Block]:
    statement = dossier.statement
    yield Part("Rules and calendar", new_page=True)
    yield Paragraph(
        "Each rule has a basis. Text: the ordinance says so. Reading: the text is open, and this is the answer chosen. "
        "Assumed: it rests on a text that was not at hand, and the town has yet to confirm it."
    )
    first = min((entry.at.toordinal() for entry in statement.timeline), default=statement.as_of.toordinal())
    adoptions = _in_force(dossier, first)
    for adoption in adoptions:
        yield Heading(f"{adoption.pack.ordinance}, in force from {brief(adoption.effective)} (entry {adoption.entry})")
        rows = (
            (
                cell(rule.text, small(rule.note)),
                cell(rule.law),
                cell(Line(rule.basis, "strong" if rule.basis == "assumed" else "plain")),
            )
            for rule in rules_in(adoption.pack)
            if not rule.key.startswith(("sections.", "exempt.", "provisions.", "readings.", "letterhead"))
        )
        yield Table((Column("Rule", 60), Column("Source", 30), Column("Basis", 10)), (*rows,))
    if any(adoption.pack.daily for adoption in adoptions):
        yield Heading("Readings used")
        yield Items(tuple(cell(f"{sentence(READINGS[name][value])}.") for name, value in statement.readings.items()))
    used = [f"{deadline.title}: {deadline.law}" for deadline in statement.deadlines if deadline.basis == "assumed"]
    used += [f"{line.title}: {line.law}" for line in statement.lines if line.basis == "assumed"]
    used += [
        f"The finding {plain(finding.code)}: {finding.law}"
        for finding in statement.findings
        if finding.basis == "assumed"
    ]
    yield Heading("What rests on an assumption in this case")
    yield Items(tuple(map(cell, dict.fromkeys(used)))) if used else Paragraph("No deadline, charge or finding does.")
    yield from _calendar(dossier, first)


def _in_force(dossier: Dossier, first: int) -> list[Adoption]:
    town = dossier.town
    earliest = town.adoption_at(town.zone.start_of(first)).effective
    latest = town.adoption_at(town.zone.through(dossier.statement.as_of)).effective
    return [adoption for adoption in town.adoptions if earliest <= adoption.effective <= latest]


def _calendar(dossier: Dossier, first: int) -> Iterator[Block]:
    statement, town = dossier.statement, dossier.town
    last = max(day.toordinal() for day in (statement.as_of, *(deadline.due for deadline in statement.deadlines)) if day)
    days = {date.fromordinal(day): why for day, why in town.calendar.days_off().items() if first <= day <= last}
    span = f"From {brief(date.fromordinal(first))} to {brief(date.fromordinal(last))}"
    yield Heading("Calendar")
    yield Paragraph(
        f"Times are in the zone {town.zone.name}. Hours are counted as they elapse. A period of days starts the day "
        "after its trigger, and runs to the end of its last day. Business days are Monday to Friday, less holidays "
        f"and recorded closures. {span}, {'those were:' if days else 'there were none.'}"
    )
    years = (
        (str(year), cell(small("; ".join(f"{MONTHS[day.month - 1][:3]} {day.day}, {days[day]}" for day in own))))
        for year, own in groupby(days, key=lambda day: day.year)
    )
    if days:
        yield Facts((*years,))
