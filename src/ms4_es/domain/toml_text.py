"""Reads the TOML that users write, and refuses at once what would make the parser slow.

`tomllib` takes time by the square of a dotted key's parts, and recurses into brackets. Text in quotes and comments may
hold anything. Ledgers store packs, so neither limit may ever be lowered.
"""

import re
import tomllib
from collections.abc import Callable
from typing import Any

KEY_PARTS = 12
NESTING = 20

# A quote that is never closed matches as far as it goes, so that no text is scanned twice. The parser names that fault.
_PART = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]++|\\.)*+"?+|'[^'\n]*+'?+)"""
_NEXT_PART = rf"(?:[ \t]*+\.[ \t]*+{_PART})"
_TOKEN = (
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}+'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}+"
    rf"|{_PART}{_NEXT_PART}{{0,{KEY_PARTS - 1}}}+(?P<further>{_NEXT_PART})?"
    r"|(?P<opens>[\[{])|(?P<closes>[\]}])"
)


def read_toml(text: str, *, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises ValueError, with the cause and its line. The time is in step with the length, which the caller limits."""
    depth = 0
    for token in re.finditer(_TOKEN, text):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        if token.lastgroup == "further":
            cause = f"a key has over {KEY_PARTS} dotted parts, the limit; put a name that holds dots in quotes"
        elif depth > NESTING:
            cause = f"it is nested too deeply, over {NESTING} brackets; check that each one is closed"
        else:
            continue
        line = text.count("\n", 0, token.start()) + 1
        raise ValueError(f"{cause} (at line {line})")
    return tomllib.loads(text, parse_float=parse_float)
