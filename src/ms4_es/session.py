"""An open ledger, with the clock and the actor that it was opened with."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from ms4_es.domain.case import Case
from ms4_es.domain.dates import read_when
from ms4_es.domain.entry import AnyEntry, Channel
from ms4_es.domain.values import is_blank, read_name, read_text
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import When, Zone, instant_of, zone_named
from ms4_es.errors import Damaged, NotFound, Problem, Refused
from ms4_es.store.codec import decode
from ms4_es.store.log import Log
from ms4_es.store.lookups import recorded_times
from ms4_es.store.side_tables.blobs import Blobs

if TYPE_CHECKING:  # the packs are slow to load, and `verify` needs none
    from ms4_es.law.ordinance.town import Town

Clock = Callable[[], datetime]
AsOf = When | str | None
KnownAt = int | When | str | None


@dataclass(frozen=True, slots=True)
class Actor:
    """Who is acting: an account that is signed in or named by a token, or else whoever runs the program."""

    name: str  # with no account, the name that entries bear
    channel: Channel = "record"  # it is stored with each entry, and no rule depends on it
    token: str | None = None
    signed_in: bool = False  # `name` is an account whose password the web application has checked


class LedgerSession:
    def __init__(self, log: Log, clock: Clock, actor: Actor | None = None) -> None:
        """A session with no actor only reads."""
        self.log = log
        self.database = log.database
        self.blobs = Blobs(log.database)
        self.clock = clock
        self.actor = actor
        self._towns: tuple[list[bytes], dict[str, Town]] = ([], {})

    def acting_as(self, actor: Actor | None) -> LedgerSession:
        session = copy(self)
        session.actor = actor
        return session

    def towns(self, known_at: int) -> dict[str, Town]:
        lines, (cached, towns) = self.log.town_lines(known_at), self._towns
        if lines != cached:
            from ms4_es.law.ordinance.town import towns_of

            self._towns = lines, (towns := towns_of(map(decode, lines)))
        return towns

    def town(self, name: str, known_at: int) -> Town:
        towns = self.towns(known_at)
        if found := towns.get(name.strip().lower()):
            return found
        raise NotFound(f"there is no town {quoted(name)}; {suggestion(name, towns)}")

    def home_zone(self) -> Zone:
        """The first town's zone, for times that belong to no one town."""
        return next((town.zone for town in self.towns(self.log.head()).values()), zone_named("UTC"))

    def entry(self, number: int) -> AnyEntry:
        if found := self.log.entry(number):
            return found
        if 0 < number <= self.log.head():
            raise Damaged(f"entry {number} is missing", code="unreadable_entry")
        raise NotFound(f"there is no entry {number}; the ledger has entries 1 to {self.log.head()}")

    def case(self, case_id: str, known_at: KnownAt = None) -> tuple[Case, Town, int]:
        """A case as it was known, its town as it was known, and the last entry known."""
        head = self.log.head()
        case = self.log.case(named("case", case_id), head)
        if case is None:
            raise NotFound(f"there is no case {quoted(case_id)}; {self.case_hint(case_id)}", code="unknown_case")
        position = self.position(known_at, self.town(case.town, head).zone)
        if position < case.entries[0].entry:
            first = case.entries[0]
            known = f"entry {first.transaction[1]}, recorded on {first.recorded_at[:10]} (UTC)"
            raise NotFound(
                f"case {case.id} was not known until {known}; ask what was known later", code="not_yet_known"
            )
        if position < case.entries[-1].entry:
            case = Case([entry for entry in case.entries if entry.entry <= position])
        return case, self.town(case.town, position), position

    def case_hint(self, case_id: str) -> str:
        return suggestion(case_id, self.log.case_ids(self.log.head())[-5000:], most=0)

    def position(self, known_at: KnownAt, zone: Zone | None = None) -> int:
        """The last entry known, rounded down to the end of a transaction."""
        head = self.log.head()
        if known_at is None:
            return head
        if isinstance(known_at, str) and known_at.strip().isdecimal() and len(known_at) < 19:
            known_at = int(known_at)
        if isinstance(known_at, int):
            first, last = self.entry(known_at).transaction if known_at else (1, 0)
            return known_at if known_at == last else first - 1
        zone = zone or self.home_zone()
        when = self.when(known_at, "known_at", zone)
        moment = when if isinstance(when, datetime) else datetime.combine(when, time.max, zone.info)
        return recorded_times.known_by(self.log, moment, head)

    def as_of(self, value: AsOf, zone: Zone | None = None) -> When:
        """Now by default, to the second. With no zone, a time stays as it is written, for each town to read."""
        when = self.when("now" if value is None else value, "as_of", zone)
        return when.replace(microsecond=0) if isinstance(when, datetime) else when

    def when(self, value: When | str, field: str, zone: Zone | None = None) -> When:
        try:
            if isinstance(value, str) and value.strip().lower() in ("now", "today"):
                now = self.clock().astimezone((zone or self.home_zone()).info)
                return now if value.strip().lower() == "now" else now.date()
            when = read_when(value)
            if isinstance(when, datetime):
                for town in self.towns(self.log.head()).values() if zone is None else ():
                    town.zone.settle(when)
                return zone.settle(when) if zone else when
        except ValueError as error:
            raise Refused([Problem("", field, str(error))]) from None
        return when

    def day(self, value: When | str | None, field: str) -> date | None:
        when = None if value is None else self.when(value, field)
        return when.date() if isinstance(when, datetime) else when

    def lines(self, after: int, limit: int | None) -> Iterator[bytes]:
        after = min(max(0, after), 2**61)
        return self.log.lines(after, after + (2**61 if limit is None else min(max(0, limit), 2**61)))

    def origin(self) -> str:
        """The ledger's identity, from its first entry."""
        return str(json.loads(next(self.log.lines(0, 1)))["fact"]["origin"])  # quicker than building its validator

    def is_forecast(self, as_of: When, town: str | None = None) -> bool:
        """Whether a time is still to come. Answers never hold this, since it changes with the clock."""
        with self.database.reading():
            zone = self.town(town, self.log.head()).zone if town else self.home_zone()
        return zone.through(as_of) > instant_of(self.clock())

    def next_recorded_at(self) -> str:
        """Recording times never decrease, even if the clock does."""
        return recorded_times.next_recorded_at(self.log, self.clock())


def reason_in(reason: str) -> str:
    try:
        if is_blank(reason):
            raise ValueError("it is empty; say why")
        return read_text(reason)
    except ValueError as error:
        raise Refused([Problem("", "reason", str(error))]) from None


def named(field: str, value: object) -> str:
    try:
        if name := read_name(value):
            return name
        raise ValueError("it is empty; give one")
    except ValueError as error:
        raise Refused([Problem("", field, str(error))]) from None
