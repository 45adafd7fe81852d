"""A town's business days."""

from datetime import date
from functools import cache

from dateutil.relativedelta import relativedelta

from ms4_es.domain.wording import WEEKDAYS
from ms4_es.domain.zone import Day


class PastCalendar(Exception):
    """The answer depends on a day whose holidays were never adopted."""


class Calendar:
    def __init__(self, first: Day, last: Day, holidays: dict[Day, str], closures: dict[Day, str]) -> None:
        self.first = first
        self.last = last
        self.holidays = holidays
        self.closures = closures
        self._counted: dict[tuple[Day, int, bool], Day] = {}

    def why_closed(self, day: Day, *, court: bool = False) -> str | None:
        """Why a day is no business day. A town's own closure does not close a court."""
        if day > self.last:
            raise PastCalendar
        if day in self.holidays:
            return self.holidays[day]
        weekday = (day - 1) % 7
        if weekday >= 5:
            return f"a {WEEKDAYS[weekday]}"
        if day in self.closures and not court:
            return "town offices closed" + (f": {self.closures[day]}" if self.closures[day] else "")
        return None

    def days_off(self) -> dict[Day, str]:
        """The holidays and closures, in order."""
        return {day: self.why_closed(day) or "" for day in sorted({*self.holidays, *self.closures}) if day <= self.last}

    def business_day(self, after: Day, count: int, *, court: bool = False) -> Day:
        """The `count`th business day after a day."""
        day = self._counted.get((after, count, court))
        if day is None:
            day, left = after, count
            while left:
                day += 1
                left -= self.why_closed(day, court=court) is None
            self._counted[after, count, court] = day
        return day


@cache
def months_after(day: Day, months: int) -> Day:
    """Calendar months. A day that the month lacks becomes its last."""
    return (date.fromordinal(day) + relativedelta(months=months)).toordinal()
