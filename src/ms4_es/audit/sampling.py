"""A sample of a report's rows that anyone can draw again, with this program or without it."""

import heapq
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import Any

from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Report
from ms4_es.reports.query import report
from ms4_es.session import AsOf, KnownAt, LedgerSession, named


def drawn(population: int, size: int, seed: str) -> list[int]:
    """The rows, numbered from 1, for which the SHA-256 of "SEED,ROW" is lowest. A larger sample holds a smaller."""
    rows = heapq.nsmallest(size, range(1, population + 1), key=lambda row: sha256(f"{seed},{row}".encode()).digest())
    return sorted(rows)


def sample(
    session: LedgerSession, name: str, size: int, seed: int | str, as_of: AsOf, known_at: KnownAt, **narrowing: Any
) -> Report:
    """With `known_at` and no `as_of`, it is as of that entry's recording, so that no later day changes a row."""
    seed = named("seed", seed)
    if type(size) is not int or size < 1:
        raise Refused([Problem("", "size", "give a whole number, from 1")])
    if as_of is None and known_at is not None:
        with session.database.reading():
            recorded = datetime.fromisoformat(session.entry(max(1, session.position(known_at))).recorded_at)
            as_of = recorded.astimezone(session.home_zone().info)
    whole = report(session, name, as_of=as_of, known_at=known_at, **narrowing)
    wanted = set(drawn(len(whole.rows), size, seed))
    rows = [row for number, row in enumerate(whole.rows, 1) if number in wanted]
    return replace(whole, title=f"{whole.title}: {len(rows):,} of {len(whole.rows):,} rows, by seed {seed}", rows=rows)
