"""Several parties on one discharge. The ordinances say little of them, so all of this is a reading.

Each party is worked out as if it were the only one, from its own process and the physical facts that all share. A bill
that names several is an account of its own, which each of them owes in full and the case counts once.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.parties import RESPONDENT, Debtors, is_personal, members
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.position import PartyPosition
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

Records = dict[str, CaseRecord]  # by debtor


def positions_in(whole: CaseRecord) -> Sequence[PartyPosition]:
    """The respondent's, each other party's, and then that of each group with a joint bill."""
    if e.PartyAdded not in whole.by_type:
        return [PartyPosition.of(whole)]
    debtors = Debtors(whole.acts)
    records = _opened(whole, debtors)
    waiting: dict[str, list[AnyFact]] = {debtor: [] for debtor in records}
    paid: list[tuple[DatedFact[e.Cash], dict[str, Cents]]] = []
    for act in whole.acts:
        if is_a(act, e.Cash):
            records = {debtor: record.after(waiting[debtor]) for debtor, record in records.items()}
            paid.append((act, shares := _shared_out(act, debtors, records, paid)))
            waiting = {debtor: [_for(act, shares[debtor])] if shares.get(debtor) else [] for debtor in records}
        else:
            for debtor in [debtors.of(act.fact)] if is_personal(act.fact) else waiting:
                waiting.get(debtor, []).append(_for_the_others(act, debtor))
    return [PartyPosition.of(record.after(waiting[debtor])) for debtor, record in records.items()]


def _opened(whole: CaseRecord, debtors: Debtors) -> Records:
    openings = {RESPONDENT: whole.opening}
    for added in (act.fact for act in whole.of(e.PartyAdded)):
        openings[added.party] = whole.opening.naming(added.name, added.kind, added.address, added.respondent_id)
    for bill in whole.of(e.CostsBilled):
        openings.setdefault(debtors.of(bill.fact), whole.opening.naming(None, None, None, None))
    readings = whole.readings().model_dump()
    return {debtor: CaseRecord.empty(whole.town, opening, readings, debtor) for debtor, opening in openings.items()}


def _for(act: DatedFact[e.Cash], amount: Cents) -> AnyFact:
    return replace(act, fact=replace(act.fact, amount=str(decimal(amount))))


def _for_the_others(act: AnyFact, debtor: str) -> AnyFact:
    """That one party is not liable for a joint bill leaves the bill as it was for the others."""
    if is_a(act, e.DecisionEntered) and act.fact.outcome == "not_liable" and act.fact.party and "," in debtor:
        return replace(act, fact=replace(act.fact, outcome="liable", amount=None))
    return act


def owes(party: str, position: PartyPosition, whole: CaseRecord) -> bool:
    """Whether an account is a party's own, or a joint one from which no decision has freed it."""
    debtor, decided = position.record.debtor, {act.entry for act in position.record.decisions}
    freed = {act.fact.party for act in whole.decisions if act.entry in decided and act.fact.outcome == "not_liable"}
    return debtor == party or (party in members(debtor) and party not in freed)


def _shared_out(
    act: DatedFact[e.Cash],
    debtors: Debtors,
    records: Records,
    earlier: Sequence[tuple[DatedFact[e.Cash], dict[str, Cents]]],
) -> dict[str, Cents]:
    """A payment goes to the account that it names, and the rest to the payer's others. It comes back the same way."""
    fact, payer = act.fact, debtors.payer(act.fact)
    accounts = [
        debtor
        for debtor in dict.fromkeys([debtors.of(fact), *records])
        if debtor in records and payer in members(debtor)
    ]
    if len(accounts) < 2:
        return dict.fromkeys(accounts or [RESPONDENT], cents(fact.amount))
    room = {debtor: PartyPosition.of(records[debtor]).account.totals(act.at).balance for debtor in accounts}
    if type(fact) is e.RefundIssued:
        room = {debtor: -balance for debtor, balance in room.items()}
    elif type(fact) is e.PaymentReturned:
        payments = [
            (each.fact, shares)
            for each, shares in earlier
            if type(each.fact) is e.FinePaid and debtors.payer(each.fact) == payer
        ]
        alike = sorted(payments, key=lambda each: (each[0].receipt == fact.receipt, each[0].amount == fact.amount))
        room = alike[-1][1] if alike else {}
    left, shares = cents(fact.amount), {}
    for debtor in accounts:
        shares[debtor] = max(0, min(left, room.get(debtor, 0)))
        left -= shares[debtor]
    shares[payer if payer in shares else accounts[0]] += left
    return shares


def violations_of_all(whole: CaseRecord, parties: Sequence[PartyPosition]) -> Violations:
    """A violation is counted once. It is dismissed only when it is dismissed for every party that was cited for it."""
    violations = {}
    for name, first in parties[0].violations.items():
        cited = [own for each in parties if (own := each.violations[name]).citations] or [first]
        standing = next((each for each in cited if not each.dismissed_by), cited[-1])
        citations = sorted((act for each in cited for act in each.citations), key=lambda act: act.index)
        violations[name] = replace(standing, acts=whole.by_violation.get(name, ()), citations=citations)
    return violations


def deadlines_of_all(own: Sequence[tuple[str, Sequence[DeadlineState]]]) -> Iterator[DeadlineState]:
    """Each party's, marked as whose. A duty that a shared fact sets off is listed once, answered if anyone did."""
    shared: dict[tuple[str, AnyFact], DeadlineState] = {}
    for debtor, deadlines in own:
        for each in deadlines:
            if is_personal(each.trigger.fact):
                whose = f"part{'ies' if ',' in debtor else 'y'} {debtor}"
                yield replace(each, debtor=debtor, subject=f"{each.subject}, {whose}" if each.subject else whose)
            elif (key := (each.rule, each.trigger)) not in shared or (each.outcome and not shared[key].outcome):
                shared[key] = each
    yield from shared.values()
