"""Money as one stream of balanced postings. Every balance, and every report of money, is a sum of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.time.runs import Run, total

Account = Literal["fines", "adjustments", "costs", "paid", "written_off"]
# The two sides of a positive amount in each account: what is debited, and what is credited.
SIDES: dict[Account, tuple[str, str]] = {
    "fines": ("receivable", "fines"),
    "adjustments": ("receivable", "adjustments"),
    "costs": ("receivable", "costs"),
    "paid": ("cash", "receivable"),
    "written_off": ("bad_debt", "receivable"),
}
_PLACES = {account: place for place, account in enumerate(SIDES)}
_PARTS = {"penalty": 5, "interest": 6}  # the kinds that `Totals` also shows apart


class Posting(Struct, frozen=True, gc=False):
    """A run of equal amounts. Each concerns its own instant, and is owed from then or `owed_from`, whichever is later.

    Daily fines for the days before a citation are thus owed only from the citation. Where a later fact takes back what
    was owed, the posting stays in the stream, and says when it was reversed.
    """

    debtor: str
    account: Account
    kind: str
    entry: int
    run: Run
    owed_from: Instant
    number: str | None = None
    violation: str | None = None
    counts_until: Instant = 0  # for daily fines: when a new citation began to charge the same periods
    reversed_at: Instant = HORIZON

    @property
    def series(self) -> tuple[object, ...]:
        """Two postings of one series differ only in which of its amounts they hold."""
        return self.debtor, self.kind, self.entry, self.number, self.violation, self.run.series


class Totals(NamedTuple):
    fines: Cents = 0
    adjustments: Cents = 0
    costs: Cents = 0
    paid: Cents = 0
    written_off: Cents = 0  # it is still owed, and so is no part of the balance
    penalties: Cents = 0  # a part of the fines
    interest: Cents = 0  # a part of the costs

    @classmethod
    def sum(cls, many: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*many, strict=True)))

    @property
    def balance(self) -> Cents:
        return self.fines + self.adjustments + self.costs - self.paid


def totals_of(postings: Iterable[Posting], now: Instant) -> Totals:
    sums = [0] * len(Totals._fields)
    for posting in postings:
        if posting.owed_from <= now < posting.reversed_at:
            sums[_PLACES[posting.account]] += (amount := total((posting.run,), now))
            if posting.kind in _PARTS:
                sums[_PARTS[posting.kind]] += amount
    return Totals(*sums)


def restated(stream: Sequence[Posting], postings: Sequence[Posting], at: Instant) -> list[Posting]:
    """The stream once a fact at some instant has made the case's postings these. No earlier sum of it changes.

    What is in both stays as it is. What is gone is reversed at that instant, and what is new is owed from it.
    """
    standing: dict[object, list[Posting]] = {}
    kept = [posting for posting in stream if posting.reversed_at < HORIZON]
    for posting in stream:
        if posting.reversed_at == HORIZON:
            standing.setdefault(posting.series, []).append(posting)
    for new in postings:
        run, series, rest = new.run, new.series, []
        start, end = run.first, run.end  # of what no earlier posting is yet known to hold
        for old in sorted(standing.get(series, ()), key=lambda posting: posting.run.first):
            both = old.run if start <= old.run.first and old.run.end <= end else old.run.within(run)
            if both is not old.run:
                rest += [replace(old, run=remainder) for remainder in old.run.without(run)]
            if both.times:
                kept += _newly_owed(new, start, both.first, at)
                counts = old.counts_until if old.counts_until < at else max(at, new.counts_until)
                kept.append(replace(old, run=both, counts_until=counts))
                start = both.end
        standing[series] = rest
        kept += _newly_owed(new, start, end, at)
    gone = _reversed((posting for series in standing.values() for posting in series), at)
    return sorted([*kept, *gone], key=lambda posting: posting.reversed_at)


def _newly_owed(posting: Posting, start: Instant, end: Instant, at: Instant) -> list[Posting]:
    if start >= end:
        return []
    run = posting.run.within(Run(start, posting.run.step, (end - start) // posting.run.step, 0))
    return [replace(posting, run=run, owed_from=max(at, posting.owed_from))]


def _reversed(postings: Iterable[Posting], at: Instant) -> Iterator[Posting]:
    for posting in postings:
        if (owed := posting.run.before(at)).times:
            yield replace(posting, run=owed, reversed_at=at)
