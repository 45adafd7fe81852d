"""A ledger in one SQLite file, in WAL mode, so that readers and the writer never wait for each other.

A backup uses the rollback journal instead, and so does a ledger in a place where WAL mode is unsafe.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

from ms4_es.advisories import advise
from ms4_es.errors import Damaged, LedgerError, NotFound, Unavailable
from ms4_es.files import WAL_INDEX_MARK, first_bytes, is_side_file
from ms4_es.store.database import Database, Rows, StoredEntry, Wait
from ms4_es.store.schema import not_a_ledger
from ms4_es.store.sqlite.connecting import BUSY, FORBIDDEN, TOUCH, code_of, connect
from ms4_es.store.sqlite.hazards import check_place
from ms4_es.store.sqlite.wal import WriteAheadLog, may_write

_TURN = 0.05  # seconds between tries for the write lock
_SHORT_READ = 0.5  # seconds that a write, once stored, waits for readers before it leaves its pages in the -wal file
_SCRUB_TRIES = 30
_TEMP_FOLDER_LOCK = threading.Lock()  # SQLite's temporary folder is one setting for the whole process
_IMMUTABLE = "mode=ro&immutable=1"


class _ChangedWhileReading(Unavailable):
    """The file changed under a reader that could take no lock."""


class SQLite(Database):
    dialect = "sqlite"

    def __init__(self, path: Path, *, read_only: bool = False, live: bool = True) -> None:
        """A file that is not `live` is a draft or a copy, which no other process has open."""
        self.label = str(path)
        self.path = path.resolve()
        if not self.path.exists():
            raise NotFound(f"there is no ledger at {path}; check the path, or start a new ledger", code="no_ledger")
        if not self.path.is_file():
            raise LedgerError(f"{path} is not a file; name the ledger's own file, such as {path / 'ledger.ms4'}")
        if is_side_file(self.path) or first_bytes(self.path).startswith(WAL_INDEX_MARK):
            raise not_a_ledger(self.label)
        # On Windows, a folder's read-only attribute only marks it as special, as Documents is.
        places = (self.path, self.path.parent) if os.name == "posix" else (self.path,)
        self._protected = not all(may_write(place) and place.stat().st_mode & 0o222 for place in places)
        super().__init__(read_only=read_only or self._protected)
        self._live, self._warned = live, False
        self.wal = WriteAheadLog(self.path)
        self.recorder = _Recorder(_Datastore(self))

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        try:
            return super().query(sql, parameters)
        except _ChangedWhileReading:
            return super().query(sql, parameters)

    def _query(self, sql: str, parameters: Sequence[Any]) -> Rows:
        rows: Rows = self.connection.execute(sql, parameters).fetchall()
        return rows

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def last_written(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        yield from self.connection.execute(sql)

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def define_view(self, name: str, select: str) -> None:
        self.query(f"DROP VIEW IF EXISTS {name}")
        self.query(f"CREATE VIEW {name} AS {select}")

    def scrub(self) -> str | None:
        """Deleting zeroes a row's own pages. Older copies of it may lie in other pages, and in the -wal file."""
        with self.writing():
            self.query("COMMIT")
            self._vacuum()
            self.query("BEGIN IMMEDIATE")
        for _ in range(_SCRUB_TRIES):
            # A write restarts the -wal file, and truncates it to one page, only when all earlier pages are folded in.
            with self.writing():
                self.query(f"PRAGMA user_version = {self.query('PRAGMA user_version')[0][0]}")
                page = self.query("PRAGMA page_size")[0][0]
            if self.wal.size() < 2 * page:
                return None
            time.sleep(2 * _TURN)
        return "another program is still reading the ledger as it was"

    def _vacuum(self) -> None:
        """VACUUM builds a temporary copy of the whole ledger, which must not leave the ledger's folder."""
        folder = str(self.path.parent).replace("'", "''")
        with _TEMP_FOLDER_LOCK:
            self.connection.executescript(f"PRAGMA cache_size = -2048; PRAGMA temp_store_directory = '{folder}'")
            try:
                self.query("VACUUM")
            finally:
                self.query("PRAGMA temp_store_directory = ''")

    def copy_to(self, path: Path) -> None:
        """One snapshot of the whole file, taken while others write. The copy needs no side files."""
        with self.reading(), closing(sqlite3.connect(path)) as target:
            self.connection.backup(target)
            target.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def _transaction(self, *, write: bool, wait: float) -> Iterator[sqlite3.Connection]:
        with self.translated(), self._write(wait) if write else self._read(wait) as connection:
            yield connection

    @contextmanager
    def _read(self, wait: float) -> Iterator[sqlite3.Connection]:
        with ExitStack() as stack:
            if self._protected:
                no_side_files = not self.wal.exists() and self.wal.is_in_use()
                options = _IMMUTABLE if no_side_files and not self.wal.holds_pages() else "mode=ro&readonly_shm=1"
            else:  # A reader that may write rolls back what a killed writer left half done.
                options = "mode=ro" if self.wal.exists() and self.wal.stays_on_disk() else "mode=rw"
                stack.callback(self._settle_after_reading)
            try:
                connection = self._begin_read(options, wait, stack)
            except sqlite3.Error as error:
                if code_of(error) not in FORBIDDEN or self.wal.holds_pages() or not self.wal.is_in_use():
                    raise
                connection = self._begin_read(_IMMUTABLE, wait, stack)
            yield connection

    def _begin_read(self, options: str, wait: float, stack: ExitStack) -> sqlite3.Connection:
        if options == _IMMUTABLE:
            stack.enter_context(self._unchanged())
        connection = stack.enter_context(closing(self._connect(wait, options)))
        connection.executescript(f"PRAGMA query_only = ON; BEGIN; {TOUCH}; PRAGMA cache_size = -4096")
        return connection

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """With no side files, the ledger's file is whole. It is read without locks, and must not change meanwhile."""

        def state() -> tuple[int, int]:
            found = self.path.stat()
            return found.st_mtime_ns, found.st_size

        before, began_clean = state(), not self.wal.holds_pages()
        try:
            yield
        finally:
            if state() != before or not began_clean:
                raise _ChangedWhileReading(f"{self.label} was written while this account was reading it; try again")

    def _settle_after_reading(self) -> None:
        """This reader, or one that has since gone, may have kept a write out of the ledger's own file."""
        if self.wal.holds_pages():
            with suppress(sqlite3.Error):
                connection = self._connect(0)
                try:
                    self.wal.settle(connection, 0)
                finally:
                    self.wal.close(connection)

    @contextmanager
    def _write(self, wait: float) -> Iterator[sqlite3.Connection]:
        waiting = Wait(self.label, wait)
        while (connection := self._try_to_write()) is None:
            waiting.check()
            time.sleep(_TURN)
        try:
            connection.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
            self.wal.share_like_the_ledger()
            if self.wal.holds_pages():
                with suppress(sqlite3.Error):
                    self.wal.fold()
            yield connection
            connection.execute("COMMIT")
            self._settle_after_writing(connection)
        finally:
            self.wal.close(connection)

    def _try_to_write(self) -> sqlite3.Connection | None:
        """A connection that holds the write lock. No try lasts long, since one that did would hold up new readers."""
        with ExitStack() as stack:
            try:
                if self.wal.foreign():
                    self.wal.reclaim()
                connection = self._connect(_TURN)
                stack.callback(self.wal.close, connection)
                connection.executescript(
                    "PRAGMA synchronous = EXTRA; PRAGMA cache_size = -45056; PRAGMA secure_delete = ON; "
                    "PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 0"
                )
                if connection.execute(f"PRAGMA journal_mode = {self._journal_mode()}").fetchone() != ("wal",):
                    connection.executescript("BEGIN EXCLUSIVE; ROLLBACK")  # the commit will need readers gone
                # The lock comes before the head is read. Under a deferred BEGIN, most concurrent appends would fail.
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                if code_of(error) in BUSY or (code_of(error) == sqlite3.SQLITE_READONLY and self.wal.foreign()):
                    return None
                raise
            stack.pop_all()
            return connection

    def _settle_after_writing(self, connection: sqlite3.Connection) -> None:
        """The write has committed, so nothing here may raise."""
        appended = self.appended
        try:
            if self.wal.settle(connection, _SHORT_READ if appended else 0):
                return
            cause = "Another program is reading the ledger. Until it ends and another command has run"
        except sqlite3.Error as error:
            cause = f"The ledger's own file can't be written ({error}). Until there is space on the disk"
        if appended:
            advise(
                "storage",
                f"{cause}, the newest entries are in {self.wal.file.name}. To copy the ledger, make a backup.",
            )

    def _journal_mode(self) -> str:
        hazard = check_place(self.path) if self._live else None
        if hazard and not self._warned:
            self._warned = True
            advise("storage", f"{self.label} {hazard}")
        return "WAL" if self._live and not hazard else "DELETE"

    def _connect(self, wait: float, options: str = "mode=rw") -> sqlite3.Connection:
        return connect(self.path, options, wait)

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = code_of(error)
            if code == sqlite3.SQLITE_NOTADB:
                raise not_a_ledger(self.label) from None
            if code in BUSY:
                raise Wait.too_long(self.label) from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise Unavailable(
                    f"{self.label} can't be written ({error}); the disk may be full. Free some space and try again"
                ) from None
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY_ROLLBACK:
                raise Unavailable(f"a write to {self.label} was cut short; have its owner verify the ledger") from None
            if code in FORBIDDEN:
                raise Unavailable(
                    f"{self.label} can't be opened ({error}); check its permissions, its folder's, and those of any "
                    "-wal and -shm files beside it"
                ) from None
            raise Damaged(f"{self.label} is damaged ({error}); repair the ledger, or go back to a backup") from error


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
    def __init__(self, datastore: SQLiteDatastore) -> None:
        super().__init__(datastore)
        # The library reads notifications by a column named rowid, which SQLite would name after our primary key.
        self.events_table_name = "(SELECT notification_id AS rowid, * FROM stored_events)"

    def _insert_events(self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        database = cast(_Datastore, self.datastore).database
        database.insert_entries([cast(StoredEntry, event).row for event in stored_events])
