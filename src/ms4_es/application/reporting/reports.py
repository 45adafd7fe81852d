"""Answers a report from the stored projections, or from the entries where those are behind or too new."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any, get_args

from ms4_es.application.reporting.projecting import catch_up, position_of, rows_of, stale_cases
from ms4_es.application.reporting.registry import BUILT_IN, projection, tables_of
from ms4_es.application.session import AsOf, KnownAt, LedgerSession
from ms4_es.application.workers import chunks, sparing_the_collector
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import listed, quoted
from ms4_es.domain.zone import FIRST_YEAR, LAST_YEAR, Instant, When, read_stored
from ms4_es.errors import Problem, Refused, Unavailable
from ms4_es.law.assess import Docket
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Status
from ms4_es.projection import Projection, Question, Report, Row, Table
from ms4_es.store.tables import ALL_CASES, Tables

CASE_STATUSES = ("reported", "observed", "noticed", "cited", "contested", "decided", "closed")
_PATIENCE = 2.0  # seconds to wait for the write lock, before catching up in memory instead


class TableReader:
    """Reads inside the caller's transaction. With `stored` false, everything comes from the entries."""

    def __init__(
        self, session: LedgerSession, question: Question, tables: Sequence[Table], *, stored: bool = True
    ) -> None:
        self._session, self._tables, self._stored = session, tables, stored
        self.question = question
        known = session.towns(question.known_at)
        self.towns: Mapping[str, Town] = {name: town for name, town in known.items() if question.town in (None, name)}
        self.nows: Mapping[str, Instant] = {
            name: town.zone.through(question.as_of) for name, town in self.towns.items()
        }
        self._rows: dict[Table, list[Row]] | None = None

    def rows(self, table: Table) -> Sequence[Row]:
        if self._rows is None:
            self._rows = self._load()
        return self._rows[table]

    def entries(self, numbers: Iterable[int]) -> Iterable[AnyEntry]:
        return self._session.log.entries(numbers)

    def at(self, as_of: When, known_at: int | None = None) -> "TableReader":
        known_at = self.question.known_at if known_at is None else min(known_at, self.question.known_at)
        return TableReader(
            self._session, replace(self.question, as_of=as_of, known_at=known_at), self._tables, stored=self._stored
        )

    def known_by(self, day: date) -> int | None:
        position = self._session.position(day)
        return position if self._session.log.case_ids(position) else None

    def _load(self) -> dict[Table, list[Row]]:
        session, question, store = self._session, self.question, Tables(self._session.database)
        seen = store.positions() if self._stored else {}
        positions = [position_of(table, seen) or 0 for table in self._tables]
        position = min(positions) if max(positions) <= question.known_at else 0
        only = [question.case] if question.case else None
        stale = only if only and position < question.known_at else stale_cases(session, position, question.known_at)
        rows: dict[Table, list[Row]] = {table: [] for table in self._tables}
        for table in self._tables if position else ():
            rows[table] = store.holding(table.name, table.columns, self.nows, question.case or ALL_CASES)
            if skip := set(stale):
                rows[table] = [row for row in rows[table] if row[0] not in skip]
        for some in chunks(stale):
            cases = [case for case in session.log.cases(some, question.known_at) if case.town in self.towns]
            assessed = [Docket(case, self.towns[case.town]).at(self.nows[case.town]) for case in cases]
            for table in self._tables:
                rows[table] += rows_of(table, assessed)
        return rows


def report(
    session: LedgerSession,
    name: str,
    *,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    town: str | None = None,
    case: str | None = None,
    start: AsOf = None,
    end: AsOf = None,
    status: Iterable[str] | str = (),
    year: int | None = None,
    opening_known_at: KnownAt = None,
    stored: bool = True,
) -> Report:
    chosen = projection(name)
    words = [status] if isinstance(status, str) else status
    statuses = frozenset(each.strip().lower() for word in words for each in word.split(",") if each.strip())
    _check_options(chosen, statuses, year, opening_known_at)
    if stored and known_at is None and not session.database.read_only:
        with suppress(Unavailable):  # lag is no error: what can't be stored is worked out in memory
            catch_up(session, tables_of([*BUILT_IN, name]), wait=_PATIENCE)
    with sparing_the_collector(), session.database.reading():
        question = Question(
            as_of=session.as_of(as_of),
            known_at=session.position(known_at),
            town=session.town(town, session.log.head()).id if town else None,
            case=session.case(case)[0].id if case else None,
            start=session.day(start, "from"),
            end=session.day(end, "to"),
            status=statuses,
            year=year,
            opening_known_at=None if opening_known_at is None else session.position(opening_known_at),
        )
        if question.start and question.end and question.start > question.end:
            raise Refused([Problem("", "to", f"{question.end} is before {question.start}; swap them")])
        rows = _typed(chosen, chosen.answer(TableReader(session, question, chosen.tables, stored=stored)))
    return Report(
        *(chosen.name, chosen.title, question.as_of, question.known_at, chosen.columns, rows, chosen.totals),
        town=question.town,
        case=question.case,
    )


def _check_options(chosen: Projection, statuses: frozenset[str], year: int | None, opening: KnownAt) -> None:
    for option, value in (("status", statuses or None), ("year", year), ("opening_known_at", opening)):
        if value is not None and option not in chosen.options:
            raise Refused([Problem("", option, f"the {chosen.name} report does not take it; leave it out")])
    allowed = CASE_STATUSES if chosen.name == "cases" else get_args(Status)
    if unknown := sorted(statuses.difference(allowed)):
        raise Refused([Problem("", "status", f"{quoted(unknown[0])} is no status; use {listed(allowed, 'or')}")])
    if year is not None and not FIRST_YEAR <= year <= LAST_YEAR:
        raise Refused([Problem("", "year", f"give a year from {FIRST_YEAR} to {LAST_YEAR}")])


def _typed(chosen: Projection, rows: Iterable[Row]) -> list[Row]:
    readers: dict[str, Callable[[Any], Any]] = {"money": cache(decimal), "when": cache(read_stored)}
    columns = [
        [None if value is None else readers[kind](value) for value in column] if kind in readers else column
        for kind, column in zip(chosen.columns.values(), zip(*rows, strict=True), strict=False)
    ]
    return [*zip(*columns, strict=True)]
