"""The part of the API that gives a town's rules in plain sentences."""

from fastapi.responses import Response

from ms4_es.law.ordinance.sentences import PackInWords
from ms4_es.web.api import core
from ms4_es.web.auth import Reader

router = core.new_router()


@router.get("/rules/{town}", response_model=PackInWords)
def rules(visit: Reader, town: str, as_of: core.AsOf = None, known_at: core.KnownAt = None) -> Response:
    """The pack in force as plain sentences, as `ms4 rules explain --json` prints it."""
    pack = visit.ledger.explain_rules(town, as_of=as_of, known_at=known_at)
    return core.as_response(pack.to_dict())
