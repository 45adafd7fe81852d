"""A case as documents may tell it, once some of its files were purged."""

from msgspec.structs import replace

from ms4_es.domain.case import Case
from ms4_es.domain.events import EvidenceAttached
from ms4_es.integrity.purge import describe_purge
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import purges


def printable(session: LedgerSession, case: Case) -> Case:
    """The log keeps a purged file's name and caption. Here they give way to the fact of the purge."""
    found, entries = purges(session.database), []
    for entry in case.entries:
        if (purge := found.get(entry.entry)) and isinstance(entry.fact, EvidenceAttached):
            told = {"filename": "(purged)", "description": f"The file was {describe_purge(purge)}", "note": None}
            entry = replace(entry, fact=replace(entry.fact, **told))
        entries.append(entry)
    return Case(entries) if found else case
