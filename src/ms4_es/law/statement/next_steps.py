"""The types of fact most likely to be recorded next. They guide a clerk, and decide nothing."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Assessment
from ms4_es.law.findings import outstanding
from ms4_es.law.procedure.violations import Offence, is_only_reported
from ms4_es.law.receivables.account import balance_of

Steps = tuple[type[e.Event], ...]
_LOOK: Steps = (e.ReinspectionPassed, e.ReinspectionFailed)
_ANSWERS: dict[str, Steps] = {
    "cure": (e.ComplianceReported,),
    "reinspection": _LOOK,
    "compliance_check": _LOOK,
    "payment": (e.FinePaid,),
    "remediation": _LOOK,
    "hearing_request": (e.AppealFiled,),
    "hearing": (e.HearingHeld, e.HearingContinued),
    "court_filing": (e.AssessmentFiled,),
    "elimination": (e.ScheduleSet,),
    "schedule": _LOOK,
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


def next_steps(assessment: Assessment, now: Instant) -> tuple[str, ...]:
    return tuple(dict.fromkeys(kind.__name__ for kind in _steps(assessment, now)))


def _steps(assessment: Assessment, now: Instant) -> Iterator[type[e.Event]]:
    matter = assessment.matter
    if assessment.closed_by or not matter.acts:
        yield from [e.CaseReopened] if matter.acts else []
        return
    if not assessment.offences and e.SpillDiscovered not in matter.by_type:
        yield from (e.DischargeObserved, e.InspectionMade, e.ViolationFound)
    for offence in assessment.offences.values():
        if not (offence.dismissed_by or offence.exempt) and (offence.corrected is None or is_only_reported(offence)):
            yield from _for_open(assessment, offence)
    if any(citation.served.received is None and not citation.withdrawn for citation in assessment.citations):
        yield from _TRIGGERS["payment"]
    for term in matter.terms:
        status = term.status(now)
        if status in ("open", "missed") and not (term.not_before and matter.zone.day_of(now) < term.not_before):
            yield from _ANSWERS.get(term.rule, ())
            if status == "missed":
                yield from _ONCE_MISSED.get(term.rule, ())
        elif status == "waiting":
            yield from _TRIGGERS.get(term.rule, ())
        elif status == "stayed" and term.rule == "cure":
            yield from (e.PlanApproved, e.PlanRejected)
    if any(appeal.ended is None for appeal in matter.appeals):
        yield from (e.HearingHeld, e.DecisionEntered)
    if balance := balance_of(assessment.purse.totals(now)):
        yield e.FinePaid if balance > 0 else e.RefundIssued
    if not any(outstanding(assessment, now)):
        yield e.CaseClosed


def _for_open(assessment: Assessment, offence: Offence) -> Steps:
    periods = assessment.matter.pack(offence.seen).periods
    kinds = [type(act.fact) for act in offence.acts]
    unconfirmed: Steps = (e.SourceConfirmed,) if "elimination" in periods and e.SourceConfirmed not in kinds else ()
    if offence.citations:
        return (*unconfirmed, *_LOOK) if is_only_reported(offence) else (*unconfirmed, e.ComplianceReported, *_LOOK)
    if "cure" not in periods:
        return (*unconfirmed, e.CitationIssued, e.NoticeServed)
    if e.NoticeServed not in kinds:
        return (*unconfirmed, e.NoticeServed)
    return (e.CitationIssued,) if kinds[-1] is e.ReinspectionFailed else (*_LOOK, e.PlanSubmitted)
