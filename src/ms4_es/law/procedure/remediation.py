"""Deadlines to remediate and to eliminate."""

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    NoticeServed,
    ScheduleSet,
    SourceConfirmed,
)
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.citations import Citation
from ms4_es.law.procedure.violations import Offence, Offences, covered, met_by_correction, soonest_corrected
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import mark_given, span_told


def add_remediation(matter: Matter, offences: Offences, citations: list[Citation]) -> None:
    for order in matter.of(NoticeServed):
        if order.fact.until:
            due = mark_given(order, order.fact.until, matter.zone)
            subject = violations_named(order.fact.violations)
            term = matter.term("remediation", matter.pack(order).section("remediation"), order, due, subject)
            quashed = [d for d in matter.decisions if (d.fact.kind, d.fact.outcome) == ("order", "not_liable")]
            if not met_by_correction(term, covered(offences, order.fact)) and quashed and quashed[-1].may_follow(order):
                term.settle("moot", "The order was set aside on appeal.", quashed[-1])
        elif order.fact.kind == "order":
            message = "The order states no deadline. It needs one if it requires abatement or restoration."
            matter.find("order_without_deadline", matter.pack(order).section("remediation"), message, order)
    for citation in citations:
        act = citation.act
        if act.fact.until:
            due = mark_given(act, act.fact.until, matter.zone)
            term = matter.term("remediation", matter.pack(act).section("remediation"), act, due, citation.subject)
            if not met_by_correction(term, citation.offences) and citation.withdrawn:
                term.settle("moot", "The citation was withdrawn.", citation.withdrawn)


def add_elimination(matter: Matter, offences: Offences) -> None:
    schedules = matter.of(ScheduleSet)
    for source in matter.of(SourceConfirmed):
        subject = violations_named(source.fact.violations)
        if term := matter.period("elimination", source, matter.mark(source), subject):
            _settle_elimination(term, covered(offences, source.fact))
    for schedule in schedules:
        pack, fact = matter.pack(schedule), schedule.fact
        cite = pack.periods.get("elimination") or pack.section("remediation")
        due = mark_given(schedule, fact.until, matter.zone)
        term = matter.term("schedule", cite, schedule, due, violations_named(fact.violations))
        later = [s for s in schedules if s.index > schedule.index and set(s.fact.violations) >= set(fact.violations)]
        if later and later[0].earliest <= due.at:
            term.settle("moot", "A later schedule takes its place.", later[0])
        else:
            met_by_correction(term, covered(offences, fact))
        _check_length(matter, schedule, due.day)


def _settle_elimination(term: Term, offences: list[Offence]) -> None:
    """Each violation needs its correction or a schedule, whichever comes first."""
    answers = []
    for offence in offences:
        own = [(act.soonest, act) for act in offence.acts if type(act.fact) is ScheduleSet]
        if offence.corrected is not None and offence.corrected_by:
            own.append((soonest_corrected(offence), offence.corrected_by))  # type: ignore[arg-type]
        if own:
            answers.append(min(own, key=lambda answer: answer[0]))
        elif not offence.dismissed_by:
            return
    if answers:
        at, act = max(answers, key=lambda answer: answer[0])
        term.done(act, at)
    else:
        term.settle("moot", "No violation is left to eliminate.")


def _check_length(matter: Matter, schedule: Act[ScheduleSet], last_day: int) -> None:
    for source in matter.of(SourceConfirmed):
        limit = matter.pack(source).periods.get("schedule_limit")
        if limit and set(source.fact.violations) & set(schedule.fact.violations):
            most = matter.run(limit, matter.mark(source), source)
            if most and last_day > most.day:
                message = (
                    f"The schedule ends more than {span_told(limit)} after the source was confirmed. "
                    f"It may run until {spoken(most.when(matter.zone))}."
                )
                matter.find("schedule_too_long", limit, message, schedule, source)
