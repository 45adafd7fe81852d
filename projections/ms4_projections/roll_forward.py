"""Receivables over a period: opening + restated + charged + adjusted - paid = closing.

`opening` is the balance as it could have been reported when the period began. `restated` is what later entries have
changed in it. The rest is the period's own movement, on all that is now known.
"""

from collections.abc import Iterable
from datetime import date, timedelta

from ms4_es.law.receivables.postings import Totals
from ms4_es.projection import EXTENTS, Projection, Reader, Row
from ms4_projections.postings import POSTINGS, totals_by_case

_FIGURES = ("opening", "restated", "charged", "adjusted", "paid", "closing")


def _answer(reader: Reader) -> Iterable[Row]:
    question = reader.question
    today = max((reader.towns[town].zone.local(now).date() for town, now in reader.nows.items()), default=date.max)
    at_end = reader.at(question.end) if question.end and question.end < today else reader
    eve = (question.start or (question.end or today).replace(month=1, day=1)) - timedelta(days=1)
    at_start = reader.at(eve) if eve < today else reader
    then = reader.at(at_start.question.as_of, question.opening_known_at or reader.known_by(eve) or question.known_at)
    reported, opening, closing = totals_by_case(then), totals_by_case(at_start), totals_by_case(at_end)
    for case, town in sorted({row[:2] for each in (then, at_end) for row in each.rows(EXTENTS)}):
        first, start, end = (totals.get(case, Totals()) for totals in (reported, opening, closing))
        fines, adjusted, costs, paid = (after - before for before, after in zip(start[:4], end[:4], strict=True))
        figures = (
            first.balance,
            start.balance - first.balance,
            fines + costs,
            adjusted,
            paid,
            end.balance,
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
