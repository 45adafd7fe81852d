"""Small questions that pages and commands ask: about towns, single entries and the entries of a town's books."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from ms4_es.domain.case import Case, voids_in
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events import ContentPurged, EntryVoided
from ms4_es.domain.zone import Zone, instant_of
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.town import Town
from ms4_es.session import AsOf, KnownAt, LedgerSession, named
from ms4_es.store.lookups.own_entries import digest_in, purges
from ms4_es.store.lookups.streams import stream_entries


@dataclass(frozen=True, slots=True)
class EntryDetails:
    entry: AnyEntry
    zone: Zone
    void: Entry[EntryVoided] | None
    purge: Entry[ContentPurged] | None
    purgeable: bool

    @property
    def recorded_at(self) -> datetime:
        return datetime.fromisoformat(self.entry.recorded_at).astimezone(self.zone.info)


def town_names(session: LedgerSession) -> dict[str, str]:
    with session.database.reading():
        return {name: town.adoptions[-1].pack.name for name, town in session.towns(session.log.head()).items()}


def packs_today(session: LedgerSession) -> dict[str, Pack]:
    with session.database.reading():
        now = instant_of(session.clock())
        return {name: town.pack_at(now) for name, town in session.towns(session.log.head()).items()}


def town(session: LedgerSession, name: str, known_at: KnownAt = None) -> Town:
    with session.database.reading():
        return session.town(name, session.position(known_at))


def town_at(session: LedgerSession, name: str, as_of: AsOf, known_at: KnownAt) -> tuple[Town, int]:
    """A town, and the instant that `as_of` means there."""
    found = town(session, name, known_at)
    return found, found.zone.through(session.as_of(as_of, found.zone))


def home_zone(session: LedgerSession) -> Zone:
    return session.home_zone()


def zone_of_case(session: LedgerSession, name: str) -> Zone:
    with session.database.reading():
        return session.case(name)[1].zone


def today_in(session: LedgerSession, name: str) -> date:
    return session.clock().astimezone(town(session, name).zone.info).date()


def find_case(session: LedgerSession, name: str) -> Case | None:
    with session.database.reading():
        return session.log.case(named("case", name), session.log.head())


def entry(session: LedgerSession, number: int) -> AnyEntry:
    with session.database.reading():
        return session.entry(number)


def entry_with_id(session: LedgerSession, *ids: str) -> AnyEntry | None:
    """The earliest entry that has one of these ids."""
    found = session.log.with_ids(id for id in ids if id.isprintable())
    return min(found.values(), key=lambda entry: entry.entry, default=None)


def entry_details(session: LedgerSession, number: int) -> EntryDetails:
    with session.database.reading():
        found, head = session.entry(number), session.log.head()
        zone = session.town(found.town, head).zone if found.town else session.home_zone()
        neighbors = stream_entries(session.database, found.originator_id, head) if found.town else []
        purge = purges(session.database).get(number)
    return EntryDetails(found, zone, voids_in(neighbors).get(number), purge, bool(digest_in(found)) and not purge)


def stream(session: LedgerSession, name: str) -> list[AnyEntry]:
    with session.database.reading():
        return stream_entries(session.database, name, session.log.head())


def stored_lines(session: LedgerSession, after: int, limit: int | None) -> Iterator[bytes]:
    return session.lines(after, limit)
