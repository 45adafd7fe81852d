"""A ledger in one SQLite file.

The file is in WAL mode, so readers and the writer never wait for each other. The last connection to close folds the
WAL back in, which leaves an idle ledger as that one file.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, cast

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

from ms4_es.errors import Damaged, LedgerError, NotFound, Unavailable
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
        self._protected = not all(
            os.access(p, os.W_OK) and p.stat().st_mode & 0o222 for p in (self.path, self.path.parent)
        )
        super().__init__(read_only=read_only or self._protected)
        self.recorder = _Recorder(_Datastore(self))

    @classmethod
    def blank(cls, path: Path) -> "SQLite":
        """Makes the empty file at `path` a database."""
        database = cls(path)
        with database._translated(), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        return database

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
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
        with self._translated(), ExitStack() as stack:
            connection = stack.enter_context(closing(self._connect(stack, wait)))
            connection.execute("PRAGMA synchronous = FULL" if write else "PRAGMA query_only = ON")
            connection.execute(f"PRAGMA cache_size = -{65_536 if write else 16_384}")
            # The lock comes before the head is read. Under a deferred BEGIN, most concurrent appends would fail.
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")

    def _connect(self, stack: ExitStack, wait: float) -> sqlite3.Connection:
        def connect(path: Path, options: str) -> sqlite3.Connection:
            return sqlite3.connect(f"{path.as_uri()}?{options}", uri=True, isolation_level=None, timeout=wait)

        wal, index = (self.path.with_name(self.path.name + suffix) for suffix in ("-wal", "-shm"))
        if not self.read_only or not (self._protected or holds_entries(wal)):
            return connect(self.path, "mode=rw")  # unlike mode=ro, it clears its side files away
        if not wal.exists():  # nobody has it open, and no side file may be made
            stack.enter_context(self._unchanged())
            return connect(self.path, "immutable=1")
        if index.exists() or not self._protected:
            return connect(self.path, "mode=ro")
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a WAL can't be read without its index
        for source in (self.path, wal):
            shutil.copyfile(source, folder / source.name)
        return connect(folder / self.path.name, "mode=rw")

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        before = self.path.stat()
        try:
            yield
        finally:
            after = self.path.stat()
            if (before.st_mtime_ns, before.st_size) != (after.st_mtime_ns, after.st_size):
                raise Unavailable(f"{self.label} changed while it was read; ask again, or read a backup of it")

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
                    f"{self.label} is busy with another writer; nothing was stored, so try again"
                ) from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise Unavailable(
                    f"{self.label} can't be written ({error}); the disk may be full. Free some space and try again"
                ) from None
            if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
                raise Unavailable(
                    f"{self.label} can't be opened ({error}); check its permissions and its folder's"
                ) from None
            raise Damaged(f"{self.label} is damaged ({error}); run `ms4 verify`, and restore a backup") from error


def holds_entries(wal: Path) -> bool:
    try:
        return wal.stat().st_size > 0
    except FileNotFoundError:
        return False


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
