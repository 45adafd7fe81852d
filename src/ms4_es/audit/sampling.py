"""A sample of a report's rows that anyone can draw again, with this program or without it."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from hashlib import sha256
from math import log
from typing import Any

from ms4_es.domain.money import dollars
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.reports.periods import as_of_for, read_dates, read_period
from ms4_es.reports.projection import Report
from ms4_es.reports.query import report
from ms4_es.reports.registry import projection
from ms4_es.session import AsOf, KnownAt, LedgerSession, named


def _hash(seed: str, row: int) -> int:
    return int.from_bytes(sha256(f"{seed},{row}".encode()).digest())


def drawn(population: int, size: int, seed: str) -> list[int]:
    """The rows, numbered from 1, for which the SHA-256 of "SEED,ROW" is lowest. A larger sample holds a smaller."""
    return sorted(heapq.nsmallest(size, range(1, population + 1), key=lambda row: _hash(seed, row)))


def drawn_by_dollars(amounts: Sequence[Decimal], size: int, seed: str) -> list[int]:
    """As if one dollar after another were picked from the rows not yet drawn (Efraimidis and Spirakis's method)."""
    keys = {
        row: -log((_hash(seed, row) + 1) / 2**256) / float(amount) for row, amount in enumerate(amounts, 1) if amount
    }
    return sorted(heapq.nsmallest(size, keys, key=keys.__getitem__))


def sample(
    session: LedgerSession,
    name: str,
    size: int,
    seed: int | str,
    as_of: AsOf,
    known_at: KnownAt,
    by: str | None = None,
    **narrowing: Any,
) -> Report:
    """With `known_at` and no `as_of`, it is as of that entry's recording, so that no later day changes a row."""
    seed = named("seed", seed)
    if type(size) is not int or size < 1:
        raise Refused([Problem("", "size", "give a whole number, from 1")])
    of_money = [column for column, kind in projection(name).columns.items() if kind == "money"]
    if by is not None and by not in of_money:
        fix = suggestion(str(by), of_money, most=20) if of_money else "leave it out"
        raise Refused([Problem("", "by", f"the report has no column of dollars named {quoted(by)}; {fix}")])
    if as_of is None and known_at is not None:
        as_of = _when_known(session, known_at, narrowing)
    whole = report(session, name, as_of=as_of, known_at=known_at, **narrowing)
    if not whole.reproducible:
        raise Refused([Problem("", "town", "the towns closed that period apart, and it has changed since; choose one")])
    if by:
        column = [*whole.columns].index(by)
        amounts = [abs(row[column] or Decimal(0)) for row in whole.rows]
        numbers = drawn_by_dollars(amounts, size, seed)
        covered = sum((amounts[number - 1] for number in numbers), Decimal(0))
        method = f"{dollars(covered)} of {dollars(sum(amounts, Decimal(0)))} in {by}, by seed {seed}"
    else:
        numbers, method = drawn(len(whole.rows), size, seed), f"by seed {seed}"
    rows = [whole.rows[number - 1] for number in numbers]
    return replace(whole, title=f"{whole.title}: {len(rows):,} of {len(whole.rows):,} rows, {method}", rows=rows)


def _when_known(session: LedgerSession, known_at: KnownAt, narrowing: dict[str, Any]) -> AsOf:
    """When an entry was recorded, or the period's end if that is earlier."""
    with session.database.reading():
        recorded = datetime.fromisoformat(session.entry(max(1, session.position(known_at))).recorded_at)
        if period := narrowing.get("period"):
            span = read_period(session, period, narrowing.get("town"), known_at)
        else:
            span = read_dates(session, narrowing.get("start"), narrowing.get("end"))
        return as_of_for(session, span.end, recorded.astimezone(session.home_zone().info))
