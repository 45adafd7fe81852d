"""Makes the facts that a row gives, and keeps count of the rules and values that gave none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from ms4_es.domain.catalog import fields_of
from ms4_es.domain.values import read_value
from ms4_es.domain.wording import counted, listed, quoted
from ms4_es.importing.files.source import fact_columns
from ms4_es.importing.maps.map_file import COLUMN, Recipe, TicketMap, code_of
from ms4_es.importing.maps.patterns import filled
from ms4_es.importing.maps.tickets import TicketRow

_NO = re.compile(r"[$0. ]*|no?|false")
_MOST_NAMED = 8


@dataclass(slots=True, eq=False)
class Given:
    """A fact that one row gives."""

    row: TicketRow
    recipe: Recipe
    values: dict[str, Any]  # each as it was read, or as it was written if it can't be
    estimated: tuple[str, ...]
    patterns: dict[str, str]  # that gave them
    faulty: bool = False
    further: bool = False  # it takes more than a ticket's first row, or `equals` with the source's own code

    @property
    def day(self) -> date:
        at = self.values.get("at")
        return date(at.year, at.month, at.day) if isinstance(at, date) else date.min

    def column(self, name: str) -> str:
        """The source's name for a field."""
        pattern = self.patterns.get(name) or next(iter(self.recipe.fields.get(name, [])), "")
        return " and ".join(COLUMN.findall(pattern))


@dataclass(frozen=True, slots=True)
class Unmatched:
    """A value, in a column that `equals` looks at, for which the map has no fact."""

    column: str
    value: str
    rows: int


class Recipes:
    def __init__(self, ticket_map: TicketMap) -> None:
        self.map = ticket_map
        self.meanings = {name: {*map(code_of, table.values())} for name, table in ticket_map.values.items()}
        self.met: defaultdict[str, set[str]] = defaultdict(set)  # by rule, the values of `equals` that rows had
        self.missed: Counter[tuple[str, str]] = Counter()
        self.half_filled: dict[tuple[str, str], list[str]] = {}
        self.barren: list[str] = []

    def facts_of(self, row: TicketRow) -> list[Given]:
        """Also dates the row."""
        facts = []
        for recipe in self.map.recipes:
            if (code := self._match(recipe, row)) is not None:
                self.met[recipe.key].add(code)
                facts.append(given := self._fill(recipe, row))
                by_code = bool(recipe.equals) and code != code_of(row.cells.get(recipe.when or "", ""))
                given.further = by_code or row is not row.ticket.rows[0]
        matched = {fact.recipe.when for fact in facts}
        self.missed.update((name, code) for name, code in row.codes.items() if name not in matched)
        self.barren += [] if facts else [row.where]
        row.day = max((fact.day for fact in facts if "at" not in fact.estimated), default=date.min)
        return facts

    def unmatched(self) -> tuple[Unmatched, ...]:
        return tuple(Unmatched(column, code, count) for (column, code), count in self.missed.most_common())

    def notes(self) -> Iterator[str]:
        for recipe in self.map.recipes:
            rule, when = f"{recipe.key} ({recipe.name})", recipe.when
            others = [quoted(unmatched.value) for unmatched in self.unmatched() if unmatched.column == when]
            hint = f"; no fact is made of {listed(others[:_MOST_NAMED], 'or')} there" if others else ""
            unmet = listed(map(quoted, sorted(recipe.equals - self.met[recipe.key])), "or")
            if when and not self.met[recipe.key]:
                cause = f"{when} is never {unmet}{hint}" if recipe.equals else f"{when} is always empty, zero or no"
                yield f"{rule} matches no row: {cause}"
            elif others and recipe.equals - self.met[recipe.key]:
                yield f"{rule}: {when} is never {unmet}{hint}"
        for name in self.map.idle_values:
            yield f"[values.{name}] has no effect, since no fact uses that column"
        for (key, name), places in self.half_filled.items():
            rows = f"{counted(len(places), 'row')} (first: {places[0]})"
            yield f"{key}.{name} was left out in {rows} where one of its columns is empty; give it a list of choices"
        if self.barren:
            yield f"no fact is made of {counted(len(self.barren), 'row')}: {listed(self.barren[:_MOST_NAMED])}" + (
                ", among others" if len(self.barren) > _MOST_NAMED else ""
            )

    def _match(self, recipe: Recipe, row: TicketRow) -> str | None:
        """The value by which a rule holds for a row. `equals` may name a code of the source, or what it stands for."""
        if recipe.when is None:
            return ""
        meaning = code_of(row.cells.get(recipe.when, ""))
        if not recipe.equals:
            return None if _NO.fullmatch(meaning) else ""
        if meaning in recipe.equals:
            return meaning
        code = row.codes.get(recipe.when)
        return code if code in recipe.equals and code not in self.meanings.get(recipe.when, ()) else None

    def _fill(self, recipe: Recipe, row: TicketRow) -> Given:
        given, specs = Given(row, recipe, {}, (), {}), fields_of(recipe.kind)
        for name, patterns in recipe.fields.items():
            is_date = fact_columns().kinds[name] == "when"
            for position, pattern in enumerate(patterns):
                if (value := filled(pattern, row.cells, is_date=is_date)) is not None:
                    given.values[name], given.patterns[name] = value, pattern
                    given.estimated += (name,) if name in recipe.estimated or (is_date and position) else ()
                    try:
                        given.values[name] = read_value(specs[name], value)
                    except ValueError:  # recording reports it, among the file's other faults
                        given.faulty = True
                    break
            else:
                given.faulty = given.faulty or specs[name].required
                if not specs[name].required and any(column in row.cells for column in recipe.columns(name)):
                    self.half_filled.setdefault((recipe.key, name), []).append(row.where)
        return given
