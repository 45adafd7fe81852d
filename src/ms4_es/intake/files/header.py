"""Finds a table's header among its first rows, and names its columns."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from ms4_es.domain.wording import quoted, squashed, suggestion
from ms4_es.errors import Problem
from ms4_es.intake.files.source import Columns, letters_of

TITLE_ROWS = 100  # how far down the header may be
_OTHER_WORDS = {"at": ("date", "datetime", "time", "timestamp", "when"), "type": ("event", "eventtype", "fact")}


class Line(NamedTuple):
    """A row that holds something. An empty cell is an empty string, and text has no space around it."""

    number: int
    cells: list[Any]

    def texts(self) -> list[str]:
        return [str(cell) for cell in self.cells if cell != ""]


def likeness(line: Line, columns: Columns) -> int:
    """How many of the columns a row names, or 0 if it is no header."""
    names = {columns.name_of(cell) for cell in line.cells if cell != ""} - {None}
    return len(names) if len(names) >= min(2, len(columns.kinds)) and names & columns.required.keys() else 0


def find_header(lines: Sequence[Line], columns: Columns) -> Line | None:
    best = max(lines[:TITLE_ROWS], key=lambda line: likeness(line, columns), default=None)
    return best if best and likeness(best, columns) else None


def no_header(lines: Sequence[Line], columns: Columns) -> str:
    begins = f" (it begins with {quoted(', '.join(map(str, lines[0].cells[:8])))})" if lines else ""
    if columns.closed:
        mend = "name the columns type, case, at and so on as `ms4 template` does, or describe them with --map"
    else:
        mend = f"the map looks for {', '.join(columns.required)}"
    return f"no header row was found{begins}; {mend}"


def name_columns(header: Line, columns: Columns, where: str, problems: list[Problem]) -> dict[int, str]:
    """Each column that is to be read, by position. A misspelt one is reported, and then read as what it resembles."""
    names: dict[int, str] = {}
    strange: dict[int, str] = {}
    for index, cell in enumerate(header.cells):
        name, heading = columns.name_of(cell), str(cell)
        if heading.startswith("#") and columns.closed and name not in ("type", "case", "at"):
            continue
        if name:
            names[index] = name
        elif heading and not heading.startswith(("#", "Unnamed: ")):
            strange[index] = heading
    for index, heading in strange.items():
        if not columns.closed:
            names[index] = heading if heading not in names.values() else f"{heading} ({letters_of(index)})"
            continue
        free = {squashed(name): name for name in columns.kinds if name not in names.values()}
        free |= {word: name for name, words in _OTHER_WORDS.items() if name in free for word in words}
        mend = "rename it as in `ms4 template`, or put # before its name to leave it out"
        if near := get_close_matches(squashed(heading[:200]), free, 1, 0.7):
            names[index] = free[near[0]]
            mend = f"did you mean {names[index]}? If not, put # before its name to leave it out"
        problems.append(Problem(where, heading[:60], f"column {letters_of(index)} is no field of any fact; {mend}"))
    for name, why in columns.required.items():
        if name not in names.values():
            hint = "add it, or rename the column that holds it"
            if not columns.closed:
                hint = suggestion(name, strange.values(), most=30)
            problems.append(Problem(where, name, f"there is no such column, and {why}; {hint}"))
    return names
