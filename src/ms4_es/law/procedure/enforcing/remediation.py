"""Deadlines to remediate, and schedules (Windsor § 3-176(a); Norwich § 21-147(b))."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.law.enforcement.violations import covered, met_by_correction
from ms4_es.law.findings import Found, rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.reckoning import caveats
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import describe_span, period_end, point_given


def _as_stated(record: CaseRecord, act: AnyFact, until: str, subject: str) -> DeadlineState:
    due = point_given(act, until, record.zone)
    return DeadlineState("remediation", record.pack(act).section("remediation"), act, due, subject)


def remediation_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    """The date that an order or a citation states."""
    record = position.record
    for order in record.of(e.NoticeServed):
        if order.fact.until and not record.pack(order).notice_sets_cure:
            deadline = _as_stated(record, order, order.fact.until, violations_named(order.fact.violations))
            met = met_by_correction(deadline, covered(position.violations, order.fact))
            quashed = [
                decision
                for decision in record.decisions
                if (decision.fact.kind, decision.fact.outcome) == ("order", "not_liable")
            ]
            if not met and quashed and quashed[-1].may_follow(order):
                met = deadline.settled("moot", "The order was set aside on appeal.", quashed[-1])
            yield met or deadline
    for citation in position.citations:
        if citation.act.fact.until:
            deadline = _as_stated(record, citation.act, citation.act.fact.until, citation.subject)
            met = met_by_correction(deadline, citation.violations)
            if not met and citation.withdrawn:
                met = deadline.settled("moot", "The citation was withdrawn.", citation.withdrawn)
            yield met or deadline


@rule("sections.remediation", e.NoticeServed)
def order_has_a_deadline(order: DatedFact[e.NoticeServed], position: PartyPosition) -> Iterator[Found]:
    """An order to abate or restore says by when."""
    if order.fact.kind == "order" and not order.fact.until:
        message = "The order states no deadline. It needs one if it requires abatement or restoration."
        yield Found("order_without_deadline", message, order)
    elif not order.fact.until and (pack := position.record.pack(order)).notice_sets_cure and "cure" not in pack.periods:
        message = (
            "The notice states no deadline, so no daily fine can run from it. Give the date by which the work was due."
        )
        yield Found("order_without_deadline", message, order, cite=pack.daily)


def schedule_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record, schedules = position.record, position.record.of(e.ScheduleSet)
    for schedule in schedules:
        pack, fact = record.pack(schedule), schedule.fact
        cite = pack.periods.get("elimination") or pack.section("remediation")
        due = point_given(schedule, fact.until, record.zone)
        deadline = DeadlineState("schedule", cite, schedule, due, violations_named(fact.violations))
        later = [s for s in schedules if s.index > schedule.index and set(s.fact.violations) >= set(fact.violations)]
        if later and later[0].earliest <= due.at:
            yield deadline.settled("moot", "A later schedule takes its place.", later[0])
        else:
            yield met_by_correction(deadline, covered(position.violations, fact)) or deadline


@rule("periods.schedule_limit", e.ScheduleSet)
def schedule_within_its_limit(schedule: DatedFact[e.ScheduleSet], position: PartyPosition) -> Iterator[Found]:
    """A schedule ends no later than the limit after the source was confirmed."""
    record = position.record
    for source in record.of(e.SourceConfirmed):
        limit = record.pack(source).periods.get("schedule_limit")
        if limit and set(source.fact.violations) & set(schedule.fact.violations):
            most = period_end(limit, record.point(source), record.town)
            yield from caveats(record, source, limit, record.point(source), most)
            if most and point_given(schedule, schedule.fact.until, record.zone).day > most.day:
                message = (
                    f"The schedule ends more than {describe_span(limit)} after the source was confirmed. "
                    f"It may run until {spoken(most.when(record.zone))}."
                )
                yield Found("schedule_too_long", message, schedule, [source], cite=limit)
