"""Finds a table's header, and turns its lines into rows by name.

Titles, totals and notes around the table are skipped, with a note. A line in doubt is treated as a row, so that its
faults are reported.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from ms4_es.domain.catalog import FACT_TYPES, fact_type
from ms4_es.domain.dates import numeric_date, read_when
from ms4_es.domain.money import cents
from ms4_es.domain.values import Unreadable, read_money
from ms4_es.domain.wording import normalized, quoted, suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.source import Columns, Line, Lines, Row, Rows, Source, letters_of

TITLE_ROWS = 100  # how far down the header may be
_OTHER_WORDS = {"at": ("date", "datetime", "time", "timestamp", "when"), "type": ("event", "eventtype", "fact")}
_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|#{3,})")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from dropping leading zeros
SPLIT_AMOUNT = re.compile(r"[-($]*[0-9]{1,3},[0-9]{3}(\.[0-9]+)?\)?")
_MOST_NOTES = 10
T = TypeVar("T")
_TOTAL = re.compile(r"(grand |sub ?-?)?(totals?|sum)\b", re.IGNORECASE)
_UNDERLINE = re.compile(r"[-=_:$% ]+|usd|\([^0-9]*\)|\[[^0-9]*\]", re.IGNORECASE)  # a rule, or a unit


def find_header(lines: Sequence[Line], columns: Columns) -> Line | None:
    best = max(lines[:TITLE_ROWS], key=columns.likeness, default=None)
    return best if best and columns.likeness(best) else None


def no_header(name: str, lines: Sequence[Line], columns: Columns, faults: Sequence[Problem] = ()) -> Refused:
    begins = f" (it begins with {quoted(', '.join(map(str, lines[0].cells[:8])))})" if lines else ""
    message = "; ".join([*map(str, faults), f"no header row was found{begins}", columns.advice()])
    return Refused([Problem(name, "map" if columns.closed else "", message)])


def name_columns(header: Line, columns: Columns, where: str, source: Source) -> dict[int, str]:
    """Each column that is to be read, by position.

    A misspelled one is reported, then read as what it resembles. One that resembles no field is ignored, with a note.
    """
    names: dict[int, str] = {}
    unknown: dict[int, str] = {}
    for index, cell in enumerate(header.cells):
        name, heading = columns.name_of(cell), str(cell)
        if heading.startswith("#") and columns.closed and name not in ("type", "case", "at"):
            continue
        if name:
            names[index] = name
        elif heading and not heading.startswith(("#", "Unnamed: ")):
            unknown[index] = heading
    for index, heading in unknown.items():
        if not columns.closed:
            names[index] = heading if heading not in names.values() else f"{heading} ({letters_of(index)})"
            continue
        free = {normalized(name): name for name in columns.kinds if name not in names.values()}
        free |= {word: name for name, words in _OTHER_WORDS.items() if name in free for word in words}
        if near := _nearest(heading, free):
            names[index] = near
        if near := near or _nearest(heading, {normalized(name): name for name in columns.kinds}):
            fix = f"did you mean {near}? If not, put # before its name to leave it out"
            cause = f"column {letters_of(index)} is no field of any fact"
            source.problems.append(Problem(where, heading[:60], f"{cause}; {fix}"))
        else:
            source.note(f"column {quoted(heading)} is no field of any fact, and was ignored")
    for name, why in columns.required.items():
        if name not in names.values():
            hint = "add it, or rename the column that holds it"
            if not columns.closed:
                hint = suggestion(name, unknown.values(), most=30)
            source.problems.append(Problem(where, name, f"there is no such column, and {why}; {hint}"))
    return names


def _nearest(heading: str, known: dict[str, str]) -> str | None:
    return next((known[match] for match in get_close_matches(normalized(heading[:200]), known, 1, 0.7)), None)


def read_table(lines: Lines, header: Line, columns: Columns, source: Source) -> Rows:
    table = _Table(header, columns, source)
    if not columns.required.keys() <= {*table.names.values()}:
        raise Refused(dict.fromkeys(source.problems))
    return lambda: table.rows(lines)


def _begins(line: Line) -> str:
    return quoted(", ".join(line.texts()))


class _Table:
    def __init__(self, header: Line, columns: Columns, source: Source) -> None:
        self.header = header
        self.columns = columns
        self.source = source
        self.names = name_columns(header, columns, self.where(header), source)
        source.headings = [*dict.fromkeys(name for _, name in sorted(self.names.items()))]
        self.amounts = [index for index, name in self.names.items() if columns.kinds.get(name) == "money"]
        if not source.separator:
            source.letters = {name: letters_of(index) for index, name in reversed(self.names.items())}

    def where(self, line: Line) -> str:
        return f"{'line' if self.source.separator else 'row'} {line.number}"

    def rows(self, lines: Lines) -> Iterator[Row]:
        skipped: list[tuple[Line, str]] = []
        unnamed, count = _Unnamed(self), 0
        self.source.titles = []
        for line, why in Margins(self.header, self.names, self.columns).split(lines):
            if why:
                self.source.titles += [line] if why in ("is above the header", "is a note") else []
                count += 1
                skipped += [(line, why)] if count <= _MOST_NOTES else []
            else:
                if self.source.separator == ",":
                    line = self.columns.repair(line, self.names, len(self.header.cells))
                unnamed.check(line)
                yield self.row(line)
        unnamed.report()
        for line, why in sorted(skipped, key=lambda pair: pair[0].number):
            self.source.note(f"{self.where(line)} {why}, and was skipped: {_begins(line)}")
        if count > _MOST_NOTES:
            self.source.note(f"{count - _MOST_NOTES:,} more such rows were skipped")

    def row(self, line: Line) -> Row:
        fields: dict[str, Any] = {}
        for index, cell in enumerate(line.cells):
            if cell != "" and (name := self.names.get(index)):
                if type(cell) is str and cell[0] in "#=":
                    cell = _unwrapped(cell)
                if fields.setdefault(name, cell) != cell:
                    cause = f"two columns have this name, with {quoted(fields[name])} and {quoted(cell)}; keep one"
                    fields[name] = Unreadable(str(cell), cause)
        if self.source.separator == "," and len(line.cells) != len(self.header.cells):
            for index in self.amounts:
                parts = line.cells[index : index + 2]
                if SPLIT_AMOUNT.fullmatch(whole := ",".join(parts)) and len(parts) == 2:
                    cause = f"{quoted(whole)} falls into two cells; put it in quotes, or leave out its comma"
                    if len(line.cells) > len(self.header.cells) or "." in whole or "$" in whole:
                        fields[self.names[index]] = Unreadable(whole, cause)
        return Row(self.where(line), fields)


class _Unnamed:
    """Values under no heading are a fault, unless they are only the row numbers that some programs add."""

    def __init__(self, table: _Table) -> None:
        self.table = table
        self.headings = [str(cell) for cell in table.header.cells]
        self.blank = [
            index
            for index, text in enumerate(self.headings)
            if index not in table.names and (not text or text.startswith("Unnamed: "))
        ]
        self.found: dict[int, list[tuple[str, object]]] = {}  # under a blank heading, only the first
        self.rows = 0
        self.numbered = True

    def check(self, line: Line) -> None:
        self.rows += 1
        self.numbered = self.numbered and str(line.cells[0]).isdecimal()
        for index in (*self.blank, *range(len(self.headings), len(line.cells))):
            wanted = index >= len(self.headings) or index not in self.found
            if wanted and index < len(line.cells) and line.cells[index] != "":
                self.found.setdefault(index, []).append((self.table.where(line), line.cells[index]))

    def report(self) -> None:
        source = self.table.source
        for index, text in enumerate(self.headings):
            if text.startswith("#") and index not in self.table.names:
                source.note(f"column {quoted(text)} was left out")
        for index, cells in self.found.items():
            if index == 0 and self.numbered:
                source.note("column A has no name and holds only numbers, so it was left out")
                continue
            fix = "name the column or clear it"
            if source.separator and index >= len(self.headings):
                fix = f"if a value holds {source.separator!r}, put it in quotes, or else name the column"
            source.problems += [
                Problem(where, "", f"{quoted(cell)} is in column {letters_of(index)}, which has no name; {fix}")
                for where, cell in (cells if len(cells) < self.rows else cells[:1])
            ]


def _unwrapped(cell: str) -> object:
    if _ERROR.fullmatch(cell):
        return Unreadable(cell, f"{quoted(cell)} is a spreadsheet's error; fix the formula, or type the value")
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return found[1] if found else cell


class Margins:
    def __init__(self, header: Line, names: dict[int, str], columns: Columns) -> None:
        self.header = header
        self.names = names
        self.columns = columns

    def split(self, lines: Lines) -> Iterator[tuple[Line, str | None]]:
        """Each line but the header, with what it was taken for if it is no row."""
        pending: list[Line] = []  # the last row, and any after it that would be notes if the table ended there
        for line in lines():
            if why := self._margin(line):
                yield line, why
            elif line.number != self.header.number:
                if not self._is_note(line):
                    yield from ((line, None) for line in pending)
                    pending.clear()
                pending.append(line)
        for line in pending:
            yield line, "is a note" if self._is_note(line) else "is a total" if self._is_sum(line, lines) else None

    def _margin(self, line: Line) -> str | None:
        if line.number == self.header.number:
            return None
        if line.number < self.header.number and not (self.columns.sortable and self._is_misplaced(line)):
            return "is above the header"
        first = str(next(cell for cell in line.cells if cell != ""))
        if line.cells == self.header.cells or (
            _UNDERLINE.fullmatch(first) and all(map(_UNDERLINE.fullmatch, line.texts()))
        ):
            return "is a heading"
        if _TOTAL.match(first) and not self._is_record(line):
            return "is a total"
        return None

    def _cells(self, line: Line, kind: str) -> Iterator[Any]:
        for index, name in self.names.items():
            found = "type" if name == "type" and self.columns.closed else self.columns.kinds.get(name)
            if found == kind and index < len(line.cells) and line.cells[index] != "":
                yield line.cells[index]

    def _is_record(self, line: Line) -> bool:
        """Whether it has a date, or something like a type, where those belong."""
        return any(numeric_date(str(cell)) or try_read(_date, cell) for cell in self._cells(line, "when")) or any(
            get_close_matches(normalized(str(cell)[:200]), map(normalized, FACT_TYPES), 1, 0.85)
            for cell in self._cells(line, "type")
        )

    def _is_misplaced(self, line: Line) -> bool:
        """A row that sorting put above the header. A title may have a date too, but has few other cells."""
        typed = any(try_read(fact_type, cell) for cell in self._cells(line, "type"))
        return len(line.texts()) > (2 if typed else max(2, len(self.names) // 2)) and self._is_record(line)

    def _is_note(self, line: Line) -> bool:
        """Words below the table. Commas in a sentence may have split it."""
        if len(line.cells) - line.cells.count("") > 3:
            return False
        first, *rest = line.texts()
        together = not rest or (len(rest) <= 2 and "" not in line.cells[: len(rest) + 1])
        worded = " " in first or first.endswith(":") or first.startswith("#")
        if not (worded and together):
            return False
        return not any(try_read(read_money, cell) for cell in self._cells(line, "money")) and not self._is_record(line)

    def _is_sum(self, line: Line, lines: Lines) -> bool:
        """A total with no label: nothing but amounts, each the sum of its column."""
        if len([*self._cells(line, "money")]) < len(line.texts()):
            return False
        left, rows = {index: try_read(_cents, cell) for index, cell in enumerate(line.cells) if cell != ""}, 0
        for row in lines():
            if self.header.number != row.number < line.number and not self._margin(row):
                rows += 1
                for index, rest in left.items():
                    if rest is not None and index < len(row.cells):
                        left[index] = rest - (try_read(_cents, row.cells[index]) or 0)
        return rows > 0 and all(rest == 0 for rest in left.values())


def _date(cell: object) -> object:
    return read_when(cell, clock_24=True)


def _cents(cell: object) -> int:
    return cents(read_money(cell, may_be_zero=True))


def try_read(reader: Callable[[object], T], cell: object) -> T | None:
    """None if there is no cell, or if the reader can't read it."""
    try:
        return None if cell is None else reader(cell)
    except ValueError:
        return None
