"""Tells a table's rows from the titles, totals and notes around them. A row in doubt is kept, and so reported."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

from ms4_es.domain.catalog import FACT_TYPES, fact_type
from ms4_es.domain.dates import numeric_date, read_when
from ms4_es.domain.money import cents
from ms4_es.domain.values import read_money
from ms4_es.domain.wording import normalized
from ms4_es.importing.files.source import Columns, Line, Lines

T = TypeVar("T")
_TOTAL = re.compile(r"(grand |sub ?-?)?(totals?|sum)\b", re.IGNORECASE)
_UNDERLINE = re.compile(r"[-=_:$% ]+|usd|\([^0-9]*\)|\[[^0-9]*\]", re.IGNORECASE)  # a rule, or a unit


class Margins:
    def __init__(self, header: Line, names: dict[int, str], columns: Columns) -> None:
        self.header = header
        self.names = names
        self.columns = columns

    def split(self, lines: Lines) -> Iterator[tuple[Line, str | None]]:
        """Each line but the header, with what it was taken for if it is no row."""
        held: list[Line] = []  # the last row, and any after it that would be notes if the table ended there
        for line in lines():
            if why := self._margin(line):
                yield line, why
            elif line.number != self.header.number:
                if not self._is_note(line):
                    yield from ((line, None) for line in held)
                    held.clear()
                held.append(line)
        for line in held:
            yield line, "is a note" if self._is_note(line) else "is a total" if self._is_sum(line, lines) else None

    def _margin(self, line: Line) -> str | None:
        if line.number == self.header.number:
            return None
        if line.number < self.header.number and not (self.columns.sortable and self._is_misplaced(line)):
            return "is above the header"
        if line.cells == self.header.cells or all(_UNDERLINE.fullmatch(str(c)) for c in line.cells if c != ""):
            return "is a heading"
        if _TOTAL.match(str(next(cell for cell in line.cells if cell != ""))) and not self._is_record(line):
            return "is a total"
        return None

    def _cells(self, line: Line, kind: str) -> Iterator[Any]:
        for index, name in self.names.items():
            own = "type" if name == "type" and self.columns.closed else self.columns.kinds.get(name)
            if own == kind and index < len(line.cells) and line.cells[index] != "":
                yield line.cells[index]

    def _is_record(self, line: Line) -> bool:
        """Whether it has a date, or something like a type, where those belong."""
        return any(numeric_date(str(cell)) or _read(read_when, cell) for cell in self._cells(line, "when")) or any(
            get_close_matches(normalized(str(cell)[:200]), map(normalized, FACT_TYPES), 1, 0.85)
            for cell in self._cells(line, "type")
        )

    def _is_misplaced(self, line: Line) -> bool:
        """A row that sorting put above the header. A title may have a date too, but has few other cells."""
        typed = any(_read(fact_type, cell) for cell in self._cells(line, "type"))
        return len(line.texts()) > (2 if typed else max(2, len(self.names) // 2)) and self._is_record(line)

    def _is_note(self, line: Line) -> bool:
        """Words below the table. Commas in a sentence may have split it."""
        if len(line.cells) - line.cells.count("") > 3:
            return False
        first, *rest = line.texts()
        together = not rest or (len(rest) <= 2 and "" not in line.cells[: len(rest) + 1])
        worded = " " in first or first.endswith(":") or first.startswith("#")
        has_money = any(_read(read_money, cell) for cell in self._cells(line, "money"))
        return worded and together and not has_money and not self._is_record(line)

    def _is_sum(self, line: Line, lines: Lines) -> bool:
        """A total with no label: nothing but amounts, each the sum of its column."""
        if len([*self._cells(line, "money")]) < len(line.texts()):
            return False
        left, rows = {index: _read(_cents, cell) for index, cell in enumerate(line.cells) if cell != ""}, 0
        for row in lines():
            if self.header.number != row.number < line.number and not self._margin(row):
                rows += 1
                for index, rest in left.items():
                    if rest is not None and index < len(row.cells):
                        left[index] = rest - (_read(_cents, row.cells[index]) or 0)
        return rows > 0 and all(rest == 0 for rest in left.values())


def _cents(cell: object) -> int:
    return cents(read_money(cell, may_be_zero=True))


def _read(reader: Callable[[object], T], cell: object) -> T | None:
    try:
        return reader(cell)
    except ValueError:
        return None
