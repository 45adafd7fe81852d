"""Tells money in from money out: by the amounts' signs, a column of types, or the running balance."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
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
    amount: Cents | None  # None for a row that only states the balance
    marked: int  # 1 or -1 if the amount itself says CR or DR
    types: tuple[str, ...]  # the cell of each column of types, and last the heading of its section
    balance: Cents | None
    sure: bool = False  # of its sign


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
    typed = any(direction_of(each) for row in moving for each in row.types)
    mixed = typed or len(unsure) < len(moving)  # or else it may be a signed file that has only deposits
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
    """Oldest first. Where the dates don't show which end that is, the balances may."""
    days = [row.date for row in rows if row.amount]
    if days and days[0] != days[-1]:
        return rows if days[0] < days[-1] else rows[::-1]

    def ties(ordered: Sequence[Movement]) -> int:
        return sum(abs((b.balance or 0) - (a.balance or 0)) == abs(b.amount or 0) for a, b in pairwise(ordered))

    return max(rows, rows[::-1], key=ties)


def check_balances(rows: Sequence[Movement], source: Source) -> None:
    """A balance that doesn't follow from the one before shows a row that is missing or misread."""
    ordered = in_order(rows)
    gaps, opposite = _gaps(ordered, 1), _gaps(ordered, -1)
    if gaps and not opposite and sum(row.balance is not None for row in rows) > 2:
        source.note("the running balance falls when money comes in; check that the signs are not the other way round")
    elif gaps:
        row, expected = gaps[0]
        cause = f"the balance in {row.where} is {dollars(row.balance or 0)}, and the rows give {dollars(expected)}"
        source.note(f"{cause}; rows may be missing, or the file may hold several accounts")


def _gaps(rows: Sequence[Movement], direction: int) -> list[tuple[Movement, Cents]]:
    gaps: list[tuple[Movement, Cents]] = []
    running = None
    for row in rows:
        running = None if running is None else running + direction * (row.amount or 0)
        if row.balance is not None:
            gaps += [(row, running)] if running is not None and running != row.balance else []
            running = row.balance
    return gaps
