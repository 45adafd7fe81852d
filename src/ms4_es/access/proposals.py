"""Proposals: entries that hold what is asked for, and change nothing until a second person approves them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ms4_es.access import own_stream
from ms4_es.access.gate import authenticated
from ms4_es.access.reductions import Reduction
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import ProposalApproved, ProposalContinued, ProposalMade, ProposalRejected
from ms4_es.domain.events.controls import Action
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.session import LedgerSession
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.side_tables.controls import Enclosures

Held = dict[str, Any]
Made = Entry[ProposalMade]
Decided = Entry[ProposalApproved] | Entry[ProposalRejected]
_ENTRY_SIZE = 2**20  # characters; an export's line may have four times as many


def propose(
    session: LedgerSession,
    action: Action,
    summary: str,
    held: Sequence[Held],
    reductions: Iterable[Reduction] = (),
    *,
    anyway: str | None = None,
    enclosures: Iterable[bytes] = (),
) -> int:
    """Inside the caller's write. Returns the proposal's entry. Asking again for what still waits adds nothing."""
    held, operator = json.loads(json.dumps(held)), authenticated(session).name
    for entry in waiting(session.database):
        if (entry.operator, entry.fact.action) == (operator, action) and _is_retry(
            held, held_by(session, entry), entry
        ):
            return entry.entry
    at, (first, *rest) = own_stream.present_time(session), _in_parts(held)
    amount = str(decimal(sum(reduction.amount for reduction in reductions)))
    made = ProposalMade(at=at, action=action, summary=summary, amount=amount, held=first, anyway=anyway)
    number = own_stream.append(session, [made, *(ProposalContinued(at=at, held=part) for part in rest)])[0]
    Enclosures(session.database).keep(number, enclosures)
    return number


def _is_retry(ours: Sequence[Held], theirs: Sequence[Held], proposal: Made) -> bool:
    """A retry under the same ids may differ in what "now" meant, and in the salt of a confidential value."""
    if not (ids := {each.get("id") for each in ours} & {each.get("id") for each in theirs} - {None}):
        return ours == theirs

    def gist(held: Sequence[Held]) -> list[Held]:
        untimed = ("EntryVoided", "OfficeClosed", "NoteAdded", "EvidenceAttached")
        return [each | {"sealed": None} | ({"at": None} if each["type"] in untimed else {}) for each in held]

    if gist(ours) != gist(theirs):
        cause = f"id {quoted(min(map(str, ids)))} is taken by proposal {proposal.entry}, which differs and still waits"
        raise Refused([Problem("", "id", f"{cause}; withdraw that with `ms4 reject`, or give this a new id")])
    return True


def _in_parts(held: Sequence[Held]) -> Iterator[tuple[Held, ...]]:
    start, size = 0, 0
    for place, each in enumerate(held):
        length = len(json.dumps(each))
        if size and size + length > _ENTRY_SIZE:
            yield tuple(held[start:place])
            start, size = place, 0
        size += length
    yield tuple(held[start:])


def held_by(session: LedgerSession, proposal: Made) -> list[Held]:
    rest = sorted(session.log.entries(range(proposal.entry + 1, proposal.transaction[1] + 1)), key=lambda e: e.entry)
    more = [held for entry in rest if type(entry.fact) is ProposalContinued for held in entry.fact.held]
    return [*proposal.fact.held, *more]


def decisions(database: Database, known_at: int = 2**62) -> dict[int, Decided]:
    """Each decided proposal's number, with the entry that decided it."""
    found: list[Decided] = [*own_entries(database, ProposalApproved), *own_entries(database, ProposalRejected)]
    return {entry.fact.entry: entry for entry in found if entry.entry <= known_at}


def waiting(database: Database, known_at: int = 2**62) -> list[Made]:
    decided = decisions(database, known_at)
    return [
        entry for entry in own_entries(database, ProposalMade) if entry.entry <= known_at and entry.entry not in decided
    ]
