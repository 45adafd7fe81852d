"""The part of the API for parties' links, and for what the public sends."""

from fastapi.responses import Response

from ms4_es.errors import Problem, Refused
from ms4_es.public import deciding
from ms4_es.recording.outcome import Recorded
from ms4_es.reports.submissions import SubmissionReview
from ms4_es.web.api import core
from ms4_es.web.auth import Reader, Recorder
from ms4_es.web.bodies import Json

router = core.new_router()
_ACCEPTANCE = ("case", "place", "words", "anyway")


def _texts(body: object, *names: str) -> dict[str, str]:
    if isinstance(body, dict) and body.keys() <= {*names} and all(isinstance(text, str) for text in body.values()):
        return body
    raise Refused([Problem("", "", f"send one object, whose values are text, with no keys but {', '.join(names)}")])


def _answered(recorded: Recorded, response: Response) -> Recorded:
    response.status_code = 202 if recorded.pending else 201 if recorded.recorded else 200
    return recorded


@router.get("/submissions/{receipt}")
def submission(visit: Reader, receipt: str) -> SubmissionReview:
    """What was sent, without a resident's name. The report `submissions` lists them all."""
    return visit.ledger.submission(receipt)


@router.get("/submissions/{receipt}/photos/{number}", response_class=Response)
def submission_photo(visit: Reader, receipt: str, number: int) -> Response:
    """A copy of one of its photos, as JPEG or PNG."""
    content, media_type = visit.ledger.ask(deciding.photo, receipt, number)
    return Response(content, media_type=media_type)


@router.post(
    "/submissions/{receipt}/accept",
    status_code=201,
    responses=core.waiting(Recorded),
    openapi_extra=core.object_body(core.strings(*_ACCEPTANCE)),
)
def accept_submission(visit: Recorder, receipt: str, body: Json, response: Response) -> Recorded:
    """Records it at the time that it was sent. One that was accepted before gives 200."""
    options = _texts(body, *_ACCEPTANCE)
    return _answered(visit.ledger.accept_submission(receipt, **options), response)


@router.post(
    "/submissions/{receipt}/refuse", status_code=201, openapi_extra=core.object_body(core.strings("reason"), "reason")
)
def refuse_submission(visit: Recorder, receipt: str, body: Json, response: Response) -> Recorded:
    """Refuses it, with a reason that the sender sees. One that was refused before gives 200."""
    return _answered(visit.ledger.refuse_submission(receipt, reason=_texts(body, "reason").get("reason", "")), response)


@router.get("/links/{case:path}")
def party_link(visit: Recorder, case: str, party: str | None = None) -> dict[str, str]:
    """The address of a party's own page, as `link`."""
    return {"link": visit.ledger.link(case, party=party)}


@router.post("/links/{case:path}/revoke", status_code=201)
def revoke_link(visit: Recorder, case: str, party: str | None = None) -> Recorded:
    """Ends a party's link. The party then has a new one."""
    return visit.ledger.revoke_link(case, party=party)
