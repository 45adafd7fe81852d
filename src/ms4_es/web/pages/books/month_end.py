"""Closing a town's books."""

import re
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.closing import last_close
from ms4_es.errors import Refused
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader, Supervisor, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.pages.books.desk import today_in, town_asked
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/books")


@router.get("/close")
def close_page(visit: Reader) -> Response:
    return _trial(visit)


@router.post("/close")
def close(visit: Supervisor, posted: Upload) -> Response:
    """It closes only what the page showed."""
    town, through = town_asked(visit).id, posted.text("through")
    try:
        shown = {name: Decimal(amount) for name, amount in re.findall(r"(\w+)=(-?\d+\.\d\d)", posted.text("totals"))}
        done = visit.ledger.close_books(town=town, through=through, totals=shown)
    except Refused as error:
        return _trial(visit, error)
    return go_to(link("/books", town=town, recorded=done.entry))


def _digest(totals: dict[str, Any]) -> str:
    return " ".join(f"{account}={amount}" for account, amount in totals.items())


def _trial(visit: Visit, error: Refused | None = None) -> Response:
    town, trial = town_asked(visit), None
    last, ended = visit.ledger.ask(last_close, town.id), today_in(visit, town).replace(day=1) - timedelta(days=1)
    floor = date.fromisoformat(last.fact.through) if last else ended.replace(year=ended.year - 2, day=1)
    months = [ended]
    while months[-1] > floor:
        months.append(months[-1].replace(day=1) - timedelta(days=1))
    months.pop()
    through = visit.asked("through") or (months and str(months[-1] if last else ended))
    try:
        trial = visit.ledger.close_books(town=town.id, through=through, dry_run=True) if through else None
    except Refused as refusal:
        error = error or refusal
    context = {
        "town": town.id,
        "name": visit.ledger.ask(lookups.town_names)[town.id],
        "months": months,
        "last": last,
        "opens": last and floor + timedelta(days=1),
        "digest": trial and _digest(trial.totals),
        "problems": problems_of(error) if error else (),
    }
    return page(visit.request, "books/close", status_of(error) if error else 200, trial=trial, **context)
