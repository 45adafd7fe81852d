"""The audit tests, and the state of the ledger itself."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.audit.results import RESULTS
from ms4_es.domain.case import voids_in
from ms4_es.domain.events import OfficeClosed
from ms4_es.domain.zone import read_stored
from ms4_es.integrity.verify import LIMITS
from ms4_es.reports import lookups
from ms4_es.reports.registry import projection
from ms4_es.web.auth import Reader
from ms4_es.web.background_audits import AT_ONCE, Asked, Run
from ms4_es.web.pages.proofs import checkpoint_download, witnessing_shown
from ms4_es.web.responses.links import changed
from ms4_es.web.responses.rendering import go_to, page, report_download

router = APIRouter()
FAULTS_SHOWN = 25  # of each test; the downloads hold them all
_SAMPLED = ("citations", "violations", "reductions", "receipts", "cases", "balances")


@router.get("/audit")
def audit(visit: Reader) -> Response:
    """On a large ledger, the last result at once, and the progress of any run that is under way."""
    asked, format = Asked(*map(visit.asked, Asked._fields)), visit.asked("format")
    kept: Run | None
    if (head := visit.ledger.head()) <= AT_ONCE:
        kept = latest = Run(visit.ledger.now(), audit=visit.ledger.audit(**asked._asdict()))
    else:
        kept, latest = visit.site.audits.ask(asked, again=bool(visit.asked("again")))
        if visit.asked("again"):
            return go_to(changed(visit.request, again=None))
        if format and not (kept and kept.audit and visit.asked("shown") == str(kept.audit.known_at)):
            kept = latest = visit.site.audits.ask(asked, again=True)[1]
            latest.wait()
        if latest.error:
            raise latest.error
    found = kept.audit if kept else None
    if format and found:
        return report_download(visit, found.as_report(), format)
    context = {
        "towns": visit.ledger.ask(lookups.town_names),
        "forecast": found and visit.ledger.is_forecast(found.as_of),
        "ran_at": kept
        and kept.began.astimezone(visit.ledger.ask(lookups.home_zone).info).replace(second=0, microsecond=0),
        "running": None if latest is kept else latest,
        "kept": head > AT_ONCE,
        "since": head - found.known_at if found and not asked.known_at else 0,
        "reports": [*map(projection, _SAMPLED)],
    }
    response = page(visit.request, "proofs/audit", audit=found, results=RESULTS, shown=FAULTS_SHOWN, **context)
    if not found:
        response.headers["Refresh"] = "2"
    return response


@router.get("/audit/sample")
def sample(visit: Reader) -> Response:
    size, seed = visit.asked("size") or "", visit.asked("seed") or ""
    asked = {name: visit.asked(name) for name in Asked._fields}
    found = visit.ledger.sample(
        visit.asked("report") or "", size=int(size) if size.isdecimal() and len(size) < 10 else 0, seed=seed, **asked
    )
    return report_download(visit, found, visit.asked("format") or "xlsx")


@router.get("/ledger")
def ledger_page(visit: Reader) -> Response:
    if visit.asked("download") == "checkpoint":
        return checkpoint_download(visit)
    check = visit.site.verify()
    if check.fault:  # nothing else that the ledger says can be relied on, or perhaps even read
        return page(visit.request, "proofs/ledger")
    towns = visit.ledger.ask(lookups.town_names)
    entries = [entry for name in towns for entry in visit.ledger.ask(lookups.town, name).entries]
    at = check.at.astimezone(visit.ledger.ask(lookups.home_zone).info).replace(second=0)
    voided = voids_in(entries)
    live = [entry for entry in entries if entry.entry not in voided]
    closures = [(read_stored(entry.fact.date), entry) for entry in live if isinstance(entry.fact, OfficeClosed)]
    closures.sort(key=lambda closure: closure[0], reverse=True)
    context = {"rules": visit.ledger.rules(), "closures": closures, "towns": towns}
    return page(visit.request, "proofs/ledger", at=at, limits=LIMITS, **context, **witnessing_shown(visit))
