"""A period means one thing in every report: what happened in it, or how things stood at its end."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple, get_args

from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import FiscalYearSet
from ms4_es.domain.events.closing import POLICIES, Month
from ms4_es.domain.wording import brief, quoted
from ms4_es.domain.zone import FIRST_YEAR, LAST_YEAR, When
from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Projection, Question
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.lookups.streams import streams_under

# These give a position at one time. Their question's `start` and `end` choose cases by the day on which they opened.
POSITIONS = frozenset(
    {"balances", "cases", "parties", "aging", "aging-by-party", "overdue", "places", "standing", "valuation"}
)
_POSITIONS_OF_A_TOWN = ("undeposited", "allowance-rates")  # they have no cases to choose
_UNDATED_MOVEMENTS = ("roll-forward", "adjustments")  # they cover a period, though no row has a date
_YEARLY = ("annual", "annual-discharges")
_JUNE = 6  # when the fiscal year of Connecticut's towns ends


class Span(NamedTuple):
    """The first and last day of a period. Either may be left open."""

    start: date | None = None
    end: date | None = None


def is_position(report: str) -> bool:
    return report in POSITIONS or report in _POSITIONS_OF_A_TOWN


def month_end(year: int, month: int) -> date:
    return date(year, month, monthrange(year, month)[1])


def fiscal_year(year: int, last_month: int) -> tuple[date, date]:
    """The first and last day of a fiscal year, which is named for the year in which it ends."""
    return month_end(year - 1, last_month) + timedelta(days=1), month_end(year, last_month)


def last_fiscal_month(session: LedgerSession, town: str | None, known_at: KnownAt = None) -> int | None:
    """The month in which a town's fiscal year ends. With no town, the one that all share, or None."""
    with session.database.reading():
        position, head = session.position(known_at), session.log.head()
        policies = streams_under(session.database, POLICIES, position)
        names = [session.town(town, head).id] if town else session.towns(head)
    months = set()
    for name in names:
        settings = of_kind(live_items(policies.get(POLICIES + name, [])), FiscalYearSet)
        months.add(get_args(Month).index(settings[-1].fact.ends) + 1 if settings else _JUNE)
    return None if len(months) > 1 else next(iter(months), _JUNE)


def read_period(
    session: LedgerSession, text: str, town: str | None = None, known_at: KnownAt = None, field: str = "period"
) -> Span:
    """FY2026, 2026, 2026-06, or FIRST..LAST, of which either may be left out."""
    first, dots, last = (part.strip() for part in str(text).partition(".."))
    if dots:
        return read_dates(session, first or None, last or None)
    found = re.fullmatch(r"(fy ?)?([0-9]{4})|([0-9]{4})-(0[1-9]|1[0-2])", first.lower())
    if not found or not FIRST_YEAR < (year := int(found[2] or found[3])) <= LAST_YEAR:
        fix = "write FY2026, 2026, 2026-06 or 2025-10-01..2026-09-30"
        raise Refused([Problem("", field, f"{quoted(text)} is no period; {fix}")])
    if found[1]:
        if (last_month := last_fiscal_month(session, town, known_at)) is None:
            raise Refused([Problem("", field, "the towns' fiscal years differ; choose a town, or give the dates")])
        return Span(*fiscal_year(year, last_month))
    if found[4]:
        return Span(date(year, int(found[4]), 1), month_end(year, int(found[4])))
    return Span(date(year, 1, 1), date(year, 12, 31))


def read_dates(session: LedgerSession, start: AsOf, end: AsOf) -> Span:
    first, last = session.day(start, "from"), session.day(end, "to")
    if first and last and first > last:
        raise Refused([Problem("", "to", f"{last} is before {first}; swap them")])
    return Span(first, last)


def as_of_for(session: LedgerSession, end: date | None, as_of: When) -> When:
    """The period's end, if that comes before `as_of`."""
    zone = session.home_zone()
    return end if end and zone.through(end) < zone.through(as_of) else as_of


def describe_period(period: Span, last_month: int | None) -> str:
    start, end = period
    if start and end:
        is_fiscal_year = last_month and (start, end) == fiscal_year(end.year, last_month)
        return f"{brief(start)} to {brief(end)}" + (f" (fiscal year {end.year})" if is_fiscal_year else "")
    return f"From {brief(start)}" if start else f"Through {brief(end)}" if end else ""


def in_words(chosen: Projection, question: Question, period: Span, last_month: int | None) -> dict[str, str]:
    """What was asked, beyond the town, the case and the two clocks."""
    year = question.year or (question.as_of.year if chosen.name in _YEARLY and not any(period) else None)
    if chosen.name in _UNDATED_MOVEMENTS and not period.start:
        end = period.end or date(*question.as_of.timetuple()[:3])
        period = Span(end.replace(month=1, day=1), end)
    opened = Span(question.start, question.end) if chosen.name in POSITIONS else Span()
    labeled = {
        "Period": "" if question.year else describe_period(period, last_month),
        "Cases opened": describe_period(opened, last_month),
        "Year": str(year or ""),
        "Status": ", ".join(sorted(question.status)),
        "Opening at entry": str(question.opening_known_at or ""),
    }
    return {label: text for label, text in labeled.items() if text}


def notes_on_dates(chosen: Projection, period: Span) -> Iterator[str]:
    has_dates = "when" in chosen.columns.values() or chosen.name in (*_UNDATED_MOVEMENTS, "annual-changes")
    if is_position(chosen.name):
        if period.start and not period.end:
            yield "This is how things stand at the end of the period, so its first day changes nothing."
    elif any(period) and not has_dates:
        yield "This report has no dates, so it is not narrowed by them."
