"""A payment is money that must reach the bank, whether a receipt records it or only a case does."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.money import Cents, cents, dollars

NO_TENDER = "unstated"  # of a payment that was recorded only in its case


class Payment(NamedTuple):
    entry: int
    original: int  # the entry that first recorded it, before any correction
    at: str
    amount: Cents
    receipt: str | None
    operator: str = ""  # who first recorded it
    case: str | None = None  # None if it is a receipt
    tender: str = NO_TENDER
    payer: str | None = None
    reference: str | None = None
    history: bool = False  # it came in the import that brought its case

    @classmethod
    def of(cls, entry: int, original: int, fact: e.ReceiptTaken | e.Cash, case: str | None = None) -> "Payment":
        payment = cls(entry, original, fact.at, cents(fact.amount), fact.receipt, case=case)
        if isinstance(fact, e.ReceiptTaken):
            return payment._replace(tender=fact.tender, payer=fact.payer, reference=fact.reference)
        return payment

    @property
    def name(self) -> str:
        return f"receipt {self.receipt}" if self.receipt else f"the payment in entry {self.entry}"

    @property
    def day(self) -> date:
        return date.fromisoformat(self.at[:10])

    @property
    def source(self) -> str:
        if self.case:
            return f"paid in case {self.case}"
        return " ".join(filter(None, (self.tender, self.reference, "from", self.payer)))

    def __str__(self) -> str:
        return f"{self.name} ({dollars(self.amount)}, {self.source})"


def originals_of(entries: Iterable[AnyEntry]) -> dict[int, AnyEntry]:
    """For each entry's number, the entry that it goes back to through any corrections."""
    originals: dict[int, AnyEntry] = {}
    for entry in sorted(entries, key=lambda entry: entry.entry):
        originals[entry.entry] = originals.get(entry.replaces or 0, entry)
    return originals


class CaseCash(NamedTuple):
    """The payments, returns and refunds that are recorded in cases."""

    live: Sequence[Entry[e.Cash]]
    originals: Mapping[int, AnyEntry]
    history: Container[int]  # the entries that came in the import that brought their case

    def payments(self, town: str) -> Iterator[Payment]:
        """One that names a receipt which the town took is only a part of that receipt. The caller leaves those out."""
        for entry in self.live:
            if entry.town == town and type(entry.fact) is e.FinePaid and not entry.caused_by:
                original = self.originals[entry.entry]
                payment = Payment.of(entry.entry, original.entry, entry.fact, entry.case)
                yield payment._replace(operator=original.operator, history=original.entry in self.history)
