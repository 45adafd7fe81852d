"""The JSON Schema of a flat fact in its plain form. An import also reads looser forms."""

from copy import deepcopy
from typing import Any

from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, FieldSpec, fields_of
from ms4_es.domain.events import EntryVoided, Event, Opening
from ms4_es.domain.fields import LIST_LIMIT, NAME_LIMIT, TEXT_LIMIT
from ms4_es.recording.parse import ID_LIMIT

_DAY = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = r"T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?(Z|[+-][0-9]{2}:[0-9]{2})?"
_NAME = {"type": "string", "minLength": 1, "maxLength": NAME_LIMIT}
_ID = {"type": "string", "minLength": 1, "maxLength": ID_LIMIT}
_COUNT = {"type": "integer", "minimum": 1}
_KINDS: dict[str, dict[str, Any]] = {
    "name": _NAME,
    "token": _NAME,
    "names": {"type": "array", "items": _NAME, "maxItems": LIST_LIMIT},
    "text": {"type": "string", "minLength": 1, "maxLength": TEXT_LIMIT},
    "when": {"type": "string", "pattern": f"^{_DAY}({_TIME})?$"},
    "date": {"type": "string", "pattern": f"^{_DAY}$"},
    "money": {"type": "string", "pattern": r"^[0-9]{1,9}(\.[0-9]{1,2})?$"},
    "flag": {"type": "boolean"},
    "count": _COUNT,
    "entry": {"anyOf": [_ID, _COUNT]},
}


def schema() -> dict[str, Any]:
    """Each type's rules hang on an `if`, so that a validator reports the faults of that type alone."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An ms4-es fact",
        "description": "One line of JSON Lines. A case's first fact also needs `town` and `premises`.",
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": [*FACT_TYPES]}},
        "allOf": [
            {"if": {"required": ["type"], "properties": {"type": {"const": name}}}, "then": {"$ref": f"#/$defs/{name}"}}
            for name in FACT_TYPES
        ],
        "$defs": {name: deepcopy(_fact(kind)) for name, kind in FACT_TYPES.items()},
    }


def _fact(kind: type[Event]) -> dict[str, Any]:
    specs = dict(fields_of(kind))
    properties = {"type": {"const": kind.__name__}, "id": _ID | {"description": "Makes a retry safe"}}
    if not kind.of_town:
        properties["case"] = _ID | {"description": "The case's id"}
        specs |= {name: fields_of(Opening)[name] for name in CASE_FIELDS if name not in specs}
    case = [] if kind.of_town or kind is EntryVoided else ["case"]
    return {
        "description": kind.__doc__,
        "required": ["type", *case, *(name for name, spec in specs.items() if spec.required)],
        "properties": properties | {name: _field(spec) | {"description": spec.help} for name, spec in specs.items()},
        "additionalProperties": False,
    }


def _field(spec: FieldSpec) -> dict[str, Any]:
    if spec.choices:
        choice = {"enum": [*spec.choices]}
        return choice if spec.kind == "choice" else {"type": "array", "items": choice}
    above_zero = {"not": {"pattern": "^[0.]+$"}} if spec.kind == "money" and not spec.may_be_zero else {}
    return _KINDS[spec.kind] | above_zero
