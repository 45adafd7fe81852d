"""Exports, and ledgers made from them.

An export is the log, a line an entry. Its companion is a zip that holds the leaf hashes and the attachments. The
confidential values are in a third file, so that the first two can go to an auditor.
"""

import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import IO

from ms4_es.errors import Damaged, LedgerError, NotFound
from ms4_es.files import first_bytes, open_file
from ms4_es.store.atomic_files import new_file
from ms4_es.store.database import is_url
from ms4_es.store.log import PAGE, Log
from ms4_es.store.lookups.own_entries import bank_files, digest_in, purges
from ms4_es.store.merkle import SIZE
from ms4_es.store.opening import new_log, open_log
from ms4_es.store.side_tables.blobs import Blobs, Secret
from ms4_es.store.verifying.chain import BrokenEntry, LogRow, Walk
from ms4_es.store.verifying.checking import check_log

LINE_LIMIT = 4 * 2**20
ATTACHMENT_LIMIT = 100 * 2**20
_CHECKSUM = "confidential.sha256"  # in the companion, to tie the third file to this export
_UNREADABLE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, ValueError, OSError)


def companion_of(export: Path) -> Path:
    return export.with_name(export.name + ".companion.zip")


def confidential_of(export: Path) -> Path:
    return export.with_name(export.name + ".confidential")


def is_export(location: str) -> bool:
    return not is_url(location) and first_bytes(Path(location)).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")


def export(log: Log, path: Path, *, confidential: bool = True) -> bytes:
    """Write the files up to the present head, and return the leaf hashes. A damaged log is not exported."""
    while True:
        with suppress(_PurgedMeanwhile):
            return _export(log, path, confidential)


class _PurgedMeanwhile(Exception):
    """The export lacks the entry that records a purge, so it must start again from the new head."""


def _export(log: Log, path: Path, confidential: bool) -> bytes:
    blobs, head = Blobs(log.database), log.head()
    leaves = check_log(log, head)
    secrets = [secret._asdict() | {"salt": secret.salt.hex()} for secret in blobs.secrets() if confidential]
    values = "".join(json.dumps(secret) + "\n" for secret in secrets).encode()
    with ExitStack() as drafts:
        with drafts.enter_context(new_file(path, replace=True)).open("wb") as lines:  # never a ledger
            lines.writelines(line + b"\n" for line in log.lines(0, head))
        with zipfile.ZipFile(drafts.enter_context(new_file(companion_of(path), replace=True)), "w") as companion:
            companion.writestr(zipfile.ZipInfo("leaves"), leaves)
            companion.writestr(zipfile.ZipInfo(_CHECKSUM), sha256(values).hexdigest())
            for digest in sorted({*_files(log, head).values()}):
                if (content := blobs.file(digest)) is not None:
                    companion.writestr(zipfile.ZipInfo(f"attachments/{digest}"), content)
        if any(purge.entry > head for purge in purges(log.database).values()):
            raise _PurgedMeanwhile
        if confidential:
            draft = drafts.enter_context(new_file(confidential_of(path), replace=True))
            draft.write_bytes(values)
    if not confidential:
        confidential_of(path).unlink(missing_ok=True)  # it belonged to the export that this one replaced
    return leaves


def _files(log: Log, head: int) -> dict[int, str]:
    return _unpurged(log, "EvidenceAttached", head) | bank_files(log.database, head)


def _unpurged(log: Log, type_name: str, head: int) -> dict[int, str]:
    """The hash of each attachment or confidential value that was not purged, by the entry that names it."""
    purged = purges(log.database)
    entries = (entry for entry in log.of_type(type_name, head) if entry.entry not in purged)
    return {entry.entry: digest for entry in entries if (digest := digest_in(entry))}


class ConfidentialMissing(NotFound):
    """A restore would lose complainants' names."""

    code = "confidential_missing"


def load(source: Path, log: Log, *, restoring: bool, confidential: bool = True) -> bool:
    """Fill an empty log from an export, checking each line. Return whether the companion was there.

    When `restoring`, a missing file is an error if anything would be lost without it.
    """
    if not source.is_file():
        raise NotFound(f"there is no export at {source}; check the path")
    if not is_export(str(source)):
        raise LedgerError(f"{source} is not an export; name the JSON Lines file that an export wrote")
    blobs = Blobs(log.database)
    with ExitStack() as stack:
        companion = _Companion(companion_of(source), stack) if companion_of(source).exists() else None
        rows = Walk().over(_lines(stack.enter_context(open_file(source))))
        rows = companion.matching(rows) if companion else rows
        while page := [*islice(rows, PAGE)]:
            _check_ids(log, page)
            log.database.insert_entries(page)
        attached = _files(log, log.head())
        if companion:
            for digest in dict.fromkeys(attached.values()):
                companion.load_file(digest, blobs)
        elif attached and restoring:
            name = companion_of(source).name
            raise NotFound(f"entry {min(attached)} has an attachment; put {name} beside the export")
        missing = confidential and not _load_secrets(source, companion, blobs, restoring)
        if missing and restoring and (named := _unpurged(log, "ComplaintReceived", log.head())):
            raise ConfidentialMissing(
                f"entry {min(named)} has a complainant's name, which would be lost; put "
                f"{confidential_of(source).name} beside the export, or choose to restore without the names"
            )
        return companion is not None


def _load_secrets(source: Path, companion: "_Companion | None", blobs: Blobs, restoring: bool) -> bool:
    """Return whether the export has its confidential values. An export in an older format has them in its companion."""
    path = confidential_of(source)
    if companion and (content := companion.read("confidential.jsonl")) is not None:
        path = companion.path
    elif path.exists() and (restoring or os.access(path, os.R_OK)):
        with open_file(path) as file:
            content = file.read(ATTACHMENT_LIMIT)
        if companion and companion.read(_CHECKSUM) != sha256(content).hexdigest().encode():
            raise Damaged(f"{path} was changed, or belongs to another export; copy it again, or move it away")
    else:
        return False
    secrets: dict[str, Secret] = {}
    with _reading(path):
        for item in map(json.loads, content.splitlines()):
            secret = Secret(str(item["commitment"]), bytes.fromhex(item["salt"]), item["value"])
            if not secret.is_sound:
                raise ValueError("a confidential value was changed")
            secrets[secret.commitment] = secret
    blobs.keep_secrets(secrets.values())
    return True


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, KeyError, TypeError, AttributeError) as error:
        raise Damaged(f"{path} is damaged ({error}); copy it again, or ask for a new export") from None


@contextmanager
def opened_export(path: Path) -> Iterator[Log]:
    """Open an export as a read-only log, through a temporary copy."""
    with tempfile.TemporaryDirectory() as folder:
        copy = str(Path(folder, "export.ms4"))
        with new_log(copy, live=False) as log:
            has_companion = load(path, log, restoring=False)
        log = open_log(copy, read_only=True)
        log.has_blobs, log.database.label = has_companion, f"the export {path}"
        yield log


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    number = 0
    while line := file.readline(LINE_LIMIT):
        number += 1
        if line.endswith(b"\r\n") or line.startswith(b"\xef\xbb\xbf"):
            raise BrokenEntry(number, "was changed: the file was saved again as Windows text, so copy it as binary")
        if not line.endswith(b"}\n") and (file.read(1) or not line.endswith(b"}")):
            raise BrokenEntry(number, "was changed or inserted: its line is cut short, or too long")
        yield line.removesuffix(b"\n")


def _check_ids(log: Log, page: list[LogRow]) -> None:
    taken = {*log.with_ids(row[5] for row in page if "\0" not in row[5])}
    for row in page:
        if row[5] in taken or "\0" in row[0] + row[5]:
            raise BrokenEntry(row[4], "was changed or inserted: its id is another entry's, or is not text")
        taken.add(row[5])


class _Companion:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        with _reading(self.path):
            self.zip = stack.enter_context(zipfile.ZipFile(stack.enter_context(open_file(path))))
            self.leaves = stack.enter_context(self.zip.open("leaves"))

    def matching(self, rows: Iterator[LogRow]) -> Iterator[LogRow]:
        number = 0
        for row in rows:
            number = row[4]
            with _reading(self.path):
                leaf = self.leaves.read(SIZE)
            if leaf != row[6]:
                how = "was changed: the companion file holds another hash for it"
                raise BrokenEntry(number, how if leaf else "was inserted: the companion file ends before it")
            yield row
        with _reading(self.path):
            more = self.leaves.read(1)
        if more:
            raise BrokenEntry(number + 1, "was removed: the companion file has a hash for it")

    def read(self, name: str) -> bytes | None:
        with _reading(self.path):
            return self.zip.open(name).read(ATTACHMENT_LIMIT + 1) if name in self.zip.NameToInfo else None

    def load_file(self, digest: str, blobs: Blobs) -> None:
        """The content is filed under its actual hash, so `check_log` reports a file that is missing or changed."""
        if (content := self.read(f"attachments/{digest}")) is not None:
            blobs.keep_file(content)
