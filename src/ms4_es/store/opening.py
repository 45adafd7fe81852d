"""Opens a ledger, or makes a new one so that it appears whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.errors import LedgerError, Unavailable
from ms4_es.store import guards
from ms4_es.store.atomic_files import new_file
from ms4_es.store.database import Database, is_url
from ms4_es.store.log import Log
from ms4_es.store.schema import create_schema, needs_upgrade, stored_format
from ms4_es.store.sqlite import SQLite

if TYPE_CHECKING:
    from ms4_es.store.postgres import Postgres


def open_log(
    location: str, *, read_only: bool = False, checked: bool = True, upgrade: Callable[[Database], None] | None = None
) -> Log:
    """Only a repair opens it without checking its format, which may be unreadable.

    `upgrade` is called before the first write to a ledger in an older format. Without it, that write is refused.
    """
    database = _postgres(location, read_only) if is_url(location) else SQLite(Path(location), read_only=read_only)

    def before_first_write(optional: bool) -> None:
        if needs_upgrade(database):
            if optional or upgrade is None:
                raise Unavailable(f"{database.label} is in an older format; repair the ledger to upgrade it")
            upgrade(database)

    if checked:
        stored_format(database)
        database.upgrade = before_first_write
    return Log(database)


def exists(location: str) -> bool:
    """Whether a new ledger can't be made there."""
    if not is_url(location):
        return Path(location).exists()
    with (server := _postgres(location, True)).reading():
        return server.has_table("ledger_format")


@contextmanager
def new_log(location: str, *, live: bool = True) -> Iterator[Log]:
    """Yields an empty log inside the transaction that creates it. A file that is not `live` is a copy to read."""
    if is_url(location):
        server = _postgres(location, False)
        server.check_encoding()
        with server.writing():
            if server.has_table("ledger_format"):
                raise LedgerError(f"{server.label} already holds a ledger; name another database or schema")
            create_schema(server)
            guards.install(server)
            yield Log(server)
        return
    with new_file(Path(location)) as draft:
        database = SQLite(draft, live=False)
        database.label = location
        with database.writing():
            create_schema(database)
            guards.install(database)
            yield Log(database)
    if live:
        with suppress(Unavailable), SQLite(Path(location)).writing():
            pass  # a write puts it in WAL mode, before any reader can be in the way


def _postgres(url: str, read_only: bool) -> "Postgres":
    if not url.startswith(("postgresql://", "postgres://")):
        raise LedgerError("a ledger's URL must start with postgresql://; for SQLite, give the file's path")
    try:
        from ms4_es.store.postgres import Postgres
    except ImportError:
        raise LedgerError(
            'PostgreSQL needs the `postgres` extra; in the source folder, run pip install ".[postgres]"'
        ) from None
    return Postgres(url, read_only=read_only)
