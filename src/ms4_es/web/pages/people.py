"""All that one person owes, across cases."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.domain.wording import normalized
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Reader
from ms4_es.web.responses.rendering import page

router = APIRouter()


@router.get("/people")
def person(visit: Reader) -> Response:
    """A person is known by the town's id, or else by name. Namesakes with another id are someone else."""
    name, id = visit.asked("name") or "", visit.asked("id")
    clocks = {"as_of": visit.asked("as_of"), "known_at": visit.asked("known_at")}

    def is_theirs(row: Mapping[str, Any]) -> bool:
        if id and row["respondent_id"]:
            return bool(row["respondent_id"] == id)
        return bool(normalized(name)) and normalized(row["name"] or "") == normalized(name)

    found = []
    if name or id:
        report = visit.ledger.report("parties", as_of=clocks["as_of"], known_at=clocks["known_at"])
        found = [*filter(is_theirs, named_rows(report))]
    ids = sorted({row["respondent_id"] for row in found if row["respondent_id"]})
    return page(visit.request, "cases/people", name=name, id=id, rows=found, ids=ids, clocks=clocks)
