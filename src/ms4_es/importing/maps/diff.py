"""Compares a series with what the ledger holds of it. Nothing stored is edited: what changed is a new, dated fact."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import IDENTIFYING
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Zone
from ms4_es.importing.maps.recipes import Given
from ms4_es.importing.maps.series import DOCUMENTS, MOVES, SUMS, Series, name_of, sum_of
from ms4_es.importing.maps.stored_facts import Held

_SUPERSEDING = (e.DecisionEntered, e.NoteAdded, *IDENTIFYING)  # a later one takes the place of the one before


class Altered(NamedTuple):
    fact: Given
    held: Held
    names: list[str]  # of the fields that differ


@dataclass(slots=True)
class News:
    known: dict[Given, Held] = field(default_factory=dict)
    new: list[Given] = field(default_factory=list)
    superseding: list[Altered] = field(default_factory=list)
    altered: list[Altered] = field(default_factory=list)  # in ways that no new fact can mend
    was: Cents = 0
    gap: Cents = 0  # the change in the sum that `new` leaves
    dating: Given | None = None  # the fact whose own date is that of the change

    def __bool__(self) -> bool:
        return bool(self.new or self.superseding or self.altered or self.gap)


def news_of(series: Series, held: list[Held], zone: Zone | None) -> News:
    kind, news = series.recipe.kind, News()
    own = [stored for stored in held if stored.kind is kind]
    running = kind in MOVES and kind not in DOCUMENTS
    if len(series.facts) == 1 and kind in _SUPERSEDING:
        own = own[-1:]
    left = _match(series, own, zone, news)
    taken = {stored.entry.entry for stored in news.known.values()}
    free = [stored for stored in own if stored.entry.entry not in taken]
    for fact in left:
        earlier = None if fact.faulty else _counterpart(series, fact, free, zone)
        if earlier is None:
            news.new.append(fact)
            continue
        free = [stored for stored in free if stored is not earlier]
        if not running:
            names = [name for name in differing(fact, earlier, zone) if kind not in MOVES or name not in SUMS]
            if names:
                (news.superseding if kind in _SUPERSEDING else news.altered).append(Altered(fact, earlier, names))
    if kind in MOVES and not any(fact.faulty for fact in series.facts):
        _weigh(series, held, news)
    return news


def _match(series: Series, own: list[Held], zone: Zone | None, news: News) -> list[Given]:
    """Pairs each fact with an entry that says the same: first those at the same time, then those with no sure time."""
    timed: dict[str, list[Held]] = {}
    for stored in own:
        timed.setdefault(stored.values["at"], []).append(stored)
    unsure = [stored for stored in own if "at" in stored.entry.estimated]
    taken: set[int] = set()
    for exact in (True, False) if own else ():
        for fact in series.facts:
            if fact.faulty or fact in news.known:
                continue
            others = own if "at" in fact.estimated else unsure
            for stored in timed.get(_stored(fact.values["at"], zone), []) if exact else others:
                if stored.entry.entry not in taken and not any(differing(fact, stored, zone)):
                    news.known[fact] = stored
                    taken.add(stored.entry.entry)
                    break
    return [fact for fact in series.facts if fact not in news.known]


def _counterpart(series: Series, fact: Given, entries: list[Held], zone: Zone | None) -> Held | None:
    """The entry of which a fact is another version."""
    kind, at = series.recipe.kind, _stored(fact.values["at"], zone)
    name, party = name_of(kind, fact.values), fact.values.get("party")
    for entry in entries[::-1]:
        if name is not None and name == name_of(kind, entry.values):
            return entry
        if name is None and party in (None, entry.values.get("party")):
            unsure = "at" in fact.estimated or (
                kind not in MOVES and "at" in entry.entry.estimated and at <= entry.values["at"]
            )
            if series.once or unsure or at == entry.values["at"]:
                return entry
    return entries[-1] if name is not None and entries and len(series.facts) == 1 else None


def _weigh(series: Series, held: list[Held], news: News) -> None:
    kind, fall = series.recipe.kind, MOVES[series.recipe.kind][1]
    news.was = sum(sum_of(stored.values) * (-1 if stored.kind is fall else 1) for stored in held)
    gap = series.total - news.was
    if held and kind not in DOCUMENTS and (gap == 0 or len(series.facts) == 1):  # the row has the sum so far
        news.dating, news.new = news.new[0] if news.new and gap > 0 else None, []
    if not series.decided and (series.facts or kind not in DOCUMENTS):
        news.gap = gap - sum(sum_of(fact.values) for fact in news.new)


def differing(fact: Given, held: Held, zone: Zone | None) -> Iterator[str]:
    """An empty cell says nothing. What describes the case as a whole is compared apart."""
    skipped = {CONFIDENTIAL_FIELD, "entry", *held.entry.resolved}
    skipped.update(CASE_FIELDS if issubclass(held.kind, e.Opening) else ())
    if "at" in fact.estimated or "at" in held.entry.estimated:
        skipped.add("at")
    for name, value in fact.values.items():
        if name not in skipped and _stored(value, zone) != held.values[name]:
            yield name


def _stored(value: Any, zone: Zone | None) -> Any:
    if isinstance(value, date):
        with suppress(ValueError):  # a time that the clocks skip or repeat
            return zone.store(value) if zone else value.isoformat()
        return value.isoformat()
    return value
