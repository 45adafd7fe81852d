"""A case's findings at a time: those that its procedures met on the way, and those that no amount or date needs."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.acts import AnyAct
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Assessment, Docket
from ms4_es.law.matter import typed
from ms4_es.law.ordinance.rules import RULES, is_duty
from ms4_es.law.procedure.abatement import check_entry
from ms4_es.law.procedure.citing import check_citations
from ms4_es.law.procedure.collection import check_late_checks
from ms4_es.law.procedure.default_judgment import check_default
from ms4_es.law.procedure.liens import check_lien
from ms4_es.law.procedure.violations import is_only_reported
from ms4_es.law.receivables.account import balance_of
from ms4_es.law.statement.model import Finding

_NEEDS_OPEN_CASE = (e.Opening, e.NoticeServed, e.CitationIssued)


def findings_at(docket: Docket, assessment: Assessment, now: Instant) -> dict[tuple[str, int, str], Finding]:
    """Each finding under its code, the entry at fault and what it is about, in the order of the acts."""
    matter = assessment.matter
    check_citations(matter, assessment.cures, assessment.spells)
    check_late_checks(matter, assessment.purse)
    _judge_as_things_stood(docket, assessment)
    if e.CaseClosed in matter.by_type:
        _check_closing(docket, assessment)
    balance = balance_of(assessment.purse.totals(now))
    if balance < 0:
        acts: Sequence[AnyAct] = matter.of(e.FinePaid)
        acts = acts or [each.act for each in assessment.purse.adjustments]
        message = f"The case has a credit of {dollars(-balance)}, which is the respondent's to have back."
        matter.find("overpaid", matter.pack(acts[-1]).unsettled, message, *reversed(acts), amount=-balance)
    order = {act.entry: act.index for act in matter.acts}
    return dict(sorted(matter.findings.items(), key=lambda item: order[item[0][1]]))


def _judge_as_things_stood(docket: Docket, assessment: Assessment) -> None:
    """No later appeal, withdrawal or vacating makes an entry, a lien or a default lawful or unlawful."""
    matter = assessment.matter
    defaults = [
        act for act in matter.of(e.DecisionEntered) if (act.fact.outcome, act.fact.kind) == ("default", "hearing")
    ]
    acts: list[AnyAct] = [*matter.of(e.PremisesEntered, e.AbatementCompleted, e.LienRecorded), *defaults]
    for act in acts:
        count = 1 + max(other.index for other in matter.acts if act.may_follow(other))
        then = assessment if count == len(matter.acts) else docket.of_first(count)
        before = set(then.matter.findings)
        if lien := typed(act, e.LienRecorded):
            check_lien(then.matter, then.bills, then.purse, lien)
        elif default := typed(act, e.DecisionEntered):
            check_default(then.matter, then.purse, default)
        elif entry := typed(act, e.Abating):
            check_entry(then.matter, then.citations, entry)
        matter.findings |= {key: each for key, each in then.matter.findings.items() if key not in before}


def _check_closing(docket: Docket, assessment: Assessment) -> None:
    matter, closed = assessment.matter, None
    for act in matter.acts:
        if type(act.fact) is e.CaseClosed:
            closed = act
            then = assessment if act is matter.acts[-1] else docket.of_first(act.index + 1)
            if left := [*outstanding(then, act.at)]:
                message = f"The case was closed with this outstanding: {listed(left)}."
                matter.find("closed_with_outstanding", matter.pack(act).unsettled, message, act)
        elif type(act.fact) is e.CaseReopened:
            closed = None
        elif closed and isinstance(act.fact, _NEEDS_OPEN_CASE):
            message = f"{matter.told(act)} came after the case was closed. Reopen it first, or open a new case."
            matter.find("case_closed", matter.pack(act).unsettled, message, act, closed)


def outstanding(assessment: Assessment, now: Instant) -> Iterator[str]:
    """What keeps a case from being finished: money, a violation, an appeal or a duty."""
    if balance := balance_of(assessment.purse.totals(now)):
        yield f"{dollars(balance)} owed" if balance > 0 else f"a credit of {dollars(-balance)}"
    if names := [
        offence.id
        for offence in assessment.offences.values()
        if (offence.corrected is None or is_only_reported(offence))
        and not offence.dismissed_by
        and (offence.citations or not offence.exempt)
    ]:
        yield f"{violations_named(names)} not confirmed as corrected"
    if any(appeal.ended is None for appeal in assessment.matter.appeals):
        yield "an undecided appeal"
    duties = (
        term.rule
        for term in assessment.matter.terms
        if is_duty(term.rule) and term.status(now) in ("open", "missed", "stayed")
    )
    for rule in dict.fromkeys(duties):
        yield f"the {RULES[rule].owed_by}'s duty to {RULES[rule].title.lower()}"
