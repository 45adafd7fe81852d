"""Facts placed in the order in which they happened."""

from collections.abc import Iterable
from typing import Generic, TypeGuard, TypeVar

from msgspec import Struct

from ms4_es.domain.entry import E
from ms4_es.domain.events import Event
from ms4_es.domain.zone import DAY, Day, Instant, Zone, day_named, time_into_day

F = TypeVar("F", bound=Event)


class DatedFact(Struct, Generic[E], frozen=True, eq=False, gc=False):
    """A fact in its place. One with a date and no time may have happened anywhere from `earliest` to `latest`.

    Ask `soonest` whether it was late and `latest` whether it was early, so that a missing time never makes it either.
    """

    index: int  # its position among the case's facts
    at: Instant
    stage: int
    entry: int
    fact: E
    day: Day
    earliest: Instant
    latest: Instant
    found_in: int = 0  # the last finding of fact that changed or supplied it

    @property
    def timed(self) -> bool:
        return self.earliest == self.latest

    @property
    def soonest(self) -> Instant:
        """For asking whether it was late. A date alone is after the midnight that closes the day before."""
        return self.earliest + (self.earliest != self.latest)

    def may_follow(self, other: "AnyFact") -> bool:
        return self.latest >= other.earliest


AnyFact = DatedFact[Event]
_Placed = tuple[Instant, int, int, Event, Day, Instant, Instant]  # a dated fact, less its index


def is_a(act: AnyFact, kind: type[F]) -> TypeGuard[DatedFact[F]]:
    return isinstance(act.fact, kind)


def place(facts: Iterable[tuple[int, Event]], zone: Zone) -> tuple[AnyFact, ...]:
    """Orders numbered facts by time, then stage, then number.

    A fact with no time goes after that day's last timed fact of an earlier stage, else at the day's start.
    """
    placed: list[_Placed] = []
    untimed = []
    for number, fact in facts:
        if len(stored := fact.at) == 10:
            untimed.append((number, fact, day_named(stored)))
        else:
            day = day_named(stored[:10])
            at = day * DAY + time_into_day(stored[10:])
            placed.append((at, fact.stage, number, fact, day, at, at))
    if untimed:
        timed_on: dict[Day, list[_Placed]] = {day: [] for _, _, day in untimed}
        for item in placed:
            if item[4] in timed_on:
                timed_on[item[4]].append(item)
        for number, fact, day in untimed:
            at = start = zone.start_of(day)
            if timed_on[day]:
                at = max((other[0] for other in timed_on[day] if other[1] < fact.stage), default=start)
            placed.append((at, fact.stage, number, fact, day, start, zone.start_of(day + 1) - 1))
    placed.sort()
    return tuple([DatedFact(index, *item) for index, item in enumerate(placed)])
