"""The first page: hearings, what waits on the town, and what is overdue or due soon."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.exports.totals import totals_of
from ms4_es.domain.wording import quoted
from ms4_es.errors import NotFound
from ms4_es.reports import lookups
from ms4_es.reports.today import BARRED_DAYS, LISTS, SOON_DAYS, Today
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.pages.papers import paper_link
from ms4_es.web.responses.links import paged
from ms4_es.web.responses.rendering import page

router = APIRouter()
SHOWN = 8  # of each list; the rest are on its own page
PAGE_SIZE = 100


def _today(visit: Visit) -> Today:
    return visit.ledger.today(town=visit.asked("town"), assigned_to=visit.asked("mine") and visit.account.name)


@router.get("/")
def overview(visit: Reader) -> Response:
    town = visit.asked("town")
    context = {
        "day": _today(visit),
        "balance": totals_of(visit.ledger.report("balances", town=town))[-1],
        "paper_link": paper_link,
        "barred_days": BARRED_DAYS,
        "towns": visit.ledger.ask(lookups.town_names),
    }
    return page(visit.request, "today/overview", town=town, soon=SOON_DAYS, shown=SHOWN, **context)


@router.get("/today/{name}")
def whole_list(visit: Reader, name: str) -> Response:
    if name not in LISTS:
        raise NotFound(f"Today has no list {quoted(name)}; choose one from its page")
    town = visit.asked("town")
    found = paged(visit.request, _today(visit).lists[name], PAGE_SIZE)
    context = {"paper_link": paper_link}
    return page(visit.request, "today/today_list", title=LISTS[name], name=name, found=found, town=town, **context)
