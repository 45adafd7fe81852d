"""Checks a stored log: each row against its bytes, and the attachments and confidential values that it names."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from hashlib import sha256
from itertools import chain, tee
from typing import NamedTuple

from ms4_es.domain.events import BankReconciled, EvidenceAttached
from ms4_es.errors import LedgerError
from ms4_es.store.codec import decode, topic_of
from ms4_es.store.log import Log
from ms4_es.store.lookups.own_entries import digest_in, purges
from ms4_es.store.merkle import SIZE
from ms4_es.store.side_tables.blobs import Blobs
from ms4_es.store.verifying.chain import BrokenEntry, Walk

PART = 10_000  # entries


class Part(NamedTuple):
    leaves: bytes
    assumed: dict[str, int]
    versions: dict[str, int]


Runner = Callable[[Sequence[Callable[[], Part]]], Iterable[Part]]


def check_log(log: Log, through: int, *, log_only: bool = False, run_all: Runner | None = None) -> bytes:
    """Returns the leaf hashes, joined. `run_all` may check its parts side by side."""
    blobs = _BlobCheck(Blobs(log.database)) if log.has_blobs and not log_only else None
    if run_all and through > PART and not log.database.in_transaction:
        jobs = [
            partial(_check_in_one_read, log, blobs, after, after + PART, through) for after in range(0, through, PART)
        ]
        if (leaves := _joined(run_all(jobs))) and len(leaves) == through * SIZE:
            return leaves
    return _check_part(log, blobs, 0, through, through).leaves  # in one pass, which names the first fault


def _joined(parts: Iterable[Part]) -> bytes | None:
    """None if any part has a fault, or does not follow on from those before it."""
    leaves = bytearray()
    versions: dict[str, int] = {}
    try:
        for part in parts:
            if any(versions.get(stream, 0) != version for stream, version in part.assumed.items()):
                return None
            versions |= part.versions
            leaves += part.leaves
    except LedgerError:
        return None
    return bytes(leaves)


def _check_in_one_read(log: Log, blobs: "_BlobCheck | None", after: int, through: int, head: int) -> Part:
    """Use one connection, since a new one parses the whole schema again."""
    with log.database.reading():
        return _check_part(log, blobs, after, through, head)


def _check_part(log: Log, blobs: "_BlobCheck | None", after: int, through: int, head: int) -> Part:
    before = next(log.lines(after - 1, after), b"") if after else b""
    walk, leaves = Walk(before if type(before) is bytes else b""), bytearray()
    rows, copies = tee(chain.from_iterable(log.pages(after or -(2**62), min(through, head))))
    lines = (row[3] if type(row[3]) is bytes else b"" for row in copies)
    watched = blobs.topics if blobs else ()
    for expected, row in zip(walk.over(lines, to_the_end=through >= head), rows, strict=True):
        if expected != row:
            changed = expected[6] != row[6]
            fault = "its bytes do not match their hash" if changed else "it is filed under another number, case or id"
            raise BrokenEntry(expected[4], f"was changed: {fault}")
        leaves += row[6]
        if row[2] in watched and blobs:
            blobs.check(row[3])
    return Part(bytes(leaves), walk.assumed, walk.versions)


class _BlobCheck:
    def __init__(self, blobs: Blobs) -> None:
        self.blobs = blobs
        self.purged: set[int] = set()
        self.altered = {secret.commitment for secret in blobs.secrets() if not secret.is_sound}
        self.topics = {topic_of("EvidenceAttached"), *([topic_of("ComplaintReceived")] if self.altered else [])}
        self.topics.add(topic_of("BankReconciled"))

    def check(self, line: bytes) -> None:
        """A confidential value may be withheld, but not altered. An attachment must be there, unless it was purged."""
        entry = decode(line)
        if digest_in(entry) in self.altered:
            raise BrokenEntry(entry.entry, "has a confidential value that was changed")
        if isinstance(fact := entry.fact, EvidenceAttached | BankReconciled):
            content = self.blobs.file(fact.sha256)
            if content is None and self._is_purged(entry.entry):
                return
            if type(content) is not bytes or sha256(content).hexdigest() != fact.sha256:
                fault = "removed or replaced" if content is None else "changed"
                raise BrokenEntry(entry.entry, f"has an attachment, {fact.filename}, that was {fault}")

    def _is_purged(self, number: int) -> bool:
        """Read the purges again, since one may have been recorded after this check began."""
        if number not in self.purged:
            self.purged = {*purges(self.blobs.database)}
        return number in self.purged
