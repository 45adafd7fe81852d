"""Receipts, the bank, and the month's end. Receipts and deposits are facts, so `record` takes them."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ms4_es.ledger.part import LedgerPart, Location
from ms4_es.session import named

if TYPE_CHECKING:
    from ms4_es.accounting.closing import Close
    from ms4_es.accounting.receipts import Receipt
    from ms4_es.accounting.reconciliation import Reconciliation


class Bookkeeping(LedgerPart):
    def receipt(self, number: str, *, town: str | None = None) -> Receipt:
        """A receipt, and what became of its money. The town is needed only where two have that number."""
        from ms4_es.accounting import receipts

        return receipts.receipt(self._session, number, town)

    def printed_receipt(self, number: str, *, town: str | None = None) -> bytes:
        """The same, as a PDF for the payer."""
        from ms4_es.documents.receipt import printed

        return printed(self._session, self.receipt(number, town=town))

    def reconcile(
        self,
        path: Location,
        *,
        town: str,
        start: date | str | None = None,
        end: date | str | None = None,
        days: int = 7,
        dates: Literal["month-first", "day-first"] | None = None,
        sheet: str | None = None,
    ) -> Reconciliation:
        """Matches a town's deposits and returns to a bank's file, allowing some `days` in transit. Stores nothing."""
        from ms4_es.accounting.reconciliation import BankLine, reconcile
        from ms4_es.domain.money import decimal
        from ms4_es.importing.bank.statement import read_bank_statement

        session, read = self._session, read_bank_statement(Path(path), dates=dates, sheet=sheet)
        lines = [
            BankLine(row.date, row.description, row.reference, decimal(row.amount), row.where) for row in read.rows
        ]
        first, last = session.day(start, "from"), session.day(end, "to")
        return reconcile(session, named("town", town), lines, read.notes, start=first, end=last, days=days)

    def close_books(self, *, town: str, through: date | str, dry_run: bool = False) -> Close:
        """Closes a town's books through a month's end, for good. What is booked by then never changes."""
        from ms4_es.accounting.closing import close

        day = self._session.day(named("through", through) if not isinstance(through, date) else through, "through")
        assert day is not None
        return close(self._session, named("town", town), day, dry_run=dry_run)
