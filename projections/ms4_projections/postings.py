"""The stream of postings. Daily fines are runs, so the table neither grows with them nor goes stale."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import SIDES, Totals
from ms4_es.law.time.runs import Run, total
from ms4_es.reports.projection import History, Reader, Row

ACCOUNTS = ("fines", "adjustments", "costs", "paid")  # those of the balance


def _rows(file: CaseFile) -> Iterable[Row]:
    for posting in file.postings:
        what = posting.kind, posting.entry, posting.number, posting.violation, int(posting.counts_until == HORIZON)
        whole, parts = posting.run[:4], posting.run[4:]
        yield (
            posting.owed_from,
            posting.reversed_at,
            posting.account,
            *whole,
            *what,
            *parts,
            posting.counts_until,
            posting.debtor,
        )


POSTINGS = History(
    "postings",
    {
        "account": str,
        **dict.fromkeys(("first", "step", "times", "cents"), int),
        "kind": str,
        "entry": int,
        "number": str,
        "violation": str,
        "counts": int,  # whether its periods count as continuing violations now
        "part": int,
        "carry": int,
        "counts_until": int,
        "debtor": str,
    },
    _rows,
)
_FROM_THE_END = {name: place for place, name in enumerate(POSTINGS.columns, -len(POSTINGS.columns))}


def columns_of(*names: str) -> Callable[[Row], Any]:
    """Picks them from a row of the table, with or without its span."""
    return itemgetter(*(_FROM_THE_END[name] for name in names))


_RUN = columns_of("first", "step", "times", "cents", "part", "carry")


def run_of(row: Row) -> Run:
    """From a row of the table, with or without its span."""
    return Run(*_RUN(row))


def totals_by_case(reader: Reader) -> dict[str, Totals]:
    return _totals(reader, itemgetter(0))


def totals_by_debtor(reader: Reader) -> dict[tuple[str, str], Totals]:
    return _totals(reader, itemgetter(0, 2 + [*POSTINGS.columns].index("debtor")))


def _totals(reader: Reader, key: Callable[[Row], Any]) -> dict[Any, Totals]:
    place, nows = {account: index for index, account in enumerate(SIDES)}, reader.nows
    sums: defaultdict[Any, list[int]] = defaultdict(lambda: [0] * len(SIDES))
    for row in reader.rows(POSTINGS):
        sums[key(row)][place[row[2]]] += total((_RUN(row),), nows[row[1]])
    return {group: Totals(*own) for group, own in sums.items()}
