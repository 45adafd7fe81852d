"""The complainants' names that wait for approval. They are in no case yet, and are confidential already."""

from collections.abc import Iterator
from typing import NamedTuple

from ms4_es.access.proposals import waiting_facts
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.blobs import value_in
from ms4_es.store.side_tables.controls import Enclosures


class ProposedName(NamedTuple):
    proposal: int
    case: str | None
    name: str


def proposed_names(session: LedgerSession) -> Iterator[ProposedName]:
    for proposal in waiting_facts(session):
        sealed = [fact for fact in proposal.payload if "sealed" in fact]
        kept = Enclosures(session.database).of(proposal.entry) if sealed else {}
        for fact in sealed:
            if fact["sealed"] in kept:
                yield ProposedName(proposal.entry, fact.get("case"), value_in(kept[fact["sealed"]]))
