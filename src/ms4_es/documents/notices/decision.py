"""The written decision of a hearing officer. It states what is on record, and says so where something is not."""

from collections.abc import Iterator

from ms4_es.documents.notices.consequences import PERIODS
from ms4_es.documents.notices.draft import Letter, day_of
from ms4_es.documents.notices.proceedings import Proceedings
from ms4_es.documents.rendering.balance_table import account_table, cited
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
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, plain, sentence, spoken, violations_named
from ms4_es.law.statement.model import Violation
from ms4_es.law.time.periods import describe_span

_MATTERS = {
    "abatement_cost": "Protest of the costs of abatement",
    "suspension": "Petition about access to the storm sewer system",
    "order": "Appeal of an order",
}
_BASES = (
    "Beside each section is its basis. Text: the section says so. Reading: it is open, and this is the answer taken. "
    "Assumed: it rests on a text that the town has yet to confirm."
)


def decision(letter: Letter) -> Iterator[Block]:
    letter.need("kind", letter.fields["kind"] != "court", "a court writes its own decision; attach that")
    heard = Proceedings(letter)
    yield from _caption(letter, heard)
    yield Callout(_result(letter, heard))
    for title, blocks in (
        ("Proceedings", heard.steps()),
        ("Appearances", heard.appearances()),
        ("Exhibits", heard.exhibits()),
        ("Findings of fact", heard.findings()),
        ("Sections applied", _sections(letter, heard)),
        ("Working", _working(letter)),
        ("Order", [Items(tuple(map(cell, _orders(letter, heard))), numbered=True)]),
        ("Right of appeal", _right_of_appeal(letter)),
    ):
        yield Heading(title)
        yield from blocks
    yield Blanks("So ordered:", (", ".join(filter(None, [heard.officer, "Hearing officer"])), "Date signed"))


def _caption(letter: Letter, heard: Proceedings) -> Iterator[Block]:
    """It is not on the enforcing office's letterhead, since the officer is independent of it."""
    statement, kind = letter.statement, letter.fields["kind"]
    name, address = letter.addressee(to_owner=kind == "abatement_cost" and bool(statement.owner))
    numbers = [citation.fields["number"] for citation in heard.citations]
    matter = f"Citation{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else "The violations below"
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


def _result(letter: Letter, heard: Proceedings) -> str:
    kind, outcome = letter.fields["kind"], letter.fields["outcome"]
    default = " by default" if outcome == "default" else ""
    if kind not in ("hearing", "abatement_cost"):
        ruling = "granted" if outcome == "not_liable" else f"denied{default}"
        return f"The {'appeal' if kind == 'order' else 'petition'} is {ruling}."
    what = "the costs of abatement" if kind == "abatement_cost" else "the violations charged"
    if outcome == "not_liable":
        return f"The respondent is not liable for {what}. Nothing is assessed."
    if kind == "hearing":
        what = violations_named(violation.id for violation in heard.violations if not _is_dismissed(letter, violation))
    return f"The respondent is liable{default} for {what}. {_assessed(letter)} is assessed."


def _assessed(letter: Letter) -> str:
    return dollars(letter.assessed or 0)


def _is_dismissed(letter: Letter, violation: Violation) -> bool:
    return violation.status == "dismissed" or violation.id in letter.fields.get("dismissed", ())


def _sections(letter: Letter, heard: Proceedings) -> Iterator[Block]:
    pack, kind = letter.pack, letter.fields["kind"]
    rows = [
        (
            cell(strong(f"Violation {violation.id}: {violation.title}"), violation.description),
            cell(cited(violation.law, violation.basis)),
            cell(strong("Dismissed" if _is_dismissed(letter, violation) else "Upheld")),
        )
        for violation in heard.violations
    ]
    if rows and kind == "hearing":
        yield Table((Column("Charge", 50), Column("Section", 36), Column("Ruling", 14)), (*rows,))
    rules = {
        "The fine": pack.fine if kind == "hearing" and heard.citations else None,
        "Daily fines": pack.daily if kind == "hearing" and heard.citations else None,
        "Abatement costs": pack.periods.get("cost_hearing") if kind == "abatement_cost" else None,
        "The appeal": pack.sections.get("appeal") if kind != "abatement_cost" else None,
        "Default": pack.sections.get("default") if letter.fields["outcome"] == "default" else None,
        "This decision": pack.section("decision") if kind != "abatement_cost" else None,
    }
    yield facts(*((label, cited(letter.law(cite), cite.basis)) for label, cite in rules.items() if cite))
    yield Paragraph(_BASES, "small")
    if reasons := letter.fields.get("note"):
        yield Heading("Reasons")
        yield Paragraph(reasons)
    if raised := [finding for finding in letter.statement.findings if finding.level == "unlawful"]:
        yield Heading("Points that the ledger raises")
        yield Paragraph("The ledger's own checks found these. They are no ruling, and change no amount:")
        yield Items(tuple(cell(finding.message, small(cited(finding.law, finding.basis))) for finding in raised))


def _working(letter: Letter) -> Iterator[Block]:
    if letter.statement.lines:
        yield account_table(letter.statement, "Balance on this decision", working=True)
    else:
        yield Paragraph("No fine or cost has been charged.")
    if letter.statement.money.paid:
        yield Paragraph("A payment is shown only to reach the balance. It is no evidence of conduct.", "small")


def _orders(letter: Letter, heard: Proceedings) -> Iterator[str]:
    fields, pack, balance = letter.fields, letter.pack, letter.statement.money.balance
    kind, liable = fields["kind"], fields["outcome"] != "not_liable"
    if kind not in ("hearing", "abatement_cost"):
        yield _result(letter, heard)
        return
    if kind == "hearing" and (
        dismissed := [violation.id for violation in heard.violations if _is_dismissed(letter, violation)]
    ):
        yield f"{sentence(violations_named(dismissed))} {'are' if len(dismissed) > 1 else 'is'} dismissed."
    what = "fines" if kind == "hearing" else "costs of abatement"
    if liable:
        yield f"{_assessed(letter)} is assessed against the respondent, as the whole of the {what} up to this decision."
    else:
        yield f"No {what} are assessed."
    for violation in heard.violations if kind == "hearing" else ():
        if violation.accruing and pack.daily:
            rate = f"{dollars(violation.accruing)} for each {PERIODS[pack.daily.unit]}"
            yield f"Violation {violation.id} is uncorrected. It adds {rate} until it is corrected."
    if balance > 0:
        yield f"With the respondent's other charges and payments, {dollars(balance)} is owed. {_where_to_pay(letter)}"
    elif balance < 0:
        yield f"With the respondent's other charges and payments, {dollars(-balance)} is overpaid."
    elif liable:
        yield "With the respondent's other charges and payments, nothing is left to pay."


def _where_to_pay(letter: Letter) -> str:
    head = letter.pack.letterhead
    period = letter.pack.periods.get("cost_after_decision") if letter.fields["kind"] == "abatement_cost" else None
    when = (
        f"Pay the costs within {describe_span(period)} after this decision ({letter.law(period)}). " if period else ""
    )
    return when + (letter.where_to_pay() if head.payable_to and head.remit_to else "")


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
            yield Callout(f"{right} The town sends that notice apart from this decision. A second adds no time.")
    else:
        yield Paragraph(
            f"The rules of the {letter.pack.name}, as its ledger holds them, set out no further appeal from a decision "
            f"of this kind ({plain(fields['kind'])}). That takes away no right of appeal that other law gives."
        )
