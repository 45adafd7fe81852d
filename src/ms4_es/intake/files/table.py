"""Turns a table's lines into rows by name. What it leaves out, such as a title or a total, it notes."""

import re
from collections.abc import Sequence
from typing import Any

from ms4_es.domain.values import Unreadable
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.intake.files.header import Line, name_columns
from ms4_es.intake.files.margins import Margins
from ms4_es.intake.files.source import Columns, Row, Source, letters_of

_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|#{3,})")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from dropping leading zeros
_SPLIT_AMOUNT = re.compile(r"\$?[0-9]{1,3},[0-9]{3}(\.[0-9]+)?")
_MOST_NOTES = 10


def read_table(lines: Sequence[Line], header: Line, columns: Columns, source: Source) -> None:
    table = _Table(header, columns, source)
    if not columns.required.keys() <= {*table.names.values()}:
        raise Refused(source.problems)
    kept, skipped = Margins(header, table.names, columns).split(lines)
    source.rows += map(table.row, kept)
    table.check_unnamed(kept)
    source.notes += [
        f"{table.where(line)} {why}, and was skipped: {_begins(line)}" for line, why in skipped[:_MOST_NOTES]
    ]
    if len(skipped) > _MOST_NOTES:
        source.notes.append(f"{len(skipped) - _MOST_NOTES:,} more such rows were skipped")


def _begins(line: Line) -> str:
    return quoted(", ".join(line.texts()))


class _Table:
    def __init__(self, header: Line, columns: Columns, source: Source) -> None:
        self.header = header
        self.columns = columns
        self.source = source
        self.names = name_columns(header, columns, self.where(header), source.problems)
        self.amounts = [index for index, name in self.names.items() if columns.kinds.get(name) == "money"]
        if not source.separator:
            source.letters = {name: letters_of(index) for index, name in reversed(self.names.items())}

    def where(self, line: Line) -> str:
        return f"{'line' if self.source.separator else 'row'} {line.number}"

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

    def check_unnamed(self, lines: Sequence[Line]) -> None:
        """Values under no heading are a fault, unless they are only the row numbers that some programs add."""
        headings = [str(cell) for cell in self.header.cells]
        left_out = {index for index, text in enumerate(headings) if text.startswith("#") and index not in self.names}
        self.source.notes += [f"column {quoted(headings[index])} was left out" for index in sorted(left_out)]
        found: dict[int, list[Line]] = {}
        unnamed = [i for i in range(max((len(line.cells) for line in lines), default=0)) if i not in self.names]
        for line in lines:
            for index in unnamed:
                if index >= len(line.cells):
                    break
                if line.cells[index] != "" and index not in left_out:
                    found.setdefault(index, []).append(line)
        for index, own in found.items():
            if index < len(headings) and headings[index] and not headings[index].startswith("Unnamed: "):
                continue  # its heading is reported already
            if index == 0 and len(own) == len(lines) and all(str(line.cells[0]).isdecimal() for line in own):
                self.source.notes.append("column A has no name and holds only numbers, so it was left out")
                continue
            mend = "name the column or clear it"
            if self.source.separator and index >= len(headings):
                mend = f"if a value holds {self.source.separator!r}, put it in quotes, or else name the column"
            self.source.problems += [
                Problem(
                    self.where(line),
                    "",
                    f"{quoted(line.cells[index])} is in column {letters_of(index)}, which has no name; {mend}",
                )
                for line in (own if index >= len(headings) and len(own) < len(lines) else own[:1])
            ]


def _unwrapped(cell: str) -> object:
    if _ERROR.fullmatch(cell):
        return Unreadable(cell, f"{quoted(cell)} is a spreadsheet's error; mend the formula, or type the value")
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return found[1] if found else cell
