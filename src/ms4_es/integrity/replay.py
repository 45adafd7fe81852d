"""Recomputes every case from the entries alone, and compares the stored projections with the result."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from ms4_es.domain.answer import Answer
from ms4_es.domain.zone import Instant
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.postings import Totals, totals_of
from ms4_es.law.statement.model import ENGINE, Money, money_of
from ms4_es.reports import registers
from ms4_es.reports.plugins import as_stored_at
from ms4_es.reports.projection import Register, Row, Table
from ms4_es.reports.projector import days_differ, files_of, position_of, rows_of, stale_cases
from ms4_es.reports.reductions import REDUCTIONS
from ms4_es.reports.registry import projection_names, tables_of
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.soundness import definition_flaws
from ms4_es.store.tables import Cases, Tables
from ms4_es.workers import chunks, run_all


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A case whose stored rows are not what its entries give."""

    case: str
    table: str


@dataclass(frozen=True, slots=True)
class Replay(Answer):
    entries: int
    cases: int
    money: Money
    as_of: date | datetime
    known_at: int
    engine: int
    root: str  # in hexadecimal
    compared: int  # cases whose stored projections were current, and so could be compared
    mismatches: tuple[Mismatch, ...]


class CaseVisitor(NamedTuple):
    """Extra work on each group of replayed cases. `examine` may run in a worker, and `gather` gets its results."""

    examine: Callable[[Sequence[CaseFile]], Any]
    gather: Callable[[Any, int, int], None]  # with how many groups of cases are done, and how many there are


@dataclass
class _Tally:
    totals: list[Totals] = field(default_factory=list)
    compared: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)
    examined: Any = None


@dataclass(frozen=True)
class _Task:
    session: LedgerSession
    known_at: int
    towns: Mapping[str, Town]
    nows: Mapping[str, Instant]
    tables: Sequence[Table]
    positions: Mapping[str, tuple[str, int]]
    behind: frozenset[str]  # cases whose stored rows only lag the log, and are not compared
    visitor: CaseVisitor | None

    def __call__(self, case_ids: Sequence[str], among: Cases) -> _Tally:
        """`among` reaches to the next job's first case, so that rows of a case which does not exist are seen too."""
        tally, store, to_visit = _Tally(), Tables(self.session.database), list[CaseFile]()
        with self.session.database.reading():
            tables = self.tables if store.positions() == self.positions else ()
            rows: dict[Table, list[Row]] = {table: [] for table in tables}
            for files in files_of(self.session, self.towns, case_ids, self.known_at):
                for file in files:
                    if file.acts and file.acts[0].at <= (now := self.nows[file.town.id]):
                        tally.totals.append(totals_of(file.postings, now))
                current = [file for file in files if file.case.id not in self.behind] if tables else []
                for table, ours in rows.items():
                    ours += rows_of(table, current, table.stored)
                tally.compared += len(current)
                to_visit += files if self.visitor else ()
            for table, ours in rows.items():
                if not store.holds_exactly(table.name, table.columns, among, ours):
                    differing = _differing(ours, store.history(table.name, among)) - self.behind
                    tally.mismatches += [Mismatch(case, table.name) for case in differing]
        tally.examined = self.visitor and self.visitor.examine(to_visit)
        return tally


def _differing(ours: list[Row], theirs: list[Row]) -> set[str]:
    """The cases whose rows differ, order aside."""
    return {row[0] for row, _ in Counter(ours).items() ^ Counter(theirs).items()}


def replay(
    session: LedgerSession,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    *,
    with_days: bool = False,
    visitor: CaseVisitor | None = None,
) -> Replay:
    """Compares the rows that reports read, and with `with_days` those that only SQL views read. Raises Damaged."""
    try:
        with session.database.reading():
            head, when, position = session.log.head(), session.as_of(as_of), session.position(known_at)
            towns, seen = session.towns(position), Tables(session.database).positions()
            tables = [
                as_stored_at(session, table, current_to)
                for table in tables_of(projection_names())
                if 0 < (current_to := position_of(table, seen) or 0) <= position
            ]
            behind = stale_cases(session, min((seen[table.name][1] for table in tables), default=position), position)
            groups = chunks(session.log.case_ids(position)) or [[]]
        nows = {name: town.zone.through(when) for name, town in towns.items()}
        books = [table for table in tables if isinstance(table, Register)]
        task = _Task(
            session,
            position,
            towns,
            nows,
            [table for table in tables if table not in books and (with_days or table is not REDUCTIONS)],
            seen,
            frozenset(behind),
            visitor,
        )
        edges = pairwise([None, *(group[0] for group in groups[1:]), None])
        jobs: list[Callable[[], Any]] = [partial(_root, session, head, position)]
        results = run_all(jobs + [partial(task, group, edge) for group, edge in zip(groups, edges, strict=True)])
        root, tallies = next(results), list[_Tally]()
        for tally in results:
            tallies.append(tally)
            if visitor:
                visitor.gather(tally.examined, len(tallies), len(groups))
    except Exception:
        checked_tree(session)  # if the log is damaged, report that instead
        raise
    mismatches = [Mismatch("", name) for name, (_, entry) in seen.items() if entry > head]
    mismatches += [Mismatch("", flaw.name) for flaw in definition_flaws(session.database)]
    if with_days and tables:
        mismatches += [Mismatch("", "town_days") for town in towns.values() if days_differ(session, town)]
        mismatches += [Mismatch("", book.name) for book in books if registers.differs(session, book)]
    mismatches += [mismatch for tally in tallies for mismatch in tally.mismatches]
    return Replay(
        entries=position,
        cases=sum(len(tally.totals) for tally in tallies),
        money=money_of(Totals.sum(total for tally in tallies for total in tally.totals)),
        as_of=when,
        known_at=position,
        engine=ENGINE,
        root=root,
        compared=sum(tally.compared for tally in tallies),
        mismatches=tuple(sorted(mismatches, key=lambda mismatch: (mismatch.case, mismatch.table))),
    )


def _root(session: LedgerSession, head: int, size: int) -> str:
    return checked_tree(session, head).root_at(size).hex()
