"""What the store needs from a database. SQL is written once, with `?` for parameters."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from eventsourcing.persistence import ApplicationRecorder, StoredEvent

from ms4_es.advisories import advise
from ms4_es.errors import Unavailable

Rows = list[tuple[Any, ...]]
LOCK_WAIT = 120.0  # seconds; a large import holds the write lock for a long time
PATIENCE = 1.0  # seconds that a write waits before it says so
LOG_COLUMNS = "originator_id, originator_version, topic, state, notification_id, id, leaf"
INSERT_ENTRY = f"INSERT INTO stored_events ({LOG_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
_FORMAT_DIGIT = len('{"format":')  # its place in an entry's line


@dataclass(frozen=True)
class StoredEntry(StoredEvent):
    """The library's stored event, with the columns that commit beside it."""

    entry: int
    id: str
    leaf: bytes

    @property
    def row(self) -> tuple[Any, ...]:
        return self.originator_id, self.originator_version, self.topic, self.state, self.entry, self.id, self.leaf


class Wait:
    """One write's wait for the lock."""

    def __init__(self, label: str, limit: float) -> None:
        self.label, self.limit, self.began = label, limit, time.monotonic()
        self.silent = limit <= 2 * PATIENCE  # its caller has another way

    @property
    def left(self) -> float:
        return self.limit - (time.monotonic() - self.began)

    def go_on(self) -> None:
        """Call it after each try that fails."""
        if self.left <= 0:
            raise self.too_long(self.label)
        if not self.silent and self.limit - self.left >= PATIENCE:
            self.silent = True
            advise("waiting", f"Waiting up to {self.limit:g} seconds: {self.label} is busy with other work.")

    @staticmethod
    def too_long(label: str) -> Unavailable:
        return Unavailable(f"{label} is busy with a long read or write; nothing was stored, so try again")


class Database(ABC):
    """Each outermost transaction has a connection of its own, so threads and forked processes share nothing."""

    dialect: Literal["sqlite", "postgres"]
    label: str  # names the ledger in messages, and never holds a password
    recorder: ApplicationRecorder

    def __init__(self, *, read_only: bool) -> None:
        self.read_only = read_only
        self._current = threading.local()

    @abstractmethod
    def _transaction(self, *, write: bool, wait: float) -> AbstractContextManager[Any]:
        """Yields a connection. A writer holds the ledger's one write lock, and a reader sees one snapshot."""

    @abstractmethod
    def _query(self, sql: str, parameters: Sequence[Any]) -> Rows: ...

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        """In the caller's transaction, or else in a read of its own."""
        if self.in_transaction:
            return self._query(sql, parameters)
        with self.reading():
            return self._query(sql, parameters)

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def define_view(self, name: str, select: str) -> None:
        """In place of any view of that name."""

    @abstractmethod
    def scrub(self) -> str | None:
        """Clears deleted attachments and values from free space, outside a transaction, or says what prevents it."""

    def own_time(self) -> datetime | None:
        """By the database's clock, if it has one of its own."""
        return None

    def insert_entries(self, rows: Sequence[Sequence[Any]]) -> None:
        """The only way into the log. The first entry of a later format raises the ledger's, in the same write."""
        self.execute_many(INSERT_ENTRY, rows)
        self._current.appended = True
        newest = max((row[3][_FORMAT_DIGIT] for row in rows), default=ord("1")) - ord("0")
        if newest > 1 and self.query("SELECT MAX(format) FROM ledger_format")[0][0] < newest:
            self._raise_format(newest)

    def _raise_format(self, number: int) -> None:
        self.query("UPDATE ledger_format SET format = ?", [number])

    @property
    def appended(self) -> bool:
        """Whether this thread's latest transaction added to the log."""
        return bool(self._current.appended)

    def after_commit(self, name: str, action: Callable[[], None]) -> None:
        """Has it done when the caller's transaction is stored, once for each name."""
        self._current.afterwards[name] = action

    @property
    def connection(self) -> Any:
        return self._current.connection

    @property
    def in_transaction(self) -> bool:
        return getattr(self._current, "connection", None) is not None

    def reading(self) -> AbstractContextManager[None]:
        return self._joined(write=False, wait=LOCK_WAIT)

    def writing(self, wait: float = LOCK_WAIT) -> AbstractContextManager[None]:
        self.require_writable()
        return self._joined(write=True, wait=wait)

    def require_writable(self) -> None:
        if self.read_only:
            raise Unavailable(f"{self.label} is read-only; use a ledger that you may write to")

    @contextmanager
    def _joined(self, *, write: bool, wait: float) -> Iterator[None]:
        if self.in_transaction:
            assert self._current.write or not write, "a write can't join a read"
            yield
            return
        afterwards: dict[str, Callable[[], None]] = {}
        self._current.appended, self._current.afterwards = False, afterwards
        with self._transaction(write=write, wait=wait) as connection:
            self._current.connection, self._current.write = connection, write
            try:
                yield
            finally:
                self._current.connection = None
        for action in afterwards.values():
            action()

    def query_in(self, sql: str, values: Iterable[Any], *parameters: Any, order: str = "") -> Rows:
        """Runs SQL that ends in `IN` for any number of values."""
        wanted, rows = [*values], []
        for start in range(0, len(wanted), 500):
            some = wanted[start : start + 500]
            rows += self.query(
                f"{sql} ({', '.join('?' * len(some))}){order and ' ORDER BY ' + order}", [*parameters, *some]
            )
        return rows


def is_url(location: str) -> bool:
    return "://" in location
