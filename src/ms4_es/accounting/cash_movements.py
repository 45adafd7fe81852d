"""What a receipt's own entries say, for reports. The payments that it made are in the cases."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import Cents, cents


class Movement(NamedTuple):
    kind: str  # receipt, rest_refunded or rest_returned
    entry: int
    fact: e.OfReceipt
    cents: Cents  # for a return, the receipt's whole amount, including what it had paid to cases


def movements_of(entries: Sequence[AnyEntry]) -> Iterator[Movement]:
    """Yield a receipt, and then its refunds and returns. A voided receipt yields nothing."""
    items = live_items(entries)
    for taken in items:
        if type(taken.fact) is e.ReceiptTaken:
            yield Movement("receipt", taken.entry, taken.fact, amount := cents(taken.fact.amount))
            for item in items:
                if type(fact := item.fact) is e.ReceiptRefunded:
                    yield Movement("rest_refunded", item.entry, fact, cents(fact.amount))
                elif type(fact) is e.ReceiptReturned:
                    yield Movement("rest_returned", item.entry, fact, amount)
