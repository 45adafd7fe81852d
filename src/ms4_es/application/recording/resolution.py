"""Settles what one case's new facts leave unsaid: the case's details, violation numbers, lists and kinds of appeal."""

from collections.abc import Sequence
from itertools import count

from ms4_es.application.recording.references import target_of
from ms4_es.application.recording.submission import Draft, Problems
from ms4_es.domain.acts import AnyAct, place
from ms4_es.domain.case import IDENTIFYING, Case
from ms4_es.domain.catalog import CASE_FIELDS
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Covering, DecisionEntered, EntryVoided, Event, InAppeal, Opening, Sighting
from ms4_es.domain.standing import appeals_in, open_violations
from ms4_es.domain.values import natural
from ms4_es.domain.wording import quoted, squashed, violations_named
from ms4_es.law.ordinance.town import Town

_LATER = "record the change as RespondentIdentified or PremisesIdentified, or correct the case's first entry"


class CaseBatch:
    """One case's stored entries and new drafts. Drafts have provisional numbers until `resolve`."""

    def __init__(self, stored: Case | None, town: Town, drafts: list[Draft], problems: Problems) -> None:
        self.stored = stored
        self.entries: Sequence[AnyEntry] = stored.entries if stored else ()
        self.town = town
        self.drafts = drafts
        self.problems = problems
        self.voids = [draft for draft in drafts if draft.kind is EntryVoided]
        self.facts = {draft.entry: draft for draft in drafts if draft.kind is not EntryVoided}
        voiding = {target_of(draft) for draft in self.voids}
        kept = [(number, fact) for number, fact in stored.live() if number not in voiding] if stored else []
        self.acts = place([*kept, *((draft.entry, draft.fact) for draft in self.facts.values())], town.zone)
        self.placed = [(act, self.facts.get(act.entry)) for act in self.acts]
        self.voided_at_once = {self.facts[number] for number in voiding if number in self.facts}

    def resolve(self, *, ask_about_sightings: bool) -> None:
        """Goes through the case in order, since each list depends on the facts before it."""
        self._settle_header()
        voiding = {target_of(draft) for draft in self.voids}
        sightings = [each for each in self.entries if isinstance(each.fact, Sighting)]
        used = {each.fact.__dict__["violation"] for each in sightings}
        earlier_voids = self.stored.voids if self.stored else {}
        retired = used - {each.fact.__dict__["violation"] for each in sightings if each.entry not in earlier_voids}
        used |= {draft.fields.get("violation") for draft in self.facts.values() if issubclass(draft.kind, Sighting)}
        numbers = (name for name in map(str, count(1)) if name not in used)
        before: list[AnyAct] = []
        for act, draft in self.placed:
            if draft:
                if isinstance(draft.fact, Sighting):
                    self._check_sighting(draft, before, retired, ask_about_sightings and not voiding)
                    if draft.fact.violation is None:
                        draft.fill(violation=next(numbers))
                else:
                    _fill_in(draft, before)
                act.entry, act.fact = draft.entry, draft.fact
            if draft not in self.voided_at_once:
                act.index = len(before)
                before.append(act)

    def _check_sighting(self, draft: Draft, before: list[AnyAct], retired: set[str], ask: bool) -> None:
        fact = draft.fact
        assert isinstance(fact, Sighting)
        if fact.violation is None:
            alike = [name for name, seen in open_violations(before).items() if _same_sort(seen, fact)] if ask else []
            if alike and not draft.declared_new:
                self.problems.add(
                    draft,
                    "violation",
                    f"{violations_named(alike)} is still open, and a second sighting is no new violation. "
                    f"Give --violation {alike[0]} if this is that one again, or --violation new if it is another",
                )
        elif fact.violation in retired:
            self.problems.add(draft, "violation", f"{fact.violation} was voided, and is never reused; leave it out")
        elif fact.violation not in open_violations(before) and any(
            isinstance(act.fact, Sighting) and act.fact.violation == fact.violation for act in before
        ):
            message = f"violation {fact.violation} had ended by then, so a recurrence is a new one; give 'new'"
            self.problems.add(draft, "violation", message)

    def _settle_header(self) -> None:
        """The first new opening fact carries whatever any row says of the case. The other rows must agree."""
        live: list[Event] = [act.fact for act, draft in self.placed if draft not in self.voided_at_once]
        opening = {name: value for fact in live if isinstance(fact, Opening) for name, value in _said(fact)}
        known = {
            (name, squashed(value)) for fact in live if isinstance(fact, IDENTIFYING) for name, value in _said(fact)
        }
        in_order = [draft for _, draft in self.placed if draft]
        in_order.sort(key=lambda draft: draft in self.voided_at_once)
        carrier = next((draft for draft in in_order if issubclass(draft.kind, Opening)), None)
        if carrier is None:
            known |= {(name, squashed(value)) for each in self.entries for name, value in _said(each.fact)}
        carried: dict[str, str] = {}
        for draft in in_order + self.voids:
            for name, value in draft.header.items():
                held = self.town.id if name == "town" and self.entries else opening.get(name) or carried.get(name)
                if held is None and carrier and (draft is carrier or (name, squashed(value)) not in known):
                    carried[name] = value
                elif held == value or draft in self.voided_at_once:
                    continue
                elif squashed(held or "") != squashed(value) and (name, squashed(value)) not in known:
                    has = f"the case has {quoted(held)}" if held else "the case has none"
                    mend = "a case never changes its town" if name == "town" else _LATER
                    self.problems.add(draft, name, f"{has}, not {quoted(value)}; {mend}")
        if carrier:
            if not self.entries and "premises" not in carried:
                self.problems.add(carrier, "premises", "a case's first fact needs it; give the address or place")
            carrier.fill(**carried)
            carrier.resolved = [name for name in carrier.resolved if name not in carrier.header]


def check_repeated_details(duplicate: Draft, case: Case, problems: Problems) -> None:
    """A row that is already recorded adds nothing, so what it newly says of its case would be lost."""
    known = {(name, squashed(value)) for each in case.entries for name, value in _said(each.fact)}
    for name, value in duplicate.header.items():
        if (name, squashed(value)) not in known:
            message = f"this fact is already recorded, and its case does not have {quoted(value)}; {_LATER}"
            problems.add(duplicate, name, message)


def _said(fact: Event) -> list[tuple[str, str]]:
    return [(name, value) for name in CASE_FIELDS if (value := fact.__dict__.get(name))]


def _same_sort(one: Sighting, other: Sighting) -> bool:
    return type(one) is type(other) and one.__dict__.get("provision") == other.__dict__.get("provision")


def _fill_in(draft: Draft, before: list[AnyAct]) -> None:
    fact = draft.fact
    if isinstance(fact, Covering) and not fact.violations:
        draft.fill(violations=tuple(sorted(open_violations(before), key=natural)))
    elif isinstance(fact, InAppeal) and "kind" not in draft.fields:
        undecided = {appeal.filed.fact.kind for appeal in appeals_in(before) if appeal.ended is None}
        on_fines = type(fact) is DecisionEntered and fact.outcome == "default"
        draft.fill(kind=undecided.pop() if len(undecided) == 1 and not on_fines else "hearing")
