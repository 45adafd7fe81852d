"""Facts placed in the order in which they happened."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import Generic

from ms4_es.domain.entry import E
from ms4_es.domain.events import Event
from ms4_es.domain.zone import Day, Instant, Zone


@dataclass(slots=True, eq=False)
class Act(Generic[E]):
    """A fact in its place. One with a date and no time may have happened anywhere from `earliest` to `latest`.

    Ask `soonest` whether it was late and `latest` whether it was early, so that a missing time never makes it either.
    """

    entry: int
    fact: E
    day: Day
    at: Instant
    earliest: Instant
    latest: Instant
    stage: int
    index: int = 0  # its position among the case's acts

    @property
    def timed(self) -> bool:
        return self.earliest == self.latest

    @property
    def soonest(self) -> Instant:
        """For asking whether it was late. A date alone is after the midnight that closes the day before."""
        return self.earliest + (self.earliest != self.latest)

    def may_follow(self, other: "AnyAct") -> bool:
        return self.latest >= other.earliest


AnyAct = Act[Event]
_ORDER = attrgetter("at", "stage", "entry")


def place(facts: Iterable[tuple[int, Event]], zone: Zone) -> list[AnyAct]:
    """Orders numbered facts by time, then stage, then number.

    A fact with no time goes after that day's last timed fact of an earlier stage, else at the day's start.
    """
    acts: list[AnyAct] = []
    timed_days = set()
    for number, fact in facts:
        if len(stored := fact.at) == 10:
            day = date.fromisoformat(stored).toordinal()
            start = zone.start_of(day)
            acts.append(Act(number, fact, day, start, start, zone.start_of(day + 1) - 1, fact.stage))
        else:
            moment = datetime.fromisoformat(stored)
            at, day = int(moment.timestamp()) * 1000, moment.toordinal()
            acts.append(Act(number, fact, day, at, at, at, fact.stage))
            timed_days.add(day)
    for act in acts:
        if act.earliest != act.latest and act.day in timed_days:
            earlier = (other.at for other in acts if other.day == act.day and other.stage < act.stage and other.timed)
            act.at = max(earlier, default=act.at)
    acts.sort(key=_ORDER)
    for index, act in enumerate(acts):
        act.index = index
    return acts
