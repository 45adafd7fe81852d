"""Reports, on the page and as downloads."""

from datetime import timedelta

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.application.reporting.registry import projection, projection_names
from ms4_es.application.reporting.reports import statuses_of
from ms4_es.documents.exports.tabular import totals_of
from ms4_es.errors import Problem, Refused
from ms4_es.projection import Report
from ms4_es.web.access import Reader, Visit
from ms4_es.web.charts import daily_charts
from ms4_es.web.fields import town_names
from ms4_es.web.links import paged
from ms4_es.web.rendering import page, report_download

router = APIRouter()
PAGE_SIZE = 100
RECENT = timedelta(days=180)


def asked_report(visit: Visit, name: str) -> Report:
    """The report that an address asks for. Its names are those of the command line's options."""
    asked, year = visit.asked, visit.asked("year")
    if year and not (year.isdecimal() and len(year) == 4):
        raise Refused([Problem("", "year", "give four digits, such as 2026")])
    return visit.ledger.report(
        name,
        as_of=asked("as_of"),
        known_at=asked("known_at"),
        town=asked("town"),
        case=asked("case"),
        start=asked("from"),
        end=asked("to"),
        status=visit.request.query_params.getlist("status"),
        year=int(year) if year else None,
        opening_known_at=asked("opening_known_at"),
    )


@router.get("/reports")
def reports(visit: Reader) -> Response:
    daily = visit.ledger.report("daily-violations", start=(visit.session.clock() - RECENT).date())
    context = {"charts": daily_charts(daily), "towns": town_names(visit.session), "days": RECENT.days}
    return page(visit.request, "reports", projections=[*map(projection, projection_names())], **context)


@router.get("/reports/{name}")
def report_page(visit: Reader, name: str) -> Response:
    report = asked_report(visit, name)
    if format := visit.asked("format"):
        return report_download(visit, report, format)
    context = {
        "found": paged(visit.request, report.rows, PAGE_SIZE),
        "totals": totals_of(report) if report.totals else None,
        "charts": daily_charts(report) if report.name == "daily-violations" else {},
        "options": projection(name).options,
        "statuses": (*["missed,open"] * (report.name == "deadlines"), *statuses_of(report.name)),
        "towns": town_names(visit.session),
        "forecast": visit.session.is_forecast(report.as_of),
    }
    return page(visit.request, "report", report=report, **context)
