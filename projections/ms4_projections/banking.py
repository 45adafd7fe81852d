"""The payments that have not reached the bank, and the reconciliations that were signed off."""

from collections.abc import Iterable, Iterator

from ms4_es.accounting.cash_book import cash_books
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import BankReconciled
from ms4_es.domain.events.books import BANKS
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Projection, Reader, Row

_FIGURES = ("bank", "in_transit", "outstanding", "books", "difference")


def _refuse_a_case(reader: Reader) -> None:
    if reader.question.case:
        raise Refused([Problem("", "case", "this report covers all of a town's cash; leave the case out")])


def _undeposited(reader: Reader) -> Iterable[Row]:
    _refuse_a_case(reader)
    for book in cash_books(reader):
        for payment in book.undeposited:
            if reader.question.wants(payment.at):
                days = book.days_since(payment.at)
                yield payment.entry, book.town.id, payment.receipt, payment.amount, payment.at, days, payment.operator


def _counted_apart(reader: Reader) -> Iterator[str]:
    apart = [payment for book in cash_books(reader) for payment in book.apart if reader.question.wants(payment.at)]
    for history, why in ((True, "imported history"), (False, "banked before deposits were tracked")):
        if amounts := [payment.amount for payment in apart if payment.history is history]:
            yield f"Counted apart, as {why}: {counted(len(amounts), 'payment')}, for {dollars(sum(amounts))}."


def _reconciliations(reader: Reader) -> Iterable[Row]:
    """A proof is listed once its period has ended, whenever it was signed."""
    _refuse_a_case(reader)
    rows = []
    for entries in reader.streams(BANKS):
        operators = {entry.entry: entry.operator for entry in entries}
        for item in of_kind(live_items(entries), BankReconciled):
            proof = item.fact
            ended = reader.towns[proof.town].zone.span(proof.end)[0] <= reader.nows[proof.town]
            if ended and reader.question.wants(proof.end):
                figures = [cents(proof.figures[name]) for name in _FIGURES]
                period = proof.town, proof.start, proof.end
                rows.append((item.entry, *period, *figures, proof.reconciled, operators[item.entry]))
    return sorted(rows, key=lambda row: (row[1], row[3], row[0]))


UNDEPOSITED = Projection(
    "undeposited",
    "Undeposited payments",
    {
        "entry": "count",
        "town": "text",
        "receipt": "text",
        "amount": "money",
        "at": "when",
        "days": "count",
        "operator": "text",
    },
    (),
    _undeposited,
    totals=("amount",),
    notes=_counted_apart,
)
RECONCILIATIONS = Projection(
    "reconciliations",
    "Bank reconciliations",
    {
        "entry": "count",
        "town": "text",
        "start": "when",
        "end": "when",
        **dict.fromkeys(_FIGURES, "money"),
        "reconciled": "flag",
        "operator": "text",
    },
    (),
    _reconciliations,
)
