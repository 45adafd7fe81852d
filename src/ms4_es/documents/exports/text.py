"""Values as text that can't steer a terminal or disguise an amount."""

import json
import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from ms4_es.domain.money import dollars

# Control characters could redraw a terminal, and the marks that reverse text could disguise an amount.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """For a terminal: line feeds stay, and other control characters are spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def json_text(data: Any) -> str:
    return harmless_json(json.dumps(data, indent=2, ensure_ascii=False))


def harmless_json(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def shown(value: Any) -> str:
    """A value in a table's cell."""
    if isinstance(value, str):
        return value if value.isprintable() else harmless(value).replace("\n", " ")
    if type(value) is bool:
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return dollars(value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}" + (f":{value.second:02}" if value.second else "")
    return "" if value is None else str(value)
