"""The written decision of a hearing officer. It states what is on record, and says so where something is not."""

from collections.abc import Iterator

from ms4_es.documents.notices.consequences import PERIODS, paying_late
from ms4_es.documents.notices.draft import Letter, day_of
from ms4_es.documents.notices.proceedings import Proceedings
from ms4_es.documents.notices.sums import Assessment, sum_table
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Callout,
    Column,
    Heading,
    Items,
    Letterhead,
    Paragraph,
    Table,
    cell,
    facts,
    small,
    strong,
)
from ms4_es.domain.money import decimal, dollars
from ms4_es.domain.wording import listed, sentence, spoken, violations_named
from ms4_es.law.ordinance.pack import PeriodName
from ms4_es.law.statement.model import Violation
from ms4_es.law.time.periods import describe_span

_MATTERS = {
    "abatement_cost": "Protest of the costs of abatement",
    "suspension": "Petition about access to the storm sewer system",
    "order": "Appeal of an order",
}
# For each matter with a sum: the period that a pack may allow for paying after a decision, and the deadline it sets.
_TIME_TO_PAY: dict[str, tuple[PeriodName, str]] = {
    "hearing": ("payment_after_decision", "payment"),
    "abatement_cost": ("cost_after_decision", "cost_payment"),
}


def decision(letter: Letter) -> Iterator[Block]:
    letter.need("kind", letter.fields["kind"] != "court", "a court writes its own decision; attach that")
    heard, assessment = Proceedings(letter), Assessment(letter, letter.entry.entry)
    yield from _caption(letter, heard)
    yield Callout(_result(letter, heard, assessment))
    for title, blocks in (
        ("Proceedings", heard.steps()),
        ("Appearances", heard.appearances()),
        ("Exhibits", heard.exhibits()),
        ("Findings of fact", heard.findings()),
        ("Conclusions", _conclusions(letter, heard)),
        ("The sum", _sum(letter, assessment)),
        ("Order", [Items(tuple(map(cell, _orders(letter, heard, assessment))), numbered=True)]),
        ("If you pay late", _paying_late(letter, assessment)),
        ("Right of appeal", _right_of_appeal(letter)),
    ):
        if written := [*blocks]:
            yield Heading(title)
            yield from written
    yield Blanks("So ordered:", (", ".join(filter(None, [heard.officer, "Hearing officer"])), "Date signed"))
    if letter.assumed:
        yield Paragraph(f"The town's rules assume that its own procedure follows {listed(letter.assumed)}.", "small")


def _caption(letter: Letter, heard: Proceedings) -> Iterator[Block]:
    """It is not on the enforcing office's letterhead, since the officer is independent of it."""
    statement, kind = letter.statement, letter.fields["kind"]
    name, address = letter.addressee(to_owner=kind == "abatement_cost" and bool(statement.owner))
    numbers = [citation.fields["number"] for citation in heard.citations]
    matter = (
        f"{'Citations' if len(numbers) > 1 else 'Citation'} {listed(numbers)}" if numbers else "The violations below"
    )
    parcel = f" (parcel {statement.parcel_id})" if statement.parcel_id else ""
    yield Letterhead(letter.pack.name, ("Before the hearing officer", letter.pack.ordinance), "Decision")
    yield facts(
        ("Case", statement.case),
        ("Respondent", cell(strong(name or "Not identified"), address, small(letter.describe_party()))),
        ("Premises", statement.premises + parcel),
        ("Matter", _MATTERS.get(kind, matter)),
        ("Officer", heard.officer),
        ("Decided", spoken(day_of(letter.entry.at))),
    )


def _result(letter: Letter, heard: Proceedings, assessment: Assessment) -> str:
    kind, outcome = letter.fields["kind"], letter.fields["outcome"]
    default = " by default" if outcome == "default" else ""
    if kind not in _TIME_TO_PAY:
        ruling = "granted" if outcome == "not_liable" else f"denied{default}"
        return f"The {'appeal' if kind == 'order' else 'petition'} is {ruling}."
    what = "the costs of abatement" if kind == "abatement_cost" else "the violations charged"
    upheld = [violation.id for violation in heard.violations if not _is_dismissed(letter, violation)]
    if outcome == "not_liable":
        return f"The respondent is not liable for {what}. Nothing is assessed."
    if kind == "hearing" and heard.violations and not upheld and not assessment.amount:
        return "Every violation charged is dismissed. Nothing is assessed."
    if kind == "hearing" and upheld:
        what = violations_named(upheld)
    if not assessment.amount:
        return f"The respondent is answerable{default} for {what}, but no sum is assessed."
    return f"The respondent is liable{default} for {what}. {dollars(assessment.amount)} is assessed."


def _is_dismissed(letter: Letter, violation: Violation) -> bool:
    return violation.status == "dismissed" or violation.id in letter.fields.get("dismissed", ())


def _conclusions(letter: Letter, heard: Proceedings) -> Iterator[Block]:
    pack, kind = letter.pack, letter.fields["kind"]
    rows = [
        (
            cell(strong(f"Violation {violation.id}: {violation.title}"), violation.description),
            cell(violation.law),
            cell(strong("Dismissed" if _is_dismissed(letter, violation) else "Upheld")),
        )
        for violation in heard.violations
    ]
    if rows and kind == "hearing":
        yield Table((Column("Charge", 54), Column("Section", 32), Column("Ruling", 14)), (*rows,))
    if letter.fields["outcome"] == "default" and (default := pack.sections.get("default")):
        faulty = any(finding.code == "default_premature" for finding in letter.statement.findings)
        found = "" if faulty else "I find that the respondent had proper notice, and is liable. "
        yield Paragraph(f"{found}This decision is entered by default ({letter.law(default)}).")
    if reasons := letter.fields.get("note"):
        yield Paragraph(reasons)


def _sum(letter: Letter, assessment: Assessment) -> Iterator[Block]:
    if not assessment.amount:
        return
    pack, rows = letter.pack, assessment.rows()
    yield sum_table(rows, "Assessed")
    if letter.fields["kind"] == "hearing":
        daily = any(violation.spans for violation in letter.statement.violations)
        laws = [letter.law(rule) for rule in (pack.fine, pack.daily if daily else None) if rule]
        yield Paragraph(f"The fines are those of {listed(dict.fromkeys(laws))}, on the facts found above.", "small")


def _orders(letter: Letter, heard: Proceedings, assessment: Assessment) -> Iterator[str]:
    pack, kind = letter.pack, letter.fields["kind"]
    if kind not in _TIME_TO_PAY:
        yield _result(letter, heard, assessment)
        return
    violations = heard.violations if kind == "hearing" else []
    if dismissed := [violation.id for violation in violations if _is_dismissed(letter, violation)]:
        yield f"{sentence(violations_named(dismissed))} {'are' if len(dismissed) > 1 else 'is'} dismissed."
    what, unpaid = "fines" if kind == "hearing" else "costs of abatement", assessment.unpaid()
    section = (pack.periods.get("cost_hearing") if kind == "abatement_cost" else None) or pack.section("decision")
    if assessment.amount:
        scope = "that the town's notice demanded" if assessment.is_on_a_demand else "up to this decision"
        yield (
            f"{dollars(assessment.amount)} is assessed against the respondent, as the whole of the {what} {scope} "
            f"({letter.law(section)})."
        )
        yield _order_to_pay(letter, assessment.amount, unpaid) if unpaid else "Nothing of that sum is left to pay."
    else:
        yield f"No {what} are assessed ({letter.law(section)})."
    for violation in violations:
        if violation.accruing and pack.daily:
            rate = f"{dollars(violation.accruing)} for each {PERIODS[pack.daily.unit]}"
            yield f"Violation {violation.id} is uncorrected. It adds {rate} until it is corrected."
    if (others := letter.statement.unpaid - decimal(unpaid)) > 0:
        yield f"The town's other charges, of {dollars(others)}, are neither assessed nor forgiven by this decision."
    if letter.statement.credit:
        yield f"The respondent has overpaid {dollars(letter.statement.credit)}."


def _order_to_pay(letter: Letter, assessed: int, unpaid: int) -> str:
    """Where the pack allows no further time, an assessment is due on the day of its entry."""
    pack, (name, rule) = letter.pack, _TIME_TO_PAY[letter.fields["kind"]]
    what = dollars(unpaid) if unpaid == assessed else f"the {dollars(unpaid)} of it that is unpaid"
    day, period, filing = day_of(letter.entry.at), pack.periods.get(name), pack.periods.get("court_filing")
    dues = [
        day_of(deadline.due)
        for deadline in letter.statement.deadlines
        if deadline.rule == rule and deadline.status == "open" and deadline.due
    ]
    if period and dues:
        when = f"by {spoken(max(dues))} ({letter.law(period)})."
    elif period:
        when = f"within {describe_span(period)} after this decision ({letter.law(period)})."
    elif filing and rule == "payment":
        when = (
            f"by {spoken(day)}, the day of this decision. If it is not paid then, notice of the assessment will be "
            f"mailed, and it may later be filed in court for judgment ({letter.law(filing)})."
        )
    else:
        when = f"by {spoken(max([day, *dues]))}."
    where = f" {letter.where_to_pay()}" if pack.letterhead.payable_to and pack.letterhead.remit_to else ""
    return f"The respondent shall pay {what} {when}{where}"


def _paying_late(letter: Letter, assessment: Assessment) -> Iterator[Block]:
    """Where every citation is heard, it is the decision that first makes one due."""
    if letter.pack.hearings.every_citation and letter.fields["kind"] == "hearing" and assessment.unpaid():
        yield from paying_late(letter, "citation")


def _right_of_appeal(letter: Letter) -> Iterator[Block]:
    period, fields = letter.pack.periods.get("court_appeal"), letter.fields
    if period and fields["kind"] == "hearing":
        right = (
            f"A person against whom an assessment is entered may appeal it to the court within {describe_span(period)} "
            f"after the first notice of the assessment is mailed ({letter.law(period)})."
        )
        if fields["outcome"] == "not_liable":
            yield Paragraph(f"{right} This decision enters none.")
        else:
            yield Callout(f"{right} That notice is sent apart from this decision.")
    else:
        yield Paragraph(
            f"The rules of the {letter.pack.name} set out no further appeal from a decision of this kind. "
            "That takes away no right of appeal that other law gives."
        )
