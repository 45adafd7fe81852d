"""Citations: their service, their withdrawal, and which violations each is the first to cite."""

from collections.abc import Sequence

from msgspec import Struct

from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.case.standing import ON_FINES, Appeal, same_subject
from ms4_es.domain.events import CitationIssued, CitationWithdrawn, DecisionEntered
from ms4_es.law.enforcement.service_of_process import Served, served
from ms4_es.law.enforcement.violations import Violations, ViolationState, covered
from ms4_es.law.ordinance.pack import Scale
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


def raised_ceiling(record: CaseRecord, act: DatedFact[CitationIssued], scale: Scale) -> tuple[int, str]:
    """How many times as high a citation's grounds make a scale's ceiling, and those grounds with their sections."""
    fact, rule = act.fact, record.pack(act).higher_ceiling_on(scale)
    if rule is None:
        return 1, ""
    found = [meaning for name, meaning in rule.grounds.items() if name in (fact.grounds or ())]
    why = [f"the officer found this: {'; '.join(found)} ({rule.law})"] if found else []
    if fact.missed_deadline and rule.missed_deadline:
        why.append(f"an earlier deadline, {fact.missed_deadline}, was missed ({rule.missed_deadline.law})")
    return (rule.times, ", and since ".join(why)) if why else (1, "")


def hearing_of(record: CaseRecord, citation: Citation) -> Appeal | None:
    """Where every citation is heard: the matter that it began by itself."""
    return next((appeal for appeal in record.appeals if appeal.filed is citation.act), None)


def appeals_of(record: CaseRecord, citation: Citation) -> list[Appeal]:
    """The appeals that were filed to contest a citation, withdrawn ones too."""
    return [
        appeal.on(citation.number)
        for appeal in record.appeals
        if appeal.kind in ON_FINES
        and not appeal.automatic
        and appeal.filed.may_follow(citation.act)
        and same_subject(appeal.filed.fact.number, citation.number)
        and (appeal.kind == "hearing" or not _only_others_were_decided(record, citation, appeal))
    ]


def _only_others_were_decided(record: CaseRecord, citation: Citation, appeal: Appeal) -> bool:
    """An appeal to the court is from a decision, so it leaves out a citation that no decision concerned."""
    decided = [act for act in record.of(DecisionEntered) if act.fact.kind in ON_FINES and appeal.filed.may_follow(act)]
    return bool(decided) and not any(
        act.may_follow(citation.act) and same_subject(act.fact.number, citation.number) for act in decided
    )


def contest_of(record: CaseRecord, citation: Citation) -> Appeal | None:
    return latest_standing(appeals_of(record, citation))


def latest_standing(appeals: Sequence[Appeal]) -> Appeal | None:
    return next((appeal for appeal in reversed(appeals) if not appeal.withdrawn), None)
