"""The journal has a posting for each day of a daily fine, but is worked out in stretches of equal days."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from ms4_es.domain.events.closing import ClosedLine
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import DAY, HORIZON, Day, Instant, Zone
from ms4_es.law.time.runs import Run, total
from ms4_es.reports.projection import iso_day

OWN_DAY = 0
REVERSED, PRIOR = "reversed", "prior"
# Only a close posts to these: two contra accounts of the receivable, and the offset to revenue that balances them.
UNENFORCEABLE, ALLOWANCE, PROVISION = "unenforceable", "allowance", "provision"
UNENFORCEABLE_STANDINGS = ("claimed", "contested", "barred")


class Subject(NamedTuple):
    """What some postings are about. What does not apply is empty."""

    entry: int
    kind: str
    party: str
    violation: str
    case: str
    receipt: str
    debit: str
    credit: str


class Stretch(NamedTuple):
    """One amount for each of some days in a row. A negative one swaps the subject's debit and credit."""

    subject: Subject
    mark: str  # empty, REVERSED or PRIOR
    booked: Day  # the day on which all are booked, or OWN_DAY
    first: Day
    days: int
    cents: Cents

    def within(self, start: Day, end: Day) -> "Stretch | None":
        """The part that is booked from one day through another."""
        subject, mark, booked, first, days, cents = self
        if booked or (start <= first and first + days - 1 <= end):
            return self if start <= (booked or first) <= end else None
        since, until = max(first, start), min(first + days - 1, end)
        return Stretch(subject, mark, booked, since, until - since + 1, cents) if since <= until else None


def booked_within(stretches: Iterable[Stretch], start: Day, end: Day) -> list[Stretch]:
    return [part for stretch in stretches if (part := stretch.within(start, end))]


def of_posting(
    subject: Subject, run: Run, owed_from: Instant, reversed_at: Instant, zone: Zone, now: Instant
) -> Iterator[Stretch]:
    """Each amount is booked on its own day, or on the day when it became owed if that is later."""
    if owed_from > now or owed_from >= reversed_at:
        return
    owed = zone.day_of(owed_from) if owed_from > run.first else 0
    for first, days, cents in _by_day(run.before(min(now + 1, reversed_at, HORIZON)), zone):
        if early := max(0, min(days, owed - first)):
            yield Stretch(subject, "", owed, first, early, cents)
        if days > early:
            yield Stretch(subject, "", OWN_DAY, first + early, days - early, cents)
        if reversed_at <= now:
            yield Stretch(subject, REVERSED, zone.day_of(reversed_at), first, days, -cents)


def _by_day(run: Run, zone: Zone) -> Iterator[tuple[Day, int, Cents]]:
    """Split a run into stretches of one amount a day.

    Daylight saving time can put two amounts on a day, or none. It changes months apart, so four-week strides are safe.
    """
    done = 0
    while done < run.times:
        at, days = run.first + done * run.step, 1
        day = zone.day_of(at)
        for stride in (28, 1) if run.step == DAY and not run.part else ():
            while (more := min(days + stride, run.times - done)) > days:
                if zone.day_of(at + (more - 1) * DAY) != day + more - 1:
                    break
                days = more
        yield day, days, total((run,), at) - total((run,), at - 1)
        done += days


def netted(stretches: Iterable[Stretch]) -> list[Stretch]:
    """In order, with at most one amount for each subject, mark and pair of days, and none of zero."""
    groups: defaultdict[tuple[Subject, str, Day], list[Stretch]] = defaultdict(list)
    for stretch in stretches:
        groups[stretch[:3]].append(stretch)
    found: list[Stretch] = []
    for key, own in groups.items():
        if len(own) == 1:
            found += own if own[0].cents else ()
            continue
        steps: defaultdict[Day, Cents] = defaultdict(int)
        for stretch in own:
            steps[stretch.first] += stretch.cents
            steps[stretch.first + stretch.days] -= stretch.cents
        level = 0
        for day, until in pairwise(sorted(day for day, step in steps.items() if step)):
            if level := level + steps[day]:
                found.append(Stretch(*key, day, until - day, level))
    return sorted(found)


def stored(stretch: Stretch) -> ClosedLine:
    """As a close holds it. This is part of the stored format."""
    subject, mark, booked, first, days, cents = stretch
    return ClosedLine(*subject, mark, iso_day(booked) if booked else "", iso_day(first), days, cents)


def restored(line: ClosedLine) -> Stretch:
    subject = Subject(
        line.entry, line.kind, line.party, line.violation, line.case, line.receipt, line.debit, line.credit
    )
    booked = date.fromisoformat(line.booked).toordinal() if line.booked else OWN_DAY
    return Stretch(subject, line.mark, booked, date.fromisoformat(line.first).toordinal(), line.days, line.cents)


def balances(stretches: Iterable[Stretch]) -> Counter[str]:
    """Each account's debits less its credits."""
    sums: Counter[str] = Counter()
    for stretch in stretches:
        sums[stretch.subject.debit] += stretch.cents * stretch.days
        sums[stretch.subject.credit] -= stretch.cents * stretch.days
    return sums
