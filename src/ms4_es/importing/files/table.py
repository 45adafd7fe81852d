"""Turns a table's lines into rows by name. What it leaves out, such as a title or a total, it notes."""

import re
from collections.abc import Iterator
from typing import Any

from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.header import name_columns
from ms4_es.importing.files.margins import Margins
from ms4_es.importing.files.source import Columns, Line, Lines, Row, Rows, Source, letters_of

_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|#{3,})")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from dropping leading zeros
_SPLIT_AMOUNT = re.compile(r"\$?[0-9]{1,3},[0-9]{3}(\.[0-9]+)?")
_MOST_NOTES = 10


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
        for line, why in Margins(self.header, self.names, self.columns).split(lines):
            if why:
                count += 1
                skipped += [(line, why)] if count <= _MOST_NOTES else []
            else:
                unnamed.check(line)
                yield self.row(line)
        unnamed.report()
        for line, why in sorted(skipped, key=lambda each: each[0].number):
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
                if _SPLIT_AMOUNT.fullmatch(whole := ",".join(parts)) and len(parts) == 2:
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
        for index, own in self.found.items():
            if index == 0 and self.numbered:
                source.note("column A has no name and holds only numbers, so it was left out")
                continue
            fix = "name the column or clear it"
            if source.separator and index >= len(self.headings):
                fix = f"if a value holds {source.separator!r}, put it in quotes, or else name the column"
            source.problems += [
                Problem(where, "", f"{quoted(cell)} is in column {letters_of(index)}, which has no name; {fix}")
                for where, cell in (own if len(own) < self.rows else own[:1])
            ]


def _unwrapped(cell: str) -> object:
    if _ERROR.fullmatch(cell):
        return Unreadable(cell, f"{quoted(cell)} is a spreadsheet's error; mend the formula, or type the value")
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return found[1] if found else cell
