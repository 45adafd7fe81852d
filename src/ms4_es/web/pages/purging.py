"""Purging an entry's attachment or confidential value, by form or through the JSON API."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.advisories import advise
from ms4_es.application.custody.purging import OUT_OF_REACH, Purge, purgeable, still_held_told
from ms4_es.application.recording.outcome import Recorded
from ms4_es.domain.events import EvidenceAttached
from ms4_es.errors import Problem, Refused
from ms4_es.web import api
from ms4_es.web.access import Supervisor, Visit
from ms4_es.web.bodies import Json, Upload
from ms4_es.web.fields import Control
from ms4_es.web.forms import Form, Sent, answer, show

router = APIRouter()
api_router = APIRouter(
    prefix=api.router.prefix,
    dependencies=api.router.dependencies,
    responses=api.router.responses,
    generate_unique_id_function=api.router.generate_unique_id_function,
)
_GROUNDS = (
    Control(
        "reason", "Why it must go", "text", required=True, help="This stays in the log, so don't repeat the content"
    ),
    Control("approved_by", "Approved by", "line", required=True, help="The second person who approved it"),
)
_BODY = {
    "type": "object",
    "required": ["reason", "approved_by"],
    "properties": {each.name: {"type": "string"} for each in _GROUNDS},
}


@router.get("/entries/{number}/purge")
def purge_page(visit: Supervisor, number: int) -> Response:
    return show(visit, _form(visit, number))


@router.post("/entries/{number}/purge")
def purge_by_form(visit: Supervisor, number: int, posted: Upload) -> Response:
    return answer(visit, _form(visit, number), posted)


def _form(visit: Visit, number: int) -> Form:
    entry = purgeable(visit.session, number)
    what = "file" if type(entry.fact) is EvidenceAttached else "complainant's name"

    def record(sent: Sent) -> Recorded:
        reason, approved_by = (str(sent.fields[each.name] or "") for each in _GROUNDS)
        done = visit.ledger.purge(number, reason=reason, approved_by=approved_by)
        if done.still_held_by:
            advise("storage", f"Entry {number} is purged. {still_held_told(done)}")
        return Recorded(
            int(not done.duplicate),
            int(done.duplicate),
            visit.ledger.head(),
            (done.entry,),
            (),
            (),
            pending=done.pending,
        )

    intro = f"This destroys the {what} of entry {number}, in case {entry.case}. It can't be undone. {OUT_OF_REACH}"
    return Form(f"Purge entry {number}", intro, _GROUNDS, record, None, button="Purge for good")


@api_router.post(
    "/entries/{number}/purge",
    status_code=201,
    response_model=Purge,
    response_model_exclude_none=True,
    responses={200: {"model": Purge, "description": "It was purged before"}, **api.waiting(Purge)},
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}}},
)
def purge(visit: Supervisor, number: int, body: Json, response: Response) -> Purge:
    """Destroys an entry's attachment or confidential value. One that was purged before gives 200."""
    if not isinstance(body, dict) or body.keys() != {each.name for each in _GROUNDS}:
        raise Refused([Problem("", "", "send one object, with a reason and approved_by")])
    done = visit.ledger.purge(number, **body)
    response.status_code = 202 if done.pending else 200 if done.duplicate else 201
    return done
