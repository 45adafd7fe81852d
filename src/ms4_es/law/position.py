"""Where one debtor stands after the facts of a record, and which of those facts reached back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.derived import derived
from ms4_es.law.enforcement.citations import Citation, CitedPeriod, citations_in
from ms4_es.law.enforcement.cure import Notice, notices_in
from ms4_es.law.enforcement.violations import Violations, violations_in
from ms4_es.law.ordinance.pack import Readings
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.account import CaseAccount, account_of
from ms4_es.law.receivables.allocation import PaymentAllocation, allocate
from ms4_es.law.receivables.arrears import Arrears
from ms4_es.law.receivables.charges import charges_in
from ms4_es.law.receivables.late_charges import with_late_charges
from ms4_es.law.record import CaseRecord

# After a citation, or a bill that can bear late charges, these can change what was owed before their own time.
_RETROACTIVE: tuple[type[e.Event], ...] = (
    *(e.RespondentIdentified, e.PlanSubmitted, e.PlanApproved, e.PlanRejected),
    *(e.AccrualExcused, e.CitationWithdrawn, e.DecisionVacated),
)
_IN_AN_APPEAL = (e.AppealFiled, e.AppealWithdrawn, e.DecisionEntered, e.JudgmentEntered)


@lru_cache(maxsize=64)
def _retroactive_in(town: Town, appeal_stays: bool, capped: bool) -> frozenset[type[e.Event]]:
    """The types of fact that can change an earlier balance, given a town's packs, a reading and a cap."""
    packs, kinds = [adoption.pack for adoption in town.adoptions], [*_RETROACTIVE]
    if appeal_stays or town.charges_lateness:
        kinds += _IN_AN_APPEAL
    if town.charges_lateness:
        kinds.append(e.InstallmentsAgreed)
    if capped or any(pack.daily and pack.daily.spares_cited_periods for pack in packs):
        kinds.append(e.CitationIssued)
    if any(special.premises for pack in packs for scale in pack.scales.values() for special in scale.special):
        kinds.append(e.PremisesIdentified)
    return frozenset(kinds)


def _with_admissions(record: CaseRecord, account: CaseAccount) -> CaseRecord:
    """A citation that would be heard with no appeal needs no hearing if it is paid in full before one (reading).

    A hearing that the town sets after the payment stands.
    """
    held = max((act.index for act in record.of(e.HearingHeld) if act.fact.kind == "hearing"), default=-1)
    unheard = [
        appeal for appeal in record.appeals if appeal.automatic and not appeal.ended and appeal.filed.index > held
    ]
    if not unheard:
        return record
    steps = record.of(e.HearingScheduled, e.HearingContinued)
    last_set = max((act.index for act in steps if act.fact.kind == "hearing"), default=-1)
    allocation, admitted = allocate(record, account, record.last_at), {}
    for appeal in unheard:
        debts = [debt for debt in allocation.paid if debt.act is appeal.filed or debt.kind == "daily"]
        unpaid = allocation.unpaid(HORIZON, "citation", "cost", number=appeal.filed.fact.number)
        payments = [act for act, parts in allocation.parts.items() if any(parts.get(debt) for debt in debts)]
        if payments and payments[-1].index > last_set and unpaid <= 0 and allocation.unpaid(HORIZON, "daily") <= 0:
            admitted[appeal] = replace(appeal, ended=payments[-1])
    return replace(record, appeals=tuple(admitted.get(appeal, appeal) for appeal in record.appeals))


class PartyPosition(Struct, frozen=True, eq=False, dict=True):
    """What one debtor was told and owes. It holds from the record's last fact until the next."""

    record: CaseRecord
    readings: Readings
    violations: Violations
    notices: Sequence[Notice]
    citations: Sequence[Citation]
    cited_periods: Sequence[CitedPeriod]
    account: CaseAccount
    as_found: "PartyPosition | None" = None  # after findings of fact: as if the facts had been recorded that way

    @classmethod
    def of(cls, record: CaseRecord) -> "PartyPosition":
        """Each part is worked out from those before it, and from nothing else."""
        readings = record.readings()
        violations = violations_in(record, readings)
        notices = notices_in(record)
        citations, periods = citations_in(record, violations)
        charges = charges_in(record, readings, notices, citations, periods)
        if record.town.charges_lateness:
            account = with_late_charges(record, violations, citations, charges)
        else:
            account = account_of(record, charges)
        if record.appeals and e.FinePaid in record.by_type:
            record = _with_admissions(record, account)
        return cls(record, readings, violations, notices, citations, periods, account)

    def through(self, last: AnyFact) -> "PartyPosition":
        """As it stood just after one of its facts."""
        return self if last.index >= self.record.acts[-1].index else PartyPosition.of(self.record.through(last))

    def as_things_stood(self, act: AnyFact) -> "PartyPosition":
        """No later appeal, withdrawal or vacating makes an entry, a lien or a default lawful or unlawful."""
        return self.through(next(other for other in reversed(self.record.acts) if act.may_follow(other)))

    @derived
    def allocation(self) -> PaymentAllocation:
        return allocate(self.record, self.account, self.record.last_at)

    @derived
    def arrears(self) -> Arrears:
        return Arrears.of(self.record, self.account)

    @derived
    def fines_paid_until(self) -> Instant:
        return self.allocation.fines_paid_until(self.record.last_at)

    def reaching_back(self) -> Iterator[AnyFact]:
        """The facts that may have changed what was owed before them. Any other only adds to the postings."""
        cited, reported, town = False, set[str](), self.record.town
        capped = bool(self.citations and self.record.pack(self.citations[0].act).fine.cap)
        retroactive = _retroactive_in(town, self.readings.appeal_stays_accrual == "yes", capped)
        for act in self.record.acts:
            fact, kind = act.fact, type(act.fact)
            if cited and (
                kind in retroactive
                or (act.at != act.earliest and not isinstance(fact, e.Cash))  # it counts from the start of its day
                or (type(fact) is e.ReinspectionFailed and not reported.isdisjoint(fact.violations))
                or (type(fact) is e.DecisionEntered and (fact.corrected_at or fact.kind == "court"))
            ):
                yield act
            if kind is e.CitationIssued or (kind is e.CostsBilled and town.charges_lateness):
                cited = True
            elif type(fact) is e.ComplianceReported:
                reported.update(fact.violations)
            elif type(fact) is e.ReinspectionFailed:
                reported.difference_update(fact.violations)


class Parties(Protocol):
    """A case, as a rule that looks across its parties sees it."""

    @property
    def case(self) -> Case: ...

    @property
    def record(self) -> CaseRecord: ...

    @property
    def parties(self) -> Sequence[PartyPosition]: ...
