"""Opens a ledger, or makes a new one so that it appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ms4_es.errors import LedgerError
from ms4_es.files import is_side_file
from ms4_es.store.database import Database, is_url
from ms4_es.store.log import Log
from ms4_es.store.schema import check_format, create_schema
from ms4_es.store.sqlite import SQLite


def open_log(location: str, *, read_only: bool = False) -> Log:
    database = _postgres(location, read_only) if is_url(location) else SQLite(Path(location), read_only=read_only)
    check_format(database)
    return Log(database)


@contextmanager
def new_log(location: str) -> Iterator[Log]:
    """Yields an empty log inside the transaction that creates it."""
    if is_url(location):
        database = _postgres(location, False)
        with database.writing():
            if database.has_table("ledger_format"):
                raise LedgerError(f"{database.label} already holds a ledger; name another database or schema")
            create_schema(database)
            yield Log(database)
        return
    with new_file(Path(location)) as draft:
        database = SQLite(draft)
        database.label = location
        with database.writing():
            create_schema(database)
            yield Log(database)


@contextmanager
def new_file(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yields an empty draft beside `path`, which takes its name once it is whole and on disk."""
    if path.is_dir() or (path.exists() and not replace):
        raise _taken(path)
    if is_side_file(path):
        raise LedgerError(f"SQLite keeps the name {path} for the ledger beside it; choose another name")
    if not path.parent.is_dir():
        raise LedgerError(f"there is no folder {path.parent}; create it, or check the path")
    if not os.access(path.parent, os.W_OK):
        raise LedgerError(f"the folder {path.parent} can't be written to; choose another, or check its permissions")
    with tempfile.TemporaryDirectory(prefix=".ms4-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if not replace:
            _claim(path, draft)
        else:
            draft.replace(path)
    if os.name == "posix":
        descriptor = os.open(path.parent, os.O_RDONLY)  # never a ledger
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _claim(path: Path, draft: Path) -> None:
    if path.with_name(path.name + "-journal").exists():  # SQLite would apply it to the new file
        raise LedgerError(f"{path}-journal is left from another ledger; move it away, or choose another name")
    try:
        os.link(draft, path)
    except OSError:  # the name is taken, or the file system has no links
        if path.exists():
            raise _taken(path) from None
        draft.rename(path)


def _taken(path: Path) -> LedgerError:
    return LedgerError(f"{path} already exists, and is left as it is; choose another name")


def _postgres(url: str, read_only: bool) -> Database:
    if not url.startswith(("postgresql://", "postgres://")):
        raise LedgerError("a ledger's URL must start with postgresql://; for SQLite, give the file's path")
    try:
        from ms4_es.store.postgres import Postgres
    except ImportError:
        raise LedgerError(
            'PostgreSQL needs the `postgres` extra; in the source folder, run pip install ".[postgres]"'
        ) from None
    return Postgres(url, read_only=read_only)
