"""A case's balance as a table, for notices and for the packet."""

from collections.abc import Iterable
from decimal import Decimal

from ms4_es.documents.rendering.content import Column, Table, cell, small, stopped, strong
from ms4_es.domain.money import dollars
from ms4_es.law.ordinance.pack import Basis
from ms4_es.law.statement.model import Line, Statement


def cited(law: str, basis: Basis) -> str:
    return f"{law} ({basis})"


def account_table(statement: Statement, total: str, *, working: bool, as_booked: bool = False) -> Table:
    """Each line as it moves the balance, on the facts as found. A payment is negative, and a write-off is not there."""
    shown = statement.lines if as_booked else statement.lines_as_found or statement.lines
    lines = [line for line in shown if line.account != "written_off"]
    return lines_table(lines, (total, statement.money.balance), working=working)


def lines_table(lines: Iterable[Line], total: tuple[str, Decimal], *, working: bool) -> Table:
    rows = []
    for line in lines:
        amount = line.amount.copy_negate() if line.account == "paid" else line.amount
        steps = line.working if line.kind == "daily" else [" ".join(map(stopped, line.working))]
        what = cell(strong(line.title), *steps, small(cited(line.law, line.basis))) if working else cell(line.title)
        rows.append((what, cell(dollars(amount) if amount else "No change")))
    rows.append((cell(strong(total[0])), cell(strong(dollars(total[1])))))
    return Table((Column("Item", 85), Column("Amount", 15, right=True)), (*rows,))
