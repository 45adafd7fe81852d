"""Amounts that fall due at even steps. Ten years of daily fines are one run, and cost no more than one day."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import HORIZON, Instant


def fallen_due(first: Instant, step: int, times: int, now: Instant) -> int:
    """How many of a run's amounts are owed by a time."""
    return 0 if now < first else min(times, (now - first) // step + 1)


class Run(NamedTuple):
    first: Instant
    step: int
    times: int
    each: Cents

    @property
    def end(self) -> Instant:
        """When one more amount would fall due."""
        return self.first + self.step * self.times

    def before(self, instant: Instant) -> "Run":
        return Run(self.first, self.step, fallen_due(self.first, self.step, self.times, instant - 1), self.each)

    def within(self, other: "Run") -> "Run":
        """The amounts that another run on the same steps has too."""
        first = max(self.first, other.first)
        return Run(first, self.step, max(0, (min(self.end, other.end) - first) // self.step), self.each)

    def without(self, other: "Run") -> list["Run"]:
        later = self.within(Run(other.end, self.step, HORIZON, 0))
        return [run for run in (self.before(other.first), later) if run.times]


def once(at: Instant, amount: Cents) -> Run:
    return Run(at, 1, 1, amount)


def total(runs: Iterable[Run], now: Instant) -> Cents:
    amount = 0
    for first, step, times, each in runs:
        if now >= first:
            amount += each if times == 1 else each * fallen_due(first, step, times, now)
    return amount


def first_above(runs: Sequence[Run], limit: Cents) -> Instant:
    """The first instant at which the runs add up to more than a limit, or the horizon."""
    if total(runs, HORIZON) <= limit:
        return HORIZON
    since, until = min(run.first for run in runs), max(run.end for run in runs)
    return bisect_right(range(HORIZON), limit, since, min(until, HORIZON), key=lambda now: total(runs, now))
