"""Walks a log's lines in order, and names the first entry that was changed, removed, inserted or reordered."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from hashlib import sha256

from ms4_es.domain.entry import CASE_STREAM, stream_of
from ms4_es.domain.zone import FIRST_YEAR
from ms4_es.errors import Damaged
from ms4_es.store.codec import NO_PREVIOUS, topic_of
from ms4_es.store.merkle import leaf_hash
from ms4_es.store.schema import FORMAT, newer_format

_TEXT = r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"'
_ENVELOPE = re.compile(
    r'\{"format":[123],"entry":(\d{1,18}+),"type":"(\w++)","transaction":\[(\d{1,18}+,\d{1,18}+)\],'
    r'"version":(\d{1,18}+),"recorded_at":"(.{26}Z)","previous":"(.{64})",'
    rf'"town":(?:null|"(\w++)"),"case":(?:null|{_TEXT}),"id":{_TEXT},(?:"stream":{_TEXT},)?+',
    re.ASCII | re.DOTALL,
)
# A row of the log, in the order of `LOG_COLUMNS`: stream, version, topic, bytes, entry number, id and leaf hash.
LogRow = tuple[str, int, str, bytes, int, str, bytes]


class BrokenEntry(Damaged):
    def __init__(self, entry: int, fault: str) -> None:
        super().__init__(entry, fault)
        self.entry = entry

    def __str__(self) -> str:
        return f"entry {self.entry} {self.args[1]}; compare it with a backup, an earlier export or a checkpoint"


class Walk:
    """Checks that lines link to one another. Given the line `before` them, they may start in the middle of a log."""

    def __init__(self, before: bytes = b"") -> None:
        self.before = before
        self.assumed: dict[str, int] = {}  # each stream's version before these lines
        self.versions: dict[str, int] = {}  # and after them

    def over(self, lines: Iterable[bytes], *, to_the_end: bool = True) -> Iterator[LogRow]:
        """Yields the row that each line must be stored as."""
        number, previous, recorded, within, closes = 0, NO_PREVIOUS.hex(), "", "", 0
        if found := _ENVELOPE.match(self.before.decode("latin-1")):
            number, previous, recorded, within = int(found[1]), leaf_hash(self.before).hex(), found[5], found[3]
            closes = int(within.partition(",")[2])
        versions, assumed, topics = self.versions, self.assumed, cache(topic_of)
        for line in lines:
            number += 1
            found = _ENVELOPE.match(line.decode("latin-1"))
            if found is None:
                raise _unreadable(number, line)
            claimed, kind, transaction, version, recorded_at, link, town, case, name, named_stream = found.groups()
            if int(claimed) != number:
                how = "was removed or moved" if int(claimed) > number else "was displaced by one inserted or moved"
                raise BrokenEntry(number, f"{how}: entry {claimed} stands in its place")
            if link != previous:
                raise BrokenEntry(max(1, number - 1), f"was changed: entry {number} holds another hash for it")
            if number > closes:
                closes = max(number, int(transaction.partition(",")[2]))
                within = f"{number},{closes}"
            if transaction != within:
                raise BrokenEntry(number, "was changed: it does not fit its transaction")
            if recorded_at != recorded:
                recorded = _later_time(number, recorded_at, "" if kind == "ClockCorrected" else recorded)
            if (kind == "LedgerCreated") != (number == 1):
                raise BrokenEntry(number, "is out of place: a ledger is created once, by its first entry")
            if "\\" in name or (case and "\\" in case):
                name, case = _unescaped(number, name), case and _unescaped(number, case)
            stream = CASE_STREAM + case if case is not None else stream_of(town, None)
            if named_stream:
                stream = _unescaped(number, named_stream) if "\\" in named_stream else named_stream
            if stream not in versions:
                versions[stream] = assumed[stream] = int(version) - 1 if self.before else 0
            versions[stream] = expected = versions[stream] + 1
            if int(version) != expected:
                raise BrokenEntry(number, f"was changed: it is version {version} of {stream}, where {expected} is due")
            leaf = sha256(b"\x00" + line).digest()
            previous = leaf.hex()
            yield stream, expected, topics(kind), line, number, name, leaf
        if to_the_end and number < max(1, closes):
            raise BrokenEntry(number + 1, "was removed: the log ends before it, inside a transaction")


def _later_time(number: int, recorded_at: str, before: str) -> str:
    try:
        if datetime.fromisoformat(recorded_at).year >= FIRST_YEAR and recorded_at > before:
            return recorded_at
    except ValueError:
        pass
    raise BrokenEntry(number, "was changed: its time of recording is no time, or is before the last entry's")


def _unreadable(number: int, line: bytes) -> Exception:
    stated = re.match(rb'\{"format": ?(\d{1,9})', line)
    if stated and int(stated[1]) > FORMAT:
        return newer_format(f"entry {number}", int(stated[1]))
    return BrokenEntry(number, "was changed or inserted: it is not in the stored format")


def _unescaped(number: int, text: str) -> str:
    try:
        value: str = json.loads(f'"{text}"')
        value.encode()
    except ValueError:
        raise BrokenEntry(number, "was changed: it is not valid JSON") from None
    return value
