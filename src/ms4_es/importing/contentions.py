"""Reads a list of contentions from JSON or TOML."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from ms4_es.domain.toml_text import read_toml
from ms4_es.domain.wording import quoted
from ms4_es.importing.files.objects import HEADING_COMMENTS
from ms4_es.importing.files.text import read_text_file
from ms4_es.importing.limits import refusal

MOST_BYTES = 2**18
_JSON = re.compile(r"\s*+(\{|\[\s*+[{\]])")
_GAP = re.compile(r"[\s,]*+")


def contentions_in_file(path: Path) -> list[Any]:
    return contentions_in(read_text_file(path, MOST_BYTES), path.name)


def contentions_in(text: str, where: str) -> list[Any]:
    """A list, one contention, several in a row, or an object whose one list holds them, as TOML's must be."""
    start = found.end() if (found := HEADING_COMMENTS.match(text)) else 0
    is_json = _JSON.match(text, start) or where.lower().endswith(".json")
    try:
        values = _json_values(text, start) if is_json else [read_toml(text, parse_float=Decimal)]
    except (ValueError, ArithmeticError) as error:
        raise refusal(where, f"it is not {'JSON' if is_json else 'TOML'} ({error}); check its syntax") from None
    except RecursionError:
        raise refusal(where, "it is nested too deeply; give a plain list of contentions") from None
    return [item for value in values for item in _unwrapped(value, where)]


def _json_values(text: str, position: int) -> list[Any]:
    decoder, values = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_object, strict=False), []
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        values.append(value)
    return values


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for key, value in pairs:
        if fields[key] != value:
            raise ValueError(f"{quoted(key)} is given twice in one object")
    return fields


def _unwrapped(value: Any, where: str) -> list[Any]:
    if isinstance(value, dict) and not value.keys() & {"entry", "fact", "reading"}:
        lists = [item for item in value.values() if isinstance(item, list)]
        if len(lists) != 1:
            raise refusal(where, "it needs one list of contentions; in TOML, head each with [[contention]]")
        return lists[0]
    return value if isinstance(value, list) else [value]
