"""A purged file's name and caption stay in its stored entry. This keeps them off pages and reports."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import purges

PURGED = {"filename": "(purged)", "description": None, "note": None}


def without_purged_names(session: LedgerSession, entries: Iterable[AnyEntry]) -> Iterator[AnyEntry]:
    """It goes by every purge, whatever point of knowledge the entries were read at."""
    purged = purges(session.database)
    for entry in entries:
        is_purged = entry.entry in purged and isinstance(entry.fact, EvidenceAttached)
        yield replace(entry, fact=replace(entry.fact, **PURGED)) if is_purged else entry


def proposed_without_purged_names(
    session: LedgerSession, facts: Iterable[Mapping[str, Any]]
) -> list[Mapping[str, Any]]:
    """The same for the facts of a proposal."""
    digests = {purge.fact.digest for purge in purges(session.database).values()}
    return [
        {name: value for name, value in {**fact, **PURGED}.items() if value} if fact.get("sha256") in digests else fact
        for fact in facts
    ]
