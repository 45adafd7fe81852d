"""A town's deposits, each with the payments that it holds."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from ms4_es.accounting.cash_book import CashBook
from ms4_es.accounting.receipts import cash_book
from ms4_es.domain.cashiering.payments import Payment
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import quoted
from ms4_es.errors import NotFound
from ms4_es.session import LedgerSession


@dataclass(frozen=True, slots=True)
class DepositSlip:
    town: str
    number: str
    date: date
    entry: int
    made_by: str
    amount: Cents  # what reached the bank
    fee: Cents
    over: Cents  # negative if it is short
    discrepancy: str | None
    payments: tuple[Payment, ...]

    def totals(self) -> list[tuple[str, Cents]]:
        """The sum of each tender, and what else makes up the amount."""
        sums = Counter[str]()
        for payment in self.payments:
            sums["Tender not stated" if payment.case else payment.tender.capitalize()] += payment.amount
        others = [("Card processor's fee", -self.fee), ("Over" if self.over > 0 else "Short", self.over)]
        return [*sorted(sums.items()), *((label, amount) for label, amount in others if amount)]


def slips_in(book: CashBook) -> list[DepositSlip]:
    """The latest first."""
    slips = [
        DepositSlip(
            town=book.town.id,
            number=made.fact.deposit,
            date=date.fromisoformat(made.fact.at[:10]),
            entry=made.entry,
            made_by=made.fact.by or book.originals[made.entry].operator,
            amount=cents(made.fact.amount),
            fee=cents(made.fact.fee or "0.00"),
            over=book.over_or_short(made),
            discrepancy=made.fact.discrepancy,
            payments=tuple(book.holdings.contents[made.entry]),
        )
        for made in book.deposits
    ]
    return sorted(slips, key=lambda slip: (slip.date, slip.entry), reverse=True)


def deposit_slip(session: LedgerSession, town: str, number: str) -> DepositSlip:
    slips = [
        slip for slip in slips_in(cash_book(session, town)) if DocumentNumber(slip.number) == DocumentNumber(number)
    ]
    if not slips:
        raise NotFound(f"there is no deposit {quoted(number)}; check its number")
    return min(slips, key=lambda slip: slip.number != number)
