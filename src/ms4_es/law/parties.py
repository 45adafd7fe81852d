"""Several parties on one discharge. The ordinances say little of them, so all of this is a reading.

Each party is worked out as if it were the only one, from its own process and the physical facts that all share. A bill
that names several is an account of its own, which each of them owes in full and the case counts once.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.parties import RESPONDENT, Debtors, debtor_label, is_personal, members
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.joint_accounts import Accounts
from ms4_es.law.position import PartyPosition
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState


def positions_in(whole: CaseRecord) -> Sequence[PartyPosition]:
    """The respondent's, each other party's, and then that of each group with a joint bill."""
    if e.PartyAdded not in whole.by_type:
        return [PartyPosition.of(whole)]
    debtors, first_added = whole.debtors or Debtors(whole.acts), whole.of(e.PartyAdded)[0]
    accounts = Accounts(_opened(whole, debtors), debtors)
    for act in whole.acts:
        fact = act.fact
        if isinstance(fact, (e.Cash, e.FineWaived, e.DebtWrittenOff)):
            accounts.share_out(act, fact)
        elif isinstance(fact, e.PartyAdded) and act is not first_added:
            # Every account gets the first one, which tells it that the case has several parties.
            accounts.add(fact.party, act)
        elif is_personal(fact):
            accounts.add(debtors.of(fact), _for_the_others(act, debtors.of(fact), whole, debtors))
            accounts.note_ruling(act)
        else:
            for debtor in accounts.debtors:
                accounts.add(debtor, act)
    return [accounts.position(debtor) for debtor in accounts.debtors]


def _opened(whole: CaseRecord, debtors: Debtors) -> dict[str, CaseRecord]:
    openings = {RESPONDENT: whole.opening}
    for added in (act.fact for act in whole.of(e.PartyAdded)):
        openings[added.party] = whole.opening.naming(added.name, added.kind, added.address, added.respondent_id)
    for bill in whole.of(e.CostsBilled):
        openings.setdefault(debtors.of(bill.fact), whole.opening.naming(None, None, None, None))
    return {
        debtor: replace(
            CaseRecord.empty(whole.town, opening, whole.readings(debtor).model_dump(), debtor), assessed=whole.assessed
        )
        for debtor, opening in openings.items()
    }


def _for_the_others(act: AnyFact, debtor: str, whole: CaseRecord, debtors: Debtors) -> AnyFact:
    """That one party is not liable for a joint bill leaves the bill as it was, while any other still owes it."""
    if not (is_a(act, e.DecisionEntered) and act.fact.outcome == "not_liable" and act.fact.party and "," in debtor):
        return act
    so_far = [
        decision.fact
        for decision in whole.decisions
        if decision.index <= act.index and debtors.of(decision.fact) == debtor
    ]
    if {decision.party for decision in so_far if decision.outcome == "not_liable"} >= set(members(debtor)):
        return act
    return replace(act, fact=replace(act.fact, outcome="liable", amount=None))


def owes(party: str, position: PartyPosition, whole: CaseRecord) -> bool:
    """Whether an account is a party's own, or a joint one from which no decision has freed it."""
    if "," not in (debtor := position.record.debtor):
        return debtor == party
    decided = {act.entry for act in position.record.decisions}
    freed = {act.fact.party for act in whole.decisions if act.entry in decided and act.fact.outcome == "not_liable"}
    return party in members(debtor) and party not in freed


def violations_of_all(whole: CaseRecord, parties: Sequence[PartyPosition]) -> Violations:
    """A violation is counted once. It is dismissed only when it is dismissed for every party that was cited for it."""
    violations = {}
    for name, first in parties[0].violations.items():
        cited = [own for party in parties if (own := party.violations[name]).citations] or [first]
        standing = next((violation for violation in cited if not violation.dismissed_by), cited[-1])
        citations = sorted((act for violation in cited for act in violation.citations), key=lambda act: act.index)
        violations[name] = replace(standing, acts=whole.by_violation.get(name, ()), citations=citations)
    return violations


def deadlines_of_all(own: Sequence[tuple[str, Sequence[DeadlineState]]]) -> Iterator[DeadlineState]:
    """Each party's, marked as whose. A duty that a shared fact sets off is listed once, answered if anyone did."""
    shared: dict[tuple[str, AnyFact], DeadlineState] = {}
    for debtor, deadlines in own:
        for deadline in deadlines:
            if is_personal(deadline.trigger.fact):
                whose = debtor_label(debtor)
                yield replace(
                    deadline, debtor=debtor, subject=f"{deadline.subject}, {whose}" if deadline.subject else whose
                )
            elif (key := (deadline.rule, deadline.trigger)) not in shared or (
                deadline.outcome and not shared[key].outcome
            ):
                shared[key] = deadline
    yield from shared.values()
