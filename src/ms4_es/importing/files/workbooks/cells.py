"""What every format of workbook gives: sheets of lines, with each cell as it is shown."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from typing import Protocol

from ms4_es.domain.values import Unreadable
from ms4_es.importing import limits
from ms4_es.importing.files.source import Line, letters_of

ERROR = Unreadable("#ERROR", "the cell shows an error, such as #N/A or #REF!; fix the formula, or type the value")
NO_RESULT = Unreadable("=...", "its formula was saved with no result; open the workbook in Excel, and save it again")
TIMED = "h"
EPOCH, EPOCH_1904 = date(1899, 12, 30), date(1904, 1, 1)
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


class Book(Protocol):
    visible: dict[str, bool]  # by the sheets' names, in their order
    epoch: date  # of serial dates

    def lines(self, sheet: str) -> list[Line]: ...


def format_effect(code: str) -> str:
    """What a number format adds to a value: TIMED for a time of day, the zeros that it pads with, or nothing."""
    if "h" in _LITERALS.sub("", code[:255]).lower():
        return TIMED
    return code if re.fullmatch("0{2,40}", code) else ""


def shown(value: object, effect: str = "") -> object:
    """Numbers keep Excel's 15 digits, and times go to the nearest second."""
    if type(value) is str:
        return value.strip()
    if type(value) is float or type(value) is int:
        if not isfinite(value):
            return ERROR
        if value != int(value):
            return Decimal(f"{value:.15g}")
        if abs(value) >= 10**15:
            return Unreadable(
                str(value), "Excel keeps only 15 digits of a number; format it as text, and type it again"
            )
        return f"{int(value):0{len(effect)}}" if effect.startswith("0") else int(value)
    if isinstance(value, datetime):
        return (value + timedelta(seconds=0.5)).replace(microsecond=0)
    if isinstance(value, date):
        return datetime.combine(value, time()) if effect == TIMED else value
    if isinstance(value, time):
        return (datetime.combine(date.min, value) + timedelta(seconds=0.5)).time().replace(microsecond=0)
    return value


class Extent:
    """Refuses a workbook whose values lie too far apart, or repeat too much text, before they are laid out."""

    def __init__(self) -> None:
        self.sheet = ""
        self.height = self.width = self.earlier = self.characters = 0

    def start(self, sheet: str) -> None:
        self.earlier += self.height * self.width
        self.sheet, self.height, self.width = sheet, 0, 0

    def reach(self, row: int, column: int) -> None:
        if row >= self.height or column >= self.width:
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
            cells = self.earlier + self.height * self.width
            if self.width > limits.COLUMNS or self.height > limits.ROWS or cells > limits.SHEET_CELLS:
                limit = f"the limit of {limits.COLUMNS} columns or {limits.SHEET_CELLS:,} cells"
                fix = "clear stray cells, choose another sheet, or save it as CSV"
                where = f"sheet {self.sheet}, cell {letters_of(column)}{row + 1}"
                raise limits.refusal(where, f"it takes the workbook past {limit}; {fix}")

    def add_text(self, characters: int) -> None:
        self.characters += characters
        if self.characters > limits.UNPACKED_BYTES:
            cause = f"its text unpacks to over {limits.UNPACKED_BYTES // 2**20} MB, the limit"
            raise limits.refusal(f"sheet {self.sheet}", f"{cause}; shorten its longest cells, or split it")
