"""An entry's bytes: one line of ASCII JSON. The same bytes are stored, hashed and exported."""

import re
from collections.abc import Callable, Sequence
from typing import Any, cast

from eventsourcing.persistence import Mapper, StoredEvent
from msgspec import DecodeError
from msgspec.json import Decoder
from msgspec.structs import asdict

from ms4_es.domain.answer import compact_ascii
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.errors import Damaged, LedgerError
from ms4_es.store.database import StoredEntry
from ms4_es.store.merkle import leaf_hash
from ms4_es.store.schema import FORMAT, newer_format

NO_PREVIOUS = bytes(32)
_OPTIONAL = ("replaces", "override", "estimated", "resolved", "moved_from", "part_of")
_UNREADABLE = (DecodeError, UnicodeError, TypeError, RecursionError)
_HEAD = re.compile(rb'\{"format":(\d{1,9}),"entry":(\d{1,18}),"type":"(\w+)"')


def topic_of(type_name: str) -> str:
    return f"{type_name}.1"  # a type keeps its topic while new fields are all that change


def encode(entry: AnyEntry, previous: bytes) -> bytes:
    """The keys' order is part of the format: `verifying.chain` reads the envelope without parsing the rest."""
    data: dict[str, Any] = {
        "format": FORMAT,
        "entry": entry.entry,
        "type": entry.type,
        "transaction": entry.transaction,
        "version": entry.version,
        "recorded_at": entry.recorded_at,
        "previous": previous.hex(),
        "town": entry.town,
        "case": entry.case,
        "id": entry.id,
        **({"stream": entry.stream} if entry.stream else {}),
        "operator": entry.operator,
        "channel": entry.channel,
    }
    for name in _OPTIONAL:
        if value := getattr(entry, name):
            data[name] = value
    if entry.authority:
        data["authority"] = {name: value for name, value in asdict(entry.authority).items() if value is not None}
    data["fact"] = {name: value for name, value in asdict(entry.fact).items() if value is not None}
    return compact_ascii(data)


def decode(line: bytes) -> AnyEntry:
    head = _HEAD.match(line) if isinstance(line, bytes) else None
    if head is None:
        raise Damaged("an entry is not in the stored format", code="unreadable_entry")
    if int(head[1]) > FORMAT:
        raise newer_format(f"entry {int(head[2])}", int(head[1]))
    try:
        return _READERS[topic_of(head[3].decode())](line)
    except _UNREADABLE as error:
        raise Damaged(f"entry {int(head[2])} can't be read ({error})", code="unreadable_entry") from None


def decode_all(rows: Sequence[tuple[str, bytes]]) -> list[AnyEntry]:
    """Topics and their lines. It goes by the topics, which `verifying.chain` checks against the lines."""
    try:
        return [_READERS[topic](line) for topic, line in rows]
    except (*_UNREADABLE, LedgerError):
        return [decode(line) for _, line in rows]  # for its better error


class _Readers(dict[str, Callable[[bytes], AnyEntry]]):
    """A validating decoder for each topic, built on first use."""

    def __missing__(self, topic: str) -> Callable[[bytes], AnyEntry]:
        name = str(topic).partition(".")[0]
        if name not in EVENT_TYPES or topic != topic_of(name):
            raise LedgerError(f"an entry has the unknown type {name[:60]}; upgrade ms4-es", code="unreadable_entry")
        self[topic] = Decoder(cast(Any, Entry)[EVENT_TYPES[name]]).decode
        return self[topic]


_READERS = _Readers()


class EntryMapper(Mapper[str]):
    """Replaces the library's mapper, which skips validation. It chains each entry that it stores to the one before."""

    def __init__(self, previous: bytes = NO_PREVIOUS) -> None:
        self.previous = previous

    def to_stored_event(self, domain_event: Any) -> StoredEntry:
        entry: AnyEntry = domain_event
        line = encode(entry, self.previous)
        self.previous = leaf_hash(line)
        return StoredEntry(
            entry.originator_id, entry.version, topic_of(entry.type), line, entry.entry, entry.id, self.previous
        )

    def to_domain_event(self, stored_event: StoredEvent) -> AnyEntry:
        return decode(stored_event.state)
