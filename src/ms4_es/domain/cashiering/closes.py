"""Finds a close in a town's stream of closes."""

from collections.abc import Sequence
from datetime import date

from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events import BooksClosed


def close_covering(closes: Sequence[AnyEntry], day: date) -> Entry[BooksClosed] | None:
    """The close that closed a day."""
    for entry in closes:
        if type(entry.fact) is BooksClosed and entry.fact.through >= day.isoformat():
            return entry  # type: ignore[return-value]
    return None
