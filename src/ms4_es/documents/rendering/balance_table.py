"""A case's balance as a table, for notices and for the packet."""

from ms4_es.documents.rendering.content import Column, Table, cell, small, strong
from ms4_es.domain.money import dollars
from ms4_es.law.ordinance.pack import Basis
from ms4_es.law.statement.model import Statement


def cited(law: str, basis: Basis) -> str:
    return f"{law} ({basis})"


def account_table(statement: Statement, total: str, *, working: bool) -> Table:
    """Each line as it moves the balance, so a payment is negative."""
    rows = []
    for line in statement.lines:
        amount = line.amount.copy_negate() if line.account == "paid" else line.amount
        steps = line.working if line.kind == "daily" else [" ".join(line.working)]
        what = cell(strong(line.title), *steps, small(cited(line.law, line.basis))) if working else cell(line.title)
        rows.append((what, cell(dollars(amount))))
    rows.append((cell(strong(total)), cell(strong(dollars(statement.money.balance)))))
    return Table((Column("Item", 85), Column("Amount", 15, right=True)), (*rows,))
