"""Turns an export with one row a ticket into facts, as a map directs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from ms4_es.application.recording.submission import Submission
from ms4_es.domain.dates import read_when
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.values import Unreadable, is_blank, read_money, read_name
from ms4_es.domain.wording import listed, suggestion
from ms4_es.errors import Problem
from ms4_es.intake.files.source import Row, Source, fact_columns
from ms4_es.intake.limits import refusal
from ms4_es.intake.maps.map_file import COLUMN, DAY_AND_TIME, Recipe, TicketMap, code_of

_NEGATIVE = re.compile(r"\$? ?\((.+)\)|(\$? ?)-(.+)|(.+)-")
_NOTHING = re.compile(r"\$? *-")  # zero, in Excel's accounting format
_MILITARY = re.compile(r"([0-9]{1,2})([0-5][0-9])")
_PART_OF_A_DAY = re.compile(r"0?\.[0-9]{1,20}")


@dataclass(frozen=True, slots=True)
class Repeat:
    """A row for a ticket that an earlier row gave. It adds nothing."""

    where: str
    ticket: str
    first: str  # the row that was used
    differs: tuple[str, ...]  # the columns in which the two disagree


@dataclass(frozen=True, slots=True)
class Ticket:
    key: str
    row: Row
    case: str
    balance: Cents | None


@dataclass
class Tickets:
    map: TicketMap
    source: Source
    by_key: dict[str, Ticket] = field(default_factory=dict)
    repeats: list[Repeat] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)
    _origins: dict[str, tuple[str, Recipe, dict[str, str]]] = field(default_factory=dict)

    def read(self) -> None:
        rows = [*self.source.rows]
        present = dict.fromkeys(name for row in rows for name in row.fields)
        if present and not (self.source.separator or self.source.letters):  # JSON has no header to have checked
            for name, why in self.map.columns.required.items():
                if name not in present:
                    raise refusal(name, f"no object has this key, and {why}; {suggestion(name, present, most=30)}")
        if unused := [name for name in present if name not in self.map.columns.kinds]:
            self.source.notes.append(f"the map does not use {listed(unused)}")
        for row in rows:
            self._add(Row(row.where, {k: self._plain(k, v) for k, v in row.fields.items() if not is_blank(v)}))

    def blame(self, problem: Problem) -> Problem:
        """Lays a fact's fault to the source's column, or to the map if the value is fixed there."""
        if problem.where not in self._origins:
            return problem
        where, recipe, patterns = self._origins[problem.where]
        pattern = patterns.get(problem.field) or next(iter(recipe.fields.get(problem.field, [])), "")
        if columns := COLUMN.findall(self.map.case if problem.field == "case" else pattern):
            return Problem(where, " and ".join(columns), problem.message)
        if problem.field in ("town", "premises"):
            return Problem(self.map.name, f"{recipe.key}.{problem.field}", problem.message)
        return problem

    def _plain(self, column: str, value: Any) -> Any:
        """One spelling for each value, so that a repeated row is known whatever its form."""
        value = self.map.values.get(column, {}).get(code_of(value), value)
        kind = self.map.columns.kinds.get(column)
        with suppress(ValueError):  # the fact that uses it reports the fault
            if kind == "money":
                return "0.00" if _NOTHING.fullmatch(str(value)) else read_money(value, may_be_zero=True)
            if kind == "when":
                return read_when(value)
        if kind == "time":
            return _time_of_day(value)
        return value.strip() if isinstance(value, str) else value

    def _add(self, row: Row) -> None:
        column = self.map.key
        try:
            if column not in row.fields:
                raise ValueError("it is empty; give the ticket's number, or remove the row")
            key = read_name(row.fields[column])
            if first := self.by_key.get(key):
                theirs = first.row.fields
                differs = (name for name in theirs | row.fields if str(theirs.get(name)) != str(row.fields.get(name)))
                self.repeats.append(Repeat(row.where, key, first.row.where, tuple(differs)))
                return
            column = " and ".join(COLUMN.findall(self.map.case))
            if (filled := _filled(self.map.case, row.fields)) is None:
                raise ValueError("it is empty, and the map makes the case's id from it; fill it in")
            case, column = read_name(filled), self.map.balance or ""
            self.by_key[key] = Ticket(key, row, case, _balance(row.fields.get(column)))
        except ValueError as error:
            self.source.problems.append(Problem(row.where, column, str(error)))
        else:
            self.submissions += self._facts(self.by_key[key])

    def _facts(self, ticket: Ticket) -> Iterator[Submission]:
        cells = ticket.row.fields
        for recipe in self.map.recipes:
            if not _applies(recipe, cells):
                continue
            id = "/".join([*dict.fromkeys([ticket.case, ticket.key]), recipe.name])
            fact: dict[str, object] = {"type": recipe.type, "case": ticket.case, "id": id}
            estimated, used = [], {}
            for name, patterns in recipe.fields.items():
                is_date = fact_columns().kinds[name] == "when"
                for position, pattern in enumerate(patterns):
                    if (value := _filled(pattern, cells, is_date=is_date)) is not None:
                        fact[name], used[name] = value, pattern
                        estimated += [name] if name in recipe.estimated or (is_date and position) else []
                        break
            where = f"{ticket.row.where} ({recipe.name})"
            self._origins[where] = ticket.row.where, recipe, used
            yield Submission(fact, where, tuple(estimated))


def _applies(recipe: Recipe, cells: dict[str, Any]) -> bool:
    if recipe.when is None:
        return True
    value = cells.get(recipe.when, "")
    if recipe.equals:
        return code_of(value) in recipe.equals
    return not re.fullmatch(r"[$0. ]*|no?|false", code_of(value))


def _filled(pattern: str, cells: dict[str, Any], *, is_date: bool = False) -> object:
    """None if a column that the pattern names is empty."""
    values = {name: cells.get(name) for name in COLUMN.findall(pattern)}
    for value in values.values():
        if value is None or type(value) is Unreadable:
            return value
    if whole := COLUMN.fullmatch(pattern):
        return values[whole[1]] if is_date or not isinstance(values[whole[1]], date) else str(values[whole[1]])
    if is_date and (parts := DAY_AND_TIME.fullmatch(pattern)) and isinstance(day := values[parts[1]], datetime):
        values[parts[1]] = day.date()
    return COLUMN.sub(lambda found: str(values[found[1]]), pattern)


def _time_of_day(value: object) -> object:
    if isinstance(value, datetime):
        return value.time()
    if _PART_OF_A_DAY.fullmatch(text := str(value).strip()):
        return (datetime.combine(date.min, time()) + timedelta(seconds=round(float(text) * 86_400))).time()
    found = _MILITARY.fullmatch(text)
    return f"{found[1]}:{found[2]}" if found else value


def _balance(value: object) -> Cents | None:
    """A credit may be written -25.00, (25.00) or 25.00-."""
    if value is None:
        return None
    if found := _NEGATIVE.fullmatch(read_name(value)):
        return -cents(read_money("".join(filter(None, found.groups())), may_be_zero=True))
    return cents(read_money(value, may_be_zero=True))
