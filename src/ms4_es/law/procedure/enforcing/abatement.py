"""Whether the town might enter to abate (Windsor § 3-176(a); Norwich §§ 21-147(a), 21-149 and 21-153)."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact, is_a
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import When
from ms4_es.law.enforcement.citations import contest_of
from ms4_es.law.findings import Found, rule
from ms4_es.law.ordinance.pack import Period
from ms4_es.law.position import Parties, PartyPosition
from ms4_es.law.procedure.enforcing.correction import cure_deadlines
from ms4_es.law.procedure.enforcing.remediation import remediation_deadlines, schedule_deadlines
from ms4_es.law.procedure.hearings.appeals import appeals_of_orders
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import describe_span, period_end

Entering = DatedFact[e.Abating]
_NO_DEADLINE = "no deadline to remediate had been set", None


@rule("sections.abatement", e.PremisesEntered, e.AbatementCompleted)
def entry_in_due_time(entry: Entering, case: Parties) -> Iterator[Found]:
    """The town may enter after the deadline to remediate or, once a citation is appealed, after it is upheld."""
    record, pack = case.record, case.record.pack(entry)
    if "abatement" not in pack.sections or _has_ground(record, entry):
        return
    # It waits for each party that was given time. One that was given none counts only if no other was.
    faults = [_too_soon(party.as_things_stood(entry), entry) for party in case.parties]
    if fault := next(filter(None, [objection for objection in faults if objection != _NO_DEADLINE] or faults), None):
        why, lawful = fault
        message = f"{record.describe(entry)}: {why}. If there was immediate danger or a nuisance, give that reason."
        yield Found("abatement_premature", message, entry, level=pack.abatement.early_entry, lawful_from=lawful)


def _has_ground(record: CaseRecord, entry: Entering) -> bool:
    grounds = [act for act in record.of(e.PremisesEntered) if act.fact.reason] + [*record.of(e.NuisanceDeclared)]
    return bool(entry.fact.reason) or any(
        entry.may_follow(act) and set(entry.fact.violations) <= set(act.fact.violations) for act in grounds
    )


def _too_soon(position: PartyPosition, entry: Entering) -> tuple[str, When | None] | None:
    names, upheld, zone = set(entry.fact.violations), set[str](), position.record.zone
    for citation in position.citations:
        contest, cited = contest_of(position.record, citation), set(citation.act.fact.violations)
        if contest and not citation.withdrawn and names & cited and contest.filed.latest <= entry.earliest:
            if contest.ended is None:
                return f"the appeal of citation {citation.number} was undecided", None
            decision = contest.ended.fact if is_a(contest.ended, e.DecisionEntered) else None
            if decision and decision.outcome == "not_liable":
                return f"citation {citation.number} was not upheld", None
            upheld |= cited - set(decision.dismissed if decision else ())
    deadlines = [*remediation_deadlines(position), *schedule_deadlines(position)]
    pack = position.record.pack(entry)
    if pack.notice_sets_cure:
        deadlines += [deadline for deadline in cure_deadlines(position) if deadline.rule == "cure"]
    if wait := pack.periods.get("entry_after_decision"):
        for appeal, ordered in _appeals_before(position, entry):
            if fault := _before_the_wait_ends(position.record, appeal, wait, entry):
                return fault
            upheld |= ordered or {""}
    for name in sorted((names or {""}) - upheld):
        dues = [
            deadline.due
            for deadline in deadlines
            if deadline.due and deadline.outcome != "moot" and entry.may_follow(deadline.trigger)
            if not name or (is_a(deadline.trigger, e.Covering) and name in deadline.trigger.fact.violations)
        ]
        if not dues:
            return _NO_DEADLINE
        last = max(dues, key=lambda due: due.at)
        if entry.latest < last.end:
            return f"the respondent had until {spoken(last.when(zone))} to remediate", last.following(zone)
    return None


def _appeals_before(position: PartyPosition, entry: Entering) -> Iterator[tuple[Appeal, set[str]]]:
    """Each standing appeal of an order or a citation that bears on an entry, with the violations appealed."""
    record, names = position.record, set(entry.fact.violations)
    contests: list[tuple[Appeal | None, Sequence[e.Covering]]]
    contests = [
        (contest_of(record, citation), [citation.act.fact]) for citation in position.citations if not citation.withdrawn
    ]
    contests += [
        (order, [act.fact for act in record.of(e.NoticeServed) if order.filed.may_follow(act)])
        for order in appeals_of_orders(record)
    ]
    for appeal, papers in contests:
        appealed = {name for paper in papers for name in paper.violations}
        if appeal and not appeal.withdrawn and entry.may_follow(appeal.filed) and (names & appealed or not names):
            yield appeal, appealed


def _before_the_wait_ends(
    record: CaseRecord, appeal: Appeal, wait: Period, entry: Entering
) -> tuple[str, When | None] | None:
    """Where the pack has the town wait some time after a decision that upholds it."""
    if (ended := appeal.ended) is None:
        return "the appeal was undecided", None
    if is_a(ended, e.DecisionEntered) and (
        ended.fact.outcome == "not_liable" or not set(ended.fact.dismissed).isdisjoint(entry.fact.violations)
    ):
        return "the town was not upheld on appeal", None
    end = period_end(wait, record.point(ended), record.town)
    if end is None or entry.latest < end.end:
        lawful = end.following(record.zone) if end else None
        return f"{describe_span(wait)} had not run after the decision on appeal", lawful
    return None
