"""Citations: their service, their withdrawal, and which violations each is the first to cite."""

from collections.abc import Sequence

from msgspec import Struct

from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.case.standing import ON_FINES, Appeal, same_subject
from ms4_es.domain.events import CitationIssued, CitationWithdrawn
from ms4_es.law.enforcement.service_of_process import Served, served
from ms4_es.law.enforcement.violations import Violations, ViolationState, covered
from ms4_es.law.record import CaseRecord

Withdrawal = DatedFact[CitationWithdrawn]


class Citation(Struct, frozen=True, eq=False, gc=False):
    act: DatedFact[CitationIssued]
    number: str
    served: Served
    violations: Sequence[ViolationState]
    withdrawn: Withdrawal | None
    fresh: Sequence[ViolationState]  # those that no earlier citation still covered

    @property
    def subject(self) -> str:
        return f"citation {self.number}"


class CitedPeriod(Struct, frozen=True, eq=False, gc=False):
    """A violation's time under citation. If every citation of it is withdrawn, a new one starts afresh."""

    violation: ViolationState
    first: Citation
    citations: tuple[Citation, ...]
    withdrawn: Withdrawal | None  # the withdrawal that left it with no citation

    def cited_again(self, citation: Citation) -> "CitedPeriod":
        one, other = self.withdrawn, citation.withdrawn
        last = one and other and (other if other.index > one.index else one)
        return CitedPeriod(self.violation, self.first, (*self.citations, citation), last)

    def had_ended(self, day: int) -> bool:
        """A citation issued on the day that the last one is withdrawn replaces it, whichever came first."""
        return self.withdrawn is not None and self.withdrawn.day <= day


def citations_in(record: CaseRecord, violations: Violations) -> tuple[Sequence[Citation], Sequence[CitedPeriod]]:
    withdrawals = {act.fact.number: act for act in record.of(CitationWithdrawn)}
    citations: list[Citation] = []
    periods: list[CitedPeriod] = []
    current: dict[str, int] = {}  # the place of each violation's latest period
    for act in record.of(CitationIssued):
        number, named = act.fact.number, covered(violations, act.fact)
        fresh = [
            violation
            for violation in named
            if violation.id not in current or periods[current[violation.id]].had_ended(act.day)
        ]
        citation = Citation(act, number, served(record, act, "citation"), named, withdrawals.get(number), fresh)
        citations.append(citation)
        for violation in named:
            if violation in fresh:
                current[violation.id] = len(periods)
                periods.append(CitedPeriod(violation, citation, (citation,), citation.withdrawn))
            else:
                periods[current[violation.id]] = periods[current[violation.id]].cited_again(citation)
    return citations, periods


def appeals_of(record: CaseRecord, citation: Citation) -> list[Appeal]:
    """The appeals that contest a citation, withdrawn ones too."""
    return [
        appeal.on(citation.number)
        for appeal in record.appeals
        if appeal.kind in ON_FINES
        and appeal.filed.may_follow(citation.act)
        and same_subject(appeal.filed.fact.number, citation.number)
    ]


def contest_of(record: CaseRecord, citation: Citation) -> Appeal | None:
    return latest_standing(appeals_of(record, citation)) if record.appeals else None


def latest_standing(appeals: Sequence[Appeal]) -> Appeal | None:
    return next((appeal for appeal in reversed(appeals) if not appeal.withdrawn), None)
