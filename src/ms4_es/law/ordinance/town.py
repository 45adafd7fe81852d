"""The `Town` aggregate: the packs that a town adopted, and its calendar."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ms4_es.domain.case import voids_in
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import OfficeClosed, RulesAdopted
from ms4_es.domain.zone import Day, Instant, adopted_zone
from ms4_es.law.ordinance.calendar import Calendar
from ms4_es.law.ordinance.pack import Pack, Step
from ms4_es.law.ordinance.pack.steps import types_in
from ms4_es.law.ordinance.pack_file import read_pack
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.ordinance.standard_steps import standard_steps


@dataclass(frozen=True)
class Adoption:
    entry: int
    effective: date
    pack: Pack
    fact: RulesAdopted

    @cached_property
    def steps(self) -> dict[str, Step]:
        """The standard steps that it switches on, and its own."""
        return dict(standard_steps(self.pack)) | self.pack.steps


class Town:
    def __init__(self, entries: Sequence[AnyEntry]) -> None:
        self.entries = entries
        voided = voids_in(entries)
        live = [entry for entry in entries if entry.entry not in voided]
        by_date = {  # of two adoptions with one effective date, the later entry holds
            fact.effective: Adoption(entry.entry, date.fromisoformat(fact.effective), read_pack(fact.pack), fact)
            for entry in live
            if type(fact := entry.fact) is RulesAdopted
        }
        self.adoptions = [by_date[effective] for effective in sorted(by_date)]
        self.id = self.adoptions[0].pack.town
        offsets = [(adoption.effective, adoption.fact.zone_offsets) for adoption in self.adoptions]
        self.zone = adopted_zone(self.adoptions[-1].pack.zone, offsets)
        self.starts = [self.zone.start_of(adoption.effective.toordinal()) for adoption in self.adoptions]
        steps = [item for adoption in self.adoptions for item in adoption.pack.steps.items()]
        self.rules = RULES | {name: step.terms for name, step in steps}  # every deadline that it may have
        self.own_steps = (*dict(steps),)
        self.starting_own_steps = {kind for _, step in steps for kind in types_in(step.starts)}
        self.awaiting_own_steps = {kind for _, step in steps for kind in types_in(step.before)}
        self.charges_lateness = any(
            adoption.pack.collections.late_penalties or adoption.pack.collections.interest
            for adoption in self.adoptions
        )
        self.calendar = Calendar(
            first=self.adoptions[0].effective.toordinal(),
            last=date(self.adoptions[-1].pack.holidays.through, 12, 31).toordinal(),
            holidays=self._holidays(),
            closures={
                date.fromisoformat(fact.date).toordinal(): fact.reason or ""
                for entry in live
                if type(fact := entry.fact) is OfficeClosed
            },
        )

    def adoption_at(self, instant: Instant) -> Adoption:
        """The one in force. Before the first there is no fact to ask about, so the first answers."""
        return self.adoptions[bisect_right(self.starts, instant, 1) - 1]

    def adoptions_from(self, instant: Instant) -> list[Adoption]:
        """The one in force, and all later ones."""
        return self.adoptions[bisect_right(self.starts, instant, 1) - 1 :]

    def pack_at(self, instant: Instant) -> Pack:
        return self.adoptions[-1].pack if instant >= self.starts[-1] else self.adoption_at(instant).pack

    def _holidays(self) -> dict[Day, str]:
        """Each day takes its holiday from the adoption in force on it."""
        days: dict[Day, str] = {}
        for adoption in self.adoptions:
            start = adoption.effective.toordinal()
            days = {day: name for day, name in days.items() if day < start}
            for written, name in adoption.fact.holidays.items():
                day = date.fromisoformat(written).toordinal()
                if day >= start:
                    days[day] = name
        return days


def towns_of(entries: Iterable[AnyEntry]) -> dict[str, Town]:
    """The towns in the order of their first adoption, from their entries in the order of the log."""
    grouped: dict[str, list[AnyEntry]] = {}
    for entry in entries:
        grouped.setdefault(entry.town or "", []).append(entry)
    return {name: Town(town_entries) for name, town_entries in grouped.items()}
