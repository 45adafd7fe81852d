"""The form by which a hearing officer adopts a version as findings."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.notices.draft import day_of
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.hearing_view import sitting_in
from ms4_es.recording.outcome import Recorded
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.hearings.hearing_view import back_to_the_hearing, officers, who_rules
from ms4_es.web.pages.hearings.sensitivity import LETTERS, Weighing

router = APIRouter()


@router.get("/findings/{case:path}")
def findings_page(visit: Recorder, case: str) -> Response:
    return show(visit, _form(visit, Weighing(visit, case)))


@router.post("/findings/{case:path}")
def adopt(visit: Recorder, case: str, posted: Upload) -> Response:
    weighing = Weighing(visit, case)
    if not weighing.contest.recorded.appeals:
        return answer(visit, _form(visit, weighing), posted)
    return back_to_the_hearing(visit, _form(visit, weighing), posted, weighing.contest.case.id, "findings")


def _form(visit: Visit, weighing: Weighing) -> Form:
    contest, chosen = weighing.contest, weighing.chosen("lower")
    if not chosen:
        raise Refused([Problem("", "", "no contention is chosen; choose a version on the page of rival versions")])
    version, recorded = contest.version(chosen), contest.version(())
    if not (version.money and recorded.money):
        raise Refused(Problem("", "", why) for why in version.impossible)
    if not contest.binds_its_party and any(contest.contentions[place].reading for place in chosen):
        why = "a reading holds only for the parties who are being heard; open this party's hearing, and weigh it again"
        raise Refused([Problem("", "", why)])
    reasons = {
        contention.name: Control(
            f"reason_{letter}",
            f"Reason for {letter}: {contention.name}",
            "text",
            True,
            "" if contention.reading else contention.statement,
        )
        for letter, contention in ((LETTERS[place], contest.contentions[place]) for place in chosen)
    }
    when = Control("at", "When", "when", help="When the findings were made. By default, the present time", seldom=True)
    controls = [Control("officer", "Hearing officer", "line", True, options=officers(visit)), *reasons.values(), when]

    def record(sent: Sent) -> Recorded:
        recorded = visit.ledger.adopt_version(
            contest.case.id,
            [weighing.given[place] for place in chosen],
            officer=str(sent.fields["officer"]),
            reason={name: str(sent.fields[control.name]) for name, control in reasons.items()},
            at=str(sent.fields["at"]) or None,
            known_at=contest.known_at,
            id=sent.id,
            anyway=sent.anyway,
        )
        if not recorded.pending:
            adopted = [weighing.given[place] for place in chosen]
            weighing.save([saved for saved in weighing.saved()[0] if saved not in adopted])
        return recorded

    officer = who_rules(visit, visit.ledger.ask(sitting_in, contest.case.id, contest.party, visit.asked("kind")))
    intro = (
        f"As of {brief(day_of(contest.as_of))}, this version owes {dollars(version.money.balance)}, against "
        f"{dollars(recorded.money.balance)} on the record. Each contention becomes a finding, and the written decision "
        "prints its reason."
    )
    for party in visit.ledger.statement(contest.case.id, known_at=contest.known_at).parties if contest.party else ():
        before, after = (
            contest.position(assumed).owed_by(party.id).totals(contest.now).balance for assumed in ((), chosen)
        )
        if party.id != contest.party and before != after:
            name = party.name or "another party"
            intro += f" It also changes what {name} owes, from {dollars(before)} to {dollars(after)}."
    values = {"officer": [officer or ""]}
    return Form(
        "Adopt this version", intro, controls, record, None, contest.statement(()), values, "Record the findings"
    )
