"""What a town has taken and not yet banked or applied, and each receipt."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.closing import last_close
from ms4_es.approvals import waiting_on
from ms4_es.domain.events.books import receipt_stream
from ms4_es.law.ordinance.town import Town
from ms4_es.reports import lookups
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.responses.rendering import download, page

router = APIRouter(prefix="/books")
SHOWN = 15  # receipts in each list


def town_asked(visit: Visit) -> Town:
    """By default, the ledger's first."""
    return visit.ledger.ask(lookups.town, visit.asked("town") or next(iter(visit.ledger.ask(lookups.town_names)), ""))


def today_in(visit: Visit, town: Town) -> date:
    return visit.ledger.now().astimezone(town.zone.info).date()


def rows_of(visit: Visit, name: str, **question: Any) -> list[dict[str, Any]]:
    return named_rows(visit.ledger.report(name, **question))


def _sum(rows: Sequence[dict[str, Any]], column: str) -> Decimal:
    return sum((row[column] for row in rows), Decimal(0))


@router.get("")
def desk(visit: Reader) -> Response:
    town = town_asked(visit)
    today, book = today_in(visit, town), rows_of(visit, "receipt-book", town=town.id)
    sheet = rows_of(visit, "day-sheet", town=town.id, start=today, end=today)
    undeposited, unapplied = [row for row in book if row["status"] == "taken"], [r for r in book if r["unapplied"]]
    closed = visit.ledger.ask(last_close, town.id)
    context = {
        "towns": visit.ledger.ask(lookups.town_names),
        "today": today,
        "sheet": sheet,
        "taken_today": _sum(sheet, "net"),
        "lists": [
            ("Not yet deposited", "amount", undeposited, _sum(undeposited, "amount")),
            ("Held, and not applied", "unapplied", unapplied, _sum(unapplied, "unapplied")),
        ],
        "closed_through": closed and date.fromisoformat(closed.fact.through),
    }
    return page(visit.request, "books/desk", town=town.id, shown=SHOWN, **context)


@router.get("/receipt")
def receipt(visit: Reader) -> Response:
    number, town = visit.asked("number") or "", visit.asked("town")
    if visit.asked("format") == "pdf":
        return download(visit.ledger.printed_receipt(number, town=town), f"receipt-{number}.pdf", "application/pdf")
    found = visit.ledger.receipt(number, town=town)
    proposals = visit.ledger.ask(waiting_on, stream=receipt_stream(found.town, found.receipt))
    return page(visit.request, "books/receipt", receipt=found, proposals=proposals)
