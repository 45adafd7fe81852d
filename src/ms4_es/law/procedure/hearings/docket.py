"""Each hearing in a party's appeals, of whatever kind: awaited, set, held or called off."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.standing import Appeal, same_subject
from ms4_es.domain.zone import Instant
from ms4_es.law.record import CaseRecord

HearingStatus = Literal["unscheduled", "scheduled", "overdue", "held", "cancelled"]
MATTERS = {
    "hearing": "Hearing on a citation",
    "abatement_cost": "Hearing on costs",
    "suspension": "Hearing on access",
    "order": "Hearing on an order",
    "court": "Hearing in court",
}
_STEPS = (e.HearingScheduled, e.HearingContinued, e.HearingHeld, e.DecisionEntered)


class Hearing(Struct, frozen=True, eq=False):
    kind: str
    trigger: AnyFact  # its notice, which a continuance leaves as it is; or what calls for it, while it has none
    hearing_at: str | None = None
    place: str | None = None
    officer: str | None = None
    outcome: Literal["held", "cancelled"] | None = None


def hearing_status(outcome: HearingStatus | None, over_at: Instant | None, now: Instant) -> HearingStatus:
    """`over_at` is the last instant of the time for which it is set."""
    return outcome or ("unscheduled" if over_at is None else "scheduled" if now <= over_at else "overdue")


def pending_appeals(record: CaseRecord) -> list[Appeal]:
    """Those that are undecided, and still have something to contest."""
    return [appeal for appeal in record.appeals if not (appeal.ended or _is_moot(record, appeal))]


def _is_moot(record: CaseRecord, appeal: Appeal) -> bool:
    gone = {act.fact.number for act in record.of(e.CitationWithdrawn)}
    contested = [
        act.fact.number
        for act in record.of(e.CitationIssued)
        if appeal.kind == "hearing"
        and appeal.filed.may_follow(act)
        and same_subject(appeal.filed.fact.number, act.fact.number)
    ]
    return bool(contested) and all(number in gone or appeal.parts.get(number) for number in contested)


def decides_another_matter(record: CaseRecord, act: AnyFact) -> bool:
    """Whether it is a decision on a citation or bill that none of the waiting appeals of its kind contests."""
    if not (is_a(act, e.DecisionEntered) and act.fact.number):
        return False
    waiting = [
        appeal
        for appeal in record.appeals
        if appeal.kind == act.fact.kind and appeal.filed.index < act.index
        if not (appeal.ended and appeal.ended.index < act.index)
    ]
    return bool(waiting) and all(appeal.parts and act.fact.number not in appeal.parts for appeal in waiting)


def awaiting_since(record: CaseRecord, appeal: Appeal) -> AnyFact:
    """Its filing or, if its decision was set aside, the vacating."""
    decided = {act.entry for act in record.of(e.DecisionEntered) if act.fact.kind == appeal.kind}
    vacatings = [act for act in record.of(e.DecisionVacated) if act.fact.entry in decided]
    return max([appeal.filed, *vacatings], key=lambda act: act.index)


def hearings_in(record: CaseRecord) -> Iterator[Hearing]:
    """Appeals of one kind that are undecided together share a hearing."""
    if not (record.appeals or e.HearingScheduled in record.by_type or e.HearingHeld in record.by_type):
        return
    steps, pending = record.of(*_STEPS), pending_appeals(record)
    for kind in dict.fromkeys([*(appeal.kind for appeal in record.appeals), *(act.fact.kind for act in steps)]):
        own = [act for act in steps if act.fact.kind == kind and not decides_another_matter(record, act)]
        hearings = _set_and_held(record, kind, own)
        waiting = [awaiting_since(record, appeal) for appeal in pending if appeal.kind == kind]
        if hearings and hearings[-1].outcome is None:
            if not waiting and _has_ended_since(record, hearings[-1]):
                hearings[-1] = replace(hearings[-1], outcome="cancelled")
        elif unheard := [since for since in waiting if not any(_hears(act, since) for act in own)]:
            hearings.append(Hearing(kind, unheard[0]))
        yield from hearings


def _hears(step: AnyFact, since: AnyFact) -> bool:
    return step.index > since.index and type(step.fact) is e.HearingHeld


def _has_ended_since(record: CaseRecord, hearing: Hearing) -> bool:
    """A hearing may be set with no appeal on record. It stands until something ends its matter."""
    decided = (act for act in record.decisions if act.fact.kind == hearing.kind)
    ends = [*decided, *(appeal.ended for appeal in record.appeals if appeal.kind == hearing.kind and appeal.ended)]
    if hearing.kind == "hearing":
        withdrawals = record.of(e.CitationWithdrawn)
        ends += withdrawals if len(withdrawals) == len(record.of(e.CitationIssued)) or record.appeals else ()
    return any(act.index > hearing.trigger.index for act in ends)


def _set_and_held(record: CaseRecord, kind: str, steps: Sequence[AnyFact]) -> list[Hearing]:
    hearings: list[Hearing] = []
    for act in steps:
        fact, last = act.fact, hearings[-1] if hearings else None
        open_ = hearings.pop() if last and last.outcome is None else None
        if isinstance(fact, e.HearingScheduled):
            hearings += [replace(open_, outcome="cancelled")] if open_ else []
            hearings.append(Hearing(kind, act, fact.hearing_at, fact.place, fact.officer))
        elif isinstance(fact, e.HearingContinued):  # after one that was held, it sets a further sitting
            before = last or Hearing(kind, act)
            place, officer = fact.place or before.place, fact.officer or before.officer
            hearings.append(Hearing(kind, open_.trigger if open_ else act, fact.hearing_at, place, officer))
        elif isinstance(fact, e.HearingHeld):
            held = open_ or Hearing(kind, act)
            as_set = held.hearing_at and held.hearing_at[:10] == fact.at[:10]
            when = held.hearing_at if as_set else fact.at
            hearings.append(replace(held, hearing_at=when, officer=fact.officer, outcome="held"))
        elif open_:  # a decision from its time on shows that it was held
            was_held = act.latest >= record.zone.span(open_.hearing_at or "")[0]
            hearings.append(replace(open_, outcome="held") if was_held else open_)
    return hearings
