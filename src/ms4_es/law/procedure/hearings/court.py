"""From the notice of an assessment to a judgment (Conn. Gen. Stat. § 7-152c(f) and (g))."""

from collections.abc import Container, Iterator, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.parties import named_in
from ms4_es.domain.case.standing import ON_FINES, Appeal, Decision, assesses, same_subject
from ms4_es.domain.zone import HORIZON, Day
from ms4_es.law.enforcement.citations import latest_standing
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.hearings.appeals import exercised, late_appeals
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, counted_deadline, period_deadline
from ms4_es.law.time.periods import TimePoint, describe_day


class _Assessment(Struct, frozen=True):
    """One hearing's decision, whose first notice starts both periods."""

    first: AnyFact  # the decision, or a step that has none before it
    right: DeadlineState
    filing: DeadlineState | None
    appeals: list[Appeal]
    filed: AnyFact | None
    judgment: AnyFact | None
    vacating: AnyFact | None


def _assessments(record: CaseRecord) -> Iterator[_Assessment]:
    decisions: list[AnyFact] = [act for act in record.of(e.DecisionEntered) if act.fact.kind == "hearing"]
    steps: Sequence[AnyFact] = record.of(e.AssessmentNoticeSent, e.AssessmentFiled, e.JudgmentEntered)
    stray = [act for act in steps[:1] if not decisions or act.index < decisions[0].index]
    earlier: list[_Assessment] = []
    for first in (*stray, *decisions):
        if assessment := _assessment(record, first, decisions, earlier):
            earlier.append(assessment)
            yield assessment


def _assessment(
    record: CaseRecord, first: AnyFact, decisions: Sequence[AnyFact], earlier: Sequence[_Assessment]
) -> _Assessment | None:
    later = [act for act in decisions if act.index > first.index]
    notices = [act for act in record.of(e.AssessmentNoticeSent) if act.index >= first.index]
    notice = next((act for act in notices if not _replaced(record, first, _standing_at(record, later, act))), None)
    if not assesses(first) and (not notice or any(other.right.trigger is notice for other in earlier)):
        return None
    trigger, start = notice or first, record.point(notice) if notice else None
    if (right := period_deadline(record.town, "court_appeal", trigger, start)) is None:
        return None
    right = right.noting("It runs from the first notice of the assessment. A second does not restart it.")
    filing = _filing_period(record, trigger, start)
    if filing and right.due:
        note = f"It may be filed from {describe_day(right.due.day + 1)}, once the time to appeal has ended."
        filing = replace(filing.noting(note), not_before=right.due.day + 1)
    appeals = [appeal for appeal in record.appeals if _is_appealed_by(record, appeal, first, right, later)]
    steps = [act for act in record.of(e.AssessmentFiled, e.JudgmentEntered) if act.index >= first.index]
    if later and (record.vacating_of(first) or not notice):  # otherwise several may be filed as one record
        steps = [act for act in steps if act.index < later[0].index]
    others = [act for act in decisions if act is not first and assesses(act)]
    open_to = [act for act in steps if not _left_out(act, filing, appeals, _standing_at(record, others, act))]
    beside = [
        other
        for other in earlier
        if (other.filed and other.filed.index < first.index) or not _replaced(record, other.first, [first])
    ]
    filed, judgment = _in_court(steps, open_to, filing.not_before if filing else None, beside)
    return _Assessment(first, right, filing, appeals, filed, judgment, record.vacating_of(first))


def only_adds(act: AnyFact) -> bool:
    """Whether it assesses later fines beside an earlier assessment, as a default that names no sum does."""
    return is_a(act, e.DecisionEntered) and act.fact.outcome == "default" and act.fact.amount is None


def _standing_at(record: CaseRecord, decisions: Sequence[AnyFact], act: AnyFact) -> list[AnyFact]:
    """Those that were entered before an act, and had not been vacated."""
    vacated = {vacating.fact.entry for vacating in record.of(e.DecisionVacated) if vacating.index < act.index}
    return [decision for decision in decisions if decision.index < act.index and decision.entry not in vacated]


def _replaced(record: CaseRecord, first: AnyFact, later: Sequence[AnyFact]) -> bool:
    """Whether a later decision takes its place, by fixing the fines of each of its citations anew."""
    if not is_a(first, e.DecisionEntered) or first.entry in record.vacated:
        return bool(later)
    numbers = [act.fact.number for act in record.of(e.CitationIssued) if act.index < first.index]
    return any(
        all(
            same_subject(named_in(act.fact)[1], number) for number in numbers if same_subject(first.fact.number, number)
        )
        for act in later
        if not only_adds(act)
    )


def _is_appealed_by(
    record: CaseRecord, appeal: Appeal, first: AnyFact, right: DeadlineState, later: Sequence[AnyFact]
) -> bool:
    """An appeal is from the latest assessment of what it names, and from any other that can still be appealed."""
    number = appeal.filed.fact.number
    if not (
        appeal.kind == "court" and appeal.filed.may_follow(first) and same_subject(number, named_in(first.fact)[1])
    ):
        return False
    since = [act for act in _standing_at(record, later, appeal.filed) if same_subject(number, named_in(act.fact)[1])]
    lapsed = right.due is not None and record.zone.soonest(appeal.sent_at) > right.due.at
    newer = any(assesses(act) and act.index > right.trigger.index for act in since)
    return not (_replaced(record, first, since) or (lapsed and newer))


def _left_out(
    step: AnyFact, filing: DeadlineState | None, appeals: Sequence[Appeal], others: Sequence[AnyFact]
) -> bool:
    """Where there are other assessments, a filing leaves out one that is under appeal or past its time (reading)."""
    if any(a.filed.index < step.index and not (a.ended and a.ended.index <= step.index) for a in appeals):
        return bool(others)
    if filing and filing.due and step.soonest > filing.due.at:
        return any(other.index > filing.trigger.index for other in others)
    return False


def _in_court(
    steps: Sequence[AnyFact], open_to: Sequence[AnyFact], first_day: Day | None, earlier: Sequence[_Assessment]
) -> tuple[AnyFact | None, AnyFact | None]:
    """An assessment's filing, among `open_to`, and its judgment. A judgment with no filing before it stands for both.

    An earlier assessment's filing takes this one in only from `first_day`. Judgments follow filings in order (reading).
    """
    filed = None
    for act in steps:
        others = [assessment.filed for assessment in earlier if act is assessment.filed or act is assessment.judgment]
        takes_it_in = not others or (others[0] is act and first_day is not None and act.day >= first_day)
        if filed is None and act in open_to and takes_it_in:
            filed = act
        if filed and type(act.fact) is e.JudgmentEntered and (not others or any(other is filed for other in others)):
            return filed, act
    return filed, None


def _one_of_several(record: CaseRecord, decision: AnyFact) -> _Assessment | None:
    assessments = [*_assessments(record)] if len(record.of(e.DecisionEntered)) > 1 else []
    return next((each for each in assessments if each.first is decision), None) if len(assessments) > 1 else None


def judgment_on(record: CaseRecord, decision: AnyFact) -> AnyFact | None:
    judgment = record.first_after(decision, e.JudgmentEntered)
    own = _one_of_several(record, decision) if judgment else None
    return own.judgment if own else judgment


def pending_in_court(record: CaseRecord, decision: AnyFact) -> Appeal | None:
    appeals = [appeal for appeal in record.appeals if appeal.kind == "court" and not appeal.ended]
    if appeals and (own := _one_of_several(record, decision)):
        appeals = [appeal for appeal in appeals if appeal in own.appeals]
    return next((appeal for appeal in appeals if appeal.filed.may_follow(decision)), None)


def decisions_in_force(record: CaseRecord) -> list[Decision]:
    """The decisions on fines, against the respondent, that are neither vacated nor replaced."""
    decisions = [act for act in record.decisions if act.fact.kind in ON_FINES]
    return [
        act
        for place, act in enumerate(decisions, 1)
        if act.fact.outcome != "not_liable" and not _replaced(record, act, decisions[place:])
    ]


def _filing_period(record: CaseRecord, trigger: AnyFact, start: TimePoint | None) -> DeadlineState | None:
    """In Connecticut the last day runs on past a day when the clerk's office is closed (Conn. Gen. Stat. § 51-347c)."""
    pack = record.town.pack_at(start.at if start else trigger.at)
    if (period := pack.periods.get("court_filing")) is None:
        return None
    terms = RULES["court_filing"]
    if (pack.holidays.country, pack.holidays.subdivision) == ("US", "CT"):
        terms = terms._replace(runs_on="at_the_clerks")
    return counted_deadline(record.town, DeadlineState("court_filing", period, trigger, own=terms), period, start)


def filing_missed(record: CaseRecord, decision: AnyFact) -> DeadlineState | None:
    """The time to file a decision's assessment, unless a timely filing or an appeal to the court has answered it."""
    for assessment in _assessments(record) if e.AssessmentNoticeSent in record.by_type else ():
        if assessment.first is decision and assessment.filing and not latest_standing(assessment.appeals):
            return None if assessment.filing.done(assessment.filed).outcome == "met" else assessment.filing
    return None


def court_deadlines(position: PartyPosition, unpaid: Container[int]) -> Iterator[DeadlineState]:
    """`unpaid` has the entries of the decisions whose fines are not all paid."""
    for assessment in _assessments(position.record):
        if assessment.vacating and not assessment.appeals:
            yield assessment.right.settled("moot", "The decision was vacated.", assessment.vacating)
        else:
            yield from exercised(position.record, [(assessment.right, assessment.appeals)])
        if assessment.filing:
            yield _time_to_file(position, assessment, assessment.filing, unpaid)


def _time_to_file(
    position: PartyPosition, assessment: _Assessment, filing: DeadlineState, unpaid: Container[int]
) -> DeadlineState:
    appeal = latest_standing(assessment.appeals)
    if assessment.filed:
        return filing.done(assessment.filed)
    if assessment.vacating:
        return filing.settled("moot", "The decision was vacated.", assessment.vacating)
    if appeal and appeal.ended:
        return filing.settled("moot", "The court has decided the appeal.", appeal.ended)
    if appeal:
        return filing.settled("stayed", "An appeal to the court stays it.", appeal.filed)
    if assesses(assessment.first) and assessment.first.entry not in unpaid and position.fines_paid_until < HORIZON:
        return filing.settled("moot", "No fine that this assessment fixes is unpaid.", None)
    return replace(
        filing.noting("It is needed for as long as any fine is unpaid."), moot_until=position.fines_paid_until
    )


@case_rule("periods.court_appeal", e.AppealFiled)
def court_appeal_in_time(position: PartyPosition) -> Iterator[Found]:
    """An appeal to the court comes within its period."""
    for assessment in _assessments(position.record):
        yield from late_appeals(position.record, [(assessment.right, assessment.appeals)])


@case_rule("periods.court_filing", e.AssessmentFiled, e.JudgmentEntered)
def filed_after_the_time_to_appeal(position: PartyPosition) -> Iterator[Found]:
    """An assessment goes to court only once the respondent can no longer appeal."""
    for assessment in _assessments(position.record):
        filing, filed = assessment.filing, assessment.filed
        if (
            filing
            and filed
            and filing.not_before
            and filed.day < filing.not_before
            and not latest_standing(assessment.appeals)
        ):
            message = f"{position.record.describe(filed)} came while the respondent could still appeal."
            lawful = date.fromordinal(filing.not_before)
            yield Found("filing_premature", message, filed, cite=filing.cite, lawful_from=lawful)


@case_rule("periods.court_filing", e.AssessmentFiled)
def filed_in_time(position: PartyPosition) -> Iterator[Found]:
    """An assessment is filed before its time runs out."""
    for assessment in _assessments(position.record):
        filing, filed = assessment.filing, assessment.filed
        if not (filing and filing.due and filed and type(filed.fact) is e.AssessmentFiled):
            continue
        if filed.soonest > filing.due.at and not latest_standing(assessment.appeals):
            message = (
                f"{position.record.describe(filed)} came after the last day to file, {describe_day(filing.due.day)}."
            )
            yield Found("filing_late", message, filed, [filing.trigger], cite=filing.cite)


@rule("periods.court_filing", e.AssessmentFiled, e.JudgmentEntered)
def filed_after_an_assessment(act: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """A filing or a judgment follows an assessment, and the mailing of its notice."""
    record = position.record
    if "court_filing" not in record.pack(act).periods:
        return
    assessments = [
        decision
        for decision in record.of(e.DecisionEntered)
        if decision.fact.kind in ON_FINES and decision.fact.outcome != "not_liable" and act.may_follow(decision)
        if not ((vacating := record.vacating_of(decision)) and vacating.index < act.index)
    ]
    if not assessments:
        yield Found("filing_without_assessment", f"{record.describe(act)}, and nothing had been assessed.", act)
    elif all(decision.fact.kind != "court" for decision in assessments):
        notice = record.first_after(assessments[0], e.AssessmentNoticeSent)
        if not (notice and act.may_follow(notice)):
            message = f"{record.describe(act)}, and no notice of the assessment had been mailed."
            yield Found("filing_without_assessment", message, act, assessments[:1])
