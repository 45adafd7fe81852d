"""The certified record of assessment for the court, which may gather one person's cases (§ 7-152c(f))."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ms4_es.documents.notices.draft import Letter, day_of
from ms4_es.documents.notices.papers import caption
from ms4_es.documents.notices.sums import Assessment, unpaid_on_citations
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Column,
    Heading,
    Items,
    Paragraph,
    Table,
    cell,
    small,
    strong,
)
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.wording import brief, listed, normalized, spoken
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.law.time.runs import total
from ms4_es.reports.query import report
from ms4_es.reports.today import named_rows
from ms4_es.session import LedgerSession


@dataclass(frozen=True, slots=True)
class Fileable:
    """An assessment whose notice was mailed, whose time to appeal has ended, and whose time to file has not."""

    letter: Letter
    decision: TimelineEntry
    notice: TimelineEntry
    unpaid: Cents
    last_day: date | None


def fileable_in(letter: Letter) -> list[Fileable]:
    """If there is none, the letter says why among what it lacks."""
    entries, today = {entry.entry: entry for entry in letter.statement.timeline}, letter.zone.day_of(letter.now)
    unpaid, found, too_soon = Counter[int](), {}, []
    for _, run, ground in (portion for portion in unpaid_on_citations(letter) if portion.charge.is_fine):
        if ground.cause and ground.filing and ground.filing.not_before:
            if ground.filing.not_before > today:
                too_soon.append(date.fromordinal(ground.filing.not_before))
            else:
                unpaid[ground.cause.entry] += total((run,), letter.now)
                found[ground.cause.entry] = ground.filing
    if too_soon:
        why = f"its assessment may be filed from {spoken(min(too_soon))}, once the time to appeal has ended"
    else:
        why = "it has no unpaid assessment that was mailed, and is not yet filed, under appeal or past its time"
    letter.need("case", found, f"case {letter.statement.case} can't be filed: {why}")
    return [
        Fileable(
            letter=letter,
            decision=entries[decision],
            notice=entries[filing.trigger.entry],
            unpaid=unpaid[decision],
            last_day=date.fromordinal(filing.due.day) if filing.due else None,
        )
        for decision, filing in found.items()
    ]


def is_same_person(one: Statement, other: Statement) -> bool:
    if one.respondent_id and other.respondent_id:
        return normalized(one.respondent_id) == normalized(other.respondent_id)
    return bool(one.respondent) and normalized(one.respondent or "") == normalized(other.respondent or "")


def cases_of_the_same_name(session: LedgerSession, statement: Statement) -> list[str]:
    """The town's other cases in which someone of that name owes an established sum."""
    rows, name = named_rows(report(session, "standing", town=statement.town)), normalized(statement.respondent or "")
    alike = (row["case"] for row in rows if row["established"] and name and normalized(row["name"] or "") == name)
    return [case for case in dict.fromkeys(alike) if case != statement.case]


def record_of_assessment(letter: Letter, assessments: Sequence[Fileable]) -> Iterator[Block]:
    pack, whole = letter.pack, sum(item.unpaid for item in assessments)
    law, fee = letter.law(pack.periods["court_filing"]), pack.hearings.court_costs
    yield from caption(letter, "To the clerk of the court")
    yield Heading("The assessments" if len(assessments) > 1 else "The assessment")
    rows = [
        (
            cell(strong(item.letter.statement.case), small(item.letter.statement.premises)),
            cell(brief(day_of(item.decision.at))),
            cell(brief(day_of(item.notice.at))),
            cell(dollars(Assessment(item.letter, item.decision.entry).amount)),
            cell(dollars(item.unpaid)),
        )
        for item in assessments
    ]
    totals = [("Record of assessment", whole)]
    if fee:
        totals += [("Court costs", cents(fee.amount)), ("Judgment sought", whole + cents(fee.amount))]
    rows += [(cell(strong(label)), (), (), (), cell(strong(dollars(amount)))) for label, amount in totals]
    dates = Column("Entered", 17), Column("Notice mailed", 17)
    yield Table((Column("Case", 34), *dates, Column("Assessed", 16, True), Column("Unpaid", 16, True)), (*rows,))
    yield Heading("Certificate")
    yield Paragraph("As hearing officer, I certify that:")
    said = (
        "Each assessment above was entered against the respondent, and notice of it was sent by first class mail on "
        "the day shown.",
        "The attached copy of each notice of assessment is a true copy.",
        "The time to appeal has ended, the town's records show no appeal to the court, and the sums shown are unpaid.",
    )
    yield Items(tuple(map(cell, said)), numbered=True)
    gathered = "They are filed as one record. " if len(assessments) > 1 else ""
    entry_fee = f" The entry fee of {dollars(cents(fee.amount))} is enclosed." if fee else ""
    yield Paragraph(f"{gathered}I ask the clerk to enter judgment in favor of the {pack.name} ({law}).{entry_fee}")
    yield Blanks("", (", ".join(filter(None, [letter.fields.get("by"), "Hearing officer"])), "Date signed"))


def describe_last_day(assessments: Sequence[Fileable]) -> Iterator[str]:
    if days := [item.last_day for item in assessments if item.last_day]:
        first = listed(dict.fromkeys(item.letter.statement.case for item in assessments if item.last_day == min(days)))
        yield f"File it by {spoken(min(days))}. After that, the assessment in case {first} is barred."
