"""Whether a default might be entered (Conn. Gen. Stat. § 7-152c(d) and (e))."""

from collections.abc import Iterator
from datetime import date

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.standing import Decision, same_subject
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Day
from ms4_es.law.findings import Found, rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.hearings.hearing import hearing_requests
from ms4_es.law.record import CaseRecord


def is_default(decision: Decision, record: CaseRecord) -> bool:
    fact = decision.fact
    return (fact.outcome, fact.kind) == ("default", "hearing") and "default" in record.pack(decision).sections


@rule("sections.default", e.DecisionEntered)
def default_after_a_lapse(decision: Decision, position: PartyPosition) -> Iterator[Found]:
    """A default needs a failure to appear, or a lapsed right to a hearing with none still open or in use."""
    if not is_default(decision, position.record):
        return
    then = position.as_things_stood(decision)
    if ended_by_it := [appeal for appeal in then.record.appeals if appeal.automatic and appeal.ended is decision]:
        yield from _absent_from_its_hearing(then.record, decision, ended_by_it[-1].filed)
        return
    hearings = [act for act in then.record.of(e.HearingHeld) if act.fact.kind == "hearing"]
    if hearings and not hearings[-1].fact.appeared and not _has_new_right_since(then.record, hearings[-1]):
        yield from _no_show_in_time(then.record, decision, hearings[-1])
        return
    ended = {appeal.filed for appeal in then.record.appeals if appeal.ended and appeal.ended is not decision}
    lapsed = False
    waits: list[Day | None] = []  # the day from which each other right will have lapsed, if it can
    for right in hearing_requests(then):
        if not is_a(right.trigger, e.CitationIssued) or same_subject(decision.fact.number, right.trigger.fact.number):
            if right.outcome == "met" and right.answer not in ended:
                waits.append(None)
            elif right.due and right.outcome != "moot":
                lapsed = lapsed or decision.latest > right.due.at
                waits += [] if decision.latest > right.due.at else [right.due.day + 1]
    if waits or not lapsed:
        lawful = date.fromordinal(max(filter(None, waits))) if waits and None not in waits else None
        message = "A default needs the time to ask for a hearing to have lapsed unused, or a failure to appear."
        yield Found("default_premature", message, decision, lawful_from=lawful)


def _has_new_right_since(record: CaseRecord, held: AnyFact) -> bool:
    """Whether the hearing was decided, and a later citation or demand notice gave a new right to be heard."""
    decided = [act.index for act in record.decisions if act.fact.kind == "hearing" and act.index > held.index]
    return bool(decided) and any(act.index > decided[0] for act in record.of(e.CitationIssued, e.DemandNoticeSent))


def _absent_from_its_hearing(record: CaseRecord, decision: Decision, citation: AnyFact) -> Iterator[Found]:
    """A default from the time set for the hearing is itself the record of a failure to appear (reading)."""
    steps = record.of(e.HearingScheduled, e.HearingContinued, e.HearingHeld)
    last = next((act for act in reversed(steps) if act.fact.kind == "hearing" and act.may_follow(citation)), None)
    if last is None:
        message = "A default needs a failure to appear, and no hearing on the citation is on record."
        yield Found("default_premature", message, decision, level="advice")
    elif isinstance(last.fact, e.HearingHeld) and last.fact.appeared:
        message = "A default needs a failure to appear, and the respondent appeared."
        yield Found("default_premature", message, decision, [last])
    elif isinstance(last.fact, e.HearingHeld):
        yield from _no_show_in_time(record, decision, last)


def _no_show_in_time(record: CaseRecord, decision: Decision, held: AnyFact) -> Iterator[Found]:
    """Nobody fails to appear before the time for which the hearing was noticed."""
    earlier = [act.fact for act in record.acts if act.index < held.index]
    times = [
        fact.hearing_at
        for fact in earlier
        if isinstance(fact, (e.HearingScheduled, e.HearingContinued)) and fact.kind == "hearing"
    ]
    if times and held.latest < record.zone.span(times[-1])[0]:
        noticed = record.zone.read(times[-1])
        message = f"The failure to appear was recorded before the hearing's noticed time, {spoken(noticed)}."
        yield Found("default_premature", message, decision, [held], about="early no-show", lawful_from=noticed)
