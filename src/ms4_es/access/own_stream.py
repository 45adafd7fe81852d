"""Appends entries about the ledger itself."""

from collections.abc import Sequence
from uuid import uuid4

from ms4_es.domain.entry import Entry
from ms4_es.domain.events import Event
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import next_own_version


def present_time(session: LedgerSession) -> str:
    return session.home_zone().store(session.clock())


def append(session: LedgerSession, facts: Sequence[Event], recorded_at: str | None = None) -> range:
    """As one transaction, inside the caller's write. Returns their numbers."""
    head, first_version = session.log.head(), next_own_version(session.database)
    numbers, recorded_at = range(head + 1, head + 1 + len(facts)), recorded_at or session.next_recorded_at()
    together, who = (numbers[0], numbers[-1]), (session.operator, session.channel)
    session.log.append(
        [
            Entry(number, together, version, recorded_at, None, None, str(uuid4()), *who, fact)
            for version, (number, fact) in enumerate(zip(numbers, facts, strict=True), first_version)
        ]
    )
    return numbers
