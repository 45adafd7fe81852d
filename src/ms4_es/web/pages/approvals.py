"""The queue of proposals, and the two-person rule itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es import approvals
from ms4_es.access.controls import CONTROLS_OFF
from ms4_es.access.roles import login_of
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, given_fields
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.law.statement.party_names import with_names
from ms4_es.privacy.purged import proposed_without_purged_names, without_purged_names
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader, Recorder, Supervisor, Visit
from ms4_es.web.bodies import SmallForm
from ms4_es.web.forms.fields import Control, debt_of, described
from ms4_es.web.forms.wording import Suggestion, are_all_seen, reworded, suggestions_for
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.labels import shares_in_words
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/approvals")
SHOWN = 50  # of a proposal's facts and cases
DECIDED_SHOWN = 10
_UNSHOWN = ("type", "id", "sealed", "sha256", "entry", "estimated", "replaces", "approved_by", CONFIDENTIAL_FIELD)
_REASON = Control("reason", "Reason", "line")


@router.get("")
def queue(visit: Reader) -> Response:
    return _queue(visit)


@router.post("")
def switch(visit: Supervisor, posted: SmallForm) -> Response:
    try:
        if posted.text("_do") == "adopt":
            visit.ledger.adopt_controls()
            return go_to("/approvals")
        return go_to(f"/approvals/{visit.ledger.end_controls(reason=posted.text('reason')).pending}?proposed=yes")
    except LedgerError as error:
        return _queue(visit, error)


def _queue(visit: Visit, error: Exception | None = None) -> Response:
    controls, decided = visit.ledger.controls(), visit.ledger.ask(approvals.lately_decided, DECIDED_SHOWN)
    context = {
        "controls": controls,
        "waiting": [_named(visit, visit.ledger.proposal(number)) for number in controls.waiting],
        "decided": [(_named(visit, proposal), by) for proposal, by in decided],
        "off": CONTROLS_OFF,
    }
    return page(visit.request, "controls/approvals", status_of(error), problems=problems_of(error), **context)


@router.get("/{number}")
def proposal_page(visit: Reader, number: int) -> Response:
    return _proposal(visit, number)


@router.post("/{number}")
def decide(visit: Recorder, number: int, posted: SmallForm) -> Response:
    if posted.text("_do") in ("reject", "reword"):
        suggestions = suggestions_for(visit, visit.ledger.proposal(number).cases[:SHOWN], [_REASON], posted.values, {})
        if posted.text("_do") == "reword":
            return _proposal(visit, number, reason=str(_REASON.read(reworded(suggestions, posted.values, {})[0])))
        if not are_all_seen(suggestions, posted):
            return _proposal(visit, number, reason=posted.text("reason"), suggestions=suggestions)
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


def _proposal(
    visit: Visit, number: int, error: Exception | None = None, reason: str = "", suggestions: Sequence[Suggestion] = ()
) -> Response:
    review = visit.ledger.ask(approvals.review, number, visit.account)
    context = {
        "proposal": _named(visit, review.proposal),
        "decision": review.decision,
        "facts": visit.ledger.ask(proposed_without_purged_names, review.facts),
        "in_words": lambda fact: _in_words(visit, fact),
        "corrected": lambda fact: _corrected(visit, fact),
        "changes": review.pack_changes,
        "why_not": review.why_not,
        "is_sender": login_of(visit.account.name) == login_of(review.proposal.operator),
        "reason": reason,
        "suggestions": suggestions,
        "shown": SHOWN,
        "problems": problems_of(error),
    }
    return page(visit.request, "controls/proposal", status_of(error), **context)


def _named(visit: Visit, proposal: approvals.Proposal) -> approvals.Proposal:
    """The proposal in words. If it is about one case, its parties are given by name."""
    proposal = replace(proposal, summary=shares_in_words(proposal.summary, partial(debt_of, visit)))
    if len(proposal.cases) != 1 or not visit.ledger.ask(lookups.find_case, proposal.cases[0]):
        return proposal
    statement = visit.ledger.statement(proposal.cases[0])
    effects = tuple(replace(effect, undoes=with_names(effect.undoes, statement)) for effect in proposal.effects)
    return replace(proposal, summary=with_names(proposal.summary, statement), effects=effects)


def _in_words(visit: Visit, fact: Mapping[str, Any]) -> dict[str, str]:
    shown = {name: value for name, value in fact.items() if name not in _UNSHOWN and value is not None}
    return described(visit, fact["type"], shown, fact.get("case"))


def _corrected(visit: Visit, fact: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """What a correction changes in the entry that it replaces: each label, with the old value and the new."""
    [entry] = visit.ledger.ask(without_purged_names, [visit.ledger.ask(lookups.entry, fact["replaces"])])
    stored = {"type": entry.type, "case": entry.case, "at": entry.fact.at, **given_fields(entry.fact)}
    stored = {name: value for name, value in stored.items() if name in fact or name not in entry.resolved}
    old, new = _in_words(visit, stored), _in_words(visit, fact)
    labels = [label for label in old | new if old.get(label) != new.get(label)]
    return [(label, old.get(label, "nothing"), new.get(label, "nothing")) for label in labels]
