"""A ledger in one SQLite file.

It uses SQLite's rollback journal, and not the library's WAL mode. Reading then makes no side file, so it needs only
permission to read, under any account. The price is that a commit waits for reads in progress, so long ones are paged.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

from ms4_es.errors import Damaged, LedgerError, NotFound, Unavailable
from ms4_es.files import database_uri
from ms4_es.store.database import INSERT_ENTRY, Database, Rows, StoredEntry


class SQLite(Database):
    dialect = "sqlite"

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.label = str(path)
        self.path = path.resolve()
        if not self.path.exists():
            raise NotFound(f"there is no ledger at {path}; check --ledger and MS4_LEDGER, or start one with `ms4 init`")
        if not self.path.is_file():
            raise LedgerError(f"{path} is not a file; name the ledger's own file, such as {path / 'ledger.ms4'}")
        places = (self.path, self.path.parent)
        self._protected = not all(os.access(each, os.W_OK) and each.stat().st_mode & 0o222 for each in places)
        super().__init__(read_only=read_only or self._protected)
        self.recorder = _Recorder(_Datastore(self))

    def _query(self, sql: str, parameters: Sequence[Any]) -> Rows:
        rows: Rows = self.connection.execute(sql, parameters).fetchall()
        return rows

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def copy_to(self, path: Path) -> None:
        """One snapshot of the whole file, taken while others write."""
        with self.reading(), closing(sqlite3.connect(path)) as target:
            self.connection.backup(target)

    @contextmanager
    def _transaction(self, *, write: bool, wait: float) -> Iterator[sqlite3.Connection]:
        with self._translated(), closing(self._connect(wait)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA" if write else "PRAGMA query_only = ON")
            connection.execute(f"PRAGMA cache_size = -{65_536 if write else 16_384}")
            # The lock comes before the head is read. Under a deferred BEGIN, most concurrent appends would fail.
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")

    def _connect(self, wait: float) -> sqlite3.Connection:
        """Neither mode creates a file. A reader that may write rolls back what a killed writer left half done."""
        uri = database_uri(self.path, "mode=ro" if self._protected else "mode=rw")
        return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=wait)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise not_a_ledger(self.label) from None
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
                raise Unavailable(
                    f"{self.label} is busy with a long read or write; nothing was stored, so try again"
                ) from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise Unavailable(
                    f"{self.label} can't be written ({error}); the disk may be full. Free some space and try again"
                ) from None
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY_ROLLBACK:
                raise Unavailable(f"a write to {self.label} was cut short; have its owner run `ms4 verify`") from None
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
                raise Unavailable(
                    f"{self.label} can't be opened ({error}); check its permissions and its folder's"
                ) from None
            raise Damaged(f"{self.label} is damaged ({error}); run `ms4 verify`, and restore a backup") from error


def not_a_ledger(label: str) -> LedgerError:
    return LedgerError(
        f"{label} is not an ms4 ledger; check the path. For an export, use `ms4 restore` or `ms4 replay`"
    )


class _Datastore(SQLiteDatastore):
    """Has the library's recorder join our transaction, so that guards and appends share one lock."""

    def __init__(self, database: SQLite) -> None:
        super().__init__(str(database.path), originator_id_type="text")
        self.database = database

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[SQLiteCursor]:
        with self.database.writing() if commit else self.database.reading():
            cursor = self.database.connection.cursor()
            cursor.row_factory = sqlite3.Row
            yield SQLiteCursor(cursor)


class _Recorder(SQLiteApplicationRecorder):
    def _insert_events(self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        c.executemany(INSERT_ENTRY, [cast(StoredEntry, each).row for each in stored_events])
