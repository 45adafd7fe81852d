"""The working of late penalties and interest."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.pack.amounts import thousandths
from ms4_es.law.ordinance.phrases import describe_recurrence
from ms4_es.law.receivables.charges import Charge, InterestSpan, Penalty
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import describe_day
from ms4_es.law.time.runs import PARTS


def penalty_working(record: CaseRecord, charge: Charge, now: Instant) -> Iterator[str]:
    every = [one for penalty in charge.late if isinstance(penalty, Penalty) for one in _one_by_one(penalty, now)]
    penalties = [penalty for penalty in every if penalty.at <= now]
    for penalty in [penalty for penalty in penalties if not penalty.rule.every_months]:
        rule, unpaid = penalty.rule, dollars(penalty.unpaid)
        if penalty.returned:
            yield f"{record.describe(penalty.returned)}. So {unpaid} had not been paid in time after all (reading)."
        else:
            yield from penalty.due.working()
            yield f"When that time ended, {unpaid} was unpaid."
        size = (
            f"A flat {dollars(cents(rule.amount))}"
            if rule.amount
            else f"{rule.percent}% of that, {dollars(penalty.amount)},"
        )
        yield f"{size} is charged on {describe_day(record.zone.day_of(penalty.at))} ({rule.law})."
    for rule in dict.fromkeys(penalty.rule for penalty in penalties if penalty.rule.every_months):
        yield from _recurring(record, [penalty for penalty in every if penalty.rule == rule], now)
    yield from dict.fromkeys(penalty.rule.note for penalty in penalties if penalty.rule.note)


def _one_by_one(penalty: Penalty, now: Instant) -> Iterator[Penalty]:
    """Each time that it has fallen by then, and the next."""
    times = (penalty.at, *penalty.again)
    for turn, at in enumerate(times[: bisect_right(times, now) + 1], penalty.turn):
        yield penalty._replace(at=at, turn=turn, again=())


def _recurring(record: CaseRecord, penalties: Sequence[Penalty], now: Instant) -> Iterator[str]:
    """One rule's, with those that are still to come. Months that are alike share a line."""
    rule, charged = penalties[0].rule, [penalty for penalty in penalties if penalty.at <= now]

    def day(penalty: Penalty) -> str:
        return describe_day(record.zone.day_of(penalty.at))

    yield from penalties[0].due.working()
    size = f"A flat {dollars(cents(rule.amount))}" if rule.amount else f"{rule.percent}% of what is unpaid"
    yield f"{size} is charged on the next day, and again {describe_recurrence(rule)} ({rule.law})."
    for (returned, unpaid, amount), group in groupby(
        charged, lambda month: (month.returned, month.unpaid, month.amount)
    ):
        alike = [*group]
        times = f"{len(alike):,} times {dollars(amount)} is {dollars(len(alike) * amount)}"
        cost = times if alike[1:] else dollars(amount)
        if returned:
            yield f"{record.describe(returned)}. So {dollars(unpaid)} had not been paid after all (reading): {cost}."
        else:
            when = f"From {day(alike[0])} through {day(alike[-1])}" if alike[1:] else f"On {day(alike[0])}"
            yield f"{when}, with {dollars(unpaid)} unpaid: {cost}."
    if coming := penalties[len(charged) :]:
        yield f"If nothing more is paid, {dollars(coming[0].amount)} is added on {day(coming[0])}."
    elif charged[-1].turn + 1 == rule.most_times or sum(month.amount for month in charged) == cents(
        rule.most_in_all or "0"
    ):
        yield "The limit is reached, so no more is added."


def days_of_interest(record: CaseRecord, charge: Charge, now: Instant) -> Sequence[InterestSpan]:
    """Those that had ended by then."""
    last = record.zone.day_of(now + 1) - 1
    spans = [span for span in charge.late if isinstance(span, InterestSpan) and span.first <= last]
    return [span._replace(last=min(span.last, last)) for span in spans]


def interest_working(record: CaseRecord, charge: Charge, now: Instant) -> Iterator[str]:
    spans = days_of_interest(record, charge, now)
    yield from spans[0].due.working() if spans else ()
    for span in spans:
        parts = span.principal * thousandths(span.rule.percent) * span.days
        exact = f"{Decimal(f'{parts * 100 // PARTS}e-4'):,.4f}{'...' if parts * 100 % PARTS else ''}"
        yield (
            f"From {describe_day(span.first)} through {describe_day(span.last)}: {counted(span.days, 'day')} on "
            f"{dollars(span.principal)} at {span.rule.percent}% a year, over 365, is ${exact}"
        ).removesuffix("00") + ("." if not exact.endswith(".") else "")
    yield "A day bears interest on the principal unpaid at its end. The running total is rounded half up (reading)."
    yield from dict.fromkeys(span.rule.note for span in spans if span.rule.note)
