"""One hearing, from its date to the record on appeal. Each step is the form that records that fact anywhere."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.access.roles import OFFICER
from ms4_es.documents.notices.drafting import NOTICES, Notice, kinds_for
from ms4_es.documents.withholding import glances
from ms4_es.domain import events as e
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.hearings.hearing_view import Sitting, sitting_in
from ms4_es.law.procedure.hearings.docket import MATTERS
from ms4_es.web.auth import Reader, Recorder, Visit
from ms4_es.web.bodies import Posted, Upload
from ms4_es.web.forms.fields import Options, Values, controls_for, known_in
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.hearings.sensitivity import saved_contentions
from ms4_es.web.pages.papers import paper_link
from ms4_es.web.pages.proofs import verifier_key
from ms4_es.web.responses.links import case_link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
_AGREED = {"label": "The respondent agreed to an earlier time", "seldom": True}
_OUTCOMES = {"liable": "Liable", "not_liable": "Not liable", "default": "Liable by default"}
# Each step's title, the part of the page that shows it, and how it words some of its fields.
_STEPS: dict[str, tuple[str, str, dict[str, dict[str, Any]]]] = {
    "HearingScheduled": ("Schedule the hearing", "hearing", {"at": {"label": "Notice mailed"}}),
    "HearingContinued": ("Continue the hearing", "hearing", {"at": {"label": "Continued on"}}),
    "HearingHeld": (
        "Open the hearing",
        "next",
        {
            "appeared": {"label": "The respondent appeared", "help": ""},
            "officer": {"label": "Hearing officer", "help": ""},
            "officer_role": {"label": "The officer's tie to the town", "help": ""},
            "respondent_agreed": _AGREED,
        },
    ),
    "AppearanceEntered": ("Enter an appearance", "appearances", {}),
    "ExhibitRuled": ("Rule on an exhibit", "exhibits", {"entry": {"label": "Exhibit", "help": ""}}),
    "DecisionEntered": (
        "Enter the decision",
        "next",
        {
            "outcome": {"help": "", "options": _OUTCOMES},
            "by": {"label": "Hearing officer", "seldom": False, "help": ""},
            "note": {"label": "Reasons", "seldom": False, "help": "The written decision prints them"},
            "amount": {"seldom": True, "help": "Leave it empty, and the amount follows from the facts as found"},
            "respondent_agreed": _AGREED,
            "dismissed": {"label": "Violations dismissed", "help": "Tick any that you dismiss"},
            "daily_amount": {"label": "Daily fine from now on", "help": ""},
            "corrected_at": {"label": "Day of correction", "help": "When you find that the violations were corrected"},
            "number": {"label": "Only one citation or bill", "seldom": True},
        },
    ),
}


def _sitting(visit: Visit, case: str) -> Sitting | None:
    return visit.ledger.ask(sitting_in, case, visit.asked("party"), visit.asked("kind"))


@router.get("/hearings/{case:path}")
def hearing_page(visit: Reader, case: str) -> Response:
    if not (sitting := _sitting(visit, case)):
        return page(visit.request, "hearings/no_hearing", case=case)
    if step := visit.asked("step"):
        offered = visit.ledger.ask(kinds_for, case)
        if step == "HearingScheduled" and sitting.kind != "court" and NOTICES["hearing"] in offered:
            return go_to(paper_link("hearing", sitting.statement.case, sitting.party_named))  # it makes the notice
        return show(visit, _form(visit, sitting, step))
    case = sitting.statement.case
    decided = bool(sitting.decisions) and not sitting.pending
    reviewed = visit.ledger.review(case).exhibits if decided else ()  # it searches every file, so only now
    context: dict[str, Any] = {
        "decided": decided,
        "glances": visit.ledger.ask(glances, case),
        "unreleased": sum(exhibit.state == "waiting" for exhibit in reviewed),
        "contentions": [saved["name"] for saved in saved_contentions(visit, case, sitting.alone)],
        "verifier_key": verifier_key(visit),
        "matters": MATTERS,
        "capacities": fields_of(e.AppearanceEntered)["capacity"].choices,
        "new_id": uuid4,
    }
    context["officer"] = who_rules(visit, sitting) or visit.account.name
    return page(visit.request, "hearings/hearing", sitting=sitting, statement=sitting.statement, **context)


@router.post("/hearings/{case:path}")
def record_step(visit: Recorder, case: str, posted: Upload) -> Response:
    sitting, step = _sitting(visit, case), visit.asked("step") or ""
    if not sitting:
        raise Refused([Problem("", "", "the case has no such appeal or hearing; record the appeal first")])
    form = _form(visit, sitting, step)
    if form.draft and posted.text("_do") == "record" and not posted.text("_shown"):  # the officer sees a draft first
        posted = replace(posted, values=posted.values | {"_do": ["preview"]})
    ruled = {f"#{entry.entry}": f"exhibit-{number}" for number, entry, _ in sitting.exhibits}
    return back_to_the_hearing(
        visit, form, posted, sitting.statement.case, ruled.get(posted.text("entry"), _STEPS[step][1])
    )


def back_to_the_hearing(visit: Visit, form: Form, posted: Posted, case: str, part: str) -> Response:
    """Answers a form. Once it is recorded, the officer goes on with the hearing, and not to the case."""
    response = answer(visit, form, posted)
    if not response.headers.get("location", "").startswith("/cases/"):
        return response
    return go_to(f"{case_link(case, 'hearings', party=visit.asked('party'), kind=visit.asked('kind'))}#{part}")


def _form(visit: Visit, sitting: Sitting, step: str) -> Form:
    if step not in _STEPS:
        raise NotFound(f"a hearing has no step {quoted(step)}; {suggestion(step, _STEPS)}")
    visit.account.require_type(step)
    kind, statement, (title, _, wording) = FACT_TYPES[step], sitting.statement, _STEPS[step]
    known = known_in(statement, step)
    known["entry"] = {
        f"#{entry.entry}": f"{number}. {entry.fields['filename']}" for number, entry, _ in sitting.exhibits
    }
    specs = [spec for spec in fields_of(kind).values() if spec.name not in ("kind", "party")]
    controls = [replace(control, **wording.get(control.name, {})) for control in controls_for(specs, known)]
    controls[0] = replace(controls[0], required=False, help="By default, the present time")
    if kind is not e.HearingHeld:
        controls = [*controls[1:], replace(controls[0], seldom=kind is not e.HearingScheduled)]
    controls = [replace(c, options=officers(visit)) if c.name in ("officer", "by") else c for c in controls]
    fixed = {"type": step, "case": statement.case, "kind": sitting.kind, "party": sitting.party_named}

    def using(act: Callable[[dict[str, object], Sent], Any]) -> Callable[[Sent], Any]:
        def with_fact(sent: Sent) -> Any:
            at = sent.fields["at"] or "now"
            return act({**sent.fields, **fixed, "at": at, "id": sent.id}, sent)

        return with_fact

    record = using(lambda fact, sent: visit.ledger.record(fact, anyway=sent.anyway))
    preview = using(lambda fact, _: visit.ledger.preview(fact)) if kind is e.DecisionEntered else None
    intro = f"{MATTERS[sitting.kind]}, for {sitting.respondent or 'the respondent'}."
    if kind is e.DecisionEntered and sitting.assessable is not None:
        intro += f" On the facts as they stand, a decision of liable assesses {dollars(sitting.assessable)}."
    values: Values = {}
    suggested = _suggested(visit, sitting, kind)
    for control in controls:
        if value := suggested.get(control.name):
            values |= control.holding(value)
    form = Form(title, intro, controls, record, preview, statement, values, title)
    if kind is not e.DecisionEntered or sitting.kind == "court":
        return form

    def written(fact: dict[str, object], _: Sent) -> Notice:
        if not fact["outcome"]:  # or else it would write out a decision on record
            raise Refused([Problem("", "outcome", "it is missing; choose one")])
        fields = {name: value for name, value in fact.items() if name not in ("type", "case")}
        draft = visit.ledger.notice("decision", statement.case, fields)
        settled = "several parties"  # a hearing is one party's already
        return replace(draft, cautions=tuple(caution for caution in draft.cautions if settled not in caution))

    intro += " You will read a draft first."
    return replace(form, intro=intro, draft=using(written), template="hearings/decision")


def officers(visit: Visit) -> Options:
    """Offered by name. An officer who has no account can still be typed."""
    return {account.name: account.name for account in visit.site.accounts.all() if account.role == OFFICER}


def who_rules(visit: Visit, sitting: Sitting | None) -> str | None:
    """An officer rules in their own name. A clerk enters the rulings of the officer before whom it is set."""
    if not visit.account.acts_as("clerk"):
        return visit.account.name
    return sitting.officer if sitting else None


def _suggested(visit: Visit, sitting: Sitting, kind: type[e.Event]) -> dict[str, str | None]:
    officer = (
        sitting.officer
        if kind in (e.HearingScheduled, e.HearingContinued) and sitting.officer
        else who_rules(visit, sitting)
    )
    if kind is e.HearingHeld and sitting.status == "overdue" and (set_for := sitting.hearing_at):
        return {"officer": officer, "at": set_for.isoformat()}
    return {"by": officer} if kind is e.DecisionEntered else {"officer": officer, "place": sitting.place}
