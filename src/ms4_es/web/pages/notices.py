"""Drafting a notice, and recording it as served with the very PDF that was downloaded."""

from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.advisories import advise
from ms4_es.documents.notices.drafting import (
    NOTICES,
    Notice,
    NoticeKind,
    as_drafted,
    kinds_for,
    owner_among_parties,
    pack_today,
)
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.catalog import FACT_TYPES, fields_to_ask
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.wording import brief, listed, quoted, suggestion
from ms4_es.errors import NotFound, Problem, Refused, Unavailable
from ms4_es.law.statement.model import Party, Statement
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import drafts, lookups
from ms4_es.reports.drafts import Draft
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Posted, Upload
from ms4_es.web.forms.fields import (
    Control,
    Values,
    as_required_by,
    asked_in,
    check_party,
    controls_for,
    known_in,
    starting_at,
    with_party_chosen,
)
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.steps import Steps
from ms4_es.web.responses.links import case_link
from ms4_es.web.responses.rendering import download, go_to

router = APIRouter()
# It is required, since "now" would differ between the notice that is downloaded and the one that is recorded.
_WHEN = Control("at", "When", "when", True, "The day it is served or mailed, and the time if you know it")
_FOR_DECISION: dict[str, dict[str, Any]] = {
    "at": {"help": "The day it is decided. For a decision on record, the day it is sent"},
    "by": {"label": "Hearing officer"},
    "note": {"label": "Reasons", "seldom": False},
    "entry": {"label": "Decision on record"},
}
_INTRO = "Check it and download it first. Once it is served, record it, here or from the case's page."
_OWN_PAPER = Control(
    "own_paper",
    "Written by hand or elsewhere?",
    "ticks",
    options={"yes": "Make no letter, and only record it. You can add a copy under Files"},
)
_ONLY_RECORDED = "Only for one that was written by hand or elsewhere"
_RESUMED = (
    '{} downloaded this draft{} on {}. "Record as served" attaches that same PDF, whatever has been entered since. '
    "If it was served at another time than it states, give the true time."
)
_DISCARDED = (
    "someone has recorded or discarded that draft; the case's page lists its files and drafts. To send a new notice, "
    "check it and download it"
)
_OTHER_DETAILS = (
    "these details are not those of the draft that was downloaded. Put them back to record that draft, or check the "
    "notice and download it again"
)


@dataclass(frozen=True)
class WaitingDraft:
    """A draft as the case's page lists it."""

    kind: NoticeKind
    title: str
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
    waiting = visit.ledger.ask(drafts.waiting_drafts, case)
    if not waiting:
        return []
    statement = visit.ledger.statement(case)
    return [
        WaitingDraft(
            kind, kind.title + _addressed_to(statement, draft.values), draft.key, draft.owner, _when(visit, draft)
        )
        for draft in waiting
        if visit.account.may_record((kind := NOTICES[draft.kind]).fact_type)
    ]


@router.get("/notices/{name}")
def notice_page(visit: Recorder, name: str) -> Response:
    desk = _Desk(visit, name)
    waiting = [draft for draft in desk.drafts if draft.key not in desk.served]
    if visit.asked("draft") and desk.chosen not in waiting:
        raise NotFound("that draft was recorded or discarded; the case's page lists its files and drafts")
    if desk.chosen and visit.asked("format") == "pdf":
        filename = desk.file_name(f"{name}-{desk.statement.case}-draft.pdf", desk.chosen.values)
        return download(desk.pdf_of(desk.chosen), filename, "application/pdf")
    form, party = desk.form(), visit.asked("party")
    is_new_decision = name == "decision" and not waiting
    if is_new_decision and (address := Steps(visit, desk.statement).at_the_hearing("DecisionEntered", party)):
        return go_to(address)
    own = (draft for draft in waiting if draft.owner == visit.account.name)
    mine = (draft for draft in own if not party or draft.values.get("party") == [party])
    if resumed := desk.chosen or next(mine, None):
        intro = _RESUMED.format(resumed.owner, _addressed_to(desk.statement, resumed.values), _when(visit, resumed))
        form = replace(form, intro=intro, values=resumed.values | {"_draft": [resumed.key]})
    return show(visit, form)


@router.post("/notices/{name}")
def send_notice(visit: Recorder, name: str, posted: Upload) -> Response:
    desk = _Desk(visit, name, posted)
    if posted.text("_do") != "discard":
        return answer(visit, desk.form(), posted)
    if desk.chosen and desk.chosen.key not in desk.served:
        visit.site.saved_work.discard_draft(desk.chosen)
    return go_to(f"{case_link(desk.statement.case)}#documents")


class _Desk:
    """One kind of notice in one case, with its drafts. A served draft stays, to catch a second recording."""

    def __init__(self, visit: Visit, name: str, posted: Posted | None = None) -> None:
        self.visit, self.posted = visit, posted or Posted({}, {})
        self.statement: Statement = visit.ledger.statement(visit.asked("case") or "")
        case = self.statement.case
        kinds = {kind.name: kind for kind in visit.ledger.ask(kinds_for, case)}
        if name not in kinds:
            raise NotFound(f"this town has no notice {quoted(name)}; {suggestion(name, kinds)}")
        self.kind = kinds[name]
        visit.account.require_type(self.kind.fact_type)
        in_letter = {spec.name for spec in self.kind.fields} | self.kind.fixed.keys()
        self.of_fact = fields_to_ask(FACT_TYPES[self.kind.fact_type])
        self.not_in_letter = [spec for name, spec in self.of_fact.items() if name not in in_letter]
        self.drafts = [draft for draft in visit.ledger.ask(drafts.recent_drafts, case) if draft.kind == name]
        self.served = visit.ledger.ask(drafts.served_files, case)
        self.key = visit.asked("draft") or self.posted.text("_draft")
        self.chosen = next((draft for draft in self.drafts if draft.key == self.key), None)

    def pdf_of(self, draft: Draft) -> bytes:
        if (pdf := self.visit.ledger.ask(drafts.draft_pdf, draft.key)) is None:
            raise Refused([Problem("", "", _DISCARDED)])
        return pdf

    def file_name(self, name: str, values: Values) -> str:
        """Where a case has several parties, it says whose notice this is."""
        parties = "".join(f"-party-{party.id}" for party in _parties(self.statement, values))
        return f"{name.removesuffix('.pdf')}{parties}.pdf"

    def form(self) -> Form:
        """It writes the letter and records it, or only records one that was written elsewhere."""
        kind, statement, ask = self.kind, self.statement, self.visit.ledger.ask
        pack, known = ask(pack_today, statement.case), known_in(statement, kind.fact_type)
        specs = as_required_by(pack, asked_in(statement, kind.fields), kind.fact_type)
        controls = [_WHEN if control.name == "at" else control for control in controls_for(specs, known)]
        if kind.name == "citation" and pack.fine.amounts:  # the ordinance sets the fine
            controls = [replace(control, seldom=control.seldom or control.name == "amount") for control in controls]
        if kind.name == "decision":
            controls = [replace(control, **_FOR_DECISION.get(control.name, {})) for control in controls]
            controls.append(_OWN_PAPER)
        else:
            rest = [replace(c, seldom=True, help=_ONLY_RECORDED) for c in controls_for(self.not_in_letter, known)]
            controls = [*with_party_chosen(kind.fact_type, controls), *rest, _OWN_PAPER]
        values = starting_at(self.visit.ledger.now().astimezone(ask(lookups.town, statement.town).zone.info))
        billed = owner_among_parties(statement) if kind.name == "costs" else {}
        values["party"] = [self.visit.asked("party") or billed.get("party", "")]
        form = Form(kind.title, f"{kind.effect(pack)} {_INTRO}", controls, self._record, None, statement, values)
        form = replace(form, button="Record as served", takes_files=True)
        if not _OWN_PAPER.read(self.posted.values):
            return replace(form, draft=self._draft, unlogged=["description"])
        return replace(form, record=self._record_only, preview=lambda sent: self.visit.ledger.preview(self._fact(sent)))

    def _fact(self, sent: Sent) -> dict[str, object]:
        check_party(self.statement, self.kind.fact_type, sent.fields)
        fields = {name: value for name, value in sent.fields.items() if name in self.of_fact}
        fields["note"] = " ".join(str(sent.fields.get(name, "")) for name in ("description", "note")).strip()
        return {**fields, **self.kind.fixed, "type": self.kind.fact_type, "case": self.statement.case, "id": sent.id}

    def _record_only(self, sent: Sent) -> Recorded:
        return self.visit.ledger.record(self._fact(sent), anyway=sent.anyway, attachments=sent.files)

    def _letter_fields(self, sent: Sent) -> dict[str, object]:
        if given := [spec.name for spec in self.not_in_letter if sent.fields.get(spec.name)]:
            raise Refused(Problem("", name, "the letter works this out itself; leave it empty") for name in given)
        if self.kind.name != "decision":
            check_party(self.statement, self.kind.fact_type, sent.fields)
        names = {spec.name for spec in self.kind.fields}
        return {name: value for name, value in sent.fields.items() if name in names} | {"id": sent.id}

    def _draft(self, sent: Sent, *, hold_number: bool = False) -> Notice:
        visit, case = self.visit, self.statement.case
        action, fields = self.posted.text("_do"), self._letter_fields(sent)
        notice = visit.ledger.notice(self.kind.name, case, fields, hold_number=hold_number)
        if action == "download" and (sent.anyway or not notice.stops):
            if self.kind.series and not fields["number"]:
                notice = visit.ledger.notice(self.kind.name, case, fields)
            typed = {name: value for name, value in self.posted.values.items() if not name.startswith("_")}
            key, now = sha256(notice.attachment.stored).hexdigest(), visit.ledger.now()
            try:
                draft = Draft(key, case, self.kind.name, visit.account.name, sent.id, typed, now)
                visit.site.saved_work.save_draft(draft, notice.pdf)
            except Unavailable as error:
                advise("storage", f"A notice for case {case} was downloaded, but its draft was not saved: {error}.")
        return self._named_by_party(notice)

    def _named_by_party(self, notice: Notice) -> Notice:
        filename = self.file_name(notice.attachment.filename, self.posted.values)
        return replace(notice, attachment=replace(notice.attachment, filename=filename))

    def _record(self, sent: Sent) -> Recorded:
        downloaded = self._downloaded(sent)
        with self.visit.site.saved_work.locked():  # so that nobody takes its number meanwhile
            notice = self._named_by_party(downloaded) if downloaded else self._draft(sent, hold_number=True)
            files = [notice.attachment, *sent.files]
            return self.visit.ledger.record(notice.fact, anyway=sent.anyway, attachments=files)

    def _downloaded(self, sent: Sent) -> Notice | None:
        """A draft that this form downloaded or resumed, the newest first. Or else any with exactly these details."""
        fields, ask, case = self._letter_fields(sent), self.visit.ledger.ask, self.statement.case
        from_this_form = [draft for draft in self.drafts if draft.form == sent.id]
        if self.chosen:
            from_this_form.append(self.chosen)
        if pdfs := self._recorded_before(sent) or [self.pdf_of(draft) for draft in from_this_form]:
            found = (ask(as_drafted, self.kind.name, case, fields, pdf, at_any_time=True) for pdf in pdfs)
            if notice := next(filter(None, found), None):
                return notice
            raise Refused([Problem("", "", _OTHER_DETAILS)])
        if self.key:
            raise Refused([Problem("", "", _DISCARDED)])
        others = sorted(self.drafts, key=lambda draft: draft.owner != self.visit.account.name)
        found = (ask(as_drafted, self.kind.name, case, fields, self.pdf_of(draft)) for draft in others)
        return next(filter(None, found), None)

    def _recorded_before(self, sent: Sent) -> list[bytes]:
        """When a form is sent twice, its draft is in the ledger by then."""
        with suppress(NotFound):
            entry = self.visit.ledger.ask(lookups.entry_with_id, f"{sent.id}/1")
            if entry and isinstance(entry.fact, EvidenceAttached):
                return [self.visit.ledger.attachment(entry.fact.sha256)]
        return []


def _parties(statement: Statement, values: Values) -> list[Party]:
    """Those whom a notice is for, if the case has several."""
    chosen = [*filter(None, values.get("party", []) + values.get("parties", []))] or [RESPONDENT]
    return [party for party in statement.parties if party.id in chosen] if len(statement.parties) > 1 else []


def _addressed_to(statement: Statement, values: Values) -> str:
    names = [party.name or f"party {party.id}" for party in _parties(statement, values)]
    return f" for {listed(names)}" if names else ""


def _when(visit: Visit, draft: Draft) -> str:
    zone = visit.ledger.ask(lookups.zone_of_case, draft.case)
    return brief(draft.downloaded.astimezone(zone.info).replace(second=0))
