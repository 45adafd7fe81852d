"""Receivables over a period: opening + restated + charged + adjusted - paid = closing.

`opening` is the balance as it could have been reported when the period began. `restated` is what later entries have
changed in it. The rest is the period's own movement, on all that is now known. Where a fact takes back what had
been charged, as a plan that is approved after the citation does, that is an adjustment, so `charged` is never negative.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from ms4_es.law.receivables.postings import Totals
from ms4_es.law.time.runs import total
from ms4_es.reports.projection import EXTENTS, Projection, Reader, Row
from ms4_projections.postings import POSTINGS, columns_of, run_of, totals_by_case

_FIGURES = ("opening", "restated", "charged", "adjusted", "paid", "closing", "written_off", "receivable")
_ACCOUNT = columns_of("account")


def _reversed(at_start: Reader, at_end: Reader) -> Counter[str]:
    """The charges that were taken back within the period, by case."""
    sums: Counter[str] = Counter()
    for row in at_end.history(POSTINGS):
        case, town, owed_from, until = row[:4]
        if max(at_start.nows[town], owed_from) < until <= at_end.nows[town] and _ACCOUNT(row) in ("fines", "costs"):
            sums[case] += total((run_of(row),), until - 1)
    return sums


def _answer(reader: Reader) -> Iterable[Row]:
    question = reader.question
    today = max((reader.towns[town].zone.local(now).date() for town, now in reader.nows.items()), default=date.max)
    at_end = reader.at(question.end) if question.end and question.end < today else reader
    eve = (question.start or (question.end or today).replace(month=1, day=1)) - timedelta(days=1)
    at_start = reader.at(eve) if eve < today else reader
    then = reader.at(at_start.question.as_of, question.opening_known_at or reader.known_by(eve) or question.known_at)
    reported, opening, closing = totals_by_case(then), totals_by_case(at_start), totals_by_case(at_end)
    taken_back = _reversed(at_start, at_end)
    for case, town in sorted({row[:2] for reader in (then, at_end) for row in reader.rows(EXTENTS)}):
        first, start, end = (totals.get(case, Totals()) for totals in (reported, opening, closing))
        fines, adjusted, costs, paid = (after - before for before, after in zip(start[:4], end[:4], strict=True))
        figures = (
            first.balance,
            start.balance - first.balance,
            fines + costs + taken_back[case],
            adjusted - taken_back[case],
            paid,
            end.balance,
            end.written_off,
            end.balance - end.written_off,
        )
        if any(figures):
            yield case, town, *figures


PROJECTION = Projection(
    "roll-forward",
    "Receivables roll-forward",
    {"case": "text", "town": "text", **dict.fromkeys(_FIGURES, "money")},
    (EXTENTS, POSTINGS),
    _answer,
    totals=_FIGURES,
    options=("opening_known_at",),
)
