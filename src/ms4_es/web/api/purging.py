"""The part of the API that purges an entry's attachment or confidential value."""

from fastapi.responses import Response

from ms4_es.errors import Problem, Refused
from ms4_es.integrity.purge import Purge
from ms4_es.web.api import core
from ms4_es.web.auth import Supervisor
from ms4_es.web.bodies import Json

router = core.new_router()
_GROUNDS = ("reason", "approved_by")


@router.post(
    "/entries/{number}/purge",
    status_code=201,
    response_model=Purge,
    response_model_exclude_none=True,
    responses={200: {"model": Purge, "description": "It was purged before"}, **core.waiting(Purge)},
    openapi_extra=core.object_body(core.strings(*_GROUNDS), "reason"),
)
def purge(visit: Supervisor, number: int, body: Json, response: Response) -> Purge:
    """Destroys an entry's attachment or confidential value. One that was purged before gives 200."""
    if not isinstance(body, dict) or not {"reason"} <= body.keys() <= {*_GROUNDS}:
        raise Refused([Problem("", "", "send one object, with a reason and, unless it needs approval, approved_by")])
    done = visit.ledger.purge(number, **body)
    response.status_code = 202 if done.pending else 200 if done.duplicate else 201
    return done
