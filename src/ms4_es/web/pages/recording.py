"""A form for each type of fact, and for attaching files."""

from dataclasses import replace
from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, FieldSpec, fact_type, fields_of, fields_to_ask, title_of
from ms4_es.domain.events import Bookkeeping, CaseAssigned, EntryVoided, Event, NoteAdded, OfficeClosed, Opening
from ms4_es.domain.events.base import Stage
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.recording.outcome import Preview, Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control, as_required_by, controls_for, known_in, known_to
from ms4_es.web.forms.flow import Form, Sent, answer, recorded_as, show
from ms4_es.web.pages.books.forms import books_form
from ms4_es.web.responses.links import link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
_CASE = FieldSpec("case", "name", False, "Leave it out to be given the next one. It can't be changed")
_GROUPS = {  # a group starts at its stage, and runs to the next
    Stage.COMPLAIN: "Finding and investigating",
    Stage.NOTICE: "Notices, orders and plans",
    Stage.REPORT: "Reports and re-inspections",
    Stage.ACT: "Action by the town",
    Stage.CITE: "Citations and bills",
    Stage.APPEAL: "Appeals, hearings and court",
    Stage.PAY: "Payments and waivers",
    Stage.CLOSE: "Keeping the record",
}


@router.get("/record")
def choose(visit: Recorder) -> Response:
    case = visit.asked("case")
    allowed = [kind for name, kind in FACT_TYPES.items() if visit.account.may_record(name)]
    kinds = sorted(allowed, key=lambda kind: kind.stage)
    if case is None:
        visit.account.require_type("DischargeObserved")
        return page(visit.request, "cases/new_case", kinds=[kind for kind in kinds if issubclass(kind, Opening)])
    offered = [kind for kind in kinds if not (kind.of_town or kind is EntryVoided)]
    by_stage = groupby(offered, key=lambda kind: max(stage for stage in _GROUPS if stage <= kind.stage))
    statement = visit.ledger.statement(case)
    groups = {"Likely next": [FACT_TYPES[name] for name in statement.next_steps if visit.account.may_record(name)]}
    groups |= {_GROUPS[stage]: [*of_stage] for stage, of_stage in by_stage}
    return page(visit.request, "cases/choose", statement=statement, groups=groups)


@router.get("/record/{type_name}")
def fact_page(visit: Recorder, type_name: str) -> Response:
    form = _fact_form(visit, type_name)
    if type_name == "FinePaid" and form.statement:
        return go_to(link("/record/ReceiptTaken", town=form.statement.town, case=form.statement.case))
    return show(visit, form)


@router.post("/record/{type_name}")
def record_fact(visit: Recorder, type_name: str, posted: Upload) -> Response:
    return answer(visit, _fact_form(visit, type_name), posted)


@router.get("/attach")
def attach_page(visit: Recorder) -> Response:
    return show(visit, _attach_form(visit))


@router.post("/attach")
def attach(visit: Recorder, posted: Upload) -> Response:
    return answer(visit, _attach_form(visit), posted)


def _fact_form(visit: Visit, type_name: str) -> Form:
    try:
        kind = fact_type(type_name)
    except ValueError as error:
        raise NotFound(str(error)) from None
    visit.account.require_type(kind.__name__)
    if kind is EntryVoided:
        raise NotFound("a void is made from its entry's page; open the entry from the case's chronology")
    if issubclass(kind, Bookkeeping):
        return books_form(visit, kind)
    if kind is OfficeClosed:
        return _closure_form(visit)
    if case := visit.asked("case"):
        return _case_form(visit, kind, case)
    if issubclass(kind, Opening):
        return _opening_form(visit, kind)
    raise NotFound(f'"{title_of(kind.__name__)}" belongs to a case; open the case, and record it from there')


def _form(visit: Visit, kind: type[Event], controls: list[Control], **fixed: object) -> Form:
    def fact(sent: Sent) -> dict[str, object]:
        fields = {**sent.fields, **fixed, "type": kind.__name__, "id": sent.id}
        if sent.fields.get("case"):
            _check_unused(visit, str(sent.fields["case"]), sent.id)
        return fields

    def record(sent: Sent) -> Recorded:
        return visit.ledger.record(fact(sent), anyway=sent.anyway, attachments=sent.files)

    def preview(sent: Sent) -> Preview:
        return visit.ledger.preview(fact(sent))

    return Form(
        title_of(kind.__name__),
        kind.__doc__ or "",
        controls,
        record,
        preview,
        takes_files=visit.account.may_record("EvidenceAttached"),
    )


def _check_unused(visit: Visit, case: str, form_id: str) -> None:
    """The form for a new case never adds to an old one that has the same number, unless all of that is void."""
    old = visit.ledger.ask(lookups.find_case, case)
    if old and old.live() and not recorded_as(visit, form_id):
        raise Refused([Problem("", "case", f"there is a case {old.id} already; give this one another number")])


def _case_form(visit: Visit, kind: type[Event], case: str) -> Form:
    statement = visit.ledger.statement(case)
    specs = [
        spec for spec in fields_to_ask(kind).values() if not (issubclass(kind, Opening) and spec.name in CASE_FIELDS)
    ]
    pack, name = visit.ledger.ask(lookups.packs_today)[statement.town], kind.__name__
    staff = {account.name: account.name for account in visit.site.accounts.all()} if kind is CaseAssigned else {}
    known = known_in(statement, name) | known_to([pack]) | {"to": staff}
    controls = controls_for(as_required_by(pack, specs, name), known)
    if kind in (NoteAdded, CaseAssigned):
        controls[0] = replace(controls[0], required=False, help="By default, the present time")
    return replace(_form(visit, kind, controls, case=statement.case), statement=statement)


def _opening_form(visit: Visit, kind: type[Event]) -> Form:
    specs = fields_of(kind)
    needed = [replace(specs[name], required=True) for name in ("town", "premises")]
    rest = [spec for name, spec in specs.items() if name not in ("town", "premises", "violation")]
    known = {"town": visit.ledger.ask(lookups.town_names)} | known_to(visit.ledger.ask(lookups.packs_today).values())
    controls = controls_for([*needed, *rest, _CASE], known)
    return replace(_form(visit, kind, controls), title=f"New case: {title_of(kind.__name__).lower()}")


def _closure_form(visit: Visit) -> Form:
    specs = [fields_of(OfficeClosed)[name] for name in ("town", "date", "reason")]
    form = _form(visit, OfficeClosed, controls_for(specs, {"town": visit.ledger.ask(lookups.town_names)}))
    intro = "A day on which the town's offices were or will be closed is no business day, in any of its cases."
    return replace(form, intro=intro, preview=None, takes_files=False)


def _attach_form(visit: Visit) -> Form:
    visit.account.require_type("EvidenceAttached")
    statement = visit.ledger.statement(visit.asked("case") or "")
    entries = {f"#{entry.entry}": f"{entry.entry}. {title_of(entry.type)}" for entry in statement.timeline}
    controls = [
        Control("description", "Description", "text", help="What the files show"),
        Control("at", "When", "when", help="When they were made or received. By default, the present time"),
        Control("entry", "Entry", "select", help="The entry that they support", options=entries),
    ]

    def record(sent: Sent) -> Recorded:
        if not sent.files:
            raise Refused([Problem("", "_files", "no file was chosen; choose one or more")])
        description, at, entry = (str(sent.fields[control.name]) or None for control in controls)
        files = [replace(file, description=description) for file in sent.files]
        return visit.ledger.attach(statement.case, files, at=at, entry=entry, id=sent.id)

    intro = "Photographs, lab reports and receipts are stored in the ledger, and become exhibits in the packet."
    values = {"entry": [f"#{visit.asked('entry')}"]}
    return Form("Attach files", intro, controls, record, None, statement, values, "Attach", takes_files=True)
