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
from ms4_es.errors import LedgerError, Unavailable

Rows = list[tuple[Any, ...]]
LOCK_WAIT = 120.0  # seconds; a large import holds the write lock for a long time
PATIENCE = 1.0  # seconds that a write waits before it says so
LOG_COLUMNS = "originator_id, originator_version, topic, state, notification_id, id, leaf"
INSERT_ENTRY = f"INSERT INTO stored_events ({LOG_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
PROJECT = "project"  # the name of what runs after a commit that appended
_SCRUB_RETRY = 600  # seconds before another write tries a scrub that failed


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
        self.silent = limit <= 2 * PATIENCE  # a short wait means that the write is optional

    @property
    def left(self) -> float:
        return self.limit - (time.monotonic() - self.began)

    def check(self) -> None:
        """Call it after each failed try. It warns once, and raises when the time is up."""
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
        self.upgrade: Callable[[bool], None] | None = None  # runs before the first write, given whether it is optional
        self.after_append: Callable[[], None] | None = None  # brings the projections up to date
        self._current = threading.local()

    @abstractmethod
    def _transaction(self, *, write: bool, wait: float) -> AbstractContextManager[Any]:
        """Yields a connection. A writer holds the ledger's one write lock, and a reader sees one snapshot."""

    @abstractmethod
    def _query(self, sql: str, parameters: Sequence[Any]) -> Rows: ...

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        """Run in the caller's transaction, or else in a new read."""
        if self.in_transaction:
            return self._query(sql, parameters)
        with self.reading():
            return self._query(sql, parameters)

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """Yield rows one at a time, inside the caller's transaction."""

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def define_view(self, name: str, select: str) -> None:
        """Create the view, replacing any of that name."""

    @abstractmethod
    def scrub(self) -> str | None:
        """Clears deleted attachments and values from free space, outside a transaction, or says what prevents it."""

    def pending_scrubs(self) -> list[int]:
        """The purges, by entry number, whose traces may still be in the database's free space."""
        with self.reading():
            rows = self.query("SELECT DISTINCT entry FROM pending_scrubs") if self.has_table("pending_scrubs") else []
        return sorted(entry for (entry,) in rows)

    def scrub_is_due(self) -> bool:
        """A scrub is costly, so one that failed is not tried again at once."""
        return bool(self.query("SELECT 1 FROM pending_scrubs WHERE retry_at <= ?", [int(time.time())]))

    def finish_purges(self) -> None:
        """Scrub if a purge needs it, outside a transaction. A failure is an advisory, since the purge is stored."""
        try:
            if not (pending := self.pending_scrubs()):
                return
            with self.writing():
                self.query("UPDATE pending_scrubs SET retry_at = ?", [int(time.time()) + _SCRUB_RETRY])
            if (obstacle := self.scrub()) is None:
                with self.writing():
                    self.query("DELETE FROM pending_scrubs WHERE entry <= ?", [pending[-1]])
                return
        except LedgerError as error:
            obstacle = str(error)
        advise(
            "storage",
            f"The purge is recorded, but traces may remain in the database's free space: {obstacle}. A later write "
            "will clear them. To try sooner, purge the same entry again.",
        )

    def last_written(self) -> datetime | None:
        """When the file was last changed, if the ledger is a file."""
        return None

    def is_owner(self) -> bool:
        """Whether this connection may change the ledger's tables and triggers."""
        return True

    def own_time(self) -> datetime | None:
        """The time by the database server's clock, if there is a server."""
        return None

    def insert_entries(self, rows: Sequence[Sequence[Any]]) -> None:
        """The only way into the log."""
        self.execute_many(INSERT_ENTRY, rows)
        self._current.appended = True
        if self.after_append:
            self.after_commit(PROJECT, self.after_append)
        if self.scrub_is_due():
            self.after_commit("scrub", self.finish_purges)

    @property
    def appended(self) -> bool:
        """Whether this thread's latest transaction added to the log."""
        return bool(self._current.appended)

    def after_commit(self, name: str, action: Callable[[], None]) -> None:
        """Run the action after the caller's transaction commits, once for each name."""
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
        """The first write upgrades an older ledger. One with a short `wait` is optional, and is refused instead."""
        self.require_writable()
        if self.upgrade and not self.in_transaction and not getattr(self._current, "skips_upgrade", False):
            self.upgrade(wait <= 2 * PATIENCE)
            self.upgrade = None
        return self._joined(write=True, wait=wait)

    @contextmanager
    def skipping_upgrade(self) -> Iterator[None]:
        """For the upgrade's own writes."""
        self._current.skips_upgrade = True
        try:
            yield
        finally:
            self._current.skips_upgrade = False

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
            batch = wanted[start : start + 500]
            rows += self.query(
                f"{sql} ({', '.join('?' * len(batch))}){order and ' ORDER BY ' + order}", [*parameters, *batch]
            )
        return rows


def prefix_bounds(prefix: str) -> list[str]:
    """The range of the stream ids that begin with a prefix, which ends with a colon."""
    return [prefix, prefix[:-1] + ";"]  # a semicolon is the character after a colon


def is_url(location: str) -> bool:
    return "://" in location
