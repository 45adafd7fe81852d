"""What a case is charged: citation fines, daily fines, bills and other costs."""

from dataclasses import dataclass
from typing import Literal

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import CostCharged, CostsBilled, JudgmentEntered
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.standing import ON_FINES
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import Cap, Cite, Scale
from ms4_es.law.procedure.citations import Citation, Spell
from ms4_es.law.procedure.cure import Cures
from ms4_es.law.receivables.accrual import Accrual, accrue
from ms4_es.law.time.runs import Run, fallen_due, first_above, once, total

ChargeKind = Literal["citation", "daily", "bill", "cost"]


@dataclass(slots=True, eq=False)
class Charge:
    kind: ChargeKind
    act: AnyAct  # nothing is owed on it before this
    cite: Cite
    runs: list[Run]
    number: str | None = None
    violation: str | None = None
    accrual: Accrual | None = None
    withdrawn: AnyAct | None = None
    capped_by: Cap | None = None

    @property
    def is_fine(self) -> bool:
        return self.kind == "citation" or self.kind == "daily"

    def gross(self, now: Instant) -> Cents:
        return total(self.runs, now)

    def periods(self, now: Instant) -> int:
        return sum([fallen_due(run.first, run.step, run.times, now) for run in self.runs])


def charges_in(matter: Matter, cures: Cures, citations: list[Citation], spells: list[Spell]) -> list[Charge]:
    """In the order in which they arose."""
    charges: list[Charge] = []
    for citation in citations:
        act, pack = citation.act, matter.pack(citation.act)
        if matter.parties.respondent_kind == "state" and (immunity := pack.sections.get("state_immunity")):
            matter.find(
                "state_respondent", immunity, "No fine may be levied against the state, so none is charged.", act
            )
        else:
            daily = [
                Charge("daily", act, each.rule, each.runs(), citation.number, spell.offence.id, each, spell.withdrawn)
                for spell in spells
                if spell.first is citation and (each := accrue(matter, cures, spell))
            ]
            charges += _citation_fines(matter, citation, charges + daily) + daily
        if act.fact.costs:
            runs = [once(act.at, cents(act.fact.costs))]
            charges.append(Charge("cost", act, pack.fine, runs, citation.number, withdrawn=citation.withdrawn))
    if citations and (cap := matter.pack(citations[0].act).fine.cap):
        _apply_cap(cap, [charge for charge in charges if charge.is_fine and not charge.withdrawn])
    for decision in matter.decisions if matter.parties.respondent_kind == "state" else ():
        immunity, fact = matter.pack(decision).sections.get("state_immunity"), decision.fact
        if immunity and fact.kind in ON_FINES and cents(fact.amount or "0"):
            matter.find("state_respondent", immunity, "The decision assesses a fine against the state.", decision)
    if costs := _costs(matter):
        charges = sorted(charges + costs, key=lambda charge: charge.act.index)
    return charges


def _citation_fines(matter: Matter, citation: Citation, so_far: list[Charge]) -> list[Charge]:
    act, pack = citation.act, matter.pack(citation.act)
    fact, rule = act.fact, pack.fine
    stated = cents(fact.amount) if fact.amount else None
    fined = citation.fresh if rule.once_per_violation and rule.amounts else citation.offences
    names: list[str | None] = [offence.id for offence in fined]
    each = rule.amount(fact.offence or 1)
    if each is None:
        names = names or [None]
        share, rest = divmod(stated or 0, len(names))
        amounts = [share + (index < rest) for index in range(len(names))]
        _check_range(matter, citation, rule, stated or 0, len(names), "fine")
    else:
        amounts = [each] * len(names)
        if stated is not None and stated != sum(amounts):
            daily = sum(c.gross(act.at) for c in so_far if c.kind == "daily" and c.violation in fact.violations)
            if stated != sum(amounts) + daily:
                message = (
                    f"Citation {citation.number} states {dollars(stated)}. "
                    f"The ordinance sets {dollars(sum(amounts))}, which is what is charged."
                )
                matter.find("amount_differs", rule, message, act)
    if pack.daily and fact.daily_amount:
        _check_range(matter, citation, pack.daily, cents(fact.daily_amount), 1, "daily fine")
    return [
        Charge("citation", act, rule, [once(act.at, amount)], citation.number, name, withdrawn=citation.withdrawn)
        for name, amount in zip(names, amounts, strict=True)
    ]


def _check_range(matter: Matter, citation: Citation, scale: Scale, amount: Cents, count: int, what: str) -> None:
    states = f"Citation {citation.number} states a {what} of {dollars(amount)} for {counted(count, 'violation')}."
    if scale.maximum and amount > (most := cents(scale.maximum.amount)) * count:
        message = f"{states} The most allowed is {dollars(most)} a violation. {scale.maximum.note}".strip()
        matter.find("over_cap", scale.maximum, message, citation.act, about=what, amount=amount - most * count)
    least = scale.minimum(citation.act.fact.offence or 1)
    if least and amount < least * count:
        message = f"{states} The least allowed for this offence is {dollars(least)} a violation."
        matter.find("under_minimum", scale, message, citation.act, about=what, amount=least * count - amount)


def _costs(matter: Matter) -> list[Charge]:
    costs = []
    for bill in matter.of(CostsBilled):
        pack = matter.pack(bill)
        cite = pack.periods.get("cost_notice") or pack.section("remediation")
        costs.append(Charge("bill", bill, cite, [once(bill.at, cents(bill.fact.amount))], bill.fact.number))
    for cost in matter.of(CostCharged):
        costs.append(Charge("cost", cost, matter.pack(cost).unsettled, [once(cost.at, cents(cost.fact.amount))]))
    for judgment in matter.of(JudgmentEntered):
        if fee := matter.pack(judgment).hearings.court_costs:
            costs.append(Charge("cost", judgment, fee, [once(judgment.at, cents(fee.amount))]))
    return costs


def _apply_cap(cap: Cap, fines: list[Charge]) -> None:
    """Citation fines count first. Daily fines then run until the total is reached, the last one in part."""
    groups: dict[str | None, list[Charge]] = {}
    for charge in fines:
        groups.setdefault(charge.violation if cap.per == "violation" else None, []).append(charge)
    for group in groups.values():
        room = cents(cap.amount)
        for kind in ("citation", "daily"):
            charges = [charge for charge in group if charge.kind == kind]
            _cut_at(cap, charges, room)
            room -= sum(charge.gross(HORIZON) for charge in charges)


def _cut_at(cap: Cap, charges: list[Charge], room: Cents) -> None:
    reached = first_above([run for charge in charges for run in charge.runs], room)
    if reached == HORIZON:
        return
    room -= sum(charge.gross(reached - 1) for charge in charges)
    for charge in charges:
        last = min(room, charge.gross(reached) - charge.gross(reached - 1))
        room -= last
        before = charge.gross(HORIZON)
        cut = [run._replace(times=fallen_due(run.first, run.step, run.times, reached - 1)) for run in charge.runs]
        charge.runs = [run for run in cut if run.times] + ([once(reached, last)] if last else [])
        if charge.gross(HORIZON) < before:
            charge.capped_by = cap
