"""Reads the web page that many systems export under the name .xls."""

import re
from html.parser import HTMLParser

from ms4_es.importing import limits
from ms4_es.importing.files.source import Columns, Line, Rows, Source
from ms4_es.importing.files.table import find_header, no_header, read_table

_STARTS = re.compile(r"\s*+<(!doctype html|html|head|meta|body|style|div|table|\?xml)\b", re.IGNORECASE)
_OPEN_TAG = re.compile(r"<[^<>]{0,10000}+(?!>)")
_SPAN = re.compile(r"[0-9]{1,3}")


def looks_like_markup(text: str) -> bool:
    return bool(_STARTS.match(text))


def read_markup(text: str, name: str, columns: Columns, source: Source) -> Rows:
    page = _Page()
    page.feed(_OPEN_TAG.sub(lambda found: "&lt;" + found[0][1:], _without_comments(text)))
    page.end_row()
    if not (lines := page.lines):
        raise limits.refusal(name, "it is XML, or a web page with no table; export it as CSV or .xlsx")
    header = find_header(lines, columns) or columns.infer_header(lines)
    if header is None:
        raise no_header(name, lines, columns)
    source.length = len(lines)
    return read_table(lambda: iter(lines), header, columns, source)


def _without_comments(text: str) -> str:
    """Remove comments and declarations, since the parser gives up on some of them."""
    return re.sub(r"<!--.*?(?:-->|\Z)|<[!?][^<>]*+>?", "", text, flags=re.DOTALL)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.number = 0
        self.cells: list[list[str]] = []
        self.cell: list[str] | None = None
        self.spanned: dict[int, tuple[int, list[str]]] = {}  # by column: a tall cell's last row, and its text

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.end_row()
            self.number += 1
            limits.check_rows(self.number, "the file")
        elif tag in ("td", "th"):
            spans = {name: int(value) for name, value in attrs if value and _SPAN.fullmatch(value)}
            self._fill_spanned()
            self.cell = []
            self.spanned[len(self.cells)] = self.number + spans.get("rowspan", 1) - 1, self.cell
            self.cells += [self.cell, *([] for _ in range(spans.get("colspan", 1) - 1))]
            if len(self.cells) > limits.COLUMNS:
                raise limits.refusal(f"row {self.number}", f"it has over {limits.COLUMNS} columns, the limit")
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self.cell = None

    def handle_data(self, data: str) -> None:
        if self.cell is not None and not self.cdata_elem:
            self.cell.append(data)

    def end_row(self) -> None:
        if self.cells:
            self._fill_spanned()
        if any(texts := [" ".join("".join(cell).split()) for cell in self.cells]):
            self.lines.append(Line(self.number, texts))
        self.cells, self.cell = [], None

    def _fill_spanned(self) -> None:
        """A tall cell holds for each of its rows."""
        while (tall := self.spanned.get(len(self.cells))) and tall[0] >= self.number:
            self.cells.append(tall[1])
