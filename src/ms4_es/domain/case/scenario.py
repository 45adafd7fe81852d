"""Another version of a case's facts: one that is contended, or one that a hearing officer has found."""

from collections.abc import Iterable, Mapping, Set

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.found import FOUND_OTHERWISE, changes_found, omitted_fact
from ms4_es.domain.events import Event, HearingFinding, OmissionFound, ReadingTaken

Numbered = tuple[int, Event]
PartyReadings = Mapping[tuple[str, str], str]  # each answer, by the party and the question


class Scenario(Struct, frozen=True):
    without: Set[int] = frozenset()  # the entries that are left out
    changes: Mapping[int, Mapping[str, object]] = {}  # other values, in stored form, for some entries' fields
    assumed: tuple[Numbered, ...] = ()  # facts that are not recorded, under numbers that no entry of the case has
    readings: Mapping[str, str] = {}
    party_readings: PartyReadings = {}  # these hold for one party each, in place of `readings`

    @classmethod
    def found(cls, number: int, finding: HearingFinding) -> "Scenario":
        """A fact that was never recorded goes under the number of its finding."""
        if isinstance(finding, ReadingTaken):
            return cls(readings={finding.reading: finding.answer})
        if isinstance(finding, OmissionFound):
            return cls(assumed=((number, omitted_fact(finding)),))
        assert isinstance(finding, FOUND_OTHERWISE)
        changes = changes_found(finding)
        return cls(without={finding.entry}) if changes is None else cls(changes={finding.entry: changes})

    def only_for(self, parties: Iterable[str]) -> "Scenario":
        """The same, but its readings hold for these parties alone."""
        own = {(party, name): answer for party in parties for name, answer in self.readings.items()}
        return replace(self, readings={}, party_readings=own)

    def __or__(self, other: "Scenario") -> "Scenario":
        """Both at once. Where they differ on one field, the second holds."""
        changes = {entry: {**self.changes.get(entry, {}), **own} for entry, own in other.changes.items()}
        without = (self.without - other.changes.keys()) | other.without
        kept = {key: answer for key, answer in self.party_readings.items() if key[1] not in other.readings}
        return Scenario(
            without,
            {**self.changes, **changes},
            self.assumed + other.assumed,
            {**self.readings, **other.readings},
            {**kept, **other.party_readings},
        )

    def applied(self, facts: Iterable[Numbered]) -> list[Numbered]:
        kept = ((number, fact) for number, fact in (*facts, *self.assumed) if number not in self.without)
        return [(n, replace(fact, **self.changes[n]) if n in self.changes else fact) for n, fact in kept]
