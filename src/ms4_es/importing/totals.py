"""Adds up the money in an import by column, so that a column of ids taken for dollars shows at a glance."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ms4_es.domain.entry import AnyEntry
from ms4_es.importing.files.source import fact_columns


@dataclass(frozen=True, slots=True)
class ColumnTotal:
    column: str
    type: str  # of the facts that the column's sums become
    facts: int
    total: Decimal
    largest: Decimal


def column_totals(entries: Iterable[AnyEntry], columns: Mapping[tuple[str, str], str]) -> tuple[ColumnTotal, ...]:
    """`columns` names the source of a sum, by its entry's id and its field. The default is the field's name."""
    names = fact_columns().of_kind("money")
    sums: dict[tuple[str, str], list[Decimal]] = {}
    for entry in entries:
        for name in names:
            if amount := getattr(entry.fact, name, None):
                sums.setdefault((columns.get((entry.id, name), name), entry.type), []).append(Decimal(amount))
    return tuple(
        ColumnTotal(column, type, len(amounts), sum(amounts, Decimal()), max(amounts))
        for (column, type), amounts in sorted(sums.items())
    )
