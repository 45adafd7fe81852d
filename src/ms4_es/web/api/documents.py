"""The part of the API that gives documents, and marks what a public copy withholds."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.documents.packet.assembly import FORMATS
from ms4_es.domain.wording import suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.recording.outcome import Recorded
from ms4_es.web.api import core
from ms4_es.web.api.core import AsOf, KnownAt
from ms4_es.web.auth import Clerk, Reader
from ms4_es.web.bodies import Json
from ms4_es.web.pages.documents import decision_download, packet_download

router = core.new_router()
_MARK = {name: {"type": "string"} for name in ("case", "reason", "entry", "field", "phrase", "id")}
_MARK_BODY = {"application/json": {"schema": {"type": "object", "required": ["case", "reason"], "properties": _MARK}}}


def _giving(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}}}


@router.get("/packets/{case:path}", response_class=Response, responses=_giving(*FORMATS.values()))
def packet(
    visit: Reader,
    case: str,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    format: Annotated[str, Query(description="pdf, html or zip")] = "pdf",
    record: Annotated[bool, Query(description="The record on appeal")] = False,
    public: Annotated[bool, Query(description="The copy for a records request")] = False,
    complainant: Annotated[bool, Query(description="Names the complainant, for a supervisor")] = False,
) -> Response:
    """The hearing packet, the record on appeal, or the public copy of either."""
    return packet_download(visit, case, format, as_of, known_at, record=record, public=public, complainant=complainant)


@router.get("/decisions/{case:path}", response_class=Response, responses=_giving("application/pdf"))
def decision(
    visit: Reader,
    case: str,
    entry: Annotated[str | None, Query(description="Which decision. Default: the last that stands")] = None,
    party: Annotated[str | None, Query(description="Whose decision, where the case has several parties")] = None,
) -> Response:
    """The written decision."""
    return decision_download(visit, case, entry, party)


@router.post(
    "/withholdings",
    status_code=201,
    response_model=Recorded,
    responses={200: {"model": Recorded, "description": "Recorded before, under the same id"}},
    openapi_extra={"requestBody": {"required": True, "content": _MARK_BODY}},
)
def withhold(visit: Clerk, mark: Json) -> Response:
    """Marks an exhibit (`entry`), one `field` of an entry, or a `phrase`, to be kept out of the public copy."""
    if not isinstance(mark, dict):
        raise Refused([Problem("", "", "a mark is one flat object, with a case and a reason")])
    if unknown := sorted(mark.keys() - _MARK):
        raise Refused(
            Problem("", name[:60], f"a mark has no such field; {suggestion(name, _MARK)}") for name in unknown
        )
    return core.as_recorded(visit.ledger.withhold(**{"case": "", "reason": "", **mark}))
