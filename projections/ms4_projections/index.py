"""Every place, person and number by which someone may ask for a case. A complainant is never among them."""

from collections.abc import Iterable
from functools import cache

from ms4_es.domain.events import AppearanceEntered, Event
from ms4_es.law.case_file import CasePosition
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot

_COLUMNS = {
    "addresses": ("premises", "respondent_address", "owner_address", "address"),
    "names": ("respondent", "owner", "name"),
    "numbers": ("number", "receipt", "docket", "reference", "parcel_id", "respondent_id"),
}


@cache
def _indexed(kind: type[Event]) -> list[tuple[int, str]]:
    fields = () if kind is AppearanceEntered else kind.__struct_fields__
    return [(column, name) for column, names in enumerate(_COLUMNS.values()) for name in names if name in fields]


def _rows(position: CasePosition) -> Iterable[Row]:
    found: tuple[dict[str, None], ...] = ({}, {}, {})
    for act in position.record.acts:
        for column, name in _indexed(type(act.fact)):
            if value := getattr(act.fact, name):
                found[column][value] = None
    yield tuple(map("; ".join, found))


INDEX = Snapshot("case_index", dict.fromkeys(_COLUMNS, str), _rows)


def _answer(reader: Reader) -> Iterable[Row]:
    return sorted(reader.rows(INDEX))


PROJECTION = Projection(
    "index",
    "Index of addresses, names and numbers",
    dict.fromkeys(("case", "town", *_COLUMNS), "text"),
    (INDEX,),
    _answer,
)
