"""The part of the API that gives the day's work, weighs rival versions of a case, and adopts one."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.domain.wording import suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.answers import WhatIf
from ms4_es.importing.contentions import contentions_in
from ms4_es.recording.outcome import Recorded
from ms4_es.reports.today import Today
from ms4_es.web.api import core
from ms4_es.web.api.core import AsOf, KnownAt
from ms4_es.web.auth import Reader, Recorder
from ms4_es.web.bodies import Json

router = core.new_router()
_ADOPTION: dict[str, dict[str, Any]] = {
    "contentions": {"type": "array", "items": {"type": "object"}},
    "reason": {"type": ["string", "object"], "description": "One for all, or one under each contention's name"},
    "known_at": {"type": ["integer", "string"], "description": "The entry at which it was weighed"},
    **core.strings("officer", "at", "id", "anyway"),
}
_REQUIRED: dict[str, Any] = {"contentions": (), "officer": "", "reason": ""}
_TYPES = {"array": list, "object": dict, "integer": int, "string": str}


@router.get("/today", response_model=Today)
def today(visit: Reader, town: str | None = None, as_of: AsOf = None, assigned_to: str | None = None) -> Response:
    """What will be barred, hearings, all that waits on the town, and the deadlines that are missed or near."""
    return core.as_response(visit.ledger.today(town=town, as_of=as_of, assigned_to=assigned_to).to_dict())


@router.get("/whatif/{case:path}", response_model=WhatIf)
def whatif(
    visit: Reader,
    case: str,
    contentions: Annotated[str, Query(description="A JSON list of up to eight, as `ms4 whatif` reads")] = "[]",
    as_of: AsOf = None,
    known_at: KnownAt = None,
    party: Annotated[str | None, Query(description="Only what concerns this party")] = None,
) -> Response:
    """What is owed, and which acts are unlawful, under each combination of the contentions. Nothing is stored."""
    given = contentions_in(contentions, "contentions.json")
    answer = visit.ledger.whatif(case, given, as_of=as_of, known_at=known_at, party=party)
    return core.as_response(answer.to_dict())


@router.post(
    "/findings/{case:path}",
    status_code=201,
    response_model=Recorded,
    responses={
        200: {"model": Recorded, "description": "Recorded before, under the same id"},
        202: {"model": Recorded, "description": "It waits for a second person"},
    },
    openapi_extra=core.object_body(_ADOPTION, *_REQUIRED),
)
def adopt_version(visit: Recorder, case: str, adoption: Json) -> Response:
    """Records the contentions as a hearing officer's findings, all or none."""
    if not isinstance(adoption, dict):
        raise Refused([Problem("", "", "give one object, with contentions, an officer and a reason")])
    given = {name: value for name, value in adoption.items() if value is not None}
    if problems := [Problem("", name[:60], why) for name, value in given.items() if (why := _fault(name, value))]:
        raise Refused(problems)
    return core.as_recorded(visit.ledger.adopt_version(case, **(_REQUIRED | given)))


def _fault(name: str, value: object) -> str | None:
    if name not in _ADOPTION:
        return f"there is no such field; {suggestion(name, _ADOPTION)}"
    wanted = [kind for kind in _TYPES if kind in _ADOPTION[name]["type"]]
    return None if type(value) in [_TYPES[kind] for kind in wanted] else f"give a JSON {' or '.join(wanted)}"
