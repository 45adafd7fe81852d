"""Receivables over a period: opening + restated + charged + adjusted - paid = closing.

`opening` is the balance as it was closed or, with no close, as it could have been reported when the period began.
`restated` is what later entries have changed in it. The rest is the period's own movement. Where a fact takes back what
had been charged, as a plan that is approved after the citation does, that is an adjustment, so `charged` is never
negative. What stands written off rolls forward beside it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from ms4_es.domain.cashiering.closes import close_covering
from ms4_es.domain.events.books import CLOSES
from ms4_es.domain.money import Cents
from ms4_es.law.receivables.postings import Totals
from ms4_es.law.time.runs import total
from ms4_es.reports.projection import EXTENTS, Projection, Reader, Row
from ms4_projections.postings import POSTINGS, columns_of, run_of, totals_by_case

_BALANCE = ("opening", "restated", "charged", "adjusted", "paid", "closing", "written_off", "receivable")
_WRITTEN_OFF = ("opening_written_off", "restated_written_off", "write_offs", "recoveries")
_MOVES = ("adjusted", "write_offs", "recoveries")
_ABOUT = columns_of("account", "kind", "entry")
_TAKEN_BACK = "taken_back"


class _Period(NamedTuple):
    eve: date  # the day before it
    at_start: Reader
    at_end: Reader


class _Cause(NamedTuple):
    case: str
    town: str
    entry: int
    kind: str


def _period(reader: Reader) -> _Period:
    question = reader.question
    today = max((reader.towns[town].zone.local(now).date() for town, now in reader.nows.items()), default=date.max)
    eve = (question.start or (question.end or today).replace(month=1, day=1)) - timedelta(days=1)
    at_end = reader.at(question.end) if question.end and question.end < today else reader
    return _Period(eve, reader.at(eve) if eve < today else reader, at_end)


def _moves(period: _Period) -> dict[_Cause, Counter[str]]:
    """What each entry adjusted, wrote off or recovered within the period."""
    moves: defaultdict[_Cause, Counter[str]] = defaultdict(Counter)
    for row in period.at_end.history(POSTINGS):
        (case, town, owed_from, until), (account, kind, entry) = row[:4], _ABOUT(row)
        start, end = period.at_start.nows[town], period.at_end.nows[town]
        if account in ("fines", "costs"):
            if max(start, owed_from) < until <= end:
                moves[_Cause(case, town, entry, _TAKEN_BACK)]["adjusted"] -= total((run_of(row),), until - 1)
        elif account != "paid":
            before, after = (total((run_of(row),), now) if owed_from <= now < until else 0 for now in (start, end))
            if kind == "recovery":
                moves[_Cause(case, town, entry, kind)]["recoveries"] += before - after
            else:
                column = "adjusted" if account == "adjustments" else "write_offs"
                moves[_Cause(case, town, entry, kind)][column] += after - before
    return moves


def _totals(reader: Reader) -> dict[tuple[str, str], Totals]:
    totals = totals_by_case(reader)
    return {(case, town): totals.get(case, Totals()) for case, town, *_ in reader.rows(EXTENTS)}


def _as_reported(reader: Reader, period: _Period) -> dict[tuple[str, str], Totals]:
    """The opening balances: those of the close that covers the period's eve, where a town has one."""
    question = reader.question
    reported: dict[tuple[str, str], Totals] = {}
    closes = {stream[0].town: close_covering(stream, period.eve) for stream in reader.streams(CLOSES)}
    totals_at = cache(lambda known_at: _totals(reader.at(period.at_start.question.as_of, known_at)))
    for town in reader.towns:
        closed_at = close.transaction[1] if (close := closes.get(town)) else None
        known_at = question.opening_known_at or closed_at or reader.known_by(period.eve) or question.known_at
        reported |= {key: totals for key, totals in totals_at(known_at).items() if key[1] == town}
    return reported


def _answer(reader: Reader) -> Iterable[Row]:
    period = _period(reader)
    reported, opening, closing = _as_reported(reader, period), _totals(period.at_start), _totals(period.at_end)
    moved: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for cause, amounts in _moves(period).items():
        moved[cause.case, cause.town].update(amounts)
    for key in sorted(reported.keys() | closing.keys()):
        first, start, end = (totals.get(key, Totals()) for totals in (reported, opening, closing))
        adjusted, paid = moved[key]["adjusted"], end.paid - start.paid
        taken_back = end.adjustments - start.adjustments - adjusted
        figures: tuple[Cents, ...] = (
            first.balance,
            start.balance - first.balance,
            end.fines + end.costs - start.fines - start.costs + taken_back,
            adjusted,
            paid,
            end.balance,
            end.written_off,
            end.balance - end.written_off,
            first.written_off,
            start.written_off - first.written_off,
            moved[key]["write_offs"],
            moved[key]["recoveries"],
        )
        if any(figures):
            yield *key, *figures


def _adjustments(reader: Reader) -> Iterable[Row]:
    for cause, amounts in sorted(_moves(_period(reader)).items()):
        if any(amounts.values()):
            yield *cause, *(amounts[column] for column in _MOVES)


PROJECTION = Projection(
    "roll-forward",
    "Receivables roll-forward",
    {"case": "text", "town": "text", **dict.fromkeys((*_BALANCE, *_WRITTEN_OFF), "money")},
    (EXTENTS, POSTINGS),
    _answer,
    totals=(*_BALANCE, *_WRITTEN_OFF),
    options=("opening_known_at",),
)
ADJUSTMENTS = Projection(
    "adjustments",
    "Adjustments, write-offs and recoveries",
    {"case": "text", "town": "text", "entry": "count", "kind": "text", **dict.fromkeys(_MOVES, "money")},
    (EXTENTS, POSTINGS),
    _adjustments,
    totals=_MOVES,
)
