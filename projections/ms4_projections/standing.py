"""The standing of what each debtor has unpaid. The rows are runs, so the table never goes stale."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.case_file import CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.procedure.collecting.standing import STANDINGS, Course, StandingName, Sums, standing_at
from ms4_es.law.receivables.demands import barred_from, due_on_its_day
from ms4_es.law.time.runs import Run, total
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot, iso_day
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.parties import PARTIES, name_of


def _rows(position: CasePosition) -> Iterable[Row]:
    town = position.record.town
    for debtor, portions in position.portions.items():
        for charge, whole, ground in portions:
            for run, course, months, days in _countable(town, whole, ground.course):
                barred_on = iso_day(town.zone.day_of(course.barred_at)) if course.barred_at < HORIZON else None
                yield debtor, charge.kind, charge.act.entry, *run, *course[:3], barred_on, months, days


def _countable(town: Town, run: Run, course: Course) -> Iterator[tuple[Run, Course, int, int]]:
    """SQL counts a limit in months or days. One that depends on the town's calendar is stored fine by fine."""
    period = town.pack_at(run.first).periods["demand_notice"] if course.rolling else None
    if period is None:
        yield run, course, 0, 0
    elif period.unit == "months" and not period.runs_on:
        yield run, course, period.length, 0
    elif period.unit == "days" and not period.runs_on:
        yield run, course, 0, period.length
    else:
        while run.times:
            barred_at = barred_from(town, due_on_its_day(town, run.first))
            head = run._replace(times=1) if barred_at < HORIZON else run
            yield head, course._replace(barred_at=barred_at), 0, 0
            run = run.after(head.end - 1)


PORTIONS = Snapshot(
    "standing",
    {
        "debtor": str,
        "kind": str,
        **dict.fromkeys(("entry", "first", "step", "times", "cents", "part", "carry"), int),
        "standing": str,
        "established_at": int,
        "barred_at": int,  # of the first amount
        "barred_on": str,
        "bar_months": int,  # where each amount is barred this long after its own day
        "bar_days": int,
    },
    _rows,
)


def _portion(row: Row) -> tuple[Run, Course]:
    return Run(*row[5:11]), Course(row[11], row[12], row[13], rolling=bool(row[15] or row[16]))


class Unpaid(NamedTuple):
    """Unpaid amounts with one standing. Each is as old as its own instant in `run`."""

    case: str
    town: str
    debtor: str
    kind: str
    entry: int  # of the citation, bill or cost
    standing: StandingName
    run: Run

    def charged_by(self, instant: Instant) -> Cents:
        """How much of it is at least that old."""
        return total((self.run,), instant)


def unpaid_portions(reader: Reader) -> Iterator[Unpaid]:
    """Everything that is unpaid at the reader's time, written off or not. A report that asks this needs `PORTIONS`."""
    for row in reader.rows(PORTIONS):
        case, town, debtor, kind, entry = row[:5]
        for standing, run in standing_at(reader.towns[town], *_portion(row), reader.nows[town]):
            yield Unpaid(case, town, debtor, kind, entry, standing, run)


def _answer(reader: Reader) -> Iterable[Row]:
    """A joint bill has a row of its own, so that it is counted once."""
    wanted, names = {row[0] for row in cases_opened(reader)}, {(row[0], row[2]): row[3] for row in reader.rows(PARTIES)}
    stored = sorted((row for row in reader.rows(PORTIONS) if row[0] in wanted), key=lambda row: row[:3])
    for (case, town, debtor), rows in groupby(stored, key=lambda row: row[:3]):
        sums = Sums(reader.towns[town], reader.nows[town], map(_portion, rows))
        if unpaid := sum(sums.by_standing.values()):
            coming = iso_day(sums.next_barred_on) if sums.next_barred_on else None
            who = case, town, debtor, name_of(names, case, debtor)
            yield *who, *sums.by_standing.values(), unpaid, coming, sums.next_barred


PROJECTION = Projection(
    "standing",
    "Standing of what is unpaid",
    {
        **dict.fromkeys(("case", "town", "party", "name"), "text"),
        **dict.fromkeys((*STANDINGS, "unpaid"), "money"),
        "next_barred_on": "when",
        "next_barred": "money",
    },
    (CASES, PARTIES, PORTIONS),
    _answer,
    totals=(*STANDINGS, "unpaid"),
)
