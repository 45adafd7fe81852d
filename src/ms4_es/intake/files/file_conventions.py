"""Settles what only a whole file can show: the order of its dates, and its decimal mark."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from ms4_es.domain.dates import from_serial, numeric_date, read_when
from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem
from ms4_es.intake.files.source import Columns, Row, Source

DateOrder = Literal["month-first", "day-first"]

_SERIAL = re.compile(r"[2-7][0-9]{4}([.,][0-9]{1,20})?")
_DECIMAL_COMMA = re.compile(r"\D{0,5}(\d+|\d{1,3}([.\s]\d{3})+),\d\d?\D{0,9}")
_SHORT_GROUP = re.compile(r"\D*\d{1,3},\d\d?\D*")  # 1,25 may be 1,250 with a digit missing
_DECIMAL_POINT = re.compile(r"\.\d\d?(?![\d,])")
_POINT_AND_THREE = re.compile(r"\D{0,5}[1-9]\d{0,2}\.\d{3}\D{0,9}")
_POINT_GROUPS = re.compile(r"\D{0,5}(\d+|\d{1,3}([.\s]\d{3})+)(,\d+)?\D{0,9}")
_MADE_A_FLOAT = re.compile(r"[0-9]+\.0")
_SHORTENED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}")


class _Cell(NamedTuple):
    row: Row
    name: str
    text: str

    def put(self, value: object) -> None:
        self.row.fields[self.name] = value


def settle(source: Source, columns: Columns, order: DateOrder | None) -> None:
    present = set[str]().union(*(row.fields for row in source.rows))
    columns = Columns({name: kind for name, kind in columns.kinds.items() if name in present}, {}, closed=False)
    _settle_dates(source, columns, order)
    _settle_amounts(source, columns)
    for cell in _cells(source, columns, "id") if source.separator else ():
        if _MADE_A_FLOAT.fullmatch(cell.text):
            cell.put(cell.text.removesuffix(".0"))
        elif _SHORTENED.fullmatch(cell.text):
            cause = "is a number that a spreadsheet shortened; format the column as text, and type it again"
            cell.put(Unreadable(cell.text, f"{quoted(cell.text)} {cause}"))


def _cells(source: Source, columns: Columns, kind: str) -> Iterator[_Cell]:
    """The cells of one kind that hold text or a number, column by column. ISO dates need nothing settled."""
    for name in columns.of_kind(kind):
        for row in source.rows:
            if name in row.fields and type(value := row.fields[name]) in (str, int, Decimal):
                text = str(value).strip()
                if not (kind == "when" and text[4:5] == "-" and text[:4].isdecimal()):
                    yield _Cell(row, name, text)


def _settle_dates(source: Source, columns: Columns, order: DateOrder | None) -> None:
    numeric: list[tuple[_Cell, DateOrder | None]] = []  # each with the order that it proves
    dotted = serial = None
    for cell in _cells(source, columns, "when"):
        if _SERIAL.fullmatch(cell.text):
            cell.put(from_serial(float(cell.text.replace(",", ".")), epoch=source.epoch))
            serial = serial or cell
        elif parts := numeric_date(cell.text):
            first, mark, second = parts
            numeric.append(
                (
                    cell,
                    "day-first"
                    if second <= 12 < first <= 31
                    else "month-first"
                    if first <= 12 < second <= 31
                    else None,
                )
            )
            dotted = dotted or (cell if mark == "." and first != second else None)
        elif cell.text.isdecimal():
            cell.put(cell.text)
    if serial:
        example = f"{serial.text} ({source.place(serial.row.where, serial.name)}) is {serial.row.fields[serial.name]}"
        source.notes.append(f"numbers were read as a spreadsheet's serial dates: {example}")
    proofs = {proved: cell for cell, proved in reversed(numeric) if proved}
    if order is None and (doubt := _doubt(source, proofs, dotted)):
        source.problems.append(doubt)
    usual = order or ("day-first" if [*proofs] == ["day-first"] else "month-first")
    for cell, proved in numeric:
        try:
            if order and proved not in (None, order):
                raise ValueError(f"{quoted(cell.text)} can't be {order}, as --dates says; write it as year-month-day")
            cell.put(read_when(cell.text, day_first=(proved or usual) == "day-first"))
        except ValueError as error:
            cell.put(Unreadable(cell.text, str(error)))


def _doubt(source: Source, proofs: dict[DateOrder, _Cell], dotted: _Cell | None) -> Problem | None:
    day, month = proofs.get("day-first"), proofs.get("month-first")
    if day and month:
        other = f"{quoted(month.text)} ({source.place(month.row.where, month.name)}) has the month first"
        mend = "retype the odd ones as year-month-day, and give --dates month-first or --dates day-first for the rest"
        return Problem(day.row.where, day.name, f"{quoted(day.text)} has the day first, but {other}; {mend}")
    if day:
        mend = "if the whole file is so, give --dates day-first, and if not, mend this cell"
        return Problem(day.row.where, day.name, f"{quoted(day.text)} has the day first, and not the month; {mend}")
    if dotted and not month:
        mend = "give --dates day-first or --dates month-first"
        return Problem(
            dotted.row.where, dotted.name, f"{quoted(dotted.text)} may have the day or the month first; {mend}"
        )
    return None


def _settle_amounts(source: Source, columns: Columns) -> None:
    cells = [cell for cell in _cells(source, columns, "money") if type(cell.row.fields[cell.name]) is str]
    if any(_DECIMAL_POINT.search(cell.text) for cell in cells):
        return
    semicolons = source.separator == ";"
    commas = (cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell.text))
    if proof := next((cell for cell in commas if semicolons or not _SHORT_GROUP.fullmatch(cell.text)), None):
        place = source.place(proof.row.where, proof.name)
        source.notes.append(f"amounts were read with a decimal comma, because of {quoted(proof.text)} ({place})")
        for cell in cells:
            if _POINT_GROUPS.fullmatch(cell.text):
                cell.put(cell.text.replace(".", "").replace(",", "."))
    elif semicolons:
        for cell in cells:
            if _POINT_AND_THREE.fullmatch(cell.text):
                cause = "may have a decimal point or a thousands point; write it with two decimals, such as 1250.00"
                cell.put(Unreadable(cell.text, f"{quoted(cell.text)} {cause}"))
