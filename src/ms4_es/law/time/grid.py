"""The periods in which daily fines are counted. Period 1 starts at boundary 0."""

from collections.abc import Iterator
from functools import lru_cache

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import DAY, HORIZON, Day, Instant, Zone
from ms4_es.law.time.runs import Run


class Grid:
    """Periods of equal elapsed time."""

    def __init__(self, start: Instant, step: int, *, in_advance: bool) -> None:
        self.start = start
        self.step = step
        self.in_advance = in_advance  # a period is charged once it has begun, not when it ends

    def boundary(self, index: int) -> Instant:
        return self.start + index * self.step

    def index(self, instant: Instant) -> int:
        """The last boundary at or before an instant. It is negative before the start."""
        return (instant - self.start) // self.step

    def owed_at(self, period: int) -> Instant:
        """Just inside the period, so that one which ends at midnight belongs to the day that it closes."""
        return self.boundary(period - 1) + 1 if self.in_advance else self.boundary(period) - 1

    def owed_by(self, instant: Instant) -> int:
        return max(0, self.index(instant - 1) + 1 if self.in_advance else self.index(instant + 1))

    def overlapping(self, since: Instant, until: Instant) -> tuple[int, int]:
        """The first and last period that overlap a span. Touching is no overlap."""
        return max(1, self.index(since) + 1), self.index(until - 1) + 1

    def runs(self, first: int, last: int, each: Cents) -> Iterator[Run]:
        yield Run(self.owed_at(first), self.step, last - first + 1, each)


class CalendarGrid(Grid):
    """Calendar days. A first part day counts only where begun periods are charged."""

    def __init__(self, start: Instant, zone: Zone, *, in_advance: bool) -> None:
        self.zone = zone
        self.day = zone.day_of(start) if in_advance else zone.day_of(start - 1) + 1
        super().__init__(max(start, zone.start_of(self.day)), DAY, in_advance=in_advance)

    def boundary(self, index: int) -> Instant:
        return self.zone.start_of(self.day + index) if index else self.start

    def index(self, instant: Instant) -> int:
        return self.zone.day_of(instant) - self.day if instant >= self.start else -1

    def runs(self, first: int, last: int, each: Cents) -> Iterator[Run]:
        """A new run starts at each change of the clocks."""
        while first <= last:
            at, end = self.owed_at(first), first
            if self.owed_at(first + 1) == at + DAY:  # the first period may start late in its day
                midnight = self.day + first - self.in_advance
                end = min(last, first + _even_days(self.zone, midnight))
            yield Run(at, DAY, end - first + 1, each)
            first = end + 1


@lru_cache(maxsize=4096)
def _even_days(zone: Zone, day: Day) -> int:
    """How many days of 24 hours follow each other from a day on. Clocks change months apart, so it looks ahead."""
    count = 0
    for stride in (28, 1):
        while (at := zone.start_of(day) + (count + stride) * DAY) < HORIZON + 30 * DAY:
            if zone.start_of(day + count + stride) != at:
                break
            count += stride
    return count
