"""Exports, and ledgers made from them.

An export is the log, a line an entry. Its companion is a zip that holds the leaf hashes, the confidential values and
the attachments.
"""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from ms4_es.errors import Damaged, LedgerError, NotFound, Unavailable
from ms4_es.files import first_bytes, open_file
from ms4_es.store.atomic_files import new_file
from ms4_es.store.database import is_url
from ms4_es.store.log import PAGE, Log
from ms4_es.store.lookups.own_entries import digest_in, purges
from ms4_es.store.merkle import SIZE
from ms4_es.store.opening import new_log, open_log
from ms4_es.store.side_tables.blobs import Blobs, Secret
from ms4_es.store.verifying.checking import check_log
from ms4_es.store.verifying.integrity import BrokenEntry, LogRow, Walk

LINE_LIMIT = 4 * 2**20
ATTACHMENT_LIMIT = 100 * 2**20
_UNREADABLE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, ValueError, OSError)


def companion_of(export: Path) -> Path:
    return export.with_name(export.name + ".companion.zip")


def is_export(location: str) -> bool:
    return not is_url(location) and first_bytes(Path(location)).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")


def export(log: Log, path: Path, *, confidential: bool = True) -> bytes:
    """Writes both files up to the present head, and returns the leaf hashes. A damaged log is not passed on."""
    blobs, head = Blobs(log.database), log.head()
    leaves = check_log(log, head)
    kept = [secret._asdict() | {"salt": secret.salt.hex()} for secret in blobs.secrets() if confidential]
    purged = {number for number, purge in purges(log.database).items() if purge.entry <= head}
    digests = sorted(
        {digest_in(entry) or "" for entry in log.of_type("EvidenceAttached", head) if entry.entry not in purged}
    )
    with new_file(path, replace=True) as draft, new_file(companion_of(path), replace=True) as zipped:
        with draft.open("wb") as lines:
            lines.writelines(line + b"\n" for line in log.lines(0, head))
        with zipfile.ZipFile(zipped, "w") as companion:
            companion.writestr(zipfile.ZipInfo("leaves"), leaves)
            companion.writestr(zipfile.ZipInfo("confidential.jsonl"), "".join(json.dumps(each) + "\n" for each in kept))
            for digest in digests:
                if (content := blobs.file(digest)) is None:
                    raise Unavailable("a file was purged during the export; run it again")
                companion.writestr(zipfile.ZipInfo(f"attachments/{digest}"), content)
    return leaves


def load(source: Path, log: Log, *, need_attachments: bool) -> bool:
    """Fills an empty log from an export, checking each line. Says whether the companion was there."""
    if not source.is_file():
        raise NotFound(f"there is no export at {source}; check the path")
    if not is_export(str(source)):
        raise LedgerError(f"{source} is not an export; make one with `ms4 export`")
    with ExitStack() as stack:
        companion = _Companion(companion_of(source), stack) if companion_of(source).exists() else None
        rows = Walk().over(_lines(stack.enter_context(open_file(source))))
        rows = companion.matching(rows) if companion else rows
        while page := [*islice(rows, PAGE)]:
            _check_ids(log, page)
            log.database.insert_entries(page)
        purged = purges(log.database)
        attached = [entry for entry in log.of_type("EvidenceAttached", log.head()) if entry.entry not in purged]
        if companion:
            for digest in dict.fromkeys(map(digest_in, attached)):
                companion.give_file(digest or "", Blobs(log.database))
            companion.give_secrets(Blobs(log.database))
        elif attached and need_attachments:
            raise NotFound(
                f"entry {attached[0].entry} has an attachment; put {companion_of(source).name} beside the export"
            )
        return companion is not None


@contextmanager
def opened_export(path: Path) -> Iterator[Log]:
    """An export as a read-only log, through a temporary copy."""
    with tempfile.TemporaryDirectory() as folder:
        copy = str(Path(folder, "export.ms4"))
        with new_log(copy, live=False) as log:
            whole = load(path, log, need_attachments=False)
        log = open_log(copy, read_only=True)
        log.has_blobs, log.database.label = whole, f"the export {path}"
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
        with self._reading():
            self.zip = stack.enter_context(zipfile.ZipFile(stack.enter_context(open_file(path))))
            self.leaves = stack.enter_context(self.zip.open("leaves"))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (*_UNREADABLE, KeyError, TypeError, AttributeError) as error:
            raise Damaged(f"{self.path} is damaged ({error}); copy it again, or ask for a new export") from None

    def matching(self, rows: Iterator[LogRow]) -> Iterator[LogRow]:
        number = 0
        for row in rows:
            number = row[4]
            with self._reading():
                leaf = self.leaves.read(SIZE)
            if leaf != row[6]:
                how = "was changed: the companion file holds another hash for it"
                raise BrokenEntry(number, how if leaf else "was inserted: the companion file ends before it")
            yield row
        with self._reading():
            more = self.leaves.read(1)
        if more:
            raise BrokenEntry(number + 1, "was removed: the companion file has a hash for it")

    def give_file(self, digest: str, blobs: Blobs) -> None:
        """The content is filed under its own hash, so `check_log` reports one that is missing or changed."""
        with self._reading():
            name = f"attachments/{digest}"
            content = self.zip.open(name).read(ATTACHMENT_LIMIT + 1) if name in self.zip.NameToInfo else None
        if content is not None:
            blobs.keep_file(content)

    def give_secrets(self, blobs: Blobs) -> None:
        sealed: dict[str, Secret] = {}
        with self._reading(), self.zip.open("confidential.jsonl") as file:
            while line := file.readline(LINE_LIMIT):
                item = json.loads(line)
                secret = Secret(str(item["commitment"]), bytes.fromhex(item["salt"]), item["value"])
                if not secret.is_sound:
                    raise ValueError("a confidential value was changed")
                sealed[secret.commitment] = secret
        blobs.keep_secrets(sealed.values())
