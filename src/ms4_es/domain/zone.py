"""Instants, days, and the time zone that links them.

An instant counts milliseconds since 1970, and a day is a date's ordinal. Recorded times are whole seconds, so the
last millisecond of a day stands for "the end of that day": after every time in it, and before the next midnight.
"""

from datetime import UTC, date, datetime
from functools import cache, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import tzdata

Instant = int
Day = int
When = date | datetime

HOUR: Instant = 3_600_000
DAY: Instant = 24 * HOUR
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
    """Reads the `tzdata` package and never the machine's own tables, so that machines agree."""
    names = Path(tzdata.__file__).with_name("zones").read_text(encoding="ascii").split()
    # Where file names have no case, release 1 adopted a zone however it was capitalised.
    spelt = name if name in names else next((each for each in names if each.lower() == name.lower()), None)
    if spelt is None:
        raise ValueError(f"{name!r} is no time zone; use a name such as America/New_York")
    with Path(tzdata.__file__).with_name("zoneinfo").joinpath(spelt).open("rb") as file:
        return Zone(spelt, ZoneInfo.from_file(file, key=spelt))
