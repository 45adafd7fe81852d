"""A report as a table, CSV, JSON, a workbook or a calendar. Users' text stays text in each."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ms4_es.documents.exports.text import harmless, json_text, shown

if TYPE_CHECKING:  # it would bring the whole law engine with it
    from ms4_es.application.session import LedgerSession
    from ms4_es.projection import Report

MEDIA_TYPES = {
    "table": "text/plain; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "ics": "text/calendar; charset=utf-8",
}


def render(report: Report, format: str, session: LedgerSession | None = None) -> bytes:
    """A calendar needs the ledger, for its events' ids."""
    if format == "xlsx":
        from ms4_es.documents.exports.workbook import workbook

        return workbook(report)
    if format == "ics":
        from ms4_es.documents.exports.ical import calendar

        return calendar(report, session)
    if format == "json":
        return json_text(report.to_dicts()).encode() + b"\n"
    return (_csv(report) if format == "csv" else table(report) + "\n").encode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        text = value if value.isprintable() else harmless(value)
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value.isoformat() if isinstance(value, date) else value


def _csv(report: Report) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(report.columns)
    writer.writerows(map(_csv_cell, row) for row in report.rows)
    return out.getvalue()


def totals_of(report: Report) -> list[Any]:
    """A row with the sums of the columns that add up."""
    start: dict[str, Any] = {"money": Decimal("0.00"), "count": 0}
    return [
        sum((row[index] or 0 for row in report.rows), start[kind]) if name in report.totals else None
        for index, (name, kind) in enumerate(report.columns.items())
    ]


def table(report: Report) -> str:
    rows = [*report.rows, ["Total", *totals_of(report)[1:]]] if report.totals and report.rows else report.rows
    right = [kind in ("money", "count") for kind in report.columns.values()]
    lines = aligned([*report.columns], rows, right)
    if len(rows) > len(report.rows):
        lines.insert(-1, lines[1])
    return "\n".join(lines if rows else [*lines, "(no rows)"])


def aligned(headings: Sequence[str], rows: Iterable[Sequence[Any]], right: Sequence[bool]) -> list[str]:
    columns: list[list[str]] = []
    for heading, *values in zip(headings, *rows, strict=True):
        texts = {value: shown(value) for value in {*values} if not isinstance(value, datetime)}
        cells = [texts[value] if value in texts else shown(value) for value in values]
        width = max(len(heading), min(60, max(map(len, cells), default=0)))
        pad: Callable[[str, int], str] = str.rjust if right[len(columns)] else str.ljust
        columns.append([pad(cell, width) for cell in (heading, "-" * width, *cells)])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
