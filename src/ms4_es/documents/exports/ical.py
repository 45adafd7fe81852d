"""Deadlines as an iCalendar file. An event keeps its id when its date or status changes, so calendars update it."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from uuid import NAMESPACE_URL, uuid5

from icalendar import Calendar, Event

from ms4_es.documents.exports.text import harmless
from ms4_es.errors import LedgerError
from ms4_es.projection import Report


def calendar(report: Report, origin: str) -> bytes:
    if report.name != "deadlines":
        raise LedgerError("only the deadlines report can be a calendar; choose table, csv, json or xlsx")
    book = Calendar()
    book.add("version", "2.0")
    book.add("prodid", "-//ms4-es//deadlines//EN")
    asked = report.as_of if isinstance(report.as_of, datetime) else datetime.combine(report.as_of, time())
    seen: Counter[str] = Counter()
    for values in report.rows:
        row = dict(zip(report.columns, values, strict=True))
        when: date | None = row["due"] or row["not_before"]
        key = f"{origin}/{row['entry']}/{row['rule']}"
        seen[key] += 1
        if when is None:
            continue
        event = Event()
        event.add("uid", str(uuid5(NAMESPACE_URL, f"{key}/{seen[key]}")))
        event.add("dtstamp", asked.astimezone(UTC) if asked.tzinfo else asked.replace(tzinfo=UTC))
        event.add("sequence", report.known_at)
        event.add("dtstart", when.astimezone(UTC) if isinstance(when, datetime) else when)
        if not isinstance(when, datetime):
            event.add("dtend", when + timedelta(days=1))
        first = "" if row["due"] else ", first day"
        event.add("summary", harmless(f"{row['case']}: {row['title']}{first} ({row['owed_by']}, {row['status']})"))
        event.add("description", harmless(f"{row['subject']}\n{row['law']} ({row['basis']})".strip()))
        event.add("status", "CANCELLED" if row["status"] == "moot" else "CONFIRMED")
        event.add("transp", "TRANSPARENT")
        book.add_component(event)
    content: bytes = book.to_ical()
    return content
