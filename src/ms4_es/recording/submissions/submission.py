"""A fact as it is submitted, and as it is read into a filing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sys import intern
from typing import Any

from msgspec import Struct, convert

from ms4_es.domain.case.draft import Draft
from ms4_es.domain.cashiering.shares import read_shares
from ms4_es.domain.catalog import CASE_FIELDS, fact_type, fields_of
from ms4_es.domain.coordinates import misplaced, read_degrees
from ms4_es.domain.events import (
    AnnualReportFiled,
    DischargeLocated,
    EntryVoided,
    Event,
    Opening,
    ReceiptTaken,
    Sighting,
)
from ms4_es.domain.values import is_blank, read_name, read_value
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import FIRST_YEAR, Instant
from ms4_es.errors import Problem
from ms4_es.law.ordinance.admission import refusals
from ms4_es.law.ordinance.town import Town

ID_LIMIT = 200
_SET_BY_LEDGER = ("recorded_at", "operator", "channel", "transaction", "version", "format", "previous")


@dataclass(frozen=True, slots=True)
class Submission:
    """One flat fact, with where it came from."""

    fields: Mapping[str, object]
    where: str = ""  # such as "line 7"
    estimated: tuple[str, ...] = ()  # fields that the source lacked
    replaces: int | None = None
    kind: type[Event] | None = None  # for the types that only the ledger's own commands record


class Filing(Struct, eq=False):
    """A submission as it is read. The batch fills it in: its id, its town, its event and its number."""

    where: str
    estimated: tuple[str, ...]
    replaces: int | None
    kind: type[Event]
    order: int
    fields: dict[str, Any]
    header: dict[str, Any]  # what the row says of its case
    case: str | None = None
    id: str | None = None
    broken: bool = False
    declared_new: bool = False  # it says that it is a new violation
    town: str | None = None
    target: "Filing | int | None" = None  # what its `entry` field names
    entry: int = 0
    built: Event | None = None
    resolved: tuple[str, ...] = ()
    stream: str | None = None  # for an entry in a town's books

    @property
    def fact(self) -> Event:
        assert self.built is not None
        return self.built

    def draft(self) -> Draft:
        return Draft(self.entry, self.fact, self.fields, self.header, self.declared_new, self.replaces, self.resolved)

    def settle(self, draft: Draft) -> None:
        self.built, self.resolved = draft.fact, draft.resolved


class Problems(list[tuple[int, Problem]]):
    """Every fault in a batch, each with its row's position."""

    def add(self, filing: Filing, name: str, message: str) -> None:
        filing.broken = True
        self.append((filing.order, Problem(filing.where, name, message)))


def read_filing(source: Submission, order: int, problems: Problems) -> Filing | None:
    """Reads every field that it can, so that all of a row's faults are reported at once."""
    if not isinstance(source.fields, Mapping):
        problems.append((order, Problem(source.where, "", "a fact is one flat object, with a type, a case and a time")))
        return None
    given = {name: value for name, value in source.fields.items() if not is_blank(value)}
    try:
        if "type" not in given and source.kind is None:
            raise ValueError("it is missing; name the kind of fact, such as DischargeObserved")
        kind = source.kind or fact_type(given["type"])
    except ValueError as error:
        problems.append((order, Problem(source.where, "type", str(error))))
        return None
    filing, specs = Filing(source.where, source.estimated, source.replaces, kind, order, {}, {}), fields_of(kind)
    for name, value in given.items():
        try:
            if name in CASE_FIELDS and (name not in specs or issubclass(kind, Opening)):
                filing.header[name] = read_value(fields_of(Opening)[name], value)
            elif kind is ReceiptTaken and name == "applied":
                filing.fields[name] = read_shares(value)
            elif kind is DischargeLocated and name in ("latitude", "longitude"):
                filing.fields[name] = read_degrees(name, value)
            elif spec := specs.get(name):
                filing.fields[spec.name] = read_value(spec, value)  # a large file's rows then share their keys
            elif name == "case" or name == "id":
                setattr(filing, name, intern(_key(value)))
            elif name != "type":
                raise ValueError(_unknown(name, kind))
        except ValueError as error:
            problems.add(filing, str(name)[:60], str(error))
    for name, spec in specs.items():
        if spec.required and name not in given:
            choices = f": {listed(spec.choices, 'or')}" if spec.choices else ""
            problems.add(filing, name, f"{kind.__name__} needs it ({spec.help[0].lower()}{spec.help[1:]}{choices})")
    if kind.of_town and "case" in given:
        fix = "name the case under `applied`" if kind is ReceiptTaken else "leave the case out"
        problems.add(filing, "case", f"{kind.__name__} belongs to a town, and to no case; {fix}")
    elif not kind.of_town and kind is not EntryVoided and "case" not in given:
        problems.add(filing, "case", "it is missing; give the case's id")
    if issubclass(kind, Sighting) and filing.fields.get("violation", "").lower() == "new":
        filing.declared_new = bool(filing.fields.pop("violation"))
    return filing


def _key(value: object) -> str:
    key = read_name(value)
    if len(key) > ID_LIMIT or not key.isprintable() or key in (".", ".."):
        raise ValueError(f"{quoted(key)} can't be an id; use at most {ID_LIMIT} printable characters")
    return key


def _unknown(name: str, kind: type[Event]) -> str:
    if name in _SET_BY_LEDGER:
        return "only the ledger sets it; leave it out"
    own = [field for field in fields_of(kind) if field not in CASE_FIELDS or issubclass(kind, Opening)]
    return f"{kind.__name__} has no such field; {suggestion(str(name), own, most=20)}"


def build(filing: Filing, town: Town, now: Instant, problems: Problems) -> None:
    """Puts the filing's times in the town's zone, and makes its event."""
    zone, specs = town.zone, fields_of(filing.kind)
    for name, value in filing.fields.items():
        if specs[name].kind == "when":
            try:
                stored = filing.fields[name] = zone.store(value)
                if name == "at" and zone.span(stored)[0] > now:
                    raise ValueError(f"{stored} is in the future; record a fact once it has happened")
            except ValueError as error:
                problems.add(filing, name, str(error))
    if not filing.broken:
        filing.built = convert(filing.fields | {"entry": 0} if "entry" in filing.fields else filing.fields, filing.kind)
        for name, message in (*refusals(town, filing.fact), *_misfits(town, filing.fact)):
            problems.add(filing, name, message)


def _misfits(town: Town, fact: Event) -> Iterable[tuple[str, str]]:
    if type(fact) is DischargeLocated:
        return misplaced(fact, town.zone.name)
    if type(fact) is AnnualReportFiled and not FIRST_YEAR <= fact.year < int(fact.at[:4]):
        return [("year", f"give a year that had ended by {fact.at[:10]}, in four digits")]
    return ()
