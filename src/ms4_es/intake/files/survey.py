"""Looks inside an xlsx file for what calamine does not tell, and for what would make it exhaust the memory."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.parsers import expat

from ms4_es.intake import limits
from ms4_es.intake.files.source import letters_of

Cell = tuple[int, int]  # its row and column, from 0
_REFERENCE = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_DATE_AND_TIME = "22"  # Excel's own format m/d/yy h:mm


@dataclass
class Marks:
    """What a sheet shows that its bare values don't."""

    timed: set[Cell] = field(default_factory=set)  # its format shows a time of day
    digits: dict[Cell, int] = field(default_factory=dict)  # its format adds leading zeros
    errors: list[Cell] = field(default_factory=list)
    formulas: list[Cell] = field(default_factory=list)  # saved with no result


class Survey:
    def __init__(self, content: bytes, name: str) -> None:
        self.zip = zipfile.ZipFile(io.BytesIO(content))
        unpacked = sum(each.file_size for each in self.zip.infolist())
        most = min(limits.UNPACKED_BYTES, max(limits.ANY_RATIO_BYTES, limits.UNPACKED_RATIO * len(content)))
        if unpacked > most:
            cause = f"it unpacks to {unpacked / 2**20:,.0f} MB, and the limit for its size is {most / 2**20:,.0f} MB"
            raise limits.refusal(name, f"{cause}; copy the table to a new workbook, or save it as CSV")
        self.parts = {each.replace("\\", "/").lower(): each for each in self.zip.namelist()}
        if "xl/workbook.xml" not in self.parts:
            raise limits.refusal(name, "it is a zip file, but no .xlsx workbook; unpack it, or save it as .xlsx or CSV")
        if len(self.parts) < len(self.zip.namelist()):
            raise ValueError("it holds one part twice")
        for each in self.zip.infolist():  # a part may be larger than it says, which its checksum then shows
            with self.zip.open(each) as part:
                while part.read(2**20):
                    continue
        self.lengths = self._lengths(unpacked)
        targets = {each["Id"]: each["Target"] for each in self._elements("xl/_rels/workbook.xml.rels", "Relationship")}
        self.sheets = {
            each["name"]: posixpath.join("/xl", targets[each["id"]]).replace("/xl/xl/", "/xl/")[1:].lower()
            for each in self._elements("xl/workbook.xml", "sheet")
        }
        settings = self._elements("xl/workbook.xml", "workbookPr")
        self.from_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        self.formats = self._formats()
        self.characters = self.cells = 0  # of the sheets so far

    def _parse(
        self, part: str, start: Callable[[str, dict[str, str]], None], text: Callable[[str], None] | None = None
    ) -> None:
        def refuse(*_: object) -> None:
            raise ValueError("it declares a document type")

        if part in self.parts:
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, refuse
            parser.CharacterDataHandler, parser.buffer_text = text, True
            with self.zip.open(self.parts[part]) as file:
                while block := file.read(2**22):
                    parser.Parse(block)

    def _elements(self, part: str, *tags: str) -> list[dict[str, str]]:
        """The attributes of each element with one of these tags, and the tag under the empty name."""
        found: list[dict[str, str]] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            if (tag := tag.rpartition(":")[2]) in tags:
                found.append({"": tag} | {key.rpartition(":")[2]: value for key, value in attributes.items()})

        self._parse(part, start)
        return found

    def _lengths(self, unpacked: int) -> list[int]:
        """Of each text in the table that cells share."""
        lengths: list[int] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag.rpartition(":")[2] == "si":
                lengths.append(0)
            elif int(attributes.get("uniqueCount", 0)) > unpacked:
                raise ValueError("it declares more text than it holds")

        def text(part: str) -> None:
            if lengths:
                lengths[-1] += len(part)

        self._parse("xl/sharedstrings.xml", start, text)
        return lengths

    def _formats(self) -> dict[str, str]:
        """The number format of each cell style that shows a time ("h") or pads with zeros."""
        codes, styles, in_cells = {_DATE_AND_TIME: "h"}, list[str](), False
        for each in self._elements("xl/styles.xml", "numFmt", "cellXfs", "cellStyleXfs", "xf"):
            if each[""] == "numFmt":
                codes.setdefault(each["numFmtId"], each["formatCode"])
            elif each[""] != "xf":
                in_cells = each[""] == "cellXfs"
            elif in_cells:
                styles.append(codes.get(each.get("numFmtId", ""), ""))
        timed = {code for code in styles if "h" in _LITERALS.sub("", code[:255]).lower()}
        return {
            str(index): "h" if code in timed else code
            for index, code in enumerate(styles)
            if code in timed or re.fullmatch("0{2,40}", code)
        }

    def marks(self, sheet: str) -> Marks:
        """Refuses a sheet whose values lie too far apart. The extent that it declares plays no part."""
        if self.sheets[sheet] not in self.parts:
            raise ValueError("a sheet is missing")
        walk = _Walk(sheet, self)
        self._parse(self.sheets[sheet], walk.start, walk.text)
        self.cells += walk.height * walk.width
        return walk.marks


class _Walk:
    def __init__(self, sheet: str, survey: Survey) -> None:
        self.sheet = sheet
        self.survey = survey
        self.shared = False  # whether the next text is the position of a shared one
        self.marks = Marks()
        self.row = self.column = -1
        self.height = self.width = 0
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
            self.marks.formulas.append((self.row, self.column))

    def text(self, part: str) -> None:
        if self.shared and not part.isspace():
            self.survey.characters += self.survey.lengths[int(part)]
            if self.survey.characters > limits.UNPACKED_BYTES:
                cause = f"its text unpacks to over {limits.UNPACKED_BYTES // 2**20} MB, the limit"
                raise limits.refusal(f"sheet {self.sheet}", f"{cause}; shorten its longest cells, or split it")

    def _value(self, cell: Cell) -> None:
        if self.row >= self.height or self.column >= self.width:
            self.height, self.width = max(self.height, self.row + 1), max(self.width, self.column + 1)
            if (
                self.width > limits.COLUMNS
                or self.height > limits.ROWS
                or self.survey.cells + self.height * self.width > limits.SHEET_CELLS
            ):
                cause = (
                    f"it takes the workbook past the limit of {limits.COLUMNS} columns or {limits.SHEET_CELLS:,} cells"
                )
                where = f"sheet {self.sheet}, cell {letters_of(self.column)}{self.row + 1}"
                raise limits.refusal(where, f"{cause}; clear stray cells, choose another --sheet, or save it as CSV")
        if self.cell.get("t") == "e":
            self.marks.errors.append(cell)
        elif code := self.survey.formats.get(self.cell.get("s", "0")):
            if code == "h":
                self.marks.timed.add(cell)
            else:
                self.marks.digits[cell] = len(code)
