"""Money that was taken and did not reach the bank, or went to someone else's debt."""

import re
from collections.abc import Iterable

from ms4_es.accounting.cash_book import CashBook
from ms4_es.accounting.receipts import cash_book
from ms4_es.audit.check import GRACE_DAYS, Check, Scope, Subject
from ms4_es.domain import events as e
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import counted, listed, sentence
from ms4_es.domain.zone import Instant
from ms4_es.session import LedgerSession

_NOT_A_NAME = frozenset({"llc", "inc", "co", "corp", "company", "ltd", "the", "and", "of", "mr", "mrs", "ms"})


class BooksCheck(Check):
    """A test that is shown each town's cash book, after the cases."""

    def see_books(self, book: CashBook, now: Instant) -> None:
        raise NotImplementedError


def show_books(session: LedgerSession, checks: Iterable[Check], scope: Scope) -> None:
    for town in scope.towns.values():
        book = cash_book(session, town.id, scope.as_of, scope.known_at)
        for check in checks:
            if isinstance(check, BooksCheck):
                check.see_books(book, town.zone.through(scope.now))


class ReceiptsDeposited(BooksCheck):
    """Payments of any tender that are in no deposit after 14 days, and deposits that are short of their payments."""

    name, title = "deposits", "Money taken that did not reach the bank"

    def __init__(self) -> None:
        super().__init__()
        self.apart: list[int] = []

    def see_books(self, book: CashBook, now: Instant) -> None:
        self.examined += len(book.payments) - len(book.apart)
        self.apart += [payment.amount for payment in book.apart]
        zone = book.town.zone
        for payment in book.undeposited:
            days, made = book.days_since(payment.at), book.holdings.holder.get(payment.entry)
            if not made or zone.span(made.fact.at)[0] > now:  # its days have run on since the period's end
                days += zone.day_of(now) - zone.day_of(book.now)
            if days > GRACE_DAYS:
                taken = f"was taken by {payment.operator} {days:,} days ago"
                self.fault(payment.case, f"{sentence(str(payment))} {taken} and is in no deposit.", payment.entry)
        for made in book.deposits:
            if (short := -book.over_or_short(made)) > 0:
                message = f"Deposit {made.fact.deposit} is {dollars(short)} short: {made.fact.discrepancy}"
                self.fault(None, message, made.entry)

    def finish(self) -> None:
        if self.apart:
            found = f"{counted(len(self.apart), 'payment')}, for {dollars(sum(self.apart))}"
            self.note = f"Not tested, as imported history or banked before deposits were tracked: {found}."


class PayersMatch(BooksCheck):
    """Receipts applied to a case in which the payer has no part, which is how a stolen payment is covered up.

    A note on the receipt explains a third party's payment, unless that payer is a party to another case.
    """

    name, title = "payers", "Payments applied to another person's case"

    def __init__(self) -> None:
        super().__init__()
        self.names: list[frozenset[str]] = []  # the words of each name in any case
        self.paid: list[tuple[str, str, str, int, list[str]]] = []  # town, receipt, case, entry, and the case's names

    def see(self, subject: Subject) -> None:
        fields = ("respondent", "owner")
        names = [name for entry in subject.live for field in fields if (name := getattr(entry.fact, field, None))]
        names += [entry.fact.name for entry in subject.live if type(entry.fact) is e.PartyAdded]
        self.names += map(_words, names)
        for entry in subject.live if names else ():
            if type(entry.fact) is e.FinePaid and entry.fact.receipt:
                self.paid.append((entry.town or "", entry.fact.receipt, subject.case, entry.entry, names))

    def see_books(self, book: CashBook, now: Instant) -> None:
        receipts = {payment.receipt: payment for payment in book.payments if payment.payer}
        noted = {entry.entry for entries in book.receipts for entry in entries if entry.fact.note}
        parties = set(self.names)
        for town, number, case, entry, names in self.paid:
            if town == book.town.id and (receipt := receipts.get(number)):
                self.examined += 1
                payer = _words(receipt.payer or "")
                is_party = any(payer <= words or words <= payer for words in map(_words, names))
                if not is_party and (receipt.entry not in noted or payer in parties):
                    message = f"Receipt {number} is from {receipt.payer}, and paid the case of"
                    self.fault(case, f"{message} {listed(dict.fromkeys(names))}.", receipt.entry, entry)


def _words(name: str) -> frozenset[str]:
    words = frozenset(re.findall(r"\w\w+", name.casefold().replace("'", "")))
    return words - _NOT_A_NAME or frozenset([name.casefold()])
