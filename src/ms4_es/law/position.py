"""The fold. A position and the facts that come next give the next position, and nothing is ever changed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Struct

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.zone import Instant
from ms4_es.law.derived import derived
from ms4_es.law.enforcement.citations import Citation, CitedPeriod, citations_in
from ms4_es.law.enforcement.cure import Notice, notices_in
from ms4_es.law.enforcement.violations import Violations, violations_in
from ms4_es.law.ordinance.pack import Readings
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.account import CaseAccount, account_of
from ms4_es.law.receivables.allocation import PaymentAllocation, allocate
from ms4_es.law.receivables.charges import charges_in
from ms4_es.law.receivables.late_charges import with_late_charges
from ms4_es.law.record import CaseRecord

# After a citation, or a bill that can bear late charges, these can change what was owed before their own time.
_RETROACTIVE = (
    *(e.RespondentIdentified, e.PlanSubmitted, e.PlanApproved, e.PlanRejected),
    *(e.AccrualExcused, e.CitationWithdrawn, e.DecisionVacated),
)
_IN_AN_APPEAL = (e.AppealFiled, e.AppealWithdrawn, e.DecisionEntered, e.JudgmentEntered)


@lru_cache(maxsize=64)
def _retroactive_in(town: Town) -> tuple[type[e.Event], ...]:
    """Those that reach back only by what a town's packs provide."""
    packs = [each.pack for each in town.adoptions]
    kinds: list[type[e.Event]] = [*_IN_AN_APPEAL, e.InstallmentsAgreed] if town.charges_lateness else []
    if any(each.daily and each.daily.spares_cited_periods for each in packs):
        kinds.append(e.CitationIssued)
    if any(special.premises for each in packs for scale in each.scales.values() for special in scale.special):
        kinds.append(e.PremisesIdentified)
    return (*kinds,)


class PartyPosition(Struct, frozen=True, eq=False, dict=True):
    """What one debtor was told and owes. It holds from the record's last fact until the next."""

    record: CaseRecord
    readings: Readings
    violations: Violations
    notices: Sequence[Notice]
    citations: Sequence[Citation]
    cited_periods: Sequence[CitedPeriod]
    account: CaseAccount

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
        return cls(record, readings, violations, notices, citations, periods, account)

    def after(self, following: Sequence[AnyFact]) -> "PartyPosition":
        return PartyPosition.of(self.record.after(following))

    def through(self, last: AnyFact) -> "PartyPosition":
        """As it stood just after one of its facts."""
        return self if last.index >= self.record.acts[-1].index else PartyPosition.of(self.record.through(last))

    def as_things_stood(self, act: AnyFact) -> "PartyPosition":
        """No later appeal, withdrawal or vacating makes an entry, a lien or a default lawful or unlawful."""
        return self.through(next(other for other in reversed(self.record.acts) if act.may_follow(other)))

    @derived
    def allocation(self) -> PaymentAllocation:
        return allocate(self.record, self.account, self.record.acts[-1].at if self.record.acts else 0)

    @derived
    def fines_paid_until(self) -> Instant:
        return self.allocation.fines_paid_until(self.record.acts[-1].at)

    def reaching_back(self) -> Iterator[AnyFact]:
        """The facts that may have changed what was owed before them. Any other only adds to the postings."""
        cited, reported = False, set[str]()
        capped = bool(self.citations and self.record.pack(self.citations[0].act).fine.cap)
        retroactive: tuple[type[e.Event], ...]
        retroactive = _RETROACTIVE + (_IN_AN_APPEAL if self.readings.appeal_stays_accrual == "yes" else ())
        retroactive += _retroactive_in(self.record.town)
        opening = (e.CitationIssued, e.CostsBilled) if self.record.town.charges_lateness else (e.CitationIssued,)
        for act in self.record.acts:
            fact = act.fact
            if cited and (
                isinstance(fact, retroactive)
                or (act.at != act.earliest and not isinstance(fact, e.Cash))  # it counts from the start of its day
                or (type(fact) is e.ReinspectionFailed and not reported.isdisjoint(fact.violations))
                or (type(fact) is e.DecisionEntered and (fact.corrected_at or fact.kind == "court"))
                or (type(fact) is e.CitationIssued and capped)
            ):
                yield act
            if type(fact) in opening:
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
