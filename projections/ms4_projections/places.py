"""Where each case that was located is. Other cases have no row."""

from collections.abc import Iterable

from ms4_es.domain.events import DischargeLocated
from ms4_es.law.case_file import CasePosition
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot
from ms4_projections.cases import CASES, cases_opened

COORDINATES = ("latitude", "longitude")
WHERE = ("outfall", "receiving_water", *COORDINATES)


def _rows(position: CasePosition) -> Iterable[Row]:
    if located := position.record.of(DischargeLocated):
        return [
            tuple(next(filter(None, (getattr(act.fact, name) for act in reversed(located))), None) for name in WHERE)
        ]
    return ()


PLACES = Snapshot("places", dict.fromkeys(WHERE, str), _rows)


def places_by_case(reader: Reader) -> dict[str, Row]:
    return {row[0]: (*row[2:4], *(text and float(text) for text in row[4:])) for row in reader.rows(PLACES)}


def _answer(reader: Reader) -> Iterable[Row]:
    places = places_by_case(reader)
    return [(*row[:2], row[4], *places[row[0]]) for row in cases_opened(reader) if row[0] in places]


PROJECTION = Projection(
    "places",
    "Outfalls and coordinates",
    {**dict.fromkeys(("case", "town", "premises", *WHERE), "text"), **dict.fromkeys(COORDINATES, "number")},
    (CASES, PLACES),
    _answer,
)
