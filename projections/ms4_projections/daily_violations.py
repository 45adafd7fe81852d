"""How many violations were open, cited and continuing on each day, and the fines charged for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from ms4_es.domain.zone import DAY, Day, Zone
from ms4_es.law.time.runs import fallen_due
from ms4_es.reports.projection import Projection, Reader, Row, iso_day
from ms4_projections.postings import POSTINGS
from ms4_projections.violations import VIOLATIONS


class _Steps:
    """A figure for each day, kept as its changes, so that a long run costs no more than a short one."""

    def __init__(self) -> None:
        self.changes: Counter[Day] = Counter()

    def add(self, first: Day, last: Day, amount: int) -> None:
        if first <= last:
            self.changes[first] += amount
            self.changes[last + 1] -= amount


def _spans(zone: Zone, first: int, step: int, times: int) -> Iterable[tuple[Day, Day]]:
    """The days of a run. Near midnight, a change of the clocks can put two periods on a day, or none."""
    day = zone.day_of(first)
    margin = DAY // 8
    if times == 1 or (step == DAY and zone.start_of(day) + margin < first < zone.end_of(day) - margin):
        return [(day, day + times - 1)]
    days = (zone.day_of(first + index * step) for index in range(times))
    return ((day, day) for day in days)


def _answer(reader: Reader) -> Iterable[Row]:
    question = reader.question
    figures: defaultdict[str, list[_Steps]] = defaultdict(lambda: [_Steps() for _ in range(4)])
    today = {town: reader.towns[town].zone.day_of(now) for town, now in reader.nows.items()}
    for _, town, _, first_open, last_open, cited, *_ in reader.rows(VIOLATIONS):
        if first_open:
            figures[town][0].add(_day(first_open), _day(last_open) if last_open else today[town], 1)
        if cited:
            figures[town][1].add(_day(cited), _day(cited), 1)
    for _, town, account, first, step, times, cents, *_, counts_until, _ in reader.rows(POSTINGS):
        if account == "fines" and (owed := fallen_due(first, step, times, reader.nows[town])):
            for since, until in _spans(reader.towns[town].zone, first, step, owed):
                figures[town][2].add(since, until, int(reader.nows[town] < counts_until))
                figures[town][3].add(since, until, cents)
    rows = []
    for town, steps in figures.items():
        earliest = min((day for step in steps for day in step.changes), default=today[town])
        start = question.start.toordinal() if question.start else earliest
        end = min(today[town], question.end.toordinal() if question.end else today[town])
        running = [0, 0, 0, 0]
        for day in range(min(earliest, start), end + 1):
            running = [so_far + figure.changes[day] for so_far, figure in zip(running, steps, strict=True)]
            if day >= start:
                rows.append((iso_day(day), town, *running))
    return sorted(rows)


def _day(stored: str) -> Day:
    return date.fromisoformat(stored).toordinal()


PROJECTION = Projection(
    "daily-violations",
    "Daily violation counts",
    {"date": "when", "town": "text", "open": "count", "cited": "count", "continuing": "count", "fines": "money"},
    (VIOLATIONS, POSTINGS),
    _answer,
    totals=("cited", "continuing", "fines"),
)
