"""Settles what a case's new facts leave unsaid: its particulars, violation numbers, lists and kinds of appeal."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.draft import Draft, Objection
from ms4_es.domain.case.parties import IDENTIFYING, RESPONDENT, Debtors, is_personal, members, named_in, particulars_in
from ms4_es.domain.case.standing import appeals_in, dismissals, vacated_in
from ms4_es.domain.case.uncited import uncited_violations
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.values import natural
from ms4_es.domain.wording import normalized, quoted, violations_named

_LATER = """record the change as "Respondent identified" or "Premises identified", or correct the case's first entry"""
_WRONG_TOWN = "if it was opened in the wrong town, correct the town of its first entry"


def _details_in(fact: e.Event) -> dict[str, str]:
    """What a fact says of its case as a whole."""
    return particulars_in(fact) | ({"town": fact.town} if isinstance(fact, e.Opening) and fact.town else {})


def _details_known(facts: Sequence[e.Event]) -> set[tuple[str, str]]:
    return {(name, normalized(value)) for fact in facts for name, value in _details_in(fact).items()}


def carry_details(
    stored: Sequence[AnyEntry], live: Sequence[e.Event], drafts: Sequence[Draft], voided: Container[int], town: str
) -> tuple[Draft | None, list[Objection]]:
    """The first new opening fact carries whatever any row says of the case. The other rows must agree."""
    opening = {name: value for fact in live if isinstance(fact, e.Opening) for name, value in _details_in(fact).items()}
    known = _details_known([fact for fact in live if isinstance(fact, IDENTIFYING)])
    carrier = next((draft for draft in drafts if isinstance(draft.fact, e.Opening)), None)
    if carrier is None:
        known |= _details_known([entry.fact for entry in stored])
    carried = {"town": town} if stored and stored[-1].town != town else {}
    objections = []
    for draft in drafts:
        for name, value in draft.details.items():
            current = town if name == "town" and stored else opening.get(name) or carried.get(name)
            if current is None and carrier and (draft is carrier or (name, normalized(value)) not in known):
                carried[name] = value
            elif current == value or draft.entry in voided:
                continue
            elif normalized(current or "") != normalized(value) and (name, normalized(value)) not in known:
                has = f"the case has {quoted(current)}" if current else "the case has none"
                fix = _WRONG_TOWN if name == "town" else _LATER
                objections.append(Objection(draft.entry, name, f"{has}, not {quoted(value)}; {fix}"))
    if carrier is None:
        return None, objections
    if not stored and "premises" not in carried:
        message = "a case's first fact needs it; give the address or place"
        objections.append(Objection(carrier.entry, "premises", message))
    resolved = tuple(name for name in carried if name not in carrier.details)
    return replace(carrier.filled(**carried), resolved=resolved), objections


def lost_details(stored: Sequence[AnyEntry], details: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A row that is already recorded adds nothing, so what it newly says of its case would be lost."""
    known = _details_known([entry.fact for entry in stored])
    for name, value in details.items():
        if (name, normalized(value)) not in known:
            yield name, f"this fact is already recorded, and its case does not have {quoted(value)}; {_LATER}"


class Resolution:
    """Goes through a case in order, since each list depends on the facts before it."""

    def __init__(
        self, stored: Sequence[AnyEntry], voids: Container[int], drafts: Mapping[int, Draft], placed: Sequence[AnyFact]
    ) -> None:
        self._placed = placed
        sightings = [(entry.entry, entry.fact.violation) for entry in stored if isinstance(entry.fact, e.Sighting)]
        used = {name for _, name in sightings}
        self._retired = used - {name for entry, name in sightings if entry not in voids}
        used |= {draft.fact.violation for draft in drafts.values() if isinstance(draft.fact, e.Sighting)}
        self._numbers = (name for name in map(str, count(1)) if name not in used)
        self._seen: dict[str, e.Sighting] = {}
        self._unended: dict[str, e.Sighting] = {}  # seen, and not yet passed or abated
        self._ended: set[str] = set()
        self._dismissed: Container[str] = ()
        self.acts: list[AnyFact] = []

    def _open(self) -> dict[str, e.Sighting]:
        return {name: seen for name, seen in self._unended.items() if name not in self._dismissed}

    def admit(self, act: AnyFact) -> None:
        fact = act.fact
        self.acts.append(act)
        if isinstance(fact, e.Sighting):
            first = self._seen.setdefault(name := fact.violation or "", fact)
            if name not in self._ended:
                self._unended[name] = first
        elif isinstance(fact, (e.ReinspectionPassed, e.AbatementCompleted)):
            self._ended.update(fact.violations)
            for name in fact.violations:
                self._unended.pop(name, None)
        elif isinstance(fact, (e.DecisionEntered, e.DecisionVacated)):
            own = [acts for debtor, acts in self._by_debtor().items() if members(debtor) == [debtor]]
            self._dismissed = set.intersection(*(set(dismissals(acts, vacated_in(acts))) for acts in own))

    def _debtors(self) -> Debtors:
        done = {act.entry for act in self.acts}
        return Debtors([*self.acts, *(act for act in self._placed if act.entry not in done)])

    def _by_debtor(self) -> dict[str, list[AnyFact]]:
        """The facts so far, as each party's own case."""
        debtors = self._debtors()
        added = [act.fact.party for act in self.acts if isinstance(act.fact, e.PartyAdded)]
        return {
            debtor: [act for act in self.acts if not is_personal(act.fact) or debtors.of(act.fact) == debtor]
            for debtor in {RESPONDENT, *added, *debtors.of_document.values()}
        }

    def resolve(self, draft: Draft) -> Draft:
        fact = draft.fact
        if isinstance(fact, e.Sighting) and fact.violation is None:
            return draft.filled(violation=next(self._numbers))
        if isinstance(fact, e.Covering) and not fact.violations:
            names = [*self._open()]
            if not names and type(fact) is e.CitationIssued:
                names += uncited_violations(self.acts, self._dismissed)
            return draft.filled(violations=tuple(sorted(names, key=natural)))
        if isinstance(fact, e.InAppeal) and "kind" not in draft.stated:
            party = members(self._debtors().of(fact))[0]
            own = [acts for debtor, acts in self._by_debtor().items() if party in members(debtor)]
            undecided = {appeal.kind for acts in own for appeal in appeals_in(acts) if appeal.ended is None}
            on_fines = type(fact) is e.DecisionEntered and fact.outcome == "default"
            return draft.filled(kind=undecided.pop() if len(undecided) == 1 and not on_fines else "hearing")
        if isinstance(fact, e.AppealFiled) and "kind" not in draft.stated and self._is_a_bill(fact.number):
            return draft.filled(kind="abatement_cost")
        if isinstance(fact, e.RespondentIdentified) and fact.another is None and self._is_another(fact):
            return draft.filled(another=True)
        return draft

    def _is_a_bill(self, number: str | None) -> bool:
        return any(isinstance(act.fact, e.CostsBilled) and act.fact.number == number for act in self._placed)

    def _is_another(self, fact: e.RespondentIdentified) -> bool:
        """Whether it gives a party another name than it had."""
        party, name = fact.party or RESPONDENT, None
        for earlier in (act.fact for act in self.acts):
            if isinstance(earlier, e.PartyAdded) and earlier.party == party:
                name = earlier.name
            elif (
                isinstance(earlier, (e.Opening, e.RespondentIdentified))
                and (named_in(earlier)[0] or RESPONDENT) == party
            ):
                name = earlier.respondent or name
        return name is not None and normalized(name) != normalized(fact.respondent)

    def doubts(self, fact: e.Sighting, *, ask: bool) -> Iterator[str]:
        """Objections to a sighting's `violation`. With `ask`, one that resembles an open violation must name it."""
        if fact.violation is None:
            if ask and (
                alike := [name for name, seen in self._open().items() if _provision_of(seen) == _provision_of(fact)]
            ):
                yield (
                    f"{violations_named(alike)} is still open, and a second sighting is no new violation. "
                    f'Give the violation as {alike[0]} if this is that one again, or as "new" if it is another'
                )
        elif fact.violation in self._retired:
            yield f"{fact.violation} was voided, and is never reused; leave it out"
        elif fact.violation in self._seen and fact.violation not in self._open():
            yield f"violation {fact.violation} had ended by then, so a recurrence is a new one; give 'new'"


def _provision_of(sighting: e.Sighting) -> str | None:
    return sighting.provision if isinstance(sighting, e.ViolationFound) else None
