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
from psycopg.pq import Conninfo
from psycopg.rows import DictRow, dict_row, tuple_row
from psycopg.sql import Identifier, Literal

from ms4_es.advisories import advise
from ms4_es.errors import Damaged, LedgerError, Unavailable
from ms4_es.store.database import LOCK_WAIT, PATIENCE, Database, Rows, StoredEntry, Wait
from ms4_es.store.postgres.scrubbing import scrub

_BAD_URL = "the ledger's URL can't be read; write postgresql://USER@HOST/DATABASE, with special characters %-encoded"
_SEARCH_PATH_OPTION = re.compile(r"(?<!\S)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)", re.IGNORECASE)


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
        self.spellings: dict[str, set[str]] = {}  # each view's SELECT, in the ways that the server writes it
        self.set_search_path = _take_search_path(self._settings)
        with self.reading():
            self.schema, encoding = self.query("SELECT current_schema(), current_setting('server_encoding')")[0]
        self._encoding = encoding
        if self.schema is None:
            raise LedgerError(f"{self.label} has no schema that this role may use; create one, and grant USAGE on it")
        self.set_search_path = f"SET LOCAL search_path = {Identifier(self.schema).as_string()}"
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

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        with self.connection.cursor("ms4_rows", row_factory=tuple_row, binary=True) as cursor:
            cursor.itersize = 4  # a row may hold a large file
            yield from cursor.execute(sql)

    def has_table(self, name: str) -> bool:
        return self.query("SELECT to_regclass(format('%%I.%%I', current_schema(), ?::text))", [name])[0][0] is not None

    def define_view(self, name: str, select: str) -> None:
        """A replaced view keeps its grants. If its columns have changed, it must be dropped and created again."""
        try:
            with self.connection.transaction():
                self.query(f"CREATE OR REPLACE VIEW {name} AS {select}")
        except psycopg.errors.InvalidTableDefinition:
            self.query(f"DROP VIEW {name} CASCADE")
            self.query(f"CREATE VIEW {name} AS {select}")
            advise("storage", f"The view {name} was recreated. Run the grants again, and recreate any views on it.")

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

    def is_owner(self) -> bool:
        sql = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'stored_events'::regclass"
        return bool(self.query(sql)[0][0])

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
                    f"SET LOCAL lock_timeout = {_milliseconds(waiting.limit)}; {self.set_search_path}"
                )
                return
            except psycopg.errors.LockNotAvailable:
                connection.execute("ROLLBACK")
                waiting.check()
                turn = waiting.left

    @contextmanager
    def _transaction(self, *, write: bool, wait: float) -> Iterator[psycopg.Connection[DictRow]]:
        with self.translated(), self.connect() as connection:
            if write:
                self._begin_write(connection, wait)
            else:
                connection.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {self.set_search_path}")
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
                f"{self.label} has the encoding {self._encoding}, which can't hold that text ({cause}); export "
                "the ledger, and restore it into a database whose encoding is UTF8"
            )
        return Damaged(f"{self.label} gave an error ({cause}); verify the ledger")


def _take_search_path(settings: dict[str, Any]) -> str:
    """Remove the search path from the startup options, and return SQL that sets it for one transaction.

    A pooler refuses startup options or silently drops them, and its connections keep what other clients have set.
    """
    default = next(option.val for option in Conninfo.get_defaults() if option.keyword == b"options")  # PGOPTIONS
    options = settings.get("options", (default or b"").decode())
    if not (paths := _SEARCH_PATH_OPTION.findall(options)):
        return "SET LOCAL search_path TO DEFAULT"
    settings["options"] = _SEARCH_PATH_OPTION.sub("", options).strip()
    path = re.sub(r"\\(.)", r"\1", paths[-1])
    return f"SELECT set_config('search_path', {Literal(path).as_string()}, true)"


def _milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))  # zero would mean forever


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
