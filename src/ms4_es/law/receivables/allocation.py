"""Which charge each payment went to, and so when each citation and bill was covered.

A payment goes to the citation or bill that it names. The rest goes to citation fines, then daily fines, late penalties,
costs and last interest, oldest first in each (reading). It stays where it went, unless that charge shrinks or the
payment is taken back.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.events import Cash, CitationIssued, FinePaid, RefundIssued
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import Instant
from ms4_es.law.receivables.account import CaseAccount
from ms4_es.law.receivables.charges import Charge, ChargeKind
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import Run, first_above, total

_PAID_FIRST = {"citation": 0, "daily": 1, "penalty": 2, "bill": 3, "cost": 3, "interest": 4}
_IN_ORDER = attrgetter("at", "index", "entry")  # an act that a finding struck out shares its index with another


class Debt(Struct, frozen=True, eq=False, gc=False):
    """Charges that are paid as one: a citation's fines, all daily fines, a bill or a cost."""

    kind: ChargeKind
    number: str | None
    act: AnyFact


class Cover(NamedTuple):
    """How a citation or bill came to have nothing unpaid."""

    act: AnyFact
    paid: bool  # as against canceled, or never owed


class PaymentAllocation(Struct, frozen=True, eq=False, gc=False):
    runs: Mapping[Debt, Sequence[Run]]
    adjusted: Mapping[Debt, Cents]
    paid: Mapping[Debt, Cents]
    parts: Mapping[DatedFact[Cash], Mapping[Debt, Cents]]  # where each payment went
    credits: Mapping[DatedFact[Cash], Cents]  # what is left of those not used up
    covers: Mapping[str, Cover]
    debt_of: Mapping[Charge, Debt]

    @property
    def credit(self) -> Cents:
        return sum(self.credits.values())

    def unpaid(self, now: Instant, *kinds: ChargeKind, number: str | None = None) -> Cents:
        debts = [debt for debt in self.runs if debt.kind in kinds and number in (None, debt.number)]
        return sum([max(0, total(self.runs[debt], now) + self.adjusted[debt]) - self.paid[debt] for debt in debts])

    def fines_paid_until(self, now: Instant) -> Instant:
        """Until when no fine is unpaid, if nothing more happens: 0 if one is unpaid already."""
        if self.unpaid(now, "citation", "daily", "penalty") > 0:
            return 0
        daily = next((debt for debt in self.runs if debt.kind == "daily"), None)
        runs = self.runs[daily] if daily else ()
        room = max(total(runs, now), self.paid[daily] - self.adjusted[daily]) if daily else 0
        return first_above(runs, room + self.credit)


def allocate(
    record: CaseRecord, account: CaseAccount, now: Instant, through: AnyFact | None = None
) -> PaymentAllocation:
    """Goes through the account in order, to its end or `through` one act, and then spends any credit up to `now`."""
    sheet = Worksheet()
    for _ in worked(sheet, record, account, through):
        pass
    sheet.spend(now)
    return PaymentAllocation(
        sheet.runs, sheet.adjusted, sheet.paid, sheet.parts, sheet.credits, sheet.covers, sheet.debt_of
    )


def worked(
    sheet: "Worksheet", record: CaseRecord, account: CaseAccount, through: AnyFact | None = None
) -> Iterator[tuple[AnyFact, set[str | None]]]:
    """Each act that moves money, once the sheet has taken it in, with the numbers of the documents that it touched."""
    arising: dict[AnyFact, list[Charge]] = {act: [] for act in record.of(CitationIssued)}
    for charge in account.charges:
        arising.setdefault(charge.act, []).append(charge)
    adjusting = {adjustment.act: adjustment.shares for adjustment in account.adjustments}
    for act in sorted({*arising, *adjusting, *[act for act, _ in account.cash]}, key=_IN_ORDER):
        if through and act.index > through.index:
            break
        sheet.spend(act.at)  # credit goes to the daily fines since the last act, before anything new
        if act in arising:
            sheet.charge(act, arising.pop(act))
        if act in adjusting:
            for charge in adjusting[act]:  # a finding may put a charge after what had adjusted it
                if charge.act in arising:
                    sheet.charge(charge.act, arising.pop(charge.act))
            sheet.adjust(adjusting[act], act.at)
        elif is_a(act, FinePaid):
            sheet.parts[act], sheet.credits[act] = {}, cents(act.fact.amount)
        elif isinstance(act.fact, Cash):
            sheet.take_back(act, act.fact)
        sheet.spend(act.at)
        touched = sheet.touched
        sheet.note_covers(act)
        yield act, touched


class Worksheet:
    """The working of one `allocate`. Each act costs only as much as the debts that it touches."""

    def __init__(self) -> None:
        self.runs: dict[Debt, list[Run]] = {}
        self.adjusted: dict[Debt, Cents] = {}
        self.paid: dict[Debt, Cents] = {}
        self.parts: dict[DatedFact[Cash], dict[Debt, Cents]] = {}
        self.credits: dict[DatedFact[Cash], Cents] = {}
        self.covers: dict[str, Cover] = {}
        self.daily: Debt | None = None
        self.debt_of: dict[Charge, Debt] = {}
        self.numbered: defaultdict[str, list[Debt]] = defaultdict(list)
        self.unpaid: set[Debt] = set()  # those that may have room
        self.interest: list[Debt] = []
        self.touched: set[str | None] = set()  # the numbers whose cover may have changed
        self.daily_shares: dict[Charge, Cents] = {}
        self.billed: dict[str, tuple[Cents, Cents]] = {}  # by a later citation: its daily fines, and all daily fines
        self.paid_toward: dict[str | None, Cents] = {}  # daily fines, by the number that the payments name
        self.noted = (0, False)  # what was paid of daily fines when covers were last noted, and whether that was all

    def net(self, debt: Debt, now: Instant) -> Cents:
        return max(0, total(self.runs[debt], now) + self.adjusted[debt])

    def move(self, payment: DatedFact[Cash], debt: Debt, amount: Cents) -> None:
        if amount:
            self.parts[payment][debt] = self.parts[payment].get(debt, 0) + amount
            self.credits[payment] = self.credits.get(payment, 0) - amount
            self.paid[debt] += amount
            self.unpaid.add(debt)
            self.touched.add(payment.fact.number if debt is self.daily else debt.number)
            if debt is self.daily:
                self.paid_toward[payment.fact.number] = self.paid_toward.get(payment.fact.number, 0) + amount

    def charge(self, act: AnyFact, charges: list[Charge]) -> None:
        if isinstance(act.fact, CitationIssued):
            self.bill_daily(act, act.fact, charges)
        own: dict[str, Debt | None] = {"daily": self.daily}
        for charge in charges:
            if (debt := own.get(charge.kind)) is None:
                debt = own[charge.kind] = Debt(charge.kind, None if charge.kind == "daily" else charge.number, act)
                self.runs[debt], self.adjusted[debt], self.paid[debt] = [], 0, 0
                self.numbered[debt.number or ""].append(debt)
                self.touched.add(debt.number)
            if charge.kind == "interest":
                self.interest.append(debt)
            elif charge.kind == "daily":
                self.daily, self.daily_shares[charge] = debt, 0
            self.runs[debt] += charge.runs
            self.debt_of[charge] = debt
            self.unpaid.add(debt)

    def bill_daily(self, act: AnyFact, fact: CitationIssued, own: list[Charge]) -> None:
        """A later citation of a violation adds no fine, but bills its daily fines so far (reading)."""
        again = (
            set(fact.violations) - {charge.violation for charge in own if charge.kind == "citation"}
            if self.daily
            else ()
        )
        earlier = self.daily_shares.items() if again else ()
        billed = sum([charge.gross(act.at) + share for charge, share in earlier if charge.violation in again])
        if self.daily and billed > 0:
            self.billed[fact.number] = billed, self.net(self.daily, act.at)
        else:
            self.covers[fact.number] = Cover(act, paid=False)
        self.touched.add(fact.number)

    def adjust(self, shares: Mapping[Charge, Cents], now: Instant) -> None:
        """What was paid beyond a debt is freed, from the latest payment first."""
        for charge, share in shares.items():
            self.adjusted[self.debt_of[charge]] += share
            if charge in self.daily_shares:
                self.daily_shares[charge] += share
        for debt in {self.debt_of[charge] for charge in shares}:
            self.unpaid.add(debt)
            self.touched.add(debt.number)
            for payment in reversed(self.parts):
                if (over := self.paid[debt] - self.net(debt, now)) <= 0:
                    break
                self.move(payment, debt, -min(over, self.parts[payment].get(debt, 0)))

    def spend(self, now: Instant) -> None:
        if not self.credits:
            return
        if self.interest:  # it is paid last, so it is worked out only when a payment may reach it
            self.unpaid.difference_update(self.interest)
        room = {debt: left for debt in self.unpaid if (left := self.net(debt, now) - self.paid[debt])}
        if self.interest and sum(self.credits.values()) > sum(room.values()):
            room |= {debt: self.net(debt, now) - self.paid[debt] for debt in self.interest}
        order = _in_paying_order(room)
        for payment in sorted(self.credits, key=_IN_ORDER) if room else ():
            named = payment.fact.number
            own = [debt for debt in order if debt.number == named or debt is self.daily] if named else []
            own = [debt for debt in own if debt.kind != "interest"]
            for place, debt in enumerate(chain(own, order)):
                most = room[debt]
                if place < len(own) and debt is self.daily:
                    most = min(most, max(0, self.billed.get(named or "", (0,))[0] - self.paid_toward.get(named, 0)))
                self.move(payment, debt, part := min(self.credits[payment], most))
                room[debt] -= part
                if not self.credits[payment]:
                    break
            else:
                break  # every debt is paid
        self.credits = {payment: credit for payment, credit in self.credits.items() if credit}
        self.unpaid = {debt for debt in self.unpaid if room.get(debt) or debt.kind in ("daily", "penalty")}

    def take_back(self, act: AnyFact, fact: Cash) -> None:
        """A refund comes out of credit first. Otherwise the payment that it matches best gives way, latest first."""
        left = cents(fact.amount)
        amounts = {act: self.credits.get(act, 0) + sum(parts.values()) for act, parts in self.parts.items()}
        order = sorted(
            amounts,
            key=lambda act: (
                not (fact.receipt and act.fact.receipt == fact.receipt),
                not (fact.number and act.fact.number == fact.number),
                amounts[act] != cents(fact.amount),
                -act.index,
            ),
        )
        for from_credit_only in (True, False) if type(fact) is RefundIssued else (False,):
            for payment in order:
                for debt, part in () if from_credit_only else reversed([*self.parts[payment].items()]):
                    self.move(payment, debt, -min(part, max(0, left - self.credits.get(payment, 0))))
                if part := min(left, self.credits.get(payment, 0)):
                    self.credits[payment] -= part
                    left -= part
        if left:  # it had been refunded, and is now owed back
            debt = Debt("cost", None, act)
            self.runs[debt], self.adjusted[debt], self.paid[debt] = [], left, 0
            self.unpaid.add(debt)

    def note_covers(self, act: AnyFact) -> None:
        numbers, self.touched = self.touched, set()
        paid, all_paid = 0, False
        if self.daily and self.billed:
            paid, (before, was_all) = self.paid[self.daily], self.noted
            self.noted = paid, (all_paid := paid >= self.net(self.daily, act.at))
            if self.noted != (before, was_all):
                least, most = (-1 if 0 in (paid, before) else min(paid, before)), max(paid, before)
                wide = all_paid != was_all or least < 0
                numbers.update([n for n, (_, then) in self.billed.items() if then > least and (wide or then <= most)])
        for number in filter(None, numbers):
            debts = [debt for debt in self.numbered[number] if debt.kind in ("citation", "bill")][-1:]
            if not (debts or number in self.billed):
                continue
            done = all(self.paid[debt] >= self.net(debt, act.at) for debt in debts)
            any_paid = any(self.paid[debt] for debt in debts)
            if number in self.billed:
                billed, all_then = self.billed[number]
                done = done and (self.paid_toward.get(number, 0) >= billed or all_paid or paid >= all_then)
                any_paid = any_paid or paid > 0
            if not done:
                self.covers.pop(number, None)
            elif number not in self.covers or self.covers[number].paid != any_paid:
                self.covers[number] = Cover(act, any_paid)


def _in_paying_order(debts: Iterable[Debt]) -> list[Debt]:
    return sorted(debts, key=lambda debt: (_PAID_FIRST[debt.kind], _IN_ORDER(debt.act)))
