"""Results as plain JSON data."""

import json
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, Literal

from msgspec.json import encode


def as_json(value: Any) -> Any:
    """Plain JSON data: amounts as decimal strings, dates and times in ISO 8601."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    kind: type = type(value)
    if (names := _field_names(kind)) is not None:
        return {name: as_json(getattr(value, name)) for name in names}
    return [as_json(item) for item in value]


@cache
def _field_names(kind: type) -> list[str] | None:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else None


def compact_ascii(data: Any, order: Literal["sorted"] | None = None) -> bytes:
    """What `json.dumps` writes with no spaces. Stored lines and derived ids rest on these bytes."""
    quick = encode(data, order=order)
    if quick.isascii() and b"\x7f" not in quick:
        return quick
    return json.dumps(data, separators=(",", ":"), sort_keys=bool(order)).encode()


class Answer:
    """A result that a program may keep. Later releases may add fields."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """The same data that the command line prints with `--json`."""
        data: dict[str, Any] = as_json(self)
        return data


class MayWait(Answer):
    """The result of an act that may need a second person. Its data has `pending` only if it is a proposal."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_dict().items() if name != "pending" or value}
