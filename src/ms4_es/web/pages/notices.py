"""Drafting a notice, and recording it with its PDF once it is served."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.application.recording.outcome import Recorded
from ms4_es.documents.notices.drafting import Notice, kinds_for
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import NotFound
from ms4_es.web.access import Clerk, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.fields import Control, controls_for, known_in
from ms4_es.web.forms import Form, Sent, answer, show

router = APIRouter()
# It is required, since "now" would differ between the notice that is downloaded and the one that is kept.
_WHEN = Control("at", "When", "when", True, "The day it is served or mailed, and the time if you know it")
_INTRO = (
    "Check the notice and download it, which records nothing. Once it is served, record it from this form with the "
    "same details: its PDF is then attached to the entry."
)


@router.get("/notices/{name}")
def notice_page(visit: Clerk, name: str) -> Response:
    return show(visit, _form(visit, name))


@router.post("/notices/{name}")
def send_notice(visit: Clerk, name: str, posted: Upload) -> Response:
    return answer(visit, _form(visit, name), posted)


def _form(visit: Visit, name: str) -> Form:
    statement = visit.ledger.statement(visit.asked("case") or "")
    kinds = {kind.name: kind for kind in kinds_for(visit.session, statement.case)}
    if name not in kinds:
        raise NotFound(f"this town has no notice {quoted(name)}; {suggestion(name, kinds)}")
    kind = kinds[name]

    def draft(sent: Sent) -> Notice:
        return visit.ledger.notice(name, statement.case, sent.fields | {"id": sent.id})

    def record(sent: Sent) -> Recorded:
        served = draft(sent)
        return visit.ledger.record(served.fact, anyway=sent.anyway, attachments=[served.attachment, *sent.files])

    controls = [_WHEN if c.name == "at" else c for c in controls_for(kind.fields, known_in(statement, kind.fact_type))]
    return Form(
        kind.title, _INTRO, controls, record, None, statement, button="Record as served", takes_files=True, draft=draft
    )
