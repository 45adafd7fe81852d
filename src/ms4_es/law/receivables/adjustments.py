"""What decisions, waivers, withdrawals and vacated decisions change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import CitationWithdrawn, DecisionEntered, DecisionVacated, FineWaived
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.standing import ON_FINES, concerned_by, same_subject
from ms4_es.domain.zone import HORIZON
from ms4_es.law.matter import Matter, typed
from ms4_es.law.receivables.charges import Charge, ChargeKind

Shares = dict[Charge, Cents]
_WAIVED_FIRST = {"daily": 0, "citation": 1, "bill": 2, "cost": 2}


@dataclass(slots=True)
class Adjustment:
    act: AnyAct
    shares: Shares  # the change to each charge
    stood_at: Cents = 0  # for a decision: what was owed in its scope, payments aside
    fixed_at: Cents = 0  # and what it made that

    @property
    def amount(self) -> Cents:
        return sum(self.shares.values())


def adjustments_in(matter: Matter, charges: list[Charge]) -> list[Adjustment]:
    """One for each act that may change what is owed. A sum that no charge can bear gets an empty charge of its own."""
    acts: Sequence[AnyAct] = matter.of(FineWaived, DecisionEntered, DecisionVacated, CitationWithdrawn)
    adjustments: list[Adjustment] = []
    if not acts:
        return adjustments
    fold = _Fold(matter, charges, set())
    for position, act in enumerate(acts):
        before = dict(fold.shares)
        if type(act.fact) is DecisionVacated:  # go over the acts again as though the decision had never been made
            fold = _Fold(matter, charges, fold.vacated | {act.fact.entry})
            for earlier in acts[:position]:
                fold.apply(earlier)
        stood_at, fixed_at = fold.apply(act)
        changes = {charge: fold.shares[charge] - before.get(charge, 0) for charge in charges}
        adjustments.append(Adjustment(act, {c: change for c, change in changes.items() if change}, stood_at, fixed_at))
    return adjustments


class _Fold:
    def __init__(self, matter: Matter, charges: list[Charge], vacated: set[int]) -> None:
        self.matter = matter
        self.charges = charges
        self.vacated = vacated
        self.shares: Counter[Charge] = Counter()
        self.waived: Counter[Charge] = Counter()
        self.decided: Counter[Charge] = Counter()  # the shares as the last decision left them
        self.waived_since: Counter[Charge] = Counter()
        self.restored: Counter[Charge] = Counter()  # what a vacated daily amount had kept from being charged

    def apply(self, act: AnyAct) -> tuple[Cents, Cents]:
        if waiver := typed(act, FineWaived):
            self._waive(waiver)
        elif (decision := typed(act, DecisionEntered)) and decision.fact.kind in (*ON_FINES, "abatement_cost"):
            return (0, 0) if act.entry in self.vacated else self._decide(decision)
        for charge in self._standing(act):
            if charge.withdrawn is act:
                self.shares[charge] = -charge.gross(HORIZON)
            elif charge.accrual and (amount := charge.accrual.restored.get(act)):
                for tally in (self.shares, self.decided, self.restored):
                    tally[charge] += amount
        return 0, 0

    def _standing(self, act: AnyAct) -> list[Charge]:
        return [
            charge
            for charge in self.charges
            if charge.act.index <= act.index and not (charge.withdrawn and charge.withdrawn.index < act.index)
        ]

    def _bearer(self, kind: ChargeKind, act: AnyAct) -> Charge:
        """Stands in where an act names a sum and nothing has been charged."""
        for charge in self.charges:
            if charge.act is act:
                return charge
        self.charges.append(Charge(kind, act, self.matter.pack(act).section("decision"), []))
        return self.charges[-1]

    def _waive(self, waiver: Act[FineWaived]) -> None:
        """From the citation or bill that it names, then daily fines, citation fines and costs (reading)."""
        named, left = waiver.fact.number, cents(waiver.fact.amount)
        order = sorted(
            self._standing(waiver),
            key=lambda c: (0, c.kind != "citation") if named and c.number == named else (1, _WAIVED_FIRST[c.kind]),
        )
        for charge in order:
            left -= self._take(charge, min(left, max(0, charge.gross(waiver.at) + self.shares[charge])))
        if left:
            self._take(order[0] if order else self._bearer("citation", waiver), left)
            message = f"The waiver of {dollars(cents(waiver.fact.amount))} is {dollars(left)} more than was owed."
            self.matter.find("waiver_excessive", self.matter.pack(waiver).unsettled, message, waiver, amount=left)

    def _take(self, charge: Charge, amount: Cents) -> Cents:
        self.shares[charge] -= amount
        self.waived[charge] += amount
        self.waived_since[charge] += amount
        return amount

    def _scope(self, decision: Act[DecisionEntered]) -> list[Charge]:
        fact, standing = decision.fact, self._standing(decision)
        if fact.kind == "abatement_cost":
            return [charge for charge in standing if charge.kind == "bill" and same_subject(fact.number, charge.number)]
        concerned = concerned_by(decision, self.matter.acts)
        own = [charge for charge in standing if charge.kind == "citation" and same_subject(fact.number, charge.number)]
        return own + [charge for charge in standing if charge.kind == "daily" and charge.violation in concerned]

    def _decide(self, decision: Act[DecisionEntered]) -> tuple[Cents, Cents]:
        """A court starts again from what was charged. Any other decision starts from what the last one fixed."""
        fact, scope = decision.fact, self._scope(decision)
        carried, waived = (self.restored, self.waived) if fact.kind == "court" else (self.decided, self.waived_since)
        gross = {charge: charge.gross(decision.at) for charge in scope}
        upheld = {c: max(0, gross[c] + carried[c]) for c in scope if c.violation not in fact.dismissed}
        stood_at = sum(gross[charge] + self.shares[charge] for charge in scope)
        if fact.outcome == "not_liable":
            fixed = 0
        elif fact.amount:
            fixed = cents(fact.amount)
        else:
            fixed = max(0, sum(upheld.values()) - sum(waived[charge] for charge in scope))
        left = fixed
        for charge in scope:
            part = min(left, upheld.get(charge, 0))
            self.shares[charge] = part - gross[charge]
            left -= part
        if left:
            kind: ChargeKind = "citation" if fact.kind in ON_FINES else "bill"
            self.shares[([*upheld] or scope or [self._bearer(kind, decision)])[-1]] += left
        for charge in scope:
            self.decided[charge], self.waived_since[charge] = self.shares[charge], 0
        return stood_at, fixed
