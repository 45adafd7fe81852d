"""A time axis on which long quiet stretches are shortened, so that a busy week stays readable in a case of years."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import accumulate, pairwise
from math import ceil, floor

from ms4_es.domain.zone import When

_SHARE = 0.06  # of the axis, that one quiet stretch may take
_NEVER_CUT = 10.0  # days
_LABEL_ROOM = 46


def day_number(when: When, part: float = 0.5) -> float:
    """A time as a day's ordinal with its fraction. A date stands for the given `part` of its day."""
    if isinstance(when, datetime):
        part = (when.hour * 60 + when.minute) / 1440
    return when.toordinal() + part


class Scale:
    """Places days between two horizontal positions. `days` are those at which something happens."""

    def __init__(self, days: Iterable[float], left: float, right: float) -> None:
        known = sorted(set(days))
        self.days = sorted({float(floor(known[0])), *known, floor(known[-1]) + 1.0})
        gaps = [later - earlier for earlier, later in pairwise(self.days)]
        longest = max(gaps)
        for _ in range(50):
            longest = max(_NEVER_CUT, _SHARE * sum(min(gap, longest) for gap in gaps))
        drawn = [longest if gap > 1.5 * longest else gap for gap in gaps]
        self.per_day = (right - left) / sum(drawn)
        self.places = [left + self.per_day * days_drawn for days_drawn in accumulate(drawn, initial=0.0)]
        self.cuts = [
            (self.days[at], self.days[at + 1])
            for at, (gap, kept) in enumerate(zip(gaps, drawn, strict=True))
            if kept < gap
        ]

    def x(self, day: float) -> float:
        at = min(max(bisect_right(self.days, day), 1), len(self.days) - 1)
        share = (day - self.days[at - 1]) / (self.days[at] - self.days[at - 1])
        return self.places[at - 1] + share * (self.places[at] - self.places[at - 1])

    def ticks(self) -> Iterator[tuple[float, date]]:
        """Days to name, far enough apart for their labels. Each stretch that is drawn to scale names its start."""
        starts = [self.days[0], *(end for _, end in self.cuts)]
        ends = [*(start for start, _ in self.cuts), self.days[-1]]
        monthly, last = self.per_day * 14 < _LABEL_ROOM, float("-inf")
        for start, end in zip(starts, ends, strict=True):
            for day in range(floor(start), ceil(end)):
                place = self.x(max(day, start - 1))
                opens = day == floor(start)
                if place - last >= _LABEL_ROOM and (opens or not monthly or date.fromordinal(day).day == 1):
                    last = place
                    yield place, date.fromordinal(day)
