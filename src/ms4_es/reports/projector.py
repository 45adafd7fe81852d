"""Keeps the stored projections current. Rows are worked out before the write lock is taken, so recording goes on."""

import marshal
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import date
from functools import partial
from typing import IO

from ms4_es.domain.events import EntryVoided, OfficeClosed
from ms4_es.errors import LedgerError, Unavailable
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.reports import registers
from ms4_es.reports.plugins import PluginTable, as_stored_at, window_start
from ms4_es.reports.projection import EXTENTS, Register, Row, Table, iso_day
from ms4_es.reports.reductions import REDUCTIONS, incremental_rows
from ms4_es.reports.registry import BUILT_IN, projection_names, tables_of
from ms4_es.session import LedgerSession
from ms4_es.store import views
from ms4_es.store.database import LOCK_WAIT
from ms4_es.store.tables import Tables
from ms4_es.workers import HANDFUL, chunks, run_all

_LOCK_SECONDS = 2.0  # how long a write waits for the lock again, to store its projections


def files_of(
    session: LedgerSession, towns: Mapping[str, Town], case_ids: Sequence[str], known_at: int
) -> Iterator[list[CaseFile]]:
    """Yield the cases in small groups. Running each step over a whole group makes good use of the CPU's caches."""
    for some in chunks([*session.log.cases(case_ids, known_at)], HANDFUL):
        yield [CaseFile(case, towns[case.town]) for case in some]


def rows_of(table: Table, files: Iterable[CaseFile], rows: Callable[[CaseFile], Iterable[Row]]) -> list[Row]:
    found: list[Row] = []
    for file in files:
        try:
            found += rows(file) if file.acts or table.outlasts_facts else ()
        except Exception as error:
            raise LedgerError(f"the projection {table.name} failed on case {file.case.id}: {error!r}") from error
    return found


def position_of(table: Table, positions: Mapping[str, tuple[str, int]]) -> int | None:
    """The entry that a stored table is current to, or None if it must be built anew."""
    signature, entry = positions.get(table.name, ("", 0))
    return entry if signature == table.signature else None


def _needs_rebuilding(session: LedgerSession, table: Table, seen: Mapping[str, tuple[str, int]], head: int) -> bool:
    position = position_of(table, seen)
    if position is None or position > head:
        return True
    return isinstance(table, PluginTable) and window_start(session, position) != window_start(session, head)


def stale_cases(session: LedgerSession, position: int, head: int) -> list[str]:
    """The cases that entries after `position` may change."""
    if position == head:
        return []
    stale = set(session.log.case_ids(head, after=position))
    for town in session.towns(head).values() if position else ():
        if town.entries[-1].entry > position:
            stale.update(_touched_in(session, town, position))
    return sorted(stale)


def _touched_in(session: LedgerSession, town: Town, position: int) -> list[str]:
    """New rules affect every case in the town. A closure, or its void, affects only those with a period running."""
    facts, store = {entry.entry: entry.fact for entry in town.entries}, Tables(session.database)
    changed = [facts[f.entry] if type(f) is EntryVoided else f for number, f in facts.items() if number > position]
    days = [date.fromisoformat(fact.date) for fact in changed if type(fact) is OfficeClosed]
    with session.database.reading():
        if len(days) < len(changed) or position_of(EXTENTS, store.positions()) != position:
            return session.log.case_ids_in(town.id, position)
        extents = store.holding(EXTENTS.name, EXTENTS.columns, {town.id: town.zone.through(max(days))})
    spans = [(day.isoformat(), day.toordinal()) for day in days]
    return [case for case, _, opened, _, last in extents if any(opened <= iso and day <= last for iso, day in spans)]


class ReadyRows:
    """Cases' rows that wait in a temporary file, so that the write lock is held only to store them."""

    def __init__(self, tables: Sequence[Table], head: int) -> None:
        self.tables, self.head = tables, head
        self.parts: list[tuple[Sequence[str], int]] = []  # each part's cases, and its size in the file
        self._file: IO[bytes] | None = None

    def add(self, case_ids: Sequence[str], rows: bytes) -> None:
        """`rows` is what `packed_rows` gave for those cases."""
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.seek(sum(size for _, size in self.parts))  # overwrite whatever a failed write left
            self._file.write(rows)
            self._file.flush()
            self.parts.append((case_ids, len(rows)))
        except OSError as error:
            raise Unavailable(f"a temporary file can't be written ({error}); free some space and try again") from None

    def __iter__(self) -> Iterator[tuple[Sequence[str], dict[str, list[Row]]]]:
        if self._file:
            self._file.seek(0)
            for case_ids, size in self.parts:
                yield case_ids, marshal.loads(self._file.read(size))

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # on a full disk, closing tries the failed write again
                self._file.close()


def catch_up(
    session: LedgerSession,
    tables: Sequence[Table],
    *,
    rebuild: bool = False,
    wait: float = LOCK_WAIT,
    ready: ReadyRows | None = None,
    enough: int | None = None,
) -> int:
    """Brings tables up to the head that it finds, and returns that entry number. It uses `ready` if that is current.

    With `enough`, it stops once any process has brought them to that entry, so that concurrent writers all finish.
    """
    database, store = session.database, Tables(session.database)
    while True:
        with database.reading():
            head, seen = session.log.head(), store.positions()
            anew = [table for table in tables if rebuild or _needs_rebuilding(session, table, seen, head)]
            behind = [table for table in tables if table in anew or seen[table.name][1] < head]
            if not behind:
                return head
            if enough and not anew and all(seen[table.name][1] >= enough for table in behind):
                return enough
            since = 0 if anew else min(seen[table.name][1] for table in behind)
            stale = stale_cases(session, since, head)
            towns = session.towns(head)
        rows = ready if ready and (ready.head, ready.tables) == (head, behind) else ReadyRows(behind, head)
        ready, done = None, {case for case_ids, _ in rows.parts for case in case_ids}
        parts = chunks([case for case in stale if case not in done])
        if len(parts) > 1:  # a role that may not write the tables should learn that before the long work
            with database.writing(wait):
                store.claim()
        with closing(rows):
            jobs = [partial(_project, session, towns, case_ids, since, head, behind) for case_ids in parts]
            for case_ids, packed in zip(parts, run_all(jobs), strict=True):
                rows.add(case_ids, packed)
            with database.writing(wait):
                store.claim()
                if store.positions() != seen:
                    continue  # another process got there first
                _reset(session, anew, seen)
                emptied = {table.name for table in anew}
                for case_ids, by_table in rows:
                    for name, table_rows in by_table.items():
                        store.replace(name, () if name in emptied else case_ids, table_rows)
                for table in behind:
                    if isinstance(table, Register):
                        registers.update(session, table, 0 if table in anew else seen[table.name][1], head)
                    store.move(table.name, table.signature, head)
                # On PostgreSQL only their owner may replace views, or tamper with them.
                views.ensure_views(database, anew=rebuild and database.dialect == "sqlite")
                for town in towns.values():
                    adopted = any(adoption.entry > since for adoption in town.adoptions)  # its zone may have changed
                    if adopted or views.days_held(database, town.id) != town.calendar.last - town.calendar.first + 1:
                        views.replace_days(database, town.id, _days_of(town))
                return head


def catch_up_after_write(session: LedgerSession, ready: ReadyRows | None = None) -> None:
    """Store the projections after a write. Errors are ignored, since the next write or report catches up."""
    with suppress(LedgerError):
        catch_up(session, tables_of(BUILT_IN), wait=_LOCK_SECONDS, ready=ready, enough=session.log.head())
    plugins = []
    with suppress(LedgerError):
        plugins = projection_names()[len(BUILT_IN) :]
    for name in plugins:  # one plug-in's fault stops no other
        with suppress(LedgerError):
            tables = tables_of([name])
            if not session.database.is_owner() and position_of(tables[-1], _positions(session)) is None:
                continue  # only the owner can make its table
            catch_up(session, tables, wait=_LOCK_SECONDS)


def _positions(session: LedgerSession) -> Mapping[str, tuple[str, int]]:
    with session.database.reading():
        return Tables(session.database).positions()


def packed_rows(
    tables: Sequence[Table],
    groups: Iterable[Sequence[CaseFile]],
    reductions: Callable[[CaseFile], Iterable[Row]] = REDUCTIONS.stored,
) -> bytes:
    rows: dict[Table, list[Row]] = {table: [] for table in tables if not isinstance(table, Register)}
    for files in groups:
        for table, table_rows in rows.items():
            table_rows += rows_of(table, files, reductions if table is REDUCTIONS else table.stored)
    return marshal.dumps({table.name: table_rows for table, table_rows in rows.items()})


def _project(
    session: LedgerSession,
    towns: Mapping[str, Town],
    case_ids: Sequence[str],
    since: int,
    head: int,
    tables: Sequence[Table],
) -> bytes:
    reductions = incremental_rows(session, case_ids, since) if since and REDUCTIONS in tables else REDUCTIONS.stored
    tables = [as_stored_at(session, table, head) for table in tables]
    return packed_rows(tables, files_of(session, towns, case_ids, head), reductions)


def _reset(session: LedgerSession, tables: Iterable[Table], seen: Mapping[str, tuple[str, int]]) -> None:
    for table in tables:
        shape = seen.get(table.name, ("", 0))[0].partition(" ")[2]
        kept = shape.count(":") if shape and f"{table.shape},".startswith(f"{shape},") else 0
        Tables(session.database).reset(table.name, table.columns, kept=kept)
        if shape != table.shape and (own := views.plugin_view(session.database, table.name, table.shape)):
            session.database.define_view(*own)


def create_tables(session: LedgerSession) -> None:
    """Inside the write that creates a ledger, so that its owner owns the tables and views from the start."""
    store, tables = Tables(session.database), tables_of(BUILT_IN)
    store.claim()
    _reset(session, tables, {})
    for table in tables:
        store.move(table.name, table.signature, 0)
    views.ensure_views(session.database)


def _days_of(town: Town) -> list[Row]:
    days, zone = range(town.calendar.first, town.calendar.last + 1), town.zone
    return [(town.id, iso_day(day), zone.start_of(day), zone.end_of(day)) for day in days]


def days_differ(session: LedgerSession, town: Town) -> bool:
    """Whether a stored row of the views' calendar is wrong. Missing rows are only lag, and don't count."""
    return not set(views.stored_days(session.database, town.id)) <= set(_days_of(town))
