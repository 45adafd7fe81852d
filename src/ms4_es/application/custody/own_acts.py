"""Records what is done to the ledger itself, on a reason and a second person's approval."""

from collections.abc import Sequence
from uuid import uuid4

from ms4_es.application.session import LedgerSession, named
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import Event
from ms4_es.domain.values import is_blank, read_text
from ms4_es.domain.wording import squashed
from ms4_es.errors import Problem, Refused
from ms4_es.store.own_entries import next_own_version


def grounds(session: LedgerSession, reason: str, approved_by: str) -> dict[str, str]:
    """The fields that such an event shares with the others, its time included."""
    try:
        if is_blank(reason):
            raise ValueError("it is empty; say why")
        reason = read_text(reason)
    except ValueError as error:
        raise Refused([Problem("", "reason", str(error))]) from None
    approver = named("approved_by", approved_by)
    if (squashed(approver) or approver) == (squashed(session.operator) or session.operator):
        raise Refused([Problem("", "approved_by", f"{approver} is the operator; name a second person")])
    return {"at": session.home_zone().store(session.clock()), "reason": reason, "approved_by": approver}


def append(session: LedgerSession, facts: Sequence[Event], recorded_at: str) -> range:
    """As one transaction, inside the caller's write. Returns their numbers."""
    head, first_version = session.log.head(), next_own_version(session.database)
    numbers = range(head + 1, head + 1 + len(facts))
    together, who = (numbers[0], numbers[-1]), (session.operator, session.channel)
    session.log.append(
        [
            Entry(number, together, version, recorded_at, None, None, str(uuid4()), *who, fact)
            for version, (number, fact) in enumerate(zip(numbers, facts, strict=True), first_version)
        ]
    )
    return numbers
