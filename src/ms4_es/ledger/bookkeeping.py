"""Receipts, the bank, and the month's end. Receipts and deposits are facts, so `record` takes them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ms4_es.ledger.part import LedgerPart

if TYPE_CHECKING:
    from ms4_es.application.books.receipts import Receipt


class Bookkeeping(LedgerPart):
    def receipt(self, number: str, *, town: str | None = None) -> Receipt:
        """A receipt, and what became of its money. The town is needed only where two have that number."""
        from ms4_es.application.books import receipts

        return receipts.receipt(self._session, number, town)

    def printed_receipt(self, number: str, *, town: str | None = None) -> bytes:
        """The same, as a PDF for the payer."""
        from ms4_es.documents.receipt import printed

        return printed(self._session, self.receipt(number, town=town))
