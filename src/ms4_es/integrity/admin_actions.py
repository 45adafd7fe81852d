"""The grounds for what is done to the ledger itself: a reason, and a second person's approval."""

from collections.abc import Sequence

from ms4_es.access.own_stream import append, present_time
from ms4_es.domain.events import Event
from ms4_es.domain.events.controls import Action
from ms4_es.domain.values import is_blank, read_text
from ms4_es.domain.wording import normalized
from ms4_es.errors import Problem, Refused
from ms4_es.session import LedgerSession, named


def reason_in(reason: str) -> str:
    try:
        if is_blank(reason):
            raise ValueError("it is empty; say why")
        return read_text(reason)
    except ValueError as error:
        raise Refused([Problem("", "reason", str(error))]) from None


def grounds(session: LedgerSession, reason: str, approved_by: str) -> dict[str, str]:
    """The fields that such an event shares with the others, its time included."""
    reason = reason_in(reason)
    approver = approved.approver if (approved := session.caller.approved) else named("approved_by", approved_by)
    if (normalized(approver) or approver) == (normalized(session.operator) or session.operator):
        raise Refused([Problem("", "approved_by", f"{approver} is the operator; name a second person")])
    return {"at": present_time(session), "reason": reason, "approved_by": approver}


def record(
    session: LedgerSession, facts: Sequence[Event], recorded_at: str, action: Action, summary: str
) -> int | None:
    """Inside the caller's write. Under controls it is proposed instead, and this returns the proposal."""
    from ms4_es.access.gate import NeedsApproval  # it brings the whole law engine with it
    from ms4_es.access.proposals import propose

    try:
        append(session, facts, recorded_at)
    except NeedsApproval:
        held = {name: getattr(facts[0], name) for name in ("entry", "reason", "approved_by")}
        return propose(session, action, f"{summary}; reason: {held['reason']}", [held])
    return None
