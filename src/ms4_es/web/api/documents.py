"""The part of the API that gives documents, and withholds and releases what they hold."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.documents.packet.assembly import FORMATS
from ms4_es.documents.withholding import Review
from ms4_es.domain.wording import suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.recording.outcome import Recorded
from ms4_es.web.api import core
from ms4_es.web.api.core import AsOf, KnownAt
from ms4_es.web.auth import Clerk, Reader
from ms4_es.web.bodies import Json
from ms4_es.web.pages.documents import decision_download, packet_download, paper_download

router = core.new_router()
_MARK = {**dict.fromkeys(("case", "reason", "entry", "field", "phrase", "id"), "string"), "everywhere": "boolean"}
_FILING = dict.fromkeys(("case", "cases", "party", "at", "docket", "by", "id", "anyway"), "string")
_RELEASE = {**dict.fromkeys(("case", "exhibit", "id"), "string"), "text_through": "integer"}


def _giving(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in media_types}}}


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


@router.get("/papers/{kind}/{case:path}", response_class=Response, responses=_giving("application/pdf"))
def paper(
    visit: Reader,
    kind: str,
    case: str,
    party: Annotated[str | None, Query(description="Whose it is. Default: party 1")] = None,
    as_of: AsOf = None,
    payoff: Annotated[str | None, Query(description="For a statement: the day of the pay-off")] = None,
    confirm: Annotated[bool, Query(description="For a statement: an auditor's confirmation letter")] = False,
    auditor: Annotated[str | None, Query(description="Where a confirmation is returned")] = None,
    at: Annotated[str | None, Query(description="For a filing: its day")] = None,
    cases: Annotated[str | None, Query(description="For a filing: other cases, with commas between")] = None,
    by: Annotated[str | None, Query(description="Who signs a certificate or a filing")] = None,
) -> Response:
    """A `statement` of account, the `certificate` that no hearing was demanded, or a court `filing`."""
    fields = {"party": party, "as_of": as_of, "payoff": payoff, "confirm": confirm or None, "auditor": auditor}
    return paper_download(visit, kind, case, fields | {"at": at, "cases": cases, "by": by})


def _recording(types: dict[str, str], *required: str) -> dict[str, Any]:
    """The options of a route that takes one flat object, and records it."""
    properties = {name: {"type": kind} for name, kind in types.items()}
    return {
        "status_code": 201,
        "response_model": Recorded,
        "responses": {200: {"model": Recorded, "description": "Recorded before, under the same id"}},
        "openapi_extra": core.object_body(properties, *required),
    }


def _fields(body: object, types: dict[str, str], what: str) -> dict[str, Any]:
    if not isinstance(body, dict):
        raise Refused([Problem("", "", f"{what} is one flat object, with a case")])
    if unknown := sorted(body.keys() - types):
        raise Refused(
            Problem("", name[:60], f"{what} has no such field; {suggestion(name, types)}") for name in unknown
        )
    return {"case": "", **body}


@router.post("/filings", **_recording(_FILING, "case"))
def file_assessments(visit: Clerk, body: Json) -> Response:
    """Records the filing of one certified record in `case`, and in the same person's other `cases`, all or none."""
    fields = _fields(body, _FILING, "a filing")
    case, anyway = fields.pop("case"), fields.pop("anyway", None)
    return core.as_recorded(visit.ledger.file_assessments(str(case), fields, anyway=anyway)[1])


@router.post("/withholdings", **_recording(_MARK, "case", "reason"))
def withhold(visit: Clerk, mark: Json) -> Response:
    """Marks an exhibit (`entry`), one `field` of an entry, or a `phrase`, to be kept out of the public copy."""
    return core.as_recorded(visit.ledger.withhold(**{"reason": "", **_fields(mark, _MARK, "a mark")}))


@router.post("/releases", **_recording(_RELEASE, "case"))
def release(visit: Clerk, body: Json) -> Response:
    """Releases an `exhibit` that a person has looked at, or the text that they read through an entry."""
    return core.as_recorded(visit.ledger.release(**_fields(body, _RELEASE, "a release")))


@router.get("/exhibits/{case:path}")
def exhibits(visit: Clerk, case: str) -> Review:
    """Each exhibit with its state, and any text that waits to be read."""
    return visit.ledger.review(case)
