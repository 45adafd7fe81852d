"""Gathers an export's rows into tickets, and its tickets into cases."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from typing import Any

from ms4_es.domain.money import Cents
from ms4_es.domain.values import is_blank, read_name
from ms4_es.domain.wording import counted, listed, quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.importing.files.amounts import read_signed
from ms4_es.importing.files.source import Row, Source
from ms4_es.importing.limits import refusal
from ms4_es.importing.maps.map_file import COLUMN, TicketMap, code_of
from ms4_es.importing.maps.patterns import filled, plain


@dataclass(slots=True, eq=False)
class TicketRow:
    where: str
    ticket: "Ticket"
    cells: dict[str, Any]  # with the map's values in place of the source's codes
    codes: dict[str, str]  # as the source wrote them, in the columns that `equals` looks at
    balance: Cents | None = None
    copy: bool = False  # an earlier row of its ticket is the same
    used: bool = False  # it gives a fact
    day: date = date.min  # the latest that it states

    @property
    def content(self) -> Hashable:
        return self.ticket.key, frozenset((name, str(value)) for name, value in self.cells.items())


@dataclass(slots=True, eq=False)
class Ticket:
    key: str
    case: str
    parts: tuple[str, ...]  # of the key
    rows: list[TicketRow] = field(default_factory=list)

    @property
    def where(self) -> str:
        return self.rows[0].where

    @property
    def balance(self) -> Cents | None:
        """By the latest of its rows that gives one."""
        giving = [row for row in self.rows if row.balance is not None]
        return max(giving, key=lambda row: row.day).balance if giving else None


def read_tickets(ticket_map: TicketMap, source: Source) -> dict[str, list[Ticket]]:
    """By case. The faults of single rows go to the source."""
    reader = _Reader(ticket_map, source)
    present = dict.fromkeys(source.headings)
    filled_in: dict[str, None] = {}
    for row in source.rows:
        filled_in |= dict.fromkeys(row.fields)
        reader.add(row)
    if filled_in and not present:  # JSON has no header to have checked
        for name, why in ticket_map.columns.required.items():
            if name not in filled_in:
                raise refusal(name, f"no object has this key, and {why}; {suggestion(name, filled_in, most=30)}")
    if unused := [name for name in filled_in if name not in ticket_map.columns.kinds]:
        source.note(f"the map does not use {listed(unused)}")
    if not ticket_map.key and source.count:
        source.note(f"{ticket_map.name} names no key, so each row is a ticket of its own")
    if reader.twins:
        alike = f"{counted(len(reader.twins), 'row')} (first: {reader.twins[0]})"
        source.note(f"only their order tells {alike} from an earlier one, and each counts; if not, name a key")
    cases: dict[str, list[Ticket]] = {}
    for ticket in reader.tickets.values():
        cases.setdefault(ticket.case, []).append(ticket)
    return cases


class _Reader:
    def __init__(self, ticket_map: TicketMap, source: Source) -> None:
        self.map = ticket_map
        self.source = source
        self.tickets: dict[str, Ticket] = {}
        self.compared = {recipe.when for recipe in ticket_map.recipes if recipe.when and recipe.equals}
        self.case_columns: list[str] = COLUMN.findall(ticket_map.case or "")
        lasting = (ticket_map.opening or ticket_map.recipes[0]).columns("at", "premises", "respondent")
        self.identifying = sorted({*self.case_columns, *lasting})  # where there is no key
        self.seen: Counter[str] = Counter()
        self.twins: list[str] = []
        self.contents: set[Hashable] = set()  # of the tickets with several rows

    def add(self, given: Row) -> None:
        cells = {name: plain(self.map, name, value) for name, value in given.fields.items() if not is_blank(value)}
        codes = {name: code_of(given.fields[name]) for name in self.compared if name in cells}
        column = " and ".join(self.map.key)
        try:
            parts = self._key(given.where, cells)
            key = "-".join(filter(None, parts))
            if (ticket := self.tickets.get(key)) is None:
                column = " and ".join(self.case_columns)
                if (case := key if self.map.case is None else filled(self.map.case, cells)) is None:
                    raise ValueError("it is empty, and the map makes the case's id from it; fill it in")
                ticket = Ticket(key, read_name(case), parts)
            elif ticket.parts != parts:
                raise ValueError(f"other values give the same key, {quoted(key)}, in {ticket.where}; change one")
            row, column = TicketRow(given.where, ticket, cells, codes), self.map.balance or ""
            self._read_balance(row)
        except ValueError as error:
            self.source.problems.append(Problem(given.where, column, str(error)))
            return
        if ticket.rows:
            self.contents.add(ticket.rows[0].content)
            row.copy = row.content in self.contents
            self.contents.add(row.content)
        self.tickets[key] = ticket
        ticket.rows.append(row)

    def _key(self, where: str, cells: dict[str, Any]) -> tuple[str, ...]:
        if self.map.key:
            values = [cells.get(name, "") for name in self.map.key]
            parts = tuple(value.isoformat() if isinstance(value, date) else read_name(value) for value in values)
            if not any(parts):
                raise ValueError("it is empty; give the ticket's number, or remove the row")
            return parts
        # Ledgers hold these keys in ids, so the hash must never change.
        said = "\n".join(code_of(cells.get(name, "")) for name in self.identifying)
        digest = sha256(said.encode(errors="replace")).hexdigest()[:10].upper()
        self.seen[digest] += 1
        self.twins += [where] if self.seen[digest] > 1 else []
        return f"R{digest}", str(self.seen[digest])

    def _read_balance(self, row: TicketRow) -> None:
        if self.map.balance in row.cells:
            try:
                row.balance = read_signed(row.cells[self.map.balance])
            except ValueError as error:
                if not row.ticket.rows:
                    raise
                self.source.note(f"{row.where}: {self.map.balance}: {error}; it was not used")
