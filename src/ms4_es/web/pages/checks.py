"""The audit tests, and the state of the ledger itself."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.application.custody.proving import LIMITS
from ms4_es.audit.results import RESULTS
from ms4_es.domain.case import voids_in
from ms4_es.domain.events import OfficeClosed
from ms4_es.domain.zone import read_stored
from ms4_es.web.access import Reader
from ms4_es.web.fields import town_names
from ms4_es.web.pages.proofs import checkpoint_download, witnessing_shown
from ms4_es.web.rendering import page, report_download

router = APIRouter()
FAULTS_SHOWN = 25  # of each test; the downloads hold them all


@router.get("/audit")
def audit(visit: Reader) -> Response:
    found = visit.ledger.audit(as_of=visit.asked("as_of"), known_at=visit.asked("known_at"), town=visit.asked("town"))
    if format := visit.asked("format"):
        return report_download(visit, found.as_report(), format)
    context = {"towns": town_names(visit.session), "forecast": visit.session.is_forecast(found.as_of)}
    return page(visit.request, "audit", audit=found, results=RESULTS, shown=FAULTS_SHOWN, **context)


@router.get("/ledger")
def ledger_page(visit: Reader) -> Response:
    if visit.asked("download") == "checkpoint":
        return checkpoint_download(visit)
    session, check = visit.session, visit.site.verify()
    if check.fault:  # nothing else that the ledger says can be relied on, or perhaps even read
        return page(visit.request, "ledger")
    with session.database.reading():
        entries = [entry for town in session.towns(session.log.head()).values() for entry in town.entries]
        at = check.at.astimezone(session.home_zone().info).replace(second=0)
    voided = voids_in(entries)
    live = [each for each in entries if each.entry not in voided]
    closures = [(read_stored(each.fact.date), each) for each in live if isinstance(each.fact, OfficeClosed)]
    closures.sort(key=lambda closure: closure[0], reverse=True)
    context = {"rules": visit.ledger.rules(), "closures": closures, "towns": town_names(session)}
    return page(visit.request, "ledger", at=at, limits=LIMITS, **context, **witnessing_shown(visit))
