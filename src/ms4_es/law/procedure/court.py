"""From the notice of an assessment to a judgment."""

from datetime import date

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import (
    AssessmentFiled,
    AssessmentNoticeSent,
    DecisionEntered,
    DecisionVacated,
    Event,
    JudgmentEntered,
)
from ms4_es.law.matter import Matter, typed
from ms4_es.law.procedure.hearing import use_rights
from ms4_es.law.receivables.account import Purse
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import day_told


def add_court_terms(matter: Matter, purse: Purse) -> None:
    """Each hearing's decision is one assessment, whose first notice starts both periods."""
    rounds: list[list[AnyAct]] = [[]]
    steps: tuple[type[Event], ...] = (DecisionEntered, AssessmentNoticeSent, AssessmentFiled, JudgmentEntered)
    for act in matter.of(*steps):
        if type(act.fact) is DecisionEntered and act.fact.kind == "hearing":
            rounds.append([])
        rounds[-1].append(act)
    for position, acts in enumerate(rounds):
        following = rounds[position + 1][0] if position + 1 < len(rounds) else None
        if acts:
            _add_round(matter, purse, acts, following)


def _add_round(matter: Matter, purse: Purse, acts: list[AnyAct], following: AnyAct | None) -> None:
    decision = typed(acts[0], DecisionEntered)
    notice = next((act for act in acts if type(act.fact) is AssessmentNoticeSent), None)
    assessed = decision and decision.fact.kind == "hearing" and decision.fact.outcome != "not_liable"
    trigger = notice or (decision if assessed else None)
    if trigger is None:
        return
    start = matter.mark(notice) if notice else None
    right, filing = matter.period("court_appeal", trigger, start), matter.period("court_filing", trigger, start)
    if right is None:
        return
    right.notes.append("It runs from the first notice of the assessment. A second does not restart it.")
    appeals = [
        appeal
        for appeal in matter.appeals
        if appeal.filed.fact.kind == "court"
        and appeal.filed.may_follow(acts[0])
        and (following is None or appeal.filed.index < following.index)
    ]
    use_rights(matter, [(right, appeals)])
    vacating = next((act for act in matter.of(DecisionVacated) if decision and act.fact.entry == decision.entry), None)
    if vacating and not appeals:
        right.settle("moot", "The decision was vacated.", vacating)
    if filing is None:
        return
    if right.due:
        first = filing.not_before = right.due.day + 1
        filing.notes.append(lambda: [f"It may be filed from {day_told(first)}, once the time to appeal has ended."])
    filed = next((act for act in acts if type(act.fact) in (AssessmentFiled, JudgmentEntered)), None)
    standing = [appeal for appeal in appeals if not appeal.withdrawn]
    if filed:
        filing.done(filed)
        if not standing:
            _check_filing(matter, filing, filed)
    elif vacating:
        filing.settle("moot", "The decision was vacated.", vacating)
    elif standing and standing[-1].ended:
        filing.settle("moot", "The court has decided the appeal.", standing[-1].ended)
    elif standing:
        filing.settle("stayed", "An appeal to the court stays it.", standing[-1].filed)
    else:
        filing.moot_until = purse.fines_paid_until()
        filing.notes.append("It is needed for as long as any fine is unpaid.")


def _check_filing(matter: Matter, filing: Term, filed: AnyAct) -> None:
    if filing.not_before and filed.day < filing.not_before:
        message = f"{matter.told(filed)} came while the respondent could still appeal."
        matter.find("filing_premature", filing.cite, message, filed, lawful_from=date.fromordinal(filing.not_before))
