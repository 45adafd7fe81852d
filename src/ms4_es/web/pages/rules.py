"""A town's rules in plain sentences, as a page to print."""

from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.law.ordinance.phrases import BASES, COUNTING
from ms4_es.web.auth import Reader
from ms4_es.web.responses.rendering import page

router = APIRouter()


@router.get("/rules/{town}")
def rules_page(visit: Reader, town: str) -> Response:
    pack = visit.ledger.explain_rules(town, as_of=visit.asked("as_of"), known_at=visit.asked("known_at"))
    topics = [(topic, [*own]) for topic, own in groupby(pack.rules, key=lambda rule: rule.topic)]
    return page(visit.request, "rules", pack=pack, topics=topics, preamble=f"{BASES} {COUNTING.format(zone=pack.zone)}")
