"""The part of the API that gives a town's rules in plain sentences."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.law.ordinance.sentences import PackInWords
from ms4_es.web.api import core
from ms4_es.web.visits.access import Reader

router = APIRouter(
    prefix=core.router.prefix,
    dependencies=core.router.dependencies,
    responses=core.router.responses,
    generate_unique_id_function=core.router.generate_unique_id_function,
)


@router.get("/rules/{town}", response_model=PackInWords)
def rules(visit: Reader, town: str, as_of: core.AsOf = None, known_at: core.KnownAt = None) -> Response:
    """The pack in force as plain sentences, as `ms4 rules explain --json` prints it."""
    pack = visit.ledger.explain_rules(town, as_of=as_of, known_at=known_at)
    return core.as_response(pack.to_dict())
