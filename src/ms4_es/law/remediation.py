"""Deadlines to remediate and to eliminate, and the town's entry to abate."""

from datetime import date

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    AbatementCompleted,
    Abating,
    NoticeServed,
    NuisanceDeclared,
    PremisesEntered,
    ScheduleSet,
    SourceConfirmed,
)
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.law.citations import Citation, contest_of
from ms4_es.law.matter import Matter
from ms4_es.law.periods import mark_given, span_told
from ms4_es.law.terms import Term
from ms4_es.law.violations import Offence, Offences, covered, met_by_correction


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
        own = [(act.earliest, act) for act in offence.acts if type(act.fact) is ScheduleSet]
        if offence.corrected is not None and offence.corrected_by:
            own.append((offence.corrected, offence.corrected_by))  # type: ignore[arg-type]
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


def check_entries(matter: Matter, citations: list[Citation]) -> None:
    """The town may enter after the deadline to remediate or, once a citation is appealed, after it is upheld."""
    for entry in matter.of(PremisesEntered, AbatementCompleted):
        pack = matter.pack(entry)
        if (
            "abatement" in pack.sections
            and not _has_ground(matter, entry)
            and (fault := _too_soon(matter, entry, citations))
        ):
            message = (
                f"{matter.told(entry)}: {fault[0]}. If there was immediate danger or a nuisance, give that reason."
            )
            level = pack.abatement.early_entry
            matter.find(
                "abatement_premature", pack.section("abatement"), message, entry, level=level, lawful_from=fault[1]
            )


def _has_ground(matter: Matter, entry: Act[Abating]) -> bool:
    grounds = [act for act in matter.of(PremisesEntered) if act.fact.reason] + [*matter.of(NuisanceDeclared)]
    return bool(entry.fact.reason) or any(
        entry.may_follow(act) and set(entry.fact.violations) <= set(act.fact.violations) for act in grounds
    )


def _too_soon(matter: Matter, entry: Act[Abating], citations: list[Citation]) -> tuple[str, date | None] | None:
    names = set(entry.fact.violations)
    upheld: set[str] = set()
    for citation in citations:
        contest = contest_of(matter, citation)
        if (
            contest
            and not citation.withdrawn
            and names & set(citation.act.fact.violations)
            and contest.filed.latest <= entry.earliest
        ):
            ended = contest.ended
            if ended is None or not entry.may_follow(ended):
                return f"the appeal of citation {citation.number} was undecided", None
            if ended.fact.__dict__.get("outcome") == "not_liable":
                return f"citation {citation.number} was not upheld", None
            upheld.update(set(citation.act.fact.violations) - set(ended.fact.__dict__.get("dismissed", ())))
    for name in sorted(names - upheld) if names else [""]:
        dues = [
            term.due
            for term in matter.terms
            if term.rule in ("remediation", "schedule")
            and term.due
            and term.outcome != "moot"
            and entry.may_follow(term.trigger)
            and (not name or name in term.trigger.fact.__dict__["violations"])
        ]
        if not dues:
            return "no deadline to remediate had been set", None
        last = max(dues, key=lambda due: due.at)
        if entry.latest < last.end:
            lawful = matter.zone.local(last.at) if last.timed else date.fromordinal(last.day + 1)
            return f"the respondent had until {spoken(last.when(matter.zone))} to remediate", lawful
    return None
