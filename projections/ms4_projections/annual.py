"""The annual report as a town files it, and what has changed in a year since it was filed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import AnnualReportFiled
from ms4_es.domain.events.reporting import FILINGS
from ms4_es.domain.wording import counted
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_projections.annual_figures import COLUMNS, DISCHARGE_COLUMNS, Span, discharge_table, figures
from ms4_projections.cases import CASES
from ms4_projections.places import COORDINATES, PLACES
from ms4_projections.timeline import FACTS
from ms4_projections.violations import VIOLATIONS


class Filing(NamedTuple):
    entry: int
    known_at: int
    fact: AnnualReportFiled


def filings(reader: Reader) -> list[Filing]:
    """Each town's latest filing for each year, since an amended report replaces the first."""
    latest = {}
    for entries in reader.streams(FILINGS):
        firsts = first_entries(entries)  # a corrected filing was still run when it was first entered
        for filed in sorted(of_kind(live_items(entries), AnnualReportFiled), key=lambda item: item.fact.at):
            fact = filed.fact
            if reader.towns[fact.town].zone.span(fact.at)[0] <= reader.nows[fact.town]:
                [known] = reader.entries([min(fact.known_at or filed.entry, firsts[filed.entry])])
                latest[fact.town, fact.year] = Filing(filed.entry, known.transaction[1], fact)
    return [latest[key] for key in sorted(latest)]


def changes_since_filing(reader: Reader, span: Span, filing: Filing) -> Iterator[Row]:
    """What differs between the report as it was known when it was filed, and as it is known now."""
    then, now = (
        _cells(source, span, filing.fact.town) for source in (reader.at(reader.question.as_of, filing.known_at), reader)
    )
    for key in dict.fromkeys([*then, *now]):
        before, after = then.get(key), now.get(key)
        if before is None or after is None:
            yield *key, "row", *("listed" if source else "not listed" for source in (before, after))
        else:
            yield from ((*key, name, before[name], after[name]) for name in before if before[name] != after[name])


def _cells(reader: Reader, span: Span, town: str) -> dict[tuple[str, str | None], dict[str, object]]:
    """The rows of both tables, each under its item and any one case that it is about."""
    cells: dict[tuple[str, str | None], dict[str, object]] = {}
    repeats: Counter[object] = Counter()
    for row in (dict(zip(COLUMNS, figure, strict=True)) for figure in figures(reader, span) if figure[0] == town):
        if row["section"] == "each complaint":
            repeats[key := (row["date"], row["cases"])] += 1
            cells[f"Complaint {repeats[key]} of {row['date']}", row["cases"]] = row
        elif row["section"] != "each discharge":
            cells[row["item"], None] = row
    for discharge in discharge_table(reader, span):
        if discharge[0] == town:
            cells[f"Discharge {discharge[2]}", discharge[1]] = dict(zip(DISCHARGE_COLUMNS, discharge, strict=True))
    return cells


def _changes(reader: Reader) -> Iterator[Row]:
    """The changes in the year asked for, or else in every year that was filed."""
    for filing in filings(reader):
        span, question = Span.of_year(filing.fact.year), reader.question
        asked = Span.asked(question) if question.year or question.start or question.end else span
        if asked.first <= span.last and span.first <= asked.last:
            for change in changes_since_filing(reader, span, filing):
                yield filing.fact.town, filing.fact.year, filing.entry, *change


def _notes(reader: Reader) -> Iterator[str]:
    question, span = reader.question, Span.asked(reader.question)
    if question.year and (question.start or question.end):
        yield f"A year was given, so the dates were not used: this covers {span.first} to {span.last}."
    for filing in filings(reader):
        if span == Span.of_year(filing.fact.year):
            count = len([*changes_since_filing(reader, span, filing)])
            since = f"It has {counted(count, 'change')} since, listed in annual-changes" if count else "It is unchanged"
            yield f"{filing.fact.town} filed this report on {filing.fact.at[:10]} (entry {filing.entry}). {since}."


_TABLES = (CASES, FACTS, VIOLATIONS, PLACES)
PROJECTION = Projection(
    "annual",
    "MS4 annual report: illicit discharges",
    {
        **dict.fromkeys(COLUMNS, "text"),
        **dict.fromkeys(("count", "days"), "count"),
        **dict.fromkeys(("date", "ended"), "when"),
    },
    _TABLES,
    lambda reader: figures(reader, Span.asked(reader.question)),
    options=("year",),
    notes=_notes,
)
DISCHARGES = Projection(
    "annual-discharges",
    "MS4 annual report: the table of discharges",
    {
        **dict.fromkeys(DISCHARGE_COLUMNS, "text"),
        **dict.fromkeys(COORDINATES, "number"),
        "found": "when",
        "eliminated": "when",
        "days": "count",
    },
    _TABLES,
    lambda reader: discharge_table(reader, Span.asked(reader.question)),
    options=("year",),
    notes=_notes,
)
CHANGES = Projection(
    "annual-changes",
    "MS4 annual report: changes since filing",
    {
        "town": "text",
        **dict.fromkeys(("year", "filed_in"), "count"),
        **dict.fromkeys(("item", "case", "field"), "text"),
        **dict.fromkeys(("as_filed", "as_now_known"), "mixed"),
    },
    _TABLES,
    _changes,
    options=("year",),
)
