"""Proposals: entries that hold what is asked for, and change nothing until a second person approves them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from ms4_es.domain.entry import Entry
from ms4_es.domain.events import ProposalApproved, ProposalContinued, ProposalMade, ProposalRejected
from ms4_es.domain.events.controls import Action
from ms4_es.session import LedgerSession
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entries, own_entry_numbers

Payload = Sequence[dict[str, Any]]  # the facts as submitted, or the arguments of another action
Made = Entry[ProposalMade]
Decided = Entry[ProposalApproved] | Entry[ProposalRejected]
_ENTRY_SIZE = 2**20  # characters; an export's line may have four times as many


@dataclass(frozen=True, slots=True)
class Request:
    """What a write asks for, in the form in which it waits and is later carried out."""

    action: Action
    summary: str
    payload: Payload
    anyway: str | None = None
    enclosures: Sequence[bytes] = ()  # its files and confidential values, which stay out of the log


class Waiting(NamedTuple):
    """A proposal of facts that is not yet decided."""

    entry: int
    operator: str
    payload: Payload


def waiting_facts(session: LedgerSession) -> list[Waiting]:
    of_facts = [made for made in waiting(session) if made.fact.action in ("record", "import")]
    return [Waiting(made.entry, made.operator, payload_of(session, made)) for made in of_facts]


def find_same(session: LedgerSession, operator: str, request: Request) -> int | None:
    """The operator's waiting proposal that asks for just this. Asking again adds nothing, unless a reason is given."""
    for made in waiting(session):
        same_request = (made.operator, made.fact.action, made.fact.anyway) == (operator, request.action, request.anyway)
        if same_request and payload_of(session, made) == json.loads(json.dumps(request.payload)):
            return made.entry
    return None


def in_parts(payload: Payload) -> Iterator[tuple[dict[str, Any], ...]]:
    """Splits a long payload, so that each part fits in one entry."""
    start, size = 0, 0
    for place, item in enumerate(payload):
        length = len(json.dumps(item))
        if size and size + length > _ENTRY_SIZE:
            yield tuple(payload[start:place])
            start, size = place, 0
        size += length
    yield tuple(payload[start:])


def payload_of(session: LedgerSession, proposal: Made) -> list[dict[str, Any]]:
    rest = sorted(session.log.entries(range(proposal.entry + 1, proposal.transaction[1] + 1)), key=lambda e: e.entry)
    more = [item for entry in rest if type(entry.fact) is ProposalContinued for item in entry.fact.held]
    return [*proposal.fact.held, *more]


def decisions(database: Database, known_at: int = 2**62) -> dict[int, Decided]:
    """Each decided proposal's number, with the entry that decided it."""
    found: list[Decided] = [*own_entries(database, ProposalApproved), *own_entries(database, ProposalRejected)]
    return {entry.fact.entry: entry for entry in found if entry.entry <= known_at}


def waiting(session: LedgerSession, known_at: int = 2**62) -> list[Made]:
    numbers = {number for number in own_entry_numbers(session.database, ProposalMade) if number <= known_at}
    undecided = numbers - decisions(session.database, known_at).keys() if numbers else ()
    return cast(list[Made], sorted(session.log.entries(undecided), key=lambda entry: entry.entry))
