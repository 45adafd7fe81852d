"""Closes a town's books through a month's end."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from msgspec import structs

from ms4_es.access.commit import transaction
from ms4_es.accounting.daily_postings import (
    ALLOWANCE,
    OWN_DAY,
    PRIOR,
    PROVISION,
    UNENFORCEABLE,
    UNENFORCEABLE_STANDINGS,
    Stretch,
    Subject,
    balances,
    stored,
)
from ms4_es.accounting.journal import JournalLines
from ms4_es.accounting.proof import is_bank_holiday
from ms4_es.domain.answer import Answer
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import BooksClosed
from ms4_es.domain.events.books import CLOSES
from ms4_es.domain.events.closing import ClosedLine
from ms4_es.domain.money import cents, decimal, dollars
from ms4_es.domain.wording import MONTHS, counted
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.findings import Finding
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.outcome import Unlawful
from ms4_es.reports.periods import month_end
from ms4_es.reports.projection import Report
from ms4_es.reports.query import report
from ms4_es.session import LedgerSession, named
from ms4_es.store.lookups.streams import latest_in

_ENTRY_SIZE = 2**20  # bytes of lines in one entry, well under what an export's line may hold
_MOST_NAMED = 20  # entries, in the message that stops a close


class Undeposited(Unlawful):
    """Money taken in the months being closed is in no deposit. Nothing was stored. A reason lets the close go on."""

    code = "undeposited"

    def __str__(self) -> str:
        return self.findings[0].message


@dataclass(frozen=True, slots=True)
class Month:
    month: str  # as 2026-06
    reconciled: bool  # recorded reconciliations that came out right cover each of its banking days

    def __str__(self) -> str:
        return f"{MONTHS[int(self.month[5:]) - 1]} {self.month[:4]}"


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
    net_receivable: Decimal  # less what is not enforceable, and the allowance
    months: tuple[Month, ...]  # those that it closes; a first close lists them from the town's first cash
    undeposited: Decimal  # taken in those months, and in no deposit yet
    undeposited_entries: tuple[int, ...]
    notes: tuple[str, ...]  # on the valuation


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
    anyway: str | None = None,
) -> Close:
    """The close is worked out before the write lock is taken, and again if more was recorded meanwhile."""
    anyway = None if anyway is None else named("anyway", anyway)
    if not dry_run:
        session.database.require_writable()
    trial, facts = _work_out(session, town_name, through)
    if dry_run:
        return trial
    with transaction(session) as tx:
        tx.writer.require_types(["BooksClosed"])
        if session.log.head() != trial.known_at:
            trial, facts = _work_out(session, town_name, through)
        if totals is not None and totals != trial.totals:
            raise Refused([Problem("", "", "the totals have changed since they were shown; check them again")])
        if trial.undeposited_entries and not anyway:
            entries = trial.undeposited_entries[:_MOST_NAMED]
            message = f"{describe_undeposited(trial)} Record the deposit first, or give a reason to close without it."
            raise Undeposited([Finding(Undeposited.code, "unlawful", "", "reading", message, entries)])
        before = last_close(session, trial.town)
        first, *rest = tx.entries(facts, town=trial.town, version=before.version + 1 if before else 1)
        tx.commit([structs.replace(first, override=anyway if trial.undeposited_entries else None), *rest])
    return replace(trial, entry=first.entry)


def describe_undeposited(found: Close) -> str:
    payments = counted(len(found.undeposited_entries), "payment")
    return f"{dollars(found.undeposited)} taken in these months, in {payments}, is in no deposit."


def _work_out(session: LedgerSession, town_name: str, through: date) -> tuple[Close, list[BooksClosed]]:
    """From the entries alone, so that a stored table that was tampered with can't get into a close."""
    with session.database.reading():
        town = session.town(town_name, head := session.log.head())
        before = last_close(session, town.id)
        if fault := _out_of_order(session, town, through, before):
            raise Refused([Problem("", "through", fault)])

    def ask(name: str, as_of: date | None = None) -> Report:
        return report(session, name, as_of=as_of, known_at=head, town=town.id, stored=False)

    journal, valuation = ask("journal", through).rows, ask("valuation", through)
    assert isinstance(journal, JournalLines)
    contras = [*_contra_postings(valuation, balances(journal.stretches), head + 1, through)]
    sums, closing = balances([*journal.stretches, *contras]), journal.periods[-1]
    lines = [stored(stretch) for stretch in (*closing.stretches, *contras)]
    undeposited = [row for row in ask("undeposited").to_dicts() if _is_closed_now(row, through, before)]
    trial = Close(
        town=town.id,
        through=through,
        entry=None,
        known_at=head,
        root=checked_tree(session, head, log_only=True).root.hex(),
        postings=sum(line.days for line in lines),
        prior_period=sum(line.days for line in lines if line.mark == PRIOR),
        totals={account: decimal(sums[account]) for account in sorted({"cash", "receivable", *sums})},
        net_receivable=decimal(sums["receivable"] + sums[UNENFORCEABLE] + sums[ALLOWANCE]),
        months=tuple(months_reconciled(town, ask("reconciliations"), _first_day(before, lines, through), through)),
        undeposited=decimal(sum(cents(row["amount"]) for row in undeposited)),
        undeposited_entries=tuple(row["entry"] for row in undeposited),
        notes=valuation.notes,
    )
    facts = [
        BooksClosed(
            at=town.zone.store(session.clock()),
            town=town.id,
            through=through.isoformat(),
            known_at=head,
            root=trial.root,
            totals={account: str(amount) for account, amount in trial.totals.items()},
            codes=dict(closing.codes),
            lines=page,
        )
        for page in _pages(lines)
    ]
    return trial, facts


def _contra_postings(valuation: Report, booked: Counter[str], entry: int, through: date) -> Iterator[Stretch]:
    """Brings each contra account from its balance at the last close to what the valuation now gives."""
    rows = valuation.to_dicts()
    for account, columns in ((UNENFORCEABLE, UNENFORCEABLE_STANDINGS), (ALLOWANCE, ("allowance",))):
        if change := sum(cents(row[column]) for row in rows for column in columns) + booked[account]:
            subject = Subject(
                entry, account, party="", violation="", case="", receipt="", debit=PROVISION, credit=account
            )
            yield Stretch(subject, "", OWN_DAY, through.toordinal(), 1, change)


def _is_closed_now(payment: Mapping[str, Any], through: date, before: Entry[BooksClosed] | None) -> bool:
    """Whether this close books it: it is of these months, or was entered late into months that were closed."""
    day: str = payment["at"][:10]
    return day <= through.isoformat() and (not before or day > before.fact.through or payment["entry"] > before.entry)


def _first_day(before: Entry[BooksClosed] | None, lines: Sequence[ClosedLine], through: date) -> date:
    if before:
        return date.fromisoformat(before.fact.through) + timedelta(days=1)
    cash_days = (date.fromisoformat(line.first) for line in lines if "cash" in (line.debit, line.credit))
    return min(cash_days, default=through).replace(day=1)


def months_reconciled(town: Town, reconciliations: Report, start: date, end: date) -> Iterator[Month]:
    """Yield each month of a period. Where several reconciliations cover a day, the latest decides."""
    days: dict[int, bool] = {}
    for row in sorted(reconciliations.to_dicts(), key=lambda row: row["entry"]):
        first, last = max(start, date.fromisoformat(row["start"])), min(end, date.fromisoformat(row["end"]))
        days |= dict.fromkeys(range(first.toordinal(), last.toordinal() + 1), row["reconciled"])
    while start <= end:
        last = min(end, month_end(start.year, start.month))
        month = range(start.toordinal(), last.toordinal() + 1)
        yield Month(f"{start:%Y-%m}", all(days.get(day, is_bank_holiday(town, day)) for day in month))
        start = last + timedelta(days=1)


def _out_of_order(session: LedgerSession, town: Town, through: date, last: Entry[BooksClosed] | None) -> str | None:
    if through != (last_day := month_end(through.year, through.month)):
        return f"{through} is not a month's last day; give {last_day}"
    if through >= session.clock().astimezone(town.zone.info).date():
        return f"that month has not ended; close it on {through + timedelta(days=1)} or later"
    if through.toordinal() < town.calendar.first:
        return f"{town.id} has no books before {date.fromordinal(town.calendar.first)}; check the date"
    if last and through.isoformat() <= last.fact.through:
        return (
            f"{town.id} is closed through {last.fact.through} already, by entry {last.entry}; give a later month's end"
        )
    return None


def _pages(lines: Sequence[ClosedLine]) -> Iterator[tuple[ClosedLine, ...]]:
    start = size = 0
    for place, line in enumerate(lines):
        if (size := size + len(json.dumps(line))) > _ENTRY_SIZE:
            yield tuple(lines[start:place])
            start, size = place, 0
    yield tuple(lines[start:])
