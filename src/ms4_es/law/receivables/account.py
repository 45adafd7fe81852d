"""A case's money: its charges, what adjusted them, and what was paid."""

from collections.abc import Sequence

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import FinePaid, PaymentReturned, RefundIssued
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.domain.zone import Instant
from ms4_es.law.matter import Matter
from ms4_es.law.receivables.adjustments import adjustments_in
from ms4_es.law.receivables.allocation import Account
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.statement.model import Money
from ms4_es.law.time.runs import first_above, total

Totals = tuple[Cents, Cents, Cents, Cents]  # fines, adjustments, costs, paid


def balance_of(totals: Sequence[Cents]) -> Cents:
    fines, adjustments, costs, paid = totals
    return fines + adjustments + costs - paid


def money_of(totals: Totals) -> Money:
    return Money(*map(decimal, (*totals, balance_of(totals))))


class Purse:
    def __init__(self, matter: Matter, charges: list[Charge]) -> None:
        self.matter = matter
        self.charges = charges
        self.adjustments = adjustments_in(matter, charges)
        self.cash = [
            (act, cents(act.fact.amount) * (1 if type(act.fact) is FinePaid else -1))
            for act in matter.of(FinePaid, PaymentReturned, RefundIssued)
        ]
        self.account = self.account_after(None)

    def account_after(self, act: AnyAct | None) -> Account:
        return Account(self.matter, self.charges, self.adjustments, act)

    def totals(self, now: Instant) -> Totals:
        fines = costs = 0
        for charge in self.charges:
            if charge.act.at <= now:
                if charge.is_fine:
                    fines += charge.gross(now)
                else:
                    costs += charge.gross(now)
        adjustments = sum([each.amount for each in self.adjustments if each.act.at <= now])
        return fines, adjustments, costs, sum([amount for act, amount in self.cash if act.at <= now])

    def fines_paid_until(self) -> Instant:
        """Until when no fine is unpaid, if nothing more happens: 0 if one is unpaid already."""
        account, last = self.account, self.matter.acts[-1].at
        if not (self.cash or self.adjustments) and any(c.is_fine and c.gross(last) for c in self.charges):
            return 0
        account.settle(last)
        if account.unpaid(last, "citation", "daily") > 0:
            return 0
        daily = next((debt for debt in account.debts if debt.kind == "daily"), None)
        runs = daily.runs if daily else []
        room = max(total(runs, last), daily.paid - daily.adjusted) if daily else 0
        return first_above(runs, room + account.credit)
