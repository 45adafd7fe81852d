"""Settles what only a whole file can show: the order of its dates, and its decimal mark."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from ms4_es.domain.dates import from_serial, numeric_date, read_when
from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Columns, Row, Rows, Source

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
    where: str
    name: str
    text: str


@dataclass
class _Evidence:
    """The first cell of each sort in the file."""

    proofs: dict[DateOrder, _Cell] = field(default_factory=dict)
    dotted: _Cell | None = None
    comma: _Cell | None = None
    point: bool = False


class Conventions:
    """The file is read a second time only if a cell leaves room for doubt."""

    def __init__(self, rows: Rows, source: Source, columns: Columns, order: DateOrder | None) -> None:
        self.rows = rows
        self.source = source
        self.order = order
        self.kinds = {
            name: kind
            for name, kind in columns.kinds.items()
            if kind in ("when", "money") or (kind == "id" and source.separator)
        }
        self.met_serial = False

    def settle(self, row: Row) -> None:
        for name, value in row.fields.items():
            if (kind := self.kinds.get(name)) and type(value) in (str, int, Decimal):
                text = str(value).strip()
                if kind == "id":
                    row.fields[name] = _id(text)
                elif kind == "money":
                    row.fields[name] = self._amount(text) if type(value) is str else value
                elif not _is_iso(text):
                    row.fields[name] = self._date(_Cell(row.where, name, text))

    def _date(self, cell: _Cell) -> object:
        text = cell.text
        if _SERIAL.fullmatch(text):
            when = from_serial(float(text.replace(",", ".")), epoch=self.source.epoch)
            if not self.met_serial:
                self.met_serial, example = True, f"{text} ({self._place(cell)}) is {when}"
                self.source.note(f"numbers were read as a spreadsheet's serial dates: {example}")
            return when
        if not (numeric := _numeric(text)):
            return text
        try:
            if self.order and numeric.proves not in (None, self.order):
                raise ValueError(f"{quoted(text)} can't be {self.order}, as --dates says; write it as year-month-day")
            usual = self.order or ("day-first" if [*self._evidence.proofs] == ["day-first"] else "month-first")
            return read_when(text, day_first=(numeric.proves or usual) == "day-first")
        except ValueError as error:
            return Unreadable(text, str(error))

    def _amount(self, text: str) -> object:
        if not ("." in text or "," in text) or _DECIMAL_POINT.search(text) or self._evidence.point:
            return text
        if self._evidence.comma:
            return text.replace(".", "").replace(",", ".") if _POINT_GROUPS.fullmatch(text) else text
        if self.source.separator == ";" and _POINT_AND_THREE.fullmatch(text):
            cause = "may have a decimal point or a thousands point; write it with two decimals, such as 1250.00"
            return Unreadable(text, f"{quoted(text)} {cause}")
        return text

    @cached_property
    def _evidence(self) -> _Evidence:
        found = _Evidence()
        for row in self.rows():
            for name, value in row.fields.items():
                if type(value) is str and (kind := self.kinds.get(name, "id")) != "id":
                    self._weigh(_Cell(row.where, name, value.strip()), kind, found)
        if self.order is None and (doubt := self._doubt(found)):
            self.source.problems.append(doubt)
        if found.comma and not found.point:
            proof = f"{quoted(found.comma.text)} ({self._place(found.comma)})"
            self.source.note(f"amounts were read with a decimal comma, because of {proof}")
        return found

    def _weigh(self, cell: _Cell, kind: str, found: _Evidence) -> None:
        if kind == "when":
            if not _is_iso(cell.text) and (numeric := _numeric(cell.text)):
                if numeric.proves:
                    found.proofs.setdefault(numeric.proves, cell)
                found.dotted = found.dotted or (cell if numeric.dotted else None)
        elif _DECIMAL_POINT.search(cell.text):
            found.point = True
        elif not found.comma and _DECIMAL_COMMA.fullmatch(cell.text):
            found.comma = cell if self.source.separator == ";" or not _SHORT_GROUP.fullmatch(cell.text) else None

    def _doubt(self, found: _Evidence) -> Problem | None:
        day, month, dotted = found.proofs.get("day-first"), found.proofs.get("month-first"), found.dotted
        if day and month:
            other = f"{quoted(month.text)} ({self._place(month)}) has the month first"
            fix = (
                "retype the odd ones as year-month-day, and give --dates month-first or --dates day-first for the rest"
            )
            return Problem(day.where, day.name, f"{quoted(day.text)} has the day first, but {other}; {fix}")
        if day:
            fix = "if the whole file is so, give --dates day-first, and if not, mend this cell"
            return Problem(day.where, day.name, f"{quoted(day.text)} has the day first, and not the month; {fix}")
        if dotted and not month:
            fix = "give --dates day-first or --dates month-first"
            return Problem(
                dotted.where, dotted.name, f"{quoted(dotted.text)} may have the day or the month first; {fix}"
            )
        return None

    def _place(self, cell: _Cell) -> str:
        return self.source.place(cell.where, cell.name)


class _Numeric(NamedTuple):
    proves: DateOrder | None
    dotted: bool  # as day-first countries write it, and the order matters


@lru_cache(maxsize=4096)
def _numeric(text: str) -> _Numeric | None:
    if not (parts := numeric_date(text)):
        return None
    first, mark, second = parts
    proves: DateOrder | None
    proves = "day-first" if second <= 12 < first <= 31 else "month-first" if first <= 12 < second <= 31 else None
    return _Numeric(proves, mark == "." and first != second)


def _is_iso(text: str) -> bool:
    return text[4:5] == "-" and text[:4].isdecimal()


def _id(text: str) -> object:
    if _MADE_A_FLOAT.fullmatch(text):
        return text.removesuffix(".0")
    if _SHORTENED.fullmatch(text):
        cause = "is a number that a spreadsheet shortened; format the column as text, and type it again"
        return Unreadable(text, f"{quoted(text)} {cause}")
    return text
