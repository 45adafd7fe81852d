"""Closes the books in two steps: choose the month, then check its totals and confirm."""

import re
from datetime import date, timedelta
from decimal import Decimal

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.chart import titled
from ms4_es.accounting.closing import Undeposited, describe_undeposited, last_close
from ms4_es.errors import LedgerError, Refused
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader, Supervisor, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.pages.books.desk import town_asked
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/books")
_YEARS_OFFERED = 2  # for a first close


@router.get("/close")
def close_page(visit: Reader) -> Response:
    return _show(visit, visit.asked("through"))


@router.post("/close")
def close(visit: Supervisor, posted: Upload) -> Response:
    """It closes only the month, and the totals, that the page showed."""
    town, through, anyway = town_asked(visit).id, posted.text("through"), posted.text("anyway").strip()
    shown = {name: Decimal(amount) for name, amount in re.findall(r"(\w+)=(-?\d+\.\d\d)", posted.text("totals"))}
    try:
        done = visit.ledger.close_books(town=town, through=through, totals=shown, anyway=anyway or None)
    except (Refused, Undeposited) as error:
        return _show(visit, through, error, anyway)
    return go_to(link("/books/close", town=town, recorded=done.entry))


def _show(visit: Visit, through: str | None, error: LedgerError | None = None, anyway: str = "") -> Response:
    town, trial = town_asked(visit).id, None
    last = visit.ledger.ask(last_close, town)
    closed = date.fromisoformat(last.fact.through) if last else None
    try:
        trial = visit.ledger.close_books(town=town, through=through, dry_run=True) if through else None
    except Refused as refusal:
        error = error or refusal
    context = {
        "town": town,
        "name": visit.ledger.ask(lookups.town_names)[town],
        "months": _open_months(visit.ledger.ask(lookups.today_in, town), closed),
        "last": last,
        "closed": closed,
        "balances": titled(trial.totals if trial else last.fact.totals if last else {}),
        "opens": closed and closed + timedelta(days=1),
        "totals": trial and " ".join(f"{account}={amount}" for account, amount in trial.totals.items()),
        "undeposited": describe_undeposited(trial) if trial and trial.undeposited_entries else None,
        "anyway": anyway,
        "problems": problems_of(error) if error else (),
    }
    return page(visit.request, "books/close", status_of(error) if error else 200, trial=trial, **context)


def _open_months(today: date, closed: date | None) -> list[date]:
    """The last day of each open month that has ended, latest first."""
    floor, months, day = closed or date(today.year - _YEARS_OFFERED, today.month, 1), [], today
    while (day := day.replace(day=1) - timedelta(days=1)) > floor:
        months.append(day)
    return months
