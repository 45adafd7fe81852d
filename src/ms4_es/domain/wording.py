"""Dates, counts and names in words, the same in every locale."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache

from ms4_es.domain.zone import When, read_stored

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def clock_time(moment: datetime) -> str:
    seconds = f":{moment.second:02}" if moment.second else ""
    return f"{moment.hour % 12 or 12}:{moment.minute:02}{seconds} {'AM' if moment.hour < 12 else 'PM'}"


def spoken(when: When) -> str:
    """To be read aloud: Monday, March 9, 2026 at 11:00 AM EDT."""
    day = f"{WEEKDAYS[when.weekday()]}, {MONTHS[when.month - 1]} {when.day}, {when.year}"
    return f"{day} at {clock_time(when)} {when.tzname()}" if isinstance(when, datetime) else day


def brief(when: When) -> str:
    """For tables: Mar 9, 2026 11:00 AM."""
    day = f"{MONTHS[when.month - 1][:3]} {when.day}, {when.year}"
    return f"{day} {clock_time(when)}" if isinstance(when, datetime) else day


def brief_stored(stored: str) -> str:
    """A date or a time that a fact holds, as `brief` writes it."""
    return brief(read_stored(stored))


def with_weekday(when: When) -> str:
    """For what someone must plan around: Mon, Mar 9, 2026 11:00 AM."""
    return f"{WEEKDAYS[when.weekday()][:3]}, {brief(when)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], last: str = "and") -> str:
    *first, final = [*items] or ["none"]
    return f"{', '.join(first)} {last} {final}" if first else final


def violations_named(ids: Iterable[str]) -> str:
    names = [*ids]
    return f"violation{'s' if len(names) > 1 else ''} {listed(names)}" if names else "no violation"


def entries_listed(numbers: Sequence[int]) -> str:
    return f"{'entries' if len(numbers) > 1 else 'entry'} {listed(map(str, numbers))}"


def plain(token: str) -> str:
    return token.replace("_", " ")


def in_words(token: str) -> str:
    """A stored status or choice, as a page says it."""
    return "not needed" if token == "moot" else plain(token)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(value: object) -> str:
    """A user's value inside a message: escaped, and cut short."""
    text = repr(value if isinstance(value, str) else str(value))
    return text if len(text) <= 60 else f"{text[:56]}...{text[-1]}"


def entries_named(numbers: range) -> str:
    return f"entry {numbers[0]}" if len(numbers) == 1 else f"entries {numbers[0]} to {numbers[-1]}"


def normalized(name: str) -> str:
    """A name with case, spacing and punctuation removed, so that "Fine Paid" matches FinePaid."""
    return re.sub(r"[\W_]+", "", name).casefold()


def suggestion(name: str, known: Iterable[str], *, most: int = 12) -> str:
    """The fix for an unknown name: the nearest known one, or the whole list when it is short."""
    return _suggestion(name[:200], tuple(known), most)


@lru_cache(maxsize=64)  # a file may make one mistake on every row
def _suggestion(name: str, known: tuple[str, ...], most: int) -> str:
    from difflib import get_close_matches

    names = {normalized(choice): choice for choice in known}
    if near := get_close_matches(normalized(name), names, 1, 0.7):
        return f"did you mean {names[near[0]]}?"
    return f"use {listed(names.values(), 'or')}" if 0 < len(names) <= most else "check its spelling"
