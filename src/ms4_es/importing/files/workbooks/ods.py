"""Reads OpenDocument's .ods. calamine would give an error cell as an empty one, and lay out any count of repeats."""

import re
from datetime import date, datetime, time, timedelta

from ms4_es.importing.files.source import Line
from ms4_es.importing.files.workbooks.cells import EPOCH, ERROR, NO_RESULT, TIMED, Extent, shown
from ms4_es.importing.files.workbooks.package import Package

MAIN_PART = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_ASIDES = ("office:annotation", "draw:", "table:shapes")  # their text is no cell's
_SPACES = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"PT([0-9]{1,9})H([0-9]{1,2})M([0-9]{1,2}(?:\.[0-9]+)?)S")
_PADDED = re.compile(r"0[0-9]{1,39}")


class Ods:
    def __init__(self, package: Package) -> None:
        self.package = package
        package.check()
        if package.elements("meta-inf/manifest.xml", "encryption-data"):
            raise ValueError("it has a password")
        self.extent = Extent()
        self.epoch = EPOCH
        self.visible: dict[str, bool] = {}
        hidden, style = set(), ""
        for element in package.elements(MAIN_PART, "style", "table-properties", "null-date", "table"):
            if element[""] == "style":
                style = element.get("name", "")
            elif element[""] == "null-date":
                self.epoch = date.fromisoformat(element.get("date-value", str(EPOCH))[:10])
            elif element[""] == "table":
                self.visible[element.get("name", "")] = element.get("style-name") not in hidden
            elif element.get("display") == "false":
                hidden.add(style)
        self.sheets: dict[str, list[Line]] = {}

    def lines(self, sheet: str) -> list[Line]:
        """All sheets are in one part, so the visible ones are read together."""
        if sheet not in self.sheets:
            walk = _Walk({sheet, *filter(self.visible.get, self.visible)} if self.visible[sheet] else {sheet}, self)
            self.package.parse(MAIN_PART, walk.start, walk.text, walk.end, step="Opening")
        return self.sheets[sheet]


class _Walk:
    def __init__(self, wanted: set[str], book: Ods) -> None:
        self.wanted = wanted
        self.book = book
        self.lines: list[Line] | None = None  # None outside the wanted sheets
        self.row = self.column = self.rows = self.aside = 0
        self.cells: list[object] = []
        self.cell: dict[str, str] = {}
        self.paragraphs: list[list[str]] = []
        self.in_text = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.aside or tag.startswith(_ASIDES):
            self.aside += 1
        elif tag in _CELLS:
            self.cell, self.paragraphs = attributes, []
        elif tag == "text:p" or tag == "text:h":
            self.in_text = True
            self.paragraphs.append([])
        elif tag in _SPACES:
            self.text(_SPACES[tag] * min(_count(attributes, "text:c"), 100))
        elif tag == "table:table-row":
            self.cells, self.column, self.rows = [], 0, _count(attributes, "table:number-rows-repeated")
        elif tag == "table:table":
            name, self.row = attributes.get("table:name", ""), 0
            self.lines = self.book.sheets.setdefault(name, []) if name in self.wanted else None
            self.book.extent.start(name)

    def text(self, part: str) -> None:
        if self.in_text and not self.aside:
            self.paragraphs[-1].append(part)

    def end(self, tag: str) -> None:
        if self.aside:
            self.aside -= 1
        elif tag == "text:p" or tag == "text:h":
            self.in_text = False
        elif self.lines is None:
            return
        elif tag in _CELLS:
            count = _count(self.cell, "table:number-columns-repeated")
            if (value := _value(self.cell, self.paragraphs)) != "":
                self.book.extent.reach(self.row + self.rows - 1, self.column + count - 1)
                self.book.extent.add_text(len(str(value)) * count * self.rows)
                self.cells += [""] * (self.column - len(self.cells)) + [value] * count
            self.column += count
        elif tag == "table:table-row":
            if self.cells:
                self.lines += [Line(self.row + offset + 1, self.cells) for offset in range(self.rows)]
            self.row += self.rows


def _count(attributes: dict[str, str], name: str) -> int:
    if not 0 < (count := int(attributes.get(name, 1))) < 2**31:
        raise ValueError("a count of repeats is out of range")
    return count


def _value(cell: dict[str, str], paragraphs: list[list[str]]) -> object:
    """The paragraphs are what the cell shows. A formula that gives empty text has an empty one."""
    kind, text = cell.get("office:value-type"), "\n".join(map("".join, paragraphs))
    if cell.get("calcext:value-type") == "error" or kind == "error":
        return ERROR
    if kind in ("float", "currency", "percentage"):
        return shown(float(cell["office:value"]), "0" * len(text) if _PADDED.fullmatch(text) else "")
    if kind == "date":
        moment = datetime.fromisoformat(cell["office:date-value"])
        return shown(moment.date() if moment.time() == time() else moment, TIMED if ":" in text else "")
    if kind == "time" and (parts := _DURATION.fullmatch(cell["office:time-value"])):
        length = timedelta(hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3]))
        return length if length.days else shown((datetime.min + length).time())
    if kind == "boolean":
        return cell["office:boolean-value"] == "true"
    if kind is None and not paragraphs and "table:formula" in cell:
        return NO_RESULT
    return (cell.get("office:string-value") or text).strip()
