"""Which violations and appeals are still open after some facts. Recording and the law both ask."""

from collections.abc import Container, Mapping, Sequence

from msgspec import Struct

from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.events import (
    AppealFiled,
    AppealWithdrawn,
    AssessmentFiled,
    CitationIssued,
    CitationWithdrawn,
    CostsBilled,
    DecisionEntered,
    DecisionVacated,
    DemandNoticeSent,
    JudgmentEntered,
    Sighting,
)

ON_FINES = ("hearing", "court")  # the kinds of appeal and decision that concern citations
Decision = DatedFact[DecisionEntered]
_ENDINGS = (DecisionEntered, AppealWithdrawn, JudgmentEntered, CitationWithdrawn)


class Appeal(Struct, frozen=True, eq=False):
    """A matter to be heard. Where a town hears every citation, the citation itself begins one."""

    filed: DatedFact[AppealFiled] | DatedFact[CitationIssued]
    ended: AnyFact | None = None  # a decision that stands, a judgment or a withdrawal
    parts: Mapping[str, AnyFact | None] = {}  # each citation or bill, and what ended it

    @property
    def kind(self) -> str:
        return self.filed.fact.kind if isinstance(self.filed.fact, AppealFiled) else "hearing"

    @property
    def automatic(self) -> bool:
        return type(self.filed.fact) is CitationIssued

    @property
    def sent_at(self) -> str:
        """When it was mailed, or else received."""
        fact = self.filed.fact
        return (fact.mailed_at if isinstance(fact, AppealFiled) else None) or fact.at

    @property
    def withdrawn(self) -> bool:
        """Whether it ended with no ruling."""
        return self.ended is not None and type(self.ended.fact) not in (DecisionEntered, JudgmentEntered)

    def on(self, number: str) -> "Appeal":
        """The appeal as it concerns one citation or bill, which may have been decided before the rest."""
        ended = self.parts.get(number)
        return Appeal(self.filed, ended) if ended else self

    def after(self, act: AnyFact) -> "Appeal":
        """A judgment ends it. A decision or a withdrawal ends it, or the one citation or bill that it names."""
        fact = act.fact
        if self.automatic and isinstance(fact, AppealWithdrawn | CitationWithdrawn):  # only the town can withdraw it
            gone = not self.ended and type(fact) is CitationWithdrawn and fact.number in self.parts
            return Appeal(self.filed, act, self.parts) if gone else self
        if self.ended or not isinstance(fact, DecisionEntered | AppealWithdrawn):
            judged = not self.ended and type(fact) is JudgmentEntered and self.kind in ON_FINES
            return Appeal(self.filed, act, self.parts) if judged else self
        overrides = type(fact) is DecisionEntered and (fact.kind, self.kind) == ("court", "hearing")
        if not ((overrides or fact.kind == self.kind) and same_subject(fact.number, self.filed.fact.number)):
            return self
        if fact.number is None or fact.number not in self.parts:
            return Appeal(self.filed, act, self.parts)
        parts = {**self.parts, fact.number: self.parts[fact.number] or act}
        return Appeal(self.filed, act if all(parts.values()) else None, parts)


def vacated_in(acts: Sequence[AnyFact]) -> frozenset[int]:
    return frozenset(act.fact.entry for act in acts if type(act.fact) is DecisionVacated)


def appeals_in(acts: Sequence[AnyFact], heard: Container[AnyFact] = ()) -> tuple[Appeal, ...]:
    """`heard` has the citations that are heard with no appeal."""
    appeals: list[Appeal] = []
    vacated = vacated_in(acts)
    for act in acts:
        if is_a(act, AppealFiled):
            appeals.append(Appeal(act, parts=dict.fromkeys(_subjects(act, acts))))
        elif is_a(act, CitationIssued) and act in heard:
            appeals.append(Appeal(act, parts={act.fact.number: None}))
        elif type(act.fact) in _ENDINGS and act.entry not in vacated:
            others = _others_protests(act, appeals)
            appeals = [
                appeal if appeal in others or _outlives(appeal, act, acts) else appeal.after(act) for appeal in appeals
            ]
    return tuple(appeals)


def _others_protests(act: AnyFact, appeals: Sequence[Appeal]) -> list[Appeal]:
    """On a joint bill, a withdrawal or a decision that names a party ends no other party's protest (reading)."""
    fact = act.fact
    if not (isinstance(fact, AppealWithdrawn) or (isinstance(fact, DecisionEntered) and fact.party)):
        return []
    pending = [appeal for appeal in appeals if appeal.kind == "abatement_cost" and not appeal.ended]
    others = [appeal for appeal in pending if (appeal.filed.fact.party or RESPONDENT) != (fact.party or RESPONDENT)]
    return others if others != pending else [appeal for appeal in others if appeal.filed.fact.party and fact.party]


def _outlives(appeal: Appeal, act: AnyFact, acts: Sequence[AnyFact]) -> bool:
    """A judgment on one assessment ends no appeal of another, and no request to be heard on other fines (reading)."""
    if type(act.fact) is not JudgmentEntered:
        return False
    earlier, vacated = [other for other in acts if other.index < act.index], vacated_in(acts)
    decided = [other for other in earlier if is_a(other, DecisionEntered) and other.fact.kind in ON_FINES]
    if appeal.kind == "court":
        assessed = [other for other in decided if assesses(other) and other.entry not in vacated]
        return len(assessed) > 1 and any(type(other.fact) is AssessmentFiled for other in earlier)
    if appeal.kind != "hearing" or not decided:
        return False
    numbers = {other.fact.number for other in decided}
    if None not in numbers and not numbers.issuperset(appeal.parts):
        return True
    papers = (other for other in acts if isinstance(other.fact, CitationIssued | DemandNoticeSent))
    return any(decided[0].index < paper.index <= appeal.filed.index for paper in papers)


def assesses(act: AnyFact) -> bool:
    """Whether it is a hearing officer's decision on fines, against the respondent."""
    return is_a(act, DecisionEntered) and act.fact.kind == "hearing" and act.fact.outcome != "not_liable"


def _subjects(filed: DatedFact[AppealFiled], acts: Sequence[AnyFact]) -> list[str]:
    kind = CostsBilled if filed.fact.kind == "abatement_cost" else CitationIssued
    gone = {act.fact.number for act in acts if type(act.fact) is CitationWithdrawn}
    numbers = [act.fact.number for act in acts if isinstance(act.fact, kind) and filed.may_follow(act)]
    return [number for number in numbers if number not in gone and same_subject(filed.fact.number, number)]


def same_subject(one: str | None, other: str | None) -> bool:
    """Whether two facts may concern the same citation or bill. One that names none concerns them all."""
    return one is None or other is None or one == other


def concerned_by(decision: Decision, acts: Sequence[AnyFact]) -> set[str]:
    """The violations before a decision: those of its citation, or all cited, or with no citation all observed."""
    earlier = [act.fact for act in acts if act.index < decision.index]
    citations = [f for f in earlier if type(f) is CitationIssued and same_subject(decision.fact.number, f.number)]
    if citations:
        return {violation for citation in citations for violation in citation.violations}
    return {fact.violation for fact in earlier if isinstance(fact, Sighting) and fact.violation}


def dismissals(acts: Sequence[AnyFact], vacated: Container[int]) -> dict[str, Decision]:
    """Each dismissed violation, with the decision. A court's decision overrides the dismissals before it."""
    dismissed: dict[str, Decision] = {}
    for act in acts:
        if is_a(act, DecisionEntered) and act.fact.kind in ON_FINES and act.entry not in vacated:
            concerned = concerned_by(act, acts)
            now = concerned if act.fact.outcome == "not_liable" else set(act.fact.dismissed)
            if act.fact.kind == "court":
                for violation in concerned - now:
                    dismissed.pop(violation, None)
            for violation in now:
                dismissed.setdefault(violation, act)
    return dismissed
