"""Recomputes every case from the entries alone, and compares the stored projections with the result."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from itertools import pairwise
from typing import Any

from ms4_es.domain.answer import Answer
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Docket
from ms4_es.law.money import Totals, money_of
from ms4_es.law.statement import ENGINE, Money
from ms4_es.law.town import Town
from ms4_es.projection import Row, Table
from ms4_es.service.books import AsOf, Books, KnownAt
from ms4_es.service.projecting import days_differ, history_of, position_of, rows_of, stale_cases
from ms4_es.service.proving import checked_tree
from ms4_es.service.registry import projection_names, tables_of
from ms4_es.service.workers import chunks, run_all
from ms4_es.store.tables import Cases, Tables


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


@dataclass
class _Tally:
    totals: list[Totals] = field(default_factory=list)
    compared: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)


@dataclass(frozen=True)
class _Task:
    books: Books
    known_at: int
    towns: Mapping[str, Town]
    nows: Mapping[str, Instant]
    tables: Sequence[Table]
    positions: Mapping[str, tuple[str, int]]
    behind: frozenset[str]  # lag is no tampering, so these cases are not compared
    every_date: bool

    def __call__(self, case_ids: Sequence[str], among: Cases) -> _Tally:
        """`among` reaches to the next job's first case, so that rows of a case which does not exist are seen too."""
        tally, store, mismatches = _Tally(), Tables(self.books.database), set()
        with self.books.database.reading():
            tables = self.tables if store.positions() == self.positions else ()
            # Each step takes all the cases before the next begins, which suits the processor's caches.
            cases = [*self.books.log.cases(case_ids, self.known_at)]
            dockets = [Docket(case, self.towns[case.town]) for case in cases]
            assessed = [docket.at(self.nows[docket.town.id]) for docket in dockets]
            tally.totals = [each.purse.totals(self.nows[each.case.town]) for each in assessed if each.matter.acts]
            current = [each for each in assessed if each.case.id not in self.behind] if tables else []
            histories = (
                [history_of(d, tables) for d in dockets if d.case.id not in self.behind] if self.every_date else []
            )
            for table in tables:
                if self.every_date:
                    ours, theirs = (
                        [row for each in histories for row in each[table.name]],
                        store.history(table.name, among),
                    )
                else:
                    ours, theirs = rows_of(table, current), store.holding(table.name, table.columns, self.nows, among)
                mismatches |= {Mismatch(case, table.name) for case in _differing(ours, theirs) - self.behind}
        tally.compared, tally.mismatches = len(current), [*mismatches]
        return tally


def _differing(ours: list[Row], theirs: list[Row]) -> set[str]:
    """The cases whose rows differ, order aside."""
    distinct = set(ours)
    if len(distinct) == len(ours) == len(theirs):
        distinct.difference_update(theirs)
        if not distinct:
            return set()
    return {row[0] for row, _ in Counter(ours).items() ^ Counter(theirs).items()}


def replay(books: Books, as_of: AsOf = None, known_at: KnownAt = None, *, every_date: bool = False) -> Replay:
    """Compares the rows that hold at `as_of`, or with `every_date` all of them. Raises Damaged."""
    try:
        with books.database.reading():
            head, when, position = books.log.head(), books.as_of(as_of), books.position(known_at)
            towns, seen = books.towns(position), Tables(books.database).positions()
            tables = [t for t in tables_of(projection_names()) if 0 < (position_of(t, seen) or 0) <= position]
            behind = stale_cases(books, min((seen[table.name][1] for table in tables), default=position), position)
            groups = chunks(books.log.case_ids(position)) or [[]]
        nows = {name: town.zone.through(when) for name, town in towns.items()}
        task = _Task(books, position, towns, nows, tables, seen, frozenset(behind), every_date)
        edges = pairwise([None, *(group[0] for group in groups[1:]), None])
        jobs: list[Callable[[], Any]] = [partial(_root, books, head, position)]
        root, *tallies = run_all(jobs + [partial(task, *each) for each in zip(groups, edges, strict=True)])
    except Exception:
        checked_tree(books)  # damage is the better explanation, where there is any
        raise
    fines, adjustments, costs, paid = (sum(each[index] for t in tallies for each in t.totals) for index in range(4))
    mismatches = [Mismatch("", name) for name, (_, entry) in seen.items() if entry > head]
    if every_date and tables:
        mismatches += [Mismatch("", "town_days") for town in towns.values() if days_differ(books, town)]
    mismatches += [each for tally in tallies for each in tally.mismatches]
    return Replay(
        entries=position,
        cases=sum(len(tally.totals) for tally in tallies),
        money=money_of((fines, adjustments, costs, paid)),
        as_of=when,
        known_at=position,
        engine=ENGINE,
        root=root,
        compared=sum(tally.compared for tally in tallies),
        mismatches=tuple(sorted(mismatches, key=lambda each: (each.case, each.table))),
    )


def _root(books: Books, head: int, size: int) -> str:
    return checked_tree(books, head).root_at(size).hex()
