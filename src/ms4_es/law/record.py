"""The record of a case: its facts so far, filed by what they concern. It grows by `after`, and never changes."""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact, F
from ms4_es.domain.case.parties import IDENTIFYING, RESPONDENT, Debtors, Particulars, named_in
from ms4_es.domain.case.scenario import PartyReadings
from ms4_es.domain.case.standing import Appeal, Decision, appeals_in
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Instant, Zone
from ms4_es.law.ordinance.pack import Pack, Readings
from ms4_es.law.ordinance.town import Town
from ms4_es.law.time.periods import TimePoint, describe_act, point_of

Filed = tuple[DatedFact[Any], ...]
_IN_ORDER = attrgetter("index")
_SERVICE = (e.CitationServed, e.DeliveryConfirmed, e.DeliveryFailed)


@cache
def _has_its_own_index(kind: type[e.Event]) -> bool:
    return issubclass(kind, (e.Covering, e.Sighting, *_SERVICE, *IDENTIFYING))


class CaseRecord(Struct, frozen=True, eq=False):
    town: Town
    zone: Zone
    opening: Particulars
    chosen_readings: Mapping[str, str] | None
    particulars: Particulars
    debtor: str = RESPONDENT
    debtors: Debtors | None = None  # whose each fact is as recorded, once findings have made these facts differ
    assessed: Mapping[int, Cents] = {}  # by entry: the sum of each decision that named none, as it was when recorded
    party_readings: PartyReadings = {}  # these hold for one party each, in place of `chosen_readings`
    acts: tuple[AnyFact, ...] = ()
    by_type: Mapping[type[e.Event], Filed] = {}
    sightings: Mapping[str, DatedFact[e.Sighting]] = {}  # each violation's first
    by_violation: Mapping[str, tuple[DatedFact[e.Covering], ...]] = {}
    by_document: Mapping[str, Filed] = {}  # what became of each numbered document: service again, and delivery
    appeals: tuple[Appeal, ...] = ()
    vacated: frozenset[int] = frozenset()
    decisions: tuple[Decision, ...] = ()  # those that stand

    @classmethod
    def empty(
        cls, town: Town, opening: Particulars, readings: Mapping[str, str] | None = None, debtor: str = RESPONDENT
    ) -> "CaseRecord":
        return cls(town, town.zone, opening, readings, opening, debtor)

    def after(self, following: Sequence[DatedFact[Any]]) -> "CaseRecord":
        """With the facts that come next. One at a time or all at once, the result is the same."""
        by_type, sightings = {**self.by_type}, {**self.sightings}
        by_violation, by_document, particulars = {**self.by_violation}, {**self.by_document}, self.particulars
        for act in following:
            fact, one = act.fact, (act,)
            kind: type[e.Event] = type(fact)
            by_type[kind] = by_type[kind] + one if kind in by_type else one
            if not _has_its_own_index(kind):
                continue
            if isinstance(fact, e.Covering):
                for name in fact.violations:
                    by_violation[name] = by_violation.get(name, ()) + one
            elif isinstance(fact, e.Sighting):
                sightings.setdefault(fact.violation or "", act)
            elif isinstance(fact, _SERVICE):
                by_document[fact.number] = by_document.get(fact.number, ()) + one
            elif isinstance(fact, IDENTIFYING) and named_in(fact)[0] in (None, self.debtor):
                particulars = particulars.after(fact)
        acts, vacated, decisions = (*self.acts, *following), self.vacated, self.decisions
        if e.DecisionEntered in by_type:
            vacated = frozenset(act.fact.entry for act in by_type.get(e.DecisionVacated, ()))
            decisions = tuple(act for act in by_type[e.DecisionEntered] if act.entry not in vacated)
        heard = {act for act in by_type.get(e.CitationIssued, ()) if self.pack(act).hearings.every_citation}
        appeals = appeals_in(acts, heard) if heard or e.AppealFiled in by_type else ()
        return replace(
            self,
            particulars=particulars,
            acts=acts,
            by_type=by_type,
            sightings=sightings,
            by_violation=by_violation,
            by_document=by_document,
            appeals=appeals,
            vacated=vacated,
            decisions=decisions,
        )

    def through(self, last: AnyFact) -> "CaseRecord":
        """As it stood just after one of its facts."""
        return self.anew([act for act in self.acts if act.index <= last.index])

    def anew(self, acts: Sequence[AnyFact]) -> "CaseRecord":
        """The same case with other facts."""
        empty = CaseRecord.empty(self.town, self.opening, self.chosen_readings, self.debtor)
        return replace(empty, debtors=self.debtors, assessed=self.assessed, party_readings=self.party_readings).after(
            acts
        )

    def appeals_among(self, acts: Sequence[AnyFact]) -> tuple[Appeal, ...]:
        """As some of its facts leave them."""
        return appeals_in(acts, {appeal.filed for appeal in self.appeals if appeal.automatic})

    @property
    def last_at(self) -> Instant:
        """The time of the last fact that has a legal effect. Fines run on, so a later note must not stand in for it."""
        for act in reversed(self.acts):
            if not isinstance(act.fact, e.NO_LEGAL_EFFECT):
                return act.at
        return 0

    def readings(self, party: str | None = None) -> Readings:
        """A case keeps the readings in force at its first citation."""
        citations = self.by_type.get(e.CitationIssued)
        readings = self.town.pack_at(citations[0].at if citations else self.last_at).readings
        own = {name: answer for (whose, name), answer in self.party_readings.items() if whose == (party or self.debtor)}
        chosen = {**(self.chosen_readings or {}), **own}
        return readings.model_copy(update=chosen) if chosen else readings

    def of(self, *kinds: type[F]) -> Sequence[DatedFact[F]]:
        """The facts of some types, in order."""
        found: Sequence[DatedFact[F]] = ()
        by_type = self.by_type
        for kind in kinds:
            if kind in by_type:
                found = sorted([*found, *by_type[kind]], key=_IN_ORDER) if found else by_type[kind]
        return found

    def first_after(self, start: AnyFact, *kinds: type[F]) -> DatedFact[F] | None:
        for act in self.of(*kinds):
            if act.latest >= start.earliest:
                return act
        return None

    def vacating_of(self, decision: AnyFact) -> AnyFact | None:
        return next((act for act in self.of(e.DecisionVacated) if act.fact.entry == decision.entry), None)

    def pack(self, act: AnyFact) -> Pack:
        return self.town.pack_at(act.at)

    def point(self, act: AnyFact) -> TimePoint:
        return point_of(act, self.zone)

    def describe(self, act: AnyFact) -> str:
        return describe_act(act, self.zone)
