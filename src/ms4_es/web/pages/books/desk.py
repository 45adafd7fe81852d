"""What a town has taken and not yet banked or applied, and each receipt and deposit."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.closing import last_close
from ms4_es.accounting.deposits import deposit_slip, slips_in
from ms4_es.accounting.receipts import cash_book
from ms4_es.accounting.reconciliation import TRANSIT_DAYS
from ms4_es.approvals import waiting_on
from ms4_es.documents.banking import printed_slip
from ms4_es.domain.events.books import DEPOSITS, receipt_stream
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.law.ordinance.town import Town
from ms4_es.reports import lookups
from ms4_es.reports.search import matcher
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.responses.links import link, paged
from ms4_es.web.responses.rendering import download, go_to, page

router = APIRouter(prefix="/books")
SHOWN = 15  # receipts in each list
_PAGE = 50


def town_asked(visit: Visit) -> Town:
    """By default, the ledger's first."""
    return visit.ledger.ask(lookups.town, visit.asked("town") or next(iter(visit.ledger.ask(lookups.town_names)), ""))


def rows_of(visit: Visit, name: str, **question: Any) -> list[dict[str, Any]]:
    return named_rows(visit.ledger.report(name, **question))


def _sum(rows: Sequence[dict[str, Any]], column: str) -> Decimal:
    return sum((row[column] for row in rows), Decimal(0))


@router.get("")
def desk(visit: Reader) -> Response:
    town = town_asked(visit)
    today, book = visit.ledger.ask(lookups.today_in, town.id), visit.ledger.ask(cash_book, town.id)
    sheet = rows_of(visit, "day-sheet", town=town.id, start=today, end=today)
    unapplied = rows_of(visit, "receipt-book", town=town.id, status="unapplied")
    closed, signed = visit.ledger.ask(last_close, town.id), rows_of(visit, "reconciliations", town=town.id)
    context = {
        "towns": visit.ledger.ask(lookups.town_names),
        "today": today,
        "drawers": [row for row in sheet if row["receipts"]],
        "today_sums": {column: _sum(sheet, column) for column in ("taken", "returned", "refunded")},
        "undeposited": book.undeposited,
        "overdue": {p.entry: days for p in book.undeposited if (days := book.days_since(p.at)) > TRANSIT_DAYS},
        "apart": book.apart,
        "unapplied": unapplied,
        "unapplied_total": _sum(unapplied, "unapplied"),
        "short": [
            slip for slip in slips_in(book) if slip.over < 0 and not (closed and str(slip.date) <= closed.fact.through)
        ],
        "proposals": visit.ledger.ask(waiting_on, stream=DEPOSITS + town.id),
        "signed": signed[-1] if signed else None,
        "closed_through": closed and date.fromisoformat(closed.fact.through),
    }
    return page(visit.request, "books/desk", town=town.id, shown=SHOWN, **context)


@router.get("/find")
def find(visit: Reader) -> Response:
    """A receipt's number leads straight to it. Anything else is looked for among the payers and checks too."""
    town, said = town_asked(visit).id, visit.asked("q") or ""
    matches, payments = matcher(said), visit.ledger.ask(cash_book, town).payments
    found = [payment for payment in reversed(payments) if matches(f"{payment.receipt or ''}; {payment.source}")]
    for row in rows_of(visit, "receipt-book", town=town):
        if DocumentNumber(row["receipt"]) == DocumentNumber(said) and all(p.reference != said for p in found):
            return go_to(link("/books/receipt", town=town, number=row["receipt"]))
    return page(visit.request, "books/found", town=town, said=said, found=paged(visit.request, found, _PAGE))


@router.get("/deposits")
def deposits(visit: Reader) -> Response:
    town = town_asked(visit).id
    found = paged(visit.request, slips_in(visit.ledger.ask(cash_book, town)), _PAGE)
    proposals = visit.ledger.ask(waiting_on, stream=DEPOSITS + town)
    return page(visit.request, "books/deposits", town=town, found=found, proposals=proposals)


@router.get("/deposit")
def deposit(visit: Reader) -> Response:
    slip = visit.ledger.ask(deposit_slip, town_asked(visit).id, visit.asked("number") or "")
    if visit.asked("format") == "pdf":
        return download(visit.ledger.ask(printed_slip, slip), f"deposit-{slip.number}.pdf", "application/pdf")
    return page(visit.request, "books/deposit", slip=slip)


@router.get("/receipt")
def receipt(visit: Reader) -> Response:
    number, town = visit.asked("number") or "", visit.asked("town")
    if visit.asked("format") == "pdf":
        return download(visit.ledger.printed_receipt(number, town=town), f"receipt-{number}.pdf", "application/pdf")
    found = visit.ledger.receipt(number, town=town)
    proposals = visit.ledger.ask(waiting_on, stream=receipt_stream(found.town, found.receipt))
    paid = dict.fromkeys((use.case, use.party or "1") for use in found.uses if use.case)
    debts = [
        {"case": case, "name": party.name or "The respondent", "unpaid": party.unpaid, "credit": party.credit}
        for case, debtor in [*paid][:SHOWN]
        for party in visit.ledger.statement(case).parties
        if party.id == debtor
    ]
    return page(visit.request, "books/receipt", receipt=found, proposals=proposals, debts=debts)
