"""Pairs what the books say went through the bank with what the bank says did."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Day


class Expected(NamedTuple):
    amount: Cents
    day: Day
    earliest: Day  # on which the bank may show it
    latest: Day
    names: Sequence[str]  # the numbers by which the bank may name it


class Posted(NamedTuple):
    amount: Cents
    day: Day
    text: str


def _words(text: str) -> str:
    """Banks pad numbers with zeros, and change their punctuation."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def paired(expected: Sequence[Expected], posted: Sequence[Posted]) -> dict[int, int]:
    """Each matched row's place, with its item's. Amounts agree to the cent.

    A row that names an item is that item's. Of the rest, as many are matched as can be, each to the nearest day, and
    where there are too few rows the items that come first get them.
    """
    rows: defaultdict[tuple[Cents, Day], list[int]] = defaultdict(list)
    for place, row in enumerate(posted):
        rows[row.amount, row.day].append(place)
    fitting = [
        [
            place
            for day in sorted(range(item.earliest, item.latest + 1), key=lambda day: abs(day - item.day))
            for place in rows.get((item.amount, day), ())
        ]
        for item in expected
    ]
    texts, named = [_words(row.text) for row in posted], dict[int, int]()
    for index, item in enumerate(expected):
        names = [words for name in item.names if (words := _words(name)).strip()]
        naming = (place for place in fitting[index] if place not in named and any(x in texts[place] for x in names))
        if (found := next(naming, None)) is not None:
            named[found] = index
    holders: dict[int, int] = {}
    settled, spent = set(named.values()), set(named)
    for index in range(len(expected)):
        if index not in settled:
            _find_a_row(index, fitting, holders, spent)
    return named | holders


def _find_a_row(index: int, fitting: Sequence[Sequence[int]], holders: dict[int, int], spent: set[int]) -> None:
    """Moves other items to other rows, if that frees one. Rows that lead to no free one are `spent`."""
    came_from: dict[int, int | None] = {}
    queue: deque[tuple[int, int | None]] = deque([(index, None)])
    while queue:
        item, via = queue.popleft()
        for place in fitting[item]:
            if place in came_from or place in spent:
                continue
            came_from[place] = via
            if place not in holders:
                while (before := came_from[place]) is not None:
                    holders[place], place = holders[before], before
                holders[place] = index
                return
            queue.append((holders[place], place))
    spent.update(came_from)
