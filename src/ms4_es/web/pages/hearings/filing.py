"""Taking one person's assessments to court, as one certified record."""

from collections.abc import Sequence
from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.notices.stating import PAPERS, cases_to_gather
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import controls_for
from ms4_es.web.forms.flow import Form, Sent, answer, show

router = APIRouter()


@router.get("/filings/{case:path}")
def filing_page(visit: Recorder, case: str) -> Response:
    return show(visit, _form(visit, case))


@router.post("/filings/{case:path}")
def file(visit: Recorder, case: str, posted: Upload) -> Response:
    return answer(visit, _form(visit, case, posted.values.get("cases", [])), posted)


def _form(visit: Visit, case: str, chosen: Sequence[str] = ()) -> Form:
    """The cases that were chosen stay on the form, though they may have been filed since."""
    visit.account.require_type("AssessmentFiled")
    kind, statement, party = PAPERS["filing"], visit.ledger.statement(case), visit.asked("party")
    others = {name: name for name in (*visit.ledger.ask(cases_to_gather, case, party), *chosen)}
    specs = [spec for spec in kind.fields if spec.name != "party" and (others or spec.name != "cases")]
    controls = [
        replace(control, label="Hearing officer", seldom=False) if control.name == "by" else control
        for control in controls_for(specs, {"cases": others})
    ]

    def fields(sent: Sent) -> dict[str, object]:
        return sent.fields | {"party": party, "id": sent.id}

    return Form(
        title=kind.title,
        intro=f"{kind.about} Download it and have it signed. Once the court has it, record it as filed.",
        controls=controls,
        record=lambda sent: visit.ledger.file_assessments(case, fields(sent), anyway=sent.anyway)[1],
        statement=statement,
        button="Record as filed",
        paper="record",
        draft=lambda sent: visit.ledger.notice("filing", case, fields(sent)),
    )
