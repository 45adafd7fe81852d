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

    def amount(self, now: Instant) -> Cents:
        return fallen_due(self.first, self.step, self.times, now) * self.each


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
    return bisect_right(range(HORIZON), limit, key=lambda now: total(runs, now))
