"""The part of the API for controls and auditors."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.access.controls import Controls
from ms4_es.approvals import Proposal, Verdict
from ms4_es.web.api import core
from ms4_es.web.auth import Clerk, Reader, Recorder

router = core.new_router()


@router.get("/controls", response_model=Controls)
def controls(visit: Reader, known_at: core.KnownAt = None) -> Response:
    """Whether the two-person rule was in force, who held which role, and which proposals waited."""
    return core.as_response(visit.ledger.controls(known_at=known_at).to_dict())


@router.get("/samples/{name}", response_model=list[dict[str, Any]], responses=core.LABELLED)
def sample(
    visit: Reader,
    name: str,
    size: Annotated[int, Query(ge=1)],
    seed: str,
    as_of: core.AsOf = None,
    known_at: core.KnownAt = None,
    town: str | None = None,
    start: Annotated[str | None, Query(alias="from")] = None,
    end: Annotated[str | None, Query(alias="to")] = None,
    period: Annotated[str | None, Query(description="FY2026, 2026, 2026-06 or FIRST..LAST")] = None,
    by: Annotated[str | None, Query(description="Draw in proportion to the dollars in this column")] = None,
) -> Response:
    """Rows of a report, as `ms4 sample` draws them. The header `MS4-Known-At` has the entry to cite."""
    narrowing: dict[str, Any] = {"town": town, "start": start, "end": end, "period": period, "by": by}
    found = visit.ledger.sample(name, size=size, seed=seed, as_of=as_of, known_at=known_at, **narrowing)
    return core.as_response(found.to_dicts(), core.labels(visit, found.as_of, found.known_at))


@router.get("/proposals/{number}", response_model=Proposal)
def proposal(visit: Reader, number: int) -> Response:
    """A proposal, with what approving it now would take off."""
    return core.as_response(visit.ledger.proposal(number).to_dict())


@router.post("/proposals/{number}/approve", status_code=201, response_model=Verdict)
def approve(
    visit: Clerk,
    number: int,
    amount: Annotated[str | None, Query(description="Approve it only if it takes off just this")] = None,
    anyway: Annotated[str | None, Query(description="Why an unlawful act is to be recorded")] = None,
) -> Response:
    """Records what another account proposed, judged afresh. A reduction needs a supervisor."""
    return core.as_response(visit.ledger.approve(number, amount=amount, anyway=anyway).to_dict(), status=201)


@router.post("/proposals/{number}/reject", status_code=201, response_model=Verdict)
def reject(visit: Recorder, number: int, reason: Annotated[str, Query(description="Why")]) -> Response:
    """A supervisor rejects any proposal. Whoever made one may withdraw it."""
    return core.as_response(visit.ledger.reject(number, reason=reason).to_dict(), status=201)
