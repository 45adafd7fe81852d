"""A report as an Excel workbook, with real dates and currency.

A program reads the plain form, whose first row has the columns' names. A workpaper is for people and printers.
"""

import io
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import xlsxwriter

from ms4_es.documents.exports.formulas import Formula, result_of
from ms4_es.documents.exports.text import shown
from ms4_es.documents.exports.totals import totals_of
from ms4_es.documents.exports.workpaper import heading_of, particulars
from ms4_es.domain.answer import as_json
from ms4_es.errors import LedgerError
from ms4_es.reports.projection import Report
from ms4_es.session import LedgerSession

_MOST_ROWS = 1_048_500  # Excel's limit, less room for a workpaper's heading
_CELL, _PIECE = 32_767, 16_000  # the UTF-16 units that a cell holds, and a length in characters that always fits
FORMATS = {"money": '"$"#,##0.00;-"$"#,##0.00', "count": "0", "decimal": "0.00", "text": "@"}
FORMATS |= {"date": "yyyy-mm-dd", "time": "yyyy-mm-dd hh:mm", "number": "General", "mixed": "General"}


class Book:
    def __init__(self, out: io.BytesIO, title: str, day: date) -> None:
        self.book = xlsxwriter.Workbook(out, {"in_memory": True, "remove_timezone": True})
        self.book.set_properties({"title": title, "created": datetime(day.year, day.month, day.day)})
        self.styles = {kind: self.book.add_format({"num_format": code}) for kind, code in FORMATS.items()}
        self.bold = self.book.add_format({"bold": True})
        self.continued: list[list[str]] = []

    def write(self, sheet: Any, row: int, column: int, value: Any, kind: str = "text") -> None:
        if isinstance(value, str):
            sheet.write_string(row, column, self._fitted(value), self.styles["text"])
        elif isinstance(value, date):  # a time is the town's own, since Excel has no zones
            sheet.write_datetime(row, column, value, self.styles["time" if isinstance(value, datetime) else "date"])
        elif isinstance(value, Formula):
            sheet.write_formula(row, column, value.text, self.styles[kind], value.value)
        elif type(value) is bool:
            sheet.write_boolean(row, column, value)
        elif value is not None:
            has_decimals = kind == "count" and isinstance(value, Decimal)
            sheet.write_number(row, column, value, self.styles["decimal" if has_decimals else kind])

    def _fitted(self, text: str) -> str:
        if len(text) <= _PIECE or len(text.encode("utf-16-le", "replace")) <= 2 * _CELL:
            return text
        self.continued.append([text[start : start + _PIECE] for start in range(_PIECE, len(text), _PIECE)])
        return (
            f"[Too long for one cell: the rest is in row {len(self.continued)} of the sheet continued] {text[:_PIECE]}"
        )

    def table(self, sheet: Any, top: int, report: Report, headings: Sequence[str]) -> None:
        rows = [*report.rows]
        for column, (heading, kind) in enumerate(zip(headings, report.columns.values(), strict=True)):
            style = {"bold": True, "bottom": 1, "align": "right" if kind in ("money", "count", "number") else "left"}
            sheet.write_string(top, column, heading, self.book.add_format(style))
            for row, values in enumerate(rows, top + 1):
                self.write(sheet, row, column, values[column], kind)
            widest = max((len(shown(value)) for value in {result_of(values[column]) for values in rows}), default=0)
            sheet.set_column(column, column, min(60, max(len(heading) + 2, widest + 2 * (kind == "money"), 12) + 2))
        sheet.autofilter(top, 0, top + len(rows), len(headings) - 1)

    def labeled(self, sheet: Any, top: int, lines: Sequence[tuple[str, Any, str]]) -> None:
        for row, (label, value, kind) in enumerate(lines, top):
            sheet.write_string(row, 0, label, self.bold)
            self.write(sheet, row, 1, value, kind)

    def close(self) -> None:
        if self.continued:
            sheet = self.book.add_worksheet("continued")
            for row, pieces in enumerate(self.continued):
                for column, piece in enumerate(pieces):
                    self.write(sheet, row, column, piece)
        self.book.close()


def require_room(report: Report) -> None:
    if len(report.rows) > _MOST_ROWS:
        fix = "narrow it, or use csv"
        raise LedgerError(f"a sheet holds about a million rows, and the report has {len(report.rows):,}; {fix}")


def workbook(report: Report, session: LedgerSession | None = None, *, workpaper: bool = False) -> bytes:
    require_room(report)
    book = Book(out := io.BytesIO(), report.title, report.as_of)
    heading_lines = [*particulars(report, session).items(), *(("Note", note) for note in report.notes)]
    (_workpaper if workpaper else _plain)(book, book.book.add_worksheet(report.name[:31]), report, heading_lines)
    book.close()
    return out.getvalue()


def _plain(book: Book, sheet: Any, report: Report, heading_lines: Sequence[tuple[str, str]]) -> None:
    book.table(sheet, 0, report, [*report.columns])
    sheet.freeze_panes(1, 0)
    about = book.book.add_worksheet("about")
    about.set_column(0, 1, 32)
    first = {"report": report.title, "as of": as_json(report.as_of), "known at entry": str(report.known_at)}
    texts = [*first.items(), *((label.lower(), text) for label, text in heading_lines if label.lower() not in first)]
    sums = zip(report.columns.items(), totals_of(report), strict=True)
    totals = [(f"total of {name}", total, kind) for (name, kind), total in sums if total is not None]
    book.labeled(about, 0, [*((label, text, "text") for label, text in texts), *totals])


def _workpaper(book: Book, sheet: Any, report: Report, heading_lines: Sequence[tuple[str, str]]) -> None:
    sheet.write_string(0, 0, report.title, book.book.add_format({"bold": True, "font_size": 14}))
    book.labeled(sheet, 1, [(label, text, "text") for label, text in heading_lines])
    book.table(sheet, top := len(heading_lines) + 2, report, [*map(heading_of, report.columns)])
    last = top + len(report.rows) + 2  # after an empty row, which keeps it out of the filter
    for column, (kind, total) in enumerate(zip(report.columns.values(), totals_of(report), strict=True)):
        if total is not None:
            style = book.book.add_format({"bold": True, "top": 1, "num_format": FORMATS[kind]})
            sheet.write_number(last, column, total, style)
        elif report.totals and not column:
            sheet.write_string(last, 0, "Total", book.bold)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(top)
    sheet.set_footer(f"&L{report.title[:100].replace('&', '&&')}, at entry {report.known_at}&RPage &P of &N")
