"""Lays out step charts. Positions are percentages, so that a chart fits any width and its text keeps its size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import count
from math import ceil, floor

from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.reports.projection import Report

Points = Sequence[tuple[datetime, Decimal | int]]
_DAILY = {"open": "Open", "continuing": "Continuing", "cited": "Cited"}


@dataclass(frozen=True)
class Chart:
    description: str
    lines: dict[str, str]  # each line's name, and its path in a square of 100
    area: str  # under the first line
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]


def balance_chart(history: Sequence[tuple[datetime, Decimal]]) -> Chart | None:
    if not any(balance for _, balance in history):
        return None
    (start, _), (end, last), peak = history[0], history[-1], max(balance for _, balance in history)
    caption = f"The balance from {brief(start.date())} to {brief(end.date())}: at most {dollars(peak)}"
    return _chart(f"{caption}, and {dollars(last)} at the end.", {"Balance": history}, _whole_dollars)


def daily_charts(report: Report) -> dict[str, Chart]:
    """A chart for each town in the report of daily violation counts."""
    towns: dict[str, list[dict[str, int]]] = {}
    days: dict[str, list[datetime]] = {}
    for day, town, *figures in report.rows:
        towns.setdefault(town, []).append(dict(zip([*report.columns][2:], figures, strict=True)))
        days.setdefault(town, []).append(datetime.combine(day, time()))
    charts = {}
    for town, rows in towns.items():
        starts = [*days[town], days[town][-1] + timedelta(days=1, seconds=-1)]
        series = {
            label: [(start, row[column]) for start, row in zip(starts, [*rows, rows[-1]], strict=True)]
            for column, label in _DAILY.items()
        }
        span = f"Violations each day from {brief(starts[0].date())} to {brief(starts[-1].date())}"
        caption = (
            f"{span}: at most {max(row['open'] for row in rows):,} open, and {rows[-1]['open']:,} on the last day."
        )
        charts[town] = _chart(caption, series, "{:,}".format)
    return charts


def _whole_dollars(amount: int) -> str:
    if abs(amount) >= 10**6:
        return f"{'-' if amount < 0 else ''}${abs(amount) / 10**6:g}M"
    return dollars(Decimal(amount)).removesuffix(".00")


def _chart(description: str, series: Mapping[str, Points], label: Callable[[int], str]) -> Chart:
    first = next(iter(series.values()))
    start, span = first[0][0], max(first[-1][0] - first[0][0], timedelta(seconds=1))
    values = [float(value) for points in series.values() for _, value in points]
    least, most = min(0, *values), max(2, *values)
    sizes = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step: int = next(size for size in sizes if size * 5 >= most - least)
    low, high = floor(least / step) * step, ceil(most / step) * step

    def height(value: Decimal | int) -> float:
        return round(100 * (high - float(value)) / (high - low), 2)

    def path(points: Points) -> str:
        moves, level = [f"M0 {height(points[0][1])}"], points[0][1]
        for moment, value in points:
            if value != level:
                moves.append(f"H{100 * ((moment - start) / span):.2f}V{height(level := value)}")
        return "".join(moves) + "H100"

    lines = {name: path(points) for name, points in series.items()}
    marks = (0, 50, 100) if span.days >= 4 else (0, 100)
    return Chart(
        description,
        lines,
        area=f"{next(iter(lines.values()))}V{height(0)}H0Z",
        levels=[(height(level), label(level)) for level in range(low, high + 1, step)],
        dates=[(mark, brief((start + span * mark / 100).date())) for mark in marks],
    )
