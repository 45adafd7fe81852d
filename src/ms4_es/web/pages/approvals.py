"""The queue of proposals, and the two-person rule itself."""

from difflib import unified_diff
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es import approvals
from ms4_es.access import proposals
from ms4_es.access.roles import Forbidden, login_of
from ms4_es.access.switching import CONTROLS_OFF
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.web.auth import Reader, Recorder, Supervisor, Visit, secret_of
from ms4_es.web.bodies import SmallForm
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/approvals")
SHOWN = 50  # of a proposal's facts and cases
DECIDED_SHOWN = 10


@router.get("")
def queue(visit: Reader) -> Response:
    return _queue(visit)


@router.post("")
def switch(visit: Supervisor, posted: SmallForm) -> Response:
    try:
        if visit.site.is_local(secret_of(visit.request)):
            raise Forbidden("the one-time link is no account; sign in with a supervisor's account")
        if posted.text("_do") == "adopt":
            visit.ledger.adopt_controls()
            return go_to("/approvals")
        return go_to(f"/approvals/{visit.ledger.end_controls(reason=posted.text('reason')).pending}?proposed=yes")
    except LedgerError as error:
        return _queue(visit, error)


def _queue(visit: Visit, error: Exception | None = None) -> Response:
    session = visit.session
    with session.database.reading():
        controls = visit.ledger.controls()
        latest = sorted(proposals.decisions(session.database).values(), key=lambda entry: -entry.entry)[:DECIDED_SHOWN]
        waiting = [visit.ledger.proposal(number) for number in controls.waiting]
        decided = [(visit.ledger.proposal(entry.fact.entry), entry.operator) for entry in latest]
    context = {"controls": controls, "waiting": waiting, "decided": decided, "off": CONTROLS_OFF.partition(" `")[0]}
    return page(
        visit.request, "controls/approvals", status_of(error) if error else 200, problems=_faults(error), **context
    )


@router.get("/{number}")
def proposal_page(visit: Reader, number: int) -> Response:
    return _proposal(visit, number)


@router.post("/{number}")
def decide(visit: Recorder, number: int, posted: SmallForm) -> Response:
    try:
        if posted.text("_do") == "approve":
            visit.ledger.approve(number, amount=posted.text("_amount"), anyway=posted.text("_anyway").strip() or None)
        elif posted.text("_do") == "reject":
            visit.ledger.reject(number, reason=posted.text("reason"))
        else:
            raise Refused([Problem("", "", "choose to approve it or to reject it")])
    except LedgerError as error:
        return _proposal(visit, number, error, posted.text("reason"))
    return go_to(f"/approvals/{number}")


def _proposal(visit: Visit, number: int, error: Exception | None = None, reason: str = "") -> Response:
    session, account = visit.session, visit.account
    with session.database.reading():
        made, found = approvals.proposal_named(session, number), visit.ledger.proposal(number)
        held = proposals.held_by(session, made)
        try:
            approvals.check_may_approve(session, made, account)
            why_not = None
        except LedgerError as refusal:
            why_not = str(refusal)
        context: dict[str, Any] = {
            "decision": session.entry(found.decided_by) if found.decided_by else None,
            "facts": held if found.action in ("record", "import") else (),
            "changes": _pack_changes(visit, held[0], number) if found.action == "adopt_rules" else (),
            "own": login_of(account.name) == login_of(found.operator),
        }
    context |= {"proposal": found, "why_not": why_not, "reason": reason, "shown": SHOWN, "problems": _faults(error)}
    return page(visit.request, "controls/proposal", status_of(error) if error else 200, **context)


def _pack_changes(visit: Visit, held: proposals.Held, known_at: int) -> list[str]:
    """Against the pack that was in force on its first day."""
    town = visit.session.town(held["town"], known_at)
    before = town.adoption_at(town.zone.span(held["effective"])[0]).fact.pack
    return [*unified_diff(before.splitlines(), held["pack"].splitlines(), n=2, lineterm="")][2:]


def _faults(error: Exception | None) -> tuple[Problem, ...]:
    return problems_of(error) if error else ()
