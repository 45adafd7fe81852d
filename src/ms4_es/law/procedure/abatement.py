"""Whether the town might enter to abate (Windsor § 3-176(a); Norwich §§ 21-147(a), 21-149 and 21-153)."""

from collections.abc import Iterator
from datetime import date

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact, is_a
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import When
from ms4_es.law.enforcement.citations import contest_of
from ms4_es.law.findings import Found, rule
from ms4_es.law.position import Parties, PartyPosition
from ms4_es.law.procedure.remediation import remediation_deadlines, schedule_deadlines
from ms4_es.law.record import CaseRecord

Entering = DatedFact[e.Abating]
_NO_DEADLINE = "no deadline to remediate had been set", None


@rule("sections.abatement", e.PremisesEntered, e.AbatementCompleted)
def entry_in_due_time(entry: Entering, case: Parties) -> Iterator[Found]:
    """The town may enter after the deadline to remediate or, once a citation is appealed, after it is upheld."""
    record, pack = case.record, case.record.pack(entry)
    if "abatement" not in pack.sections or _has_ground(record, entry):
        return
    # It waits for each party that was given time. One that was given none counts only if no other was.
    faults = [_too_soon(each.as_things_stood(entry), entry) for each in case.parties]
    if fault := next(filter(None, [each for each in faults if each != _NO_DEADLINE] or faults), None):
        why, lawful = fault
        message = f"{record.told(entry)}: {why}. If there was immediate danger or a nuisance, give that reason."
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
    for name in sorted(names - upheld) if names else [""]:
        dues = [
            each.due
            for each in deadlines
            if each.due and each.outcome != "moot" and entry.may_follow(each.trigger)
            if not name or (is_a(each.trigger, e.Covering) and name in each.trigger.fact.violations)
        ]
        if not dues:
            return _NO_DEADLINE
        last = max(dues, key=lambda due: due.at)
        if entry.latest < last.end:
            lawful = zone.local(last.at) if last.timed else date.fromordinal(last.day + 1)
            return f"the respondent had until {spoken(last.when(zone))} to remediate", lawful
    return None
