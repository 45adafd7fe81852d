"""What earlier exports put in a case. An entry's id names its series, and the export that it came from."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Event

# Ledgers hold these ids, so their form must never change.
_SUFFIX = re.compile(r"(?:@([0-9]{4}-[0-9]{2}-[0-9]{2}))?(?:#[0-9]+)?\Z")


class Held(NamedTuple):
    entry: AnyEntry
    kind: type[Event]
    values: dict[str, Any]
    exported: str  # the export's date, or nothing if none was given


class Holdings:
    """An entry that was voided here still counts as the source's word, so that it is not brought in again."""

    def __init__(self, case: Case | None) -> None:
        self.entries = case.entries if case else ()
        self.ids = {entry.id for entry in self.entries}
        self.counts: dict[str, int] = {}
        self.successors = {entry.replaces: entry for entry in self.entries if entry.replaces}
        self.series: dict[str, list[Held]] = {}
        for entry in self.entries:
            id, exported = split_id(entry.id)
            for name in {id, entry.id}:  # a map's own name for a fact may end like a suffix
                self.series.setdefault(name, []).append(_held(entry, exported))

    @property
    def series_ids(self) -> list[str]:
        return [*dict.fromkeys(split_id(entry.id)[0] for entry in self.entries)]

    @property
    def latest_export(self) -> str:
        return max((stored.exported for own in self.series.values() for stored in own), default="")

    def said(self, id: str) -> list[Held]:
        return self.series.get(id, [])

    def corrected(self, id: str) -> list[Held]:
        """As `said`, with each entry that was corrected here as it now stands."""
        found = []
        for stored in self.said(id):
            entry = stored.entry
            while entry.entry in self.successors:
                entry = self.successors[entry.entry]
            found.append(stored if entry is stored.entry else _held(entry, stored.exported))
        return found

    def accounts_of(self, id: str, exported: date | None) -> Iterator[list[Held]]:
        """Each state that an export may show and yet bring no news: the latest, or an earlier export's."""
        for held in (self.said(id), self.corrected(id)):
            yield held
            for day in [exported.isoformat()] if exported else sorted({"", *(stored.exported for stored in held)}):
                yield [stored for stored in held if stored.exported <= day]

    def new_id(self, id: str, exported: date | None) -> str:
        stem = f"{id}@{exported}" if exported else id
        name = stem
        while name in self.ids:
            self.counts[stem] = self.counts.get(stem, 1) + 1
            name = f"{stem}#{self.counts[stem]}"
        self.ids.add(name)
        return name


def split_id(id: str) -> tuple[str, str]:
    found = _SUFFIX.search(id)
    assert found
    return id[: found.start()], found[1] or ""


def _held(entry: AnyEntry, exported: str) -> Held:
    kind = type(entry.fact)
    return Held(entry, kind, {name: getattr(entry.fact, name) for name in fields_of(kind)}, exported)
