"""Pairs what the books say went through the bank with what the bank says did."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ms4_es.domain.cashiering.bank_rows import words_of
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Day

_MOST_IN_A_ROW, _MOST_CANDIDATES = 5, 12  # of the deposits that a bank may have added together


class Expected(NamedTuple):
    amount: Cents
    day: Day
    earliest: Day  # on which the bank may show it
    latest: Day
    names: Sequence[str]  # the numbers by which the bank may name it
    check: str | None = None  # the number of its check or slip, if the bank would give that
    kind: str = "deposit"


class Posted(NamedTuple):
    amount: Cents
    day: Day
    text: str
    check: str | None = None
    kind: str | None = None  # "return", or "other" for a fee or another fund's row


def _names(item: Expected, row: Posted) -> bool:
    text = words_of(row.text)
    return any(words in text for name in item.names if (words := words_of(name)).strip())


def _may_be(item: Expected, row: Posted) -> bool:
    """Whether nothing that the row says of itself rules the item out."""
    if item.check and row.check:
        numbers = [re.findall(r"\d+", words_of(text))[-1:] for text in (item.check, row.check)]
        if all(numbers) and numbers[0] != numbers[1]:
            return False
    if row.kind == "return" and item.kind != "return":
        return False
    if _names(item, row):
        return True
    series = re.fullmatch(r"( \D+ )\d+ ", words_of(item.names[0])) if item.names else None
    return row.kind != "other" and not (series and re.search(rf"{re.escape(series[1])}\d", words_of(row.text)))


def paired(expected: Sequence[Expected], posted: Sequence[Posted]) -> dict[int, int]:
    """Map each matched row's index to its item's. Amounts agree to the cent, and references never disagree.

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
            if _may_be(item, posted[place])
        ]
        for item in expected
    ]
    named: dict[int, int] = {}
    for index, item in enumerate(expected):
        naming = (place for place in fitting[index] if place not in named and _names(item, posted[place]))
        if (found := next(naming, None)) is not None:
            named[found] = index
    holders: dict[int, int] = {}
    settled, spent = set(named.values()), set(named)
    for index in range(len(expected)):
        if index not in settled:
            _find_a_row(index, fitting, holders, spent)
    return named | holders


def matched(expected: Sequence[Expected], posted: Sequence[Posted]) -> dict[int, int]:
    """Map each matched item's index to its row's. A row that is left over may be the sum of several deposits."""
    found = {index: place for place, index in paired(expected, posted).items()}
    used, rows = set(found.values()), defaultdict[Day, list[int]](list)
    for place, row in enumerate(posted):
        if place not in used and row.amount > 0 and row.kind is None:
            rows[row.day].append(place)
    left = [index for index, item in enumerate(expected) if index not in found and item.kind == "deposit"]
    for day, places in sorted(rows.items()):
        due = [
            index for index in left if index not in found and expected[index].earliest <= day <= expected[index].latest
        ]
        sums = _sums({index: expected[index].amount for index in due[:_MOST_CANDIDATES]})
        for place in places if sums else ():
            for group in sums.get(posted[place].amount, ()):
                if found.keys().isdisjoint(group) and any(_may_be(expected[index], posted[place]) for index in group):
                    found |= dict.fromkeys(group, place)
                    break
    return found


def _sums(amounts: dict[int, Cents]) -> dict[Cents, list[tuple[int, ...]]]:
    sums = defaultdict[Cents, list[tuple[int, ...]]](list)
    for size in range(2, _MOST_IN_A_ROW + 1):
        for group in combinations(amounts, size):
            sums[sum(amounts[index] for index in group)].append(group)
    return sums


def _find_a_row(index: int, fitting: Sequence[Sequence[int]], holders: dict[int, int], spent: set[int]) -> None:
    """Match an item by an augmenting path, moving other items as needed. Dead-end rows are added to `spent`."""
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
