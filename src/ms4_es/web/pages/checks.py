"""The audit tests, and the state of the ledger itself."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.audit.reviews import OF_THE_WHOLE_LEDGER, with_case
from ms4_es.documents.exports.tabular import MEDIA_TYPES
from ms4_es.domain.case import voids_in
from ms4_es.domain.events import OfficeClosed
from ms4_es.domain.zone import read_stored
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.integrity.verify import LIMITS
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups
from ms4_es.reports.registry import projection
from ms4_es.reports.today import named_rows
from ms4_es.web.auth import Clerk, Reader, Visit
from ms4_es.web.background_audits import AT_ONCE, Asked, Run
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.proofs import checkpoint_download, witnessing_shown
from ms4_es.web.pages.reports import fiscal_years
from ms4_es.web.responses.links import changed, link, paged
from ms4_es.web.responses.rendering import as_sentence, download, go_to, page, report_download

router = APIRouter()
FAULTS_SHOWN = 25  # of each test; the downloads hold them all
_LETTERS_SHOWN = 50
# The reports that can be sampled, each with its column for a draw by dollars.
_SAMPLED = {
    "citations": "net",
    "violations": None,
    "reductions": "amount",
    "receipts": "amount",
    "cases": None,
    "balances": "balance",
    "valuation": "gross",
}
_GROUNDS = (
    Control("reason", "Why it is accepted", "text", required=True, help="What you looked into, and what you found"),
    Control("approved_by", "Approved by", "line", required=True, help="The second person who reviewed it"),
)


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
        "years": fiscal_years(visit, asked.town),
        "never_reviewed": OF_THE_WHOLE_LEDGER,
    }
    response = page(visit.request, "proofs/audit", audit=found, shown=FAULTS_SHOWN, **context)
    if not found:
        response.headers["Refresh"] = "2"
    return response


@router.get("/audit/sample")
def sample(visit: Reader) -> Response:
    size, seed = visit.asked("size") or "", visit.asked("seed") or ""
    asked = {name: visit.asked(name) for name in Asked._fields}
    name, rows = visit.asked("report") or "", int(size) if size.isdecimal() and len(size) < 10 else 0
    by = _SAMPLED.get(name) if visit.asked("by_dollars") else None
    if visit.asked("by_dollars") and not by:
        raise Refused([Problem("", "", "that report has no one amount for a row; draw its rows with equal chances")])
    found = visit.ledger.sample(name, size=rows, seed=seed, by=by, **asked)
    return report_download(visit, found, visit.asked("format") or "xlsx")


@router.get("/audit/workpapers")
def workpapers(visit: Reader) -> Response:
    town, period = visit.asked("town") or "", visit.asked("period") or ""
    content = visit.ledger.workpapers(town=town, period=period, known_at=visit.asked("known_at"))
    return download(content, f"workpapers-{town}-{period}.xlsx", MEDIA_TYPES["xlsx"])


@router.get("/audit/confirmations")
def confirmations(visit: Reader) -> Response:
    """Who owed the town at a year's end, the largest first, each with a letter to print."""
    town, period = visit.asked("town"), visit.asked("period")
    report = visit.ledger.report("parties", town=town, period=period)
    owing = sorted((row for row in named_rows(report) if row["balance"] > 0), key=lambda row: -row["balance"])
    context = {
        "towns": visit.ledger.ask(lookups.town_names),
        "years": fiscal_years(visit, town),
        "day": report.as_of.date() if isinstance(report.as_of, datetime) else report.as_of,
        "is_past": not isinstance(report.as_of, datetime),
        "found": paged(visit.request, owing, _LETTERS_SHOWN),
    }
    return page(visit.request, "proofs/confirmations", **context)


@router.get("/audit/review")
def review_page(visit: Clerk) -> Response:
    return show(visit, _review_form(visit))


@router.post("/audit/review")
def review(visit: Clerk, posted: Upload) -> Response:
    return answer(visit, _review_form(visit), posted)


def _review_form(visit: Visit) -> Form:
    asked, id = Asked(*map(visit.asked, Asked._fields))._replace(known_at=None), visit.asked("fault") or ""
    last = visit.site.audits.ask(asked)[0] if visit.ledger.head() > AT_ONCE else None
    found = last.audit if last and last.audit else visit.ledger.audit(**asked._asdict())
    faults = {fault.id: (test, fault) for test in found.tests for fault in (*test.faults, *test.reviewed)}
    if id not in faults:
        raise NotFound("that fault has changed, or is gone; run the audit again")
    test, fault = faults[id]

    def record(sent: Sent) -> Recorded:
        reason, approved_by = (str(sent.fields.get(control.name) or "") for control in _GROUNDS)
        which: dict[str, Any] = {"town": asked.town, "period": asked.period, "as_of": asked.as_of}
        done = visit.ledger.review_faults([id], reason=reason, approved_by=approved_by, **which)
        entries = done.entries or (fault.review.entry if fault.review else visit.ledger.head(),)
        return Recorded(len(done.entries), int(not done.entries), entries[0], entries, (), (), pending=done.pending)

    about = as_sentence(with_case(test, fault))
    back = link("/audit", town=asked.town, period=asked.period, as_of=asked.as_of, reviewed="yes")
    intro = f"The audit found: {about} Once reviewed, it no longer fails the audit, unless it changes."
    return Form("Mark a fault as reviewed", intro, _GROUNDS, record, button="Mark as reviewed", leads_to=lambda _: back)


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
