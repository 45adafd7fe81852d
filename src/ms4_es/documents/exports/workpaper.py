"""What lets a report stand alone: its question, its headings in words, and the ledger that it came from."""

import re

from ms4_es.domain.wording import brief, plain, sentence
from ms4_es.reports.projection import Report
from ms4_es.session import LedgerSession
from ms4_es.store.verifying.roots import stored_root

_HEADINGS = {"id": "Id", "at": "When", "over_365": "Over 365 days", "not_due": "Not yet due", "due": "Due"}
_HEADINGS |= {
    "operator": "Entered by",
    "recorded_at": "Entered",
    "authenticated": "Approver signed in",
    "delay_days": "Days until entered",
    "undid": "Effect",
    "in_a_year": "Effect in a year",
    "offence": "Offense",
    "respondent_id": "Respondent's number",
    "write_offs": "Write-offs",
}


def heading_of(column: str) -> str:
    band = re.fullmatch(r"days_(\d+)_(\d+)", column)
    return f"{band[1]} to {band[2]} days" if band else _HEADINGS.get(column) or sentence(plain(column))


def particulars(report: Report, session: LedgerSession | None) -> dict[str, str]:
    """Each label, with its value."""
    said = {"Town": report.town or "All towns", "Case": report.case, **report.asked}
    said |= {"As of": brief(report.as_of), "Known at entry": str(report.known_at), "Rows": f"{len(report.rows):,}"}
    if session:
        with session.database.reading():
            if report.town:
                said["Town"] = session.town(report.town, session.log.head()).adoptions[-1].pack.name
            said |= {"Ledger": session.origin(), "Root": stored_root(session.database, report.known_at)}
        if session.is_forecast(report.as_of):
            said["As of"] = f"{said['As of']} (a forecast)"
    return {label: value for label, value in said.items() if value}


def file_name(report: Report, *, pinned: bool) -> str:
    """Another question gives another name. With `pinned`, it says the last entry known."""
    year = report.asked.get("Year")
    dates = [f"{word}-{day}" for word, day in (("from", report.start), ("to", report.end)) if day]
    words = [
        report.name,
        report.town,
        report.case,
        *dates,
        None if year == str(report.as_of.year) else year,
        report.asked.get("Status"),
    ]
    words += [f"{'as-of-' if dates else ''}{report.as_of:%Y-%m-%d}"] if report.as_of != report.end else []
    return "-".join(filter(None, [*words, f"entry-{report.known_at}" if pinned else None])).replace(", ", "-")
