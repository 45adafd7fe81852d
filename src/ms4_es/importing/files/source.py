"""What every reader is given and returns: the columns to look for, and the rows that it found."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.domain.wording import normalized
from ms4_es.errors import Problem

HELP_SHEET = "Help"  # of the template
_IDS = (
    *("case", "id", "number", "receipt", "docket", "respondent_id", "entry", "deposit"),
    *("violation", "violations", "dismissed", "party", "parties", "receipts", "prior_citations", "grounds"),
)
_UNIT = re.compile(r"\((usd|us\$|dollars|date|optional|required|y/n|yes/no)\)$", re.IGNORECASE)  # none changes a value


class Line(NamedTuple):
    """A row that holds something. An empty cell is an empty string, and text has no space around it."""

    number: int
    cells: list[Any]

    def texts(self) -> list[str]:
        return [str(cell) for cell in self.cells if cell != ""]


class Columns:
    """The names that a file may use, each with its kind: when, money, id, time, rank or text.

    `required` says why each column that must be there is needed. If `closed`, any other name is a fault. `formats`
    says how some columns write their dates or times.
    """

    sortable = True  # whether someone may have sorted rows to above the header
    uses_times = True  # False if only the day of a date is used

    def __init__(
        self,
        kinds: Mapping[str, str],
        required: Mapping[str, str],
        *,
        closed: bool,
        formats: Mapping[str, str] | None = None,
    ) -> None:
        self.formats = formats or {}
        self.kinds = kinds
        self.required = required
        self.closed = closed
        self._names = {normalized(name): name for name in kinds}

    def name_of(self, heading: object) -> str | None:
        """The name that a heading stands for, in any case or spacing, and with or without a unit in brackets."""
        if not isinstance(heading, str) or len(heading) > 200:
            return None
        return self._names.get(normalized(heading)) or self._names.get(normalized(_UNIT.sub("", heading)))

    def of_kind(self, kind: str) -> list[str]:
        return [name for name in self.kinds if self.kinds[name] == kind]

    def likeness(self, line: Line) -> int:
        """How many of the columns a row names, or 0 if it is no header."""
        names = {self.name_of(cell) for cell in line.cells if cell != ""} - {None}
        return len(names) if len(names) >= min(2, len(self.kinds)) and names & self.required.keys() else 0

    def infer_header(self, lines: Sequence[Line]) -> Line | None:
        """A header, numbered 0, for a table that has none, where its cells can show what they are."""
        return None

    def repair(self, line: Line, names: Mapping[int, str], width: int) -> Line:
        """Fix a row that its source is known to write badly. `names` and `width` describe the header."""
        return line

    def advice(self) -> str:
        """The fix for a table with no header."""
        if self.closed:
            return "name the columns type, case, at and so on, as the blank workbook does, or describe them in a map"
        return f"the map looks for {', '.join(self.required)}"


@cache
def fact_columns() -> Columns:
    kinds = {"type": "text", "case": "id", "id": "id"}
    for kind in FACT_TYPES.values():
        for name, spec in fields_of(kind).items():
            usual = {"when": "when", "date": "when", "money": "money", "count": "id"}.get(spec.kind, "text")
            kinds[name] = "id" if name in _IDS else usual
    return Columns(kinds, {"type": "it says what happened", "at": "it says when each fact happened"}, closed=True)


class Row(NamedTuple):
    where: str  # "line 7" or "row 7"
    fields: dict[str, Any]


Lines = Callable[[], Iterator[Line]]  # each call starts again from the top, so that no reader keeps a copy
Rows = Callable[[], Iterator[Row]]


@dataclass
class Source:
    rows: Iterator[Row] = field(default_factory=lambda: iter(()))
    count: int = 0  # of the rows read so far
    length: int = 0  # about how many there are
    headings: list[str] = field(default_factory=list)  # of a table, as its rows name them
    titles: list[Line] = field(default_factory=list)  # the lines above a table's header, and the notes below it
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed
    separator: str = ""  # of a delimited file
    letters: dict[str, str] = field(default_factory=dict)  # of a sheet's columns
    epoch: date = date(1899, 12, 30)  # of serial dates

    def note(self, text: str) -> None:
        if text not in self.notes:  # the file may be gone through twice
            self.notes.append(text)

    def place(self, where: str, name: str) -> str:
        """A row's place, with the cell's if it is in a workbook."""
        if name in self.letters and where.startswith("row "):
            return f"{where}, cell {self.letters[name]}{where.removeprefix('row ')}"
        return where

    def placed(self, problems: Iterable[Problem]) -> list[Problem]:
        """Each problem once, with its cell, in the file's order."""
        found = [
            replace(problem, where=self.place(problem.where, problem.field)) for problem in dict.fromkeys(problems)
        ]
        return sorted(found, key=lambda problem: place_order(problem.where))


def place_order(where: str) -> list[int]:
    return [int(number) for number in re.findall(r"\b(?:line|row|item) ([0-9]{1,9})\b", where)]


def letters_of(index: int) -> str:
    """A spreadsheet's name for a column, counted from 0."""
    return (letters_of(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
