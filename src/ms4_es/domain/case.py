"""The `Case` aggregate: one matter's entries, less those voided."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ms4_es.domain.acts import AnyAct, place
from ms4_es.domain.catalog import CASE_FIELDS
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events import (
    DecisionVacated,
    EntryVoided,
    Event,
    Opening,
    OwnerIdentified,
    PremisesIdentified,
    RespondentIdentified,
)
from ms4_es.domain.zone import Zone


@dataclass(slots=True)
class Parties:
    """Who and where a case is about."""

    premises: str = ""
    parcel_id: str | None = None
    premises_use: str | None = None
    respondent: str | None = None
    respondent_kind: str | None = None
    respondent_address: str | None = None
    respondent_id: str | None = None
    owner: str | None = None
    owner_address: str | None = None

    def after(self, fact: Event) -> "Parties":
        """These parties, with whatever the fact says about them."""
        return replace(self, **{name: value for name in self.__slots__ if (value := getattr(fact, name, None))})


_DETAILS = frozenset(CASE_FIELDS) - {"town"}
IDENTIFYING = (RespondentIdentified, OwnerIdentified, PremisesIdentified)


def voids_in(entries: Iterable[AnyEntry]) -> dict[int, Entry[EntryVoided]]:
    """Each voided entry's number, with the entry that voids it."""
    return {each.fact.entry: each for each in entries if type(each.fact) is EntryVoided}  # type: ignore[misc]


class Case:
    def __init__(self, entries: Sequence[AnyEntry]) -> None:
        self.entries = entries
        self.id = entries[0].case or ""
        self.town = entries[0].town or ""
        self.voids = voids_in(entries)

    def live(self) -> list[tuple[int, Event]]:
        """The facts that count, each with its entry number."""
        if not self.voids:
            return [(each.entry, each.fact) for each in self.entries]
        counting = (
            each for each in self.entries if each.entry not in self.voids and type(each.fact) is not EntryVoided
        )
        return [(each.entry, self._following_corrections(each.fact)) for each in counting]

    def acts(self, zone: Zone) -> list[AnyAct]:
        return place(self.live(), zone)

    def opening_parties(self) -> Parties:
        """What the opening facts say. Those that are voided count only until a live one names the premises."""
        said = [each.fact.__dict__ for each in self.entries if isinstance(each.fact, Opening)]
        if self.voids:
            live = [fact.__dict__ for _, fact in self.live() if isinstance(fact, Opening)]
            said = live if any(fields["premises"] for fields in live) else said + live
        return Parties(
            **{name: value for fields in said for name, value in fields.items() if value and name in _DETAILS}
        )

    def _following_corrections(self, fact: Event) -> Event:
        """A decision that was corrected after it was vacated stays vacated."""
        if type(fact) is not DecisionVacated:
            return fact
        target = fact.entry
        for each in self.entries:
            if each.replaces == target:
                target = each.entry
        return fact.model_copy(update={"entry": target})
