"""A proof of a town's cash against a bank's statement, and the ones that were signed off."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from ms4_es.domain.answer import Answer
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import BankReconciled
from ms4_es.domain.events.books import BANKS
from ms4_es.domain.zone import Day
from ms4_es.errors import NotFound
from ms4_es.law.ordinance.town import Town
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries

# A line in one of these sections keeps a period from being reconciled.
PROBLEMS = {
    "undeposited": "Taken, and not deposited in time",
    "missing": "In the books, and missing at the bank",
    "unexplained": "At the bank, and neither matched nor explained",
}
SECTIONS = {
    **PROBLEMS,
    "in_transit": "In transit",
    "outstanding": "Outstanding",
    "early": "At the bank, and in the books of a later day",
    "explained": "Fees, interest and other funds",
    "matched": "Matched",
}


@dataclass(frozen=True, slots=True)
class WorkpaperLine:
    section: str  # a key of SECTIONS
    date: date | None  # None for a total of several rows
    description: str
    amount: Decimal  # above zero for money in
    entry: int | None = None


@dataclass(frozen=True, slots=True)
class CashProof(Answer):
    """difference = bank + in_transit - outstanding - books."""

    town: str
    start: date
    end: date
    known_at: int
    reconciled: bool  # the difference is zero, and nothing is undeposited, missing or unexplained
    bank: Decimal  # the account's balance on the last day
    in_transit: Decimal  # deposits on their way, and payments that are still within their days
    outstanding: Decimal  # refunds and returns that the bank has yet to charge
    books: Decimal  # cash - apart + brought_forward + other_funds + fees + interest + early
    difference: Decimal
    cash: Decimal  # the ledger's cash on the last day
    apart: Decimal  # the part of that which is imported history, or was banked before deposits were tracked
    brought_forward: Decimal  # what the account held at the start, beyond the ledger's tracked cash
    other_funds: Decimal
    fees: Decimal  # negative
    interest: Decimal
    early: Decimal  # at the bank by the last day, and in the books of a later day
    lines: tuple[WorkpaperLine, ...]
    notes: tuple[str, ...]
    filename: str
    sha256: str
    entry: int | None  # once it is signed off
    signed_by: str | None
    signed_at: date | datetime | None

    def steps(self) -> list[tuple[str, Decimal, bool]]:
        """The proof as it is printed: each label and amount, and whether that is a total."""
        adjustments = [
            ("Less history, and what was banked before", -self.apart),
            ("Other money in the account at the start", self.brought_forward),
            ("Other funds' rows", self.other_funds),
            ("Bank fees", self.fees),
            ("Interest", self.interest),
            ("In the books of a later day", self.early),
        ]
        return [
            ("Balance at the bank", self.bank, False),
            ("Plus deposits in transit", self.in_transit, False),
            ("Less outstanding refunds and returns", 0 - self.outstanding, False),
            ("Bank, adjusted", self.bank + self.in_transit - self.outstanding, True),
            ("Cash in the books", self.cash, False),
            *((label, amount, False) for label, amount in adjustments if amount),
            ("Books, adjusted", self.books, True),
            ("Difference", self.difference, True),
        ]

    @staticmethod
    def is_problem(section: str) -> bool:
        return section in PROBLEMS

    def sections(self) -> list[tuple[str, str, list[WorkpaperLine]]]:
        """The key, title and lines of each section that has any."""
        found = [(key, title, [line for line in self.lines if line.section == key]) for key, title in SECTIONS.items()]
        return [section for section in found if section[2]]


def is_bank_holiday(town: Town, day: Day) -> bool:
    """Whether it is a weekend or a legal holiday, which a statement may leave out."""
    return day <= town.calendar.last and bool(town.calendar.why_closed(day, court=True))


def signed_proofs(session: LedgerSession, town: str, known_at: int) -> list[tuple[int, BankReconciled]]:
    entries = stream_entries(session.database, BANKS + town, known_at)
    return [(item.entry, item.fact) for item in of_kind(live_items(entries), BankReconciled)]


def signed_proof(session: LedgerSession, number: int) -> CashProof:
    """As it was stored, whatever has been recorded since."""
    with session.database.reading():
        entry = session.entry(number)
        if type(fact := entry.fact) is not BankReconciled:
            raise NotFound(f"entry {number} is no reconciliation; check its number", code="unknown_entry")
        zone = session.town(fact.town, number).zone
    lines = (
        WorkpaperLine(
            line.section,
            date.fromisoformat(line.date) if line.date else None,
            line.description,
            Decimal(line.amount),
            line.entry,
        )
        for line in fact.lines
    )
    return CashProof(
        town=fact.town,
        start=date.fromisoformat(fact.start),
        end=date.fromisoformat(fact.end),
        known_at=fact.known_at,
        reconciled=fact.reconciled,
        lines=tuple(lines),
        notes=fact.notes,
        filename=fact.filename,
        sha256=fact.sha256,
        entry=number,
        signed_by=entry.operator,
        signed_at=zone.read(fact.at),
        **{name: Decimal(amount) for name, amount in fact.figures.items()},
    )
