"""Which charge each payment went to, and so when each citation and bill was covered.

A payment goes to the citation or bill that it names. The rest goes to citation fines, then daily fines, then costs,
oldest first in each (reading). It stays where it went, unless that charge shrinks or the payment is taken back.
"""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import Cash, CitationIssued, FinePaid, PaymentReturned, RefundIssued
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import Instant
from ms4_es.law.matter import Matter
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge, ChargeKind
from ms4_es.law.time.runs import Run, total

_PAID_FIRST = {"citation": 0, "daily": 1, "bill": 2, "cost": 2}
_ON_ACCOUNT = (CitationIssued, FinePaid, PaymentReturned, RefundIssued)
_IN_ORDER = attrgetter("index")


@dataclass(slots=True, eq=False)
class Debt:
    """Charges that are paid as one: a citation's fines, all daily fines, a bill or a cost."""

    kind: ChargeKind
    number: str | None
    act: AnyAct
    runs: list[Run] = field(default_factory=list)
    adjusted: Cents = 0
    paid: Cents = 0

    def net(self, now: Instant) -> Cents:
        amount = total(self.runs, now) + self.adjusted
        return amount if amount > 0 else 0


@dataclass(slots=True, eq=False)
class Payment:
    act: Act[Cash]
    credit: Cents
    parts: dict[Debt, Cents] = field(default_factory=dict)

    @property
    def amount(self) -> Cents:
        return self.credit + sum(self.parts.values())

    def move(self, debt: Debt, amount: Cents) -> None:
        if amount:
            self.parts[debt] = self.parts.get(debt, 0) + amount
            self.credit -= amount
            debt.paid += amount


class Cover(NamedTuple):
    """How a citation or bill came to have nothing unpaid."""

    act: AnyAct
    paid: bool  # as against cancelled, or never owed


class Account:
    """The payments and debts as they stand after the last act, or after the act `through`."""

    def __init__(
        self, matter: Matter, charges: list[Charge], adjustments: list[Adjustment], through: AnyAct | None = None
    ) -> None:
        self.debts: list[Debt] = []
        self.payments: list[Payment] = []
        self.covers: dict[str, Cover] = {}
        self._debt_of: dict[Charge, Debt] = {}
        self._daily: Debt | None = None
        self._shares: dict[Charge, Cents] = {}
        self._billed: dict[str, tuple[Cents, Cents]] = {}  # by a later citation: its daily fines, and all daily fines
        arising: dict[AnyAct, list[Charge]] = {}
        for charge in charges:
            arising.setdefault(charge.act, []).append(charge)
        adjusting = {each.act: each for each in adjustments}
        for act in sorted({*arising, *adjusting, *matter.of(*_ON_ACCOUNT)}, key=_IN_ORDER):
            fact = act.fact
            if through and act.index > through.index:
                break
            if self.payments and self.credit:  # it goes to the daily fines since the last act, before anything new
                self.settle(act.at)
            if type(fact) is CitationIssued:
                self._bill_daily(act, fact, arising.get(act, []))
            for charge in arising.get(act, ()):
                self._add(charge)
            if act in adjusting:
                for charge, share in adjusting[act].shares.items():
                    self._debt_of[charge].adjusted += share
                    self._shares[charge] = self._shares.get(charge, 0) + share
            elif type(fact) is FinePaid:
                self.payments.append(Payment(act, cents(fact.amount)))  # type: ignore[arg-type]
            elif type(fact) is PaymentReturned or type(fact) is RefundIssued:
                self._take_back(fact)
            self.settle(act.at)
            self._note_covers(act)

    @property
    def credit(self) -> Cents:
        return sum([payment.credit for payment in self.payments])

    def unpaid(self, now: Instant, *kinds: ChargeKind, number: str | None = None) -> Cents:
        debts = [debt for debt in self.debts if debt.kind in kinds and number in (None, debt.number)]
        return sum([debt.net(now) - debt.paid for debt in debts])

    def settle(self, now: Instant) -> None:
        """Frees what was paid beyond a debt, then spends all credit on what is unpaid."""
        if not self.payments:
            return
        room = {debt: debt.net(now) - debt.paid for debt in self.debts}
        for debt in self.debts:
            for payment in reversed(self.payments) if room[debt] < 0 else ():
                back = min(-room[debt], payment.parts.get(debt, 0))
                payment.move(debt, -back)
                room[debt] += back
        for payment in self.payments:
            named = payment.act.fact.number
            if payment.credit and named:
                for debt in self.debts:
                    most = room[debt] if debt.number == named else self._billed_room(named, debt, room[debt])
                    payment.move(debt, part := min(payment.credit, most))
                    room[debt] -= part
            for debt in self.debts if payment.credit else ():
                if room[debt]:
                    payment.move(debt, part := min(payment.credit, room[debt]))
                    room[debt] -= part

    def _billed_room(self, number: str, debt: Debt, room: Cents) -> Cents:
        if debt is not self._daily or number not in self._billed:
            return 0
        return max(0, min(room, self._billed[number][0] - self._paid_toward(number)))

    def _paid_toward(self, number: str) -> Cents:
        daily = self._daily
        return sum(each.parts.get(daily, 0) for each in self.payments if each.act.fact.number == number) if daily else 0

    def _add(self, charge: Charge) -> None:
        debt = self._daily if charge.kind == "daily" else None
        for other in self.debts:
            if other.act is charge.act and other.kind == charge.kind:
                debt = other
        if debt is None:
            debt = Debt(charge.kind, None if charge.kind == "daily" else charge.number, charge.act)
            self.debts.append(debt)
            self.debts.sort(key=lambda each: _PAID_FIRST[each.kind])
            self._daily = debt if charge.kind == "daily" else self._daily
        debt.runs += charge.runs
        self._debt_of[charge] = debt

    def _bill_daily(self, act: AnyAct, fact: CitationIssued, own: list[Charge]) -> None:
        """A later citation of a violation adds no fine, but bills its daily fines so far."""
        billed = 0
        if self._daily:
            again = set(fact.violations) - {charge.violation for charge in own if charge.kind == "citation"}
            earlier = [charge for charge in self._debt_of if charge.kind == "daily" and charge.violation in again]
            billed = sum(charge.gross(act.at) + self._shares.get(charge, 0) for charge in earlier)
        if self._daily and billed > 0:
            self._billed[fact.number] = billed, self._daily.net(act.at)
        else:
            self.covers[fact.number] = Cover(act, paid=False)

    def _take_back(self, fact: Cash) -> None:
        """A refund comes out of credit first. Otherwise the payment that it matches best gives way, latest first."""
        left = cents(fact.amount)
        order = sorted(
            self.payments,
            key=lambda each: (
                not (fact.receipt and each.act.fact.receipt == fact.receipt),
                not (fact.number and each.act.fact.number == fact.number),
                each.amount != cents(fact.amount),
                -each.act.index,
            ),
        )
        for payment in order if type(fact) is RefundIssued else ():
            part = min(left, payment.credit)
            payment.credit -= part
            left -= part
        for payment in order:
            part = min(left, payment.amount)
            for debt in reversed(list(payment.parts)):
                payment.move(debt, -min(payment.parts[debt], max(0, part - payment.credit)))
            payment.credit -= part
            left -= part

    def _note_covers(self, act: AnyAct) -> None:
        state: dict[str, tuple[bool, bool]] = {}  # for each number: nothing is unpaid, and something was paid
        for debt in self.debts:
            if debt.number and debt.kind != "cost":
                state[debt.number] = debt.paid >= debt.net(act.at), debt.paid > 0
        if daily := self._daily:
            for number, (billed, all_then) in self._billed.items():
                done = self._paid_toward(number) >= billed or daily.paid >= min(all_then, daily.net(act.at))
                own_done, own_paid = state.get(number, (True, False))
                state[number] = done and own_done, own_paid or daily.paid > 0
        for number, (done, paid) in state.items():
            if not done:
                self.covers.pop(number, None)
            elif number not in self.covers or self.covers[number].paid != paid:
                self.covers[number] = Cover(act, paid)
