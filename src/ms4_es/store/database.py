"""What the store needs from a database. SQL is written once, with `?` for parameters."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from eventsourcing.persistence import ApplicationRecorder, StoredEvent

from ms4_es.errors import Unavailable

Rows = list[tuple[Any, ...]]
LOCK_WAIT = 120.0  # seconds; a large import holds the write lock for a long time
LOG_COLUMNS = "originator_id, originator_version, topic, state, notification_id, id, leaf"
INSERT_ENTRY = f"INSERT INTO stored_events ({LOG_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True)
class StoredEntry(StoredEvent):
    """The library's stored event, with the columns that commit beside it."""

    entry: int
    id: str
    leaf: bytes

    @property
    def row(self) -> tuple[Any, ...]:
        return self.originator_id, self.originator_version, self.topic, self.state, self.entry, self.id, self.leaf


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
        with self.reading():
            return self._query(sql, parameters)

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @property
    def connection(self) -> Any:
        return self._current.connection

    @property
    def in_transaction(self) -> bool:
        return getattr(self._current, "connection", None) is not None

    def reading(self) -> AbstractContextManager[None]:
        return self._joined(write=False, wait=LOCK_WAIT)

    def writing(self, wait: float = LOCK_WAIT) -> AbstractContextManager[None]:
        if self.read_only:
            raise Unavailable(f"{self.label} is read-only; use a ledger that you may write to")
        return self._joined(write=True, wait=wait)

    @contextmanager
    def _joined(self, *, write: bool, wait: float) -> Iterator[None]:
        if self.in_transaction:
            assert self._current.write or not write, "a write can't join a read"
            yield
            return
        with self._transaction(write=write, wait=wait) as connection:
            self._current.connection, self._current.write = connection, write
            try:
                yield
            finally:
                self._current.connection = None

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
