"""What these aggregates are made of: stored entries, and facts that are about to be."""

import sys
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from ms4_es.domain.case import voids_in
from ms4_es.domain.entry import AnyEntry, E
from ms4_es.domain.events import EntryVoided, Event

F = TypeVar("F", bound=Event)


class Item(Struct, Generic[E], frozen=True, gc=False):
    entry: int
    id: str
    case: str | None
    fact: E
    caused_by: str | None = None
    known_at: int = sys.maxsize  # the last entry of its transaction, once it is stored


class Fault(NamedTuple):
    """A contradiction, and the entries involved in it. The last is the likeliest cause."""

    entries: Sequence[int]
    field: str
    message: str


def live_items(entries: Sequence[AnyEntry]) -> list[Item[Event]]:
    voided = voids_in(entries)
    live = (entry for entry in entries if entry.entry not in voided and type(entry.fact) is not EntryVoided)
    return [
        Item(entry.entry, entry.id, entry.case, entry.fact, entry.caused_by, entry.transaction[1]) for entry in live
    ]


def of_kind(items: Iterable[Item[Event]], kind: type[F]) -> list[Item[F]]:
    return [item for item in items if type(item.fact) is kind]  # type: ignore[misc]
