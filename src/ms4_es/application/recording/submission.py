"""A fact as it is submitted, and as it is read into a draft."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ms4_es.domain.catalog import CASE_FIELDS, fact_type, fields_of
from ms4_es.domain.events import EntryVoided, Event, OfficeClosed, Opening, Sighting
from ms4_es.domain.values import is_blank, read_name, read_value
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import Instant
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


@dataclass(slots=True, eq=False)
class Draft:
    source: Submission
    kind: type[Event]
    case: str | None
    id: str | None
    fields: dict[str, Any]
    header: dict[str, Any]  # what the row says of its case
    order: int
    broken: bool = False
    declared_new: bool = False  # it says that it is a new violation
    town: str | None = None
    target: "Draft | int | None" = None  # what its `entry` field names
    resolved: list[str] = field(default_factory=list)
    entry: int = 0
    built: Event | None = None

    @property
    def fact(self) -> Event:
        assert self.built is not None
        return self.built

    def fill(self, **values: Any) -> None:
        """Stores what the ledger worked out for fields that were left out."""
        self.built = self.fact.model_copy(update=values)
        self.resolved += values


class Problems(list[tuple[int, Problem]]):
    """Every fault in a batch, each with its row's position."""

    def add(self, draft: Draft, name: str, message: str) -> None:
        draft.broken = True
        self.append((draft.order, Problem(draft.source.where, name, message)))


def read_draft(source: Submission, order: int, problems: Problems) -> Draft | None:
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
    draft, specs = Draft(source, kind, None, None, {}, {}, order), fields_of(kind)
    for name, value in given.items():
        try:
            if name in CASE_FIELDS and (name not in specs or issubclass(kind, Opening)):
                draft.header[name] = read_value(fields_of(Opening)[name], value)
            elif name in specs:
                draft.fields[name] = read_value(specs[name], value)
            elif name == "case" or name == "id":
                setattr(draft, name, _key(value))
            elif name != "type":
                raise ValueError(_unknown(name, kind))
        except ValueError as error:
            problems.add(draft, str(name)[:60], str(error))
    for name, spec in specs.items():
        if spec.required and name not in given:
            choices = f": {listed(spec.choices, 'or')}" if spec.choices else ""
            problems.add(draft, name, f"{kind.__name__} needs it ({spec.help[0].lower()}{spec.help[1:]}{choices})")
    if kind is OfficeClosed and "case" in given:
        problems.add(draft, "case", "a closure belongs to a town, and to no case; leave the case out")
    elif kind is not OfficeClosed and kind is not EntryVoided and "case" not in given:
        problems.add(draft, "case", "it is missing; give the case's id")
    if issubclass(kind, Sighting) and draft.fields.get("violation", "").lower() == "new":
        draft.declared_new = bool(draft.fields.pop("violation"))
    return draft


def _key(value: object) -> str:
    key = read_name(value)
    if len(key) > ID_LIMIT or not key.isprintable() or key in (".", ".."):
        raise ValueError(f"{quoted(key)} can't be an id; use at most {ID_LIMIT} printable characters")
    return key


def _unknown(name: str, kind: type[Event]) -> str:
    if name in _SET_BY_LEDGER:
        return "only the ledger sets it; leave it out"
    own = [each for each in fields_of(kind) if each not in CASE_FIELDS or issubclass(kind, Opening)]
    return f"{kind.__name__} has no such field; {suggestion(str(name), own, most=20)}"


def build(draft: Draft, town: Town, now: Instant, problems: Problems) -> None:
    """Puts the draft's times in the town's zone, and makes its event."""
    zone, specs = town.zone, fields_of(draft.kind)
    for name, value in draft.fields.items():
        if specs[name].kind == "when":
            try:
                stored = draft.fields[name] = zone.store(value)
                if name == "at" and zone.span(stored)[0] > now:
                    raise ValueError(f"{stored} is in the future; record a fact once it has happened")
            except ValueError as error:
                problems.add(draft, name, str(error))
    if not draft.broken:
        draft.built = draft.kind.model_validate(
            draft.fields | {"entry": 0} if "entry" in draft.fields else draft.fields
        )
        for name, message in refusals(town, draft.fact):
            problems.add(draft, name, message)
