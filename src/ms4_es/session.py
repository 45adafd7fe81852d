"""An open ledger, with the operator and the clock that the edge gave it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from ms4_es.access.roles import Caller
from ms4_es.domain.case import Case
from ms4_es.domain.dates import read_when
from ms4_es.domain.entry import AnyEntry, Channel
from ms4_es.domain.values import read_name
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import When, Zone, instant_of, zone_named
from ms4_es.errors import Damaged, NotFound, Problem, Refused
from ms4_es.store.codec import decode
from ms4_es.store.log import Log
from ms4_es.store.lookups import recorded_times
from ms4_es.store.side_tables.blobs import Blobs
from ms4_es.store.side_tables.controls import controls_in_force

if TYPE_CHECKING:  # the packs are slow to load, and `verify` needs none
    from ms4_es.law.ordinance.town import Town

Clock = Callable[[], datetime]
AsOf = When | str | None
KnownAt = int | When | str | None


class LedgerSession:
    def __init__(self, log: Log, clock: Clock, operator: str, channel: Channel = "record") -> None:
        self.log = log
        self.database = log.database
        self.blobs = Blobs(log.database)
        self.clock = clock
        self.operator = operator
        self.channel = channel
        self.caller = Caller()
        self._towns: tuple[list[bytes], dict[str, Town]] = ([], {})

    @property
    def strict(self) -> bool:
        """Whether the checks that came after the first release stop an act: on a web form, and under controls."""
        return self.caller.on_a_form or controls_in_force(self.database) is not None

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
            raise Damaged(f"entry {number} is missing; run `ms4 verify`")
        raise NotFound(f"there is no entry {number}; the ledger has entries 1 to {self.log.head()}")

    def case(self, case_id: str, known_at: KnownAt = None) -> tuple[Case, Town, int]:
        """A case as it was known, its town as it was known, and the last entry known."""
        head = self.log.head()
        case = self.log.case(named("case", case_id), head)
        if case is None:
            raise NotFound(f"there is no case {quoted(case_id)}; {self.case_hint(case_id)}")
        position = self.position(known_at, self.town(case.town, head).zone)
        if position < case.entries[0].entry:
            first = case.entries[0]
            known = f"entry {first.transaction[1]}, recorded on {first.recorded_at[:10]} (UTC)"
            raise NotFound(f"case {case.id} was not known until {known}; ask at a later --known-at")
        if position < case.entries[-1].entry:
            case = Case([entry for entry in case.entries if entry.entry <= position])
        return case, self.town(case.town, position), position

    def case_hint(self, case_id: str) -> str:
        return (
            f"{suggestion(case_id, self.log.case_ids(self.log.head())[-5000:], most=0)} (`ms4 report cases` lists them)"
        )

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

    def time_for(self, word: str, id: str | None) -> When | str:
        """What "now" or "today" means for a fact. A retry under the same id keeps the first attempt's time."""
        with self.database.reading():
            first = self.log.with_ids([id]).get(id) if id and id.isprintable() else None
            return first.fact.at if first else self.when(word, "at")

    def is_forecast(self, as_of: When, town: str | None = None) -> bool:
        """Whether a time is still to come. Answers never hold this, since it changes with the clock."""
        with self.database.reading():
            zone = self.town(town, self.log.head()).zone if town else self.home_zone()
        return zone.through(as_of) > instant_of(self.clock())

    def next_recorded_at(self) -> str:
        """Recording times never decrease, even if the clock does."""
        return recorded_times.next_recorded_at(self.log, self.clock())


def named(field: str, value: object) -> str:
    try:
        if name := read_name(value):
            return name
        raise ValueError("it is empty; give one")
    except ValueError as error:
        raise Refused([Problem("", field, str(error))]) from None
