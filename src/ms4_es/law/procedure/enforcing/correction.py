"""The time to correct, and the town's re-inspections (Windsor § 3-176(b) and (c))."""

from collections.abc import Iterator

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.law.enforcement.cure import Cure, Notice, cure_under, governing
from ms4_es.law.enforcement.violations import ENDINGS, ViolationState, covered, met_by_correction
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.ordinance.pack import Period
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.reckoning import caveats, untimed_rejections
from ms4_es.law.receivables.charges import immunity_at
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.periods import TimePoint, describe_span

_INSPECTIONS = (e.ReinspectionFailed, e.ReinspectionPassed)


def _cures(position: PartyPosition, notice: Notice) -> Iterator[tuple[ViolationState, Cure]]:
    """Each violation that the notice governs, with its time to correct."""
    cited = {period.violation: period.first.act for period in position.cited_periods if not period.withdrawn}
    for violation in covered(position.violations, notice.act.fact):
        if governing(position.notices, violation, cited.get(violation)) is notice:
            yield violation, cure_under(position.record, notice, violation)


def cure_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    """A notice's violations share a deadline, and the re-inspection after it, unless a plan has parted them."""
    for notice in position.notices:
        groups: dict[tuple[int, bool], tuple[Cure, list[ViolationState]]] = {}
        for violation, cure in _cures(position, notice):
            groups.setdefault((cure.end.at if cure.end else 0, cure.pending is None), (cure, []))[1].append(violation)
        for cure, group in groups.values():
            subject, end = violations_named([violation.id for violation in group]), None if cure.pending else cure.end
            yield _time_to_correct(cure, group, subject)
            if reinspection := period_deadline(position.record.town, "reinspection", notice.act, end, subject):
                yield _met_by_inspection(reinspection, group, end)
        if not groups:
            subject = violations_named(notice.act.fact.violations)
            superseded = DeadlineState("cure", notice.period, notice.act, notice.end, subject)
            yield superseded.settled("moot", "The last notice before a violation's first citation governs (reading).")


def _time_to_correct(cure: Cure, group: list[ViolationState], subject: str) -> DeadlineState:
    notice = cure.notice
    deadline = DeadlineState("cure", notice.period, notice.act, cure.end, subject)
    if deadline.basis == "text" and (cure.moved_by or cure.pending or (notice.start and notice.served.deemed)):
        deadline = replace(deadline, rests_on="reading")
    if met := met_by_correction(deadline, group):
        if cure.pending and met.outcome == "late":
            return met.settled("met", "It was corrected while a timely plan stayed the period (reading).", met.answer)
        return met
    if cure.pending:
        return deadline.settled("stayed", "A timely plan stays it until the plan is decided (reading).", cure.pending)
    return deadline if cure.end else deadline.settled("waiting", "It starts when the notice is received.")


def compliance_checks(position: PartyPosition) -> Iterator[DeadlineState]:
    """The town must check each report that follows a citation (§ 3-176(c)(2))."""
    record = position.record
    for report in record.of(e.ComplianceReported):
        named = covered(position.violations, report.fact)
        cited = [violation for violation in named if violation.citations and report.may_follow(violation.citations[0])]
        subject = violations_named([violation.id for violation in cited])
        if cited and (check := period_deadline(record.town, "compliance_check", report, record.point(report), subject)):
            yield _met_by_inspection(check, cited, report)


def _met_by_inspection(
    deadline: DeadlineState, violations: list[ViolationState], since: TimePoint | AnyFact | None
) -> DeadlineState:
    """Met once each violation has been re-inspected from then on. One that has ended otherwise needs no visit."""
    inspections: list[AnyFact] = []
    for violation in violations:
        for act in violation.acts:
            kind = type(act.fact)
            if kind in _INSPECTIONS and since and _is_from(act, since):
                inspections.append(act)
                break
            if kind in ENDINGS:
                break
        else:
            if not violation.dismissed_by:
                return deadline
    if not inspections:
        return deadline.settled("moot", "Nothing is left to inspect.")
    return deadline.done(max(inspections, key=lambda act: act.index))


def _is_from(act: AnyFact, since: TimePoint | AnyFact) -> bool:
    if not isinstance(since, TimePoint):
        return act.index > since.index
    return act.may_follow(since.guessed_from) if since.guessed_from else act.latest >= since.end


@rule("sections.state_immunity", e.NoticeServed)
def no_notice_to_the_state(act: DatedFact[e.NoticeServed], position: PartyPosition) -> Iterator[Found]:
    """The state can get no correction notice."""
    if act.fact.kind == "correction" and immunity_at(position.record, act):
        yield Found("state_respondent", "No correction notice may be issued against the state.", act)


@case_rule("periods.cure", e.NoticeServed)
def notice_allows_enough(position: PartyPosition) -> Iterator[Found]:
    """The deadline that a notice states allows at least the time that the ordinance requires."""
    zone = position.record.zone
    for notice in position.notices:
        stated, least, start, end = notice.too_soon, notice.period, notice.start, notice.end
        if not (stated and start and end and isinstance(least, Period)):
            continue
        untimed = start.guessed_from if least.unit == "hours" else None  # it may have been served at any hour
        if stated.end < end.end - (start.end - untimed.earliest if untimed else 0):
            message = (
                f"The notice allows until {spoken(stated.when(zone))}, which is less than {describe_span(least)} from "
                f"its {least.runs_from}. It must allow until {spoken(end.when(zone))}, or later."
            )
            yield Found("notice_too_short", message, notice.act, cite=least)


@case_rule(None, e.NoticeServed)
def cure_period_certain(position: PartyPosition) -> Iterator[Found]:
    """The cure period rests on no guess at a time."""
    for notice in position.notices:
        if notice.start and isinstance(notice.period, Period):
            yield from caveats(position.record, notice.act, notice.period, notice.start, notice.end)
        for _, cure in _cures(position, notice) if e.PlanRejected in position.record.by_type else ():
            yield from untimed_rejections(position.record, cure)


@case_rule("periods.compliance_check", e.ComplianceReported)
def report_checked_in_time(position: PartyPosition) -> Iterator[Found]:
    """A failed check charges the periods that a report held. Those after the check was due are at stake."""
    for deadline in compliance_checks(position):
        check, due = deadline.answer, deadline.due
        if deadline.outcome == "late" and due and check and type(check.fact) is e.ReinspectionFailed:
            daily = [c for c in position.account.charges if c.kind == "daily" and c.violation in check.fact.violations]
            held, overdue = (
                sum(c.gross(check.at) - c.gross(at) for c in daily) for at in (deadline.trigger.at, due.at)
            )
            if held:
                message = (
                    f"The town checked the compliance report late, and the check failed. Of the {dollars(held)} that "
                    f"accrued between the report and the check, {dollars(overdue)} accrued after the check was due."
                )
                yield Found(
                    "accrued_during_late_check", message, check, [deadline.trigger], cite=deadline.cite, amount=overdue
                )


@case_rule("sections.plan", e.PlanApproved)
def plan_submitted_first(position: PartyPosition) -> Iterator[Found]:
    """A plan that is approved was submitted, and had no answer yet."""
    waiting, record = set[str](), position.record
    for act in record.of(e.PlanSubmitted, e.PlanApproved, e.PlanRejected):
        named = set(act.fact.violations)
        if type(act.fact) is e.PlanApproved and named and waiting.isdisjoint(named):
            yield Found("plan_not_submitted", f"{record.describe(act)}, and no plan was waiting for an answer.", act)
        waiting = waiting | named if type(act.fact) is e.PlanSubmitted else waiting - named
