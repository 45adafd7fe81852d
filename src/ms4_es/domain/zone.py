"""Instants, days, and the time zone that links them.

An instant counts milliseconds since 1970, and a day is a date's ordinal. Recorded times are whole seconds, so the
last millisecond of a day stands for "the end of that day": after every time in it, and before the next midnight.
"""

import io
import struct
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import tzdata

Instant = int
Day = int
When = date | datetime

HOUR: Instant = 3_600_000
DAY: Instant = 24 * HOUR
_SECOND = timedelta(seconds=1)
FIRST_YEAR, LAST_YEAR = 1970, 2099
HORIZON: Instant = int(datetime(LAST_YEAR + 1, 1, 2, tzinfo=UTC).timestamp()) * 1000  # later than any accepted time


def instant_of(moment: datetime) -> Instant:
    return int(moment.timestamp()) * 1000


@cache
def day_named(stored: str) -> Day:
    return date.fromisoformat(stored).toordinal()


@lru_cache(maxsize=16_384)
def time_into_day(stored: str) -> int:
    """For "T10:00:00-05:00": what to add to `day * DAY`. Few differ, so it is quicker than parsing the whole."""
    return instant_of(datetime.fromisoformat(f"1970-01-02{stored}")) - date(1970, 1, 2).toordinal() * DAY


def read_stored(stored: str) -> When:
    return date.fromisoformat(stored) if len(stored) == 10 else datetime.fromisoformat(stored)


class Zone:
    """A town's time zone."""

    def __init__(self, name: str, info: ZoneInfo) -> None:
        self.name = name
        self.info = info
        self.start_of = cache(self._start_of)

    def _start_of(self, day: Day) -> Instant:
        return instant_of(datetime.fromordinal(day).replace(tzinfo=self.info))

    def end_of(self, day: Day) -> Instant:
        return self.start_of(day + 1) - 1

    def local(self, instant: Instant) -> datetime:
        return datetime.fromtimestamp(instant // 1000, self.info)

    def day_of(self, instant: Instant) -> Day:
        return datetime.fromtimestamp(instant // 1000, self.info).toordinal()

    def span(self, stored: str) -> tuple[Instant, Instant]:
        """The first and last instant that a stored date or time may mean."""
        day = day_named(stored[:10])
        if len(stored) == 10:
            return self.start_of(day), self.start_of(day + 1) - 1
        instant = day * DAY + time_into_day(stored[10:])
        return instant, instant

    def soonest(self, stored: str) -> Instant:
        """As `DatedFact.soonest`, for any stored date or time."""
        return self.span(stored)[0] + (len(stored) == 10)

    def read(self, stored: str) -> When:
        """A stored date, or a stored time in this zone."""
        when = read_stored(stored)
        return self.settle(when) if isinstance(when, datetime) else when

    def through(self, when: When) -> Instant:
        """The last instant that `when` includes: a date means through its end."""
        return instant_of(self.settle(when)) if isinstance(when, datetime) else self.end_of(when.toordinal())

    def settle(self, moment: datetime) -> datetime:
        """The same moment in this zone. A time with no offset is local, and is refused if that leaves it in doubt."""
        if moment.tzinfo is not None:
            return moment.astimezone(UTC).astimezone(self.info)
        first = datetime.combine(moment, moment.time(), self.info)
        if first.utcoffset() == self.info.utcoffset(moment.replace(fold=1 - moment.fold)):
            return first
        first, second = first.replace(fold=0), first.replace(fold=1)
        fault = "repeat" if first.timestamp() < second.timestamp() else "skip"
        raise ValueError(
            f"the clocks in {self.name} {fault} {moment:%Y-%m-%d %H:%M}; say which time is meant by adding its offset: "
            f"{first.isoformat()} or {second.isoformat()}"
        )

    def store(self, when: When) -> str:
        """The stored form: a date, or a local time to the second with its offset."""
        return self.settle(when).isoformat(timespec="seconds") if isinstance(when, datetime) else when.isoformat()


@cache
def zone_named(name: str) -> Zone:
    """The zone as the `tzdata` package has it today. A town's zone comes from its adoptions: see `adopted_zone`."""
    names = Path(tzdata.__file__).with_name("zones").read_text(encoding="ascii").split()
    # A stored pack may spell its zone with other capitals.
    spelled = name if name in names else next((known for known in names if known.lower() == name.lower()), None)
    if spelled is None:
        raise ValueError(f"{name!r} is no time zone; use a name such as America/New_York")
    with Path(tzdata.__file__).with_name("zoneinfo").joinpath(spelled).open("rb") as file:
        return Zone(spelled, ZoneInfo.from_file(file, key=spelled))


@cache
def write_out_offsets(name: str) -> Mapping[str, str]:
    """Each change of the zone's clocks: the first local time with the new offset, and its abbreviation."""
    info, day = zone_named(name).info, DAY // 1000

    def clock(second: int) -> tuple[timedelta | None, str | None]:
        moment = datetime.fromtimestamp(second, info)
        return moment.utcoffset(), moment.tzname()

    changes, current = [0], clock(0)
    for start in range(0, HORIZON // 1000, day):
        if (later := clock(start + day)) != current:
            current = later
            changes.append(start + bisect_left(range(start, start + day), True, key=lambda at: clock(at) == current))
    return {datetime.fromtimestamp(second, info).isoformat(): clock(second)[1] or "" for second in changes}


def adopted_zone(name: str, adoptions: Sequence[tuple[date, Mapping[str, str] | None]]) -> Zone:
    """A town's zone, from each adoption's effective date and offsets, in order of date.

    Each day takes its offset from the adoption in force on it. Adoptions that hold no offsets take those of the first
    one that does. If none does, the `tzdata` package answers.
    """
    stored = tuple((effective, tuple(offsets.items())) for effective, offsets in adoptions if offsets)
    return _spliced(name, stored) if stored else zone_named(name)


@lru_cache(maxsize=64)
def _spliced(name: str, adoptions: tuple[tuple[date, tuple[tuple[str, str], ...]], ...]) -> Zone:
    changes: dict[int, tuple[int, str]] = {}  # by the second from which they hold: the offset, and its abbreviation
    for effective, offsets in adoptions:
        moments = [(datetime.fromisoformat(written), abbreviation) for written, abbreviation in offsets]
        new = {int(at.timestamp()): ((at.utcoffset() or timedelta()) // _SECOND, text) for at, text in moments}
        if changes:
            start = Zone(name, _zone_info(name, changes)).start_of(effective.toordinal()) // 1000
            in_force = new[max((second for second in new if second <= start), default=min(new))]
            earlier = {second: clock for second, clock in changes.items() if second < start}
            new = earlier | {start: in_force} | {second: clock for second, clock in new.items() if second > start}
        changes = new
    return Zone(name, _zone_info(name, changes))


def _zone_info(name: str, changes: Mapping[int, tuple[int, str]]) -> ZoneInfo:
    """ZoneInfo is quick, but reads only the TZif format (RFC 8536), so the changes are packed into that."""
    clocks, records, abbreviations = [*dict.fromkeys(changes.values())], b"", b""
    for offset, abbreviation in clocks:
        records += struct.pack(">lBB", offset, 0, len(abbreviations))
        abbreviations += abbreviation.encode() + b"\0"
    header = struct.Struct(">5s15x6l")
    empty_version_1 = header.pack(b"TZif2", 0, 0, 0, 0, 0, 0)
    counts = header.pack(b"TZif2", 0, 0, 0, len(changes), len(clocks), len(abbreviations))
    transitions = struct.pack(f">{len(changes)}q", *changes) + bytes(map(clocks.index, changes.values()))
    content = empty_version_1 + counts + transitions + records + abbreviations + b"\n\n"
    return ZoneInfo.from_file(io.BytesIO(content), key=name)
