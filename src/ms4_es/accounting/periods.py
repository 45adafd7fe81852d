"""Closed months and open ones.

A close holds its own lines, so neither a late fact nor a later release's arithmetic can change them. Whatever the
entries now give for closed days, less all that the closes hold, is booked on the first open day. The valuation
is the close's own estimate, which no entry gives, so only the next close changes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from ms4_es.accounting.daily_postings import PRIOR, PROVISION, Stretch, booked_within, netted, restored
from ms4_es.domain.events import BooksClosed
from ms4_es.domain.zone import Day


class Period(NamedTuple):
    """What a town booked under one close, or since the last."""

    town: str
    codes: Mapping[str, str]
    stretches: Sequence[Stretch]


def periods_of(
    town: str, current: Sequence[Stretch], closes: Sequence[BooksClosed], codes: Mapping[str, str], today: Day
) -> Iterator[Period]:
    """`current` is all that the entries give through today, as if no month were closed."""
    closed = [[*map(restored, close.lines)] for close in closes]
    for close, stretches in zip(closes, closed, strict=True):
        yield Period(town, close.codes, booked_within(stretches, 0, today))
    if not closes:
        yield Period(town, codes, netted(current))
    elif today >= (opens := date.fromisoformat(closes[-1].through).toordinal() + 1):
        now_known = (
            Stretch(stretch.subject, PRIOR, opens, *stretch[3:]) for stretch in booked_within(current, 0, opens - 1)
        )
        reported = (
            Stretch(stretch.subject, PRIOR, opens, stretch.first, stretch.days, -stretch.cents)
            for stretch in chain(*closed)
            if stretch.subject.debit != PROVISION
        )
        yield Period(town, codes, netted(chain(now_known, reported, booked_within(current, opens, today))))
