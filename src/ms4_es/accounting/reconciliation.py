"""Holds a town's deposits and returns against a bank's statement. It stores nothing."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.accounting.matching import Expected, Posted, paired
from ms4_es.domain.answer import Answer
from ms4_es.domain.cashiering.deposits import Deposits
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.events.books import DEPOSITS, receipt_stream
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import counted
from ms4_es.errors import Problem, Refused
from ms4_es.reports.query import report
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries, streams_under

TRANSIT_DAYS, MOST_TRANSIT_DAYS = 7, 90


@dataclass(frozen=True, slots=True)
class BankLine:
    date: date
    description: str
    reference: str
    amount: Decimal  # above zero for money in
    where: str  # its place in the file


@dataclass(frozen=True, slots=True)
class BookItem:
    date: date
    kind: str  # deposit, return or refund
    number: str | None  # the deposit's or the receipt's
    amount: Decimal
    entry: int
    in_transit: bool  # it is unmatched, and may yet be on the next statement


@dataclass(frozen=True, slots=True)
class Match:
    book: BookItem
    bank: BankLine


@dataclass(frozen=True, slots=True)
class Reconciliation(Answer):
    """A bank's statement against a town's books."""

    town: str
    start: date | None
    end: date | None
    known_at: int
    reconciled: bool  # nothing is unmatched on either side
    matched: tuple[Match, ...]
    only_in_books: tuple[BookItem, ...]
    only_at_bank: tuple[BankLine, ...]
    notes: tuple[str, ...]


class _Item(NamedTuple):
    date: date
    entry: int
    kind: str
    amount: Decimal
    names: tuple[str | None, ...]  # its own number first

    def expected(self, days: int) -> Expected:
        """A deposit reaches the bank later. A return may be entered by the bank's date, or by that of its notice."""
        day = self.date.toordinal()
        earliest = day - days * (self.kind == "return")
        latest = day + (MOST_TRANSIT_DAYS if self.kind == "refund" else days)  # the payee may hold the town's check
        return Expected(int(self.amount * 100), day, earliest, latest, [*filter(None, self.names)])

    def told(self, *, in_transit: bool = False) -> BookItem:
        return BookItem(self.date, self.kind, self.names[0], self.amount, self.entry, in_transit)


def reconcile(
    session: LedgerSession,
    town: str,
    lines: Sequence[BankLine],
    notes: Sequence[str],
    *,
    start: date | None,
    end: date | None,
    days: int,
) -> Reconciliation:
    """The period is by default the whole months of the bank's rows. What is outside it only completes a match."""
    if not 0 <= days <= MOST_TRANSIT_DAYS:
        raise Refused([Problem("", "days", f"give from 0 to {MOST_TRANSIT_DAYS} days")])
    if lines:
        first, last = min(line.date for line in lines), max(line.date for line in lines)
        start, end = start or first.replace(day=1), end or last.replace(day=monthrange(last.year, last.month)[1])
    if start and end and start > end:
        raise Refused([Problem("", "to", f"{end} is before {start}; check the dates, and the file")])

    def within(day: date) -> bool:
        return (start or day) <= day <= (end or day)

    cash = report(session, "receipts", town=town)
    town, through = cash.town or town, max((line.date for line in lines), default=date.max)
    with session.database.reading():
        items = [*_items(session, town, cash.to_dicts(), cash.known_at)]
    items.sort(key=lambda item: (item.kind == "refund", not within(item.date), item.date, item.entry))
    posted = [Posted(int(x.amount * 100), x.date.toordinal(), f"{x.reference} / {x.description}") for x in lines]
    pairs = paired([item.expected(days) for item in items], posted)
    found = set(pairs.values())
    left = [item for index, item in enumerate(items) if index not in found]
    missing = sorted(item for item in left if within(item.date) and item.kind != "refund")
    strays = tuple(line for place, line in enumerate(lines) if place not in pairs and within(line.date))
    matches = [Match(items[index].told(), lines[place]) for place, index in sorted(pairs.items())]
    return Reconciliation(
        town=town,
        start=start,
        end=end,
        known_at=cash.known_at,
        reconciled=not (missing or strays),
        matched=tuple(match for match in matches if within(match.book.date) or within(match.bank.date)),
        only_in_books=tuple(x.told(in_transit=x.expected(days).latest > through.toordinal()) for x in missing),
        only_at_bank=strays,
        notes=(*notes, *_cautions(left, start, end, days)),
    )


def _cautions(left: Sequence[_Item], start: date | None, end: date | None, days: int) -> Iterator[str]:
    refunds = [
        item for item in left if item.kind == "refund" and (start or item.date) <= item.date <= (end or item.date)
    ]
    if refunds:
        yield f"{counted(len(refunds), 'refund')} of this period matched no row: not yet cashed, or paid elsewhere"
    for item in left:
        if start and item.kind != "refund" and 0 < (start - item.date).days <= days:
            what = " ".join(filter(None, (item.kind, item.names[0])))
            yield f"{what} of {item.date} is not in this file, so it should be on the statement before"


def _items(session: LedgerSession, town: str, cash: Sequence[dict[str, Any]], head: int) -> Iterator[_Item]:
    """A check that bounced is one item, however many cases it had paid."""
    for made in Deposits(live_items(stream_entries(session.database, DEPOSITS + town, head))).all:
        slip = made.fact
        yield _Item(date.fromisoformat(slip.at[:10]), made.entry, "deposit", Decimal(slip.amount), (slip.deposit,))
    back = [row for row in cash if row["kind"] in ("returned", "refund")]
    parts = {entry.entry for entry in session.log.entries(row["entry"] for row in back) if entry.caused_by}
    items: dict[object, _Item] = {}
    apart: dict[str | None, Decimal] = {}  # what was returned of a receipt, apart from its bounce
    for row in back:
        if row["entry"] not in parts:
            kind, amount = "refund" if row["kind"] == "refund" else "return", Decimal(row["amount"])
            key = (kind, row["receipt"], row["date"]) if row["receipt"] else row["entry"]
            item = _Item(date.fromisoformat(row["date"]), row["entry"], kind, amount, (row["receipt"],))
            items[key] = item._replace(amount=amount + items[key].amount) if key in items else item
            apart[row["receipt"]] = apart.get(row["receipt"], Decimal(0)) + amount * (kind == "return")
    yield from items.values()
    for entries in streams_under(session.database, receipt_stream(town, ""), head).values():
        check = None
        for kind, entry, fact, cents in movements_of(entries):
            day, reference = date.fromisoformat(fact.at[:10]), getattr(fact, "reference", None)
            if kind == "receipt":
                check = reference
            elif kind == "rest_refunded":
                yield _Item(day, entry, "refund", decimal(-cents), (fact.receipt, reference))
            elif rest := decimal(-cents) - apart.get(fact.receipt, 0):
                yield _Item(day, entry, "return", rest, (fact.receipt, check))
