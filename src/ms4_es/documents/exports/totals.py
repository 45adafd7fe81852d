"""A report's row of totals."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ms4_es.reports.projection import Report


def totals_of(report: Report) -> list[Any]:
    """A row with the sums of the columns that add up."""
    from ms4_es.accounting.journal import JournalLines

    def total(index: int, kind: str) -> Any:
        if isinstance(report.rows, JournalLines):
            return report.rows.debits
        return sum((row[index] or 0 for row in report.rows), Decimal("0.00") if kind == "money" else 0)

    return [
        total(index, kind) if name in report.totals else None
        for index, (name, kind) in enumerate(report.columns.items())
    ]
