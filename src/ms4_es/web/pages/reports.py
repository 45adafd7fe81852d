"""Reports, on the page and as downloads. On every one, From and To are the period."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.exports.totals import totals_of
from ms4_es.documents.exports.workpaper import particulars
from ms4_es.domain.wording import brief
from ms4_es.errors import Problem, Refused
from ms4_es.reports import lookups
from ms4_es.reports.periods import POSITIONS, fiscal_year, last_fiscal_month, read_period
from ms4_es.reports.projection import Report
from ms4_es.reports.query import statuses_of
from ms4_es.reports.registry import projection, projection_names
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.pages.charts import daily_charts
from ms4_es.web.pages.report_table import table_of, word_for
from ms4_es.web.responses.links import changed, paged
from ms4_es.web.responses.rendering import go_to, page, report_download

router = APIRouter()
PAGE_SIZE, MOST_PRINTED = 100, 10_000
RECENT = timedelta(days=180)
_YEARS_OFFERED = 12
_CARRIED = ("town", "from", "to", "as_of", "known_at")  # from one report to the next
_FOLDED = ("case", "as_of", "known_at", "opening_known_at", "opened_from", "opened_to")
_FORMATS = {"workpaper": "Excel", "csv": "CSV", "json": "JSON"}
_OWN_FORMATS = {"ics": ("Calendar", "deadlines", "docket"), "ledger": ("hledger", "journal", "journal-summary")}
_NO_SUCH_STATUS = Problem("", "status", "this report has no such status; choose one from its list")
_MAPPED = ("annual-discharges", "places", "cases", "balances", "violations")


def _shared(visit: Visit) -> dict[str, Any]:
    """The part of the question that every report takes."""
    asked = visit.asked
    period = f"{asked('from') or ''}..{asked('to') or ''}"
    return {"as_of": asked("as_of"), "known_at": asked("known_at"), "town": asked("town"), "period": period}


def _asked_report(visit: Visit, name: str) -> Report:
    asked, year = visit.asked, visit.asked("year")
    first, last = asked("opened_from"), asked("opened_to")
    if year and not (year.isdecimal() and len(year) == 4):
        raise Refused([Problem("", "year", "give four digits, such as 2026")])
    return visit.ledger.report(
        name,
        **_shared(visit),
        case=asked("case"),
        opened=f"{first or ''}..{last or ''}" if first or last else None,
        status=visit.request.query_params.getlist("status"),
        year=int(year) if year else None,
        opening_known_at=asked("opening_known_at"),
    )


def _carried(visit: Visit) -> dict[str, str | None]:
    return {name: visit.asked(name) for name in _CARRIED}


def _with_dates(visit: Visit) -> Response | None:
    """A period that is named becomes its dates, so that the address has one way to say it."""
    if not (named := visit.asked("period")):
        return None
    start, end = visit.ledger.ask(read_period, named, visit.asked("town"), visit.asked("known_at"))
    return go_to(changed(visit.request, period=None, to=end, **{"from": start}))


def _total(report: Report, column: str) -> Decimal:
    total: Decimal = totals_of(report)[[*report.columns].index(column)]
    return total


def _ties(visit: Visit) -> list[tuple[str, str, Decimal]]:
    """What was owed at the period's end, by each report that says so."""
    columns = {"balances": "balance", "aging": "balance", "roll-forward": "closing"}
    reports = {name: visit.ledger.report(name, **_shared(visit)) for name in columns}
    return [(name, report.title, _total(report, columns[name])) for name, report in reports.items()]


def fiscal_years(visit: Visit, town: str | None) -> dict[str, str]:
    """The years to choose from, latest first. Each says when it ends, unless the towns differ."""
    today, month = visit.ledger.now().date(), visit.ledger.ask(last_fiscal_month, town)
    latest = today.year + (today.month > (month or 1))
    years = range(latest, latest - _YEARS_OFFERED, -1)
    return {f"FY{year}": f"{year}, to {brief(fiscal_year(year, month)[1])}" if month else str(year) for year in years}


@router.get("/reports")
def reports(visit: Reader) -> Response:
    if redirect := _with_dates(visit):
        return redirect
    now, dated = visit.ledger.now(), bool(visit.asked("from") or visit.asked("to"))
    recent: dict[str, Any] = {} if dated else {"period": None, "start": (now - RECENT).date()}
    daily = visit.ledger.report("daily-violations", **_shared(visit) | recent)
    context = {
        "projections": [*map(projection, projection_names())],
        "charts": daily_charts(daily),
        "towns": visit.ledger.ask(lookups.town_names),
        "days": None if dated else RECENT.days,
        "years": fiscal_years(visit, visit.asked("town")),
        "period": daily.asked.get("Period") if dated else None,
        "ties": _ties(visit) if dated else (),
        "carried": _carried(visit),
    }
    return page(visit.request, "reports/reports", **context)


@router.get("/reports/{name}")
def report_page(visit: Reader, name: str) -> Response:
    if redirect := _with_dates(visit):
        return redirect
    try:
        report = _asked_report(visit, name)
    except Refused as error:  # the ledger lists the statuses by their names in programs
        raise Refused(_NO_SUCH_STATUS if problem.field == "status" else problem for problem in error.problems) from None
    if format := visit.asked("format"):
        return report_download(visit, report, format)
    formats = _FORMATS | {format: own[0] for format, own in _OWN_FORMATS.items() if report.name in own[1:]}
    clocks = {"as_of": report.as_of.isoformat(), "known_at": report.known_at}
    found = paged(visit.request, report.rows, MOST_PRINTED if visit.asked("rows") == "all" else PAGE_SIZE)
    towns = visit.ledger.ask(lookups.town_names)
    statuses = {"missed,open": "Missed or open"} if report.name == "deadlines" else {}
    context = {
        "found": found,
        "table": table_of(report, found.rows, towns),
        "charts": daily_charts(report) if report.name == "daily-violations" else {},
        "options": projection(name).options,
        "unfolded": any(map(visit.asked, _FOLDED)),
        "position": report.name in POSITIONS,
        "statuses": statuses | {status: word_for(status) for status in statuses_of(report.name)},
        "towns": towns,
        "forecast": visit.ledger.is_forecast(report.as_of),
        "said": visit.ledger.ask(lambda session: particulars(report, session)),
        "formats": formats | ({"geojson": "GeoJSON"} if report.name in _MAPPED else {}),
        "pinned": clocks if report.reproducible else None,
        "clocks": clocks if any(map(visit.asked, ("as_of", "known_at", "to"))) else {},
        "carried": _carried(visit),
        "head": visit.ledger.head(),
    }
    return page(visit.request, "reports/report", report=report, **context)
