"""Papers that state where a case stands, and record nothing, such as a statement of account."""

from collections.abc import Iterator
from datetime import date, timedelta

from ms4_es.documents.notices.consequences import still_accruing
from ms4_es.documents.notices.draft import Letter, day_of, describe_end, to_the_minute
from ms4_es.documents.notices.sums import is_assessed, itemized, sum_of, sum_table, unpaid_on_citations
from ms4_es.documents.notices.wording import cited_violations, standing_citations
from ms4_es.documents.rendering.balance_table import account_table
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Callout,
    Heading,
    Items,
    Letterhead,
    Paragraph,
    cell,
    facts,
    small,
    strong,
)
from ms4_es.domain.money import decimal, dollars
from ms4_es.domain.wording import listed, spoken
from ms4_es.law.statement.model import Deadline
from ms4_es.law.time.periods import describe_span

PAYOFF_DAYS = 14
_RIGHTS = {
    "hearing_request": "ask for a hearing",
    "cost_protest": "protest the costs",
    "notice_appeal": "appeal the notice",
    "court_appeal": "appeal to the court",
}


def statement_of_account(letter: Letter) -> Iterator[Block]:
    statement = letter.statement
    yield from letter.opening(served=False)
    if letter.fields.get("confirm"):
        yield from _confirmation(letter)
        return
    yield Callout(f"As of {describe_end(to_the_minute(statement.as_of))}, {_balance(letter)}.")
    if statement.lines:
        yield Heading("How the balance is made up")
        yield account_table(statement, "Balance", working=True)
    if statement.standing.barred:
        yield Paragraph(
            f"The town's time to pursue {dollars(statement.standing.barred)} of this by its usual procedure has passed."
        )
    yield from _rising(letter)
    if statement.unpaid:
        yield Heading("How to pay")
        yield Paragraph(f"{letter.where_to_pay()} Write case {statement.case} on it.")
        yield Heading("How to contest it")
        yield from contesting(letter)
    yield Paragraph("This statement is no notice. It starts no time to pay or to contest, and extends none.", "small")
    yield from letter.own_page()


def _balance(letter: Letter) -> str:
    unpaid, credit = letter.statement.unpaid, letter.statement.credit
    if unpaid and credit:
        return f"you owe {dollars(unpaid)}, and have a credit of {dollars(credit)} in another account"
    if credit:
        return f"you have a credit of {dollars(credit)}"
    return f"you owe {dollars(unpaid)}" if unpaid else "you owe nothing"


def _rising(letter: Letter) -> Iterator[Block]:
    statement, today = letter.statement, day_of(letter.statement.as_of)
    day = date.fromisoformat(letter.fields["payoff"]) if "payoff" in letter.fields else today + timedelta(PAYOFF_DAYS)
    letter.need("payoff", day >= today, "it is before the statement's own day; give a later one")
    if any(violation.accruing for violation in statement.violations):
        yield Heading("Daily fines, and how to stop them")
        yield from still_accruing(letter)
        yield Paragraph(
            "Paying does not stop them. Correct the violation, and report that in writing to "
            f"{letter.office('appeals_to')}, so that the premises can be inspected."
        )
    end = letter.zone.through(day)
    if payoff := sum(max(0, party.account.totals(end).balance) for party in letter.position.parties):
        yield Heading("To pay it off")
        yield Paragraph(
            f"If nothing else changes, {dollars(payoff)} pays it off at the end of {spoken(day)}.", "strong"
        )


def contesting(letter: Letter) -> Iterator[Block]:
    statement, office = letter.statement, letter.office("appeals_to")
    if statement.standing.contested:
        yield Paragraph(f"{dollars(statement.standing.contested)} is under an appeal that is not yet decided.")
    rights = [d for d in statement.deadlines if d.rule in _RIGHTS and d.status in ("open", "waiting")]
    for text in dict.fromkeys(map(_describe_right, rights)):
        yield Paragraph(text)
    if statement.standing.claimed and not rights:
        yield Paragraph(f"You can still contest {dollars(statement.standing.claimed)} of this.")
    yield Paragraph(f"To use any right that you have before the town, or to report a mistake, write to {office}.")


def _describe_right(right: Deadline) -> str:
    if right.due:
        return f"You may {_RIGHTS[right.rule]} until {describe_end(right.due)} ({right.law})."
    return f"You may {_RIGHTS[right.rule]}. The time for that has not begun to run out ({right.law})."


def hearing_demand(letter: Letter) -> Iterator[Block]:
    """The party's own letter to the town, ready to sign."""
    statement, law = letter.statement, letter.law(letter.pack.periods["hearing_request"])
    citations = [f"{entry.fields['number']} of {spoken(day_of(entry.at))}" for entry in standing_citations(letter)]
    yield Letterhead(
        statement.respondent or "", (*filter(None, [statement.respondent_address]),), "Demand for a hearing"
    )
    yield facts(
        ("To", letter.office("appeals_to") or letter.pack.name),
        ("Case", cell(statement.case, small(letter.describe_party()))),
        ("Premises", statement.premises),
        ("Citations" if citations[1:] else "Citation", listed(citations) if citations else None),
    )
    yield Paragraph(f"I contest my liability in this case, and I demand a hearing before a hearing officer ({law}).")
    yield Paragraph("Please send me written notice of the hearing's date, time and place.")
    yield Blanks("", ("Signature", "Date signed", "Printed name", "Phone, and mailing address if it has changed"))
    for right in statement.deadlines:
        if right.rule == "hearing_request" and right.status == "open" and right.due:
            yield Paragraph(f"The time to demand a hearing runs until {describe_end(right.due)}.", "small")
    yield Paragraph("Deliver this letter in person, or mail it. Keep a copy, and proof of the date.", "small")


def _confirmation(letter: Letter) -> Iterator[Block]:
    """The reply goes to the auditor, and never through the town."""
    when = describe_end(to_the_minute(letter.statement.as_of))
    yield Paragraph(
        f"The auditors of the {letter.pack.name} are examining its accounts. Please compare the balance below with "
        "your own records, and reply directly to them. This is not a request for payment."
    )
    yield Callout(f"The town's records show that as of {when}, {_balance(letter)}.")
    if letter.statement.lines:
        yield account_table(letter.statement, "Balance", working=False)
    yield letter.signature()
    yield Heading("Your reply")
    if auditor := letter.fields.get("auditor"):
        yield Paragraph(f"Send this page to {auditor}, and not to the town.")
    else:
        yield Paragraph("Send this page to the auditors, in the envelope that they enclosed, and not to the town.")
    yield Paragraph("[   ]  That balance agrees with my records.")
    yield Blanks("[   ]  It does not agree:", ("The balance by my records", "Why it differs"))
    yield Blanks("", ("Signature", "Name, title and date"))


def caption(letter: Letter, before: str) -> Iterator[Block]:
    """For a paper that is about the respondent, and goes to someone else."""
    statement = letter.statement
    name = letter.need("respondent", statement.respondent, "the paper must name the respondent; identify them first")
    yield Letterhead(letter.pack.name, (before, letter.pack.ordinance), letter.title)
    yield facts(
        ("Respondent", cell(strong(name), statement.respondent_address, small(letter.describe_party()))),
        ("Date", spoken(day_of(statement.as_of))),
    )


def certificate(letter: Letter) -> Iterator[Block]:
    """That no hearing was demanded in time (Conn. Gen. Stat. § 7-152c(d))."""
    statement, period = letter.statement, letter.pack.periods["hearing_request"]
    rights = [deadline for deadline in statement.deadlines if deadline.rule == "hearing_request"]
    lapsed = {right.entries[0]: right for right in rights if right.status == "lapsed"}
    portions = [
        portion
        for portion in unpaid_on_citations(letter)
        if not is_assessed(portion) and portion.ground.right and portion.ground.right.trigger.entry in lapsed
        if portion.ground.right.due and portion.charge.is_fine  # a decision fixes fines, and leaves costs as they are
    ]
    if not letter.need("hearing_request", portions, _why_no_certificate(letter, rights)):
        return
    notices = {portion.ground.right.trigger.entry for portion in portions if portion.ground.right}
    citations = [f"{entry.fields['number']} of {spoken(day_of(entry.at))}" for entry in standing_citations(letter)]
    yield from caption(letter, "To the hearing officer")
    yield facts(("Case", statement.case), ("Premises", statement.premises))
    yield Paragraph(f"As the official designated by the {letter.pack.name}, I certify that:")
    said = [f"The town issued {'citations' if len(citations) > 1 else 'citation'} {listed(citations)}."]
    for entry in statement.timeline:
        if entry.entry in notices and (due := lapsed[entry.entry].due):
            paper = "The citation" if entry.type == "CitationIssued" else "The town's notice"
            said.append(
                f"{paper} of {spoken(day_of(entry.happened))} told the respondent of the right to a hearing. "
                f"The {describe_span(period)} allowed for demanding one ran to {describe_end(due)}."
            )
    said.append("No written demand for a hearing was delivered or mailed in that time, and the sum below is unpaid.")
    yield Items(tuple(map(cell, said)), numbered=True)
    yield from cited_violations(letter)
    yield Heading("The sum to be assessed")
    rows = itemized(letter, portions)
    yield sum_table(rows, "Unpaid, and not contested")
    law = letter.law(letter.pack.sections.get("default") or period)
    yield Paragraph(f"I ask the hearing officer to enter and assess it ({law}).")
    if (others := statement.unpaid - decimal(sum_of(rows))) > 0:
        yield Paragraph(f"The town's other charges, of {dollars(others)}, are no part of this sum.")
    yield letter.signature()


def _why_no_certificate(letter: Letter, rights: list[Deadline]) -> str:
    if ends := [right.due for right in rights if right.status == "open" and right.due]:
        return f"the respondent may still ask for a hearing, until {describe_end(ends[-1])}; certify after that"
    if letter.statement.standing.contested:
        return "a hearing was demanded and is undecided, so this certificate would be untrue"
    return "no unpaid fine awaits assessment after a lapsed time to ask for a hearing; serve the notice that starts it"
