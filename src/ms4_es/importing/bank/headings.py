"""Finds a statement's columns: by banks' usual headings, or by their cells where there is no header."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ms4_es.domain.dates import numeric_date, read_when
from ms4_es.importing.bank.signs import direction_of
from ms4_es.importing.files.source import Columns, Line, letters_of
from ms4_es.importing.files.table import SPLIT_AMOUNT, TITLE_ROWS

# For each job, the headings that may do it. Where a file has several, the earlier one here is used.
HEADINGS = {
    job: [name.strip() for name in names.split(",")]
    for job, names in {
        "date": """posting date, post date, posted date, date posted, posted, posted on, booking date, booked,
            as of date, as of, date, date time, ledger date, process date, processed date, cleared date,
            transaction date, trans date, tran date, txn date, trn date, activity date, entry date, effective date,
            value date, settlement date""",
        "amount": """amount, transaction amount, trans amount, tran amount, txn amount, net amount, signed amount,
            amt, amount debit credit, value""",
        "debit": """debit, debits, debit amount, debit amt, amount debit, withdrawal, withdrawals,
            withdrawal amount, withdrawal amt, withdrawals debits, debits withdrawals, checks debits,
            checks withdrawals, money out, paid out, funds out, outflow, subtractions, payments, out, dr""",
        "credit": """credit, credits, credit amount, credit amt, amount credit, deposit, deposits, deposit amount,
            deposit amt, deposits credits, credits deposits, money in, paid in, funds in, inflow, additions,
            receipts, in, cr""",
        "balance": """balance, running balance, running bal, account running balance, ledger balance,
            account balance, daily balance, ending daily balance, ending balance, closing balance, current balance,
            balance amount, bal""",
        "direction": """debit credit, credit debit, dr cr, cr dr, db cr, cr db, d c, c d, debit or credit,
            credit or debit, credit debit indicator, debit credit indicator, indicator, direction, sign, details,
            transaction type, type, trans type, tran type, txn type, transaction, bai code, bai type code""",
        "description": """description, transaction description, trans description, full description,
            original description, narrative, narration, particulars, transaction details, transaction detail, payee,
            name, detail, text, memo, extended description, additional information""",
        "check": """check or slip, check or slip number, check number, check no, check num, check,
            cheque number, cheque no, serial number, serial""",
        "reference": """slip number, deposit number, deposit no,
            customer reference, customer ref, reference, reference number, reference no, ref, ref no, ref number,
            number, no, bank reference, bank ref, transaction id, transaction number, fitid""",
        "remarks": "remarks, notes",
        "status": "status, transaction status",
    }.items()
}
_MONEY = ("amount", "debit", "credit", "balance")
_UNIT = re.compile(r"\([^()]*\)\s*$|\b(in )?usd\s*$", re.IGNORECASE)
_OTHER_UNIT = re.compile(r"cents|000|thousand", re.IGNORECASE)
_NUMBER = re.compile(r"[-+(<$\u2212 ]*[0-9][0-9,. ]*[-)> ]*(cr|dr)?", re.IGNORECASE)
_DECIMALS = re.compile(r"[.,][0-9]{1,2}\D*$")


class BankColumns(Columns):
    sortable = False
    uses_times = False

    def __init__(self) -> None:
        kinds = dict.fromkeys(_MONEY, "money") | {"date": "when", "check": "id", "reference": "id"}
        super().__init__(
            {name: kinds.get(job, "text") for job, headings in HEADINGS.items() for name in headings}, {}, closed=False
        )
        self.inferred: list[str] = []  # the last header that was made up

    def name_of(self, heading: object) -> str | None:
        if not isinstance(heading, str) or len(heading) > 200 or _OTHER_UNIT.search(heading):
            return None
        return super().name_of(heading) or super().name_of(_UNIT.sub("", heading))

    def likeness(self, line: Line) -> int:
        names = {self.name_of(cell) for cell in line.cells} - {None}
        has = {job for job, headings in HEADINGS.items() if not names.isdisjoint(headings)}
        return len(names) if "date" in has and has & {"amount", "debit", "credit"} else 0

    def advice(self) -> str:
        return "a statement needs columns named Date, Description and either Amount or Debit and Credit"

    def repair(self, line: Line, names: Mapping[int, str], width: int) -> Line:
        """Join a description that its commas split, since some banks don't quote it."""
        if (extra := len(line.cells) - width) <= 0:
            return line
        start = next((at for at, name in names.items() if name in HEADINGS["description"]), width)
        pieces = [str(cell) for cell in line.cells[start : start + extra + 1]]
        joined = [*line.cells[:start], ", ".join(pieces), *line.cells[start + extra + 1 :]]
        money = [at for at, name in names.items() if at > start and self.kinds.get(name) == "money"]

        def has_amounts(cells: list[Any]) -> bool:
            return all(cells[at] == "" or _NUMBER.fullmatch(str(cells[at])) for at in money)

        is_shifted = any(line.cells[width:]) or not has_amounts(line.cells)
        splits_amount = any(SPLIT_AMOUNT.fullmatch(f"{a},{b}") for a, b in pairwise(line.cells))
        ends_in_words = start < width and re.search(r"[^\W\d]", pieces[-1])
        if is_shifted and ends_in_words and has_amounts(joined) and not splits_amount:
            return Line(line.number, joined)
        return line

    def infer_header(self, lines: Sequence[Line]) -> Line | None:
        rows = [line.cells for line in lines[:TITLE_ROWS] if len(line.texts()) > 1 and any(map(_is_date, line.cells))]
        width = max(map(len, rows), default=0)
        columns = {at: [row[at] for row in rows if at < len(row) and row[at] != ""] for at in range(width)}
        dated = next((at for at, cells in columns.items() if 2 * sum(map(_is_date, cells)) > len(rows)), None)
        if dated is None:
            return None
        rows = [row for row in rows if dated < len(row) and _is_date(row[dated])]
        columns = {at: [row[at] for row in rows if at < len(row) and row[at] != ""] for at in range(width)}
        names = _named(
            {at: cells for at, cells in columns.items() if cells and not all(map(_is_date, cells))}, len(rows)
        )
        if not names:
            return None
        self.inferred = [(names | {dated: "date"}).get(at, f"column {letters_of(at)}") for at in range(width)]
        return Line(0, [*self.inferred])


def _named(columns: dict[int, list[Any]], rows: int) -> dict[int, str]:
    """Nothing if no column holds amounts. Banks put debits before credits, and the balance last."""
    numbers = [at for at, cells in columns.items() if all(_NUMBER.fullmatch(str(cell)) for cell in cells)]
    money = [at for at in numbers if any(_DECIMALS.search(str(cell)) for cell in columns[at])]
    whole = [at for at in numbers if len(columns[at]) == rows]
    money = money or (whole if len(whole) == 1 else [])  # a workbook drops the cents of whole dollars
    filled = [sum(bool(re.search("[1-9]", str(cell))) for cell in columns[at]) for at in money]
    if len(money) > 1 and filled[0] + filled[1] <= rows:
        names = dict(zip(money, ("debit", "credit", "balance"), strict=False))
    else:
        names = dict(zip(money, ("amount", "balance"), strict=False))
    if not names or len(names) < len(money):
        return {}
    texts = [at for at in columns if at not in numbers]
    texts.sort(key=lambda at: sum(len(str(cell)) for cell in columns[at]), reverse=True)
    names |= dict.fromkeys([at for at in texts[1:] if all(map(direction_of, columns[at]))][:1], "type")
    names |= dict.fromkeys(
        [at for at in numbers if at not in money and len({*columns[at]}) == len(columns[at])][:1], "reference"
    )
    return names | dict.fromkeys(texts[:1], "description")


def _is_date(cell: object) -> bool:
    with suppress(ValueError):
        return bool(numeric_date(str(cell)) or read_when(str(cell), clock_24=True))
    return False
