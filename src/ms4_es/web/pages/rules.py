"""A town's rules in plain sentences, as a page to print and through the JSON API."""

from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.law.ordinance.phrases import BASES, COUNTING
from ms4_es.law.ordinance.sentences import PackInWords
from ms4_es.web import api
from ms4_es.web.access import Reader
from ms4_es.web.rendering import page

router = APIRouter()
api_router = APIRouter(
    prefix=api.router.prefix,
    dependencies=api.router.dependencies,
    responses=api.router.responses,
    generate_unique_id_function=api.router.generate_unique_id_function,
)


@router.get("/rules/{town}")
def rules_page(visit: Reader, town: str) -> Response:
    pack = visit.ledger.explain_rules(town, as_of=visit.asked("as_of"), known_at=visit.asked("known_at"))
    topics = [(topic, [*own]) for topic, own in groupby(pack.rules, key=lambda each: each.topic)]
    return page(visit.request, "rules", pack=pack, topics=topics, preamble=f"{BASES} {COUNTING.format(zone=pack.zone)}")


@api_router.get("/rules/{town}", response_model=PackInWords)
def rules(visit: Reader, town: str, as_of: api.AsOf = None, known_at: api.KnownAt = None) -> Response:
    """The pack in force as plain sentences, as `ms4 rules explain --json` prints it."""
    pack = visit.ledger.explain_rules(town, as_of=as_of, known_at=known_at)
    return api.as_response(pack.to_dict())
