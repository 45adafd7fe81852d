"""The entries about the ledger itself. They are few, and an index finds them."""

from typing import TypeVar, cast

from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import LEDGER_STREAM, AnyEntry, Entry
from ms4_es.domain.events import BankReconciled, ContentPurged, Event, EvidenceAttached
from ms4_es.domain.events.books import BANKS
from ms4_es.store.codec import decode, topic_of
from ms4_es.store.database import Database
from ms4_es.store.lookups.streams import streams_under

E = TypeVar("E", bound=Event)


def own_entries(database: Database, kind: type[E]) -> list[Entry[E]]:
    sql = "SELECT state FROM stored_events WHERE originator_id = ? AND topic = ? ORDER BY originator_version"
    return [cast(Entry[E], decode(line)) for (line,) in database.query(sql, [LEDGER_STREAM, topic_of(kind.__name__)])]


def own_entry_numbers(database: Database, kind: type[Event]) -> list[int]:
    sql = "SELECT notification_id FROM stored_events WHERE originator_id = ? AND topic = ? ORDER BY originator_version"
    return [number for (number,) in database.query(sql, [LEDGER_STREAM, topic_of(kind.__name__)])]


def next_own_version(database: Database) -> int:
    sql = "SELECT MAX(originator_version) FROM stored_events WHERE originator_id = ?"
    return int(database.query(sql, [LEDGER_STREAM])[0][0] or 0) + 1


def purges(database: Database) -> dict[int, Entry[ContentPurged]]:
    """Each purged entry's number, with the entry that records the purge. A purge holds at every `known_at`."""
    return {entry.fact.entry: entry for entry in own_entries(database, ContentPurged)}


def bank_files(database: Database, known_at: int) -> dict[int, str]:
    """The hash of each signed reconciliation's file, by its entry. Such a file is never purged."""
    entries = (entry for stream in streams_under(database, BANKS, known_at).values() for entry in stream)
    return {entry.entry: entry.fact.sha256 for entry in entries if type(entry.fact) is BankReconciled}


def digest_in(entry: AnyEntry) -> str | None:
    """The hash of what the entry keeps beside the log: an attachment or a confidential value."""
    return entry.fact.sha256 if type(entry.fact) is EvidenceAttached else getattr(entry.fact, CONFIDENTIAL_FIELD, None)
