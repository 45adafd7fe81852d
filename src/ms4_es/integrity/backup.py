"""Exports, restores and backups."""

from pathlib import Path

from ms4_es.advisories import advise
from ms4_es.errors import LedgerError
from ms4_es.files import DATABASE_MARK, WAL_INDEX_MARK, first_bytes
from ms4_es.integrity.verify import Verification, checked_tree, default_key_file, verify
from ms4_es.reports.projector import create_tables
from ms4_es.session import Clock, LedgerSession
from ms4_es.store import transfer
from ms4_es.store.atomic_files import new_file
from ms4_es.store.codec import decode
from ms4_es.store.merkle import Tree
from ms4_es.store.opening import new_log, open_log
from ms4_es.store.schema import erasable_tables
from ms4_es.store.sqlite import SQLite
from ms4_es.store.transfer import companion_of as companion_of
from ms4_es.store.transfer import confidential_of as confidential_of

_NEVER_OVERWRITTEN = {
    DATABASE_MARK: "a ledger",
    WAL_INDEX_MARK: "part of a ledger",
    b"PRIVATE+KEY+": "a signing key",
    b'{"format":': "an export",
    b'{"commitment":': "an export's confidential file",
}


def _refuse_to_overwrite(path: Path, unless: str = "") -> None:
    """An output file may replace an older one, but never a file that could be the only copy of the history."""
    start = first_bytes(path)
    for mark, what in _NEVER_OVERWRITTEN.items():
        if start.startswith(mark) and what != unless:
            raise LedgerError(f"{path} is {what}, and is left as it is; choose another name")


def _require_blobs(session: LedgerSession) -> None:
    if not session.log.has_blobs:
        raise LedgerError(
            f"{session.database.label} has no companion file, so a copy would not be whole; put it beside it"
        )


def export(session: LedgerSession, path: Path, *, confidential: bool = True) -> Verification:
    _require_blobs(session)
    _refuse_to_overwrite(path, unless="an export")
    _refuse_to_overwrite(transfer.confidential_of(path), unless="an export's confidential file")
    _refuse_to_overwrite(transfer.companion_of(path))
    tree = Tree(transfer.export(session.log, path, confidential=confidential))
    return Verification(session.origin(), tree.size, tree.root.hex(), True, None)


def restore(source: Path, location: str, clock: Clock, *, without_confidential: bool = False) -> None:
    """The new ledger appears only if every entry and attachment verifies, and every entry can be read."""
    if first_bytes(source) == DATABASE_MARK:
        _restore_backup(source, location, clock)
        return
    with new_log(location) as log:
        transfer.load(source, log, restoring=True, confidential=not without_confidential)
        session = LedgerSession(log, clock)
        checked_tree(session)
        for line in log.lines():
            decode(line)
        session.towns(log.head())
        create_tables(session)


def _restore_backup(source: Path, location: str, clock: Clock) -> None:
    """Restore a backup with its accounts and drafts. A key saved beside it is restored if this machine has none."""
    from ms4_es.integrity.signing import KEY_COPY, copy_key

    session = LedgerSession(open_log(str(source), read_only=True), clock)
    verify(session)
    _copy_tables(session, location, live=True)
    saved, own = source.with_name(KEY_COPY), default_key_file(session.origin())
    if saved.exists() and not own.exists():
        own.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        copy_key(saved, own)
        advise("storage", f"The signing key was restored to {own}.")


def backup(session: LedgerSession, path: Path) -> Verification:
    """Write a verified SQLite ledger from one snapshot, which is taken while others write."""
    _require_blobs(session)
    with new_file(path) as draft:
        if isinstance(session.database, SQLite):
            session.database.copy_to(draft)
        else:
            verify(session)
            _copy_tables(session, str(copy := draft.with_suffix(".ms4")), live=False)
            copy.replace(draft)
        log = open_log(str(draft), read_only=True, checked=False)
        log.database.label = session.database.label  # a flaw in the copy is the ledger's own
        return verify(LedgerSession(log, session.clock))


def _copy_tables(session: LedgerSession, location: str, *, live: bool) -> None:
    """Copy a ledger into a new one, in either kind of database."""
    source = session.database
    with new_log(location, live=live) as log, source.reading():
        for page in session.log.pages():
            log.database.insert_entries(page)
        for table in filter(source.has_table, erasable_tables()):
            for row in source.stream(f"SELECT * FROM {table}"):
                log.database.query(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        create_tables(LedgerSession(log, session.clock))


def write_output(path: Path, content: bytes) -> None:
    _refuse_to_overwrite(path)
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe or a device
        path.write_bytes(content)  # never a ledger
        return
    with new_file(path, replace=True, private=False) as draft:
        draft.write_bytes(content)
