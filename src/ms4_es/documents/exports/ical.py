"""Deadlines and hearings as an iCalendar file.

An event keeps its id when its date or status changes, or its entry is corrected, so calendars update it. One that a
void did away with is sent as cancelled, since a calendar keeps whatever it is not told to drop.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from icalendar import Calendar, Component, Event, Timezone, TimezoneStandard

from ms4_es.documents.exports.hearing_dates import HearingDate, hearing_dates
from ms4_es.documents.exports.text import harmless
from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.errors import LedgerError
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Deadline
from ms4_es.privacy.redactor import Redactors
from ms4_es.reports.projection import Report
from ms4_es.reports.today import named_rows
from ms4_es.session import LedgerSession

Row = dict[str, Any]


def calendar(report: Report, session: LedgerSession | None) -> bytes:
    if report.name not in ("deadlines", "docket") or session is None:
        raise LedgerError("only the deadlines report and the docket can be a calendar; choose table, csv, json or xlsx")
    with session.database.reading():
        redactors = Redactors(session)
        origin, hearings = session.origin(), hearing_dates(report, session, redactors)
        rows = _deadlines(report, session) if report.name == "deadlines" else {}
    events = [_event(report, f"{origin}/{key}", redactors.row(row)) for key, row in rows.items() if key not in hearings]
    for key, hearing in hearings.items():
        wanted = (
            (report.start or date.min).toordinal() <= hearing.when.toordinal() <= (report.end or date.max).toordinal()
        )
        if wanted or (hearing.overdue and report.name == "docket"):
            events.append(_hearing(report, f"{origin}/{key}", hearing))
    return calendar_of(report.name, events)


def _deadlines(report: Report, session: LedgerSession) -> dict[str, Row]:
    amended = [*_amended_cases(report, session)]
    firsts = {entry: first for case in amended for entry, first in first_entries(case.entries).items()}
    rows = _keyed(named_rows(report), firsts)
    for case in amended:
        rows = _dropped(report, session, case, firsts) | rows
    return rows


def _hearing(report: Report, key: str, hearing: HearingDate) -> Event:
    """No entry says how long a hearing lasts, so it is given an hour."""
    event = event_for(report, key, hearing.when, hearing.summary, hearing.description, cancelled=hearing.cancelled)
    if isinstance(hearing.when, datetime):
        event.add("dtend", hearing.when.astimezone(UTC) + timedelta(hours=1))
    if hearing.place:
        event.add("location", harmless(hearing.place))
    return event


def calendar_of(name: str, events: Iterable[Event]) -> bytes:
    book = Calendar()
    book.add("version", "2.0")
    book.add("prodid", f"-//ms4-es//{name}//EN")
    components: list[Component] = [*events]
    for component in components or [_utc()]:  # RFC 5545, 3.6, wants at least one component
        book.add_component(component)
    content: bytes = book.to_ical()
    return content


def event_for(report: Report, key: str, when: date, summary: str, description: str, *, cancelled: bool) -> Event:
    """`key` gives its id. Its sequence is the last entry known, which every change raises."""
    asked = report.as_of if isinstance(report.as_of, datetime) else datetime.combine(report.as_of, time())
    event = Event()
    event.add("uid", str(uuid5(NAMESPACE_URL, key)))
    event.add("dtstamp", asked.astimezone(UTC) if asked.tzinfo else asked.replace(tzinfo=UTC))
    event.add("sequence", report.known_at)
    event.add("dtstart", when.astimezone(UTC) if isinstance(when, datetime) else when)
    if not isinstance(when, datetime):
        event.add("dtend", when + timedelta(days=1))
    event.add("summary", harmless(summary))
    event.add("description", harmless(description.strip()))
    event.add("status", "CANCELLED" if cancelled else "CONFIRMED")
    return event


def _event(report: Report, key: str, row: Row) -> Event:
    summary = f"{row['case']}: {row['title']}{'' if row['due'] else ', first day'} ({row['owed_by']}, {row['status']})"
    about, cancelled = f"{row['subject']}\n{row['law']} ({row['basis']})", row["status"] in ("moot", "voided")
    event = event_for(report, key, row["due"] or row["not_before"], summary, about, cancelled=cancelled)
    event.add("transp", "TRANSPARENT")
    return event


def _keyed(rows: Iterable[Row], firsts: Mapping[int, int]) -> dict[str, Row]:
    """The deadlines that have a date, each under the key that gives its event's id."""
    seen: Counter[str] = Counter()
    keyed = {}
    for row in rows:
        seen[key := f"{firsts.get(row['entry'], row['entry'])}/{row['rule']}"] += 1
        if row["due"] or row["not_before"]:
            keyed[f"{key}/{seen[key]}"] = row
    return keyed


def _amended_cases(report: Report, session: LedgerSession) -> Iterator[Case]:
    voids = session.log.of_type("EntryVoided", report.known_at)
    wanted = (void for void in voids if report.town in (None, void.town) and report.case in (None, void.case))
    return session.log.cases({entry.case for entry in wanted if entry.case}, report.known_at)


def _dropped(report: Report, session: LedgerSession, case: Case, firsts: Mapping[int, int]) -> dict[str, Row]:
    """The case's events as they stood before each void, less those that it still has."""

    def events(known_at: int) -> dict[str, Row]:
        if not (entries := [entry for entry in case.entries if entry.entry <= known_at]):
            return {}
        town = session.town((then := Case(entries)).town, known_at)
        deadlines = state(then, town, session.as_of(report.as_of, town.zone), known_at).deadlines
        return _keyed((_row(case, deadline) for deadline in deadlines), firsts)

    before = sorted({void.transaction[0] - 1 for void in case.voids.values()})
    earlier, now = {key: row for known in before for key, row in events(known).items()}, events(report.known_at)
    return {key: row | {"status": "voided"} for key, row in earlier.items() if key not in now}


def _row(case: Case, deadline: Deadline) -> Row:
    named = ("rule", "due", "not_before", "title", "subject", "owed_by", "law", "basis")
    return {"case": case.id, "entry": deadline.entries[0], **{name: getattr(deadline, name) for name in named}}


def _utc() -> Timezone:
    zone, standard = Timezone(), TimezoneStandard()
    zone.add("tzid", "Etc/UTC")
    standard.add("dtstart", datetime(1970, 1, 1))
    standard.add("tzoffsetfrom", timedelta())
    standard.add("tzoffsetto", timedelta())
    zone.add_component(standard)
    return zone
