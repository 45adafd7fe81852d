"""Spreadsheet formulas that carry their own result, so that a viewer which does not calculate still shows it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from ms4_es.reports.projection import ColumnKind, Report

TABLE_TOP = 4  # the row of a schedule's headings, counted from 0; its totals are just above


@dataclass(frozen=True, slots=True)
class Formula:
    """It is made only of cell references and this package's own words, and never holds a user's text."""

    text: str
    value: Any

    def __add__(self, other: "Formula") -> "Formula":
        return Formula(f"{self.text}+{other.text}", self.value + other.value)

    def __sub__(self, other: "Formula") -> "Formula":
        grouped = other.text if "+" not in other.text and "-" not in other.text else f"({other.text})"
        return Formula(f"{self.text}-{grouped}", self.value - other.value)


def result_of(value: Any) -> Any:
    return value.value if isinstance(value, Formula) else value


@dataclass(frozen=True)
class Schedule:
    """A report on a sheet of its own, and formulas that refer to it."""

    name: str  # of its sheet
    about: str
    report: Report

    def values(self, column: str) -> list[Any]:
        index = [*self.report.columns].index(column)
        return [result_of(row[index]) for row in self.report.rows]

    def cells(self, column: str) -> str:
        index, first = [*self.report.columns].index(column), TABLE_TOP + 1
        return f"'{self.name}'!{xl_range_abs(first, index, first + max(1, len(self.report.rows) - 1), index)}"

    def cell(self, row: int, column: str) -> Formula:
        """For a formula on the same sheet."""
        index = [*self.report.columns].index(column)
        return Formula(xl_rowcol_to_cell(TABLE_TOP + 1 + row, index), result_of(self.report.rows[row][index]))

    def last(self, column: str) -> Formula:
        """The last row's cell, for a formula on another sheet."""
        cell = self.cell(len(self.report.rows) - 1, column)
        return Formula(f"'{self.name}'!{cell.text}", cell.value)

    def sum(self, *columns: str) -> Formula:
        amounts = (amount or 0 for column in columns for amount in self.values(column))
        return Formula(f"SUM({','.join(map(self.cells, columns))})", sum(amounts, Decimal(0)))

    def sum_where(self, column: str, key: str, word: str) -> Formula:
        pairs = zip(self.values(column), self.values(key), strict=True)
        value = sum((amount for amount, found in pairs if found == word), Decimal(0))
        return Formula(f'SUMIF({self.cells(key)},"{word}",{self.cells(column)})', value)

    def sum_where_given(self, column: str, key: str) -> Formula:
        pairs = zip(self.values(column), self.values(key), strict=True)
        value = sum((amount for amount, found in pairs if found), Decimal(0))
        return Formula(f'SUMPRODUCT(({self.cells(key)}<>"")*{self.cells(column)})', value)

    def sum_of_sizes(self, column: str) -> Formula:
        """Amounts above and below zero don't cancel."""
        return Formula(f"SUMPRODUCT(ABS({self.cells(column)}))", sum(map(abs, self.values(column)), Decimal(0)))

    def with_column(self, column: str, formulas: Iterable[Formula]) -> "Schedule":
        """The same, with a column of dollars added or replaced."""
        columns: dict[str, ColumnKind] = {**self.report.columns, column: "money"}
        index = [*columns].index(column)
        rows = [(*row[:index], new, *row[index + 1 :]) for row, new in zip(self.report.rows, formulas, strict=True)]
        totals = (*self.report.totals, column)
        return replace(self, report=replace(self.report, columns=columns, rows=rows, totals=totals))
