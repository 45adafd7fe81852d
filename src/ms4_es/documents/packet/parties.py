"""Who is in a case, and what each of them owes."""

from collections.abc import Iterator

from ms4_es.documents.rendering.content import Block, Cell, Column, Heading, Paragraph, Table, cell, small, strong
from ms4_es.domain.case.parties import members
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, listed, sentence
from ms4_es.law.statement.model import Money, Party, Statement

SUMS = ("Fines", "+ Adjustments", "+ Costs", "- Paid", "= Balance")


def parties_told(statement: Statement) -> Iterator[tuple[str, Cell]]:
    yield "Premises", cell(statement.premises, statement.parcel_id and small(f"Parcel {statement.parcel_id}"))
    if len(statement.parties) > 1:
        yield from ((f"Party {each.id}", _party_told(each)) for each in statement.parties)
    else:
        yield "Respondent", cell(statement.respondent or "Not identified", small(statement.respondent_address or ""))
    yield "Owner", cell(statement.owner, small(statement.owner_address or ""))


def _party_told(party: Party) -> Cell:
    released = f", released on {brief(party.released)}" if party.released else ""
    return cell(f"{party.name or 'Not identified'} ({party.role}{released})", small(party.address or ""))


def whose(statement: Statement, debtor: str | None) -> str | None:
    """Such as "Party 2, Example Realty LLC". A case with one party needs no such words."""
    if debtor is None or len(statement.parties) < 2:
        return None
    names = {each.id: each.name for each in statement.parties}
    return sentence(listed(", ".join(filter(None, [f"party {each}", names.get(each)])) for each in members(debtor)))


def sums_of(money: Money) -> tuple[Cell, ...]:
    parts = (money.fines, money.adjustments, money.costs, money.paid)
    return *(cell(dollars(each)) for each in parts), cell(strong(dollars(money.balance)))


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
        (cell(whose(statement, each.id), *map(small, parts_of(each.money))), *sums_of(each.money))
        for each in statement.parties
    )
    yield Heading("What each party owes")
    yield Table((Column("Party", 28), *(Column(title, 15, right=True) for title in SUMS)), (*rows,))
    if any(len(members(each.party)) > 1 for each in statement.lines):
        yield Paragraph(
            "A bill that names several parties is owed in full by each. It is in each one's row, and once in the "
            "case's total, so the rows add up to more than that total (reading).",
            "small",
        )
