"""A report as an Excel workbook, with real dates and currency."""

import io
from datetime import date, datetime

import xlsxwriter

from ms4_es.documents.exports.text import shown
from ms4_es.domain.answer import as_json
from ms4_es.errors import LedgerError
from ms4_es.projection import Report

_MOST_ROWS = 1_048_575
_FORMATS = {"money": '"$"#,##0.00;-"$"#,##0.00', "count": "0", "text": "@"}


def workbook(report: Report) -> bytes:
    if len(report.rows) > _MOST_ROWS:
        raise LedgerError(
            f"a sheet holds {_MOST_ROWS:,} rows, and the report has {len(report.rows):,}; narrow it, or use csv"
        )
    out = io.BytesIO()
    book = xlsxwriter.Workbook(out, {"in_memory": True, "remove_timezone": True})
    book.set_properties({"title": report.title, "created": datetime(*report.as_of.timetuple()[:3])})
    bold = book.add_format({"bold": True, "bottom": 1})
    styles = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
    day, moment = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm"))
    sheet = book.add_worksheet(report.name[:31])
    rows = [*report.rows]
    for column, (name, kind) in enumerate(report.columns.items()):
        sheet.write_string(0, column, name, bold)
        for row, values in enumerate(rows, 1):
            value = values[column]
            if isinstance(value, str):
                sheet.write_string(row, column, value, styles["text"])
            elif isinstance(value, date):  # a time is the town's own, since Excel has no zones
                sheet.write_datetime(row, column, value, moment if isinstance(value, datetime) else day)
            elif type(value) is bool:
                sheet.write_boolean(row, column, value)
            elif value is not None:
                sheet.write_number(row, column, value, styles[kind])
        widest = max((len(shown(value)) for value in {values[column] for values in rows}), default=0)
        sheet.set_column(column, column, min(60, max(len(name) + 2, widest) + 2))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(report.rows), len(report.columns) - 1)
    about = book.add_worksheet("about")
    about.set_column(0, 1, 32)
    asked = {"report": report.title, "as of": as_json(report.as_of), "known at entry": str(report.known_at)}
    for row, (name, text) in enumerate(asked.items()):
        about.write_string(row, 0, name, bold)
        about.write_string(row, 1, text)
    book.close()
    return out.getvalue()
