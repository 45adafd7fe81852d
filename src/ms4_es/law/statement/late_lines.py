"""The working of late penalties and interest."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.pack.amounts import thousandths
from ms4_es.law.receivables.charges import Charge, InterestSpan, Penalty
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import describe_day
from ms4_es.law.time.runs import PARTS


def penalty_working(record: CaseRecord, charge: Charge, now: Instant) -> Iterator[str]:
    penalties = [penalty for penalty in charge.late if isinstance(penalty, Penalty) and penalty.at <= now]
    for penalty in penalties:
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
    yield from dict.fromkeys(penalty.rule.note for penalty in penalties if penalty.rule.note)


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
        exact = f"{Decimal(f'{parts * 100 // PARTS}e-4'):,.4f}{'...' * bool(parts * 100 % PARTS)}"
        yield (
            f"From {describe_day(span.first)} through {describe_day(span.last)}: {counted(span.days, 'day')} on "
            f"{dollars(span.principal)} at {span.rule.percent}% a year, over 365, is ${exact}"
        ).removesuffix("00") + ("." if not exact.endswith(".") else "")
    yield "A day bears interest on the principal unpaid at its end. The running total is rounded half up (reading)."
    yield from dict.fromkeys(span.rule.note for span in spans if span.rule.note)
