"""A case after findings of fact. Each finding begins a new version of the facts, which is worked out whole."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, DatedFact, place
from ms4_es.domain.case.parties import RESPONDENT, Debtors, is_personal
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.case.standing import ON_FINES
from ms4_es.domain.zone import Instant
from ms4_es.law.parties import positions_in
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.hearings.docket import pending_appeals
from ms4_es.law.receivables.account import CaseAccount
from ms4_es.law.receivables.as_found import AccountHistory
from ms4_es.law.record import CaseRecord

_NO_ACCOUNT = CaseAccount((), (), (), ())


def parties_being_heard(whole: CaseRecord, before: AnyFact | None = None) -> list[str]:
    """The parties whom an adopted reading binds, since its entry names none. With none listed, it binds them all.

    They are those with an undecided appeal of their fines. If some have had their hearing opened, it is only those.
    """
    if e.PartyAdded not in whole.by_type:
        return []
    acts = whole.acts[: before.index] if before else whole.acts
    added = [act.fact.party for act in acts if isinstance(act.fact, e.PartyAdded)]
    debtors, appealing, opened = Debtors(acts), [], []
    for party in (RESPONDENT, *added):
        own = whole.anew([act for act in acts if not is_personal(act.fact) or debtors.of(act.fact) == party])
        if appeals := [appeal for appeal in pending_appeals(own) if appeal.kind in ON_FINES]:
            appealing.append(party)
            if any(held.fact.kind in ON_FINES and held.may_follow(appeals[0].filed) for held in own.of(e.HearingHeld)):
                opened.append(party)
    return opened or appealing


def bound_by_readings(case: Case, recorded: CaseRecord) -> dict[int, list[str]]:
    """By entry, the parties that a reading holds for. One that is not listed holds for the whole case.

    Formats 1 and 2 stored every reading for the whole case, and decisions may rest on that.
    """
    if not (readings := recorded.of(e.ReadingTaken)):
        return {}
    older = {entry.entry for entry in case.entries if entry.format < 3}
    return {
        act.entry: parties
        for act in readings
        if act.entry not in older
        if (parties := parties_being_heard(recorded, act))
    }


def after_findings(
    recorded: CaseRecord,
    parties: Sequence[PartyPosition],
    findings: Sequence[DatedFact[e.HearingFinding]],
    bound: Mapping[int, Sequence[str]],
) -> tuple[CaseRecord, list[PartyPosition], list[Instant]]:
    """The record as found, each debtor's position, and the times of the facts that reach back in an earlier version."""
    order = {act.entry: act.index for act in recorded.acts}

    def precedes(act: AnyFact, finding: AnyFact) -> bool:
        return order[act.entry] <= order[finding.entry]

    histories = {party.record.debtor: AccountHistory(party.account, precedes) for party in parties}
    empty, facts = replace(recorded, debtors=Debtors(recorded.acts)), _bearing_on_money(recorded)
    scenario, found, found_in, reaching_back = Scenario(), recorded, dict[int, int](), set[Instant]()
    asked = Scenario(readings=recorded.chosen_readings or {}, party_readings=recorded.party_readings)
    for finding in findings:
        reaching_back.update(act.at for party in parties for act in party.reaching_back())
        change = Scenario.found(finding.entry, finding.fact)
        scenario |= change.only_for(bound[finding.entry]) if finding.entry in bound else change
        found_in[getattr(finding.fact, "entry", finding.entry)] = finding.entry
        if finding is findings[-1]:
            acts = place(scenario.applied((act.entry, act.fact) for act in recorded.acts), recorded.zone)
            acts = tuple(_marked(act, found_in) for act in acts)
        else:
            acts = place(scenario.applied(facts), recorded.zone)
        read = scenario | asked
        found = replace(empty, chosen_readings=read.readings, party_readings=read.party_readings).anew(acts)
        parties = positions_in(found)
        accounts = {party.record.debtor: party.account for party in parties}
        for debtor in {*histories, *accounts}:  # a finding may strike out a joint bill, or change who owes it
            history = histories.setdefault(debtor, AccountHistory(_NO_ACCOUNT, precedes))
            if history.add(finding, accounts.get(debtor, _NO_ACCOUNT)):
                reaching_back.add(finding.at)
    joined = [
        replace(party, account=histories[party.record.debtor].account(party.record), as_found=party)
        for party in parties
    ]
    return found, joined, sorted(reaching_back)


def _bearing_on_money(record: CaseRecord) -> list[tuple[int, e.Event]]:
    """The facts without the findings, except a day's last one where that places a fact that has no time."""
    untimed = {act.day for act in record.acts if not (act.timed or isinstance(act.fact, e.HearingFinding))}
    last = {act.day: act for act in record.acts if act.timed and isinstance(act.fact, e.HearingFinding)}
    return [
        (act.entry, act.fact)
        for act in record.acts
        if not isinstance(act.fact, e.HearingFinding) or (act.day in untimed and last.get(act.day) is act)
    ]


def _marked(act: AnyFact, found_in: dict[int, int]) -> AnyFact:
    if act.entry in found_in and not isinstance(act.fact, e.HearingFinding):
        return replace(act, found_in=found_in[act.entry])
    return act
