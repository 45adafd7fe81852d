"""The right to a hearing, its date and its officer (Conn. Gen. Stat. § 7-152c(b) to (e); Norwich § 21-147(b))."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.standing import Appeal, Decision, same_subject
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import normalized, plain, spoken
from ms4_es.domain.zone import read_stored
from ms4_es.law.enforcement.citations import appeals_of
from ms4_es.law.enforcement.service_of_process import deadline_from
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.hearings.appeals import Right, exercised, late_appeals
from ms4_es.law.procedure.hearings.docket import decides_another_matter, pending_appeals
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.periods import describe_day, describe_span, period_end


def hearing_requests(position: PartyPosition) -> Iterator[DeadlineState]:
    return exercised(position.record, [*_rights(position)])


def _rights(position: PartyPosition) -> Iterator[Right]:
    """The time to ask runs from the citation or from the demand notice, as the pack says."""
    record, demands = position.record, position.record.of(e.DemandNoticeSent)
    for citation in position.citations:
        if record.pack(citation.act).hearings.requested_after == "citation":
            right = deadline_from(record, "hearing_request", citation.served, citation.subject)
        elif not (demands and demands[-1].may_follow(citation.act)):
            right = period_deadline(record.town, "hearing_request", citation.act, None, citation.subject)
            right = right and right.noting("It starts on the date of a demand notice. An earlier request counts.")
        else:
            continue
        if right:
            appeals = [appeal for appeal in appeals_of(record, citation) if appeal.kind == "hearing"]
            if citation.withdrawn and not appeals:
                right = right.settled("moot", "The citation was withdrawn.", citation.withdrawn)
            elif right.due is None and not appeals:
                right = replace(right, moot_until=position.fines_paid_until)
            yield right, appeals
    for demand in demands:
        right = period_deadline(record.town, "hearing_request", demand, record.point(demand), "the demand notice")
        if right and record.pack(demand).hearings.requested_after == "demand_notice":
            # A request that was decided or withdrawn before the notice does not answer it.
            requests = [appeal for appeal in record.appeals if appeal.kind == "hearing"]
            yield right, [appeal for appeal in requests if not (appeal.ended and appeal.ended.index < demand.index)]


@case_rule("periods.hearing_request", e.AppealFiled)
def hearing_asked_in_time(position: PartyPosition) -> Iterator[Found]:
    """A hearing is asked for within its period."""
    return late_appeals(position.record, [*_rights(position)])


def hearing_dates(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    notices = [act for act in record.of(e.HearingScheduled) if act.fact.kind == "hearing"]
    for appeal in record.appeals:
        if _counts_from_the_appeal(record, appeal.filed):
            yield from _after_the_appeal(record, appeal)
            continue
        unscheduled = appeal.kind == "hearing" and not (notices and notices[-1].may_follow(appeal.filed))
        if unscheduled and (deadline := period_deadline(record.town, "hearing", appeal.filed, None)):
            yield _held(record, deadline.noting("It starts when the town mails notice of the hearing."), None)
    for notice, following in zip(notices, [*notices[1:], None], strict=False):
        if not _counts_from_the_appeal(record, notice) and (deadline := _window(record, notice)):
            yield _held(record, deadline, following)


def _counts_from_the_appeal(record: CaseRecord, act: AnyFact) -> bool:
    return record.pack(act).hearings.counted_from == "appeal"


def _after_the_appeal(record: CaseRecord, appeal: Appeal) -> Iterator[DeadlineState]:
    """The hearing on a citation or an order is due a set time after the town receives the appeal."""
    deadline = period_deadline(record.town, "hearing", appeal.filed, record.point(appeal.filed))
    if deadline and appeal.kind in ("hearing", "order"):
        yield _held(record, deadline, None, appeal.kind)


def _window(record: CaseRecord, notice: DatedFact[e.HearingScheduled]) -> DeadlineState | None:
    start: AnyFact | None = notice
    if _counts_from_the_appeal(record, notice):
        filed = [
            appeal.filed
            for appeal in record.appeals
            if appeal.kind == notice.fact.kind and notice.may_follow(appeal.filed)
        ]
        start = filed[-1] if filed else None
    deadline = period_deadline(record.town, "hearing", notice, record.point(start) if start else None)
    if deadline is None:
        return None
    deadline = deadline.noting(f"The hearing was set for {spoken(record.zone.read(notice.fact.hearing_at))}.")
    least = record.pack(notice).periods.get("hearing_notice")
    if not (least and (clear := period_end(least, record.point(notice), record.town))):
        return deadline
    first = clear.day + 1
    note = f"{describe_span(least)} must be clear, so the first day is {describe_day(first)} (reading)."
    return replace(deadline.noting(note), not_before=first)


def _held(
    record: CaseRecord, deadline: DeadlineState, renoticed: AnyFact | None, kind: str = "hearing"
) -> DeadlineState:
    since, continued = deadline.trigger, False
    automatic = [appeal for appeal in record.appeals if appeal.automatic and kind == "hearing"]
    withdrawals = set() if automatic else {appeal.ended for appeal in record.appeals if appeal.withdrawn}
    for act in record.of(e.HearingScheduled, e.HearingContinued, e.HearingHeld, e.DecisionEntered, e.AppealWithdrawn):
        fact = act.fact
        if act.index <= since.index or fact.kind != kind or decides_another_matter(record, act):
            continue
        if act is renoticed:
            return deadline.settled("moot", "A later notice of hearing takes its place.", act)
        if isinstance(fact, e.HearingContinued):
            continued, why = True, f"The hearing was continued to {spoken(record.zone.read(fact.hearing_at))}."
            deadline = replace(
                deadline.settled("missed", why), answer=act, stayed_until=record.zone.span(fact.hearing_at)[1] + 1
            )
        elif isinstance(fact, (e.HearingHeld, e.DecisionEntered)):
            return deadline.done(act, since.earliest if continued else None)
        elif act in withdrawals:
            return deadline.settled("moot", "The appeal was withdrawn.", act)
    if last := _last_withdrawal(record):
        return deadline.settled("moot", "Every citation that it contests was withdrawn.", last)
    if automatic and automatic[-1].withdrawn and not any(pending.kind == kind for pending in pending_appeals(record)):
        return deadline.settled("moot", "No citation is left to hear.", automatic[-1].ended)
    return deadline


def _last_withdrawal(record: CaseRecord) -> AnyFact | None:
    """The one that left the undecided appeals with nothing to contest."""
    withdrawals = {act.fact.number: act for act in record.of(e.CitationWithdrawn)}
    pending = [appeal.filed for appeal in record.appeals if appeal.kind == "hearing" and not appeal.ended]
    contested = [
        act.fact.number
        for act in record.of(e.CitationIssued)
        if not pending
        or any(dated.may_follow(act) and same_subject(dated.fact.number, act.fact.number) for dated in pending)
    ]
    if contested and all(number in withdrawals for number in contested):
        return max((withdrawals[number] for number in contested), key=lambda act: act.index)
    return None


@rule("periods.hearing", e.HearingScheduled)
def hearing_within_its_window(notice: DatedFact[e.HearingScheduled], position: PartyPosition) -> Iterator[Found]:
    """A hearing's first date is neither too soon nor too late after its notice."""
    kinds = ("hearing", "order") if _counts_from_the_appeal(position.record, notice) else ("hearing",)
    window = _window(position.record, notice) if notice.fact.kind in kinds else None
    day = read_stored(notice.fact.hearing_at).toordinal()
    if window and window.due and not (window.not_before or day) <= day <= window.due.day:
        earliest = window.not_before or notice.day
        tolerated = day - notice.day == position.record.pack(notice).hearings.tolerated_day
        message = (
            f"The hearing was set for {describe_day(day)}, day {day - notice.day} after its notice. "
            f"The days allowed are {describe_day(earliest)} to {describe_day(window.due.day)}."
            + (" The town's own code counts that day as enough." if tolerated else "")
        )
        lawful = date.fromordinal(earliest) if day < earliest else None
        yield Found(
            "hearing_outside_window", message, notice, level="advice" if tolerated else None, lawful_from=lawful
        )


@rule("sections.hearing_officer", e.HearingHeld)
def officer_independent(held: DatedFact[e.HearingHeld], position: PartyPosition) -> Iterator[Found]:
    """The officer is no police officer, town employee or issuer of citations."""
    record, fact = position.record, held.fact
    issued = [act for act in record.of(e.CitationIssued) if normalized(act.fact.by or "") == normalized(fact.officer)]
    if "hearing_officer" in record.pack(held).sections and (issued or fact.officer_role in ("police", "town_employee")):
        why = "issued a citation in this case" if issued else f"is recorded as {plain(fact.officer_role or '')}"
        yield Found("officer_ineligible", f"The hearing officer, {fact.officer}, {why}.", held, issued)


@rule("sections.decision", e.AppearanceEntered)
def appearance_agrees(entered: DatedFact[e.AppearanceEntered], position: PartyPosition) -> Iterator[Found]:
    """Nobody appears for the respondent at a hearing for which the respondent did not appear."""
    fact = entered.fact
    that_day = [
        held for held in position.record.of(e.HearingHeld) if (held.day, held.fact.kind) == (entered.day, fact.kind)
    ]
    speaks_for = fact.side == "respondent" and fact.capacity in ("party", "counsel", "representative")
    if speaks_for and that_day and not any(held.fact.appeared for held in that_day):
        message = (
            f"{fact.name} appeared for the respondent on {describe_day(entered.day)}, but the hearing's entry says "
            "that the respondent did not appear. Correct whichever is wrong."
        )
        earlier, later = sorted((entered, that_day[-1]), key=lambda act: act.entry)
        yield Found("appearance_contradicted", message, later, [earlier])


@rule("sections.decision", e.DecisionEntered)
def decision_on_an_appeal(decision: Decision, position: PartyPosition) -> Iterator[Found]:
    """A decision, other than a default, answers an undecided appeal of its kind."""
    fact = decision.fact
    before = [
        act
        for act in position.record.acts
        if act.index < decision.index or (is_a(act, e.AppealFiled) and decision.may_follow(act))
    ]
    pending = (
        appeal.kind == fact.kind
        and same_subject(appeal.filed.fact.number, fact.number)
        and not (appeal.ended or appeal.on(fact.number or "").ended)
        for appeal in position.record.appeals_among(before)
    )
    if fact.outcome != "default" and not any(pending):
        message = f"{position.record.describe(decision)}, and no appeal of its kind ({plain(fact.kind)}) was undecided."
        if fact.kind == "hearing" and any(appeal.automatic for appeal in position.record.appeals):
            message = (
                f"{position.record.describe(decision)}, and no citation that it concerns awaited one. "
                "To decide a citation again, vacate the earlier decision first."
            )
        yield Found("decision_without_appeal", message, decision)


@rule("sections.decision", e.DecisionEntered)
def leaves_earlier_assessments(decision: Decision, position: PartyPosition) -> Iterator[Found]:
    """A hearing on a later citation, bill or demand notice takes nothing off what was assessed before it."""
    fact, record = decision.fact, position.record
    if (
        fact.kind == "court"
        or not (fact.amount or fact.outcome == "not_liable")
        or len(record.of(e.DecisionEntered)) < 2
    ):
        return
    then = position.as_things_stood(decision)
    fixed = {made.act: made for made in then.account.adjustments if made.act in then.record.decisions}
    if (new := fixed.pop(decision, None)) is None:
        return
    papers = (e.CostsBilled,) if fact.kind == "abatement_cost" else (e.CitationIssued, e.DemandNoticeSent)
    for old in reversed(fixed.values()):
        since = [act.fact for act in then.record.acts if act.index > old.act.index]
        if set(old.scope) <= set(new.scope) and any(isinstance(later, (*papers, e.JudgmentEntered)) for later in since):
            waived = sum(cents(later.amount) for later in since if isinstance(later, e.FineWaived))
            if (lost := old.fixed_at - waived - new.fixed_at) > 0:
                message = (
                    f"{record.describe(decision)} takes {dollars(lost)} off what entry {old.act.entry} had assessed, "
                    "which was not before this hearing. Name the later citation or bill, or give an amount that "
                    "includes the earlier one. To reopen that one, vacate it first."
                )
                yield Found("decision_undoes_assessment", message, decision, [old.act], amount=lost)
            return


@rule("periods.hearing", e.HearingHeld, e.DecisionEntered)
def not_before_its_time(act: DatedFact[e.HearingHeld | e.DecisionEntered], position: PartyPosition) -> Iterator[Found]:
    """A hearing is not opened or decided before its time, unless the appeal was withdrawn or the respondent agreed."""
    record, notice = position.record, None
    if decides_another_matter(record, act):
        return
    for step in record.of(e.HearingScheduled, e.HearingContinued, e.HearingHeld, e.AppealWithdrawn):
        if step.index < act.index and step.fact.kind == act.fact.kind:
            if isinstance(step.fact, (e.HearingScheduled, e.HearingContinued)):
                notice, set_for = step, step.fact.hearing_at
            elif isinstance(step.fact, e.AppealWithdrawn):
                notice = notice if _is_still_contested(record, step, act) else None
            elif isinstance(step.fact, e.HearingHeld) and step.fact.respondent_agreed:
                notice = None
    if notice and not act.fact.respondent_agreed and act.latest < record.zone.span(set_for)[0]:
        noticed = record.zone.read(set_for)
        message = (
            f"{record.describe(act)} came before the time set for the hearing, {spoken(noticed)}. "
            "If the respondent agreed to that, say so in the entry."
        )
        yield Found("decision_before_hearing", message, act, [notice], lawful_from=noticed)


def _is_still_contested(
    record: CaseRecord, withdrawal: AnyFact, act: DatedFact[e.HearingHeld | e.DecisionEntered]
) -> bool:
    """Whether a withdrawal left an appeal of what a later hearing or decision is about."""
    number = act.fact.number if isinstance(act.fact, e.DecisionEntered) else None
    appeals = record.appeals_among([earlier for earlier in record.acts if earlier.index <= withdrawal.index])
    return any(
        appeal.kind == act.fact.kind and same_subject(number, appeal.filed.fact.number)
        for appeal in appeals
        if not appeal.on(number or "").ended
    )
