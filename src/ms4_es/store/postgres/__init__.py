"""A ledger in a PostgreSQL schema: the first on the connection's search path."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, cast

import psycopg
from eventsourcing.persistence import StoredEvent
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row, tuple_row

from ms4_es.advisories import advise
from ms4_es.errors import Damaged, LedgerError, Unavailable
from ms4_es.store.database import LOCK_WAIT, PATIENCE, Database, Rows, StoredEntry, Wait
from ms4_es.store.postgres.scrubbing import scrub

_BAD_URL = "the ledger's URL can't be read; write postgresql://USER@HOST/DATABASE, with special characters %-encoded"


class Postgres(Database):
    dialect = "postgres"

    def __init__(self, url: str, *, read_only: bool = False) -> None:
        super().__init__(read_only=read_only)
        try:  # the parser's own message quotes the URL, password and all
            self._settings: dict[str, Any] = {"connect_timeout": 10, **conninfo_to_dict(url)}
        except (psycopg.Error, ValueError):
            raise LedgerError(_BAD_URL) from None
        self._settings["client_encoding"] = "UTF8"
        host, name, port = (str(self._settings.get(key, "")) for key in ("host", "dbname", "port"))
        if "@" in host + name or not re.fullmatch(r"[\d,]*", port):  # a raw @ or / split the password
            raise LedgerError(_BAD_URL)
        self.label = f"the PostgreSQL database {name or '(default)'} at {host or 'this machine'}"
        self._lock = 0
        self.spellings: dict[str, str] = {}  # views, as the server writes them
        with self.reading():
            self.schema, encoding = self.query("SELECT current_schema(), current_setting('server_encoding')")[0]
        self._encoding = encoding
        if self.schema is None:
            raise LedgerError(f"{self.label} has no schema that this role may use; create one, and grant USAGE on it")
        self._lock = int.from_bytes(hashlib.sha256(f"ms4:{self.schema}".encode()).digest()[:8], "big", signed=True)
        self.recorder = _Recorder(_Datastore(self))

    def _query(self, sql: str, parameters: Sequence[Any]) -> Rows:
        cursor = self.connection.cursor(row_factory=tuple_row, binary=bool(parameters))
        cursor.execute(*((sql.replace("?", "%s"), parameters) if parameters else (sql,)))
        return cast(Rows, cursor.fetchall()) if cursor.description else []

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        cursor = self.connection.cursor()
        if plain_insert := re.fullmatch(r"INSERT INTO (.+) VALUES \([?, ]+\)", sql):
            with cursor.copy(f"COPY {plain_insert[1]} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(sql.replace("?", "%s"), rows)

    def has_table(self, name: str) -> bool:
        return self.query("SELECT to_regclass(format('%%I.%%I', current_schema(), ?::text))", [name])[0][0] is not None

    def define_view(self, name: str, select: str) -> None:
        """One that is replaced keeps its grants. One whose columns were changed can only be made anew."""
        try:
            with self.connection.transaction():
                self.query(f"CREATE OR REPLACE VIEW {name} AS {select}")
        except psycopg.errors.InvalidTableDefinition:
            self.query(f"DROP VIEW {name} CASCADE")
            self.query(f"CREATE VIEW {name} AS {select}")
            advise("storage", f"The view {name} was made anew. Run the grants again, and remake your own views on it.")

    def own_time(self) -> datetime:
        return datetime.fromtimestamp(self.query("SELECT EXTRACT(EPOCH FROM clock_timestamp())::float8")[0][0], UTC)

    def scrub(self) -> str | None:
        def run_alone(statement: str) -> None:
            with self.translated(), self.connect() as connection:
                connection.execute(statement)

        return scrub(self, run_alone)

    def check_encoding(self) -> None:
        """An entry is ASCII, and so always fits. The tables beside the log hold names as text."""
        if self._encoding not in ("UTF8", "SQL_ASCII"):  # the second stores any bytes as they come
            raise LedgerError(
                f"{self.label} has the encoding {self._encoding}, which can't hold every name; make one with "
                "`createdb --encoding UTF8 --template template0`"
            )

    def _raise_format(self, number: int) -> None:
        """A trigger does it for a role that may only append, once the owner has brought the ledger up to date."""
        if not self.query("SELECT has_table_privilege('ledger_format', 'UPDATE')")[0][0]:
            raise Unavailable(
                f"this entry needs format {number}, and {self.label} is not yet ready for it; have its owner run "
                "`ms4 project`, and try again"
            )
        super()._raise_format(number)

    def connect(self) -> psycopg.Connection[DictRow]:
        """It prepares no statement, since behind a pooler the next transaction may have another server."""
        return psycopg.connect(**self._settings, autocommit=True, row_factory=dict_row, prepare_threshold=None)

    def _begin_write(self, connection: psycopg.Connection[DictRow], wait: float) -> None:
        """An advisory lock, since a role with only SELECT and INSERT may not LOCK TABLE."""
        waiting, turn = Wait(self.label, min(wait, LOCK_WAIT)), min(wait, PATIENCE)
        while True:
            try:
                connection.execute(
                    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {_milliseconds(turn)}; "
                    f"SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock({self._lock}); "
                    f"SET LOCAL lock_timeout = {_milliseconds(waiting.limit)}"
                )
                return
            except psycopg.errors.LockNotAvailable:
                connection.execute("ROLLBACK")
                waiting.go_on()
                turn = waiting.left

    @contextmanager
    def _transaction(self, *, write: bool, wait: float) -> Iterator[psycopg.Connection[DictRow]]:
        with self.translated(), self.connect() as connection:
            if write:
                self._begin_write(connection, wait)
            else:
                connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._translated(error) from None

    def _translated(self, error: psycopg.Error) -> LedgerError:
        cause = " ".join(str(error).split())
        if password := self._settings.get("password"):
            cause = cause.replace(password, "***")
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction):
            return Unavailable(f"{self.label} does not let this role do that ({cause}); connect as one that may")
        if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
            return Unavailable(f"{self.label} is not available ({cause}); try again, with the same ids if recording")
        if isinstance(error, psycopg.errors.UntranslatableCharacter):
            return Unavailable(
                f"{self.label} has the encoding {self._encoding}, which can't hold that text ({cause}); `ms4 export` "
                "the ledger, and `ms4 restore` it into a database whose encoding is UTF8"
            )
        return Damaged(f"{self.label} gave an error ({cause}); run `ms4 verify`")


def _milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))  # zero would mean for ever


class _Datastore(PostgresDatastore):
    """Has the library's recorder join our transaction. Its own pool is never opened."""

    def __init__(self, database: Postgres) -> None:
        super().__init__("", "", "", "", "", schema=database.schema, originator_id_type="text")
        self.database = database

    def register_type_adapters(self) -> None:
        """The library's composite type has no room for an entry's number, id and hash, so it is not used."""

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        with self.database.reading():
            yield self.database.connection


class _Recorder(PostgresApplicationRecorder):
    def insert_events(self, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        """Numbers are dense and given, so the library's sequence, table lock and blind retries are all left out."""
        database = cast(_Datastore, self.datastore).database
        with database.writing():
            database.insert_entries([cast(StoredEntry, event).row for event in stored_events])
