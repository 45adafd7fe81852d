"""The journal: every posting of the cases and the receipts, as a debit and a credit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.accounting.chart import codes_in, sides_of
from ms4_es.accounting.daily_postings import OWN_DAY, PRIOR, Stretch, Subject, booked_within, of_posting
from ms4_es.accounting.journal import JournalLines
from ms4_es.accounting.periods import Period, periods_of
from ms4_es.domain.cashiering.deposits import over_or_short
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import BooksClosed, DepositMade, Event
from ms4_es.domain.events.books import CHARTS, CLOSES, DEPOSITS, RECEIPTS
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import Day
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.reports.projection import Projection, Reader, Row, iso_day
from ms4_projections.postings import POSTINGS, columns_of, run_of
from ms4_projections.receipts import RECEIPTS as CASH
from ms4_projections.registers import CLOSED_LINES, DEPOSIT_SLIPS, TILLS, TOWN_BOOKS

_ABOUT = columns_of("account", "kind", "entry", "debtor", "violation")


def _stretches(reader: Reader) -> dict[str, list[Stretch]]:
    """Each town's postings, as if no month were closed."""
    found: dict[str, list[Stretch]] = {town: [] for town in reader.towns}

    def book(town: str, kind: str, entry: int, receipt: str, fact: Event, amount: Cents) -> None:
        zone = reader.towns[town].zone
        if (at := zone.span(fact.at)[0]) <= reader.nows[town]:
            subject = Subject(entry, kind, "", "", "", receipt, *sides_of(kind))
            found[town].append(Stretch(subject, "", OWN_DAY, zone.day_of(at), 1, amount))

    receipt_of: dict[int, str] = {}
    applied: Counter[tuple[str, str]] = Counter()
    for _, town, _, _, _, entry, _, receipt, kind, _, amount, _ in reader.history(CASH):
        receipt_of[entry] = receipt or ""
        applied[town, receipt] += amount if kind == "payment" else 0
    taken: dict[tuple[str, str], Cents] = {}
    for kind, entry, fact, amount in (movement for own in reader.streams(RECEIPTS) for movement in movements_of(own)):
        taken.setdefault(key := (fact.town, fact.receipt), amount)
        book(fact.town, kind, entry, fact.receipt, fact, amount - applied[key] if kind == "rest_returned" else amount)
    for made in (item for own in reader.streams(DEPOSITS) for item in of_kind(live_items(own), DepositMade)):
        if (slip := made.fact).discrepancy:
            over = over_or_short(slip, sum(taken.get((slip.town, number), 0) for number in slip.receipts))
            book(slip.town, "over_short", made.entry, "", slip, over)
        if slip.fee:
            book(slip.town, "card_fee", made.entry, "", slip, cents(slip.fee))
    for row in reader.history(POSTINGS):
        (case, town, owed_from, reversed_at), (account, kind, entry, party, violation) = row[:4], _ABOUT(row)
        receipt = receipt_of.get(entry, "") if account == "paid" else ""
        kind = "applied" if kind == "payment" and (town, receipt) in taken else kind
        subject = Subject(entry, kind, party, violation or "", case, receipt, *sides_of(kind, account))
        zone, now = reader.towns[town].zone, reader.nows[town]
        found[town] += of_posting(subject, run_of(row), owed_from, reversed_at, zone, now)
    return found


def _periods(reader: Reader) -> Iterator[Period]:
    question = reader.question
    start, end = (question.start or date.min).toordinal(), (question.end or date.max).toordinal()
    codes = {own[0].town: codes_in(own) for own in reader.streams(CHARTS)}
    closes = {own[0].town: [x.fact for x in own if type(x.fact) is BooksClosed] for own in reader.streams(CLOSES)}
    for town, current in sorted(_stretches(reader).items()):
        today = reader.towns[town].zone.day_of(reader.nows[town])
        for period in periods_of(town, current, closes.get(town, []), codes.get(town, {}), today):
            own = (stretch for stretch in period.stretches if question.case in (None, stretch.subject.case))
            yield period._replace(stretches=booked_within(own, start, end))


def _in_months(stretch: Stretch) -> Iterator[tuple[Day, Cents]]:
    """The first day of each month in which it is booked, and how much."""
    day = stretch.booked or stretch.first
    month = day - date.fromordinal(day).day + 1
    while part := stretch.within(month, (following := months_after(month, 1)) - 1):
        yield month, part.cents * part.days
        month = following


def _summed(reader: Reader) -> Iterable[Row]:
    sums: defaultdict[tuple[Day, str, bool, str, str], list[Cents]] = defaultdict(lambda: [0, 0])
    for town, codes, stretches in _periods(reader):
        for stretch in stretches:
            for month, amount in _in_months(stretch):
                for side, account in enumerate(stretch.subject[6:] if amount > 0 else stretch.subject[:5:-1]):
                    sums[month, town, stretch.mark != PRIOR, account, codes.get(account, account)][side] += abs(amount)
    for (month, town, own, account, code), (debit, credit) in sorted(sums.items()):
        today = reader.towns[town].zone.day_of(reader.nows[town])
        last = min(months_after(month, 1) - 1, today, (reader.question.end or date.max).toordinal())
        id = f"{town}:{iso_day(month)[:7]}{'' if own else ':' + PRIOR}"
        yield id, iso_day(last if own else month), town, account, code, debit, credit, not own


PROJECTION = Projection(
    "journal",
    "Journal",
    {
        "id": "text",
        "booked": "when",
        "effective": "when",
        **dict.fromkeys(("case", "town", "account"), "text"),
        "debit": "money",
        "credit": "money",
        "entry": "count",
        "prior_period": "flag",
        **dict.fromkeys(("code", "kind", "party", "receipt"), "text"),
    },
    (POSTINGS, CASH, TILLS, DEPOSIT_SLIPS, CLOSED_LINES, TOWN_BOOKS),
    lambda reader: JournalLines([*_periods(reader)]),
    totals=("debit", "credit"),
)
SUMMARY = Projection(
    "journal-summary",
    "Journal by month",
    {
        "id": "text",
        "booked": "when",
        **dict.fromkeys(("town", "account", "code"), "text"),
        "debit": "money",
        "credit": "money",
        "prior_period": "flag",
    },
    (POSTINGS, CASH),
    _summed,
    totals=("debit", "credit"),
)
