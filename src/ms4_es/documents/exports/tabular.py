"""A report as a table, CSV, JSON, a workbook, a calendar or plain-text books. Users' text stays text in each."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ms4_es.documents.exports.text import harmless, harmless_json, shown
from ms4_es.documents.exports.totals import totals_of
from ms4_es.domain.answer import as_json

if TYPE_CHECKING:  # it would bring the whole law engine with it
    from ms4_es.reports.projection import Report, Row
    from ms4_es.session import LedgerSession

MEDIA_TYPES = {
    "table": "text/plain; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "ics": "text/calendar; charset=utf-8",
    "ledger": "text/plain; charset=utf-8",
    "geojson": "application/geo+json",
}
REPORT_FORMATS = tuple(name for name in MEDIA_TYPES if name != "table")  # those that are files
_MEMBERS = json.JSONEncoder(ensure_ascii=False, separators=(",\n    ", ": "), default=as_json)


def render(report: Report, format: str, session: LedgerSession | None = None, *, workpaper: bool = False) -> bytes:
    """A calendar needs the ledger for its events' ids, a map for its places, and a workbook for its root."""
    return b"".join(rendered(report, format, session, workpaper=workpaper))


def rendered(
    report: Report, format: str, session: LedgerSession | None = None, *, workpaper: bool = False
) -> Iterator[bytes]:
    """The same, piece by piece."""
    if format == "xlsx":
        from ms4_es.documents.exports.workbook import workbook

        yield workbook(report, session, workpaper=workpaper)
    elif format == "ics":
        from ms4_es.documents.exports.ical import calendar

        yield calendar(report, session)
    elif format == "geojson":
        from ms4_es.documents.exports.geojson import feature_collection

        yield feature_collection(report, session)
    elif format == "table" and workpaper:
        from ms4_es.documents.exports.workpaper import heading_of, particulars

        said = [*particulars(report, session).items(), *(("Note", note) for note in report.notes)]
        yield "\n".join([report.title, *(f"{label:<17}{shown(text)}" for label, text in said), "\n"]).encode()
        yield from map(str.encode, _table(report, heading_of))
    elif format == "ledger":
        from ms4_es.documents.exports.plain_text_books import plain_text_books

        yield from map(str.encode, plain_text_books(report))
    else:
        yield from map(
            str.encode, _json(report) if format == "json" else _csv(report) if format == "csv" else _table(report)
        )


def _written(report: Report, write: Callable[[list[Row]], list[str]]) -> Iterator[str]:
    from ms4_es.accounting.journal import JournalLines

    rows = report.rows
    return filter(None, rows.written(write) if isinstance(rows, JournalLines) else ["".join(write([*rows]))])


def _json(report: Report) -> Iterator[str]:
    def write(rows: list[Row]) -> list[str]:
        members = (_MEMBERS.encode(dict(zip(report.columns, row, strict=True)))[1:-1] for row in rows)
        return [harmless_json(f",\n  {{\n    {member}\n  }}") for member in members]

    texts = _written(report, write)
    first = next(texts, "")
    yield f"[{first[1:]}"
    yield from texts
    yield "\n]\n" if first else "]\n"


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        text = value if value.isprintable() else harmless(value)
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value.isoformat() if isinstance(value, date) else shown(value) if type(value) is bool else value


def _csv_lines(rows: Iterable[Iterable[Any]]) -> list[str]:
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n").writerows(map(partial(map, _csv_cell), rows))
    return lines


def _csv(report: Report) -> Iterator[str]:
    yield from _csv_lines([report.columns])
    yield from _written(report, _csv_lines)


def table(report: Report) -> str:
    return "".join(_table(report)).removesuffix("\n")


def _table(report: Report, heading: Callable[[str], str] = str) -> Iterator[str]:
    totals = [["Total", *totals_of(report)[1:]]] if report.totals and report.rows else []
    right = [kind in ("money", "count", "number") for kind in report.columns.values()]
    frame: list[str] = []

    def write(rows: list[Row]) -> list[str]:
        lines = [f"{line}\n" for line in aligned([*map(heading, report.columns)], [*rows, *totals], right)]
        frame.extend([lines[0] + lines[1], lines[1] + lines[-1] if totals else ""])
        return lines[2 : 2 + len(rows)]

    texts = _written(report, write)
    first = next(texts, "(no rows)\n")
    yield frame[0] + first
    yield from texts
    yield frame[1]


def aligned(headings: Sequence[str], rows: Iterable[Sequence[Any]], right: Sequence[bool]) -> list[str]:
    columns: list[list[str]] = []
    for heading, *values in zip(headings, *rows, strict=True):
        texts = {value: shown(value) for value in {*values} if not isinstance(value, datetime)}
        cells = [texts[value] if value in texts else shown(value) for value in values]
        width = max(len(heading), min(60, max(map(len, cells), default=0)))
        pad: Callable[[str, int], str] = str.rjust if right[len(columns)] else str.ljust
        columns.append([pad(cell, width) for cell in (heading, "-" * width, *cells)])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
