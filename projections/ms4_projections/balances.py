"""What each case owes."""

from collections.abc import Iterable

from ms4_es.law.receivables.account import balance_of
from ms4_es.projection import Projection, Reader, Row
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.postings import ACCOUNTS, POSTINGS, totals_by_case


def _answer(reader: Reader) -> Iterable[Row]:
    totals = totals_by_case(reader)
    for case, town, *_ in cases_opened(reader):
        own = totals.get(case, (0, 0, 0, 0))
        yield case, town, *own, balance_of(own)


PROJECTION = Projection(
    "balances",
    "Balances",
    {"case": "text", "town": "text", **dict.fromkeys((*ACCOUNTS, "balance"), "money")},
    (CASES, POSTINGS),
    _answer,
    totals=(*ACCOUNTS, "balance"),
)
