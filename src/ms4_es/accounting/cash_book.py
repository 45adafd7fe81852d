"""A town's cash: every payment, the deposit that holds it, and what the bank took back or the town paid back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.domain import events as e
from ms4_es.domain.cashiering.deposits import Deposit, Deposits
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.cashiering.payments import CaseCash, Payment, originals_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events.books import DEPOSITS, RECEIPTS
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.town import Town
from ms4_es.reports.projection import Reader


class BankItem(NamedTuple):
    """What the books say went through the bank. A check that bounced is one item, however many cases it had paid."""

    date: date
    entry: int
    original: int  # the entry that first recorded it, before any correction
    kind: Literal["deposit", "return", "refund"]
    amount: Cents  # above zero for money in
    number: str | None  # the deposit's or the receipt's
    check: str | None = None  # the number of the check that bounced, or of the town's check
    apart: bool = False  # it is imported history, or from before deposits were tracked


class CashBook:
    """A town's cash as it stood at one instant. Payments that were deposited later count as undeposited."""

    def __init__(
        self,
        town: Town,
        now: Instant,
        receipts: Sequence[Sequence[AnyEntry]],
        deposits: Sequence[AnyEntry],
        in_cases: CaseCash,
    ) -> None:
        self.town, self.now, self.receipts, self._in_cases = town, now, receipts, in_cases
        self.originals = originals_of([*deposits, *(entry for entries in receipts for entry in entries)])
        self._movements = [[*movements_of(entries)] for entries in receipts]
        payments = [*in_cases.payments(town.id)]
        for movement in (movements[0] for movements in self._movements if movements):
            assert isinstance(movement.fact, e.ReceiptTaken)
            original = self.originals[movement.entry]
            payments.append(
                Payment.of(movement.entry, original.entry, movement.fact)._replace(operator=original.operator)
            )
        self.holdings = Deposits(
            live_items(deposits), sorted(payments, key=lambda payment: (payment.at, payment.entry))
        )
        self.payments = [payment for payment in self.holdings.payments if self.happened(payment.at)]
        self.deposits = [made for made in self.holdings.all if self.happened(made.fact.at)]

    def happened(self, at: str) -> bool:
        return self.town.zone.span(at)[0] <= self.now

    def days_since(self, at: str) -> int:
        zone = self.town.zone
        return zone.day_of(self.now) - zone.day_of(zone.span(at)[0])

    def deposit_of(self, payment: Payment) -> Deposit | None:
        made = self.holdings.holder.get(payment.entry)
        return made if made and self.happened(made.fact.at) else None

    def is_apart(self, payment: Payment) -> bool:
        """Whether it is imported history, or was banked before deposits were tracked."""
        banked = payment.history or self.holdings.banked_by(payment.original, payment.at)
        return bool(banked) and payment.entry not in self.holdings.holder

    @cached_property
    def undeposited(self) -> list[Payment]:
        return [payment for payment in self.payments if not (self.deposit_of(payment) or self.is_apart(payment))]

    @cached_property
    def apart(self) -> list[Payment]:
        return [*filter(self.is_apart, self.payments)]

    def over_or_short(self, made: Deposit) -> Cents:
        held = sum(payment.amount for payment in self.holdings.contents[made.entry])
        return cents(made.fact.amount) + cents(made.fact.fee or "0.00") - held

    def bank_items(self) -> list[BankItem]:
        """Every known deposit, return and refund, whatever its date."""
        deposits = (
            self._item("deposit", made.entry, made.fact, cents(made.fact.amount), made.fact.deposit)
            for made in self.holdings.all
        )
        return sorted([*deposits, *self._paid_back()])

    def _item(
        self,
        kind: Literal["deposit", "return", "refund"],
        entry: int,
        fact: e.Event,
        amount: Cents,
        number: str | None,
        check: str | None = None,
    ) -> BankItem:
        original = (self.originals.get(entry) or self._in_cases.originals[entry]).entry
        apart = kind != "deposit" and bool(self.holdings.banked_by(original, fact.at))
        return BankItem(date.fromisoformat(fact.at[:10]), entry, original, kind, amount, number, check, apart)

    def _paid_back(self) -> Iterator[BankItem]:
        receipts = {payment.receipt: payment for payment in self.holdings.payments if not payment.case}
        checks = {number: payment.reference for number, payment in receipts.items() if payment.tender == "check"}
        items: dict[object, BankItem] = {}
        in_parts: Counter[str | None] = Counter()  # what came back of each receipt, other than by its own return
        for entry in self._in_cases.live:
            fact, amount = entry.fact, cents(entry.fact.amount)
            if entry.town != self.town.id or entry.caused_by or type(fact) is e.FinePaid:
                continue
            if type(fact) is e.PaymentReturned:
                item = self._item("return", entry.entry, fact, -amount, fact.receipt, checks.get(fact.receipt))
                in_parts[fact.receipt] += amount
            else:
                item = self._item("refund", entry.entry, fact, -amount, fact.receipt)
            if item.original in self._in_cases.history and fact.receipt not in receipts:
                item = item._replace(apart=True)
            key = (item.kind, item.number, item.date, item.apart) if item.number else item.entry
            items[key] = items[key]._replace(amount=items[key].amount - amount) if key in items else item
        yield from items.values()
        for _, number, later, amount in (movement for movements in self._movements for movement in movements[1:]):
            if isinstance(later, e.ReceiptRefunded):
                yield self._item("refund", number, later, -amount, later.receipt, later.reference)
            elif rest := amount - in_parts[later.receipt]:
                yield self._item("return", number, later, -rest, later.receipt, checks.get(later.receipt))


def cash_books(reader: Reader) -> Iterator[CashBook]:
    """One for each town that was asked about."""
    in_cases, deposits = reader.case_cash(), {entries[0].town: entries for entries in reader.streams(DEPOSITS)}
    for name, town in sorted(reader.towns.items()):
        receipts = [entries for entries in reader.streams(RECEIPTS) if entries[0].town == name]
        yield CashBook(town, reader.nows[name], receipts, deposits.get(name, []), in_cases)
