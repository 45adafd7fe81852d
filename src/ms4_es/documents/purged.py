"""A case as documents may tell it, once some of its files were purged."""

from msgspec.structs import replace

from ms4_es.application.custody.purging import purge_told
from ms4_es.application.session import LedgerSession
from ms4_es.domain.case import Case
from ms4_es.domain.events import EvidenceAttached
from ms4_es.store.lookups.own_entries import purges


def printable(session: LedgerSession, case: Case) -> Case:
    """The log keeps a purged file's name and caption. Here they give way to the fact of the purge."""
    found, entries = purges(session.database), []
    for each in case.entries:
        if (purge := found.get(each.entry)) and isinstance(each.fact, EvidenceAttached):
            told = {"filename": "(purged)", "description": f"The file was {purge_told(purge)}", "note": None}
            each = replace(each, fact=replace(each.fact, **told))
        entries.append(each)
    return Case(entries) if found else case
