"""What each case owes."""

from collections.abc import Iterable

from ms4_es.law.receivables.postings import Totals
from ms4_es.reports.projection import EXTENTS, Projection, Reader, Row
from ms4_projections.postings import ACCOUNTS, POSTINGS, totals_by_case


def _answer(reader: Reader) -> Iterable[Row]:
    totals = totals_by_case(reader)
    for case, town, *_ in sorted(row for row in reader.rows(EXTENTS) if reader.question.wants(row[2])):
        own = totals.get(case) or Totals()
        yield case, town, *own[:4], own.balance


PROJECTION = Projection(
    "balances",
    "Balances",
    {"case": "text", "town": "text", **dict.fromkeys((*ACCOUNTS, "balance"), "money")},
    (EXTENTS, POSTINGS),
    _answer,
    totals=(*ACCOUNTS, "balance"),
)
