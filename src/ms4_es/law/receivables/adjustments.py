"""What decisions, waivers, withdrawals and vacated decisions change (Conn. Gen. Stat. § 7-152c(e), and readings)."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.standing import ON_FINES, Decision, concerned_by, same_subject
from ms4_es.domain.events import (
    CitationIssued,
    CitationWithdrawn,
    CostsBilled,
    DecisionEntered,
    DecisionVacated,
    DemandNoticeSent,
    FineWaived,
)
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.enforcement.service_of_process import served
from ms4_es.law.receivables.charges import Charge, ChargeKind
from ms4_es.law.receivables.demands import covered_spans, fines_due
from ms4_es.law.record import CaseRecord

Shares = Mapping[Charge, Cents]
_WAIVED_FIRST = {"penalty": -1, "daily": 0, "citation": 1, "bill": 2, "cost": 2, "interest": 3}
_OF_THAT_NAMED_FIRST = {"penalty": -1, "citation": 0, "daily": 1, "bill": 1, "cost": 1, "interest": 2}


class Adjustment(Struct, frozen=True, eq=False):
    act: AnyFact
    shares: Shares  # the change to each charge
    amount: Cents
    stood_at: Cents = 0  # for a decision: what was owed in its scope, payments aside
    fixed_at: Cents = 0  # and what it made that
    excess: Cents = 0  # what a waiver named beyond what was owed, or a decision beyond what was charged
    scope: Sequence[Charge] = ()  # the charges that a decision concerns
    demand: AnyFact | None = None  # the notice whose fines a default assessed, leaving the rest as they were
    would_fix: Cents | None = None  # what the entries now give for a decision that named no sum, if that differs


class _Adjusted(Struct, frozen=True):
    """How the charges stand after some acts."""

    charges: Sequence[Charge]
    shares: Shares = {}
    waived: Shares = {}
    decided: Shares = {}  # the shares as the last decision left them
    waived_since: Shares = {}
    restored: Shares = {}  # what a vacated daily amount had kept from being charged
    excesses: Mapping[AnyFact, Cents] = {}
    fixed_through: Mapping[Charge, Instant] = {}  # the time of the last decision that fixed all of a charge
    decision: Adjustment | None = None  # the last act, if it was one, less its shares

    def standing(self, act: AnyFact) -> list[Charge]:
        return [
            charge
            for charge in self.charges
            if charge.act.index <= act.index and not (charge.withdrawn and charge.withdrawn.index < act.index)
            if not charge.late or charge.gross(act.at)
        ]

    def owed(self, charge: Charge, act: AnyFact) -> Cents:
        return charge.gross(act.at) + self.shares.get(charge, 0)

    def placeholder(self, record: CaseRecord, kind: ChargeKind, act: AnyFact) -> tuple["_Adjusted", Charge]:
        """An empty charge, which stands in where an act names a sum and nothing has been charged."""
        for charge in self.charges:
            if charge.act is act:
                return self, charge
        charge = Charge(kind, act, record.pack(act).section("decision"), ())
        return replace(self, charges=[*self.charges, charge]), charge


def adjusted(record: CaseRecord, charges: Sequence[Charge]) -> tuple[Sequence[Charge], Sequence[Adjustment]]:
    """The charges, with any that stand in, and an adjustment for each act that may change what is owed."""
    acts: Sequence[AnyFact] = record.of(FineWaived, DecisionEntered, DecisionVacated, CitationWithdrawn)
    if not acts:
        return charges, ()
    state, vacated, adjustments = _Adjusted(charges), set[int](), []
    for place, act in enumerate(acts):
        before = state.shares
        if type(act.fact) is DecisionVacated:  # go over the acts again as though the decision had never been made
            vacated.add(act.fact.entry)
            state = _Adjusted(state.charges, excesses=state.excesses)
            for earlier in acts[:place]:
                state = state if earlier.entry in vacated else _after(record, state, earlier)
        state = _after(record, replace(state, decision=None), act)
        shares = {c: change for c in state.charges if (change := state.shares.get(c, 0) - before.get(c, 0))}
        adjustment = state.decision or Adjustment(act, {}, 0)
        adjustments.append(replace(adjustment, shares=shares, amount=sum(shares.values())))
    return state.charges, [
        replace(adjustment, excess=state.excesses.get(adjustment.act, 0)) for adjustment in adjustments
    ]


def _after(record: CaseRecord, state: _Adjusted, act: AnyFact) -> _Adjusted:
    if is_a(act, FineWaived):
        return _waive(record, state, act)
    if is_a(act, DecisionEntered):
        return _decide(record, state, act) if act.fact.kind in (*ON_FINES, "abatement_cost") else state
    standing = state.standing(act)
    reversals = {charge: -charge.gross(HORIZON) for charge in standing if charge.withdrawn is act}
    back = {c: c.accrual.restored[act] for c in standing if c.accrual and act in c.accrual.restored}
    return replace(
        state,
        shares={**_plus(state.shares, back), **reversals},
        decided=_plus(state.decided, back),
        restored=_plus(state.restored, back),
    )


def _plus(shares: Shares, more: Shares, sign: int = 1) -> Shares:
    return {**shares, **{charge: shares.get(charge, 0) + sign * amount for charge, amount in more.items()}}


def _waive(record: CaseRecord, state: _Adjusted, waiver: DatedFact[FineWaived]) -> _Adjusted:
    """From the citation or bill that it names, then late penalties, daily fines, citation fines, costs and interest."""
    named, left, taken = waiver.fact.number, cents(waiver.fact.amount), Counter[Charge]()
    order = sorted(
        state.standing(waiver),
        key=lambda c: (0, _OF_THAT_NAMED_FIRST[c.kind]) if named and c.number == named else (1, _WAIVED_FIRST[c.kind]),
    )
    for charge in order:
        taken[charge] = min(left, max(0, state.owed(charge, waiver)))
        if not (left := left - taken[charge]):
            break
    if left:
        state, charge = (state, order[0]) if order else state.placeholder(record, "citation", waiver)
        taken[charge] += left
        state = replace(state, excesses={waiver: left, **state.excesses})
    shares, waived = _plus(state.shares, taken, -1), _plus(state.waived, taken)
    return replace(state, shares=shares, waived=waived, waived_since=_plus(state.waived_since, taken))


def _scope(record: CaseRecord, standing: list[Charge], decision: Decision) -> list[Charge]:
    fact = decision.fact
    late = [  # a late penalty on a fine is a fine. Other late charges fall only with the whole of their debt
        charge
        for charge in standing
        if charge.late and same_subject(fact.number, charge.number)
        if is_a(charge.act, CostsBilled) == (fact.kind == "abatement_cost")
        if fact.outcome == "not_liable" or (charge.kind == "penalty" and fact.kind in ON_FINES)
    ]
    if fact.kind == "abatement_cost":
        return [
            charge for charge in standing if charge.kind == "bill" and same_subject(fact.number, charge.number)
        ] + late
    concerned = concerned_by(decision, record.acts)
    own = [charge for charge in standing if charge.kind == "citation" and same_subject(fact.number, charge.number)]
    return own + [charge for charge in standing if charge.kind == "daily" and charge.violation in concerned] + late


def _decide(record: CaseRecord, state: _Adjusted, decision: Decision) -> _Adjusted:
    """A court starts again from what was charged. Any other decision starts from what the last one fixed."""
    fact, scope = decision.fact, _scope(record, state.standing(decision), decision)
    if demands := _demands_defaulted_on(record, decision):
        return _default(record, state, decision, scope, demands)
    carried, waived = (state.restored, state.waived) if fact.kind == "court" else (state.decided, state.waived_since)
    gross = {charge: charge.gross(decision.at) for charge in scope}
    upheld = {c: max(0, gross[c] + carried.get(c, 0)) for c in scope if c.violation not in fact.dismissed}
    stood_at = sum(state.owed(charge, decision) for charge in scope)
    if fact.outcome == "not_liable":
        fixed = 0
    elif fact.amount:
        fixed = cents(fact.amount)
    else:
        fixed = max(0, sum(upheld.values()) - sum(waived.get(charge, 0) for charge in scope))
    would_fix, fixed = fixed, record.assessed.get(decision.entry, fixed)
    left, shares = fixed, {**state.shares}
    for charge in scope:
        part = min(left, upheld.get(charge, 0))
        shares[charge] = part - gross[charge]
        left -= part
    if left:
        kind: ChargeKind = "citation" if fact.kind in ON_FINES else "bill"
        state, last = (state, ([*upheld] or scope)[-1]) if scope else state.placeholder(record, kind, decision)
        shares[last] = shares.get(last, 0) + left
    allowed = sum(gross[charge] + state.restored.get(charge, 0) for charge in upheld)
    if fact.amount and fixed > allowed:
        state = replace(state, excesses={decision: fixed - allowed, **state.excesses})
    made = Adjustment(
        decision, {}, 0, stood_at, fixed, scope=scope, would_fix=would_fix if would_fix != fixed else None
    )
    state = replace(state, fixed_through={**state.fixed_through, **dict.fromkeys(scope, decision.at)})
    return _decided(state, shares, made)


def _decided(state: _Adjusted, shares: Shares, decision: Adjustment) -> _Adjusted:
    decided = {**state.decided, **{charge: shares.get(charge, 0) for charge in decision.scope}}
    waived_since = {**state.waived_since, **dict.fromkeys(decision.scope, 0)}
    return replace(state, shares=shares, decided=decided, waived_since=waived_since, decision=decision)


def _demands_defaulted_on(record: CaseRecord, decision: Decision) -> list[AnyFact]:
    """The notices before a default that names no sum, where the pack's procedure has such a notice."""
    fact, pack = decision.fact, record.pack(decision)
    if (fact.outcome, fact.kind) != ("default", "hearing") or fact.amount:
        return []
    if "demand_notice" not in pack.periods and pack.hearings.requested_after != "demand_notice":
        return []
    return [demand for demand in record.of(DemandNoticeSent) if demand.index < decision.index]


def _default(
    record: CaseRecord, state: _Adjusted, decision: Decision, scope: list[Charge], demands: list[AnyFact]
) -> _Adjusted:
    """Assess what the notices covered. Fines that were barred, or charged since, are neither assessed nor forgiven."""
    shares = {**state.shares}
    demanded = {charge: _demanded(record, state, charge, decision, demands) for charge in scope}
    upheld = {charge: amount for charge, amount in demanded.items() if charge.violation not in decision.fact.dismissed}
    would_fix = sum(upheld.values())
    left = fixed = record.assessed.get(decision.entry, would_fix)
    for charge in scope:
        part = min(left, upheld.get(charge, 0))
        shares[charge] = (
            shares.get(charge, 0) + part - upheld[charge] if charge in upheld else -charge.gross(decision.at)
        )
        left -= part
    if left:
        state, last = (state, ([*upheld] or scope)[-1]) if scope else state.placeholder(record, "citation", decision)
        shares[last] = shares.get(last, 0) + left
    differs = would_fix if would_fix != fixed else None
    made = Adjustment(decision, {}, 0, sum(demanded.values()), fixed, 0, scope, demands[-1], differs)
    return _decided(state, shares, made)


def _demanded(record: CaseRecord, state: _Adjusted, charge: Charge, decision: AnyFact, demands: list[AnyFact]) -> Cents:
    """What is owed of a charge that a notice covered or an earlier decision fixed. Reductions take the oldest first."""
    citation = charge.act
    if not is_a(citation, CitationIssued):
        return max(0, state.owed(charge, decision))
    notices = [demand for demand in demands if demand.may_follow(citation)]
    spans = [
        *covered_spans(
            record, fines_due(record, served(record, citation, "citation")), notices, daily=charge.kind == "daily"
        )
    ]
    fixed_through = state.fixed_through.get(charge, 0)
    covered = charge.gross(fixed_through) + sum(
        charge.gross(through) - charge.gross(max(after, fixed_through))
        for after, through, _ in spans
        if through > fixed_through
    )
    if not covered:
        return 0
    through = max([fixed_through, *[through for _, through, _ in spans]])
    share = state.shares.get(charge, 0)
    return covered + share if share > 0 else max(0, min(covered, charge.gross(through) + share))
