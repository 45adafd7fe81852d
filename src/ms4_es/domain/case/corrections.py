"""A correction takes the place of the entry that it corrects, so what was attached to that entry follows it."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from ms4_es.domain.case.draft import Draft
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached, Opening


def first_entries(entries: Iterable[AnyEntry]) -> dict[int, int]:
    """Maps each entry's number to that of the entry that first recorded its fact, before any correction."""
    firsts: dict[int, int] = {}
    for entry in entries:
        firsts[entry.entry] = firsts.get(entry.replaces or 0, entry.entry)
    return firsts


def moved_files(entries: Sequence[AnyEntry | Draft], voided: set[int]) -> dict[int, EvidenceAttached]:
    """Each attachment as the corrections leave it. Its entry is not written again, so an exhibit keeps its number.

    One that was dated as its fact takes the corrected time. One with a date of its own keeps that, unless the case
    now opens later.
    """
    successors = {entry.replaces: entry for entry in entries if entry.replaces}
    if not successors:
        return {}
    times = {entry.entry: entry.fact.at for entry in entries}
    openings = [entry for entry in entries if isinstance(entry.fact, Opening) and entry.entry not in voided]
    moved = {}
    for entry in entries:
        if type(fact := entry.fact) is EvidenceAttached:
            while fact.entry and (successor := successors.get(fact.entry)):
                at = successor.fact.at if fact.at == times[fact.entry] else fact.at
                fact = replace(fact, entry=successor.entry, at=at)
            if all(_is_before(fact.at, opening.fact.at) for opening in openings):
                reopened = [opening.fact.at for opening in openings if opening.replaces and opening.entry > entry.entry]
                fact = replace(fact, at=min(reopened, default=fact.at))
            moved[entry.entry] = fact
    return moved


def _is_before(one: str, other: str) -> bool:
    """A date with no time is before nothing on its own day."""
    if "T" in one and "T" in other:
        return datetime.fromisoformat(one) < datetime.fromisoformat(other)
    return one[:10] < other[:10]
