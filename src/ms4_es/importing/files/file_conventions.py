"""Settles what only a whole file can show: the order of its dates, its clock, and its decimal mark."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from ms4_es.domain.dates import ambiguous_time, from_serial, numeric_date, read_when
from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Columns, Row, Rows, Source

DateOrder = Literal["month-first", "day-first"]
DATE_ORDERS: tuple[DateOrder, ...] = ("month-first", "day-first")

_HOUR_OF_24 = re.compile(r"(?:^|[\sT])(?:00?|1[3-9]|2[0-3]):\d\d")
_AM_OR_PM = re.compile(r"\d\s?[ap](?:\.?m)?\b", re.IGNORECASE)
_SERIAL = re.compile(r"[2-7][0-9]{4}([.,][0-9]{1,20})?")
_DECIMAL_COMMA = re.compile(r"\D{0,5}(\d+|\d{1,3}([.\s]\d{3})+),\d\d?\D{0,9}")
_SHORT_GROUP = re.compile(r"\D*\d{1,3},\d\d?\D*")  # 1,25 may be 1,250 with a digit missing
_DECIMAL_POINT = re.compile(r"\.\d\d?(?![\d,])")
_POINT_AND_THREE = re.compile(r"\D{0,5}[1-9]\d{0,2}\.\d{3}\D{0,9}")
_POINT_GROUPS = re.compile(r"\D{0,5}(\d+|\d{1,3}([.\s]\d{3})+)(,\d+)?\D{0,9}")
_MADE_A_FLOAT = re.compile(r"[0-9]+\.0")
_SHORTENED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}")


class Time24(str):
    """A time of day, such as 2:00, that is known to come from a 24-hour clock.

    It keeps the file's spelling, since the ids of tickets with no key are made from that.
    """


class _Cell(NamedTuple):
    where: str
    name: str
    text: str


@dataclass
class _Evidence:
    """What the file's cells show, with the first cell that shows it."""

    proofs: dict[DateOrder, _Cell] = field(default_factory=dict)
    dotted: _Cell | None = None
    comma: _Cell | None = None
    point: bool = False
    hours_of_24: set[str] = field(default_factory=set)  # the columns with a time such as 14:00 or 0:30
    am_or_pm: set[str] = field(default_factory=set)


class Conventions:
    """The file is read a second time only if a cell leaves room for doubt."""

    def __init__(self, rows: Rows, source: Source, columns: Columns, order: DateOrder | None) -> None:
        self.rows = rows
        self.source = source
        self.order = order
        self.columns = columns
        self.kinds = {
            name: kind
            for name, kind in columns.kinds.items()
            if kind in ("when", "time", "rank", "money")
            or name in columns.formats
            or (kind == "id" and source.separator)
        }
        self.met_serial = False
        self.last_date: tuple[tuple[str, str], object] = ("", ""), None

    def settle(self, row: Row) -> None:
        for name, value in row.fields.items():
            if (kind := self.kinds.get(name)) and type(value) in (str, int, Decimal):
                text = str(value).strip()
                if name in self.columns.formats:
                    row.fields[name] = _formatted(text, self.columns.formats[name]) if text else value
                elif kind == "id":
                    row.fields[name] = _id(text)
                elif kind == "money":
                    row.fields[name] = self._amount(text) if type(value) is str else value
                elif kind == "time":
                    row.fields[name] = Time24(text) if self._is_24_hour(name, text) else value
                elif kind == "when" or _numeric(text):
                    if (name, text) != self.last_date[0]:  # rows often share their date
                        self.last_date = (name, text), self._date(row.where, name, text)
                    row.fields[name] = self.last_date[1]

    def _is_24_hour(self, name: str, text: str) -> bool:
        """Whether a time that could be AM or PM is in a column that plainly uses a 24-hour clock."""
        if not ambiguous_time(text):
            return False
        return not self.columns.uses_times or name in self._evidence.hours_of_24 - self._evidence.am_or_pm

    def _date(self, where: str, name: str, text: str) -> object:
        if _SERIAL.fullmatch(text):
            when = from_serial(float(text.replace(",", ".")), epoch=self.source.epoch)
            if not self.met_serial:
                self.met_serial, example = True, f"{text} ({self.source.place(where, name)}) is {when}"
                self.source.note(f"numbers were read as a spreadsheet's serial dates: {example}")
            return when
        clock_24 = self._is_24_hour(name, text)
        if _is_iso(text) or not (numeric := _numeric(text)):
            return _read_date(text, False, clock_24) if clock_24 else text
        if self.order and numeric.proves not in (None, self.order):
            return Unreadable(
                text, f"{quoted(text)} can't be {self.order}, the order given; write it as year-month-day"
            )
        usual = self.order or ("day-first" if [*self._evidence.proofs] == ["day-first"] else "month-first")
        return _read_date(text, (numeric.proves or usual) == "day-first", clock_24)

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
        kinds = {name: kind for name, kind in self.kinds.items() if kind != "id" and name not in self.columns.formats}
        previous: dict[str, object] = {}
        for where, fields in self.rows():
            for name, value in fields.items():
                if name not in kinds or type(value) is not str:
                    continue
                if kinds[name] == "money":
                    if not found.point:
                        self._check_amount(where, name, value.strip(), found)
                elif value != previous.get(name):
                    previous[name] = value
                    self._check_date(where, name, value.strip(), found)
        if self.order is None and (doubt := self._doubt(found)):
            self.source.problems.append(doubt)
        if found.comma and not found.point:
            proof = f"{quoted(found.comma.text)} ({self._place(found.comma)})"
            self.source.note(f"amounts were read with a decimal comma, because of {proof}")
        return found

    def _check_date(self, where: str, name: str, text: str, found: _Evidence) -> None:
        if _AM_OR_PM.search(text):
            found.am_or_pm.add(name)
        elif ":" in text and _HOUR_OF_24.search(text):
            found.hours_of_24.add(name)
        if not _is_iso(text) and (numeric := _numeric(text)):
            if numeric.proves and numeric.proves not in found.proofs:
                found.proofs[numeric.proves] = _Cell(where, name, text)
            if numeric.dotted and not found.dotted:
                found.dotted = _Cell(where, name, text)

    def _check_amount(self, where: str, name: str, text: str, found: _Evidence) -> None:
        if _DECIMAL_POINT.search(text):
            found.point = True
        elif not found.comma and _DECIMAL_COMMA.fullmatch(text):
            proves = self.source.separator == ";" or not _SHORT_GROUP.fullmatch(text)
            found.comma = _Cell(where, name, text) if proves else None

    def _doubt(self, found: _Evidence) -> Problem | None:
        day, month = found.proofs.get("day-first"), found.proofs.get("month-first")
        if day and month:
            cause = f"has the day first, but {quoted(month.text)} ({self._place(month)}) has the month first"
            fix = "retype the odd ones as year-month-day, and give the order of the rest"
            if day.name != month.name:
                fix += "; a map can give each column's order under [formats]"
        elif day:
            cause = "has the day first, and not the month"
            fix = "if the whole file does, give day-first as the order of dates, and if not, fix this cell"
        elif found.dotted and not month:
            cause, fix = "may have the day or the month first", "give day-first or month-first as the order of dates"
        else:
            return None
        cell = day or found.dotted
        assert cell
        return Problem(self._place(cell), "dates", f"{quoted(cell.text)} under {cell.name} {cause}; {fix}")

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


@lru_cache(maxsize=4096)
def _read_date(text: str, day_first: bool, clock_24: bool) -> object:
    try:
        return read_when(text, day_first=day_first, clock_24=clock_24)
    except ValueError as error:
        return Unreadable(text, str(error))


@lru_cache(maxsize=4096)
def _formatted(text: str, format: str) -> object:
    """Read a cell by its column's format: an order of dates, or a pattern for `strptime`."""
    if format in DATE_ORDERS:
        return _read_date(text, format == "day-first", False)
    try:
        when = datetime.strptime(text, format)
    except ValueError:
        return Unreadable(text, f"{quoted(text)} does not fit {quoted(format)}, the map's format; fix one of the two")
    if not re.search("%[Yy]", format):
        return when.timetz()
    return when if re.search("%[HI]", format) else when.date()


def check_format(format: object) -> None:
    """Raise ValueError unless a column's format gives a whole date, a whole time of day, or both."""
    if format in DATE_ORDERS:
        return
    sample = datetime.fromisoformat("2026-11-23T14:35Z")
    naive = sample.replace(tzinfo=None)
    try:
        read = _formatted(sample.strftime(format), format) if isinstance(format, str) else None
    except re.error:  # a code is used twice
        read = None
    if read not in (sample, naive, naive.date(), naive.time()):
        raise ValueError('give "day-first", "month-first", or a whole pattern such as "%d/%m/%Y" or "%H:%M"')


def _is_iso(text: str) -> bool:
    return text[4:5] == "-" and text[:4].isdecimal()


def _id(text: str) -> object:
    if _MADE_A_FLOAT.fullmatch(text):
        return text.removesuffix(".0")
    if _SHORTENED.fullmatch(text):
        cause = "is a number that a spreadsheet shortened; format the column as text, and type it again"
        return Unreadable(text, f"{quoted(text)} {cause}")
    return text
