"""The docket: hearings by day, place and officer. Printed, it is the list for the hearing room's door."""

from datetime import date
from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.domain.wording import clock_time
from ms4_es.law.procedure.hearings.docket import MATTERS
from ms4_es.reports import lookups
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Reader
from ms4_es.web.responses.links import paged
from ms4_es.web.responses.rendering import page

router = APIRouter()
PAGE_SIZE = 200


@router.get("/docket")
def docket(visit: Reader) -> Response:
    """With no days named, it has all that is still to be heard, and today's hearings that were."""
    start, end = visit.asked("from"), visit.asked("to")
    report = visit.ledger.report("docket", town=visit.asked("town"), start=start, end=end, as_of="now")
    rows, today = named_rows(report), report.as_of.toordinal()
    choices = {name: sorted({row[name] for row in rows if row[name]}) for name in ("place", "officer")}
    for name in choices:
        rows = [row for row in rows if visit.asked(name) in (None, row[name])]
    if not (start or end):
        rows = [row for row in rows if row["status"] != "held" or row["hearing_at"].toordinal() >= today]
    found = paged(visit.request, rows, PAGE_SIZE)
    overdue = [row for row in found.rows if row["status"] == "overdue" and row["hearing_at"].toordinal() < today]
    dated = [row for row in found.rows if row["hearing_at"] and row not in overdue]
    days = [
        (day, sorted(own, key=lambda row: (row["place"] or "", row["officer"] or "")))
        for day, own in groupby(dated, key=lambda row: date.fromordinal(row["hearing_at"].toordinal()))
    ]
    context = {
        "days": days,
        "clock_time": clock_time,
        "overdue": overdue,
        "unscheduled": [row for row in found.rows if not row["hearing_at"]],
        "choices": {name: {each: each for each in own} for name, own in choices.items()},
        "towns": visit.ledger.ask(lookups.town_names),
    }
    return page(visit.request, "hearings/docket", report=report, found=found, matters=MATTERS, **context)
