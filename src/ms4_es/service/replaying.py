"""Recomputes every case from the entries alone, and compares the stored projections with the result."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from typing import Any

from ms4_es.domain.case import Case
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Docket
from ms4_es.law.money import money_of
from ms4_es.law.narration import summary
from ms4_es.law.statement import ENGINE, Answer, Deadline, Money
from ms4_es.law.stating import state
from ms4_es.law.town import Town
from ms4_es.projection import Row, Table
from ms4_es.service.books import AsOf, Books, KnownAt
from ms4_es.service.projecting import history_of, position_of, rows_of, stale_cases
from ms4_es.service.registry import projection_names, tables_of
from ms4_es.service.workers import chunks, run_all
from ms4_es.store.integrity import check_log
from ms4_es.store.merkle import Tree
from ms4_es.store.tables import Tables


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


@dataclass(frozen=True, slots=True)
class Step(Answer):
    """A case just after one of its entries, on what was known then."""

    entry: int
    type: str
    at: date | datetime
    recorded_at: str
    operator: str
    summary: str
    as_of: date | datetime
    status: str
    money: Money
    deadlines: tuple[Deadline, ...]


@dataclass
class _Tally:
    cases: int = 0
    totals: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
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

    def __call__(self, case_ids: Sequence[str]) -> _Tally:
        tally, store = _Tally(), Tables(self.books.database)
        fresh: dict[str, list[Row]] = {table.name: [] for table in self.tables}
        with self.books.database.reading():
            unmoved = self.tables and store.positions() == self.positions
            compared = {case for case in case_ids if case not in self.behind} if unmoved else set()
            for case in self.books.log.cases(case_ids, self.known_at):
                docket, now = Docket(case, self.towns[case.town]), self.nows[case.town]
                assessment = docket.at(now)
                tally.cases += bool(assessment.matter.acts)
                tally.totals = [a + b for a, b in zip(tally.totals, assessment.purse.totals(now), strict=True)]
                if case.id in compared and self.every_date:
                    for name, rows in history_of(docket, self.tables).items():
                        fresh[name] += rows
                elif case.id in compared:
                    key = case.id, case.town
                    for table in self.tables:
                        fresh[table.name] += [key + row for row in rows_of(table, assessment)]
            for table in self.tables if compared else ():
                name = table.name
                kept = (
                    store.history(name, compared)
                    if self.every_date
                    else store.holding(name, table.columns, self.nows, compared)
                )
                ours, theirs = Counter(fresh[name]), Counter(kept)
                if not dict.__eq__(ours, theirs):  # Counter's own comparison runs in Python
                    tally.mismatches += [
                        Mismatch(case, name) for case in {row[0] for row, _ in ours.items() ^ theirs.items()}
                    ]
        tally.compared = len(compared)
        return tally


def replay(
    books: Books, as_of: AsOf = None, known_at: KnownAt = None, *, every_date: bool = False, with_vault: bool = True
) -> Replay:
    """Compares the rows that hold at `as_of`, or with `every_date` all of them. Raises Damaged."""
    store = Tables(books.database)
    with books.database.reading():
        head = books.log.head()
    verify = partial(_root, books, head, with_vault)
    try:
        with books.database.reading():
            when, position = books.as_of(as_of), books.position(known_at)
            towns, seen, case_ids = books.towns(position), store.positions(), books.log.case_ids(position)
            tables = [t for t in tables_of(projection_names()) if 0 < (position_of(t, seen) or 0) <= position]
            behind = stale_cases(books, min((seen[table.name][1] for table in tables), default=position), position)
            strays = [Mismatch(case, t.name) for t in tables for case in store.case_ids(t.name).difference(case_ids)]
            strays += [Mismatch("", name) for name, (_, entry) in seen.items() if entry > head]
        nows = {name: town.zone.through(when) for name, town in towns.items()}
        task = _Task(books, position, towns, nows, tables, seen, frozenset(behind), every_date)
        jobs: list[Callable[[], Any]] = [partial(verify, position), *(partial(task, some) for some in chunks(case_ids))]
        root, *tallies = run_all(jobs)
    except Exception:
        verify(head)  # damage is the better explanation, where there is any
        raise
    fines, adjustments, costs, paid = (sum(tally.totals[index] for tally in tallies) for index in range(4))
    mismatches = strays + [each for tally in tallies for each in tally.mismatches]
    return Replay(
        entries=position,
        cases=sum(tally.cases for tally in tallies),
        money=money_of((fines, adjustments, costs, paid)),
        as_of=when,
        known_at=position,
        engine=ENGINE,
        root=root,
        compared=sum(tally.compared for tally in tallies),
        mismatches=tuple(sorted(mismatches, key=lambda each: (each.case, each.table))),
    )


def _root(books: Books, head: int, with_vault: bool, size: int) -> str:
    with books.database.reading():
        return Tree(check_log(books.log, head, with_vault=with_vault)).root_at(size).hex()


def steps(books: Books, case_id: str, as_of: AsOf = None, known_at: KnownAt = None) -> Iterator[Step]:
    """After each entry, the case as of the latest fact known by then, or as of `as_of` if that is given."""
    case, town, _ = books.case(case_id, known_at)
    latest: tuple[Instant, str] = (0, "")
    for count, entry in enumerate(case.entries, 1):
        latest = max(latest, (town.zone.span(entry.fact.at)[1], entry.fact.at))
        when = town.zone.read(latest[1]) if as_of is None else books.as_of(as_of, town.zone)
        then = state(Case(case.entries[:count]), books.town(case.town, entry.transaction[1]), when, entry.entry)
        told = entry.entry, entry.type, town.zone.read(entry.fact.at), entry.recorded_at, entry.operator
        yield Step(*told, summary(entry.fact), then.as_of, then.status, then.money, then.deadlines)
