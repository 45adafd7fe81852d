"""A report of money for a closed period is given as it was closed, and says what has changed since."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from ms4_es.domain.cashiering.closes import close_covering
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import BooksClosed
from ms4_es.domain.events.books import CLOSES
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import counted, listed, plain
from ms4_es.reports.projection import Projection, Question, Report, Row
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries

# These are never given as closed. The journal freezes its closed lines itself, and the others must show late entries.
_ALWAYS_CURRENT = ("journal", "journal-summary", "reductions", "approvals", "reconciliations", "allowance-rates")
_AGE_COLUMNS = ("days_", "over_")  # left out of the note, since the balance shows the same change
_MOST_NAMED = 8


def close_of(session: LedgerSession, town: str, day: date, known_at: int) -> Entry[BooksClosed] | None:
    """The close that closed a day in a town."""
    return close_covering(stream_entries(session.database, CLOSES + town, known_at), day)


def as_closed(
    session: LedgerSession,
    chosen: Projection,
    question: Question,
    current: Report,
    answer: Callable[[Question], Report],
) -> Report:
    """`current` is the report with all that is known now. Each town has its own closes, so each is run separately."""
    if not current.end or chosen.name in _ALWAYS_CURRENT or chosen.name.startswith("annual"):
        return current
    if "money" not in chosen.columns.values():
        return current
    only = question.town or (question.case and session.case(question.case)[0].town)
    towns = [only] if only else sorted(session.towns(question.known_at))
    closes = {town: close for town in towns if (close := close_of(session, town, current.end, question.known_at))}
    if not closes:
        return current
    parts = [
        answer(
            replace(question, town=town, known_at=closes[town].transaction[1] if town in closes else current.known_at)
        )
        for town in towns
    ]
    rows = [row for part in parts for row in part.rows]
    changed = Counter(rows) != Counter(current.rows)
    closed = listed(f"{town} by entry {close.entry}" for town, close in closes.items())
    since = _describe_changes(current, rows) if changed else "Nothing has changed since."
    notes = [f"This is the period as it was closed: {closed}. {since}"]
    for town, part in zip(towns, parts, strict=True):
        notes += part.notes
        if town in closes:
            notes += _against_the_close(part, closes[town].fact)
    return replace(
        current,
        rows=rows if changed else current.rows,
        known_at=parts[0].known_at if len(parts) == 1 else current.known_at,
        asked={**current.asked, "As closed": closed},
        notes=tuple(dict.fromkeys(notes)),
        reproducible=len(parts) == 1 or not changed,
    )


def _total(report: Report, rows: Sequence[Row], column: str) -> Decimal:
    index = [*report.columns].index(column)
    return Decimal(sum(row[index] or 0 for row in rows))


def _describe_changes(current: Report, closed: Sequence[Row]) -> str:
    then, now = Counter(closed), Counter(current.rows)
    where = "it"
    if "case" in current.columns:
        index = [*current.columns].index("case")
        if cases := sorted({row[index] for row in (then - now) + (now - then)} - {None}):
            where = listed(cases) if len(cases) <= _MOST_NAMED else counted(len(cases), "case")
    moved = [
        f"{plain(column)} from {dollars(before)} to {dollars(after)}"
        for column in current.totals
        if current.columns[column] == "money" and not column.startswith(_AGE_COLUMNS)
        if (before := _total(current, closed, column)) != (after := _total(current, current.rows, column))
    ]
    totals = f": {'; '.join(moved)}" if moved else ""
    return f"Later entries have changed {where} since{totals}. To include them, ask for it as known now."


def _against_the_close(report: Report, close: BooksClosed) -> Iterator[str]:
    """The close stores its totals, so it shows if a corrected rule now gives another sum from the same entries."""
    whole = not report.case and "Cases opened" not in report.asked and str(report.as_of) == close.through
    if whole and "receivable" in report.totals:
        stored, found = Decimal(close.totals["receivable"]), _total(report, report.rows, "receivable")
        if stored != found:
            yield (
                f"The close of {close.town} stored a receivable of {dollars(stored)}, and the same entries now give "
                f"{dollars(found)}. The journal books the difference in the first open month."
            )
