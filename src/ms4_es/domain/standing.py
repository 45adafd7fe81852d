"""Which violations and appeals are still open after some acts. Recording and the law both ask."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import cast

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import (
    AbatementCompleted,
    AppealFiled,
    AppealWithdrawn,
    CitationIssued,
    CitationWithdrawn,
    CostsBilled,
    DecisionEntered,
    DecisionVacated,
    JudgmentEntered,
    ReinspectionPassed,
    Sighting,
)

ON_FINES = ("hearing", "court")  # the kinds of appeal and decision that concern citations


@dataclass(slots=True, eq=False)
class Appeal:
    filed: Act[AppealFiled]
    ended: AnyAct | None = None  # a decision that stands, a judgment or a withdrawal
    parts: dict[str, AnyAct | None] = field(default_factory=dict)  # each citation or bill, and what ended it

    @property
    def withdrawn(self) -> bool:
        return self.ended is not None and type(self.ended.fact) is AppealWithdrawn

    def on(self, number: str) -> "Appeal":
        """The appeal as it concerns one citation or bill, which may have been decided before the rest."""
        ended = self.parts.get(number)
        return Appeal(self.filed, ended) if ended else self

    def end(self, act: AnyAct) -> None:
        number = act.fact.__dict__.get("number")
        if number in self.parts:
            self.parts[number] = self.parts[number] or act
        if number not in self.parts or all(self.parts.values()):
            self.ended = act


def vacated_in(acts: Sequence[AnyAct]) -> set[int]:
    return {act.fact.entry for act in acts if type(act.fact) is DecisionVacated}


def appeals_in(acts: Sequence[AnyAct]) -> list[Appeal]:
    appeals: list[Appeal] = []
    vacated = vacated_in(acts)
    for act in acts:
        fact = act.fact
        if type(fact) is AppealFiled:
            appeals.append(Appeal(cast(Act[AppealFiled], act), parts=dict.fromkeys(_subjects(act, fact, acts))))
        elif appeals and act.entry not in vacated:
            for appeal in appeals:
                if appeal.ended is None and _ends(act, appeal.filed.fact):
                    appeal.end(act)
    return appeals


def _subjects(filed: AnyAct, appeal: AppealFiled, acts: Sequence[AnyAct]) -> list[str]:
    kind = CostsBilled if appeal.kind == "abatement_cost" else CitationIssued
    gone = {act.fact.number for act in acts if type(act.fact) is CitationWithdrawn}
    numbers = [act.fact.__dict__["number"] for act in acts if type(act.fact) is kind and filed.may_follow(act)]
    return [number for number in numbers if number not in gone and same_subject(appeal.number, number)]


def _ends(act: AnyAct, appeal: AppealFiled) -> bool:
    fact = act.fact
    if type(fact) is JudgmentEntered:
        return appeal.kind in ON_FINES
    if type(fact) is not DecisionEntered and type(fact) is not AppealWithdrawn:
        return False
    overrides = type(fact) is DecisionEntered and (fact.kind, appeal.kind) == ("court", "hearing")
    return (overrides or fact.kind == appeal.kind) and same_subject(fact.number, appeal.number)


def same_subject(one: str | None, other: str | None) -> bool:
    """Whether two facts may concern the same citation or bill. One that names none concerns them all."""
    return one is None or other is None or one == other


def concerned_by(decision: Act[DecisionEntered], acts: Sequence[AnyAct]) -> set[str]:
    """The violations before a decision: those of its citation, or all cited, or with no citation all observed."""
    earlier = [act.fact for act in acts[: decision.index]]
    citations = [f for f in earlier if type(f) is CitationIssued and same_subject(decision.fact.number, f.number)]
    if citations:
        return {violation for citation in citations for violation in citation.violations}
    return {fact.violation for fact in earlier if isinstance(fact, Sighting) and fact.violation}


def dismissals(acts: Sequence[AnyAct], vacated: Container[int]) -> dict[str, Act[DecisionEntered]]:
    """Each dismissed violation, with the decision. A court's decision overrides the dismissals before it."""
    dismissed: dict[str, Act[DecisionEntered]] = {}
    for act in acts:
        fact = act.fact
        if type(fact) is DecisionEntered and fact.kind in ON_FINES and act.entry not in vacated:
            decision = cast(Act[DecisionEntered], act)
            concerned = concerned_by(decision, acts)
            now = concerned if fact.outcome == "not_liable" else set(fact.dismissed)
            if fact.kind == "court":
                for violation in concerned - now:
                    dismissed.pop(violation, None)
            for violation in now:
                dismissed.setdefault(violation, decision)
    return dismissed


def open_violations(acts: Sequence[AnyAct]) -> dict[str, Sighting]:
    """Those observed, and not yet passed, abated or dismissed, each with its first sighting."""
    seen: dict[str, Sighting] = {}
    ended: set[str] = set()
    decided = False
    for act in acts:
        fact = act.fact
        if isinstance(fact, Sighting):
            seen.setdefault(fact.violation or "", fact)
        elif type(fact) is ReinspectionPassed or type(fact) is AbatementCompleted:
            ended.update(fact.violations)
        elif type(fact) is DecisionEntered:
            decided = True
    if decided:
        ended.update(dismissals(acts, vacated_in(acts)))
    return {name: sighting for name, sighting in seen.items() if name not in ended}
