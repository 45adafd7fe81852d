"""What a receipt gives each case, as people write it: `W-7=250`, `W-7=250 for C-2` or `W-7=250 party 2`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ms4_es.domain.fields import LIST_LIMIT
from ms4_es.domain.values import is_blank, read_money, read_name, read_text
from ms4_es.domain.wording import quoted

_SHARE = re.compile(r"(.+)=([^=]+?)(?: for ([^=]+?))?(?: party ([^=]+))?")


class Share(NamedTuple):
    case: str
    amount: str
    number: str | None = None  # the citation or bill
    party: str | None = None

    def __str__(self) -> str:
        number, party = (f" for {self.number}" if self.number else ""), (f" party {self.party}" if self.party else "")
        return f"{self.case}={self.amount}{number}{party}"


def read_share(value: object) -> Share:
    found = _SHARE.fullmatch(text := read_name(value))
    if not found:
        raise ValueError(f"{quoted(text)} is not CASE=AMOUNT; write it as W-2026-001=250.00")
    return Share(found[1].strip(), read_money(found[2]), found[3], found[4])


@lru_cache(maxsize=2**16)
def stored_share(text: str) -> Share:
    return read_share(text)


def read_shares(value: object) -> tuple[str, ...]:
    """The stored form of a list, a table of cases and amounts, or one text. Raises ValueError."""
    if isinstance(value, Mapping):
        items: list[object] = [f"{read_name(case)}={read_name(amount)}" for case, amount in value.items()]
    else:
        items = [*value] if isinstance(value, list | tuple) else [*split_shares(read_text(value))]
    if len(items) > LIST_LIMIT:
        raise ValueError(f"it lists {len(items):,} items, and the limit is {LIST_LIMIT:,}")
    shares: dict[tuple[str | None, ...], Share] = {}
    for share in (read_share(item) for item in items if not is_blank(item)):
        if shares.setdefault((share.case, share.number, share.party), share) is not share:
            raise ValueError(f"case {share.case} is listed twice; give it one amount")
    return tuple(sorted(map(str, shares.values())))


def split_shares(text: str) -> list[str]:
    """A comma separates two shares only where another `=` follows it, so $1,250 stays whole."""
    items: list[str] = []
    for line in re.split(r"[;|\n]", text.strip("[]")):
        for place, piece in enumerate(line.rstrip(", ").split(",")):
            if place and ("=" not in piece or "=" not in items[-1]):
                items[-1] += f",{piece}"
            else:
                items.append(piece)
    return [item.strip(" \"'") for item in items]
