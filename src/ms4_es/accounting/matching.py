"""Pairs what the books say went through the bank with what the bank says did."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ms4_es.domain.cashiering.bank_rows import without_dates_and_sums, words_of
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Day

_MOST_IN_A_ROW, _MOST_CANDIDATES = 5, 12  # of the deposits, or returns, that a bank may have added together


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
    found = [words for name in item.names if (words := words_of(name)).strip() and words in text]
    return any(words in words_of(without_dates_and_sums(row.text)) for words in found)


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
    if item.kind == "return" and row.check and row.kind is None and not item.check:
        return False  # the row is a check that the town wrote
    series = re.fullmatch(r"( \D+ (?:\d+ )*)\d+ ", words_of(item.names[0])) if item.names else None
    return row.kind != "other" and not (series and re.search(rf"{re.escape(series[1])}\d", words_of(row.text)))


def paired(expected: Sequence[Expected], posted: Sequence[Posted]) -> dict[int, int]:
    """Map each matched row's index to its item's. Amounts agree to the cent, and references never disagree.

    A row that names an item is that item's. Of the rest, as many are matched as can be, each to the nearest day, and
    where there are too few rows the items that come first get them.
    """
    rows: defaultdict[tuple[Cents, Day], list[int]] = defaultdict(list)
    for place, row in enumerate(posted):
        rows[row.amount, row.day].append(place)
    fitting = {
        index: [
            place
            for day in sorted(range(item.earliest, item.latest + 1), key=lambda day: abs(day - item.day))
            for place in rows.get((item.amount, day), ())
            if _may_be(item, posted[place])
        ]
        for index, item in enumerate(expected)
    }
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
    """Map each matched item's index to its row's. A row that is left over may add up several deposits, or returns."""
    found = {index: place for place, index in paired(expected, posted).items()}
    for kind, kind_of_row in (("deposit", None), ("return", "return")):
        used = set(found.values())
        left = {item.amount for index, item in enumerate(expected) if index not in found and item.kind == kind}
        items = [
            index
            for index, item in enumerate(expected)
            if item.kind == kind and item.amount in left and not (index in found and _names(item, posted[found[index]]))
        ]
        rows = [place for place, row in enumerate(posted) if place not in used and row.kind == kind_of_row]
        if items and rows:
            found = _with_sums(expected, posted, found, items, rows)
    return found


def _with_sums(
    expected: Sequence[Expected], posted: Sequence[Posted], found: dict[int, int], items: list[int], rows: list[int]
) -> dict[int, int]:
    """An item that has a row of its own joins a sum only if another item can take that row."""
    by_day, due = defaultdict[Day, list[int]](list), defaultdict[Day, list[int]](list)
    for place in rows:
        by_day[posted[place].day].append(place)
    for index in items:
        for day in range(expected[index].earliest, expected[index].latest + 1):
            due[day].append(index)
    takers = {
        place: [
            index for index in due[row.day] if expected[index].amount == row.amount and _may_be(expected[index], row)
        ]
        for place, row in ((found[index], posted[found[index]]) for index in items if index in found)
    }
    summed: set[int] = set()
    free = Counter(expected[index].amount for index in items if index not in found)
    for day, places in sorted(by_day.items()):
        ready = [index for index in due[day] if index not in summed and free[expected[index].amount]]
        ready.sort(key=found.__contains__)
        sums = _sums({index: expected[index].amount for index in ready[:_MOST_CANDIDATES]})
        for place in places if sums else ():
            row = posted[place]
            for group in sorted(sums.get(row.amount, ()), key=lambda group: sum(index in found for index in group)):
                amounts, fits = Counter(expected[index].amount for index in group), any if row.amount > 0 else all
                if summed.isdisjoint(group) and amounts <= free and fits(_may_be(expected[i], row) for i in group):
                    trial = {index: held for index, held in found.items() if index not in group}
                    if all(_find_a_row(found[i], takers, trial, {*summed, *group}) for i in group if i in found):
                        found, free = trial | dict.fromkeys(group, place), free - amounts
                        summed.update(group)
                        break
    return found


def _sums(amounts: dict[int, Cents]) -> dict[Cents, list[tuple[int, ...]]]:
    sums = defaultdict[Cents, list[tuple[int, ...]]](list)
    for size in range(2, _MOST_IN_A_ROW + 1):
        for group in combinations(amounts, size):
            sums[sum(amounts[index] for index in group)].append(group)
    return sums


def _find_a_row(index: int, fitting: Mapping[int, Sequence[int]], holders: dict[int, int], spent: set[int]) -> bool:
    """Match an item by an augmenting path, moving other items as needed. Dead-end rows are added to `spent`.

    With the two sides swapped, it finds an item for a row.
    """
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
                return True
            queue.append((holders[place], place))
    spent.update(came_from)
    return False
