"""Tells money in from money out, and follows a statement's running balance."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise

from ms4_es.domain.money import Cents, dollars
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Source

# The first that matches holds: a returned deposit is money out, and a check deposit is money in.
_DIRECTIONS = [
    (re.compile(pattern), sign)
    for pattern, sign in (
        (r"^(c|cr|crdt|in|[123][0-9][0-9])$|\bcredits?$", 1),
        (r"^(d|dr|db|dbit|out|[456][0-9][0-9])$|\bdebits?$", -1),
        (r"\b(revers\w*|correction|adjust\w*|refund)\b", 0),
        (r"\b(return\w*|nsf|chargeback|fees?|charges?|srvchg)\b", -1),
        (r"\b(deposits?|dep|dslip|directdep|credits?|interest|int|incoming|additions)\b", 1),
        (r"\b(debits?|withdrawals?|checks?|cheque|pos|outgoing|subtractions)\b", -1),
    )
]
_PLAINLY_OUT = re.compile(r"\b(returned|nsf|chargeback|withdrawal)\b", re.IGNORECASE)


@dataclass(slots=True)
class Movement:
    where: str
    date: date
    description: str
    reference: str
    check_number: str
    amount: Cents | None  # None for a row that only states the balance
    marked: int  # 1 or -1 if the amount itself says CR or DR
    types: tuple[str, ...]  # the cell of each column of types, and last the heading of its section
    balance: Cents | None
    sure: bool = False  # of its sign


@lru_cache(maxsize=1024)
def direction_of(text: object) -> int:
    """1 for money in, -1 for money out, and 0 if the words don't say."""
    if text in ("+", "-"):
        return 1 if text == "+" else -1
    words = " ".join(re.findall("[a-z0-9]+", str(text)[:200].lower()))
    return next((sign for pattern, sign in _DIRECTIONS if pattern.search(words)), 0)


def give_signs(rows: Sequence[Movement], source: Source) -> None:
    """For a statement with one column of amounts."""
    moving = [row for row in rows if row.amount]
    marks = {row.marked for row in moving} - {0}
    if marks or any((row.amount or 0) < 0 for row in moving):
        bare = -1 if marks == {1} and all((row.amount or 0) > 0 for row in moving) else 1  # only credits are marked
        for row in moving:
            row.amount = abs(row.amount or 0) * row.marked or (row.amount or 0) * bare
        return
    for row in moving:
        _sign(row, next(filter(None, map(direction_of, row.types)), 0))
    for earlier, later in pairwise(in_order(rows)):
        change = (later.balance or 0) - (earlier.balance or 0)
        if later.amount and None not in (earlier.balance, later.balance) and abs(change) == abs(later.amount):
            _sign(later, 1 if change > 0 else -1)
    unsure = [row for row in moving if not row.sure]
    typed = any(direction_of(type) for row in moving for type in row.types)
    # A file that is not mixed may be a signed one that has only deposits.
    mixed = typed or any((row.amount or 0) < 0 for row in moving)
    for row in unsure:
        _sign(row, direction_of(row.description) if mixed or _PLAINLY_OUT.search(row.description) else 0)
        if mixed and not row.sure:
            fix = "put a minus before each amount that went out, or add a column Type with Debit or Credit"
            source.problems.append(Problem(row.where, "amount", f"nothing shows whether it came in or went out; {fix}"))
    if unsure:
        out = sum((row.amount or 0) < 0 for row in unsure)
        cause = (
            f"nothing but its description gives the sign of {len(unsure):,} of the amounts (first: {unsure[0].where})"
        )
        source.note(f"{cause}; {out:,} were read as money out, and the rest as money in")


def _sign(row: Movement, direction: int) -> None:
    if direction:
        row.amount, row.sure = abs(row.amount or 0) * direction, True


def in_order(rows: Sequence[Movement]) -> Sequence[Movement]:
    """Put the rows oldest first. The balances show which way the file runs, and which way the rows of one day do."""
    days = [row.date for row in rows if row.amount]
    ends = [rows[::-1], rows] if days and days[0] > days[-1] else [rows, rows[::-1]]
    as_given = ends if days and days[0] == days[-1] else ends[:1]

    def links(ordered: Sequence[Movement]) -> tuple[int, int]:
        pairs = pairwise(row for row in ordered if row.balance is not None)
        steps = [((b.balance or 0) - (a.balance or 0), b.amount or 0) for a, b in pairs]
        return sum(abs(step) == abs(amount) for step, amount in steps), sum(step == amount for step, amount in steps)

    if links(ends[0])[1] >= sum(row.balance is not None for row in rows) - 1:
        return ends[0]
    return max([*as_given, *(sorted(end, key=lambda row: row.date) for end in ends)], key=links)


def running_balances(rows: Sequence[Movement], source: Source) -> tuple[Cents | None, Cents | None]:
    """Return the balance before the first row and after the last, if a running balance shows them.

    A balance that doesn't follow from the one before is noted, since it shows a row that is missing or misread.
    """
    ordered = in_order(rows)
    stated = [at for at, row in enumerate(ordered) if row.balance is not None]
    if not stated:
        return None, None
    if gaps := _gaps(ordered, 1):
        if len(stated) > 2 and not _gaps(ordered, -1):
            source.note("the running balance falls when money comes in; check that the signs are not reversed")
            return None, None
        row, expected = gaps[0]
        cause = f"the balance in {row.where} is {dollars(row.balance or 0)}, and the rows give {dollars(expected)}"
        source.note(f"{cause}; rows may be missing, or the file may hold several accounts")
    first, last = stated[0], stated[-1]
    opening = (ordered[first].balance or 0) - sum(row.amount or 0 for row in ordered[: first + 1])
    return opening, (ordered[last].balance or 0) + sum(row.amount or 0 for row in ordered[last + 1 :])


def _gaps(rows: Sequence[Movement], direction: int) -> list[tuple[Movement, Cents]]:
    gaps: list[tuple[Movement, Cents]] = []
    running = None
    for row in rows:
        running = None if running is None else running + direction * (row.amount or 0)
        if row.balance is not None:
            gaps += [(row, running)] if running is not None and running != row.balance else []
            running = row.balance
    return gaps
