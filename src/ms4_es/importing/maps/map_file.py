"""Reads a map, which says how each row of another system's export becomes facts. Every error names its key."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from ms4_es.domain.catalog import FieldSpec, fact_type, fields_of
from ms4_es.domain.dates import read_when
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.toml_text import read_toml
from ms4_es.domain.values import read_value
from ms4_es.domain.wording import normalized, quoted, suggestion
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.importing import limits
from ms4_es.importing.files.file_conventions import check_format
from ms4_es.importing.files.source import Columns, fact_columns
from ms4_es.importing.files.text import read_text_file

COLUMN = re.compile(r"\{([^{}]+)\}")
DAY_AND_TIME = re.compile(r"\{([^{}]+)\} (?:\{([^{}]+)\}|[^{}]+)")
_KEYS = ("key", "case", "balance", "as_of", "respondents_split_on", "take", "fact", "values", "formats")
_TAKE = re.compile(r"(first|last)|(highest|lowest) \{([^{}]+)\}")
_FACT_KEYS = ("type", "name", "when", "equals", "estimated", "per")


@dataclass(frozen=True)
class Rule:
    """One [[fact]] of a map."""

    key: str  # its place in the map
    name: str
    kind: type[Event]
    when: str | None
    equals: frozenset[str]
    estimated: tuple[str, ...]
    per: str | None  # row or ticket; None for one fact at each time that a ticket's rows give
    fields: dict[str, list[str]]  # each field's patterns, of which the first that can be filled is used

    def columns(self, *names: str) -> list[str]:
        """The columns that the fields with these names use."""
        patterns = (pattern for name in names for pattern in self.fields.get(name, ()))
        return [*dict.fromkeys(column for pattern in patterns for column in COLUMN.findall(pattern))]


class Take(NamedTuple):
    """Which of two rows to use, where they disagree and their dates don't show which is later."""

    column: str | None  # None for their order in the file
    highest: bool


@dataclass(frozen=True)
class TicketMap:
    name: str
    key: tuple[str, ...]
    case: str | None  # None for the ticket's key
    balance: str | None
    as_of: When | None
    separator: str | None  # between the respondents in one cell
    take: Take | None
    rules: list[Rule]
    values: dict[str, dict[str, str]]  # by column, what each of the source's codes stands for
    columns: Columns
    unused_values: list[str]  # the columns that have a table of values, and no other use

    @property
    def opening(self) -> Rule | None:
        """The [[fact]] by which a ticket is known in the ledger."""
        openings = [rule for rule in self.rules if issubclass(rule.kind, Opening)]
        return next(iter([opening for opening in openings if opening.when is None] or openings), None)


def read_map(path: Path) -> TicketMap:
    text = read_text_file(path, limits.MAP_BYTES)
    try:
        data = read_toml(text.replace("\xa0", " "), parse_float=str)
        repr(data)  # refuses a whole number of thousands of digits
    except ValueError as error:
        raise limits.refusal(path.name, f"the map is not valid TOML: {error}") from None
    reader = _Reader(path.name)
    result = reader.read(data)
    if reader.problems:
        raise Refused(dict.fromkeys(reader.problems))
    return result


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.problems: list[Problem] = []
        self.spellings: dict[str, str] = {}
        self.kinds: dict[str, str] = {}
        self.users: dict[str, str] = {}

    def fault(self, key: str, message: str) -> None:
        self.problems.append(Problem(self.name, key, message))

    def read(self, data: dict[str, Any]) -> TicketMap:
        self.check_keys(data, _KEYS, "")
        names = _listed(data.get("key", []))
        # A single key names the ticket as it is written. One of several may be a date, and be read as one.
        key = [self.column(names[0], "key", "id")] if len(names) == 1 else []
        case = self.pattern(data["case"], "case", "id") if key and "case" in data else None
        balance = self.column(data["balance"], "balance", "money") if "balance" in data else None
        tables = data.get("fact")
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            self.fault("fact", "add a [[fact]] table, in double brackets, for each fact that a row gives")
            tables = []
        rules = [rule for number, table in enumerate(tables, 1) if (rule := self.rule(table, f"fact[{number}]"))]
        if not key:
            key = [*dict.fromkeys(self.column(name, "key", "id") for name in names)]
            case = self.pattern(data["case"], "case", "id") if "case" in data else None
        named: dict[str, Rule] = {}
        for rule in rules:
            if named.setdefault(rule.name, rule) is not rule:
                self.fault(f"{rule.key}.name", f"{named[rule.name].key} is also {rule.name}; give each its own name")
        separator = data.get("respondents_split_on")
        if separator is not None and not (isinstance(separator, str) and separator.strip()):
            self.fault("respondents_split_on", 'give the mark between two names, in quotes, such as "|"')
        take = self.take(data["take"]) if "take" in data else None
        formats = self.formats(data.get("formats", {}))
        used = {*self.users}
        as_of, values = None, self.values(data.get("values", {}))
        try:
            as_of = read_when(data["as_of"]) if "as_of" in data else None
        except ValueError as error:
            self.fault("as_of", str(error))
        required = {name: f"{self.name} uses it in {user}" for name, user in self.users.items()}
        columns = Columns(self.kinds, required, closed=False, formats=formats)
        unused = [name for name in values if name not in used]
        if not required and not self.problems:
            self.fault("fact", 'the map uses no column; write one in braces, as in at = "{Date}"')
        return TicketMap(self.name, tuple(key), case, balance, as_of, separator, take, rules, values, columns, unused)

    def check_keys(self, table: dict[str, Any], known: Iterable[str], prefix: str) -> None:
        for key in table:
            if key not in known:
                self.fault(prefix + key[:60], f"there is no such key here; {suggestion(key, known, most=25)}")

    def column(self, name: object, key: str, kind: str = "text") -> str:
        """Notes that a column is needed, and returns the one spelling by which the map knows it."""
        if not isinstance(name, str) or not normalized(name) or len(name) > 200:
            self.fault(key, "give a column's name, in quotes")
            return "?"
        spelling = self.spellings.setdefault(normalized(name), name.strip("{} "))
        self.users.setdefault(spelling, key)
        if self.kinds.get(spelling, "text") == "text":
            self.kinds[spelling] = kind
        return spelling

    def pattern(self, value: object, key: str, kind: str) -> str:
        if not isinstance(value, str | int | date) or not str(value).strip():
            self.fault(key, 'give text in quotes, such as "hand" or "{Column}"')
            return "{?}"
        text = str(value).strip()
        if {"{", "}"} & {*COLUMN.sub("", text)}:
            self.fault(key, f"{quoted(text)} has a stray brace; write a column as {{Column}}")
            return "{?}"
        kinds = iter([kind] if COLUMN.fullmatch(text) or kind == "id" else [])
        if kind == "when" and DAY_AND_TIME.fullmatch(text):
            kinds = iter(["when", "time"])
        return COLUMN.sub(lambda found: f"{{{self.column(found[1], key, next(kinds, 'text'))}}}", text)

    def rule(self, table: dict[str, Any], key: str) -> Rule | None:
        try:
            if "type" not in table:
                raise ValueError("it is missing; name the kind of fact, such as CitationIssued")
            kind = fact_type(table["type"])
        except ValueError as error:
            self.fault(f"{key}.type", str(error))
            return None
        specs = fields_of(kind)
        self.check_keys(table, [*_FACT_KEYS, *specs], f"{key}.")
        for name, spec in specs.items():
            if spec.required and name not in table:
                self.fault(f"{key}.{name}", f"{kind.__name__} needs it; give a value or a {{Column}}")
        fields = {name: self.field(table[name], f"{key}.{name}", specs[name]) for name in table if name in specs}
        estimated = tuple(map(str, _listed(table.get("estimated", []))))
        for name in estimated:
            if name not in fields:
                self.fault(f"{key}.estimated", f"this fact sets no {quoted(name)}; {suggestion(name, fields)}")
        when = self.column(table["when"], f"{key}.when") if "when" in table else None
        if "equals" in table and when is None:
            self.fault(f"{key}.equals", "it needs `when`, to name the column that is compared")
        equals = frozenset(code_of(code) for code in _listed(table.get("equals", [])))
        if (per := table.get("per")) not in (None, "row", "ticket"):
            self.fault(f"{key}.per", 'give "row" or "ticket", or leave it out for one fact at each time')
        name = str(table.get("name", kind.__name__))
        if "name" in specs:  # the fact's own field
            name = "-".join([kind.__name__, *fields.get("party", [])[:1]])
        return Rule(key, name, kind, when, equals, estimated, per, fields)

    def field(self, value: object, key: str, spec: FieldSpec) -> list[str]:
        patterns = [self.pattern(item, key, fact_columns().kinds[spec.name]) for item in _listed(value)]
        for position, pattern in enumerate(patterns, 1):
            try:
                if not COLUMN.search(pattern):
                    read_value(spec, pattern)
                    if position < len(patterns):
                        raise ValueError("a list gives choices, so a fixed value can only be last; write 1, 2 as text")
            except ValueError as error:
                self.fault(key, str(error))
        if not patterns:
            self.fault(key, "the list is empty; give a value, or leave the key out")
        return patterns

    def take(self, value: object) -> Take | None:
        if not (found := _TAKE.fullmatch(str(value).strip())):
            self.fault("take", 'give "highest {Column}", "lowest {Column}", "first" or "last"')
            return None
        if found[1]:
            return Take(None, highest=found[1] == "last")
        is_used = normalized(found[3]) in self.spellings
        return Take(self.column(found[3], "take", "text" if is_used else "rank"), highest=found[2] == "highest")

    def formats(self, table: object) -> dict[str, str]:
        if not isinstance(table, dict):
            self.fault("formats", 'write a [formats] table, with lines such as Issued = "%d/%m/%Y"')
            return {}
        for name, format in table.items():
            try:
                check_format(format)
            except ValueError as error:
                self.fault(f"formats.{name}", str(error))
        return {self.column(name, f"formats.{name}"): format for name, format in table.items()}

    def values(self, tables: object) -> dict[str, dict[str, str]]:
        if not (isinstance(tables, dict) and all(isinstance(table, dict) for table in tables.values())):
            self.fault("values", 'write a [values.COLUMN] table, with lines such as CM = "certified_mail"')
            return {}
        return {
            self.column(name, f"values.{name}"): {code_of(code): str(value) for code, value in table.items()}
            for name, table in tables.items()
        }


def code_of(value: object) -> str:
    return " ".join(str(value).casefold().split())


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
