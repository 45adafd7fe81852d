"""Reads the cells of an export's row, and makes the facts that the map's rules give for it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from ms4_es.domain.catalog import fields_of
from ms4_es.domain.dates import read_when
from ms4_es.domain.events import CitationIssued
from ms4_es.domain.money import Cents
from ms4_es.domain.values import Unreadable, read_money, read_value
from ms4_es.domain.wording import counted, listed, quoted
from ms4_es.importing.files.file_conventions import Time24
from ms4_es.importing.files.source import fact_columns
from ms4_es.importing.maps.map_file import COLUMN, DAY_AND_TIME, Rule, TicketMap, code_of

_NO = re.compile(r"[$0. ]*|no?|false")
_MOST_NAMED = 8
_NOTHING = re.compile(r"\$? *-")  # zero, in Excel's accounting format
_MILITARY = re.compile(r"([0-9]{1,2})([0-5][0-9])")
_PART_OF_A_DAY = re.compile(r"0?\.[0-9]{1,20}")


@dataclass(slots=True, eq=False)
class TicketRow:
    where: str
    position: int  # in the file
    cells: dict[str, Any]  # with the map's values in place of the source's codes
    codes: dict[str, str]  # as the source wrote them, in the columns that `equals` looks at
    balance: Cents | None = None
    ticket: str = ""  # its key
    facts: list["RowFact"] = field(default_factory=list)
    latest: datetime = datetime.min  # the latest time that its facts state
    rank: int = 0  # by the map's `take`; the lowest is preferred
    copy: bool = False  # another row of its ticket is the same
    used: bool = False  # it gives a fact

    @property
    def day(self) -> date:
        return self.latest.date()

    @property
    def content(self) -> tuple[tuple[str, str], ...]:
        return tuple(sorted((name, str(value)) for name, value in self.cells.items()))


@dataclass(slots=True, eq=False)
class RowFact:
    """A fact that one row gives."""

    row: TicketRow
    rule: Rule
    values: dict[str, Any]  # each as it was read, or as it was written if it can't be
    estimated: tuple[str, ...]
    patterns: dict[str, str]  # the pattern that gave each value
    incomplete: bool = False  # a required field is empty
    unreadable: bool = False

    @property
    def faulty(self) -> bool:
        return self.incomplete or self.unreadable

    @property
    def moment(self) -> datetime:
        """Its time as written, for sorting."""
        at = self.values.get("at")
        if isinstance(at, datetime):
            return at.replace(tzinfo=None) if at.tzinfo else at
        return datetime.combine(at, time()) if isinstance(at, date) else datetime.min

    def column(self, name: str) -> str:
        """The source's name for a field."""
        pattern = self.patterns.get(name) or next(iter(self.rule.fields.get(name, [])), "")
        return " and ".join(COLUMN.findall(pattern))


@dataclass(frozen=True, slots=True)
class Unmatched:
    """A value, in a column that `equals` looks at, for which the map has no fact."""

    column: str
    value: str
    rows: int


class RuleMatcher:
    def __init__(self, ticket_map: TicketMap) -> None:
        self.map = ticket_map
        self.meanings = {name: {*map(code_of, table.values())} for name, table in ticket_map.values.items()}
        self.met: defaultdict[str, set[str]] = defaultdict(set)  # by rule, the values of `equals` that rows had
        self.missed: Counter[tuple[str, str]] = Counter()
        self.partly_filled: dict[tuple[str, str], list[str]] = {}
        self.without_facts: list[str] = []
        self.without_amount: list[str] = []

    def apply(self, row: TicketRow) -> None:
        """Give a row its facts, and its latest time."""
        facts = row.facts
        for rule in self.map.rules:
            if (code := self._match(rule, row)) is not None:
                self.met[rule.key].add(code)
                facts.append(self._fill(rule, row))
        matched = {fact.rule.when for fact in facts}
        self.missed.update((name, code) for name, code in row.codes.items() if name not in matched)
        self.without_facts += [] if facts else [row.where]
        row.latest = max((fact.moment for fact in facts if "at" not in fact.estimated), default=datetime.min)
        self.without_amount += [
            row.where for fact in facts if fact.rule.kind is CitationIssued and "amount" not in fact.values
        ]

    def unmatched(self) -> tuple[Unmatched, ...]:
        return tuple(
            Unmatched(column, code, count)
            for (column, code), count in sorted(self.missed.items(), key=lambda item: (-item[1], item[0]))
        )

    def notes(self) -> Iterator[str]:
        for rule in self.map.rules:
            label, when = f"{rule.key} ({rule.name})", rule.when
            others = [quoted(unmatched.value) for unmatched in self.unmatched() if unmatched.column == when]
            hint = f"; no fact is made of {listed(others[:_MOST_NAMED], 'or')} there" if others else ""
            unmet = listed(map(quoted, sorted(rule.equals - self.met[rule.key])), "or")
            if when and not self.met[rule.key]:
                cause = f"{when} is never {unmet}{hint}" if rule.equals else f"{when} is always empty, zero or no"
                yield f"{label} matches no row: {cause}"
            elif others and rule.equals - self.met[rule.key]:
                yield f"{label}: {when} is never {unmet}{hint}"
        for name in self.map.unused_values:
            yield f"[values.{name}] has no effect, since no fact uses that column"
        for (key, name), places in self.partly_filled.items():
            rows = f"{counted(len(places), 'row')} (first: {places[0]})"
            yield f"{key}.{name} was left out in {rows} where one of its columns is empty; give it a list of choices"
        if places := self.without_amount:
            rows = f"{counted(len(places), 'row')} (first: {places[0]})"
            yield f"the citation has no amount in {rows}, so the town's rules set its fine"
        if places := self.without_facts:
            more = ", among others" if len(places) > _MOST_NAMED else ""
            yield f"no fact is made of {counted(len(places), 'row')}: {listed(places[:_MOST_NAMED])}{more}"

    def _match(self, rule: Rule, row: TicketRow) -> str | None:
        """The value by which a rule holds for a row. `equals` may name a code of the source, or what it stands for."""
        if rule.when is None:
            return ""
        meaning = code_of(row.cells.get(rule.when, ""))
        if not rule.equals:
            return None if _NO.fullmatch(meaning) else ""
        if meaning in rule.equals:
            return meaning
        code = row.codes.get(rule.when)
        return code if code in rule.equals and code not in self.meanings.get(rule.when, ()) else None

    def _fill(self, rule: Rule, row: TicketRow) -> RowFact:
        fact, specs = RowFact(row, rule, {}, (), {}), fields_of(rule.kind)
        for name, patterns in rule.fields.items():
            is_date = fact_columns().kinds[name] == "when"
            for position, pattern in enumerate(patterns):
                if (value := fill_pattern(pattern, row.cells, is_date=is_date)) is not None:
                    fact.values[name], fact.patterns[name] = value, pattern
                    fact.estimated += (name,) if name in rule.estimated or (is_date and position) else ()
                    try:
                        fact.values[name] = read_value(specs[name], value)
                    except ValueError:  # recording reports it, among the file's other faults
                        fact.unreadable = True
                    break
            else:
                fact.incomplete = fact.incomplete or specs[name].required
                if not specs[name].required and any(column in row.cells for column in rule.columns(name)):
                    self.partly_filled.setdefault((rule.key, name), []).append(row.where)
        return fact


def normalize_cell(ticket_map: TicketMap, column: str, value: Any) -> Any:
    """One spelling for each value, so that a repeated row is known whatever its form."""
    if column in ticket_map.values:
        value = ticket_map.values[column].get(code_of(value), value)
    kind = ticket_map.columns.kinds.get(column)
    with suppress(ValueError):  # the fact that uses it reports the fault
        if kind == "money":
            return "0.00" if _NOTHING.fullmatch(str(value)) else read_money(value, may_be_zero=True)
        if kind == "when":
            return read_when(value)
    if kind == "time":
        return _time_of_day(value)
    return value.strip() if isinstance(value, str) else value


def fill_pattern(pattern: str, cells: dict[str, Any], *, is_date: bool = False) -> object:
    """None if a column that the pattern names is empty."""
    values = {name: cells.get(name) for name in COLUMN.findall(pattern)}
    for value in values.values():
        if value is None or type(value) is Unreadable:
            return value
    if whole := COLUMN.fullmatch(pattern):
        return values[whole[1]] if is_date or not isinstance(values[whole[1]], date) else str(values[whole[1]])
    if is_date and (parts := DAY_AND_TIME.fullmatch(pattern)) and isinstance(day := values[parts[1]], datetime):
        values[parts[1]] = day.date()
    if is_date:
        values |= {name: f"0{value}" for name, value in values.items() if type(value) is Time24 and value[1] == ":"}
    return COLUMN.sub(lambda found: str(values[found[1]]), pattern)


def _time_of_day(value: object) -> object:
    if isinstance(value, datetime):
        return value.time()
    if _PART_OF_A_DAY.fullmatch(text := str(value).strip()):
        return (datetime.combine(date.min, time()) + timedelta(seconds=round(float(text) * 86_400))).time()
    found = _MILITARY.fullmatch(text)
    return Time24(f"{found[1]}:{found[2]}") if found else value
