"""Records that audit faults were reviewed. It is outside the audit package, since approvals call it too."""

from dataclasses import dataclass

from ms4_es.access.commit import Transaction
from ms4_es.access.proposals import Payload, Request
from ms4_es.access.routine import is_nobody
from ms4_es.domain.answer import MayWait
from ms4_es.domain.events import FaultReviewed
from ms4_es.domain.wording import counted, quoted
from ms4_es.errors import Problem, Refused


@dataclass(frozen=True, slots=True)
class FaultReview(MayWait):
    faults: tuple[str, ...]  # their ids
    entries: tuple[int, ...]  # those that mark them; none if they were marked before
    pending: int | None = None  # the proposal, if it awaits a second person. Nothing is marked yet


def record_reviews(tx: Transaction, marks: Payload, approved_by: str | None = None) -> FaultReview:
    """Each mark has a fault's `fault`, `test` and `message`, and the `reason`."""
    tx.writer.require_types(["FaultReviewed"])
    approver = tx.approver(approved_by)
    if approver == (approved_by or "").strip() and is_nobody(approver):
        raise Refused([Problem("", "approved_by", f"{quoted(approver)} is nobody; name a second person")])
    entries = tx.entries([FaultReviewed(at=tx.now(), approved_by=approver, **mark) for mark in marks])
    pending = tx.commit(entries, lambda: Request("review_faults", _summary(marks), marks))
    numbers = [] if pending else [entry.entry for entry in entries]
    return FaultReview(tuple(mark["fault"] for mark in marks), tuple(numbers), pending)


def _summary(marks: Payload) -> str:
    lines = [f"Mark {counted(len(marks), 'audit fault')} as reviewed; reason: {marks[0]['reason']}"]
    return "\n".join([*lines, *(f"{mark['test']}: {mark['message']}" for mark in marks)])
