"""Amounts that fall due at even steps. Ten years of daily fines are one run, and cost no more than one day."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import DAY, HORIZON, Instant

PARTS = 36_500_000  # in a cent: a day's interest on it at a thousandth of a percent a year. The SQL views have it too
FOUR_YEARS = 1461 * DAY


def fallen_due(first: Instant, step: int, times: int, now: Instant) -> int:
    """How many of a run's amounts are owed by a time."""
    return 0 if now < first else min(times, (now - first) // step + 1)


class Run(NamedTuple):
    """The first n amounts add up to `each * n + (part * n + carry) // PARTS`. Only interest has parts of a cent."""

    first: Instant
    step: int
    times: int
    each: Cents
    part: int = 0  # of a cent, on top of `each`
    carry: int = 0  # the parts left over from before it

    @property
    def end(self) -> Instant:
        """When one more amount would fall due."""
        return self.first + self.step * self.times

    @property
    def series(self) -> tuple[int, ...]:
        """Two runs of one series differ only in which of its amounts they hold."""
        place, offset = divmod(self.first, self.step)
        return self.each, self.step, offset, self.part, (self.carry - self.part * place) % PARTS

    def before(self, instant: Instant) -> "Run":
        return Run(self.first, self.step, fallen_due(self.first, self.step, self.times, instant - 1), *self[3:])

    def after(self, instant: Instant) -> "Run":
        gone = fallen_due(self.first, self.step, self.times, instant)
        carry = (self.carry + self.part * gone) % PARTS
        return Run(self.first + gone * self.step, self.step, self.times - gone, self.each, self.part, carry)

    def within(self, other: "Run") -> "Run":
        """The amounts that another run on the same steps has too."""
        first = max(self.first, other.first)
        carry = (self.carry + self.part * ((first - self.first) // self.step)) % PARTS
        times = max(0, (min(self.end, other.end) - first) // self.step)
        return Run(first, self.step, times, self.each, self.part, carry)

    def without(self, other: "Run") -> list["Run"]:
        later = self.within(Run(other.end, self.step, HORIZON, 0))
        return [run for run in (self.before(other.first), later) if run.times]


def once(at: Instant, amount: Cents) -> Run:
    return Run(at, 1, 1, amount)


def as_runs(amounts: Mapping[Instant, Cents]) -> list[Run]:
    """Monthly amounts, as few runs. Months are uneven, but a date comes again after exactly 1,461 days."""
    runs = []
    for first in sorted([at for at, amount in amounts.items() if amounts.get(at - FOUR_YEARS) != amount]):
        amount, end = amounts[first], first + FOUR_YEARS
        while amounts.get(end) == amount:
            end += FOUR_YEARS
        runs.append(Run(first, FOUR_YEARS, (end - first) // FOUR_YEARS, amount))
    return runs


def total(runs: Iterable[Run], now: Instant) -> Cents:
    amount = 0
    for first, step, times, each, part, carry in runs:
        if now >= first:
            count = 1 if times == 1 else fallen_due(first, step, times, now)
            amount += each * count + (part and (part * count + carry) // PARTS)
    return amount


def first_above(runs: Sequence[Run], limit: Cents) -> Instant:
    """The first instant at which the runs add up to more than a limit, or the horizon."""
    if total(runs, HORIZON) <= limit:
        return HORIZON
    since, until = min(run.first for run in runs), max(run.end for run in runs)
    return bisect_right(range(HORIZON), limit, since, min(until, HORIZON), key=lambda now: total(runs, now))
