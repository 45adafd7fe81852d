"""A case's findings at a time: those of its procedures, and those that depend on the whole case."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.acts import AnyAct
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Assessment, Docket
from ms4_es.law.money import balance_of
from ms4_es.law.rules import RULES, is_duty
from ms4_es.law.statement import Finding
from ms4_es.law.violations import is_only_reported

_NEEDS_OPEN_CASE = (e.Opening, e.NoticeServed, e.CitationIssued)


def findings_at(docket: Docket, assessment: Assessment, now: Instant) -> dict[tuple[str, int, str], Finding]:
    """Each finding under its code, the entry at fault and what it is about, in the order of the acts."""
    matter = assessment.matter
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
