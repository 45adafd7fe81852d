"""The part of the API for the month's end and the year's end."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import Response

from ms4_es.accounting.closing import Close
from ms4_es.documents.exports.tabular import MEDIA_TYPES
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.reviews import FaultReview
from ms4_es.web.api import core
from ms4_es.web.auth import Clerk, Reader, Supervisor
from ms4_es.web.bodies import Json

router = core.new_router()
_CLOSE = core.strings("town", "through")
_REVIEW = {
    "faults": {"type": "array", "items": {"type": "string"}},
    **core.strings("reason", "approved_by", "period", "town", "as_of"),
}


@router.post(
    "/closes",
    status_code=201,
    response_model=Close,
    responses={200: {"model": Close, "description": "A dry run"}},
    openapi_extra=core.object_body(_CLOSE, *_CLOSE),
)
def close(
    visit: Supervisor,
    body: Json,
    dry_run: bool = False,
    anyway: Annotated[str | None, Query(description="Why it is to close although money is undeposited")] = None,
) -> Response:
    """Closes a town's books through a month's end, for good. Undeposited money gives 409 unless `anyway` is given."""
    if not isinstance(body, dict) or body.keys() != _CLOSE.keys():
        raise Refused([Problem("", "", "send one object, with a town and through")])
    done = visit.ledger.close_books(**body, dry_run=dry_run, anyway=anyway)
    return core.as_response(done.to_dict(), status=200 if dry_run else 201)


@router.get("/workpapers", response_class=Response, responses={200: {"content": {MEDIA_TYPES["xlsx"]: {}}}})
def workpapers(
    visit: Reader,
    town: str,
    period: Annotated[str, Query(description="FY2026, 2026, 2026-06 or FIRST..LAST")],
    known_at: core.KnownAt = None,
) -> Response:
    """The auditor's workbook, as `ms4 workpapers` writes it."""
    return Response(
        visit.ledger.workpapers(town=town, period=period, known_at=known_at), media_type=MEDIA_TYPES["xlsx"]
    )


@router.post(
    "/fault-reviews",
    status_code=201,
    response_model=FaultReview,
    responses={200: {"model": FaultReview, "description": "They were marked before"}, **core.waiting(FaultReview)},
    openapi_extra=core.object_body(_REVIEW, "faults", "reason"),
)
def review_faults(visit: Clerk, body: Json) -> Response:
    """Marks audit faults as reviewed. `period`, `town` and `as_of` say which audit found them."""
    fields = body if isinstance(body, dict) and {"faults", "reason"} <= body.keys() <= _REVIEW.keys() else None
    if not fields or not all(type(value) is (list if name == "faults" else str) for name, value in fields.items()):
        raise Refused([Problem("", "", "send one object, with a list of faults, a reason and perhaps approved_by")])
    done = visit.ledger.review_faults(**fields)
    return core.as_response(done.to_dict(), status=202 if done.pending else 201 if done.entries else 200)
