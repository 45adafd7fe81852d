"""What the SQL views need of the towns' books. The reports read those entries themselves."""

from collections.abc import Iterable, Sequence
from datetime import date

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.accounting.chart import codes_in
from ms4_es.accounting.daily_postings import restored
from ms4_es.domain import events as e
from ms4_es.domain.cashiering.deposits import over_or_short
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.entry import TOWN_STREAM, AnyEntry
from ms4_es.domain.events.books import CHARTS, CLOSES, DEPOSITS, RECEIPTS
from ms4_es.domain.money import cents
from ms4_es.domain.zone import HORIZON
from ms4_es.law.ordinance.town import Town
from ms4_es.reports.projection import Register, Row, iso_day


def _tills(entries: Sequence[AnyEntry], town: Town) -> Iterable[Row]:
    """A deposit is here only if it may be over or short, with a row for itself and one for each of its receipts."""
    for kind, entry, fact, amount in movements_of(entries):
        yield town.zone.span(fact.at)[0], HORIZON, kind, entry, fact.at[:10], fact.receipt, amount
    for made in of_kind(live_items(entries), e.DepositMade):
        slip, span = made.fact, (town.zone.span(made.fact.at)[0], HORIZON)
        if slip.fee:
            yield *span, "card_fee", made.entry, slip.at[:10], None, cents(slip.fee)
        if slip.discrepancy:
            yield *span, "deposit", made.entry, slip.at[:10], None, over_or_short(slip, 0)
            yield from ((*span, "deposited", made.entry, slip.at[:10], number, 0) for number in slip.receipts)


def _deposits(entries: Sequence[AnyEntry], town: Town) -> Iterable[Row]:
    """A row for each deposit, which has its amount, and one for each receipt or payment that it names."""
    for made in of_kind(live_items(entries), e.DepositMade):
        slip = made.fact
        head = town.zone.span(slip.at)[0], HORIZON, made.entry, slip.deposit, slip.at[:10]
        yield *head, cents(slip.amount), cents(slip.fee or "0.00"), slip.discrepancy, slip.by, None, None
        yield from ((*head, None, None, None, None, number, None) for number in slip.receipts)
        yield from ((*head, None, None, None, None, None, int(payment.lstrip("#"))) for payment in slip.payments or ())


def _closed_lines(entries: Sequence[AnyEntry], town: Town) -> Iterable[Row]:
    for close in of_kind(live_items(entries), e.BooksClosed):
        for subject, mark, booked, first, days, amount in map(restored, close.fact.lines):
            codes = [close.fact.codes.get(account, account) for account in subject[6:]]
            about = [value or None for value in subject]
            yield (
                0,
                HORIZON,
                *about,
                *codes,
                mark,
                iso_day(booked) if booked else None,
                iso_day(first),
                iso_day(first + days - 1),
                amount,
            )


def _town_books(entries: Sequence[AnyEntry], town: Town) -> Iterable[Row]:
    """The codes in force, the first open day, and each entry that may change many cases."""
    for account, code in codes_in(entries).items():
        yield 0, HORIZON, "code", 0, account, code, None
    facts = {entry.entry: entry.fact for entry in entries}
    if type(last := entries[-1].fact) is e.BooksClosed:
        yield 0, HORIZON, "opens", 0, None, iso_day(date.fromisoformat(last.through).toordinal() + 1), None
        return
    for entry, fact in facts.items():
        fact = facts[fact.entry] if type(fact) is e.EntryVoided else fact
        if type(fact) is e.OfficeClosed:
            yield 0, HORIZON, "closure", entry, None, fact.date, date.fromisoformat(fact.date).toordinal()
        else:
            yield 0, HORIZON, "chart" if type(fact) is e.AccountMapped else "rules", entry, None, None, None


TILLS = Register(
    "tills", {"kind": str, "entry": int, "day": str, "receipt": str, "cents": int}, (RECEIPTS, DEPOSITS), _tills
)
DEPOSIT_SLIPS = Register(
    "deposits",
    {
        "entry": int,
        **dict.fromkeys(("deposit", "day"), str),
        **dict.fromkeys(("cents", "fee"), int),
        **dict.fromkeys(("discrepancy", "made_by", "receipt"), str),
        "payment": int,
    },
    (DEPOSITS,),
    _deposits,
)
CLOSED_LINES = Register(
    "closed_lines",
    {
        "entry": int,
        **dict.fromkeys(("kind", "party", "violation", "own_case", "receipt", "debited", "credited"), str),
        **dict.fromkeys(("debited_code", "credited_code", "mark", "booked", "first_day", "last_day"), str),
        "cents": int,
    },
    (CLOSES,),
    _closed_lines,
)
TOWN_BOOKS = Register(
    "town_books",
    {"kind": str, "entry": int, "name": str, "value": str, "day_number": int},
    (CHARTS, CLOSES, TOWN_STREAM),
    _town_books,
)
