"""What a case is charged: citation fines, daily fines, bills and other costs."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.events import AssessmentFiled, CostCharged, CostsBilled, JudgmentEntered
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON, Day, Instant
from ms4_es.law.enforcement.citations import Citation, CitedPeriod
from ms4_es.law.enforcement.cure import Notice
from ms4_es.law.enforcement.violations import amounts_for
from ms4_es.law.ordinance.pack import Cap, Cite, Readings
from ms4_es.law.ordinance.pack.amounts import Interest, LatePenalty
from ms4_es.law.receivables.accrual import Accrual, accrual_of
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import TimePoint
from ms4_es.law.time.runs import Run, fallen_due, first_above, once, total

ChargeKind = Literal["citation", "daily", "bill", "cost", "penalty", "interest"]


class Penalty(NamedTuple):
    rule: LatePenalty
    due: TimePoint
    at: Instant
    unpaid: Cents
    amount: Cents
    returned: AnyFact | None  # the return of the payment that had spared it
    turn: int = 0  # of one that recurs: how many times it fell due before
    again: Sequence[Instant] = ()  # the later times at which the same amount falls, if nothing more is recorded


class InterestSpan(NamedTuple):
    """Days with one principal and one rate."""

    rule: Interest
    due: TimePoint
    first: Day
    last: Day
    principal: Cents

    @property
    def days(self) -> int:
        return self.last - self.first + 1


class Charge(Struct, frozen=True, eq=False, gc=False):
    kind: ChargeKind
    act: AnyFact  # nothing is owed on it before this
    cite: Cite
    runs: Sequence[Run]
    number: str | None = None
    violation: str | None = None
    withdrawn: AnyFact | None = None
    accrual: Accrual | None = None
    capped_by: Cap | None = None
    found_by: AnyFact | None = None  # the finding of fact up to which its runs are those of the facts as recorded
    late: Sequence[Penalty] | Sequence[InterestSpan] = ()  # the working of a penalty or of interest

    @property
    def is_fine(self) -> bool:
        return self.kind in ("citation", "daily", "penalty")

    def gross(self, now: Instant) -> Cents:
        return total(self.runs, now)

    def periods(self, now: Instant) -> int:
        return sum([fallen_due(run.first, run.step, run.times, now) for run in self.runs])


def immunity_at(record: CaseRecord, act: AnyFact) -> Cite | None:
    """The state can get no correction notice and no fine (Windsor § 3-176(b))."""
    return record.pack(act).sections.get("state_immunity") if record.particulars.respondent_kind == "state" else None


def charges_in(
    record: CaseRecord,
    readings: Readings,
    notices: Sequence[Notice],
    citations: Sequence[Citation],
    periods: Sequence[CitedPeriod],
) -> list[Charge]:
    """In the order in which they arose."""
    charges: list[Charge] = []
    begun = {(period.first, period.violation): period for period in periods}
    for citation in citations:
        act, number, rule = citation.act, citation.number, record.pack(citation.act).fine
        if not immunity_at(record, act):
            for name, amount in citation_fines(record, citation):
                charges.append(Charge("citation", act, rule, [once(act.at, amount)], number, name, citation.withdrawn))
            for violation in citation.fresh:
                period = begun[citation, violation]
                if accrual := accrual_of(record, readings, notices, period):
                    charges.append(
                        Charge(
                            "daily", act, accrual.rule, accrual.runs, number, violation.id, period.withdrawn, accrual
                        )
                    )
        if act.fact.costs:
            runs = [once(act.at, cents(act.fact.costs))]
            charges.append(Charge("cost", act, rule, runs, number, withdrawn=citation.withdrawn))
    if citations and (cap := record.pack(citations[0].act).fine.cap):
        charges = _capped(cap, charges)
    if costs := [*_costs(record)]:
        return sorted(charges + costs, key=lambda charge: charge.act.index)
    return charges


def citation_fines(record: CaseRecord, citation: Citation) -> list[tuple[str | None, Cents]]:
    """Each violation's fine: the ordinance's (Windsor § 3-176(b)(3)), or a share of that stated (Norwich § 21-147)."""
    fact, pack = citation.act.fact, record.pack(citation.act)
    rule = pack.fine
    fined = citation.fresh if rule.once_per_violation and rule.amounts else citation.violations
    if rule.amounts:
        return [
            (violation.id, amounts_for(record, pack, rule, violation).amount(fact.offence or 1) or 0)
            for violation in fined
        ]
    names: list[str | None] = [violation.id for violation in fined] or [None]
    share, rest = divmod(cents(fact.amount or "0"), len(names))
    return [(name, share + (place < rest)) for place, name in enumerate(names)]


def _costs(record: CaseRecord) -> Iterator[Charge]:
    """Abatement (Norwich § 21-150), other costs, and the court's (Conn. Gen. Stat. § 7-152c(f))."""
    for act in record.of(CostsBilled, CostCharged, JudgmentEntered):
        fact, pack = act.fact, record.pack(act)
        if isinstance(fact, CostsBilled):
            cite = pack.periods.get("cost_notice") or pack.section("remediation")
            yield Charge("bill", act, cite, [once(act.at, cents(fact.amount))], fact.number)
        elif isinstance(fact, CostCharged):
            yield Charge("cost", act, pack.unsettled, [once(act.at, cents(fact.amount))])
        elif (fee := pack.hearings.court_costs) and not _was_gathered(record, act):
            yield Charge("cost", act, fee, [once(act.at, cents(fee.amount))])


def _was_gathered(record: CaseRecord, judgment: AnyFact) -> bool:
    """One record of several cases bears the court's costs once, in its first case."""
    filings = [
        filing for filing in record.of(AssessmentFiled) if filing.index < judgment.index or filing.day == judgment.day
    ]
    return bool(filings and filings[-1].fact.filed_with)


def _capped(cap: Cap, charges: list[Charge]) -> list[Charge]:
    """Citation fines count first. Daily fines then run until the total is reached, the last one in part."""
    groups: dict[str | None, list[Charge]] = {}
    for charge in charges:
        if charge.is_fine and not charge.withdrawn:
            groups.setdefault(charge.violation if cap.per == "violation" else None, []).append(charge)
    cut: dict[Charge, Charge] = {}
    for group in groups.values():
        room = cents(cap.amount)
        for kind in ("citation", "daily"):
            alike = [charge for charge in group if charge.kind == kind]
            cut |= _cut_at(cap, alike, room)
            room -= sum(cut.get(charge, charge).gross(HORIZON) for charge in alike)
    return [cut.get(charge, charge) for charge in charges]


def _cut_at(cap: Cap, charges: list[Charge], room: Cents) -> dict[Charge, Charge]:
    reached, cut = first_above([run for charge in charges for run in charge.runs], room), {}
    room -= sum(charge.gross(reached - 1) for charge in charges)
    for charge in charges if reached < HORIZON else ():
        last = min(room, charge.gross(reached) - charge.gross(reached - 1))
        room -= last
        runs = [short for run in charge.runs if (short := run.before(reached)).times]
        runs += [once(reached, last)] if last else []
        cut[charge] = replace(
            charge, runs=runs, capped_by=cap if total(runs, HORIZON) < charge.gross(HORIZON) else None
        )
    return cut
