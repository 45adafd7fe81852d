"""The first page: what is overdue and what is due soon."""

from datetime import timedelta
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.exports.tabular import totals_of
from ms4_es.projection import Report
from ms4_es.web.access import Reader
from ms4_es.web.fields import town_names
from ms4_es.web.rendering import page

router = APIRouter()
SOON = timedelta(days=14)
SHOWN = 8  # of each list; the rest are in the deadlines report


def named_rows(report: Report) -> list[dict[str, Any]]:
    return [dict(zip(report.columns, row, strict=True)) for row in report.rows]


@router.get("/")
def overview(visit: Reader) -> Response:
    ledger, town = visit.ledger, visit.asked("town")
    report = ledger.report("cases", town=town)
    cases = {row["case"]: row for row in named_rows(report) if row["status"] != "closed"}
    last_day = f"{report.as_of + SOON:%Y-%m-%d}"
    lists: dict[tuple[str, str], list[dict[str, Any]]] = {
        (party, status): [] for party in ("town", "respondent") for status in ("missed", "open")
    }
    deadlines = ledger.report("deadlines", town=town, status="missed,open")
    with visit.session.database.reading():
        towns = visit.session.towns(deadlines.known_at)
    for row in named_rows(deadlines):
        row["kind"] = towns[row["town"]].rules[row["rule"]].kind
        near = f"{row['due']:%Y-%m-%d}" <= last_day if row["due"] else row["kind"] == "duty"
        if near and row["case"] in cases and row["kind"] != "wait":
            lists[row["owed_by"], row["status"]].append(row | {"premises": cases[row["case"]]["premises"]})
    context = {
        "as_of": report.as_of,
        "any_case": bool(report.rows),
        "open_cases": len(cases),
        "balance": totals_of(ledger.report("balances", town=town))[-1],
        "towns": town_names(visit.session),
    }
    return page(visit.request, "overview", lists=lists, town=town, soon=SOON.days, shown=SHOWN, **context)
