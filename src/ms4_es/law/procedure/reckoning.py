"""Where a period could be counted only by a guess, or not at all."""

from collections.abc import Iterator
from datetime import date

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.law.enforcement.cure import Cure
from ms4_es.law.findings import Found
from ms4_es.law.ordinance.pack import Span
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import TimePoint

STARTS_HOURS = "starts a clock in hours, so the end of its day is used"
STOPS_FINES = "stops daily fines, so the start of its day is used"


def time_missing(record: CaseRecord, act: AnyFact, effect: str) -> Found:
    return Found(
        "time_missing", f"{record.describe(act)} has no time. It {effect}.", act, cite=record.pack(act).unsettled
    )


def caveats(record: CaseRecord, act: AnyFact, span: Span, start: TimePoint, end: TimePoint | None) -> Iterator[Found]:
    """Note a period that starts from a guessed time, or that ends past the calendar."""
    if span.unit == "hours" and start.guessed_from:
        yield time_missing(record, start.guessed_from, STARTS_HOURS)
    if end is None:
        yield past_the_calendar(record, act)


def past_the_calendar(record: CaseRecord, act: AnyFact) -> Found:
    year = date.fromordinal(record.town.calendar.last).year
    message = f"A deadline falls after {year}, where the calendar ends. Adopt rules whose calendar runs longer."
    return Found("calendar_exceeded", message, act, cite=record.pack(act).unsettled)


def untimed_rejections(record: CaseRecord, cure: Cure | None) -> Iterator[Found]:
    for act in cure.untimed if cure else ():
        yield time_missing(record, act, "ends the cure period, so the end of its day is used")
