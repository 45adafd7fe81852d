"""Several parties on one discharge. The ordinances say little of them, so all of this is a reading.

Each party is worked out as if it were the only one, from its own process and the physical facts that all share. A bill
that names several is an account of its own, which each of them owes in full and the case counts once.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.parties import RESPONDENT, Debtors, is_personal, members
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.domain.zone import Instant
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.position import PartyPosition
from ms4_es.law.receivables.postings import Totals
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

Sum = e.Cash | e.FineWaived | e.DebtWrittenOff
Shared = tuple[Sum, dict[str, Cents]]  # and its share in each account
Records = dict[str, CaseRecord]  # by debtor


def positions_in(whole: CaseRecord) -> Sequence[PartyPosition]:
    """The respondent's, each other party's, and then that of each group with a joint bill."""
    if e.PartyAdded not in whole.by_type:
        return [PartyPosition.of(whole)]
    debtors = whole.debtors or Debtors(whole.acts)
    records = _opened(whole, debtors)
    waiting: dict[str, list[AnyFact]] = {debtor: [] for debtor in records}
    shared: list[Shared] = []
    for act in whole.acts:
        if isinstance(fact := act.fact, (e.Cash, e.FineWaived, e.DebtWrittenOff)):
            records = {debtor: record.after(waiting[debtor]) for debtor, record in records.items()}
            shared.append((fact, shares := _shared_out(fact, act.at, debtors, records, shared)))
            parts = {
                debtor: replace(act, fact=replace(fact, amount=str(decimal(share))))
                for debtor, share in shares.items()
                if share
            }
            waiting = {debtor: [parts[debtor]] if debtor in parts else [] for debtor in records}
        else:
            for debtor in [debtors.of(fact)] if is_personal(fact) else waiting:
                waiting.get(debtor, []).append(_for_the_others(act, debtor, whole, debtors))
    return [PartyPosition.of(record.after(waiting[debtor])) for debtor, record in records.items()]


def _opened(whole: CaseRecord, debtors: Debtors) -> Records:
    openings = {RESPONDENT: whole.opening}
    for added in (act.fact for act in whole.of(e.PartyAdded)):
        openings[added.party] = whole.opening.naming(added.name, added.kind, added.address, added.respondent_id)
    for bill in whole.of(e.CostsBilled):
        openings.setdefault(debtors.of(bill.fact), whole.opening.naming(None, None, None, None))
    readings = whole.readings().model_dump()
    return {debtor: CaseRecord.empty(whole.town, opening, readings, debtor) for debtor, opening in openings.items()}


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
    debtor, decided = position.record.debtor, {act.entry for act in position.record.decisions}
    freed = {act.fact.party for act in whole.decisions if act.entry in decided and act.fact.outcome == "not_liable"}
    return debtor == party or (party in members(debtor) and party not in freed)


def _shared_out(
    fact: Sum, at: Instant, debtors: Debtors, records: Records, earlier: Sequence[Shared]
) -> dict[str, Cents]:
    """A sum goes to the account that it names, then the party's own, then its others. It comes back the same way."""
    payer = debtors.payer(fact)
    accounts = [
        fromkey
        for fromkey in dict.fromkeys([debtors.of(fact), payer, *records])
        if fromkey in records and payer in members(fromkey)
    ]
    if len(accounts) < 2:
        return dict.fromkeys(accounts or [RESPONDENT], cents(fact.amount))
    if isinstance(fact, e.PaymentReturned):
        payments = [
            (one, shares) for one, shares in earlier if isinstance(one, e.FinePaid) and debtors.payer(one) == payer
        ]
        alike = sorted(payments, key=lambda each: (each[0].receipt == fact.receipt, each[0].amount == fact.amount))
        room = alike[-1][1] if alike else {}
    else:
        room = {account: _room(fact, PartyPosition.of(records[account]).account.totals(at)) for account in accounts}
    claims = [(account, room.get(account, 0)) for account in accounts]
    if isinstance(fact, e.FinePaid) and fact.number and accounts[0] != payer:  # the fines come before the other bills
        named = PartyPosition.of(records[accounts[0]]).allocation.unpaid(at, "bill", number=fact.number)
        claims[:2] = (accounts[0], named), claims[1], (accounts[0], claims[0][1] - named)
    left, shares = cents(fact.amount), dict.fromkeys(accounts, 0)
    for debtor, most in claims:
        shares[debtor] += (share := max(0, min(left, most)))
        left -= share
    shares[accounts[0] if isinstance(fact, (e.FineWaived, e.DebtWrittenOff)) else payer] += left
    return shares


def _room(fact: Sum, totals: Totals) -> Cents:
    if isinstance(fact, e.RefundIssued):
        return -totals.balance
    return totals.balance - (totals.written_off if isinstance(fact, e.DebtWrittenOff) else 0)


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
        for each in deadlines:
            if is_personal(each.trigger.fact):
                whose = f"part{'ies' if ',' in debtor else 'y'} {debtor}"
                yield replace(each, debtor=debtor, subject=f"{each.subject}, {whose}" if each.subject else whose)
            elif (key := (each.rule, each.trigger)) not in shared or (each.outcome and not shared[key].outcome):
                shared[key] = each
    yield from shared.values()
