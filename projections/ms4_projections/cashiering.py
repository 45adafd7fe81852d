"""The cashier's book of receipts, and the day sheet that the drawer is counted against."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ms4_es.accounting.cash_book import cash_books
from ms4_es.accounting.cash_movements import movements_of
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.cashiering.payments import NO_TENDER, originals_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Cash, DepositMade, ReceiptTaken
from ms4_es.domain.events.books import DEPOSITS, RECEIPTS, receipt_stream
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.values import natural
from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_projections.receipts import RECEIPTS as CASH
from ms4_projections.receipts import voided_cash

_AMOUNTS = ("amount", "applied", "refunded", "returned", "unapplied", "voided")
_DAYS_FIGURES = ("receipts", "taken", "returned", "refunded", "net", "undeposited", "voided")
_BANK = "(the bank)"  # in place of a cashier, since a returned payment comes out of no drawer


class _Receipt(NamedTuple):
    fact: ReceiptTaken
    entry: int
    cashier: str
    void: bool
    deposit: str | None
    applied: Cents
    refunds: Sequence[tuple[str, Cents]]  # each with its day
    returns: Sequence[tuple[str, Cents]]
    bounced: bool
    cases: Sequence[str]


def _receipts(reader: Reader) -> Iterator[_Receipt]:
    """Each receipt as it stood at `as_of`."""

    def happened(town: str, at: str) -> bool:
        return reader.towns[town].zone.span(at)[0] <= reader.nows[town]

    parts: defaultdict[tuple[str, str], list[tuple[str, str, str, Cents]]] = defaultdict(list)
    for case, town, _, _, at, receipt, kind, _, amount, _ in reader.rows(CASH):
        parts[town, receipt].append((kind, case, at[:10], amount))
    slips = [item for entries in reader.streams(DEPOSITS) for item in of_kind(live_items(entries), DepositMade)]
    deposits = {(slip.fact.town, number): slip for slip in reversed(slips) for number in slip.fact.receipts}
    originals = originals_of(entry for entries in reader.streams(RECEIPTS) for entry in entries)
    for entries in reader.streams(RECEIPTS):
        movements = [*movements_of(entries)]
        takings: list[AnyEntry] = [entry for entry in entries if type(entry.fact) is ReceiptTaken]
        fact, entry = (movements[0].fact, movements[0].entry) if movements else (takings[-1].fact, takings[-1].entry)
        assert type(fact) is ReceiptTaken
        if not happened(fact.town, fact.at):
            continue
        own = parts[fact.town, fact.receipt] if movements else []
        later = [movement for movement in movements[1:] if happened(fact.town, movement.fact.at)]
        applied, deposit = sum(x[3] for x in own if x[0] == "payment"), deposits.get((fact.town, fact.receipt))
        bounces = [
            (movement.fact.at[:10], movement.cents - applied) for movement in later if movement.kind == "rest_returned"
        ]
        yield _Receipt(
            fact=fact,
            entry=entry,
            cashier=fact.by or originals[entry].operator,
            void=not movements,
            deposit=deposit.fact.deposit if deposit and happened(fact.town, deposit.fact.at) else None,
            applied=applied,
            refunds=[(movement.fact.at[:10], movement.cents) for movement in later if movement.kind == "rest_refunded"],
            returns=[*bounces, *((day, -amount) for kind, _, day, amount in own if kind == "returned")],
            bounced=bool(bounces),
            cases=sorted({case for _, case, _, _ in own}),
        )


def _book(reader: Reader) -> Iterable[Row]:
    """A receipt may pay several cases, so one that paid the case asked for is shown whole."""
    question, rows = reader.question, []
    for receipt in _receipts(reader.of_all_cases()):
        fact, amount = receipt.fact, 0 if receipt.void else cents(receipt.fact.amount)
        status = (
            "void" if receipt.void else "returned" if receipt.bounced else "deposited" if receipt.deposit else "taken"
        )
        if question.wants(fact.at) and question.case in (None, *receipt.cases):
            refunded, returned = (sum(part for _, part in own) for own in (receipt.refunds, receipt.returns))
            unapplied = (0 if receipt.bounced else amount - receipt.applied) - refunded
            what = fact.at[:10], fact.town, fact.receipt, fact.payer, fact.tender, fact.reference, status
            figures = amount, receipt.applied, refunded, returned, unapplied, cents(fact.amount) - amount
            if not question.status or status in question.status or (unapplied and "unapplied" in question.status):
                rows.append(
                    (*what, *figures, " ".join(receipt.cases) or None, receipt.deposit, receipt.cashier, receipt.entry)
                )
    return sorted(rows, key=lambda row: (*row[:2], natural(row[2])))


def _day_sheet(reader: Reader) -> Iterable[Row]:
    """Money counts on the day when it changed hands, and not when a held payment is applied to a case."""
    if reader.question.case:
        raise Refused([Problem("", "case", "a day sheet is of the whole drawer; leave the case out")])
    sheet: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    taken = set()
    waiting = {payment.entry for book in cash_books(reader) for payment in book.undeposited}
    for receipt in _receipts(reader):
        fact, amount = receipt.fact, cents(receipt.fact.amount)
        drawer = fact.town, receipt.cashier, fact.tender
        if receipt.void:
            sheet[fact.at[:10], *drawer].update(voided=amount)
            continue
        taken.add((fact.town, fact.receipt))
        undeposited = amount if receipt.entry in waiting else 0
        sheet[fact.at[:10], *drawer].update(receipts=1, taken=amount, undeposited=undeposited)
        for day, part in receipt.refunds:
            sheet[day, *drawer]["refunded"] += part
        for day, part in receipt.returns:
            sheet[day, fact.town, _BANK, fact.tender]["returned"] += part
    rows = [row for row in reader.rows(CASH) if reader.question.wants(row[4])]
    rows = [row for row in rows if row[6] == "refund" or (row[1], row[5]) not in taken]
    originals = reader.case_cash().originals if rows else {}
    for _, town, _, entry, at, _, kind, _, amount, by in rows:
        cashier = _BANK if kind == "returned" else by or (originals[entry].operator if entry in originals else "")
        figures = sheet[at[:10], town, cashier, NO_TENDER]
        if kind == "payment":
            figures.update(receipts=1, taken=amount, undeposited=amount if entry in waiting else 0)
        else:
            figures["refunded" if kind == "refund" else "returned"] -= amount
    streams = {own[0].stream for own in reader.streams(RECEIPTS)}
    for voided, _, replacement in voided_cash(reader):
        cash: Cash = voided.fact
        of_a_receipt = receipt_stream(voided.town or "", cash.receipt or "") in streams
        if replacement is None and voided.type == "FinePaid" and not of_a_receipt:
            figures = sheet[cash.at[:10], voided.town or "", cash.by or voided.operator, NO_TENDER]
            figures["voided"] += cents(cash.amount)
    for key, sums in sorted(sheet.items()):
        if reader.question.wants(key[0]):
            sums["net"] = sums["taken"] - sums["returned"] - sums["refunded"]
            yield *key, *(sums[name] for name in _DAYS_FIGURES)


RECEIPT_BOOK = Projection(
    "receipt-book",
    "Receipt book",
    {
        "date": "when",
        **dict.fromkeys(("town", "receipt", "payer", "tender", "reference", "status"), "text"),
        **dict.fromkeys(_AMOUNTS, "money"),
        **dict.fromkeys(("cases", "deposit", "cashier"), "text"),
        "entry": "count",
    },
    (CASH,),
    _book,
    totals=_AMOUNTS,
    options=("status",),
)
DAY_SHEET = Projection(
    "day-sheet",
    "Cashier's day sheet",
    {
        "date": "when",
        **dict.fromkeys(("town", "cashier", "tender"), "text"),
        "receipts": "count",
        **dict.fromkeys(_DAYS_FIGURES[1:], "money"),
    },
    (CASH,),
    _day_sheet,
    totals=_DAYS_FIGURES,
)
