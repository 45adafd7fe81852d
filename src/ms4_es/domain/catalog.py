"""The closed table of event types and their fields. Reading a ledger never imports a name found in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from inspect import get_annotations
from typing import Any, Literal, get_args, get_origin

from msgspec import NODEFAULT
from msgspec.structs import asdict

from ms4_es.domain import events
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.fields import Help, Is, Kind
from ms4_es.domain.wording import normalized, quoted, suggestion

EVENT_TYPES: dict[str, type[Event]] = {
    name: kind for name in events.__all__ if issubclass(kind := getattr(events, name), Event) and hasattr(kind, "stage")
}
# These carry what only the ledger can work out, so nobody types them in as facts.
_MADE_BY_THE_LEDGER = {
    *("BooksClosed", "BankReconciled", "AccountChanged", "ControlsAdopted", "ControlsEnded", "FaultReviewed"),
    *("ProposalMade", "ProposalContinued", "ProposalApproved", "ProposalRejected"),
    *("ClockCorrected", "ContentPurged", "LedgerCreated", "RulesAdopted"),
    *("EvidenceAttached", "WithholdingMarked", "ExhibitReleased", "TextReleased"),
    *("DetailsFound", "OmissionFound", "ReadingTaken", "LinkRevoked", "SubmissionRefused"),
}
FACT_TYPES = {name: kind for name, kind in EVENT_TYPES.items() if name not in _MADE_BY_THE_LEDGER}
# What describes the case as a whole. A table may repeat these on every row.
CASE_FIELDS = tuple(name for name in Opening.__struct_fields__ if name not in Event.__struct_fields__)
CONFIDENTIAL_FIELD = "complainant"
# The facts that the ledger numbers when no number is typed: each with its series, and the field that holds the number.
NUMBERED: dict[type[Event], tuple[str, str]] = {
    **{kind: ("case", "case") for kind in EVENT_TYPES.values() if issubclass(kind, Opening)},
    events.CitationIssued: ("citation", "number"),
    events.CostsBilled: ("bill", "number"),
    events.ReceiptTaken: ("receipt", "receipt"),
    events.DepositMade: ("deposit", "deposit"),
}


@dataclass(frozen=True)
class FieldSpec:
    name: str
    kind: Kind
    required: bool
    help: str
    choices: tuple[str, ...] = ()
    may_be_zero: bool = False
    default: object = None


def fact_type(name: object) -> type[Event]:
    """The type of fact that a user named, in any case or spacing. Raises ValueError."""
    if isinstance(name, str):
        if found := FACT_TYPES.get(name) or _normalized_types().get(normalized(name)):
            return found
        if name in _MADE_BY_THE_LEDGER:
            raise ValueError(not_typed_in(name))
    raise ValueError(f"{quoted(name)} is no type of fact; {suggestion(str(name), map(title_of, FACT_TYPES))}")


def not_typed_in(type_name: str) -> str:
    return f"""the ledger itself makes the entry "{title_of(type_name)}", so it can't be typed in as a fact"""


@cache
def _normalized_types() -> dict[str, type[Event]]:
    return {normalized(name): kind for name, kind in FACT_TYPES.items()}


@cache
def title_of(type_name: str) -> str:
    """FinePaid, as "Fine paid"."""
    return re.sub(r"(?<!^)(?=[A-Z])", " ", type_name).capitalize()


@cache
def fields_of(kind: type[Event]) -> dict[str, FieldSpec]:
    """An event's fields in the order to ask for them: `at`, what is required, the rest, then `by` and `note`."""
    specs = []
    annotations = {
        name: annotation for base in reversed(kind.__mro__) for name, annotation in get_annotations(base).items()
    }
    defaults = dict(zip(reversed(kind.__struct_fields__), reversed(kind.__struct_defaults__), strict=False))
    for name in kind.__struct_fields__:
        parts = [*_parts(annotations[name])]
        choices = tuple(choice for part in parts if get_origin(part) is Literal for choice in get_args(part))
        several = any(get_origin(part) is tuple for part in parts)
        mark = next((part for part in parts if isinstance(part, Is)), None)
        mark = mark or Is("text" if not choices else "choices" if several else "choice")
        text = next(part.text for part in parts if isinstance(part, Help))
        default = defaults.get(name, NODEFAULT)
        specs.append(FieldSpec(name, mark.kind, default is NODEFAULT, text, choices, mark.may_be_zero, default))
    specs.sort(key=lambda spec: (spec.name != "at", not spec.required, spec.name in ("by", "note")))
    return {spec.name: spec for spec in specs}


def fields_to_ask(kind: type[Event]) -> dict[str, FieldSpec]:
    """The same for someone who records it now, and so may leave its number to the ledger."""
    specs, (_, field) = fields_of(kind), NUMBERED.get(kind, ("", ""))
    if field not in specs:
        return specs
    help = f"{specs[field].help}. Leave it out to be given the next one"
    return specs | {field: replace(specs[field], required=False, help=help)}


def given_fields(fact: Event) -> dict[str, Any]:
    """The fields that a fact holds, its time aside."""
    return {name: value for name, value in asdict(fact).items() if value is not None and value != () and name != "at"}


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
