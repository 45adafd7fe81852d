"""The one flow of every form that records: show, preview, stop until a reason is given, and record once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from uuid import uuid4

from fastapi.responses import Response

from ms4_es.access.controls import must_name_approver
from ms4_es.documents.notices.drafting import Notice
from ms4_es.errors import Forbidden, Problem, Refused, Unavailable
from ms4_es.integrity.saved_work import BRIEF_WAIT, key_for
from ms4_es.law.statement.model import Deadline, Finding, Statement
from ms4_es.recording.corrections import Attachment
from ms4_es.recording.duplicates import FORM_ID
from ms4_es.recording.outcome import LIKELY_REPEAT, Preview, Recorded, Unlawful
from ms4_es.reports import lookups
from ms4_es.web.auth import Visit
from ms4_es.web.bodies import UPLOAD_LIMIT, Posted
from ms4_es.web.forms.fields import OPENED, Control, Values, check_times
from ms4_es.web.forms.wording import REASON, Suggestion, are_all_seen, reworded, suggestions_for
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import case_link, link
from ms4_es.web.responses.rendering import download, go_to, page

_FILE_IS_GONE = "a file that you chose earlier is no longer saved; choose it again"


@dataclass(frozen=True)
class Sent:
    fields: dict[str, object]
    id: str  # made when the form was shown, so that sending it twice records once
    anyway: str | None
    files: list[Attachment]
    number: str | None = None  # the one that the ledger gave it, once it is recorded


@dataclass(frozen=True)
class Form:
    title: str
    intro: str
    controls: Sequence[Control]
    record: Callable[[Sent], Recorded]
    preview: Callable[[Sent], Preview] | None = None
    statement: Statement | None = None
    values: Values = field(default_factory=dict)
    button: str = "Record"
    takes_files: bool = False
    draft: Callable[[Sent], Notice] | None = None
    unlogged: Sequence[str] = ()  # the controls whose text does not go into the log as it was typed
    leads_to: Callable[[Sent], str] | None = None  # an address with a query; by default, the case's or the entry's
    paper: str = "notice"  # what its draft is called
    template: str = "forms/form"
    cases: Sequence[str] = ()  # those that it may concern, if it belongs to no one case


@dataclass(frozen=True)
class _State:
    values: Values
    id: str = field(default_factory=lambda: _form_id(""))
    files: dict[str, Attachment] = field(default_factory=dict)  # by key
    suggestions: Sequence[Suggestion] = ()  # other words for text that names a complainant
    problems: Sequence[Problem] = ()
    stops: Sequence[Finding] = ()
    preview: Preview | None = None
    notice: Notice | None = None
    shown: str = ""  # the digest of what the page is about; once it has a preview, only that is recorded
    changed: bool = False  # the form or its case is not what the last preview showed
    sent_before: int | None = None  # the entry that this form made, with other values


def _form_id(sent: str) -> str:
    return FORM_ID + (sent.strip().removeprefix(FORM_ID) or str(uuid4()))


def _for_account(visit: Visit, form: Form) -> Form:
    """Drops the approver's control where the approver will be the account that approves the proposal."""
    controls = [control for control in form.controls if control.name.lstrip("_") != "approved_by"]
    if len(controls) == len(form.controls) or visit.ledger.ask(must_name_approver, visit.account):
        return form
    return replace(form, controls=controls)


def show(visit: Visit, form: Form) -> Response:
    return _page(visit, _for_account(visit, form), _State(form.values))


def answer(visit: Visit, form: Form, posted: Posted) -> Response:
    form, action = _for_account(visit, form), posted.text("_do")
    state = _State(posted.values, _form_id(posted.text("_id")))
    try:
        _gather_files(visit, posted, "_files", state.files)
        state = _with_suggestions(visit, form, state, accept=action == "reword")
        check_times(form.controls, state.values)
        fields = {control.name: control.read(state.values) for control in form.controls}
        files = {sha256(attachment.content).digest(): attachment for attachment in reversed(state.files.values())}
        sent = Sent(fields, state.id, str(REASON.read(state.values)) or None, [*files.values()][::-1])
        state = replace(
            state, shown=_digest(fields, sorted(files), len(form.statement.timeline) if form.statement else 0)
        )
        if action == "record":
            return _record(visit, form, posted, sent, state)
        if form.draft:
            notice = form.draft(sent)
            if action == "download" and (sent.anyway or not notice.stops):
                return download(notice.pdf, notice.attachment.filename, "application/pdf")
            state = replace(state, notice=notice, stops=notice.stops)
        return _send_back(visit, form, _previewed(form, sent, state))
    except (Forbidden, Unavailable) as error:
        with suppress(Unavailable):  # the ledger may still be busy, and the sender has waited once already
            visit.site.saved_work.save(visit.account.name, "file", state.files, BRIEF_WAIT)
        return _page(visit, form, replace(state, problems=problems_of(error)), status_of(error))
    except Refused as error:
        state = replace(state, problems=error.problems)
        if entry := recorded_as(visit, state.id):
            if error.problems == (Problem("", "_files", _FILE_IS_GONE),):  # recording it deleted its pending files
                return _done(visit, Recorded(0, 1, entry, (entry,), (), ()))
            state = replace(state, id=_form_id(""), problems=(), sent_before=entry)
        return _send_back(visit, form, state, status_of(error))


def _with_suggestions(visit: Visit, form: Form, state: _State, *, accept: bool) -> _State:
    case = form.statement.case if form.statement else visit.asked("case")
    logged = [control for control in form.controls if control.name not in form.unlogged]
    suggestions = suggestions_for(visit, [case, *form.cases], logged, state.values, state.files)
    if not accept:
        return replace(state, suggestions=suggestions)
    values, files = reworded(suggestions, state.values, state.files)
    visit.site.saved_work.discard(visit.account.name, "file", state.files.keys() - files.keys())
    return replace(state, values=values, files=files)


def _record(visit: Visit, form: Form, posted: Posted, sent: Sent, state: _State) -> Response:
    """After a preview, it records only what that showed. Advice about wording is shown once before it records."""
    changed = bool(form.preview) and posted.text("_shown") not in ("", state.shown)
    if (changed or not are_all_seen(state.suggestions, posted)) and not recorded_as(visit, sent.id):
        return _send_back(visit, form, replace(_previewed(form, sent, state), changed=changed), 409)
    try:
        result = form.record(sent)
    except Unlawful as error:
        return _send_back(visit, form, replace(_previewed(form, sent, state), stops=error.findings), status_of(error))
    visit.site.saved_work.discard(visit.account.name, "file", posted.values.get("_files_kept", []))
    return _done(visit, result, form.leads_to(replace(sent, number=result.number)) if form.leads_to else None)


def _send_back(visit: Visit, form: Form, state: _State, status: int = 200) -> Response:
    _save_files(visit, state.files)
    return _page(visit, form, state, status)


def _previewed(form: Form, sent: Sent, state: _State) -> _State:
    preview = form.preview(sent) if form.preview else None
    return replace(state, preview=preview, stops=preview.stops) if preview else state


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def keep_files(visit: Visit, posted: Posted, name: str, into: dict[str, Attachment]) -> None:
    """Gathers a form's files by key, and saves them for the next time that it is sent."""
    try:
        _gather_files(visit, posted, name, into)
    finally:
        _save_files(visit, into)


def _gather_files(visit: Visit, posted: Posted, name: str, into: dict[str, Attachment]) -> None:
    """The files saved when the form was last sent, and those chosen now."""
    saved_work, owner = visit.site.saved_work, visit.account.name
    earlier = {key: saved_work.fetch(owner, "file", key) for key in posted.values.get(f"{name}_kept", [])}
    into.update({key: file for key, file in earlier.items() if file})
    into.update({key_for(file): file for file in posted.files.get(name, [])})
    if None in earlier.values():
        raise Refused([Problem("", name, _FILE_IS_GONE)])


def _save_files(visit: Visit, files: dict[str, Attachment]) -> None:
    """A ledger that can't be written to still shows the page. The form then asks for its files again."""
    saved_work, owner = visit.site.saved_work, visit.account.name
    with suppress(Unavailable):
        saved_work.save(
            owner, "file", {key: file for key, file in files.items() if not saved_work.fetch(owner, "file", key)}
        )


def recorded_as(visit: Visit, form_id: str) -> int | None:
    found = visit.ledger.ask(lookups.entry_with_id, form_id, f"{form_id}/1")
    return found.entry if found else None


def _done(visit: Visit, result: Recorded, address: str | None = None) -> Response:
    if result.pending:
        return go_to(f"/approvals/{result.pending}?proposed=yes")
    entry = visit.ledger.ask(lookups.entry, result.entries[0])
    outcome = {"recorded" if result.recorded else "already": entry.entry}
    if address:
        return go_to(address + link("", **outcome).replace("?", "&"))
    if entry.case:
        return go_to(case_link(entry.case, "cases", **outcome))
    return go_to(link(f"/entries/{entry.entry}", **outcome))


def _changed_deadlines(preview: Preview | None) -> list[Deadline]:
    if not (preview and preview.after):
        return []
    before = preview.before.deadlines if preview.before else ()
    unchanged = {
        (deadline.rule, deadline.subject, deadline.due, deadline.not_before, deadline.status) for deadline in before
    }
    return [d for d in preview.after.deadlines if (d.rule, d.subject, d.due, d.not_before, d.status) not in unchanged]


def _page(visit: Visit, form: Form, state: _State, status: int = 200) -> Response:
    labels = {control.name: control.label for control in form.controls}
    context = {"labels": labels, "deadlines": _changed_deadlines(state.preview), "limit": UPLOAD_LIMIT // 2**20}
    context["only_repeats"] = all(stop.code == LIKELY_REPEAT for stop in state.stops)
    faulty = {problem.field for problem in state.problems}
    context["opened"] = [] if "at" in faulty else state.values.get(OPENED, [])  # so the time is queried only once
    unfolded = any(c.seldom and (c.name in faulty or c.read(state.values)) for c in form.controls)
    return page(visit.request, form.template, status, form=form, state=state, unfolded=unfolded, **context)
