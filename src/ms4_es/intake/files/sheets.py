"""Reads an xlsx workbook. A cell is read as what it shows."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import counted, listed, quoted, suggestion
from ms4_es.errors import LedgerError
from ms4_es.intake.files.header import Line, find_header, no_header
from ms4_es.intake.files.source import HELP_SHEET, Columns, Source
from ms4_es.intake.files.survey import Cell, Marks, Survey
from ms4_es.intake.files.table import read_table
from ms4_es.intake.limits import refusal

_ERROR = Unreadable("#ERROR", "the cell shows an error, such as #N/A or #REF!; mend the formula, or type the value")
_NO_RESULT = Unreadable("=...", "its formula was saved with no result; open the workbook in Excel, and save it again")


def read_workbook(content: bytes, name: str, sheet: str | None, columns: Columns, source: Source) -> None:
    with _readable(name):
        survey = Survey(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {each: _lines(book, each, survey.marks(each)) for each in _candidates(book, sheet)}
    headers = {each: header for each, lines in sheets.items() if (header := find_header(lines, columns))}
    if not headers:
        raise refusal(name, no_header(next(filter(None, sheets.values()), []), columns))
    whole = [each for each, line in headers.items() if {*map(columns.name_of, line.cells)} >= columns.required.keys()]
    filled = [each for each in whole if sheets[each][-1] is not headers[each]]
    if len(filled) > 1:
        raise refusal(name, f"sheets {listed(map(quoted, filled))} each hold a table; import each with --sheet NAME")
    chosen = (filled or whole or [*headers])[0]
    if others := [quoted(each) for each, lines in sheets.items() if lines and each not in (chosen, HELP_SHEET)]:
        source.notes.append(f"sheet {quoted(chosen)} was read, and not {listed(others, 'or')}")
    if survey.from_1904:
        source.epoch = date(1904, 1, 1)
    read_table(sheets[chosen], headers[chosen], columns, source)
    _note_midnights(columns, source)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    """zipfile, expat and calamine raise many things for a damaged file, and calamine's panics are no Exception."""
    try:
        yield
    except (LedgerError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        cause = f"the workbook is damaged or cut short ({str(error)[:100]})"
        raise refusal(name, f"{cause}; open it in Excel, and save it again") from None


def _candidates(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in sheets]
    if found := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
        return found[:1]
    raise refusal("--sheet", f"the workbook has no sheet {quoted(wanted)}; {suggestion(wanted, names, most=50)}")


def _lines(book: CalamineWorkbook, sheet: str, marks: Marks) -> list[Line]:
    rows: list[list[Any]] = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    faults = dict.fromkeys(marks.formulas, _NO_RESULT) | dict.fromkeys(marks.errors, _ERROR)
    for (row, column), fault in faults.items():
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        if rows[row][column] == "":
            rows[row][column] = fault
    lines = []
    for row, values in enumerate(rows):
        if values.count("") < len(values):
            cells = [
                each.strip() if type(each) is str else _shown(each, (row, at), marks) for at, each in enumerate(values)
            ]
            lines += [Line(row + 1, cells)] if cells.count("") < len(cells) else []
    return lines


def _shown(value: object, cell: Cell, marks: Marks) -> object:
    """Numbers keep Excel's 15 digits, and times go to the nearest second."""
    if type(value) is float or type(value) is int:
        if not isfinite(value):
            return _ERROR
        if value != int(value):
            return Decimal(f"{value:.15g}")
        if abs(value) >= 10**15:
            return Unreadable(
                str(value), "Excel keeps only 15 digits of a number; format it as text, and type it again"
            )
        return f"{int(value):0{marks.digits[cell]}}" if cell in marks.digits else int(value)
    if isinstance(value, datetime):
        return (value + timedelta(seconds=0.5)).replace(microsecond=0)
    if isinstance(value, date):
        return datetime.combine(value, time()) if cell in marks.timed else value
    if isinstance(value, time):
        return (datetime.combine(date.min, value) + timedelta(seconds=0.5)).time().replace(microsecond=0)
    return value


def _note_midnights(columns: Columns, source: Source) -> None:
    names = columns.of_kind("when") if columns.closed else []
    places = [
        source.place(row.where, name)
        for row in source.rows
        for name in names
        if isinstance(value := row.fields.get(name), datetime) and value.time() == time()
    ]
    if places:
        cause = f"12:00 AM was read as midnight in {counted(len(places), 'cell')} (first: {places[0]})"
        source.notes.append(f"{cause}; if a day has no time, format its cell as a date")
