"""Drafting a notice, and recording it as served with the very PDF that was downloaded."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.notices.drafting import NOTICES, Notice, NoticeKind, as_drafted, kinds_for, pack_today
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.wording import brief, quoted, suggestion
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.law.statement.model import Statement
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Posted, Upload
from ms4_es.web.forms.fields import Control, as_required_by, controls_for, known_in
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.notice_drafts import Draft
from ms4_es.web.responses.links import case_link
from ms4_es.web.responses.rendering import download, go_to

router = APIRouter()
# It is required, since "now" would differ between the notice that is downloaded and the one that is kept.
_WHEN = Control("at", "When", "when", True, "The day it is served or mailed, and the time if you know it")
_FOR_DECISION: dict[str, dict[str, Any]] = {
    "at": {"help": "The day it is decided. For a decision on record, the day it is sent"},
    "by": {"label": "Hearing officer"},
    "note": {"label": "Reasons", "seldom": False},
    "entry": {"label": "Decision on record"},
}
_INTRO = (
    "Check the notice and download it, which records nothing. The draft then waits on the case's page. Once it is "
    "served, record it: the PDF that you downloaded is attached to the entry."
)
_RESUMED = (
    '{} downloaded this draft on {}. "Record as served" keeps that very PDF, whatever has been entered since. '
    "If it was served at another time than it states, give the true time."
)
_OTHER_DETAILS = (
    "these details are not those of the draft that was downloaded. Put them back to record that draft, or check the "
    "notice and download it again"
)


@dataclass(frozen=True)
class WaitingDraft:
    """A draft as the case's page lists it."""

    kind: NoticeKind
    key: str
    owner: str
    downloaded: str


def notices_offered(visit: Visit, statement: Statement) -> list[tuple[NoticeKind, str]]:
    """Each with what it starts. Those that the case needs next come first."""
    kinds, pack = visit.ledger.ask(kinds_for, statement.case), visit.ledger.ask(pack_today, statement.case)
    kinds = [kind for kind in kinds if visit.account.may_record(kind.fact_type)]
    ranks = {name: rank for rank, name in enumerate(statement.next_steps)}
    return [(kind, kind.effect(pack)) for kind in sorted(kinds, key=lambda kind: ranks.get(kind.fact_type, len(ranks)))]


def waiting_drafts(visit: Visit, case: str) -> list[WaitingDraft]:
    drafts = visit.site.drafts.waiting(case)
    return [WaitingDraft(NOTICES[draft.kind], draft.key, draft.owner, _downloaded(visit, draft)) for draft in drafts]


@router.get("/notices/{name}")
def notice_page(visit: Recorder, name: str) -> Response:
    desk = _Desk(visit, name)
    if visit.asked("draft") and not desk.chosen:
        raise NotFound("that draft was recorded or discarded; the case's page lists its files and drafts")
    if desk.chosen and visit.asked("format") == "pdf":
        return download(desk.chosen.pdf, f"{name}-{desk.statement.case}-draft.pdf", "application/pdf")
    form = desk.form()
    if resumed := desk.chosen or next((draft for draft in desk.drafts if draft.owner == visit.account.name), None):
        intro = _RESUMED.format(resumed.owner, _downloaded(visit, resumed))
        form = replace(form, intro=intro, values=resumed.values | {"_draft": [resumed.key]})
    return show(visit, form)


@router.post("/notices/{name}")
def send_notice(visit: Recorder, name: str, posted: Upload) -> Response:
    desk = _Desk(visit, name, posted)
    if posted.text("_do") != "discard":
        return answer(visit, desk.form(), posted)
    if desk.chosen:
        visit.site.drafts.discard(desk.chosen)
    return go_to(f"{case_link(desk.statement.case)}#documents")


class _Desk:
    """One kind of notice in one case, with its drafts."""

    def __init__(self, visit: Visit, name: str, posted: Posted | None = None) -> None:
        self.visit, self.posted = visit, posted or Posted({}, {})
        self.statement: Statement = visit.ledger.statement(visit.asked("case") or "")
        kinds = {kind.name: kind for kind in visit.ledger.ask(kinds_for, self.statement.case)}
        if name not in kinds:
            raise NotFound(f"this town has no notice {quoted(name)}; {suggestion(name, kinds)}")
        self.kind = kinds[name]
        visit.account.require_type(self.kind.fact_type)
        self.drafts = [draft for draft in visit.site.drafts.waiting(self.statement.case) if draft.kind == name]
        self.key = visit.asked("draft") or self.posted.text("_draft")
        self.chosen = next((draft for draft in self.drafts if draft.key == self.key), None)

    def form(self) -> Form:
        known = known_in(self.statement, self.kind.fact_type)
        parties = {
            each.id: f"{each.id}. {each.name or 'Not identified'} ({each.role})" for each in self.statement.parties
        }
        specs = [field for field in self.kind.fields if len(parties) > 1 or field.name not in ("party", "parties")]
        known |= {"party": parties, "parties": parties}
        pack = self.visit.ledger.ask(pack_today, self.statement.case)
        controls = [
            _WHEN if control.name == "at" else replace(control, seldom=control.seldom and control.name != "party")
            for control in controls_for(
                as_required_by(pack, specs, "CitationIssued" if self.kind.name == "citation" else ""), known
            )
        ]
        if self.kind.name == "decision":
            controls = [replace(control, **_FOR_DECISION.get(control.name, {})) for control in controls]
        intro = f"{self.kind.effect(pack)} {_INTRO}"
        form = Form(self.kind.title, intro, controls, self._record, None, self.statement, draft=self._draft)
        return replace(form, button="Record as served", takes_files=True)

    def _draft(self, sent: Sent) -> Notice:
        visit, case = self.visit, self.statement.case
        notice = visit.ledger.notice(self.kind.name, case, sent.fields | {"id": sent.id})
        if self.posted.text("_do") == "download" and (sent.anyway or not notice.stops):
            typed = {name: value for name, value in self.posted.values.items() if not name.startswith("_")}
            owner, now = visit.account.name, visit.ledger.now()
            visit.site.drafts.keep(Draft(case, self.kind.name, owner, sent.id, typed, now, notice.pdf))
        return notice

    def _record(self, sent: Sent) -> Recorded:
        served = self._downloaded(sent) or self._draft(sent)
        files = [served.attachment, *sent.files]
        recorded = self.visit.ledger.record(served.fact, anyway=sent.anyway, attachments=files)
        for draft in self.drafts:
            if draft.pdf == served.pdf or draft.form == sent.id:
                self.visit.site.drafts.discard(draft)
        return recorded

    def _downloaded(self, sent: Sent) -> Notice | None:
        """The last draft downloaded from this form, or the one that it resumed. Else one with just these details."""
        fields, ask, case = sent.fields | {"id": sent.id}, self.visit.ledger.ask, self.statement.case
        own = [draft.pdf for draft in self.drafts if draft.form == sent.id] + [
            draft.pdf for draft in [self.chosen] if draft
        ]
        if own := self._recorded_before(sent) or own:
            found = (ask(as_drafted, self.kind.name, case, fields, pdf, at_any_time=True) for pdf in own)
            if notice := next(filter(None, found), None):
                return notice
            raise Refused([Problem("", "", _OTHER_DETAILS)])
        if self.key:
            fix = "the case's page lists its files and drafts. To send a new notice, check it and download it"
            raise Refused([Problem("", "", f"someone has recorded or discarded that draft; {fix}")])
        others = sorted(self.drafts, key=lambda draft: draft.owner != self.visit.account.name)
        return next(filter(None, (ask(as_drafted, self.kind.name, case, fields, other.pdf) for other in others)), None)

    def _recorded_before(self, sent: Sent) -> list[bytes]:
        """When a form is sent twice, its draft is in the ledger by then."""
        with suppress(NotFound):
            entry = self.visit.ledger.ask(lookups.entry_with_id, f"{sent.id}/1")
            if entry and isinstance(entry.fact, EvidenceAttached):
                return [self.visit.ledger.attachment(entry.fact.sha256)]
        return []


def _downloaded(visit: Visit, draft: Draft) -> str:
    zone = visit.ledger.ask(lookups.zone_of_case, draft.case)
    return brief(draft.downloaded.astimezone(zone.info).replace(second=0))
