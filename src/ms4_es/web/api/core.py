"""The JSON API. Its answers are the same bytes that the command line prints with `--json`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import Response
from fastapi.security import HTTPBearer

from ms4_es.documents.exports.tabular import MEDIA_TYPES, REPORT_FORMATS, render
from ms4_es.documents.exports.text import json_text
from ms4_es.domain.catalog import FACT_TYPES
from ms4_es.domain.wording import suggestion
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.law.statement.model import Alternative, Finding, Statement
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import API, Reader, Recorder, Visit
from ms4_es.web.bodies import Json
from ms4_es.web.responses.rendering import chosen_format

MOST_ENTRIES = 1000


@dataclass(frozen=True)
class Failure:
    """Why a request failed. Nothing was stored."""

    error: str
    code: str
    problems: tuple[Problem, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, kw_only=True)
class Explained(Statement):
    """A statement, and the balance under each other reading."""

    alternatives: tuple[Alternative, ...]


def _only_known_parameters(request: Request) -> None:
    """A misspelled `dry_run` or `as_of` must not be passed over."""
    known = [param.alias for param in request.scope["route"].dependant.query_params]
    for name in request.query_params.keys() - set(known):
        fix = suggestion(name, known) if known else "leave it out"
        raise Refused([Problem("", name[:60], f"this route has no such parameter; {fix}")])


def new_router(under: str = "") -> APIRouter:
    """For one part of the API."""
    return APIRouter(
        prefix=API + under,
        dependencies=[
            Depends(HTTPBearer(description="A token from `ms4 user token`", auto_error=False)),
            Depends(_only_known_parameters),
        ],
        responses={
            "4XX": {"model": Failure, "description": "Refused"},
            "5XX": {"model": Failure, "description": "The ledger is damaged, busy or out of reach"},
        },
        generate_unique_id_function=lambda route: route.name,
    )


router = new_router()
AsOf = Annotated[str | None, Query(description="A time, or a date through its end. Default: now")]
KnownAt = Annotated[str | None, Query(description="An entry number, a date or a time. Default: the last entry")]
Anyway = Annotated[str | None, Query(description="Why an unlawful act or a likely repeat is to be recorded")]
Readings = Annotated[tuple[str, ...], Query(description="Another reading, as NAME=VALUE")]
_FACT = {
    "type": "object",
    "description": "One flat fact. `ms4 schema` prints the fields of each type.",
    "required": ["type", "at"],
    "properties": {"type": {"enum": [*FACT_TYPES]}, **{name: {"type": "string"} for name in ("case", "at", "id")}},
}


_HEADERS = {
    "MS4-Known-At": {"description": "The last entry counted", "schema": {"type": "integer"}},
    "MS4-Forecast": {"description": "Whether `as_of` is still to come", "schema": {"type": "boolean"}},
}
LABELLED: dict[int | str, dict[str, Any]] = {200: {"headers": _HEADERS}}
_FILES = {
    media_type.partition(";")[0]: {"schema": {"type": "string", "format": "binary"}}
    for name, media_type in MEDIA_TYPES.items()
    if name not in ("json", "table")
}
_UNCHANGED: dict[int | str, dict[str, Any]] = {
    200: {"model": Recorded, "description": "Nothing was stored: it was recorded before, or is a dry run"}
}


def waiting(model: type) -> dict[int | str, dict[str, Any]]:
    return {
        202: {
            "model": model,
            "description": "It needs approval. Unless it is a dry run, it is the proposal in `pending`",
        }
    }


def request_body(schema: dict[str, Any], media_type: str = "application/json") -> dict[str, Any]:
    """The OpenAPI description of a body that the route reads itself."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def object_body(properties: dict[str, Any], *required: str, media_type: str = "application/json") -> dict[str, Any]:
    return request_body({"type": "object", "required": [*required], "properties": properties}, media_type)


def strings(*names: str) -> dict[str, Any]:
    return {name: {"type": "string"} for name in names}


@router.get("/cases/{case:path}", response_model=Statement, responses=LABELLED)
def statement(
    visit: Reader,
    case: str,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    reading: Readings = (),
    party: str | None = None,
) -> Response:
    """Where a case stands. The header `MS4-Forecast` is true if `as_of` is still to come."""
    found = visit.ledger.statement(case, as_of=as_of, known_at=known_at, readings=_pairs(reading), party=party)
    return as_response(found.to_dict(), labels(visit, found.as_of, found.known_at, found.town))


@router.get("/explanations/{case:path}", response_model=Explained, responses=LABELLED)
def explanation(
    visit: Reader,
    case: str,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    reading: Readings = (),
    party: str | None = None,
) -> Response:
    """The statement, and the balance under each other reading."""
    explained = visit.ledger.explain(case, as_of=as_of, known_at=known_at, readings=_pairs(reading), party=party)
    found = explained.statement
    return as_response(explained.to_dict(), labels(visit, found.as_of, found.known_at, found.town))


@router.get(
    "/reports/{name}", response_model=list[dict[str, Any]], responses={200: {"headers": _HEADERS, "content": _FILES}}
)
def report(
    visit: Reader,
    name: str,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    town: str | None = None,
    case: str | None = None,
    start: Annotated[str | None, Query(alias="from")] = None,
    end: Annotated[str | None, Query(alias="to")] = None,
    status: Annotated[tuple[str, ...], Query()] = (),
    year: int | None = None,
    opening_known_at: KnownAt = None,
    period: Annotated[str | None, Query(description="FY2026, 2026, 2026-06 or FIRST..LAST")] = None,
    opened: Annotated[str | None, Query(description="Only the cases opened in this period")] = None,
    format: Annotated[
        str, Query(description="json, csv, xlsx; ics for deadlines and docket; ledger for journal; geojson")
    ] = "json",
) -> Response:
    """A projection, with the options of `ms4 report`."""
    narrowing: dict[str, Any] = {
        "town": town,
        "case": case,
        "start": start,
        "end": end,
        "status": status,
        "opened": opened,
    }
    found = visit.ledger.report(
        name, as_of=as_of, known_at=known_at, year=year, opening_known_at=opening_known_at, period=period, **narrowing
    )
    content = visit.ledger.ask(lambda session: render(found, chosen_format(format, *REPORT_FORMATS), session))
    return Response(content, headers=labels(visit, found.as_of, found.known_at), media_type=MEDIA_TYPES[format])


@router.get("/entries", response_model=list[dict[str, Any]])
def entries(
    visit: Reader,
    after: Annotated[int, Query(ge=0, description="The last entry number that you already have")] = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = MOST_ENTRIES,
) -> Response:
    """The next entries, exactly as they are stored. An empty list means that you have them all."""
    return Response(
        b"[" + b",\n".join(visit.ledger.ask(lookups.stored_lines, after, limit)) + b"]\n", media_type="application/json"
    )


@router.post(
    "/facts",
    status_code=201,
    responses={**_UNCHANGED, **waiting(Recorded)},
    response_model=Recorded,
    openapi_extra=request_body(_FACT),
)
def record(
    visit: Recorder,
    fact: Json,
    anyway: Anyway = None,
    dry_run: bool = False,
) -> Response:
    """Records one fact. A retry gives 200, and an unlawful act or a likely repeat 409 unless `anyway` is given."""
    return as_recorded(visit.ledger.record(fact, anyway=anyway, dry_run=dry_run), stored=not dry_run)


@router.post(
    "/imports",
    status_code=201,
    responses={**_UNCHANGED, **waiting(Recorded)},
    response_model=Recorded,
    openapi_extra=request_body({"type": "array", "items": _FACT}),
)
def import_facts(visit: Recorder, facts: Json, dry_run: bool = False, anyway: Anyway = None) -> Response:
    """Records a list of facts in any order, all or nothing. Unlawful acts are recorded and reported."""
    if not isinstance(facts, list):
        raise Refused([Problem("", "", f"the body is not a list; send a list of facts, or send one to {API}/facts")])
    return as_recorded(visit.ledger.import_facts(facts, dry_run=dry_run, anyway=anyway), stored=not dry_run)


def _pairs(readings: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (reading.partition("=") for reading in readings)}


def labels(visit: Visit, as_of: When, known_at: int, town: str | None = None) -> dict[str, str]:
    """What changes with the clock is in a header, so that the same question always gets the same body."""
    return {"MS4-Forecast": str(visit.ledger.is_forecast(as_of, town)).lower(), "MS4-Known-At": str(known_at)}


def as_recorded(result: Recorded, *, stored: bool = True) -> Response:
    return as_response(
        result.to_dict(), status=202 if result.needs_approval else 201 if stored and result.recorded else 200
    )


def as_response(data: object, headers: dict[str, str] | None = None, status: int = 200) -> Response:
    return Response(json_text(data) + "\n", status, headers, "application/json")
