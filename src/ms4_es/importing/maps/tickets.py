"""Gathers an export's rows into tickets, and its tickets into cases, in an order that does not depend on the file's."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any

from ms4_es.domain.dates import read_when
from ms4_es.domain.money import Cents
from ms4_es.domain.values import is_blank, natural, read_name
from ms4_es.domain.wording import counted, listed, quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.importing.files.amounts import read_signed
from ms4_es.importing.files.source import Row, Source
from ms4_es.importing.limits import refusal
from ms4_es.importing.maps.map_file import COLUMN, Take, TicketMap, code_of
from ms4_es.importing.maps.rows import RuleMatcher, TicketRow, fill_pattern, normalize_cell

SAY_WHICH = 'say in the map which to use, with take = "highest {Column}", "lowest {Column}", "first" or "last"'


@dataclass(slots=True, eq=False)
class Ticket:
    key: str
    case: str
    rows: list[TicketRow]  # earliest first

    @property
    def where(self) -> str:
        return self.rows[0].where

    @property
    def balance_rows(self) -> list[TicketRow]:
        """The latest rows that give a balance."""
        rows = [row for row in self.rows if row.balance is not None]
        best = max(((row.latest, -row.rank) for row in rows), default=None)
        return [row for row in rows if (row.latest, -row.rank) == best]

    @property
    def balance(self) -> Cents | None:
        return min((row.balance or 0 for row in self.balance_rows), default=None)


class TicketReader:
    """The faults of single rows go to the source."""

    def __init__(self, ticket_map: TicketMap, source: Source, matcher: RuleMatcher) -> None:
        self.map = ticket_map
        self.source = source
        self.matcher = matcher
        self.compared = {rule.when for rule in ticket_map.rules if rule.when and rule.equals}
        self.case_columns: list[str] = COLUMN.findall(ticket_map.case or "")
        lasting = (ticket_map.opening or ticket_map.rules[0]).columns("at", "premises", "respondent")
        self.identifying = sorted({*self.case_columns, *lasting})  # where there is no key
        self.groups: dict[str, tuple[tuple[str, ...], list[TicketRow]]] = {}  # by key: its parts, and its rows
        self.twins: list[list[Ticket]] = []  # with no key: the tickets that only a serial number tells apart

    def read(self) -> dict[str, list[Ticket]]:
        """Return the tickets of each case."""
        filled_in: dict[str, None] = {}
        for row in self.source.rows:
            filled_in |= dict.fromkeys(row.fields)
            self._add(row)
        self._check_columns(filled_in)
        if self.map.take:
            _rank([row for _, rows in self.groups.values() for row in rows], self.map.take)
        cases: dict[str, list[Ticket]] = {}
        for ticket in self._tickets():
            cases.setdefault(ticket.case, []).append(ticket)
        for tickets in cases.values():
            if len(tickets) > 1:
                tickets.sort(key=lambda ticket: (_row_order(ticket.rows[0])[:3], natural(ticket.key)))
        if self.twins:
            rows = f"{counted(sum(len(twins) - 1 for twins in self.twins), 'row')} (first: {self.twins[0][1].where})"
            self.source.note(f"nothing tells {rows} from another ticket, and each counts; if not, name a key")
        return {case: cases[case] for case in sorted(cases, key=natural)}

    def _check_columns(self, filled_in: dict[str, None]) -> None:
        if filled_in and not self.source.headings:  # JSON has no header to have checked
            for name, why in self.map.columns.required.items():
                if name not in filled_in:
                    raise refusal(name, f"no object has this key, and {why}; {suggestion(name, filled_in, most=30)}")
        if unused := [name for name in filled_in if name not in self.map.columns.kinds]:
            self.source.note(f"the map does not use {listed(unused)}")
        if not self.map.key and self.source.count:
            self.source.note(f"{self.map.name} names no key, so each row is a ticket of its own")

    def _add(self, given: Row) -> None:
        fields = given.fields
        cells = {name: normalize_cell(self.map, name, value) for name, value in fields.items() if not is_blank(value)}
        codes = {name: code_of(fields[name]) for name in self.compared if name in cells}
        row = TicketRow(given.where, self.source.count, cells, codes)
        column = " and ".join(self.map.key)
        try:
            parts = self._key(cells)
            key = "-".join(filter(None, parts))
            first_parts, rows = self.groups.get(key, (parts, []))
            if first_parts != parts:
                raise ValueError(f"other values give the same key, {quoted(key)}, in {rows[0].where}; change one")
            column = self.map.balance or ""
            row.balance = read_signed(cells[column]) if column in cells else None
        except ValueError as error:
            self.source.problems.append(Problem(given.where, column, str(error)))
            return
        rows.append(row)
        self.groups[key] = parts, rows

    def _key(self, cells: dict[str, Any]) -> tuple[str, ...]:
        if self.map.key:
            values = [cells.get(name, "") for name in self.map.key]
            parts = tuple(value.isoformat() if isinstance(value, date) else read_name(value) for value in values)
            if not any(parts):
                raise ValueError("it is empty; give the ticket's number, or remove the row")
            return parts
        # Ledgers hold these keys in ids, so the hash must never change.
        text = "\n".join(code_of(cells.get(name, "")) for name in self.identifying)
        return (f"R{sha256(text.encode(errors='replace')).hexdigest()[:10].upper()}",)

    def _tickets(self) -> Iterator[Ticket]:
        for key, (_, rows) in self.groups.items():
            if self.map.key and len(rows) > 1:
                originals = {row.content: row for row in sorted(rows, key=lambda row: row.rank)[::-1]}
                for row in rows:
                    row.copy = originals[row.content] is not row
            for row in rows:
                if not row.copy:
                    self.matcher.apply(row)
            if len(rows) > 1:
                rows.sort(key=_row_order)
            if self.map.key:
                yield from self._ticket(key, rows)
                continue
            twins = [ticket for number, row in enumerate(rows, 1) for ticket in self._ticket(f"{key}-{number}", [row])]
            self.twins += [twins] if len(twins) > 1 else []
            yield from twins

    def _ticket(self, key: str, rows: list[TicketRow]) -> Iterator[Ticket]:
        """Yield nothing if its rows don't settle its case."""
        try:
            ticket = Ticket(key, self._case(rows) if self.map.case else read_name(key), rows)
        except ValueError as error:
            self.source.problems.append(Problem(rows[0].where, " and ".join(self.case_columns), str(error)))
            return
        if len(rows) > 1 and len({row.balance for row in ticket.balance_rows}) > 1:
            places = listed(row.where for row in ticket.balance_rows[:8])
            self.source.notes.append(
                f"{places} give ticket {key} different balances on one day; the lowest was compared"
            )
        for row in rows:
            row.ticket = key
        yield ticket

    def _case(self, rows: list[TicketRow]) -> str:
        filled = ((row, fill_pattern(self.map.case or "", row.cells)) for row in rows)
        named = sorted(
            ((row, read_name(case)) for row, case in filled if case is not None), key=lambda pair: pair[0].rank
        )
        if not named:
            raise ValueError("it is empty, and the map makes the case's id from it; fill it in")
        first, case = named[0]
        for row, other in named:
            if other != case and row.rank == first.rank:
                cause = f"{first.where} puts the ticket in case {quoted(case)}, and {row.where} in {quoted(other)}"
                raise ValueError(f"{cause}; add this column to the key, or {SAY_WHICH}")
        return case


def _row_order(row: TicketRow) -> tuple[Any, ...]:
    """Sort by time, then by the map's `take`, then by the respondent's name, and last by content."""
    start = min((fact.moment for fact in row.facts if fact.moment != datetime.min), default=datetime.max)
    names = [str(fact.values["respondent"]).casefold() for fact in row.facts if "respondent" in fact.values]
    return start, row.rank, names, row.latest, row.content


def _rank(rows: list[TicketRow], take: Take) -> None:
    """Number the rows from the most preferred. A row whose cell is empty comes last."""
    if take.column is None:
        values: dict[TicketRow, Any] = {row: row.position for row in rows}
    else:
        values = {row: _comparable(row.cells[take.column]) for row in rows if take.column in row.cells}
    ranks = {value: rank for rank, value in enumerate(sorted({*values.values()}, reverse=take.highest))}
    for row in rows:
        row.rank = ranks[values[row]] if row in values else len(ranks)


def _comparable(cell: object) -> tuple[int, Any]:
    with suppress(ArithmeticError):
        if (number := Decimal(str(cell))).is_finite():
            return 0, number
    with suppress(ValueError):
        return 0, Decimal(read_signed(cell)) / 100
    with suppress(ValueError):
        return 1, read_when(cell, clock_24=True).isoformat()
    return 2, natural(code_of(cell))
