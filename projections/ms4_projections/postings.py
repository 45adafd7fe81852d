"""Dated amounts. Daily fines are runs, so the table neither grows with them nor goes stale at midnight."""

from collections.abc import Iterable

from ms4_es.law.assess import Assessment
from ms4_es.law.statement.lines import KINDS
from ms4_es.law.time.runs import fallen_due
from ms4_es.projection import Reader, Row, Table

ACCOUNTS = ("fines", "adjustments", "costs", "paid")


def _rows(assessment: Assessment) -> Iterable[Row]:
    purse = assessment.purse
    latest = {charge.violation: charge for charge in purse.charges if charge.kind == "daily"}
    for charge in purse.charges:
        # Periods charged under a withdrawn citation and again under its replacement are counted once.
        counts = int(charge.kind == "daily" and latest[charge.violation] is charge)
        account = "fines" if charge.is_fine else "costs"
        for run in charge.runs:
            yield account, *run, charge.kind, charge.act.entry, charge.number, charge.violation, counts
    for adjustment in purse.adjustments:
        act = adjustment.act
        if amount := adjustment.amount:
            yield "adjustments", act.at, 1, 1, amount, KINDS[type(act.fact)], act.entry, None, None, 0
    for cash, amount in purse.cash:
        yield "paid", cash.at, 1, 1, amount, KINDS[type(cash.fact)], cash.entry, cash.fact.number, None, 0


POSTINGS = Table(
    "postings",
    {
        "account": str,
        "first": int,
        "step": int,
        "times": int,
        "cents": int,
        "kind": str,
        "entry": int,
        "number": str,
        "violation": str,
        "counts": int,
    },
    _rows,
)


def totals_by_case(reader: Reader) -> dict[str, list[int]]:
    """Each case's fines, adjustments, costs and payments."""
    place, nows = {account: index for index, account in enumerate(ACCOUNTS)}, reader.nows
    totals: dict[str, list[int]] = {}
    for case, town, account, first, step, times, cents, _, _, _, _, _ in reader.rows(POSTINGS):
        if case not in totals:
            totals[case] = [0, 0, 0, 0]
        totals[case][place[account]] += cents * fallen_due(first, step, times, nows[town])
    return totals
