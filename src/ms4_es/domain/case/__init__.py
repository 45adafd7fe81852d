"""The `Case` aggregate. `decide` keeps its invariants when facts are recorded, and `evolve` never refuses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, place
from ms4_es.domain.case.consistency import impossibilities
from ms4_es.domain.case.corrections import moved_files
from ms4_es.domain.case.draft import Draft, Objection
from ms4_es.domain.case.parties import Particulars
from ms4_es.domain.case.resolution import Resolution, carry_details
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.zone import Instant, Zone

MOST_ENTRIES = 5000  # in one case. A stored case with more still opens
MOST_PARTIES = 100  # in one case, the respondent included. A stored case with more still opens
_WINDING_UP = (e.Cash, e.CaseClosed, e.EntryVoided, *e.CLERICAL)  # a full case still takes these, one at a time


class Outcome(NamedTuple):
    drafts: Mapping[int, Draft]  # with all that they left unsaid settled
    times: Mapping[int, Instant]  # where each falls among the case's facts
    objections: Sequence[Objection]


def voids_in(entries: Iterable[AnyEntry]) -> dict[int, Entry[e.EntryVoided]]:
    """Each voided entry's number, with the entry that voids it."""
    return {entry.fact.entry: entry for entry in entries if type(entry.fact) is e.EntryVoided}  # type: ignore[misc]


def voided_already(entries: Sequence[AnyEntry], drafts: Iterable[Draft]) -> Iterator[Objection]:
    """An entry is voided once. This holds for a town's entries too."""
    voided = set(voids_in(entries))
    for draft in drafts:
        if type(fact := draft.fact) is e.EntryVoided:
            if fact.entry in voided:
                successors = [entry.entry for entry in entries if entry.replaces == fact.entry]
                fix = f"; entry {successors[0]} took its place" if successors else ""
                yield Objection(draft.entry, "entry", f"entry {fact.entry} is already voided{fix}")
            voided.add(fact.entry)


class Case:
    """One matter's entries, in the order of the log. With none, it is the case that is yet to be opened."""

    __slots__ = ("entries", "id", "town", "voids")

    def __init__(self, entries: Sequence[AnyEntry] = ()) -> None:
        self.entries = entries
        self.id, self.town = (entries[0].case or "", entries[-1].town or "") if entries else ("", "")
        self.voids = voids_in(entries)

    @property
    def version(self) -> int:
        return len(self.entries)

    def evolve(self, entries: Iterable[AnyEntry]) -> "Case":
        return Case([*self.entries, *entries])

    def decide(self, drafts: Sequence[Draft], town: str, zone: Zone, *, ask_about_sightings: bool = False) -> Outcome:
        """Settles what the drafts leave unsaid, and checks the whole case as it would then stand in that town."""
        winding_up = len(drafts) == 1 and isinstance(drafts[0].fact, _WINDING_UP)
        if (size := len(self.entries) + len(drafts)) > MOST_ENTRIES and not winding_up:
            message = f"it would have {size:,} entries, and the limit is {MOST_ENTRIES:,}; go on in a new case"
            return Outcome({}, {}, [Objection(drafts[-1].entry, "case", message)])
        new = {draft.entry: draft for draft in drafts}
        voiding = {draft.fact.entry for draft in drafts if type(draft.fact) is e.EntryVoided}
        kept = [(number, fact) for number, fact in self.live() if number not in voiding]
        if added := [draft for draft in drafts if type(draft.fact) is e.PartyAdded and not draft.replaces]:
            count = 1 + len(added) + sum(type(fact) is e.PartyAdded for _, fact in kept)
            if count > MOST_PARTIES:
                message = f"it would have {count:,} parties, and the limit is {MOST_PARTIES}; go on in a new case"
                return Outcome({}, {}, [Objection(added[-1].entry, "case", message)])
        placed = place([*kept, *((d.entry, d.fact) for d in drafts if type(d.fact) is not e.EntryVoided)], zone)
        objections = [*voided_already(self.entries, drafts)] if voiding else []

        in_order = sorted([new[act.entry] for act in placed if act.entry in new], key=lambda d: d.entry in voiding)
        in_order += [draft for draft in drafts if type(draft.fact) is e.EntryVoided]
        if any(draft.details or isinstance(draft.fact, e.Opening) for draft in drafts):
            live = [act.fact for act in placed if act.entry not in voiding]
            carrier, disagreements = carry_details(self.entries, live, in_order, voiding, town)
            new |= {carrier.entry: carrier} if carrier else {}
            objections += disagreements

        resolution = Resolution(self.entries, self.voids, new, placed)
        for act in placed:
            if draft := new.get(act.entry):
                if isinstance(draft.fact, e.Sighting):
                    ask = ask_about_sightings and not voiding and not draft.declared_new
                    objections += [
                        Objection(act.entry, "violation", why) for why in resolution.doubts(draft.fact, ask=ask)
                    ]
                new[act.entry] = draft = resolution.resolve(draft)
                act = act if draft.fact is act.fact else replace(act, fact=draft.fact)
            if act.entry not in voiding:
                resolution.admit(act)
        acts = place(_counting([*self.entries, *new.values()]), zone) if voiding else resolution.acts
        objections += self._contradictions(acts, new, zone)
        return Outcome(new, {act.entry: act.at for act in placed if act.entry in new}, objections)

    def _contradictions(self, acts: Sequence[AnyFact], new: Mapping[int, Draft], zone: Zone) -> Iterator[Objection]:
        """Report a fault in an older entry on the void, or else the new fact, that caused it."""
        faults = [*impossibilities(acts, zone)]
        if any(fault.entry not in new for fault in faults):
            old = {fault[:2] for fault in impossibilities(self.acts(zone), zone)}
            faults = [fault for fault in faults if fault[:2] not in old]
        for entry, field, message in faults:
            cause = min(new.values(), key=lambda draft: type(draft.fact) is not e.EntryVoided)
            if entry in new:
                yield Objection(entry, field, message)
            elif type(cause.fact) is e.EntryVoided:
                fix = "void that entry too, or replace this one in the same step, by correcting it"
                yield Objection(
                    cause.entry,
                    "entry",
                    f"the void would leave entry {entry} without what it needs ({field}: {message}); {fix}",
                )
            else:
                yield Objection(cause.entry, "at", f"it contradicts entry {entry} ({field}: {message})")

    def live(self) -> list[tuple[int, e.Event]]:
        """The facts that count, each with its entry number."""
        return _counting(self.entries) if self.voids else [(entry.entry, entry.fact) for entry in self.entries]

    def in_its_town(self) -> Sequence[AnyEntry]:
        """All its entries, unless it was opened in the wrong town: then those from its move on."""
        return self.entries[max((place for place, entry in enumerate(self.entries) if entry.moved_from), default=0) :]

    def acts(self, zone: Zone) -> tuple[AnyFact, ...]:
        return place(self.live(), zone)

    def opening_particulars(self) -> Particulars:
        """What the opening facts say. Those that are voided count only until a live one names the premises."""
        said = [entry.fact for entry in self.entries if isinstance(entry.fact, e.Opening)]
        if self.voids:
            live = [fact for _, fact in self.live() if isinstance(fact, e.Opening)]
            said = live if any(fact.premises for fact in live) else said + live
        particulars = Particulars()
        for fact in said:
            particulars = particulars.after(fact)
        return particulars


def _counting(entries: Sequence[AnyEntry | Draft]) -> list[tuple[int, e.Event]]:
    """All but the voids and what they void. A vacating and a finding follow a correction of their entry."""
    voided = {entry.fact.entry for entry in entries if type(entry.fact) is e.EntryVoided}
    successors = {entry.replaces: entry.entry for entry in entries if entry.replaces}
    counting, moved = [], moved_files(entries, voided)
    for entry in entries:
        fact = moved.get(entry.entry, entry.fact)
        while isinstance(fact, (e.DecisionVacated, e.FactFound, e.DetailsFound)) and fact.entry in successors:
            fact = replace(fact, entry=successors[fact.entry])
        if entry.entry not in voided and type(fact) is not e.EntryVoided:
            counting.append((entry.entry, fact))
    return counting
