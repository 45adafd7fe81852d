"""The staff's side of the public pages: what was sent, and each party's link."""

from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.errors import Forbidden, NotFound, Refused, Unavailable
from ms4_es.public import deciding
from ms4_es.recording.outcome import Unlawful
from ms4_es.reports.submissions import KINDS, sender_of, submissions
from ms4_es.web.auth import Reader, Recorder, Visit
from ms4_es.web.bodies import Posted, Upload
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import case_link, paged
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
PAGE_SIZE = 50


@router.get("/submissions")
def all_submissions(visit: Reader) -> Response:
    """Those that wait come first, and parties' before residents'."""
    every = visit.ledger.ask(submissions)
    waiting = sorted((sent for sent in every if sent.is_open), key=lambda sent: sent.party is None)
    rows = [*waiting, *(sent for sent in reversed(every) if not sent.is_open)]
    return page(visit.request, "submissions/list", found=paged(visit.request, rows, PAGE_SIZE))


@router.get("/submissions/{receipt}")
def one_submission(visit: Reader, receipt: str) -> Response:
    return _page(visit, receipt, Posted({}, {}))


@router.post("/submissions/{receipt}")
def decide(visit: Recorder, receipt: str, posted: Upload) -> Response:
    receipt = visit.ledger.submission(receipt).submission.receipt
    try:
        if posted.text("_do") == "accept":
            options = {name: posted.text(name).strip() or None for name in ("case", "place", "words", "anyway")}
            visit.ledger.accept_submission(receipt, **options)
        elif posted.text("_do") == "refuse":
            visit.ledger.refuse_submission(receipt, reason=posted.text("reason"))
    except (Refused, Unlawful, Forbidden, Unavailable) as error:
        return _page(visit, receipt, posted, error)
    return go_to(f"/submissions/{receipt}")


def _page(visit: Visit, receipt: str, posted: Posted, error: Exception | None = None) -> Response:
    review, stops = visit.ledger.submission(receipt), error.findings if isinstance(error, Unlawful) else ()
    sent, statement = review.submission, None
    if sent.case:
        with suppress(NotFound, Refused):  # its party or its case may have been voided since
            statement = visit.ledger.statement(sent.case, party=sent.party, as_of=sent.sent if sent.party else None)
    context = {
        "statement": statement,
        "sender": visit.ledger.ask(sender_of, receipt) if visit.account.acts_as("supervisor") else None,
        "may_decide": visit.account.may_record(KINDS[sent.kind][1]),
        "problems": () if stops else problems_of(error),
    }
    return page(
        visit.request, "submissions/one", status_of(error), review=review, posted=posted, stops=stops, **context
    )


@router.get("/submissions/{receipt}/photos/{number}")
def photo(visit: Reader, receipt: str, number: int) -> Response:
    content, media_type = visit.ledger.ask(deciding.photo, receipt, number)
    return Response(content, media_type=media_type)


@router.get("/links/{case:path}")
def links(visit: Recorder, case: str) -> Response:
    statement = visit.ledger.statement(case)
    found = [(party, visit.ledger.link(case, party=party.id)) for party in statement.parties if party.name]
    return page(visit.request, "submissions/links", statement=statement, links=found)


@router.post("/links/{case:path}")
def revoke(visit: Recorder, case: str, posted: Upload) -> Response:
    visit.ledger.revoke_link(case, party=posted.text("party"))
    return go_to(case_link(case, "links", revoked="yes"))
