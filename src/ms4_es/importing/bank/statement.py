"""Reads a statement's table into dated, signed lines, with a note for whatever is left out or assumed."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import dropwhile, pairwise
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from ms4_es.accounting.reconciliation import BankFile, BankLine
from ms4_es.domain.dates import read_when
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.values import Unreadable, read_name
from ms4_es.domain.wording import counted, listed, quoted
from ms4_es.errors import Problem, Refused
from ms4_es.importing.bank.headings import HEADINGS, BankColumns
from ms4_es.importing.bank.signs import Movement, direction_of, give_signs, running_balances
from ms4_es.importing.files.amounts import read_signed
from ms4_es.importing.files.source import Row, Source, letters_of
from ms4_es.importing.files.table import try_read

T = TypeVar("T")
_MARK = re.compile(r"(cr|dr|db)\.? ?(?=[-($0-9.])(.+)|(.*[0-9)]) ?(cr|dr|db|c|d)\.?", re.IGNORECASE)
_LETTER = re.compile("[A-Za-z]")
_BALANCE = re.compile(
    r"((opening|beginning|starting|previous|prior|closing|ending|final|new|current|available|collected|average|daily"
    r"|statement|ledger|account|end of day|day end) ){1,3}(balance|ledger$)\b"
    r"(?! (transfer|sweep|fee|adj|charge|service|svc|maint|interest|req|inq))"
    r"|balance( (brought|carried))?( forward| b/?f| c/?f|$| as of| on | at )|(brought|carried) forward",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(opening|beginning|starting|previous|prior) (statement |account )?(balance|ledger)"
    r"|(balance )?brought forward|balance (forward|b/?f)",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(closing|ending|final|new) (statement |account )?(balance|ledger)|(balance )?carried forward|balance c/?f",
    re.IGNORECASE,
)
_CARRIED = re.compile(r"previous|prior|forward|b/?f", re.IGNORECASE)
_NOT_LEDGER = re.compile(r"available|collected|average", re.IGNORECASE)
_DATE = re.compile(
    r"\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?-\d\d?-\d{2,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4})\b"
)
_PERIOD = re.compile(r"\b(period|from|to|through|thru|range|dates)\b|\d ?[-\u2013] ?\w+[/ ]", re.IGNORECASE)
_TOTAL = re.compile(
    r"(grand |sub ?-?)?totals?( (of |for )?(debits?|credits?|deposits?|withdrawals?|checks|fees|month|period)\b.*)?:?$",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([ ,][0-9]{3})+")  # as a spreadsheet may show a check's number
_PENDING = re.compile(r"pending|authori[sz]ed|memo.?post|processing", re.IGNORECASE)


class _Stated(NamedTuple):
    """An opening or closing balance that the file labels as one."""

    day: date | None
    amount: Cents
    carried: bool  # it is the balance of the period before, so its day may be in either


class StatementReader:
    def __init__(self, source: Source, columns: BankColumns, *, day_first: bool) -> None:
        self.source = source
        self.day_first = day_first
        self.rows = [*source.rows]
        if columns.inferred:
            named = (f"{letters_of(at)} as {name}" for at, name in enumerate(columns.inferred) if name in columns.kinds)
            source.note(f"no header was recognized, so the columns were read by their cells: {listed(named)}")
        present = {name for row in self.rows for name in row.fields}
        self.names = {job: [name for name in names if name in present] for job, names in HEADINGS.items()}
        self.two_columns = bool(self.names["debit"] or self.names["credit"]) and not self.names["amount"]
        self.signs = {"amount": 1}
        if self.two_columns:
            self.signs = {"credit": self._usual_sign("credit"), "debit": -self._usual_sign("debit")}
        self.movements: list[Movement] = []
        self.skipped: dict[str, list[str]] = {}
        self.section = ""
        self.openings: list[_Stated] = []
        self.closings: list[_Stated] = []
        self.period: list[date] = []

    def read(self, name: str, content: bytes) -> BankFile:
        for line in self.source.titles:
            self._read_summary([cell for cell in line.cells if cell != ""])
        for row in self.rows:
            self._add(row)
        if not self.two_columns:
            give_signs(self.movements, self.source)
        for why, places in self.skipped.items():
            self.source.note(f"{counted(len(places), 'row')} {why} (first: {places[0]})")
        if self.source.problems:
            raise Refused(self.source.placed(self.source.problems))
        lines = [
            BankLine(
                date=row.date,
                description=normalize("NFC", row.description),
                reference=row.reference,
                amount=decimal(row.amount),
                where=row.where,
                check_number=row.check_number,
            )
            for row in self.movements
            if row.amount
        ]
        opening, closing = running_balances(self.movements, self.source)
        # A file may state each day's balances. Only those that enclose every row are the statement's.
        start, end, days = None, None, [line.date for line in lines]
        first = min(self.openings, key=lambda stated: stated.day or date.min, default=None)
        if first and (first.day or date.min) <= min(days, default=date.max):
            opening, start = first.amount, None if first.carried else first.day
        last = max(self.closings, key=lambda stated: stated.day or date.max, default=None)
        if last and (last.day or date.max) >= max(days, default=date.min):
            closing, end = last.amount, last.day
        start, end = self.period or (start, end)
        return BankFile(name, content, lines, tuple(self.source.notes), opening, closing, start, end)

    def _read_summary(self, cells: list[Any]) -> None:
        """Take the period, or opening and closing balances, from a line that is no transaction."""
        labels = [at for at, cell in enumerate(cells) if _OPENING.match(str(cell)) or _CLOSING.match(str(cell))]
        if not labels:
            days = self._days_in(cells)
            if len(days) == 2 and days[0] <= days[1] and _PERIOD.search(" ".join(map(str, cells))):
                self.period = self.period or days
            return
        for at, following in pairwise([*labels, len(cells)]):
            label, part = str(cells[at]), cells[at if len(labels) > 1 else 0 : following]
            values = [*cells[at + 1 : following], label.partition(":")[2].strip() or None]
            amounts = [amount for cell in values if (amount := try_read(_signed, cell)) is not None]
            if amounts:
                stated = _Stated(next(iter(self._days_in(part)), None), amounts[0], bool(_CARRIED.search(label)))
                (self.openings if _OPENING.match(label) else self.closings).append(stated)

    def _days_in(self, cells: list[Any]) -> list[date]:
        texts = _DATE.findall(", ".join(map(str, cells)))  # the comma in March 1, 2026 may have split a cell
        return [day for text in texts if (day := try_read(partial(_day, day_first=self.day_first), text))]

    def _add(self, row: Row) -> None:
        words = self._texts(row, "description") or self._texts(row, "remarks") or self._texts(row, "direction")
        column, dated = self._cell(row, "date")
        day, earlier = try_read(_day, dated), self.movements[-1] if self.movements else None
        labels = words[:1] if day else [" ".join(str(cell).split()) for cell in row.fields.values()]
        if any(map(_PENDING.match, self._texts(row, "status"))) or (not day and _PENDING.match(str(dated))):
            self._note(row, "skipped as pending")
        elif any(map(_BALANCE.match, labels)):
            self._note(row, "skipped as a balance or a total")
            self._add_balance(row, day, next(filter(_BALANCE.match, labels)))
        elif any(map(_TOTAL.match, labels)):
            self._note(row, "skipped as a balance or a total")
        elif day:
            self._add_movement(row, day, words)
        elif not self._has_money(row, dated, after=earlier):
            self._add_words(row, labels, words if dated is None else [], earlier)
        elif dated is None and earlier and words:
            self._note(row, "with no date took the date of the row above")
            self._add_movement(row, earlier.date, words)
        else:
            self._read(row, column, _day, dated)  # which reports the fault

    def _add_balance(self, row: Row, day: date | None, label: str) -> None:
        balance = self._cell(row, "balance")[1]
        self._read_summary(
            [*([day] if day else []), label, *([] if balance is None else [balance]), *self._sums(row, label)]
        )
        if day and not _NOT_LEDGER.search(label):
            self.movements.append(Movement(row.where, day, "", "", "", None, 0, (), try_read(_signed, balance)))

    def _sums(self, row: Row, label: str) -> list[Any]:
        """A balance row's amount is in a column of money, or else in the cell after its label."""
        cells = [cell for job in self.signs if (cell := self._cell(row, job)[1]) is not None]
        return cells or [*dropwhile(lambda cell: " ".join(str(cell).split()) != label, row.fields.values())][1:2]

    def _add_words(self, row: Row, texts: list[str], words: list[str], earlier: Movement | None) -> None:
        """A row with no date and no amount continues a description, or heads a section."""
        if earlier and words:
            earlier.description = " ".join([earlier.description, *words])
            return
        if len(texts) == 1 and direction_of(texts[0]):
            self.section = texts[0]
        self._note(row, "skipped for having no date and no amount")

    def _add_movement(self, row: Row, day: date, words: list[str]) -> None:
        amount, marked = 0, 0
        for job, sign in self.signs.items():
            column, cell = self._cell(row, job)
            if cell is not None and (found := self._read(row, column, _marked, cell)):
                amount, marked = amount + sign * found[0], found[1]
        if not amount:
            self._note(row, "skipped for having no amount")
        balance = try_read(_signed, self._cell(row, "balance")[1])
        types = (*[str(row.fields.get(name, "")) for name in self.names["direction"]], self.section)
        check = self._number(row, "check")
        reference = check or self._number(row, "reference")
        self.movements.append(
            Movement(row.where, day, " ".join(words), reference, check, amount, marked, types, balance)
        )

    def _number(self, row: Row, job: str) -> str:
        cell = self._cell(row, job)[1]
        if cell is None or type(cell) is Unreadable or not (text := " ".join(str(cell).split())).strip("0"):
            return ""  # some banks write 0 for no check
        return re.sub("[ ,]", "", text) if _GROUPED.fullmatch(text) else text

    def _has_money(self, row: Row, dated: object, after: Movement | None) -> bool:
        """Above the first transaction, words where a date or an amount belongs are a title."""
        if not after and dated is not None and not re.search("[0-9]", str(dated)) and type(dated) is not Unreadable:
            return False
        cells = [cell for job in ("amount", "debit", "credit") if (cell := self._cell(row, job)[1]) is not None]
        return any(after or try_read(_marked, cell) for cell in cells)

    def _usual_sign(self, job: str) -> int:
        """Some banks write every debit below zero. An amount against its column's usual sign is a reversal."""
        sizes = [try_read(_signed, self._cell(row, job)[1]) or 0 for row in self.rows]
        return -1 if sum(size < 0 for size in sizes) > sum(size > 0 for size in sizes) else 1

    def _cell(self, row: Row, job: str) -> tuple[str, Any]:
        """The first of a job's columns that is filled in."""
        for name in self.names[job]:
            if name in row.fields:
                return name, row.fields[name]
        return job, None

    def _texts(self, row: Row, job: str) -> list[str]:
        texts = [" ".join(str(row.fields[name]).split()) for name in self.names[job] if name in row.fields]
        return [*dict.fromkeys(texts)] if len(texts) > 1 else texts

    def _note(self, row: Row, why: str) -> None:
        self.skipped.setdefault(why, []).append(row.where)

    def _read(self, row: Row, column: str, reader: Callable[[Any], T], cell: object) -> T | None:
        try:
            return reader(cell)
        except ValueError as error:
            self.source.problems.append(Problem(row.where, column, str(error)))
            return None


def _day(cell: object, *, day_first: bool = False) -> date:
    if cell is None or type(cell) is Unreadable:
        raise ValueError("it is empty; give the day on which the bank posted it" if cell is None else cell.cause)
    when = read_when(cell, day_first=day_first, clock_24=True)
    return date(when.year, when.month, when.day)


def _marked(cell: object) -> tuple[Cents, int]:
    """An amount, and 1 or -1 if it says CR or DR."""
    if not (_LETTER.search(str(cell)) and (found := _MARK.fullmatch(read_name(cell)))):
        return read_signed(cell), 0
    size, mark = read_signed(found[2] or found[3]), 1 if (found[1] or found[4])[0] in "cC" else -1
    if size < 0 < mark:
        raise ValueError(f"{quoted(cell)} is both a credit and below zero; keep one of the two")
    return size, mark


def _signed(cell: object) -> Cents:
    size, mark = _marked(cell)
    return abs(size) * mark or size
