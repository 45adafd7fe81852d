"""Reads the value of a field as people write it. Each reader raises ValueError with the cause and the fix."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from unicodedata import normalize

from ms4_es.domain.catalog import FieldSpec
from ms4_es.domain.dates import read_when
from ms4_es.domain.fields import LIST_LIMIT, NAME_LIMIT, TEXT_LIMIT
from ms4_es.domain.links import LINK_PATH, PRIVATE_LINK
from ms4_es.domain.wording import normalized, plain, quoted, suggestion

_AMOUNT = re.compile(
    r"(?:us ?\$|usd|\$)? ?([1-9]\d{0,2}(?:[, ]\d{3})+|\d*)(?:\.(\d*))? ?(?:usd|dollars?|\$)?", re.ASCII
)
_SCIENTIFIC = re.compile(r"\d(\.\d+e[+-]?|e[+-])\d\d?", re.ASCII)
_FLOAT_NOISE = re.compile(r"\d\d(0{5}|9{5})\d+")  # the decimals of 0.30000000000000004 or 1250.0999999999999
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))
_NEVER_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(("false", "no", "n", "f", "0"), False)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands in for a value that a file's reader found at fault, so that it is reported with the row's other faults."""

    text: str
    cause: str

    def __str__(self) -> str:
        return self.text


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value in ([], ())


def read_value(spec: FieldSpec, value: object) -> object:
    """The stored form of a value. Times stay objects until the town's zone is known, and entries until looked up."""
    if type(value) is Unreadable:
        raise ValueError(value.cause)
    if reader := _READERS.get(spec.kind):
        return reader(value)
    if spec.kind == "money":
        return read_money(value, may_be_zero=spec.may_be_zero)
    if spec.kind == "choice":
        return _choice(value, spec.choices)
    return tuple(sorted({_choice(item, spec.choices) for item in _items(value)}))


def read_text(value: object, limit: int = TEXT_LIMIT) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        if isinstance(value, date):
            raise ValueError(f"{quoted(value)} is a date; in a spreadsheet, format the cell as text and type it again")
        raise ValueError(value.cause if type(value) is Unreadable else f"{quoted(value)} is not text; put it in quotes")
    text = str(value).strip()
    if len(text) > limit:
        raise ValueError(f"it has {len(text):,} characters, and the limit is {limit:,}; shorten it or attach a file")
    if LINK_PATH in text and PRIVATE_LINK.search(text):
        raise ValueError("it holds the link to a party's own page, which must stay out of the ledger; take that out")
    if not text.isascii():
        text = normalize("NFC", text).replace("\xa0", " ")
    if text.isprintable():
        return text
    if _NEVER_TEXT.search(text):
        raise ValueError(f"{quoted(text)} holds bytes that are not text; type it again")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_name(value: object) -> str:
    """One line of text, with runs of spaces made one and accents composed, so that names which look equal are."""
    name = read_text(value, NAME_LIMIT)
    return " ".join((name if name.isascii() else name.translate(_INVISIBLE)).split())


def _keyword(value: object) -> str:
    """In lower case, with full-width letters and digits made plain."""
    return normalize("NFKC", read_name(value)).lower()


def read_money(value: object, *, may_be_zero: bool = False) -> str:
    text = _keyword(value)
    found = _AMOUNT.fullmatch(f"{Decimal(text):f}" if _SCIENTIFIC.fullmatch(text) else text)
    if not found or not (found[1] or found[2]):
        if "-" in text[:2] or text.startswith("("):
            raise ValueError(f"{quoted(value)} is negative; record money that goes back as its own fact")
        raise ValueError(f"{quoted(value)} is no amount; write dollars and cents, such as 1250.00")
    whole, part = int(found[1].replace(",", "").replace(" ", "") or 0), (found[2] or "").rstrip("0")
    if _FLOAT_NOISE.fullmatch(part) and 13 <= len(f"{whole}{part}".lstrip("0")) <= 17:
        whole, cents = divmod(whole * 100 + int(part[:2]) + (part[2] == "9"), 100)
        part = f"{cents:02}".rstrip("0")
    if len(part) > 2:
        raise ValueError(f"{quoted(value)} is not whole cents; use at most two decimal places")
    if whole >= 10**9:
        raise ValueError(f"{quoted(value)} is over the limit of $999,999,999.99; check the amount")
    if not (whole or part or may_be_zero):
        raise ValueError("the amount must be more than zero")
    return f"{whole}.{part:0<2}"


def _token(value: object) -> str:
    if token := re.sub(r"[\W_]+", "_", _keyword(value).casefold()).strip("_"):
        return token
    raise ValueError(f"{quoted(value)} has no letters or digits; give a name")


def _date(value: object) -> str:
    when = read_when(value, clock_24=True)  # only the day is used
    return date(when.year, when.month, when.day).isoformat()


def _flag(value: object) -> bool:
    flag = value if isinstance(value, bool) else _FLAGS.get(_keyword(value).rstrip("."))
    if flag is None:
        raise ValueError(f"{quoted(value)} is neither yes nor no; write true or false")
    return flag


def _count(value: object) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,9}", text := read_name(value)):
        raise ValueError(f"{quoted(value)} is not a whole number above zero")
    return int(text)


def _entry(value: object) -> int | str:
    return value if type(value) is int else read_name(value)


def _choice(value: object, choices: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    text = read_name(value)
    for choice in choices:
        if normalized(choice) == normalized(_keyword(text).replace("&", "and")):
            return choice
    raise ValueError(f"{quoted(text)} is not one of the choices; {suggestion(text, map(plain, choices))}")


def _items(value: object) -> list[object]:
    if isinstance(value, str):
        items: list[object] = [item.strip(" \"'") for item in re.split(r"[,;|\n]", value.strip().strip("[]"))]
    elif isinstance(value, date | datetime):
        raise ValueError(f"{quoted(value)} is a date; write a list, such as 1, 2")
    else:
        items = [*value] if isinstance(value, list | tuple) else [value]
    if len(items) > LIST_LIMIT:
        raise ValueError(f"it lists {len(items):,} items, and the limit is {LIST_LIMIT:,}")
    if not (items := [item for item in items if not is_blank(item)]):
        raise ValueError(f"{quoted(value)} lists nothing; name the items or leave the field out")
    return items


def natural(name: str) -> tuple[int, str]:
    """Sorts 2 before 10."""
    return len(name), name


def _names(value: object) -> tuple[str, ...]:
    return tuple(sorted({read_name(item) for item in _items(value)}, key=natural))


_READERS: dict[str, Callable[[object], object]] = {
    "name": read_name,
    "names": _names,
    "text": read_text,
    "token": _token,
    "when": read_when,
    "date": _date,
    "flag": _flag,
    "count": _count,
    "entry": _entry,
}
