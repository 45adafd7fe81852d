"""When a citation or a bill falls into arrears, once appeals and agreements are allowed for. All of it is a reading."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.case.standing import Appeal, same_subject
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Day
from ms4_es.law.enforcement.citations import Citation, appeals_of, hearing_of
from ms4_es.law.enforcement.service_of_process import Served, deadline_from, served
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.law.ordinance.pack import Span
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import TimePoint, period_end

Billing = DatedFact[e.CitationIssued] | DatedFact[e.CostsBilled]


class Payable(Struct, frozen=True, eq=False):
    """A citation or a bill."""

    act: Billing
    served: Served
    appeals: Sequence[Appeal]
    withdrawn: AnyFact | None = None
    hearing: Appeal | None = None  # where it is heard with no appeal


def payables_in(record: CaseRecord, citations: Sequence[Citation]) -> Iterator[Payable]:
    for citation in citations:
        yield Payable(
            citation.act,
            citation.served,
            appeals_of(record, citation),
            citation.withdrawn,
            hearing_of(record, citation),
        )
    for bill in record.of(e.CostsBilled):
        yield Payable(bill, served(record, bill, "bill"), protests_of(record, bill))


def protests_of(record: CaseRecord, bill: DatedFact[e.CostsBilled]) -> list[Appeal]:
    number = bill.fact.number
    return [
        appeal.on(number)
        for appeal in record.appeals
        if appeal.kind == "abatement_cost"
        and appeal.filed.may_follow(bill)
        and same_subject(appeal.filed.fact.number, number)
    ]


def last_day_to_pay(record: CaseRecord, payable: Payable, grace: Span | None = None) -> TimePoint | None:
    """The end of the time to pay, or of a longer time from the same start. None while it has no end.

    An appeal made by then stays it. It ends with the appeal's withdrawal, or as the pack says after a decision.
    """
    if payable.hearing:
        return _with_grace(record, _after_its_hearing(record, payable.hearing), grace)
    on_a_bill = payable.served.paper == "bill"
    deadline = deadline_from(record, "cost_payment" if on_a_bill else "payment", payable.served, "")
    end = _with_grace(record, deadline.due if deadline else None, grace)
    decided = -1  # the place of the last decision. On a joint bill, a later protest may be decided first
    for appeal in payable.appeals:
        ended = appeal.ended
        if end is None or record.zone.soonest(appeal.sent_at) > end.at:
            break
        if ended is None:
            return None
        again = record.pack(ended).periods.get("cost_after_decision" if on_a_bill else "payment_after_decision")
        if again and not appeal.withdrawn:
            if ended.index > decided:
                end = _with_grace(record, period_end(again, record.point(ended), record.town, "yes"), grace)
                decided = ended.index
        elif appeal.withdrawn or on_a_bill:
            end = stayed_through(record, end, ended)
        else:
            return None  # the assessment takes the citation's place, and has no time to pay
    return end


def _after_its_hearing(record: CaseRecord, hearing: Appeal) -> TimePoint | None:
    ruling = None if hearing.withdrawn else hearing.ended
    period = record.pack(ruling).periods.get("payment_after_decision") if ruling else None
    return period_end(period, record.point(ruling), record.town, "yes") if ruling and period else None


def _with_grace(record: CaseRecord, due: TimePoint | None, grace: Span | None) -> TimePoint | None:
    if not (due and due.since and grace):
        return due
    longer = period_end(grace, due.since, record.town, "yes")
    return longer and max(due, longer, key=lambda end: end.at)


def stayed_through(record: CaseRecord, end: TimePoint, act: AnyFact) -> TimePoint:
    """A time that an appeal stayed does not end before the day on which the appeal does."""
    if end.day >= act.day:
        return end
    return moved_to(record, end, act.day, f"An appeal stayed it until this (reading): {record.describe(act)}.")


def moved_to(record: CaseRecord, end: TimePoint, day: Day, why: str) -> TimePoint:
    earlier = end.working
    return replace(end, at=record.zone.end_of(day), day=day, timed=False, working=lambda: [*earlier(), why])


def installments_of(fact: e.InstallmentsAgreed, agreed: Cents) -> Iterator[tuple[Day, Cents]]:
    """Each one's day, and all that is due by it: equal whole cents, with the odd ones in the last."""
    first = date.fromisoformat(fact.first_due).toordinal()
    for place in range(1, fact.count + 1):
        yield months_after(first, place - 1), agreed if place == fact.count else agreed // fact.count * place
