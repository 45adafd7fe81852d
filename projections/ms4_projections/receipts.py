"""Money taken in and paid back, to tie to a day's deposit."""

from collections.abc import Iterable

from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.account import KINDS
from ms4_es.projection import History, Projection, Reader, Row


def _rows(file: CaseFile) -> Iterable[Row]:
    for act, amount in file.latest.account.cash:
        fact = act.fact
        yield act.at, HORIZON, act.at, act.entry, fact.at, fact.receipt, KINDS[type(fact)], fact.number, amount, fact.by


RECEIPTS = History(
    "receipts",
    {
        "instant": int,
        "entry": int,
        **dict.fromkeys(("at", "receipt", "kind", "number"), str),
        "cents": int,
        "taken_by": str,
    },
    _rows,
)


def _answer(reader: Reader) -> Iterable[Row]:
    rows = sorted((row for row in reader.rows(RECEIPTS) if reader.question.wants(row[4])), key=lambda row: row[2:4])
    operators = {each.entry: each.operator for each in reader.entries(row[3] for row in rows)}
    for case, town, _, entry, at, *rest in rows:
        yield at[:10], town, case, *rest, operators.get(entry), entry


PROJECTION = Projection(
    "receipts",
    "Receipts",
    {
        "date": "when",
        **dict.fromkeys(("town", "case", "receipt", "kind", "number"), "text"),
        "amount": "money",
        "taken_by": "text",
        "operator": "text",
        "entry": "count",
    },
    (RECEIPTS,),
    _answer,
    totals=("amount",),
)
