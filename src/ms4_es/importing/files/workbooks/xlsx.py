"""Reads .xlsx with calamine. A first pass finds the errors and formats that calamine drops, and checks the size."""

import io
import posixpath
import re
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ms4_es.domain.values import Unreadable
from ms4_es.importing.files.source import Line
from ms4_es.importing.files.workbooks.cells import (
    EPOCH,
    EPOCH_1904,
    ERROR,
    NO_RESULT,
    TIMED,
    Extent,
    format_effect,
    shown,
)
from ms4_es.importing.files.workbooks.package import Package

MAIN_PART = "xl/workbook.xml"
Cell = tuple[int, int]  # its row and column, from 0
_REFERENCE = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})")
_DATE_AND_TIME = "22"  # Excel's own format m/d/yy h:mm


class Xlsx:
    def __init__(self, package: Package) -> None:
        self.package = package
        package.check()
        self.extent = Extent()
        self.lengths = self._lengths()
        self.effects = self._effects()
        targets = {
            element["Id"]: element["Target"]
            for element in package.elements("xl/_rels/workbook.xml.rels", "Relationship")
        }
        self.parts = {
            element["name"]: posixpath.join("/xl", targets[element["id"]]).replace("/xl/xl/", "/xl/")[1:].lower()
            for element in package.elements(MAIN_PART, "sheet")
        }
        settings = package.elements(MAIN_PART, "workbookPr")
        self.epoch = EPOCH_1904 if any(setting.get("date1904") in ("1", "true") for setting in settings) else EPOCH
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(package.content))
        self.visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self.book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def lines(self, sheet: str) -> list[Line]:
        """A sheet's size is measured from its cells, and not taken from what it declares."""
        if self.parts[sheet] not in self.package.parts:
            raise ValueError("a sheet is missing")
        self.extent.start(sheet)
        marks = _Marks(self)
        self.package.parse(self.parts[sheet], marks.start, marks.text, step="Opening")
        rows: list[list[Any]] = self.book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
        for (row, column), fault in marks.faults.items():
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            if rows[row][column] == "":
                rows[row][column] = fault
        lines = []
        for row, cells in enumerate(rows):
            if cells.count("") < len(cells):
                cells[:] = [
                    cell.strip() if type(cell) is str else shown(cell, marks.effects.get((row, at), ""))
                    for at, cell in enumerate(cells)
                ]
                lines += [Line(row + 1, cells)] if cells.count("") < len(cells) else []
        return lines

    def _lengths(self) -> list[int]:
        """Measure each text in the table that cells share."""
        lengths: list[int] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag.rpartition(":")[2] == "si":
                lengths.append(0)
            elif int(attributes.get("uniqueCount", 0)) > self.package.unpacked:
                raise ValueError("it declares more text than it holds")

        def text(part: str) -> None:
            if lengths:
                lengths[-1] += len(part)

        self.package.parse("xl/sharedstrings.xml", start, text)
        return lengths

    def _effects(self) -> dict[str, str]:
        """Find what each cell style adds to a value."""
        effects, styles, in_cells = {_DATE_AND_TIME: TIMED}, list[str](), False
        for element in self.package.elements("xl/styles.xml", "numFmt", "cellXfs", "cellStyleXfs", "xf"):
            if element[""] == "numFmt":
                effects.setdefault(element["numFmtId"], format_effect(element["formatCode"]))
            elif element[""] != "xf":
                in_cells = element[""] == "cellXfs"
            elif in_cells:
                styles.append(effects.get(element.get("numFmtId", ""), ""))
        return {str(index): effect for index, effect in enumerate(styles)}


class _Marks:
    """Walks a sheet for what it shows that its bare values don't."""

    def __init__(self, book: Xlsx) -> None:
        self.book = book
        self.effects: dict[Cell, str] = {}
        self.faults: dict[Cell, Unreadable] = {}  # what a cell is if it has no value
        self.shared = False  # whether the next text is the position of a shared one
        self.row = self.column = -1
        self.cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.shared = tag == "v" and self.cell.get("t") == "s"
        if tag == "c":
            self.cell, self.column = attributes, self.column + 1
            if "r" in attributes:
                found = _REFERENCE.fullmatch(attributes["r"])
                if not found:
                    raise ValueError("a cell has no proper address")
                self.row, self.column = int(found[2]) - 1, -1
                for letter in found[1].upper():
                    self.column = (self.column + 1) * 26 + ord(letter) - ord("A")
        elif tag == "v" or tag == "is":
            self._value((self.row, self.column))
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
        elif tag == "f" and self.cell.get("t") != "str":
            self._value((self.row, self.column))
            self.faults.setdefault((self.row, self.column), NO_RESULT)

    def text(self, part: str) -> None:
        if self.shared and not part.isspace():
            self.book.extent.add_text(self.book.lengths[int(part)])

    def _value(self, cell: Cell) -> None:
        self.book.extent.reach(*cell)
        if self.cell.get("t") == "e":
            self.faults[cell] = ERROR
        elif effect := self.book.effects.get(self.cell.get("s", "0")):
            self.effects[cell] = effect
