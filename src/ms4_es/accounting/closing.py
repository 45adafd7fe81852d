"""Closes a town's books through a month's end."""

import json
from calendar import monthrange
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from ms4_es.access.commit import transaction
from ms4_es.accounting.daily_postings import PRIOR, stored
from ms4_es.accounting.journal import JournalLines
from ms4_es.domain.answer import Answer
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import BooksClosed
from ms4_es.domain.events.books import CLOSES, ClosedLines
from ms4_es.domain.money import decimal
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.ordinance.town import Town
from ms4_es.reports.query import report
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import latest_in

_ENTRY_SIZE = 2**20  # bytes of lines in one entry, well under what an export's line may hold


@dataclass(frozen=True, slots=True)
class Close(Answer):
    """A close of a town's books."""

    town: str
    through: date
    entry: int | None  # None for a trial
    known_at: int  # the last entry that its lines were worked out from
    root: str  # of the entries up to that one, in hexadecimal
    postings: int  # booked since the close before it
    prior_period: int  # how many of those correct earlier months
    totals: dict[str, Decimal]  # each account's balance on that day; a credit is negative


def last_close(session: LedgerSession, town: str) -> Entry[BooksClosed] | None:
    entry = latest_in(session.database, CLOSES + town)
    return entry if entry and type(entry.fact) is BooksClosed else None  # type: ignore[return-value]


def close(
    session: LedgerSession,
    town_name: str,
    through: date,
    *,
    dry_run: bool = False,
    totals: Mapping[str, Decimal] | None = None,
) -> Close:
    """It is worked out before the write lock is taken, and again under it only if more was recorded meanwhile."""
    if not dry_run:
        session.database.require_writable()
    facts = _worked_out(session, town_name, through)
    if dry_run:
        return _told(facts, None)
    with transaction(session) as tx:
        tx.writer.require_types(["BooksClosed"])
        if (head := session.log.head()) != facts[0].known_at:
            facts = _worked_out(session, town_name, through)
        town, before = facts[0].town, last_close(session, facts[0].town)
        if totals is not None and totals != _told(facts, None).totals:
            raise Refused([Problem("", "", "the totals have changed since they were shown; check them again")])
        tx.commit(tx.entries(facts, town=town, version=before.version + 1 if before else 1))
    return _told(facts, head + 1)


def _worked_out(session: LedgerSession, town_name: str, through: date) -> list[BooksClosed]:
    """From the entries alone, so that a stored table that was tampered with can't get into a close."""
    with session.database.reading():
        town = session.town(town_name, head := session.log.head())
        if fault := _out_of_order(session, town, through):
            raise Refused([Problem("", "through", fault)])
    lines = report(session, "journal", as_of=through, known_at=head, town=town.id, stored=False).rows
    assert isinstance(lines, JournalLines)
    totals: Counter[str] = Counter()
    for each in (stretch for period in lines.periods for stretch in period.stretches):
        totals[each.subject.debit] += each.cents * each.days
        totals[each.subject.credit] -= each.cents * each.days
    closing, root = lines.periods[-1], checked_tree(session, head, log_only=True).root.hex()
    return [
        BooksClosed(
            at=town.zone.store(session.clock()),
            town=town.id,
            through=through.isoformat(),
            known_at=head,
            root=root,
            totals={account: str(decimal(totals[account])) for account in sorted({"cash", "receivable", *totals})},
            codes=dict(closing.codes),
            lines=page,
        )
        for page in _pages([*map(stored, closing.stretches)])
    ]


def _out_of_order(session: LedgerSession, town: Town, through: date) -> str | None:
    today, last = session.clock().astimezone(town.zone.info).date(), last_close(session, town.id)
    if through.day != (days := monthrange(through.year, through.month)[1]):
        return f"{through} is not a month's last day; give {through.replace(day=days)}"
    if through >= today:
        return f"that month has not ended; close it on {through + timedelta(days=1)} or later"
    if through.toordinal() < town.calendar.first:
        return f"{town.id} has no books before {date.fromordinal(town.calendar.first)}; check the date"
    if last and through.isoformat() <= last.fact.through:
        return (
            f"{town.id} is closed through {last.fact.through} already, by entry {last.entry}; give a later month's end"
        )
    return None


def _pages(lines: Sequence[ClosedLines]) -> Iterator[tuple[ClosedLines, ...]]:
    start = size = 0
    for place, each in enumerate(lines):
        if (size := size + len(json.dumps(each))) > _ENTRY_SIZE:
            yield tuple(lines[start:place])
            start, size = place, 0
    yield tuple(lines[start:])


def _told(facts: Sequence[BooksClosed], entry: int | None) -> Close:
    first, lines = facts[0], [line for fact in facts for line in fact.lines]
    return Close(
        town=first.town,
        through=date.fromisoformat(first.through),
        entry=entry,
        known_at=first.known_at,
        root=first.root,
        postings=sum(line[11] for line in lines),
        prior_period=sum(line[11] for line in lines if line[8] == PRIOR),
        totals={account: Decimal(amount) for account, amount in first.totals.items()},
    )
