"""The docket: hearings by day, place and officer. Printed, it is the list for the hearing room's door."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.domain.wording import clock_time
from ms4_es.law.procedure.hearings.docket import MATTERS
from ms4_es.reports import lookups
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Reader
from ms4_es.web.responses.links import paged
from ms4_es.web.responses.rendering import page, report_download

router = APIRouter()
PAGE_SIZE = 200


def _day(row: dict[str, Any]) -> date:
    return date.fromordinal(row["hearing_at"].toordinal())


@router.get("/docket")
def docket(visit: Reader) -> Response:
    """With no days named, it has all that is still to be heard or decided, and today's hearings that were held."""
    start, end, town = visit.asked("from"), visit.asked("to"), visit.asked("town")
    report = visit.ledger.report("docket", town=town, start=start, end=end, as_of="now")
    rows, today = named_rows(report), date.fromordinal(report.as_of.toordinal())
    choices = {name: sorted({row[name] for row in rows if row[name]}) for name in ("place", "officer")}
    chosen = {name: value for name in choices if (value := visit.asked(name))}
    rows = [row for row in rows if all(row[name] == value for name, value in chosen.items())]
    if format := visit.asked("format"):
        asked = {**report.asked, **{name.title(): value for name, value in chosen.items()}}
        return report_download(visit, replace(report, rows=[(*row.values(),) for row in rows], asked=asked), format)
    waits = named_rows(visit.ledger.report("waiting", town=town))
    heard = {
        (row["case"], row["party"], row["since"].toordinal()) for row in waits if row["what"] == "hearing_undecided"
    }
    undecided = []
    if not (start or end):
        past = [row for row in rows if row["status"] == "held" and _day(row) < today]
        undecided = [row for row in past if (row["case"], row["party"], _day(row).toordinal()) in heard]
        rows = [row for row in rows if row["status"] != "held" or _day(row) >= today]
    found = paged(visit.request, rows, PAGE_SIZE)
    overdue = [row for row in found.rows if row["status"] == "overdue" and _day(row) < today]
    dated = [row for row in found.rows if row["hearing_at"] and row not in overdue]
    days = [(day, [*hearings]) for day, hearings in groupby(dated, key=_day)]
    monday = today - timedelta(today.weekday())
    context = {
        "days": days,
        "clock_time": clock_time,
        "overdue": overdue,
        "undecided": undecided,
        "week": {"from": monday, "to": monday + timedelta(6)},
        "unscheduled": [row for row in found.rows if not row["hearing_at"]],
        "choices": {name: {value: value for value in values} for name, values in choices.items()},
        "towns": visit.ledger.ask(lookups.town_names),
    }
    return page(visit.request, "hearings/docket", report=report, found=found, matters=MATTERS, **context)
