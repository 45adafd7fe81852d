"""Notices that were downloaded from the web application, and whether each has been recorded as served."""

from datetime import timedelta

from ms4_es.domain.events import EvidenceAttached
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.saved_work import Draft as Draft
from ms4_es.store.side_tables.saved_work import DraftTable

DRAFT_LIFETIME = timedelta(days=90)


def waiting_drafts(session: LedgerSession, case: str | None = None) -> list[Draft]:
    """The drafts that are not yet recorded as served, newest first. By default, those of every case."""
    with session.database.reading():
        drafts = recent_drafts(session, case)
        served = {name: served_files(session, name) for name in {draft.case for draft in drafts}}
    return [draft for draft in drafts if draft.key not in served[draft.case]]


def recent_drafts(session: LedgerSession, case: str | None = None) -> list[Draft]:
    """Served or not, newest first."""
    with session.database.reading():
        return DraftTable(session.database).since(int((session.clock() - DRAFT_LIFETIME).timestamp()), case)


def draft_pdf(session: LedgerSession, key: str) -> bytes | None:
    with session.database.reading():
        return DraftTable(session.database).pdf(key)


def served_files(session: LedgerSession, case: str) -> dict[str, int]:
    """The hash of each file that was recorded with an entry of the case, and that entry. Void ones are left out."""
    with session.database.reading():
        found = session.case(case)[0]
    return {
        entry.fact.sha256: entry.fact.entry
        for entry in found.entries
        if isinstance(entry.fact, EvidenceAttached)
        and entry.fact.entry
        and not {entry.entry, entry.fact.entry} & found.voids.keys()
    }
