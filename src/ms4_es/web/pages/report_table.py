"""A report's rows as a page shows them: in words, and narrow enough for a desktop. The downloads keep every column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any, NamedTuple

from ms4_es.accounting.chart import account_title
from ms4_es.documents.exports.text import shown
from ms4_es.documents.exports.totals import totals_of
from ms4_es.documents.exports.workpaper import heading_of
from ms4_es.domain.catalog import title_of
from ms4_es.domain.events.closing import AGE_BANDS
from ms4_es.domain.wording import brief, clock_time, plain, sentence
from ms4_es.reports.projection import Report, Row

# In pixels: the table's room in a window of 1,280, a character, a bold one, and the gap between two columns.
_ROOM, _CHARACTER, _BOLD, _GAP = 1160, 8.25, 9, 14
_WRAPS_AT, _LONGEST_WORD = 18, 24  # characters
_FOR_PROGRAMS = {
    "journal": "id",
    "journal-summary": "id",
    "deadlines": "rule",
    "waiting": "what",
    "timeline": "what",
}
_TOKENS = frozenset(
    {"kind", "type", "status", "tender", "role", "category", "method", "basis", "owed_by", "section", "action", "field"}
)
_WORDS = {
    "moot": "No longer needed",
    "unstated": "Not stated",
    "rest_refunded": "Refund",
    "rest_returned": "Returned",
    "over_short": "Over or short",
    "write_off": "Write-off",
    "daily": "Daily fine",
}
# Where a table is too wide, these go under their row first, and then the others from the right.
_LESSER = (
    *("town", "entry", "voided_by", "respondent_id", "address", "law", "basis", "latitude", "longitude", "outfall"),
    *("receiving_water", "method", "violations", "violation", "category", "officer", "offence", "cases", "cashier"),
    *("undid", "authenticated", "routine", "delay_days", "recorded_at", "remedy", "cause", "volume", "role"),
    *("opening_written_off", "restated_written_off", "recoveries", "write_offs", "written_off", "receivable"),
)
_BOTTOM_LINES = ("amount", "balance", "closing", "net", "unpaid")  # these stay the longest


class Cell(NamedTuple):
    value: Any
    text: str
    time: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    cells: Sequence[Cell]
    total: str | None

    @property
    def heading(self) -> str:
        return heading_of(self.name)

    @cached_property
    def style(self) -> str:
        if self.kind in ("money", "count", "number"):
            return "number"
        if self.kind == "when":
            return "date"
        if self._longest_word > _LONGEST_WORD:
            return "prose"
        return "wraps" if self._longest > _WRAPS_AT else "words"

    @property
    def _longest(self) -> int:
        return max((len(cell.text) for cell in self.cells), default=0)

    @property
    def _longest_word(self) -> int:
        return max((len(word) for cell in self.cells for word in cell.text.split()), default=0)

    @cached_property
    def width(self) -> float:
        """The least that it needs, in pixels."""
        body = {"prose": 26, "wraps": max(_WRAPS_AT, self._longest_word)}.get(self.style, self._longest)
        padding = 2 if self.name == "status" else 0  # of its badge
        bold = max(len(self.total or ""), *map(len, self.heading.split()))
        return _GAP + max(_CHARACTER * (body + padding), _BOLD * bold)


class Table(NamedTuple):
    columns: list[Column]
    under: list[Column]  # these are shown in a line under each row
    empty: list[Column]  # these are left out


def word_for(token: str) -> str:
    """A status, a kind or a type's name. Anything else, such as a sentence, stays as it is."""
    if re.fullmatch(r"[a-z][a-z0-9_]*", token):
        return _WORDS.get(token) or sentence(plain(token))
    return title_of(token) if re.fullmatch(r"([A-Z][a-z]+){2,}", token) else token


def _cell(name: str, value: Any, towns: Mapping[str, str]) -> Cell:
    if isinstance(value, datetime):
        return Cell(value, brief(value.date()), clock_time(value.replace(second=0)))
    if isinstance(value, date):
        return Cell(value, brief(value))
    if isinstance(value, bool):
        return Cell(value, "Yes" if value else "No")
    if not isinstance(value, str):
        return Cell(value, shown(value))
    words = {"town": lambda town: towns.get(town, town), "account": account_title, "age": heading_of}
    return Cell(value, shown(words.get(name, word_for if name in _TOKENS else str)(value)))


def _says_nothing(report: Report, name: str, values: Sequence[Any], towns: Mapping[str, str]) -> bool:
    if name == "town":
        return bool(report.town) or len(towns) == 1
    if name == "party":
        return bool({"name", "respondent"} & report.columns.keys()) or {*values} <= {None, "1"}
    return name == _FOR_PROGRAMS.get(report.name)


def table_of(report: Report, rows: Sequence[Row], towns: Mapping[str, str]) -> Table:
    """`rows` are those of one page."""
    names, columns = [*report.columns], []
    for index, (name, total) in enumerate(zip(names, totals_of(report), strict=True)):
        values = [row[index] for row in rows]
        if name == "code" and "account" in names:  # an account with no code of the town's has its own name for one
            values = [None if row[index] == row[names.index("account")] else row[index] for row in rows]
        if not _says_nothing(report, name, values, towns):
            cells = [_cell(name, value, towns) for value in values]
            columns.append(Column(name, report.columns[name], cells, None if total is None else shown(total)))
    return _fitted(columns, AGE_BANDS if report.name == "valuation" else ())


def _fitted(columns: Sequence[Column], always_under: Sequence[str]) -> Table:
    under, empty = [column for column in columns if column.name in always_under], []
    kept = [column for column in columns if column not in under]

    def is_too_wide() -> bool:
        return sum(column.width for column in kept) > _ROOM

    if is_too_wide():
        empty = [column for column in kept[1:] if _is_empty(column)]
        kept = [column for column in kept if column not in empty]
    lesser = [column for name in _LESSER for column in kept[1:] if column.name == name]
    others = sorted(kept[:2:-1], key=lambda column: (column.name in _BOTTOM_LINES, column.total is not None))
    for column in (*lesser, *(column for column in others if column not in lesser)):
        if is_too_wide():
            kept.remove(column)
            under.append(column)
    return Table(kept, [column for column in columns if column in under], empty)


def _is_empty(column: Column) -> bool:
    return (
        column.total in (None, "0", "$0.00") and column.kind != "flag" and not any(cell.value for cell in column.cells)
    )
