"""Walks over every piece of text that a person typed into an entry."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import structs

from ms4_es.domain.case.found import reworded
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, FieldSpec, fields_of
from ms4_es.domain.entry import AnyEntry

# The ledger fills these in, or checks them against a closed list.
_NOT_TYPED = (
    *(CONFIDENTIAL_FIELD, "sha256", "digest", "named_in", "fact_type", "field"),
    *("pack", "holidays", "zone_offsets", "origin", "latitude", "longitude"),
)


class Typed(NamedTuple):
    place: str  # such as "7.note" or "9.violations.0". Purges store these, so the form must not change
    field: str
    text: str

    @property
    def entry(self) -> int:
        return int(self.place.partition(".")[0])


def retyped(entry: AnyEntry, change: Callable[[Typed], str]) -> AnyEntry:
    """The entry with each piece of typed text replaced by what `change` returns."""

    def text(field: str, value: Any, place: str = "") -> Any:
        return value and change(Typed(f"{entry.entry}.{place or field}", field, value))

    def field(spec: FieldSpec, value: Any, within: str = "") -> Any:
        place = within + spec.name
        if not value or spec.name in _NOT_TYPED:
            return value
        if spec.name == "particulars":
            return reworded(value, lambda inner, found: field(inner, found, f"{place}."))
        if spec.kind == "names":
            return tuple(text(spec.name, item, f"{place}.{index}") for index, item in enumerate(value))
        return text(spec.name, value, place) if spec.kind in ("name", "text") or spec.name == "category" else value

    fields = {name: field(spec, getattr(entry.fact, name)) for name, spec in fields_of(type(entry.fact)).items()}
    envelope = {name: text(name, getattr(entry, name)) for name in ("case", "id", "operator", "override")}
    if entry.authority:
        envelope["authority"] = structs.replace(entry.authority, approver=text("approver", entry.authority.approver))
    return structs.replace(entry, fact=structs.replace(entry.fact, **fields), **envelope)


def typed_in(entry: AnyEntry) -> list[Typed]:
    found = []

    def collect(typed: Typed) -> str:
        found.append(typed)
        return typed.text

    retyped(entry, collect)
    return found
