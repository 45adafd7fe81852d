"""A period means one thing in every report: what happened in it, or how things stood at its end."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from ms4_es.domain.wording import brief, quoted
from ms4_es.domain.zone import FIRST_YEAR, LAST_YEAR, When
from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Projection, Question
from ms4_es.session import LedgerSession

# These give a position at one time. Their `start` and `end` choose cases by the day on which they opened.
POSITIONS = frozenset({"balances", "cases", "parties", "aging", "aging-by-party", "overdue", "places"})
_YEARLY = ("annual", "annual-discharges")
_FISCAL_YEAR_ENDS = 6  # in June, as it does for Connecticut's towns


def fiscal_year(year: int) -> tuple[date, date]:
    """It is named for the year in which it ends."""
    return date(year - 1, _FISCAL_YEAR_ENDS + 1, 1), date(
        year, _FISCAL_YEAR_ENDS, monthrange(year, _FISCAL_YEAR_ENDS)[1]
    )


def fiscal_year_of(day: date) -> int:
    return day.year + (day.month > _FISCAL_YEAR_ENDS)


def read_period(session: LedgerSession, text: str) -> tuple[date | None, date | None]:
    """FY2026, 2026, 2026-06, or FIRST..LAST, of which either may be left out."""
    first, dots, last = (each.strip() for each in str(text).partition(".."))
    if dots:
        return session.day(first or None, "from"), session.day(last or None, "to")
    found = re.fullmatch(r"(fy ?)?([0-9]{4})|([0-9]{4})-(0[1-9]|1[0-2])", first.lower())
    if not found or not FIRST_YEAR < (year := int(found[2] or found[3])) <= LAST_YEAR:
        fix = "write FY2026, 2026, 2026-06 or 2025-10-01..2026-09-30"
        raise Refused([Problem("", "period", f"{quoted(text)} is no period; {fix}")])
    if found[1]:
        return fiscal_year(year)
    since, until = (int(found[4]),) * 2 if found[4] else (1, 12)
    return date(year, since, 1), date(year, until, monthrange(year, until)[1])


def as_of_for(session: LedgerSession, end: date | None, as_of: When, *, given: bool) -> When:
    """The period's end, once that has passed. An `as_of` that was `given` holds."""
    zone = session.home_zone()
    return end if end and not given and zone.through(end) < zone.through(as_of) else as_of


def _told(start: date | None, end: date | None) -> str:
    if start and end:
        year = fiscal_year_of(end)
        return f"{brief(start)} to {brief(end)}" + (
            f" (fiscal year {year})" if (start, end) == fiscal_year(year) else ""
        )
    return f"From {brief(start)}" if start else f"Through {brief(end)}" if end else ""


def in_words(chosen: Projection, question: Question, period: tuple[date | None, date | None]) -> dict[str, str]:
    """What was asked, beyond the town, the case and the two clocks."""
    dates, position = (question.start, question.end), chosen.name in POSITIONS
    year = question.year or (question.as_of.year if chosen.name in _YEARLY and not any(dates) else None)
    said = {
        "Period": _told(*(period if position else dates)) * (not question.year),
        "Cases opened": _told(*dates) * position,
        "Year": str(year or ""),
        "Status": ", ".join(sorted(question.status)),
        "Opening at entry": str(question.opening_known_at or ""),
    }
    if chosen.name == "roll-forward" and not question.start:
        end = question.end or date(*question.as_of.timetuple()[:3])
        said["Period"] = _told(end.replace(month=1, day=1), end)
    return {label: text for label, text in said.items() if text}


def notes_on_dates(chosen: Projection, question: Question) -> Iterator[str]:
    if question.start or question.end:
        if chosen.name in POSITIONS:
            yield "These dates choose cases by the day on which they opened. For the end of a period, give the period."
        elif "when" not in chosen.columns.values() and chosen.name not in ("roll-forward", "annual-changes"):
            yield "This report has no dates, so it is not narrowed by them."
