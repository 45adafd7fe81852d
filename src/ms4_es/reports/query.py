"""Answers a report from the stored projections, or from the entries where those are behind or too new."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any, get_args

from ms4_es.domain.cashiering.payments import CaseCash
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import listed, quoted
from ms4_es.domain.zone import FIRST_YEAR, LAST_YEAR, Instant, When, read_stored
from ms4_es.errors import Problem, Refused, Unavailable
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Status
from ms4_es.privacy.purged import without_purged_names
from ms4_es.privacy.redactor import Redactors
from ms4_es.reports import periods
from ms4_es.reports.as_closed import as_closed
from ms4_es.reports.periods import POSITIONS, Span
from ms4_es.reports.plugins import PluginTable
from ms4_es.reports.projection import EXTENTS, History, Projection, Question, Report, Row, Snapshot, Table, TypedRows
from ms4_es.reports.projector import catch_up, position_of, rows_of, stale_cases
from ms4_es.reports.registry import BUILT_IN, projection, tables_of
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.lookups.payments import case_cash
from ms4_es.store.lookups.streams import streams_under
from ms4_es.store.tables import ALL_CASES, Cases, Tables
from ms4_es.workers import chunks, sparing_the_collector

CASE_STATUSES = ("reported", "observed", "noticed", "cited", "contested", "decided", "closed")
_STATUSES = {"cases": CASE_STATUSES, "receipt-book": ("taken", "deposited", "returned", "void", "unapplied")}
_LOCK_SECONDS = 0.25  # how long a report waits for the write lock, before catching up in memory instead


class TableReader:
    """Reads inside the caller's transaction. With `stored` false, everything comes from the entries."""

    def __init__(
        self, session: LedgerSession, question: Question, tables: Sequence[Table], *, stored: bool = True
    ) -> None:
        self.session, self._tables, self._stored = session, tables, stored
        self.question = question
        known = session.towns(question.known_at)
        self.towns: Mapping[str, Town] = {name: town for name, town in known.items() if question.town in (None, name)}
        self.nows: Mapping[str, Instant] = {
            name: town.zone.through(question.as_of) for name, town in self.towns.items()
        }
        self._rows: dict[Table, Sequence[Row]] = {}
        self._others: dict[Question, TableReader] = {}
        self._streams: dict[str, Sequence[Sequence[AnyEntry]]] = {}

    def rows(self, table: Table) -> Sequence[Row]:
        if table not in self._rows:
            self._load()
        return self._rows[table]

    def history(self, table: History) -> Sequence[Row]:
        position, stale = self._lag()
        stored = Tables(self.session.database).history(table.name, self._among) if position else []
        rows = [row for row in stored if row[0] not in stale and row[1] in self.towns]
        for files in self._files(stale):
            rows += rows_of(table, files, table.stored)
        return rows

    def entries(self, numbers: Iterable[int]) -> Iterable[AnyEntry]:
        return without_purged_names(self.session, self.session.log.entries(numbers))

    def of_type(self, name: str) -> Iterable[AnyEntry]:
        return self.session.log.of_type(name, self.question.known_at)

    def streams(self, prefix: str) -> Sequence[Sequence[AnyEntry]]:
        if prefix not in self._streams:
            found = streams_under(self.session.database, prefix, self.question.known_at).values()
            self._streams[prefix] = [entries for entries in found if entries[0].town in self.towns]
        return self._streams[prefix]

    def case_cash(self) -> CaseCash:
        return case_cash(self.session.log, self.question.known_at)

    def of_all_cases(self) -> "TableReader":
        return TableReader(self.session, replace(self.question, case=None), self._tables, stored=self._stored)

    def at(self, as_of: When, known_at: int | None = None) -> "TableReader":
        known_at = self.question.known_at if known_at is None else min(known_at, self.question.known_at)
        if (question := replace(self.question, as_of=as_of, known_at=known_at)) not in self._others:
            self._others[question] = TableReader(self.session, question, self._tables, stored=self._stored)
        return self._others[question]

    def known_by(self, day: date) -> int | None:
        position = self.session.position(day)
        return position if self.session.log.case_ids(position) else None

    @property
    def _among(self) -> Cases:
        return self.question.case or ALL_CASES

    def _lag(self) -> tuple[int, set[str]]:
        """The entry that the stored tables answer for, or 0, and the cases that must be worked out instead."""
        question, seen = self.question, Tables(self.session.database).positions() if self._stored else {}
        positions = [position_of(table, seen) or 0 for table in (EXTENTS, *self._tables)]
        position = min(positions) if max(positions) <= question.known_at else 0
        if question.case and position < question.known_at:
            return position, {question.case}
        return position, set(stale_cases(self.session, position, question.known_at))

    def _files(self, case_ids: Iterable[str]) -> Iterator[list[CaseFile]]:
        for some in chunks(sorted(case_ids)):
            cases = self.session.log.cases(some, self.question.known_at)
            yield [CaseFile(case, self.towns[case.town]) for case in cases if case.town in self.towns]

    def _load(self) -> None:
        (position, stale), store = self._lag(), Tables(self.session.database)

        @cache
        def stored(table: Table) -> list[Row]:
            return store.holding(table.name, table.columns, self.nows, self._among) if position else []

        if any(isinstance(table, Snapshot | PluginTable) for table in self._tables):
            stale |= {case for case, town, _, last_fact, _ in stored(EXTENTS) if last_fact > self.nows[town]}
        stale |= {row[0] for table in self._tables if isinstance(table, PluginTable) for row in stored(table) if row[2]}
        rows = {table: [row for row in stored(table) if row[0] not in stale] for table in self._tables}
        for files in self._files(stale):
            begun = {
                file: file.at(now)
                for file in files
                if file.acts and file.acts[0].at <= (now := self.nows[file.town.id])
            }
            for table, found in rows.items():
                found += rows_of(table, begun, partial(_holding, table, begun, self.nows))
        self._rows |= rows


def _holding(
    table: Table, positions: Mapping[CaseFile, CasePosition], nows: Mapping[str, Instant], file: CaseFile
) -> Iterable[Row]:
    return table.holding(file, positions[file], nows[file.town.id])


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
    period: str | None = None,
    opened: str | None = None,
    stored: bool = True,
) -> Report:
    """`start` and `end` are another way to give `period`. Without `known_at`, a closed period is as it was closed."""
    chosen = projection(name)
    words = [status] if isinstance(status, str) else status
    statuses = frozenset(part.strip().lower() for word in words for part in word.split(",") if part.strip())
    _check_options(chosen, statuses, year, opening_known_at)
    if opened and chosen.name not in POSITIONS:
        raise Refused([Problem("", "opened", f"the {chosen.name} report does not take it; leave it out")])
    if period and (start or end):
        raise Refused([Problem("", "period", "it takes the place of the dates; give one or the other")])
    if stored and known_at is None:
        catch_up_if_possible(session, name)
    with sparing_the_collector(), session.database.reading():
        when, position = session.as_of(as_of), periods.is_position(chosen.name)
        span = (
            periods.read_period(session, period, town, known_at) if period else periods.read_dates(session, start, end)
        )
        # The annual reports stop at the period's end themselves, and need the filings and coordinates dated after it.
        if position or (as_of is None and "year" not in chosen.options):
            when = periods.as_of_for(session, span.end, when)
        dates = Span() if position else span
        if opened:
            dates = periods.read_period(session, opened, town, known_at, "opened")
        question = Question(
            as_of=when,
            known_at=session.position(known_at),
            town=session.town(town, session.log.head()).id if town else None,
            case=session.case(case)[0].id if case else None,
            start=dates.start,
            end=dates.end,
            status=statuses,
            year=year,
            opening_known_at=None if opening_known_at is None else session.position(opening_known_at),
        )
        answer = partial(_answer, session, chosen, span, stored=stored)
        found = answer(question)
        return as_closed(session, chosen, question, found, answer) if known_at is None else found


def catch_up_if_possible(session: LedgerSession, *names: str) -> None:
    """Store the built-in projections and the named ones. Whatever can't be stored, a report works out in memory."""
    if not session.database.read_only:
        with suppress(Unavailable):
            catch_up(session, tables_of([*BUILT_IN, *names]), wait=_LOCK_SECONDS)


def _answer(session: LedgerSession, chosen: Projection, span: Span, question: Question, *, stored: bool) -> Report:
    reader = TableReader(session, question, chosen.tables, stored=stored)
    rows = _typed(chosen, chosen.answer(reader))
    if chosen.name.startswith("annual"):  # it goes to the state
        redactors = Redactors(session)
        rows = [tuple(redactors.row(dict(zip(chosen.columns, row, strict=True))).values()) for row in rows]
    last_month = periods.last_fiscal_month(session, question.town, question.known_at) if any(span) else None
    return Report(
        name=chosen.name,
        title=chosen.title,
        as_of=question.as_of,
        known_at=question.known_at,
        columns=chosen.columns,
        rows=rows,
        totals=chosen.totals,
        town=question.town,
        case=question.case,
        start=span.start,
        end=span.end,
        asked=periods.in_words(chosen, question, span, last_month),
        notes=(*periods.notes_on_dates(chosen, span), *chosen.notes(reader)),
    )


def statuses_of(name: str) -> tuple[str, ...]:
    return _STATUSES.get(name) or get_args(Status)


def _check_options(chosen: Projection, statuses: frozenset[str], year: int | None, opening: KnownAt) -> None:
    for option, value in (("status", statuses or None), ("year", year), ("opening_known_at", opening)):
        if value is not None and option not in chosen.options:
            raise Refused([Problem("", option, f"the {chosen.name} report does not take it; leave it out")])
    allowed = statuses_of(chosen.name)
    if unknown := sorted(statuses.difference(allowed)):
        raise Refused([Problem("", "status", f"{quoted(unknown[0])} is no status; use {listed(allowed, 'or')}")])
    if year is not None and not FIRST_YEAR <= year <= LAST_YEAR:
        raise Refused([Problem("", "year", f"give a year from {FIRST_YEAR} to {LAST_YEAR}")])


def _typed(chosen: Projection, rows: Iterable[Row]) -> Sequence[Row]:
    if isinstance(rows, TypedRows):
        return rows
    readers: dict[str, Callable[[Any], Any]] = {"money": cache(decimal), "when": cache(read_stored)}
    readers |= {"flag": bool, "number": float}
    columns = [
        [None if value is None else readers[kind](value) for value in column] if kind in readers else column
        for kind, column in zip(chosen.columns.values(), zip(*rows, strict=True), strict=False)
    ]
    return [*zip(*columns, strict=True)]
