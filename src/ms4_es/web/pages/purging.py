"""Purging an entry's attachment or confidential value, by form."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.advisories import advise
from ms4_es.domain.events import EvidenceAttached
from ms4_es.integrity.purge import OUT_OF_REACH, describe_still_held, purgeable
from ms4_es.recording.outcome import Recorded
from ms4_es.web.auth import Supervisor, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control
from ms4_es.web.forms.flow import Form, Sent, answer, show

router = APIRouter()
_GROUNDS = (
    Control(
        "reason", "Why it must go", "text", required=True, help="This stays on record, so don't repeat the content"
    ),
    Control("approved_by", "Approved by", "line", required=True, help="The second person who approved it"),
)


@router.get("/entries/{number}/purge")
def purge_page(visit: Supervisor, number: int) -> Response:
    return show(visit, _form(visit, number))


@router.post("/entries/{number}/purge")
def purge_by_form(visit: Supervisor, number: int, posted: Upload) -> Response:
    return answer(visit, _form(visit, number), posted)


def _form(visit: Visit, number: int) -> Form:
    entry = visit.ledger.ask(purgeable, number)
    is_file = type(entry.fact) is EvidenceAttached
    what = "file" if is_file else "complainant's name"

    def record(sent: Sent) -> Recorded:
        reason, approved_by = (str(sent.fields.get(ground.name) or "") for ground in _GROUNDS)
        done = visit.ledger.purge(number, reason=reason, approved_by=approved_by)
        if done.still_held_by:
            advise("storage", f"Entry {number} is purged. {describe_still_held(done)}")
        return Recorded(
            int(not done.duplicate),
            int(done.duplicate),
            visit.ledger.head(),
            (done.entry,),
            (),
            (),
            pending=done.pending,
        )

    intro = f"This destroys the {what} of entry {number}, in case {entry.case}. It can't be undone. {OUT_OF_REACH}"
    statement = visit.ledger.statement(entry.case or "")
    unlogged = [] if is_file else ["reason"]  # the purge itself takes the name out of its reason
    return Form(
        f"Purge entry {number}", intro, _GROUNDS, record, None, statement, button="Purge for good", unlogged=unlogged
    )
