"""The parts of a packet that tell the case: its conduct first, and then, on pages of its own, its money."""

from collections.abc import Iterable, Iterator, Sequence

from ms4_es.documents.notices.draft import day_of, describe_end
from ms4_es.documents.packet.dossier import Dossier, exhibits_in
from ms4_es.documents.packet.exhibits import exhibit_blocks
from ms4_es.documents.packet.parties import SUMS, describe_parties, each_partys_money, parts_of, sums_of
from ms4_es.documents.packet.tables import (
    deadline_table,
    describe_entry,
    describe_lapse,
    entry_table,
    finding_table,
    is_lapse,
)
from ms4_es.documents.rendering.balance_table import account_table, cited, lines_table
from ms4_es.documents.rendering.content import (
    Block,
    Callout,
    Cell,
    Column,
    Contents,
    Cover,
    Drawing,
    Heading,
    Items,
    Paragraph,
    Part,
    Table,
    cell,
    clipped,
    facts,
    small,
    strong,
)
from ms4_es.documents.rendering.drawing import party_named, timeline_svg
from ms4_es.documents.rendering.rulings import findings_of_fact
from ms4_es.documents.rendering.standing import standing_blocks
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, listed, plain, sentence, spoken
from ms4_es.law.statement.model import Deadline, Statement, Violation

_STEPS = (
    *("NoticeServed", "PlanApproved", "PlanRejected", "ReinspectionFailed", "ReinspectionPassed", "CitationIssued"),
    *("CitationWithdrawn", "AbatementCompleted", "DemandNoticeSent", "AppealFiled", "HearingScheduled"),
    *("DecisionEntered", "DecisionVacated", "JudgmentEntered", "CaseClosed"),
    *("PartyReleased", "FactFound", "OmissionFound"),
)
_STATUSES = (
    "Waiting: it has not started. Open: it is running. Met: done in time. Late: done after it was due. Missed: a duty "
    "past due and not done. Lapsed: a right not used. Stayed: on hold. Not needed: later events ended it."
)


def cover(dossier: Dossier) -> Iterator[Block]:
    statement, known = dossier.statement, spoken(dossier.known_time.replace(microsecond=0))
    title = "Public copy" if dossier.public else "Hearing packet"
    yield Cover(statement.town_name, title, f"Case {statement.case}")
    yield facts(
        *describe_parties(statement),
        ("As of", sentence(describe_end(statement.as_of))),
        ("Known through", f"Entry {statement.known_at} of the ledger, recorded on {known}"),
    )
    yield Callout(
        "This packet counts what had happened by the as-of time, on the entries known. Whatever it says of a time "
        f"after entry {statement.known_at} was recorded is a forecast on those entries: it assumes that nothing more "
        "happened. The ledger computes and shows its working. It gives no legal advice."
    )
    yield Contents()


def summary(conduct: Statement) -> Iterator[Block]:
    """Each list is cut short, so that it all keeps to one page."""
    steps = [entry for entry in conduct.timeline if entry.type in _STEPS and not entry.voided]
    yield Part("Summary", new_page=True, one_page=True)
    yield facts(
        ("Parties" if len(conduct.parties) > 1 else "Respondent", clipped(_names(conduct), 160)),
        ("Premises", clipped(conduct.premises, 80)),
        ("Stage", sentence(conduct.status)),
    )
    yield from _short("Violations", [*map(_violation_in_brief, conduct.violations)], 4, "None is on record.")
    lines = [
        cell(f"{brief(day_of(step.happened))}. {clipped(describe_entry(step), 75)} (entry {step.entry})")
        for step in steps
    ]
    if len(lines) > 10:
        lines[4:-5] = [cell(small(f"{len(lines) - 9} more steps, in the chronology"))]
    yield from _short("Main steps", lines, 10, "The town has served nothing yet.")
    for party, heading in (("respondent", "The respondent's lapses"), ("town", "The town's lapses")):
        level = "unlawful" if party == "town" else "respondent"
        lapses = [finding.message for finding in conduct.findings if finding.level == level]
        lapses += [describe_lapse(lapse) for lapse in _lapses(conduct, party)]
        yield from _short(heading, [cell(clipped(lapse, 190)) for lapse in lapses], 4, "The ledger finds none.")
    coming = [
        f"{deadline.title} ({party_named(deadline) or deadline.owed_by}): by {brief(deadline.due)}"
        for deadline in conduct.deadlines
        if deadline.status == "open" and deadline.due
    ]
    yield from _short("Still to come", [*map(cell, coming)], 3, "No deadline is running.")
    yield Paragraph("Amounts, payments and deadlines to pay are kept apart, in the part on money.", "small")


def _names(statement: Statement) -> str:
    if len(statement.parties) < 2:
        return clipped(statement.respondent or "Not identified", 80)
    return "; ".join(f"{party.id}, {clipped(party.name or 'not identified', 40)}" for party in statement.parties)


def _short(heading: str, items: Sequence[Cell], most: int, empty: str) -> Iterator[Block]:
    if len(items) > most:
        items = [*items[: most - 1], cell(small(f"{len(items) - most + 1} more, in the parts that follow"))]
    yield Heading(heading)
    yield Items((*items,)) if items else Paragraph(empty)


def _lapses(statement: Statement, party: str) -> list[Deadline]:
    return [deadline for deadline in statement.deadlines if deadline.owed_by == party and is_lapse(deadline)]


def _violation_in_brief(violation: Violation) -> Cell:
    what = clipped(": ".join(filter(None, [violation.title, violation.description])), 70)
    ended = f" on {brief(violation.corrected)}" if violation.corrected and violation.status != "dismissed" else ""
    state = f"Found {brief(violation.observed)}; {plain(violation.status)}{ended}. {violation.law}"
    return cell(strong(f"No. {clipped(violation.id, 12)}. {what}"), small(clipped(state, 115)))


def timeline_part(conduct: Statement) -> Iterator[Block]:
    yield Part("Timeline", new_page=True)
    alt = "The acts, legal periods and accrual of the case against time. Other parts give the same in words."
    yield Drawing(timeline_svg(conduct), alt)


def chronology_part(dossier: Dossier, conduct: Statement) -> Iterator[Block]:
    yield Part("Chronology", new_page=True)
    later = len(dossier.case.entries) - len(dossier.case.voids)
    later -= sum(entry.type != "EntryVoided" for entry in dossier.statement.timeline)
    yield Paragraph(
        "Facts are in the order in which they happened. A voided entry is struck through, and counts at no date."
        + (f" Left out, being dated after the as-of time: {counted(later, 'entry', 'entries')}." if later else "")
    )
    if conduct.timeline:
        yield entry_table(dossier, conduct.timeline)
    if found := (*findings_of_fact(conduct, dossier.town.zone),):
        yield Heading("Findings of fact")
        yield Paragraph(
            "The town's entries stand. From each finding on, the case is worked out with the fact as found:"
        )
        yield Items(found, numbered=True)


def law_parts(conduct: Statement) -> Iterator[Block]:
    yield Part("Violations and deadlines")
    if conduct.violations:
        yield Table(
            (Column("Violation", 32), Column("Status", 15), Column("Working", 53)),
            (*map(_violation_row, conduct.violations),),
        )
    if conduct.deadlines:
        yield Heading("Deadlines")
        yield deadline_table(conduct.deadlines)
        yield Paragraph(_STATUSES, "small")
    else:
        yield Paragraph("No deadline on conduct had arisen.")
    yield Part("The ledger's checks")  # a reader must not take these for the officer's findings
    if conduct.findings or _lapses(conduct, "town"):
        yield Paragraph("The ledger's own checks found these. They are no ruling, and they change no amount:")
        yield finding_table(conduct.findings, _lapses(conduct, "town"))
    else:
        yield Paragraph("The ledger's checks found nothing on conduct, and no deadline that the town missed.")


def exhibits_part(dossier: Dossier, conduct: Statement) -> Iterator[Block]:
    yield Part("Exhibits")
    if exhibits_in(conduct):
        yield Paragraph(
            "Images are shown below as copies, with no camera data. The packet's zip holds each file that is not "
            "withheld, under the number of its entry:"
        )
        yield from exhibit_blocks(dossier, conduct)
    else:
        yield Paragraph("No file on conduct had been attached by the as-of time.")


def _violation_row(violation: Violation) -> tuple[Cell, ...]:
    citations = f"Cited in {listed(violation.citations)}." if violation.citations else "Not cited."
    return (
        cell(strong(f"No. {violation.id}. {violation.title}"), small(cited(violation.law, violation.basis))),
        cell(strong(plain(violation.status))),
        cell(violation.description, " ".join([*violation.working, citations])),
    )


def money_part(dossier: Dossier, money: Statement, exhibits: Iterable[Block]) -> Iterator[Block]:
    sums = money.money
    yield Part("Money", new_page=True)
    yield Callout("This part is kept apart so that it can be set aside. A payment is no evidence of conduct.")
    yield Table(tuple(Column(title, 20, right=True) for title in SUMS), (sums_of(sums),))
    yield from map(Paragraph, parts_of(sums))
    yield from each_partys_money(money)
    if money.unpaid and money.credit:
        yield Paragraph(
            f"{dollars(money.unpaid)} is owed. A credit of {dollars(money.credit)} in another account does not pay it.",
            "strong",
        )
    yield from standing_blocks(money)
    if money.lines_as_found:
        yield Heading("Charges and payments, on the facts as found")
        yield account_table(money, "Balance", working=True)
    if money.lines:
        yield Heading("The same, as the books have it" if money.lines_as_found else "Charges and payments")
        label = f"Balance at {describe_end(money.as_of)}"
        yield account_table(money, label, working=not money.lines_as_found, as_booked=True)
    if written_off := [line for line in money.lines if line.account == "written_off"]:
        yield Heading("Written off")
        yield lines_table(written_off, ("Off the town's books, and still owed", sums.written_off), working=True)
    if alternatives := dossier.explanation.alternatives:
        yield Heading("The balance under each other reading")
        yield Paragraph("The ordinance leaves these questions open. Each row changes one answer, and keeps the rest:")
        rows = (
            (
                cell(f"If {alternative.meaning}", small(f"Used here: {alternative.instead_of}")),
                cell(dollars(alternative.balance)),
                cell(dollars(alternative.difference)),
            )
            for alternative in alternatives
        )
        yield Table(
            (Column("Other reading", 66), Column("Balance", 17, True), Column("Difference", 17, True)), (*rows,)
        )
    if money.deadlines:
        yield Heading("Deadlines that turn on payment")
        yield deadline_table(money.deadlines)
    if money.findings:
        yield Heading("Findings on money")
        yield finding_table(money.findings)
    if money.timeline:
        yield Heading("Entries about money")
        yield entry_table(dossier, money.timeline)
    if exhibits_in(money):
        yield Heading("Exhibits about money")
        yield from exhibits
