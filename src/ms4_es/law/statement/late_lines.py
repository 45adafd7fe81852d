"""The working of late penalties and interest."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.pack.amounts import thousandths
from ms4_es.law.receivables.charges import Charge, InterestSpan, Penalty
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import day_told
from ms4_es.law.time.runs import PARTS


def penalty_working(record: CaseRecord, charge: Charge, now: Instant) -> Iterator[str]:
    penalties = [each for each in charge.late if isinstance(each, Penalty) and each.at <= now]
    for each in penalties:
        rule, unpaid = each.rule, dollars(each.unpaid)
        if each.returned:
            yield f"{record.told(each.returned)}. So {unpaid} had not been paid in time after all (reading)."
        else:
            yield from each.due.working()
            yield f"When that time ended, {unpaid} was unpaid."
        size = (
            f"A flat {dollars(cents(rule.amount))}"
            if rule.amount
            else f"{rule.percent}% of that, {dollars(each.amount)},"
        )
        yield f"{size} is charged on {day_told(record.zone.day_of(each.at))} ({rule.law})."
    yield from dict.fromkeys(each.rule.note for each in penalties if each.rule.note)


def days_of_interest(record: CaseRecord, charge: Charge, now: Instant) -> Sequence[InterestSpan]:
    """Those that had ended by then."""
    last = record.zone.day_of(now + 1) - 1
    spans = [each for each in charge.late if isinstance(each, InterestSpan) and each.first <= last]
    return [each._replace(last=min(each.last, last)) for each in spans]


def interest_working(record: CaseRecord, charge: Charge, now: Instant) -> Iterator[str]:
    spans = days_of_interest(record, charge, now)
    yield from spans[0].due.working() if spans else ()
    for each in spans:
        parts = each.principal * thousandths(each.rule.percent) * each.days
        exact = f"{Decimal(f'{parts * 100 // PARTS}e-4'):,.4f}{'...' * bool(parts * 100 % PARTS)}"
        yield (
            f"From {day_told(each.first)} through {day_told(each.last)}: {counted(each.days, 'day')} on "
            f"{dollars(each.principal)} at {each.rule.percent}% a year, over 365, is ${exact}"
        ).removesuffix("00") + "." * (not exact.endswith("."))
    yield "A day bears interest on the principal unpaid at its end. The running total is rounded half up (reading)."
    yield from dict.fromkeys(each.rule.note for each in spans if each.rule.note)
