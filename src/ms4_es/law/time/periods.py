"""When a period ends, and the working that shows why. The working's text is only built when it is asked for."""

from collections.abc import Callable
from datetime import date
from functools import partial

from msgspec import Struct

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.catalog import title_of
from ms4_es.domain.events import ReinspectionPassed
from ms4_es.domain.wording import MONTHS, listed, spoken
from ms4_es.domain.zone import HOUR, Day, Instant, When, Zone
from ms4_es.law.ordinance.calendar import PastCalendar, months_after
from ms4_es.law.ordinance.pack import Period, Span
from ms4_es.law.ordinance.phrases import describe_span as describe_span
from ms4_es.law.ordinance.rules import RunsOn
from ms4_es.law.ordinance.town import Town

Working = Callable[[], list[str]]
_COURTS = ("in_court", "at_the_clerks")


class TimePoint(Struct, frozen=True, eq=False, gc=False):
    """A point in time that starts or ends a period: a time, or the end of a day."""

    at: Instant  # the last instant that is still in time
    day: Day  # the day that it closes
    timed: bool
    working: Working
    guessed_from: AnyFact | None = None  # the fact whose missing time was taken as the end of its day
    since: "TimePoint | None" = None  # where the period that it ends began
    counted_to: Day = 0  # the last day on which a closure of the town's offices could move it

    @property
    def end(self) -> Instant:
        """The instant at which a following period starts."""
        return self.at if self.timed else self.at + 1

    def when(self, zone: Zone) -> When:
        return zone.local(self.at) if self.timed else date.fromordinal(self.day)

    def following(self, zone: Zone) -> When:
        """From when what had to wait for it is lawful."""
        return zone.local(self.at) if self.timed else date.fromordinal(self.day + 1)


def when_of(act: AnyFact, zone: Zone) -> When:
    return zone.local(act.at) if act.timed else date.fromordinal(act.day)


def describe_act(act: AnyFact, zone: Zone) -> str:
    """An act in words: "Notice served on Friday, March 6, 2026 at 10:00 AM EST (entry 4)"."""
    title, source = title_of(type(act.fact).__name__), f"entry {act.entry}"
    if act.found_in == act.entry:  # the town has no entry of it, so nobody came to look
        title = "Correction made" if type(act.fact) is ReinspectionPassed else title
        source = f"as found in entry {act.entry}"
    elif act.found_in:
        source += f", as found in entry {act.found_in}"
    return f"{title} on {spoken(when_of(act, zone))} ({source})"


def describe_day(day: Day) -> str:
    return spoken(date.fromordinal(day))


def point_of(act: AnyFact, zone: Zone) -> TimePoint:
    timed = act.earliest == act.latest
    return TimePoint(act.latest, act.day, timed, lambda: [describe_act(act, zone) + "."], None if timed else act)


def point_given(act: AnyFact, until: str, zone: Zone) -> TimePoint:
    """A deadline that a document states, kept as it was given."""
    earliest, latest = zone.span(until)
    timed = earliest == latest
    day = zone.day_of(latest - timed)

    def working() -> list[str]:
        return [
            f"{describe_act(act, zone)} allows until "
            f"{spoken(zone.local(latest)) if timed else f'the end of {describe_day(day)}'}."
        ]

    return TimePoint(latest, day, timed, working, None, point_of(act, zone))


def period_end(span: Span, start: TimePoint, town: Town, runs_on: RunsOn = "no") -> TimePoint | None:
    """None where the town's calendar does not reach it, rather than a guess at holidays."""
    if type(span) is Period and span.runs_on is not None:
        runs_on = "no" if not span.runs_on else runs_on if runs_on in _COURTS else "yes"
    zone, calendar, court = town.zone, town.calendar, runs_on in _COURTS
    if span.unit == "hours":
        at = start.end + span.length * HOUR
        hours = partial(_hours_working, span, start, at, zone)
        return TimePoint(at, zone.day_of(at - 1), True, hours, None, start, start.counted_to)
    try:
        if span.unit == "business_days":
            last = day = counted_to = calendar.business_day(start.day, span.length, court=court)
        else:
            last = start.day + span.length if span.unit == "days" else months_after(start.day, span.length)
            day = last if runs_on == "no" else calendar.business_day(last - 1, 1, court=court)
            counted_to = start.counted_to if runs_on == "no" else day
    except PastCalendar:
        return None
    if day > calendar.last:
        return None
    working = partial(_days_working, span, start, last, day, town, runs_on)
    return TimePoint(zone.end_of(day), day, False, working, None, start, counted_to)


def _hours_working(span: Span, start: TimePoint, at: Instant, zone: Zone) -> list[str]:
    lines = start.working()
    if start.guessed_from:
        lines.append("No time was recorded, so the hours start when that day ends (reading).")
    first, last = zone.local(start.end), zone.local(at)
    lines.append(f"{describe_span(span)} from {spoken(first)} end on {spoken(last)}.")
    if first.utcoffset() != last.utcoffset():
        lines.append("The clocks changed in between. Hours are counted as they elapse (reading).")
    if zone.day_of(at) != zone.day_of(at - 1):
        lines.append(f"That is the midnight which closes {describe_day(zone.day_of(at - 1))}.")
    return lines


def _days_working(span: Span, start: TimePoint, last: Day, day: Day, town: Town, runs_on: RunsOn) -> list[str]:
    court, lines = runs_on in _COURTS, start.working()

    def closed(first: Day, final: Day) -> dict[Day, str]:
        return {
            ordinal: why
            for ordinal in range(first, final + 1)
            if (why := town.calendar.why_closed(ordinal, court=court))
        }

    def with_reasons(days: dict[Day, str]) -> str:
        return listed(f"{_month_day(ordinal)} ({why})" for ordinal, why in days.items())

    lines.append(
        f"Counting from the day after {_month_day(start.day)}, "
        f"the last of {describe_span(span)} falls on {describe_day(last)}."
    )
    if span.unit == "business_days":
        skipped = closed(start.day + 1, last)
        if span.length > 1:
            days = (_month_day(ordinal) for ordinal in range(start.day + 1, last + 1) if ordinal not in skipped)
            lines.append(f"Counted: {listed(days)}.")
        if skipped:
            lines.append(f"Skipped: {with_reasons(skipped)}.")
    elif day != last and runs_on == "at_the_clerks":
        lines.append(
            f"The court clerk's office is closed on {with_reasons(closed(last, day - 1))}, so the last day to file is "
            f"{describe_day(day)} (Conn. Gen. Stat. § 51-347c)."
        )
    elif day != last:
        whose = "This" if type(span) is Period and span.runs_on else "A respondent's"
        lines.append(
            f"{whose} period runs on past {with_reasons(closed(last, day - 1))} to {describe_day(day)} (reading)."
        )
    elif runs_on == "no" and (why := town.calendar.why_closed(last)):
        lines.append(f"That is no business day ({why}), but this period does not run on (reading).")
    elif court and last in town.calendar.closures:
        lines.append("Town offices were closed that day, but that does not extend a court's deadline (reading).")
    return lines


def _month_day(day: Day) -> str:
    value = date.fromordinal(day)
    return f"{MONTHS[value.month - 1]} {value.day}"
