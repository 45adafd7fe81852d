"""Reads a bank's statement into dated, signed rows. Whatever it leaves out or assumes, it notes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from ms4_es.domain.dates import read_when
from ms4_es.domain.money import Cents
from ms4_es.domain.values import Unreadable, read_name
from ms4_es.domain.wording import counted, listed, quoted
from ms4_es.errors import Problem, Refused
from ms4_es.importing.bank.headings import HEADINGS, BankColumns
from ms4_es.importing.bank.signs import Movement, check_balances, direction_of, give_signs
from ms4_es.importing.files.amounts import read_signed
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.files.reading import read_file
from ms4_es.importing.files.source import Row, Source, letters_of
from ms4_es.workers import Progress

T = TypeVar("T")
_MARK = re.compile(r"(cr|dr|db)\.? ?(?=[-($0-9.])(.+)|(.*[0-9)]) ?(cr|dr|db|c|d)\.?", re.IGNORECASE)
_BALANCE = re.compile(
    r"((opening|beginning|starting|previous|prior|closing|ending|final|new|current|available|collected|average|daily"
    r"|statement|ledger|account|end of day|day end) ){1,3}(balance|ledger$)\b(?! (transfer|fee|adj|charge|req|inq))"
    r"|balance( (brought|carried))?( forward| b/?f| c/?f|$| as of| on | at )|(brought|carried) forward",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(grand |sub ?-?)?totals?( (of |for )?(debits?|credits?|deposits?|withdrawals?|checks|fees|month|period)\b.*)?:?$",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([ ,][0-9]{3})+")  # as a spreadsheet may show a check's number
_PENDING = re.compile(r"pending|authori[sz]ed|memo.?post|processing", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BankRow:
    date: date  # on which the bank posted it
    description: str
    amount: Cents  # above zero for money in
    reference: str  # the number of the check or slip, or the bank's own; may be empty
    where: str  # "line 7" or "row 7"


@dataclass(frozen=True, slots=True)
class BankStatement:
    rows: tuple[BankRow, ...]  # in the file's order
    notes: tuple[str, ...]  # what was skipped or assumed


def read_bank_statement(
    path: Path, *, dates: DateOrder | None = None, sheet: str | None = None, progress: Progress | None = None
) -> BankStatement:
    """Raises Refused with every fault."""
    columns = BankColumns()
    source = read_file(path, columns, dates=dates, sheet=sheet, progress=progress)
    reader = _Reader(source, [*source.rows])
    if columns.inferred:
        named = (f"{letters_of(at)} as {name}" for at, name in enumerate(columns.inferred) if name in columns.kinds)
        source.note(f"no header was recognised, so the columns were read by their cells: {listed(named)}")
    rows = reader.read()
    if source.problems:
        raise Refused(source.placed(source.problems))
    check_balances(rows, source)
    found = tuple(
        BankRow(row.date, row.description, row.amount, row.reference, row.where) for row in rows if row.amount
    )
    return BankStatement(found, (*source.notes, *([] if found else [f"{path.name} has no transactions"])))


class _Reader:
    def __init__(self, source: Source, rows: list[Row]) -> None:
        self.source = source
        self.rows = rows
        present = {name for row in rows for name in row.fields}
        self.names = {job: [name for name in own if name in present] for job, own in HEADINGS.items()}
        self.apart = bool(self.names["debit"] or self.names["credit"]) and not self.names["amount"]
        self.movements: list[Movement] = []
        self.skipped: dict[str, list[str]] = {}
        self.section = ""
        self.usual = {job: self._usual_sign(job) for job in ("debit", "credit")}

    def read(self) -> list[Movement]:
        for row in self.rows:
            self._add(row)
        if not self.apart:
            give_signs(self.movements, self.source)
        for why, places in self.skipped.items():
            self.source.note(f"{counted(len(places), 'row')} {why} (first: {places[0]})")
        return self.movements

    def _add(self, row: Row) -> None:
        texts = [" ".join(str(field).split()) for field in row.fields.values()]
        words = self._texts(row, "description") or self._texts(row, "remarks") or self._texts(row, "direction")
        column, dated = self._cell(row, "date")
        day, earlier = _attempt(_day, dated), self.movements[-1] if self.movements else None
        labels = words[:1] if day else texts
        if any(_PENDING.match(each) for each in (*self._texts(row, "status"), str(dated))):
            self._note(row, "skipped as pending")
        elif any(_BALANCE.match(label) or _TOTAL.match(label) for label in labels):
            self._note(row, "skipped as a balance or a total")
            if day and any(map(_BALANCE.match, labels)):
                balance = _attempt(_signed, self._cell(row, "balance")[1])
                self.movements.append(Movement(row.where, day, "", "", None, 0, (), balance))
        elif day is None and not self._has_money(row, dated, after=earlier):
            self._add_words(row, texts, words if dated is None else [], earlier)
        elif dated is None and earlier and words:
            self._note(row, "with no date took the date of the row above")
            self._add_movement(row, earlier.date, words)
        elif day := self._read(row, column, _day, dated):
            self._add_movement(row, day, words)

    def _add_words(self, row: Row, texts: list[str], words: list[str], earlier: Movement | None) -> None:
        """A row with no date and no amount goes on with a description, or heads a section."""
        if earlier and words:
            earlier.description = " ".join([earlier.description, *words])
            return
        if len(texts) == 1 and direction_of(texts[0]):
            self.section = texts[0]
        self._note(row, "skipped for having no date and no amount")

    def _add_movement(self, row: Row, day: date, words: list[str]) -> None:
        amount, marked = 0, 0
        for job in ("credit", "debit") if self.apart else ("amount",):
            column, cell = self._cell(row, job)
            if cell is not None and (found := self._read(row, column, _marked, cell)):
                size, marked = found
                amount += size * self.usual[job] * (1 if job == "credit" else -1) if self.apart else size
        balance = _attempt(_signed, self._cell(row, "balance")[1])
        if not amount:
            self._note(row, "skipped for having no amount")
        types = (*(str(row.fields.get(name, "")) for name in self.names["direction"]), self.section)
        column, cell = self._cell(row, "reference")
        reference = "" if cell is None or type(cell) is Unreadable else " ".join(str(cell).split())
        reference = re.sub("[ ,]", "", reference) if _GROUPED.fullmatch(reference) else reference
        self.movements.append(Movement(row.where, day, " ".join(words), reference, amount, marked, types, balance))

    def _has_money(self, row: Row, dated: object, after: Movement | None) -> bool:
        """Above the first transaction, words where a date or an amount belongs are a title."""
        if not after and dated is not None and not re.search("[0-9]", str(dated)) and type(dated) is not Unreadable:
            return False
        cells = [cell for job in ("amount", "debit", "credit") if (cell := self._cell(row, job)[1]) is not None]
        return any(after or _attempt(_marked, cell) for cell in cells)

    def _usual_sign(self, job: str) -> int:
        """Some banks write every debit below zero. One against the run of its column is a reversal."""
        sizes = [_attempt(_signed, self._cell(row, job)[1]) or 0 for row in self.rows]
        return -1 if sum(size < 0 for size in sizes) > sum(size > 0 for size in sizes) else 1

    def _cell(self, row: Row, job: str) -> tuple[str, Any]:
        """The first of a job's columns that is filled in."""
        name = next((name for name in self.names[job] if name in row.fields), job)
        return name, row.fields.get(name)

    def _texts(self, row: Row, job: str) -> list[str]:
        return [
            *dict.fromkeys(" ".join(str(row.fields[name]).split()) for name in self.names[job] if name in row.fields)
        ]

    def _note(self, row: Row, why: str) -> None:
        self.skipped.setdefault(why, []).append(row.where)

    def _read(self, row: Row, column: str, reader: Callable[[Any], T], cell: object) -> T | None:
        try:
            return reader(cell)
        except ValueError as error:
            self.source.problems.append(Problem(row.where, column, str(error)))
            return None


def _day(cell: object) -> date:
    if cell is None or type(cell) is Unreadable:
        raise ValueError("it is empty; give the day on which the bank posted it" if cell is None else cell.cause)
    when = read_when(cell)
    return date(when.year, when.month, when.day)


def _marked(cell: object) -> tuple[Cents, int]:
    """An amount, and 1 or -1 if it says CR or DR."""
    if not (found := _MARK.fullmatch(read_name(cell))):
        return read_signed(cell), 0
    size, mark = read_signed(found[2] or found[3]), 1 if (found[1] or found[4])[0] in "cC" else -1
    if size < 0 < mark:
        raise ValueError(f"{quoted(cell)} is both a credit and below zero; keep one of the two")
    return size, mark


def _signed(cell: object) -> Cents:
    size, mark = _marked(cell)
    return abs(size) * mark or size


def _attempt(reader: Callable[[Any], T], cell: object) -> T | None:
    try:
        return None if cell is None else reader(cell)
    except ValueError:
        return None
