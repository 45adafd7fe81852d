"""Rebuilds a damaged SQLite file from its log and side tables, and writes the result over it, page by page.

The file keeps its name, owner and permissions, and SQLite does the writing, in one transaction. Other programs wait
meanwhile, and then carry on.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ms4_es.errors import Damaged
from ms4_es.store import guards
from ms4_es.store.atomic_files import hidden_folder, new_file
from ms4_es.store.database import LOCK_WAIT, LOG_COLUMNS, Wait
from ms4_es.store.flaws import identifier
from ms4_es.store.log import PAGE, Log
from ms4_es.store.schema import FORMAT, LOG_TABLES, SIDE_TABLES, create_schema, newer_format, not_a_ledger
from ms4_es.store.sqlite import SQLite
from ms4_es.store.sqlite.connecting import BUSY, code_of, connect
from ms4_es.store.verifying.checking import check_log

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, 0)


class Salvage(NamedTuple):
    original: Path  # a copy of the file as it was
    lost: list[str]  # what could not be read, in words


def rebuild_file(database: SQLite, create_projections: Callable[[Log], None]) -> Salvage:
    """Changes nothing unless the log is whole. `create_projections` makes the new file's projection tables."""
    database.require_writable()
    with database.translated(), _exclusive(database) as old:
        names = (database.path.with_name(f"{database.path.name}.damaged-{number}") for number in count(1))
        original = next(name for name in names if not name.exists())
        with hidden_folder(database.path.parent) as folder:
            (draft := folder / "draft").touch()
            fresh = SQLite(draft, live=False)
            with fresh.writing():
                lost = _fill(database.label, old, Log(fresh), create_projections)
            with new_file(original) as saved, closing(connect(saved)) as copy:
                old.backup(copy)
            with closing(connect(draft)) as source:
                size = old.execute("PRAGMA page_size").fetchone()
                if size != source.execute("PRAGMA page_size").fetchone():
                    source.executescript(f"PRAGMA page_size = {size[0]}; VACUUM")
                source.backup(old)
    return Salvage(original, lost)


@contextmanager
def _exclusive(database: SQLite) -> Iterator[sqlite3.Connection]:
    """A connection that has the file to itself, and reads it even if it is shorter than its header says."""
    waiting = Wait(database.label, LOCK_WAIT)
    while True:
        with closing(connect(database.path, wait=0.05)) as connection:
            try:
                if database.wal.foreign():
                    database.wal.reclaim()
                connection.executescript(
                    "PRAGMA writable_schema = ON; PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = EXTRA; "
                    "BEGIN EXCLUSIVE; ROLLBACK"
                )
            except sqlite3.Error as error:
                if code_of(error) not in BUSY:
                    raise
            else:
                yield connection
                return
        waiting.check()
        time.sleep(0.02)


def _fill(label: str, old: sqlite3.Connection, log: Log, create_projections: Callable[[Log], None]) -> list[str]:
    database = log.database
    create_schema(database)
    guards.install(database)
    try:
        objects = old.execute("SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY type <> 'table'").fetchall()
        if not any(name in LOG_TABLES for _, name, _, _ in objects):
            raise not_a_ledger(label)
        if newer := [row[0] for row in _readable_rows(old, "SELECT format FROM ledger_format") if row[0] > FORMAT]:
            raise newer_format(label, newer[0])
        entries = old.execute(f"SELECT {LOG_COLUMNS} FROM stored_events NOT INDEXED ORDER BY notification_id")
        while page := entries.fetchmany(PAGE):
            database.insert_entries(page)
        for table, columns in (("attachments", "sha256, content"), ("confidential", "commitment, salt, value")):
            _copy(old, log, table, columns)
        check_log(log, log.head())
    except (sqlite3.Error, Damaged, TypeError, IndexError) as error:  # the last two, from rows of the wrong types
        if isinstance(error, sqlite3.Error) and code_of(error) not in _DAMAGE_CODES:
            raise
        raise Damaged(
            f"the log in {label} is not whole, so nothing was changed: {error}. Go back to the latest backup that "
            "verifies, and record again what came after it"
        ) from None
    create_projections(log)
    return [*_lost_entries(old, log), *_copy_the_rest(old, log, objects)]


def _copy(old: sqlite3.Connection, log: Log, table: str, columns: str = "*") -> None:
    rows = old.execute(f"SELECT {columns} FROM {identifier(table)} NOT INDEXED")
    log.database.execute_many(
        f"INSERT INTO {identifier(table)} VALUES ({', '.join('?' * len(rows.description))})", rows
    )


def _copy_the_rest(old: sqlite3.Connection, log: Log, objects: list[Any]) -> Iterator[str]:
    """Copy the side tables, and whatever the town added. Yield a description of each thing that is lost."""
    readable = [row for row in objects if _is_readable(*row)]
    if len(readable) < len(objects):
        yield (
            "part of the file's list of tables, so any table that was named there (check the list of "
            "accounts, and your own tables)"
        )
    for kind, name, table, sql in readable:
        disposable = kind == "table" and table.startswith(("projection_", "sqlite_"))
        is_side_table = kind == "table" and name in SIDE_TABLES
        if is_side_table or (sql and not disposable and not log.database.has_table(name)):
            try:
                if is_side_table:
                    columns = log.database.query("SELECT name FROM pragma_table_info(?)", [name])
                    _copy(old, log, name, ", ".join(column for (column,) in columns))
                else:
                    log.database.query(sql)
                    if kind == "table":
                        _copy(old, log, name)
            except sqlite3.Error as error:
                if code_of(error) not in _DAMAGE_CODES:
                    raise
                yield f"some or all of the {kind} {name} ({error})"


def _is_readable(kind: Any, name: Any, table: Any, sql: Any) -> bool:
    """Whether a row of the catalog is intact. Only an index that SQLite made by itself has no text."""
    texts = [name, table, *([] if kind == "index" and sql is None else [sql])]
    return kind in ("table", "index", "view", "trigger") and all(
        isinstance(text, str) and text and "\0" not in text for text in texts
    )


def _lost_entries(old: sqlite3.Connection, log: Log) -> Iterator[str]:
    """An entry that was written over may have left its id in an index."""
    ids = [row[0] for row in _readable_rows(old, "SELECT id FROM stored_events ORDER BY id") if type(row[0]) is str]
    stored = {row[0] for row in log.database.query_in("SELECT id FROM stored_events WHERE id IN", ids)}
    if gone := [entry_id for entry_id in ids if entry_id not in stored]:
        more = f" and {len(gone) - 20:,} more" if len(gone) > 20 else ""
        yield f"entries that only an index remembers, with the ids {', '.join(gone[:20])}{more}"


def _readable_rows(old: sqlite3.Connection, sql: str) -> Iterator[Any]:
    with suppress(sqlite3.DatabaseError):
        yield from old.execute(sql)
