"""The bill for abatement, and its protest (Norwich § 21-150)."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.zone import HORIZON, read_stored
from ms4_es.law.enforcement.citations import latest_standing
from ms4_es.law.enforcement.service_of_process import deadline_from, served
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.ordinance.pack import Basis
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure import steps
from ms4_es.law.procedure.collecting.collection import met_by_payment
from ms4_es.law.procedure.hearings.appeals import Right, exercised, late_appeals
from ms4_es.law.receivables.time_to_pay import protests_of, stayed_through
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import TimePoint, describe_day, period_end


class Bill(Struct, frozen=True, eq=False):
    act: DatedFact[e.CostsBilled]
    protest: DeadlineState | None
    payment: DeadlineState | None
    appeals: Sequence[Appeal]
    contest: Appeal | None
    owner_has_until: TimePoint | None  # the end of the time to protest or pay, once it is known
    rests_on: Basis | None  # of that end, after a protest


def bills_in(record: CaseRecord) -> Iterator[Bill]:
    for act in record.of(e.CostsBilled):
        number, service = act.fact.number, served(record, act, "bill")
        protest = deadline_from(record, "cost_protest", service, f"bill {number}")
        payment = deadline_from(record, "cost_payment", service, f"bill {number}")
        appeals = protests_of(record, act)
        contest = latest_standing(sorted(appeals, key=lambda appeal: appeal.ended.at if appeal.ended else HORIZON))
        ends = [deadline.due for deadline in (protest, payment) if deadline]
        until, basis = None if None in ends else max(filter(None, ends), key=lambda end: end.at, default=None), None
        if contest:
            until, basis = _after_the_decision(record, contest.ended, until)
        yield Bill(act, protest, payment, appeals, contest, until, basis)


def _after_the_decision(
    record: CaseRecord, ended: AnyFact | None, until: TimePoint | None
) -> tuple[TimePoint | None, Basis | None]:
    """Where the pack gives no further time, the stay just ends (reading)."""
    if ended is None:
        return None, None
    if period := record.pack(ended).periods.get("cost_after_decision"):
        return period_end(period, record.point(ended), record.town, "yes"), period.basis
    return until and stayed_through(record, until, ended), "reading"


def _rights(bills: Sequence[Bill]) -> list[Right]:
    return [(bill.protest, bill.appeals) for bill in bills if bill.protest]


def bill_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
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
        if contest.ended and "cost_after_decision" in position.record.pack(contest.ended).periods:
            payment = payment.noting(
                f"After a protest, the time to pay runs again from the decision ({bill.rests_on})."
            )
        payment, contest = replace(payment, due=bill.owner_has_until, rests_on=bill.rests_on, outcome=None), None
    if cover := position.allocation.covers.get(bill.act.fact.number):
        return met_by_payment(payment, cover, contest)
    return payment.settled("stayed", "A protest stays it (reading).", contest.filed) if contest else payment


@case_rule("periods.cost_protest", e.AppealFiled)
def protest_in_time(position: PartyPosition) -> Iterator[Found]:
    """A bill is protested within its period."""
    return late_appeals(position.record, _rights([*bills_in(position.record)]))


@case_rule("periods.cost_hearing", e.HearingScheduled)
def cost_hearing_soon(position: PartyPosition) -> Iterator[Found]:
    """A hearing on costs is not only scheduled within the period, but held within it."""
    for deadline in steps.deadlines(position, position.record.of(e.AppealFiled), ["cost_hearing"]):
        act = deadline.answer
        if act and is_a(act, e.HearingScheduled) and deadline.due and deadline.outcome == "met":
            day = read_stored(act.fact.hearing_at).toordinal()
            if day > deadline.due.day:
                message = (
                    f"The hearing was scheduled in time, but for {describe_day(day)}. "
                    f"The section can also be read to need the hearing itself by {describe_day(deadline.due.day)}."
                )
                yield Found("cost_hearing_distant", message, act, cite=deadline.cite)
