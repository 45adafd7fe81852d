"""A form for each type of fact, and for attaching files."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count, groupby

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.access.roles import READ_ONLY
from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, FieldSpec, fact_type, fields_of, fields_to_ask, title_of
from ms4_es.domain.events import (
    Bookkeeping,
    CaseAssigned,
    EntryVoided,
    Event,
    FinePaid,
    NoteAdded,
    OfficeClosed,
    Opening,
    PartyAdded,
    RespondentIdentified,
)
from ms4_es.domain.events.base import Stage
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.law.statement.model import Statement
from ms4_es.recording.outcome import Preview, Recorded
from ms4_es.reports import lookups
from ms4_es.reports.office import assignees
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import (
    Control,
    Values,
    as_required_by,
    asked_in,
    check_party,
    controls_for,
    known_in,
    known_to,
    starting_at,
    with_party_chosen,
)
from ms4_es.web.forms.flow import Form, Sent, answer, recorded_as, show
from ms4_es.web.pages.books.forms import books_form
from ms4_es.web.pages.steps import NO_LETTER, WITH_LETTERS, Steps
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
_CASE = FieldSpec("case", "name", False, "Leave it out to be given the next one. It can't be changed")
_ASKED_FIRST = ("town", "premises", "at", "hazardous", "provision", "description", "category", "complainant")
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
    steps = Steps(visit, statement)
    groups = {"Likely next": steps.likely()}
    for stage, of_stage in by_stage:
        groups[_GROUPS[stage]] = [step for kind in of_stage for step in steps.recording(kind.__name__)]
    return page(visit.request, "cases/choose", statement=statement, groups=groups)


@router.get("/record/{type_name}")
def fact_page(visit: Recorder, type_name: str) -> Response:
    form = _fact_form(visit, type_name)
    if form.statement:
        [step, *_] = Steps(visit, form.statement).recording(fact_type(type_name).__name__, visit.asked("party"))
        if not step.address.startswith(f"/record/{fact_type(type_name).__name__}?"):
            return go_to(step.address)
    return show(visit, form)


@router.post("/record/{type_name}")
def record_fact(visit: Recorder, type_name: str, posted: Upload) -> Response:
    form = _fact_form(visit, type_name)
    if fact_type(type_name) is FinePaid:
        raise Refused([Problem("", "", 'nothing was recorded; open the case, and choose "Take a payment"')])
    return answer(visit, form, posted)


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


def _form(
    visit: Visit, kind: type[Event], controls: list[Control], unasked: Callable[[Sent], dict[str, object]] | None = None
) -> Form:
    def fact(sent: Sent) -> dict[str, object]:
        fields = {**sent.fields, **(unasked(sent) if unasked else {}), "type": kind.__name__, "id": sent.id}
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
    statement, name = visit.ledger.statement(case), kind.__name__
    unasked = CASE_FIELDS if issubclass(kind, Opening) else ("party",) if kind is PartyAdded else ()
    specs = asked_in(statement, (spec for spec in fields_to_ask(kind).values() if spec.name not in unasked))
    pack = visit.ledger.ask(lookups.packs_today)[statement.town]
    accounts = visit.site.accounts.all() if kind is CaseAssigned else []
    staff = {account.name: f"{account.name} ({account.role})" for account in accounts if account.role != READ_ONLY}
    known = known_in(statement, name) | known_to([pack]) | {"to": staff}
    controls = with_party_chosen(name, controls_for(as_required_by(pack, specs, name), known))
    if kind in (NoteAdded, CaseAssigned):
        controls[0] = replace(controls[0], required=False, seldom=True, help="By default, the present time")

    def rest(sent: Sent) -> dict[str, object]:
        check_party(statement, name, sent.fields)
        return {"case": statement.case} | ({"party": _new_party(statement, sent.id)} if kind is PartyAdded else {})

    form = replace(_form(visit, kind, controls, rest), statement=statement, values=_filled_in(visit, kind, statement))
    if kind is CaseAssigned:
        intro = 'Whoever has the case finds its work on Today, under "Mine".'
        return replace(form, title="Assign the case", intro=intro, button="Assign", preview=None, takes_files=False)
    if kind is PartyAdded:
        return replace(form, title="Add a party")
    return replace(form, intro=f"{form.intro} {NO_LETTER}") if name in WITH_LETTERS else form


def _new_party(statement: Statement, form_id: str) -> str:
    """The next number that no party has had. A form that is sent twice gets the same one."""
    added = {entry.id: entry.fields["party"] for entry in statement.timeline if entry.type == "PartyAdded"}
    return str(added.get(form_id) or next(number for number in count(2) if str(number) not in added.values()))


def _filled_in(visit: Visit, kind: type[Event], statement: Statement) -> Values:
    if kind is CaseAssigned:
        return {"to": [visit.ledger.ask(assignees, statement.case).get(statement.case, "")]}
    if kind is NoteAdded:
        return {}
    values = starting_at(visit.ledger.now().astimezone(visit.ledger.ask(lookups.town, statement.town).zone.info))
    values["party"] = [visit.asked("party") or ""]
    chosen = [party for party in statement.parties if party.id == visit.asked("party") or len(statement.parties) == 1]
    if kind is RespondentIdentified and chosen:  # the other details stay empty, since another person inherits none
        values["respondent"] = [chosen[0].name or ""]
    return values


def _opening_form(visit: Visit, kind: type[Event]) -> Form:
    specs, towns = fields_of(kind), visit.ledger.ask(lookups.town_names)
    names = dict.fromkeys(name for name in (*_ASKED_FIRST, *specs) if name in specs and name != "violation")
    asked = [replace(specs[name], required=True) if name in ("town", "premises") else specs[name] for name in names]
    controls = controls_for([*asked, _CASE], {"town": towns} | known_to(visit.ledger.ask(lookups.packs_today).values()))
    values = starting_at(visit.ledger.now().astimezone(visit.ledger.ask(lookups.home_zone).info))
    values["town"] = [*towns] if len(towns) == 1 else []
    return replace(_form(visit, kind, controls), title=f"New case: {title_of(kind.__name__).lower()}", values=values)


def _closure_form(visit: Visit) -> Form:
    specs = [fields_of(OfficeClosed)[name] for name in ("town", "date", "reason")]
    form = _form(visit, OfficeClosed, controls_for(specs, {"town": visit.ledger.ask(lookups.town_names)}))
    intro = "A day when the town's offices were or will be closed is not a business day in any of its cases."
    return replace(form, intro=intro, preview=None, takes_files=False)


def _attach_form(visit: Visit) -> Form:
    visit.account.require_type("EvidenceAttached")
    statement = visit.ledger.statement(visit.asked("case") or "")
    live = [entry for entry in statement.timeline if not entry.voided]
    entries = {f"#{entry.entry}": f"{entry.entry}. {title_of(entry.type)}" for entry in live}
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
