"""A case's balance over time: at each point, what a statement as of that moment says."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from ms4_es.application.session import LedgerSession
from ms4_es.domain.money import decimal
from ms4_es.domain.zone import Instant
from ms4_es.law.assess import Assessment, Docket
from ms4_es.law.receivables.account import balance_of
from ms4_es.law.statement.model import Statement

MOST_STEPS = 200  # of a longer run of daily fines, only so many evenly spaced steps are given


def balance_history(session: LedgerSession, statement: Statement) -> list[tuple[datetime, Decimal]]:
    """From the case's first fact to the statement's own time. Each balance holds until the next point."""
    with session.database.reading():
        case, town, _ = session.case(statement.case, statement.known_at)
    now = town.zone.through(statement.as_of)
    balances: dict[Instant, int] = {}
    for since, until, assessment in Docket(case, town).epochs():
        if since > now:
            break
        last = min(now, until - 1)
        changes = {-(-each // 1000) * 1000 for each in (since, *_steps(assessment, since, last))}  # up to whole seconds
        for instant in sorted(each for each in {*changes, now} if each <= last):
            balances[instant] = balance_of(assessment.purse.totals(instant))
    return [(town.zone.local(instant), decimal(balance)) for instant, balance in balances.items()]


def _steps(assessment: Assessment, first: Instant, last: Instant) -> Iterator[Instant]:
    for charge in assessment.purse.charges:
        for run in charge.runs:
            instants = range(run.first, run.first + run.step * run.times, run.step)
            within = instants[bisect_left(instants, first) : bisect_right(instants, last)]
            yield from within[:: len(within) // MOST_STEPS + 1]
