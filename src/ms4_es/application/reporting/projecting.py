"""Keeps the stored projections current. Rows are worked out before the write lock is taken, so recording goes on."""

import marshal
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial

from ms4_es.application.reporting.registry import BUILT_IN, tables_of
from ms4_es.application.session import LedgerSession
from ms4_es.application.workers import chunks, run_all
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.errors import LedgerError
from ms4_es.law.assess import Assessment, Docket
from ms4_es.law.ordinance.town import Town
from ms4_es.projection import Row, Table
from ms4_es.store import views
from ms4_es.store.database import LOCK_WAIT
from ms4_es.store.tables import Tables


def rows_of(table: Table, assessments: Iterable[Assessment]) -> list[Row]:
    """The case, the town and the table's own columns."""
    rows: list[Row] = []
    for each in assessments:
        key = each.case.id, each.case.town
        try:
            rows += map(key.__add__, table.rows(each)) if each.matter.acts else ()
        except Exception as error:
            raise LedgerError(f"the projection {table.name} failed on case {each.case.id}: {error!r}") from error
    return rows


def history_of(docket: Docket, tables: Sequence[Table]) -> dict[str, list[Row]]:
    """Every row that the case ever gives, with the span of `as_of` in which it holds."""
    found: dict[str, list[Row]] = {table.name: [] for table in tables}
    holding: dict[str, dict[tuple[Row, int], Instant]] = {table.name: {} for table in tables if not table.lasting_from}
    assessment = None
    for since, _, assessment in docket.epochs():
        for table in tables:
            if not table.lasting_from:
                before, now = holding[table.name], {}
                for row in rows_of(table, [assessment]):
                    copy = 0
                    while (row, copy) in now:
                        copy += 1
                    now[row, copy] = before.pop((row, copy), since)
                found[table.name] += [_spanning(row, start, since) for (row, _), start in before.items()]
                holding[table.name] = now
    for table in tables:
        if not table.lasting_from:
            found[table.name] += [_spanning(row, start, HORIZON) for (row, _), start in holding[table.name].items()]
        elif assessment:
            column = [*table.columns].index(table.lasting_from)
            found[table.name] = [_spanning(row, row[2 + column], HORIZON) for row in rows_of(table, [assessment])]
    return found


def _spanning(row: Row, since: Instant, until: Instant) -> Row:
    return (*row[:2], since, until, *row[2:])


def position_of(table: Table, positions: Mapping[str, tuple[str, int]]) -> int | None:
    """The entry that a stored table is current to, or None if it must be built anew."""
    signature, entry = positions.get(table.name, ("", 0))
    return entry if signature == table.signature else None


def stale_cases(session: LedgerSession, position: int, head: int) -> list[str]:
    """The cases that entries after `position` may change. A closure or an adoption touches its whole town."""
    if position == head:
        return []
    stale = set(session.log.case_ids(head, after=position))
    if position:
        for town in session.towns(head).values():
            if town.entries[-1].entry > position:
                stale.update(session.log.case_ids_in(town.id, position))
    return sorted(stale)


def catch_up(session: LedgerSession, tables: Sequence[Table], *, rebuild: bool = False, wait: float = LOCK_WAIT) -> int:
    """Brings tables up to the head that it finds, and returns that entry number."""
    database, store = session.database, Tables(session.database)
    while True:
        with database.reading():
            head, seen = session.log.head(), store.positions()
            anew = [t for t in tables if rebuild or (at := position_of(t, seen)) is None or at > head]
            behind = [table for table in tables if table in anew or seen[table.name][1] < head]
            if not behind:
                return head
            stale = stale_cases(session, 0 if anew else min(seen[table.name][1] for table in behind), head)
            towns = session.towns(head)
        with database.writing(wait):
            store.claim()
        with tempfile.TemporaryFile() as spool:
            jobs = [partial(_project, session, towns, some, head, behind) for some in chunks(stale)]
            sizes = [spool.write(rows) for rows in run_all(jobs)]
            spool.seek(0)
            with database.writing(wait):
                if store.positions() != seen:
                    continue  # another process got there first
                _reset(session, anew, seen)
                for some, size in zip(chunks(stale), sizes, strict=True):
                    for name, rows in marshal.loads(spool.read(size)).items():
                        store.replace(name, some, rows)
                for table in behind:
                    store.move(table.name, table.signature, head)
                # On PostgreSQL only their owner may replace views, or tamper with them.
                views.ensure_views(database, anew=rebuild and database.dialect == "sqlite")
                for town in towns.values():
                    if rebuild or views.days_held(database, town.id) != town.calendar.last - town.calendar.first + 1:
                        views.replace_days(database, town.id, _days_of(town))
                return head


def _project(
    session: LedgerSession, towns: Mapping[str, Town], case_ids: Sequence[str], head: int, tables: Sequence[Table]
) -> bytes:
    rows: dict[str, list[Row]] = {table.name: [] for table in tables}
    for case in session.log.cases(case_ids, head):
        for name, own in history_of(Docket(case, towns[case.town]), tables).items():
            rows[name] += own
    return marshal.dumps(rows)


def _reset(session: LedgerSession, tables: Iterable[Table], seen: Mapping[str, tuple[str, int]]) -> None:
    for table in tables:
        same_shape = seen.get(table.name, ("", 0))[0].partition(" ")[2] == table.shape
        Tables(session.database).reset(table.name, table.columns, same_shape=same_shape)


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
    return [(town.id, date.fromordinal(day).isoformat(), zone.start_of(day), zone.end_of(day)) for day in days]


def days_differ(session: LedgerSession, town: Town) -> bool:
    """Whether the days that the SQL views go by are wrong. That some are not yet stored is lag."""
    return not set(views.stored_days(session.database, town.id)) <= set(_days_of(town))
