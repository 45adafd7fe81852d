"""Exports, restores and backups."""

import tempfile
from pathlib import Path

from ms4_es.errors import LedgerError
from ms4_es.service.books import Books, Clock
from ms4_es.service.projecting import create_tables
from ms4_es.service.proving import Verification, verify
from ms4_es.store import transfer
from ms4_es.store.codec import decode
from ms4_es.store.merkle import Tree
from ms4_es.store.opening import new_file, new_log, open_log
from ms4_es.store.sqlite import SQLite


def refuse_to_overwrite_ledger(path: Path) -> None:
    """Output files replace older ones, but never a ledger or a signing key."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(16)
        if start.startswith((b"SQLite format 3", b"PRIVATE+KEY+")):
            raise LedgerError(f"{path} is a ledger or a signing key, and is left as it is; choose another name")


def export(books: Books, path: Path, *, confidential: bool = True) -> Verification:
    refuse_to_overwrite_ledger(path)
    tree = Tree(transfer.export(books.log, path, confidential=confidential))
    return Verification(books.origin(), tree.size, tree.root.hex(), True, None)


def restore(source: Path, location: str, clock: Clock) -> None:
    """The new ledger appears only if every entry and attachment checks, and every entry can be read."""
    with new_log(location) as log:
        transfer.load(source, log, need_attachments=True)
        books = Books(log, clock, "")
        verify(books)
        for line in log.lines():
            decode(line)
        books.towns(log.head())
        create_tables(books)


def backup(books: Books, path: Path) -> Verification:
    """A verified SQLite ledger from one snapshot, taken while others write."""
    with new_file(path) as draft:
        if isinstance(books.database, SQLite):
            books.database.copy_to(draft)
        else:
            with tempfile.TemporaryDirectory(dir=draft.parent) as folder:
                export(books, Path(folder, "export"))
                restore(Path(folder, "export"), str(Path(folder, "copy")), books.clock)
                Path(folder, "copy").replace(draft)
        return verify(Books(open_log(str(draft), read_only=True), books.clock, books.operator))


def write_output(path: Path, content: bytes) -> None:
    refuse_to_overwrite_ledger(path)
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe or a device
        path.write_bytes(content)
        return
    with new_file(path, replace=True) as draft:
        draft.write_bytes(content)
