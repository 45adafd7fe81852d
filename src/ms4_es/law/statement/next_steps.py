"""The types of fact most likely to be recorded next. They guide a clerk, and decide nothing."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.zone import Instant
from ms4_es.law.case_file import CasePosition
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.law.ordinance.pack.steps import Step, types_in
from ms4_es.law.procedure.hearings.docket import hearings_in
from ms4_es.law.review import outstanding

Steps = tuple[type[e.Event], ...]
_REINSPECT: Steps = (e.ReinspectionPassed, e.ReinspectionFailed)
_ANSWERS: dict[str, Steps] = {
    "cure": (e.ComplianceReported,),
    "reinspection": _REINSPECT,
    "compliance_check": _REINSPECT,
    "payment": (e.FinePaid,),
    "remediation": _REINSPECT,
    "hearing_request": (e.AppealFiled,),
    "notice_appeal": (e.AppealFiled,),
    "hearing": (e.HearingHeld, e.HearingContinued),
    "court_filing": (e.AssessmentFiled,),
    "elimination": (e.ScheduleSet,),
    "schedule": _REINSPECT,
    "cost_notice": (e.CostsBilled,),
    "cost_protest": (e.AppealFiled,),
    "cost_payment": (e.FinePaid,),
    "cost_hearing": (e.HearingScheduled,),
    "lien": (e.LienRecorded,),
    "lien_release": (e.LienReleased,),
    "spill_notice": (e.SpillReported,),
    "spill_written": (e.SpillReported,),
    "spill_cleanup": (e.SpillCleanedUp,),
    "spill_emergency": (e.EmergencyServicesNotified,),
    "compensatory_action": (e.CompensatoryActionCompleted,),
    **dict.fromkeys(("monitoring", "permit_proof", "practices", "clear_access"), (e.RequirementMet,)),
}
_ONCE_MISSED: dict[str, Steps] = {"payment": (e.DemandNoticeSent,), "remediation": (e.AbatementCompleted,)}
_TRIGGERS: dict[str, Steps] = {
    "payment": (e.DeliveryConfirmed, e.DeliveryFailed),
    "cost_payment": (e.DeliveryConfirmed, e.DeliveryFailed),
    "hearing": (e.HearingScheduled,),
    "court_filing": (e.AssessmentNoticeSent,),
}


def next_steps(position: CasePosition, now: Instant) -> tuple[str, ...]:
    return tuple(dict.fromkeys(kind.__name__ for kind in _steps(position, now)))


def _steps(position: CasePosition, now: Instant) -> Iterator[type[e.Event]]:
    record = position.record
    if position.closed_by or not record.acts:
        yield from [e.CaseReopened] if record.acts else []
        return
    if not position.violations and e.SpillDiscovered not in record.by_type:
        yield from (e.DischargeObserved, e.InspectionMade, e.ViolationFound)
    for violation in position.violations.values():
        if not (violation.dismissed_by or violation.exempt) and (
            violation.corrected is None or violation.is_only_reported()
        ):
            yield from _for_open(position, violation)
    if any(citation.served.received is None and not citation.withdrawn for citation in position.citations):
        yield from _TRIGGERS["payment"]
    for deadline in position.deadlines:
        status = deadline.status(now)
        if status in ("open", "missed") and not (deadline.not_before and record.zone.day_of(now) < deadline.not_before):
            if isinstance(step := deadline.cite, Step) and deadline.rule in record.town.own_steps:
                yield from types_in(step.answers(deadline.rule))
            yield from _ANSWERS.get(deadline.rule, ())
            if status == "missed":
                yield from _ONCE_MISSED.get(deadline.rule, ())
        elif status == "waiting":
            yield from _TRIGGERS.get(deadline.rule, ())
        elif status == "stayed" and deadline.rule == "cure":
            yield from (e.PlanApproved, e.PlanRejected)
    for party in position.parties:
        if any(appeal.automatic for appeal in party.record.appeals):
            yield from (e.HearingScheduled for hearing in hearings_in(party.record) if not hearing.hearing_at)
    if any(appeal.ended is None for appeal in position.appeals):
        yield from (e.HearingHeld, e.DecisionEntered)
    for party in position.parties:
        if balance := party.account.totals(now).balance:
            yield e.FinePaid if balance > 0 else e.RefundIssued
    if any(
        deadline.rule == "demand_notice" and deadline.status(now) == "open" for deadline in position.deadlines_at(now)
    ):
        yield from [e.DemandNoticeSent] if e.DemandNoticeSent in record.by_type or record.decisions else []
    if not any(outstanding(position, now)):
        yield e.CaseClosed


def _for_open(position: CasePosition, violation: ViolationState) -> Steps:
    pack = position.record.pack(violation.seen)
    periods = pack.periods
    kinds = [type(act.fact) for act in violation.acts]
    unconfirmed: Steps = (e.SourceConfirmed,) if "elimination" in periods and e.SourceConfirmed not in kinds else ()
    if violation.citations:
        return (
            (*unconfirmed, *_REINSPECT)
            if violation.is_only_reported()
            else (*unconfirmed, e.ComplianceReported, *_REINSPECT)
        )
    if not (pack.fine.levied or pack.daily):
        return (*unconfirmed, *_REINSPECT) if e.NoticeServed in kinds else (*unconfirmed, e.NoticeServed)
    if "cure" not in periods and not pack.notice_sets_cure:
        return (*unconfirmed, e.CitationIssued, e.NoticeServed)
    if e.NoticeServed not in kinds:
        return (*unconfirmed, e.NoticeServed)
    return (e.CitationIssued,) if kinds[-1] is e.ReinspectionFailed else (*_REINSPECT, e.PlanSubmitted)
