"""Who is in a case, and what each of them owes."""

from collections.abc import Iterator

from ms4_es.documents.rendering.content import Block, Cell, Column, Heading, Paragraph, Table, cell, small, strong
from ms4_es.domain.case.parties import members
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, listed, sentence
from ms4_es.law.statement.model import Money, Party, Statement

SUMS = ("Fines", "+ Adjustments", "+ Costs", "- Paid", "= Balance")


def describe_parties(statement: Statement) -> Iterator[tuple[str, Cell]]:
    yield "Premises", cell(statement.premises, statement.parcel_id and small(f"Parcel {statement.parcel_id}"))
    if len(statement.parties) > 1:
        yield from ((f"Party {party.id}", _describe_party(party)) for party in statement.parties)
    else:
        yield "Respondent", cell(statement.respondent or "Not identified", small(statement.respondent_address or ""))
    yield "Owner", cell(statement.owner, small(statement.owner_address or ""))


def _describe_party(party: Party) -> Cell:
    released = f", released on {brief(party.released)}" if party.released else ""
    return cell(f"{party.name or 'Not identified'} ({party.role}{released})", small(party.address or ""))


def whose(statement: Statement, debtor: str | None) -> str | None:
    """Such as "Party 2, Example Realty LLC". A case with one party needs no such words."""
    if debtor is None or len(statement.parties) < 2:
        return None
    names = {party.id: party.name for party in statement.parties}
    return sentence(
        listed(", ".join(filter(None, [f"party {member}", names.get(member)])) for member in members(debtor))
    )


def sums_of(money: Money) -> tuple[Cell, ...]:
    parts = (money.fines, money.adjustments, money.costs, money.paid)
    return *(cell(dollars(part)) for part in parts), cell(strong(dollars(money.balance)))


def parts_of(money: Money) -> Iterator[str]:
    """The sums that are inside the others, or beside them."""
    if money.penalties:
        yield f"The fines include {dollars(money.penalties)} in late penalties."
    if money.interest:
        yield f"The costs include {dollars(money.interest)} in interest."
    if money.written_off:
        yield f"Of the balance, {dollars(money.written_off)} is written off the town's books. It is still owed."


def each_partys_money(statement: Statement) -> Iterator[Block]:
    if len(statement.parties) < 2:
        return
    rows = (
        (cell(whose(statement, party.id), *map(small, parts_of(party.money))), *sums_of(party.money))
        for party in statement.parties
    )
    yield Heading("What each party owes")
    yield Table((Column("Party", 28), *(Column(title, 15, right=True) for title in SUMS)), (*rows,))
    if any(len(members(line.party)) > 1 for line in statement.lines):
        yield Paragraph(
            "A bill that names several parties is owed in full by each. It is in each one's row, and once in the "
            "case's total, so the rows add up to more than that total (reading).",
            "small",
        )
