"""What waits on the town though no deadline is running, so that no list of deadlines shows it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.standing import assesses
from ms4_es.law.enforcement.service_of_process import served
from ms4_es.law.enforcement.violations import Violations, ViolationState
from ms4_es.law.ordinance.pack import PeriodName
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.standing import unpaid_assessments
from ms4_es.law.procedure.hearings.court import decisions_in_force, judgment_on
from ms4_es.law.procedure.hearings.docket import awaiting_since, hearings_in, pending_appeals
from ms4_es.law.record import CaseRecord

# Each thing that may wait, with what the town is to do about it.
WAITS = {
    "appeal_unscheduled": "Schedule the hearing",
    "hearing_undecided": "Decide the appeal that was heard",
    "assessment_unsent": "Send notice of the assessment",
    "delivery_unconfirmed": "Confirm the delivery, or serve it again",
    "plan_unanswered": "Answer the plan",
    "failure_uncited": "Act on the failed re-inspection",
    "report_unchecked": "Check the reported correction",
    "violation_unnoticed": "Act on the violation",
    "complaint_uninspected": "Look into the complaint",
    "closed_unfinished": "Reopen: something has come up since it was closed",
}
_STARTED_BY: dict[str, tuple[PeriodName, ...]] = {
    "citation": ("payment", "hearing_request"),
    "bill": ("cost_payment", "cost_protest"),
}
_PLAN = (e.PlanSubmitted, e.PlanApproved, e.PlanRejected, e.ScheduleSet)
_ENFORCING = (e.NoticeServed, e.CitationIssued, e.ScheduleSet, e.PlanApproved, e.SourceConfirmed)
_INSPECTIONS = (
    e.InspectionMade,
    e.Sighting,
    e.SpillDiscovered,
    e.ReinspectionFailed,
    e.ReinspectionPassed,
    e.SampleTaken,
)


class Wait(NamedTuple):
    what: str
    since: AnyFact
    debtor: str | None = None  # none for what concerns every party


def waits_in(record: CaseRecord, violations: Violations, parties: Sequence[PartyPosition]) -> list[Wait]:
    """`record` and `violations` are those of the whole case."""
    waits = [wait for party in parties for wait in (*_in_appeals(party), *_undelivered(party))]
    waits += [
        wait for violation in violations.values() if not violation.dismissed_by for wait in _of_violation(violation)
    ]
    for complaint in record.of(e.ComplaintReceived):
        if not any(isinstance(act.fact, _INSPECTIONS) and act.may_follow(complaint) for act in record.acts):
            waits.append(Wait("complaint_uninspected", complaint))
            break
    return [*dict.fromkeys(waits)]


def _undelivered(party: PartyPosition) -> Iterator[Wait]:
    """A mailed citation or bill whose time to pay or to contest can't start until it is known to have arrived."""
    record = party.record
    papers = [citation.served for citation in party.citations if not citation.withdrawn]
    for paper in (*papers, *(served(record, bill, "bill") for bill in record.of(e.CostsBilled))):
        act = paper.document
        kinds = [appeal.fact.kind for appeal in record.of(e.AppealFiled) if appeal.may_follow(act)]
        kinds += [decision.fact.kind for decision in record.of(e.DecisionEntered) if decision.may_follow(act)]
        if paper.received or any((kind == "abatement_cost") == (paper.paper == "bill") for kind in kinds):
            continue
        periods = record.pack(act).periods
        waits = any(name in periods and periods[name].runs_from == "receipt" for name in _STARTED_BY[paper.paper])
        if waits and party.account.totals(record.last_at).balance > 0:
            yield Wait("delivery_unconfirmed", paper.attempts[-1], record.debtor)


def _in_appeals(party: PartyPosition) -> Iterator[Wait]:
    """A court keeps its own docket."""
    record = party.record
    if record.appeals:
        last = {hearing.kind: hearing for hearing in hearings_in(record) if hearing.kind != "court"}
        for appeal in pending_appeals(record):
            if (hearing := last.get(appeal.kind)) and hearing.hearing_at is None:
                yield Wait("appeal_unscheduled", hearing.trigger, record.debtor)
            elif hearing and hearing.outcome == "held":
                held = [act for act in record.of(e.HearingHeld) if act.fact.kind == appeal.kind]
                yield Wait("hearing_undecided", held[-1] if held else awaiting_since(record, appeal), record.debtor)
    for decision in decisions_in_force(record):
        noticed = record.first_after(decision, e.AssessmentNoticeSent) or judgment_on(record, decision)
        unpaid = assesses(decision) and not noticed and decision.entry in unpaid_assessments(party)
        if unpaid and "court_appeal" in record.pack(decision).periods:
            yield Wait("assessment_unsent", decision, record.debtor)
            break  # one notice states them all


def _of_violation(violation: ViolationState) -> Iterator[Wait]:
    acts, cited = violation.acts, bool(violation.citations)
    if violation.corrected_by:
        if not cited and violation.is_only_reported():  # after a citation, the check has a deadline
            yield Wait("report_unchecked", violation.corrected_by)
        return
    plans = [act for act in acts if isinstance(act.fact, _PLAN)]
    if plans and type(plans[-1].fact) is e.PlanSubmitted:
        yield Wait("plan_unanswered", plans[-1])
    if not (cited or violation.exempt):
        steps = [act for act in acts if isinstance(act.fact, (*_ENFORCING, e.ReinspectionFailed))]
        if not steps:
            yield Wait("violation_unnoticed", violation.seen)
        elif type(steps[-1].fact) is e.ReinspectionFailed:
            yield Wait("failure_uncited", steps[-1])
