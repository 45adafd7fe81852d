"""Compares a series with what the ledger holds of it. Nothing stored is edited: a change is a new, dated fact."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import product
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import IDENTIFYING
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Zone
from ms4_es.importing.maps.map_file import Rule
from ms4_es.importing.maps.rows import RowFact, TicketRow
from ms4_es.importing.maps.series import ADJUSTMENTS, DOCUMENTS, SUMS, Series, name_of, sum_of
from ms4_es.importing.maps.tickets import Ticket

# Ledgers hold these ids, so their form must never change.
_SUFFIX = re.compile(r"(?:@([0-9]{4}-[0-9]{2}-[0-9]{2}))?(?:#[0-9]+)?\Z")
_SUPERSEDING = (e.DecisionEntered, e.NoteAdded, *IDENTIFYING)  # a later one takes the place of the one before


class StoredFact(NamedTuple):
    entry: AnyEntry
    kind: type[e.Event]
    values: dict[str, Any]
    exported: str  # the export's date, or nothing if none was given


class StoredCase:
    """What earlier exports put in a case. A voided entry still counts, so that it is not imported again.

    An entry's id names its series, and the export that it came from.
    """

    def __init__(self, case: Case | None) -> None:
        self.entries = case.entries if case else ()
        self.ids = {entry.id for entry in self.entries}
        self.counts: dict[str, int] = {}
        self.successors = {entry.replaces: entry for entry in self.entries if entry.replaces}
        self.series: dict[str, list[StoredFact]] = {}
        for entry in self.entries:
            id, exported = split_id(entry.id)
            for name in {id, entry.id}:  # a map's own name for a fact may end like a suffix
                self.series.setdefault(name, []).append(_stored_fact(entry, exported))

    @property
    def series_ids(self) -> list[str]:
        return [*dict.fromkeys(split_id(entry.id)[0] for entry in self.entries)]

    @property
    def latest_export(self) -> str:
        return max((stored.exported for facts in self.series.values() for stored in facts), default="")

    def as_imported(self, id: str) -> list[StoredFact]:
        return self.series.get(id, [])

    def corrected(self, id: str) -> list[StoredFact]:
        """Like `as_imported`, with each entry that was corrected here as it now stands."""
        found = []
        for stored in self.as_imported(id):
            entry = stored.entry
            while entry.entry in self.successors:
                entry = self.successors[entry.entry]
            found.append(stored if entry is stored.entry else _stored_fact(entry, stored.exported))
        return found

    def past_states(self, id: str, exported: date | None) -> Iterator[list[StoredFact]]:
        """Each state that an export may show without being a change: the latest, or an earlier export's."""
        for facts in (self.as_imported(id), self.corrected(id)):
            yield facts
            for day in [exported.isoformat()] if exported else sorted({"", *(stored.exported for stored in facts)}):
                yield [stored for stored in facts if stored.exported <= day]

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


def _stored_fact(entry: AnyEntry, exported: str) -> StoredFact:
    kind = type(entry.fact)
    return StoredFact(entry, kind, {name: getattr(entry.fact, name) for name in fields_of(kind)}, exported)


class Altered(NamedTuple):
    fact: RowFact
    stored: StoredFact
    names: list[str]  # of the fields that differ


@dataclass(slots=True)
class Diff:
    known: dict[RowFact, StoredFact] = field(default_factory=dict)
    new: list[RowFact] = field(default_factory=list)
    superseding: list[Altered] = field(default_factory=list)
    altered: list[Altered] = field(default_factory=list)  # in ways that no new fact can fix
    gap: Cents = 0  # the change in the sum that `new` leaves
    dating: RowFact | None = None  # the fact whose own date is that of the change

    def __bool__(self) -> bool:
        return bool(self.new or self.superseding or self.altered or self.gap)


def diff_of(series: Series, entries: list[StoredFact], zone: Zone | None) -> Diff:
    kind, diff = series.rule.kind, Diff()
    same_type = [stored for stored in entries if stored.kind is kind]
    is_running_total = kind in ADJUSTMENTS and kind not in DOCUMENTS
    if len(series.facts) == 1 and kind in _SUPERSEDING:
        same_type = same_type[-1:]
    left = _match(series, same_type, zone, diff)
    taken = {stored.entry.entry for stored in diff.known.values()}
    free = [stored for stored in same_type if stored.entry.entry not in taken]
    for fact in left:
        earlier = None if fact.faulty else _counterpart(series, fact, free, zone)
        if earlier is None:
            diff.new.append(fact)
            continue
        free = [stored for stored in free if stored is not earlier]
        if not is_running_total:
            names = [name for name in differing(fact, earlier, zone) if kind not in ADJUSTMENTS or name not in SUMS]
            if names:
                (diff.superseding if kind in _SUPERSEDING else diff.altered).append(Altered(fact, earlier, names))
    if kind in ADJUSTMENTS and not any(fact.faulty for fact in series.facts):
        _compare_sums(series, entries, diff)
    return diff


def _match(series: Series, same_type: list[StoredFact], zone: Zone | None, diff: Diff) -> list[RowFact]:
    """Pairs each fact with an entry that says the same: first those at the same time, then those with no sure time."""
    timed: dict[str, list[StoredFact]] = {}
    for stored in same_type:
        timed.setdefault(stored.values["at"], []).append(stored)
    unsure = [stored for stored in same_type if "at" in stored.entry.estimated]
    taken: set[int] = set()
    for exact in (True, False) if same_type else ():
        for fact in series.facts:
            if fact.faulty or fact in diff.known:
                continue
            others = same_type if "at" in fact.estimated else unsure
            for stored in timed.get(_stored(fact.values["at"], zone), []) if exact else others:
                if stored.entry.entry not in taken and not any(differing(fact, stored, zone)):
                    diff.known[fact] = stored
                    taken.add(stored.entry.entry)
                    break
    return [fact for fact in series.facts if fact not in diff.known]


def _counterpart(series: Series, fact: RowFact, entries: list[StoredFact], zone: Zone | None) -> StoredFact | None:
    """The entry of which a fact is another version."""
    kind, at = series.rule.kind, _stored(fact.values["at"], zone)
    name, party = name_of(kind, fact.values), fact.values.get("party")
    for entry in entries[::-1]:
        if name is not None and name == name_of(kind, entry.values):
            return entry
        if name is None and party in (None, entry.values.get("party")):
            unsure = "at" in fact.estimated or (
                kind not in ADJUSTMENTS and "at" in entry.entry.estimated and at <= entry.values["at"]
            )
            if series.once or unsure or at == entry.values["at"]:
                return entry
    return entries[-1] if name is not None and entries and len(series.facts) == 1 else None


def _compare_sums(series: Series, entries: list[StoredFact], diff: Diff) -> None:
    kind = series.rule.kind
    gap = series.total - stored_total(kind, entries)
    if entries and kind not in DOCUMENTS and (gap == 0 or len(series.facts) == 1):  # the row has the sum so far
        diff.dating, diff.new = diff.new[0] if diff.new and gap > 0 else None, []
    if not series.decided and (series.facts or kind not in DOCUMENTS):
        diff.gap = gap - sum(sum_of(fact.values) for fact in diff.new)


def stored_total(kind: type[e.Event], entries: list[StoredFact]) -> Cents:
    """The sum of a series, after the rises and falls that later exports recorded."""
    fall = ADJUSTMENTS[kind][1]
    return sum(sum_of(stored.values) * (-1 if stored.kind is fall else 1) for stored in entries)


def is_stored(fact: RowFact, entries: list[StoredFact], zone: Zone | None) -> bool:
    """Whether the ledger has this fact, or its sum as the total of its series."""
    kind = fact.rule.kind
    if entries and kind in ADJUSTMENTS and sum_of(fact.values) == stored_total(kind, entries):
        return True
    return any(
        stored.kind is kind
        and not any(differing(fact, stored, zone))
        and all(stored.values.get(name) in (None, fact.values[name]) for name in CASE_FIELDS if name in fact.values)
        for stored in entries
    )


def match_twins(twins: list[Ticket], stored_cases: dict[str, StoredCase], rules: list[Rule]) -> None:
    """Give each ticket the row that is most like what the ledger has under its key.

    With no key in the map, tickets of one time, place and respondent differ only by a serial number.
    """

    def marks(rule: Rule, values: dict[str, Any]) -> set[tuple[str, str, str]]:
        names = [name for name in rule.fields if rule.columns(name) and values.get(name) and name not in SUMS]
        return {(rule.name, name, str(values[name])[: 10 if name == "at" else None]) for name in names}

    wanted: dict[Ticket, set[tuple[str, str, str]]] = {}
    for ticket, rule in product([ticket for ticket in twins if ticket.case in stored_cases], rules):
        entries = stored_cases[ticket.case].as_imported(
            "/".join([*dict.fromkeys([ticket.case, ticket.key]), rule.name])
        )
        if entries:
            total = stored_total(rule.kind, entries) if rule.kind in ADJUSTMENTS else 0
            wanted.setdefault(ticket, set()).update(marks(rule, entries[0].values), [(rule.name, "", str(total))])
    if not wanted:
        return
    free: dict[frozenset[tuple[str, str, str]], list[TicketRow]] = {}
    for row in (ticket.rows[0] for ticket in twins):
        found = {mark for fact in row.facts for mark in marks(fact.rule, fact.values)}
        found |= {(fact.rule.name, "", str(sum_of(fact.values))) for fact in row.facts if not fact.faulty}
        free.setdefault(frozenset(found), []).append(row)
    for ticket in sorted(
        twins, key=lambda ticket: (frozenset(wanted.get(ticket, ())) not in free, ticket not in wanted)
    ):
        stored = frozenset(wanted.get(ticket, ()))
        nearest = stored if stored in free else min(free, key=lambda found: len(found ^ stored) if stored else 0)
        ticket.rows = [free[nearest].pop(0)]
        ticket.rows[0].ticket = ticket.key
        if not free[nearest]:
            del free[nearest]


def differing(fact: RowFact, stored: StoredFact, zone: Zone | None) -> Iterator[str]:
    """An empty cell says nothing. What describes the case as a whole is compared apart."""
    skipped = {CONFIDENTIAL_FIELD, "entry", *stored.entry.resolved}
    skipped.update(CASE_FIELDS if issubclass(stored.kind, e.Opening) else ())
    if "at" in fact.estimated or "at" in stored.entry.estimated:
        skipped.add("at")
    for name, value in fact.values.items():
        if name not in skipped and _stored(value, zone) != stored.values[name]:
            yield name


def _stored(value: Any, zone: Zone | None) -> Any:
    if isinstance(value, date):
        with suppress(ValueError):  # a time that the clocks skip or repeat
            return zone.store(value) if zone else value.isoformat()
        return value.isoformat()
    return value
