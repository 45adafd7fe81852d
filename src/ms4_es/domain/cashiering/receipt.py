"""The `Receipt` aggregate. Every payment in its town that names its number is a part of it, however it was recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.cashiering.items import Fault, Item, of_kind
from ms4_es.domain.cashiering.shares import Share, stored_share
from ms4_es.domain.money import Cents, cents, decimal, dollars
from ms4_es.domain.wording import brief_stored, listed, quoted
from ms4_es.domain.zone import Zone

NUMBER_LIMIT = 100  # characters, since the number is part of an indexed id


def _sum(items: Iterable[Item[e.Cash] | Item[e.ReceiptRefunded]]) -> Cents:
    return sum(cents(item.fact.amount) for item in items)


def _numbers(*groups: Sequence[Item[e.Event]]) -> list[int]:
    return sorted(item.entry for group in groups for item in group)


def shares_of(fact: e.ReceiptTaken) -> list[Share]:
    return [*map(stored_share, fact.applied)]


class Receipt:
    """The facts that count under one number: its own, and the payments and returns in the cases."""

    def __init__(self, number: str, items: Sequence[Item[e.Event]]) -> None:
        self.number = number
        self.takings = of_kind(items, e.ReceiptTaken)
        self.refunds = of_kind(items, e.ReceiptRefunded)
        self.returns = of_kind(items, e.ReceiptReturned)
        self.payments = of_kind(items, e.FinePaid)
        self.bounces = of_kind(items, e.PaymentReturned)

    @property
    def taken(self) -> Item[e.ReceiptTaken] | None:
        return self.takings[0] if self.takings else None

    @property
    def amount(self) -> Cents:
        return cents(self.takings[0].fact.amount) if self.takings else 0

    @property
    def applied(self) -> Cents:
        return _sum(self.payments)

    @property
    def refunded(self) -> Cents:
        return _sum(self.refunds)

    @property
    def cash(self) -> Cents:
        """What the town still has of it. It is negative if some was refunded, and then the whole was returned."""
        return (0 if self.returns else self.amount) - self.refunded

    def payment_for(self, share: Share, at: str) -> Item[e.FinePaid] | None:
        """The payment that one of its shares became, unless that has since been voided or changed."""
        for payment in self.payments:
            fact = payment.fact
            same = (payment.case, fact.amount, fact.at, fact.number) == (share.case, share.amount, at, share.number)
            if same and payment.caused_by and share.party in (None, fact.party):
                return payment
        return None

    def still_paid(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each case that a bounce must take something back from, with the fields of that return."""
        left: Counter[tuple[str, str | None, str | None]] = Counter()
        for payment in self.payments:
            left[payment.case or "", payment.fact.party, payment.fact.number] += cents(payment.fact.amount)
        for bounce in self.bounces:
            amount, named = cents(bounce.fact.amount), (bounce.fact.party, bounce.fact.number)
            own = [key for key in left if key[0] == bounce.case]
            for key in sorted(own, key=lambda key: (key[1] != named[0], key[2] != named[1])):
                left[key] -= (part := min(amount, left[key]))
                amount -= part
        for (case, party, number), amount in left.items():
            if amount:
                yield case, {"amount": str(decimal(amount)), "party": party, "number": number}

    def faults(self, zone: Zone) -> Iterator[Fault]:
        name = f"receipt {quoted(self.number)}"
        if self.taken is None:
            if own := _numbers(self.refunds, self.returns):
                yield Fault(own, "receipt", f"the town has no {name}; check the number, or take the payment first")
        elif len(self.takings) > 1:
            fact = self.taken.fact
            was = f"{dollars(self.amount)} from {quoted(fact.payer)} on {fact.at[:10]}"
            yield Fault(_numbers(self.takings), "receipt", f"{name} is taken already ({was}); use the next number")
        elif len(self.returns) > 1:
            message = f"{name} was returned already, on {self.returns[0].fact.at[:10]}; take a new receipt"
            yield Fault(_numbers(self.returns), "receipt", message)
        else:
            yield from self._times(name, self.taken, zone)
            yield from self._amounts(name)

    def cash_bounces(self, after: int) -> Iterator[Fault]:
        """Cash can't bounce. It looks only at entries after a number, so that an earlier mistake can be corrected."""
        returns = self.returns or self.bounces
        if self.taken and self.taken.fact.tender == "cash" and returns:
            entries = _numbers([self.taken], returns)
            if entries[-1] > after:
                fix = "record a refund if it was paid back, or a short deposit if the bank rejected a bill"
                yield Fault(entries, "receipt", f"receipt {quoted(self.number)} is cash, which can't bounce; {fix}")

    def _times(self, name: str, taken: Item[e.ReceiptTaken], zone: Zone) -> Iterator[Fault]:
        for item in (*self.payments, *self.refunds, *self.returns):
            what = f"a payment in case {item.case}" if item.case else "its refund or return"
            earliest, latest = zone.span(item.fact.at)
            if latest < zone.span(taken.fact.at)[0]:
                what += f" ({brief_stored(item.fact.at)})"
                message = f"{name} is dated {brief_stored(taken.fact.at)}, after {what}"
                yield Fault(_numbers([taken, item]), "at", f"{message}; check its number and time")
            elif self.returns and earliest > zone.span((returned := self.returns[0]).fact.at)[1]:
                what += f" ({brief_stored(item.fact.at)})"
                message = f"{name} was returned on {brief_stored(returned.fact.at)}, before {what}; check the times"
                yield Fault(_numbers([returned, item]), "at", message)

    def _amounts(self, name: str) -> Iterator[Fault]:
        if (used := self.applied + self.refunded) > self.amount:
            uses = [f"{dollars(cents(payment.fact.amount))} to case {payment.case}" for payment in self.payments[-8:]]
            uses += [f"{dollars(self.refunded)} refunded"] if self.refunded else []
            message = (
                f"{name} is for {dollars(self.amount)}, and {dollars(used)} of it would be used ({listed(uses)}); "
                f"use {dollars(used - self.amount)} less"
            )
            yield Fault(_numbers(self.takings, self.payments, self.refunds), "amount", message)
            return
        for case in dict.fromkeys(item.case for item in (*self.payments, *self.bounces)):
            paid = [payment for payment in self.payments if payment.case == case]
            back = [bounce for bounce in self.bounces if bounce.case == case]
            what = f"{name} paid {dollars(_sum(paid))} to case {case}, and {dollars(_sum(back))} would be taken back"
            if _sum(back) > _sum(paid):
                yield Fault(_numbers(paid, back), "amount", f"{what}; check the amount and the receipt's number")
            elif self.returns and _sum(back) < _sum(paid):
                message = f"{what}, though the whole receipt was returned; void that return first, if it was a mistake"
                yield Fault(_numbers(paid, back, self.returns), "amount", message)
