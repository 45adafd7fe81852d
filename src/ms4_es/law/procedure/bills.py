"""The bill for abatement, and its protest (Norwich § 21-150)."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.standing import Appeal, same_subject
from ms4_es.domain.zone import read_stored
from ms4_es.law.enforcement.citations import latest_standing
from ms4_es.law.enforcement.service_of_process import deadline_from, served
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.appeals import Right, exercised, late_appeals
from ms4_es.law.procedure.collection import met_by_payment
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.periods import TimePoint, day_told, period_end


class Bill(Struct, frozen=True, eq=False):
    act: DatedFact[e.CostsBilled]
    protest: DeadlineState | None
    payment: DeadlineState | None
    appeals: Sequence[Appeal]
    contest: Appeal | None
    owner_has_until: TimePoint | None  # the end of the time to protest or pay, once it is known


def bills_in(record: CaseRecord) -> Iterator[Bill]:
    for act in record.of(e.CostsBilled):
        number, service = act.fact.number, served(record, act, "bill")
        protest = deadline_from(record, "cost_protest", service, f"bill {number}")
        payment = deadline_from(record, "cost_payment", service, f"bill {number}")
        appeals = [
            each.on(number)
            for each in record.appeals
            if each.kind == "abatement_cost"
            and each.filed.may_follow(act)
            and same_subject(each.filed.fact.number, number)
        ]
        contest, ends = latest_standing(appeals), [each.due for each in (protest, payment) if each]
        if contest:
            until = _after_the_decision(record, contest.ended)
        else:
            until = None if None in ends else max(filter(None, ends), key=lambda end: end.at, default=None)
        yield Bill(act, protest, payment, appeals, contest, until)


def _after_the_decision(record: CaseRecord, ended: AnyFact | None) -> TimePoint | None:
    period = record.pack(ended).periods.get("cost_after_decision") if ended else None
    return period_end(period, record.point(ended), record.town, "yes") if ended and period else None


def _rights(bills: Sequence[Bill]) -> list[Right]:
    return [(bill.protest, bill.appeals) for bill in bills if bill.protest]


def bill_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for work in record.of(e.AbatementCompleted):
        if deadline := period_deadline(record.town, "cost_notice", work, record.point(work)):
            yield deadline.done(record.first_after(work, e.CostsBilled))
    bills = [*bills_in(record)]
    protests = exercised(record, _rights(bills))
    for bill in bills:
        if bill.protest:
            yield next(protests)
        if bill.payment:
            yield _time_to_pay(position, bill, bill.payment)


def _time_to_pay(position: PartyPosition, bill: Bill, payment: DeadlineState) -> DeadlineState:
    contest = bill.contest
    if contest and bill.owner_has_until:
        payment = payment.noting("After a protest, the time to pay runs again from the decision (assumed).")
        payment, contest = replace(payment, due=bill.owner_has_until, rests_on="assumed", outcome=None), None
    if cover := position.allocation.covers.get(bill.act.fact.number):
        return met_by_payment(payment, cover, contest)
    return payment.settled("stayed", "A protest stays it (reading).", contest.filed) if contest else payment


def cost_hearings(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for protest in [each for each in record.appeals if each.kind == "abatement_cost"]:
        if deadline := period_deadline(record.town, "cost_hearing", protest.filed, record.point(protest.filed)):
            steps = record.of(e.HearingScheduled, e.HearingHeld, e.DecisionEntered)
            step = next(
                (act for act in steps if act.fact.kind == "abatement_cost" and act.may_follow(protest.filed)), None
            )
            moot = protest.withdrawn and not step
            yield deadline.settled("moot", "The protest was withdrawn.", protest.ended) if moot else deadline.done(step)


@case_rule("periods.cost_protest", e.AppealFiled)
def protest_in_time(position: PartyPosition) -> Iterator[Found]:
    """A bill is protested within its period."""
    return late_appeals(position.record, _rights([*bills_in(position.record)]))


@case_rule("periods.cost_hearing", e.HearingScheduled)
def cost_hearing_soon(position: PartyPosition) -> Iterator[Found]:
    """A hearing on costs is not only scheduled within the period, but held within it."""
    for each in cost_hearings(position):
        act = each.answer
        if act and is_a(act, e.HearingScheduled) and each.due and each.outcome == "met":
            day = read_stored(act.fact.hearing_at).toordinal()
            if day > each.due.day:
                message = (
                    f"The hearing was scheduled in time, but for {day_told(day)}. "
                    f"The section can also be read to need the hearing itself by {day_told(each.due.day)}."
                )
                yield Found("cost_hearing_distant", message, act, cite=each.cite)
