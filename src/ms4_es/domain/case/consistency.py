"""What can't have happened, in any town: a fact that refers to nothing, or contradicts itself."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.draft import Objection
from ms4_es.domain.case.found import FOUND_OTHERWISE, HAS_METHOD, NEVER_FOUND, changes_found
from ms4_es.domain.case.parties import RESPONDENT, Debtors, members, named_in
from ms4_es.domain.case.standing import ON_FINES
from ms4_es.domain.catalog import title_of
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import brief_stored, listed, plain, quoted
from ms4_es.domain.zone import Zone

# A fact, what must come before it, and the field in which the two must agree.
_NEEDS: dict[type[e.Event], tuple[type[e.Event], str | None]] = {
    e.AppealWithdrawn: (e.AppealFiled, "kind"),
    e.HearingContinued: (e.HearingScheduled, "kind"),
    e.LienReleased: (e.LienRecorded, None),
    e.CaseReopened: (e.CaseClosed, None),
    e.RequirementMet: (e.RequirementImposed, "requirement"),
    e.CompensatoryActionCompleted: (e.CompensatoryActionOrdered, None),
    e.SpillReported: (e.SpillDiscovered, None),
    e.SpillCleanedUp: (e.SpillDiscovered, None),
    e.SpillRecordMade: (e.SpillDiscovered, None),
}
_NUMBERED = (e.CitationIssued, e.CostsBilled, e.NoticeServed)
_MAY_NAME: dict[type[e.Event], tuple[type[e.Event], ...]] = {
    e.CitationWithdrawn: (e.CitationIssued,),
    e.CitationServed: _NUMBERED,
    e.DeliveryConfirmed: _NUMBERED,
    e.DeliveryFailed: _NUMBERED,
}
_DOCUMENTS = {e.CitationIssued: "citation", e.CostsBilled: "bill", e.NoticeServed: "notice"}
_NOT_AFTER = ("mailed_at", "corrected_at", "found_at")
_NOT_BEFORE = ("hearing_at", "until", "postmarked", "first_due")
_MAY_LOOK_BACK = (e.AccrualExcused, e.ExemptionGranted, e.PlanApproved)
MOST_INSTALLMENTS = 120
Faults = Iterator[tuple[str, str]]


def impossibilities(acts: Sequence[AnyFact], zone: Zone) -> Iterator[Objection]:
    """Checks a whole case, since a back-dated fact or a void changes what follows it."""
    check = _Check(acts, zone)
    for act in acts:
        for field, message in check.faults(act):
            yield Objection(act.entry, field, message)


@cache
def _checked_fields(kind: type[e.Event]) -> list[str]:
    """Those that are checked by their name, so that a new type of fact gets the check by having the field."""
    return [
        name for name in ("number", "party", "parties", *_NOT_AFTER, *_NOT_BEFORE) if name in kind.__struct_fields__
    ]


class _Check:
    def __init__(self, acts: Sequence[AnyFact], zone: Zone) -> None:
        self.acts = acts
        self.zone = zone
        self.opening: AnyFact | None = None
        self.sightings: dict[str | None, AnyFact] = {}
        self.documents: dict[str, AnyFact] = {}
        self.undone: set[object] = set()
        self.parties: dict[str, AnyFact] = {}
        self.paid: dict[str, tuple[int, int]] = {}  # by each party: before refunds, and after them
        for act in acts:
            fact = act.fact
            if isinstance(fact, e.Opening):
                self.opening = self.opening or act
                if isinstance(fact, e.Sighting):
                    self.sightings.setdefault(fact.violation, act)
            elif isinstance(fact, _NUMBERED) and fact.number:
                self.documents.setdefault(fact.number, act)
            elif isinstance(fact, e.PartyAdded):
                self.parties.setdefault(fact.party, act)
        self.debtors = Debtors(acts) if self.parties else None

    def faults(self, act: AnyFact) -> Faults:
        if self.opening is None or not act.may_follow(self.opening):
            since = (
                f"the case opens on {brief_stored(self.opening.fact.at)}" if self.opening else "nothing opens the case"
            )
            yield "at", f"{since}, and its first fact must be a complaint, discharge, violation or spill"
            return
        fact = act.fact
        if isinstance(fact, (e.Covering, e.StepTaken)):
            yield from self._violations(act, "violations", fact.violations)
        elif isinstance(fact, e.DecisionEntered):
            yield from self._violations(act, "dismissed", fact.dismissed)
        if type(fact) in _NEEDS:
            yield from self._forerunner(act)
        for name in _checked_fields(type(fact)):
            if value := getattr(fact, name):
                if name in ("party", "parties"):
                    yield from self._parties(act, name, [value] if name == "party" else value)
                else:
                    yield from self._number(act, value) if name == "number" else self._time(act, name, value)
        yield from self._own_terms(act)

    def _violations(self, act: AnyFact, field: str, named: Sequence[str]) -> Faults:
        for name in named:
            sighting = self.sightings.get(name)
            if sighting is None:
                known = listed(str(sighting) for sighting in self.sightings)
                yield field, f"the case has no violation {quoted(name)}; it has {known}"
            elif not act.may_follow(sighting):
                observed = brief_stored(sighting.fact.at)
                yield field, f"violation {name} was not observed until {observed}; check the times"
        if field == "violations" and not named:
            grounds = (e.Sighting, e.SpillDiscovered)
            if not any(isinstance(other.fact, grounds) and act.may_follow(other) for other in self.acts):
                yield field, "no violation had been observed by then; record the discharge or violation first"

    def _number(self, act: AnyFact, number: str) -> Faults:
        fact, document = act.fact, self.documents.get(number)
        if isinstance(fact, _NUMBERED):
            if document is not act:
                yield "number", f'{quoted(number)} is taken in this case; to serve it again, record "Citation served"'
            return
        wanted = _MAY_NAME.get(type(fact), (e.CitationIssued, e.CostsBilled))
        if type(fact) is e.DecisionEntered:
            wanted = {"abatement_cost": (e.CostsBilled,), "order": _NUMBERED}.get(fact.kind, (e.CitationIssued,))
        elif isinstance(fact, (e.AppealFiled, e.InAppeal)) and fact.kind == "order":
            wanted = _NUMBERED
        if document is None or type(document.fact) not in wanted:
            what = listed((name for event_type, name in _DOCUMENTS.items() if event_type in wanted), "or")
            known = listed(name for name, act in self.documents.items() if type(act.fact) in wanted)
            yield "number", f"the case has no {what} numbered {quoted(number)}; it has {known}"
        elif not act.may_follow(document):
            yield "number", f"{number} was not issued until {brief_stored(document.fact.at)}; check the times"

    def _parties(self, act: AnyFact, field: str, named: Sequence[str]) -> Faults:
        fact = act.fact
        if isinstance(fact, e.PartyAdded):
            if fact.party == RESPONDENT or self.parties[fact.party] is not act:
                yield field, f"party {fact.party} is already in this case; give another id"
            elif not re.fullmatch(r"[\w.-]{1,20}", fact.party):
                yield field, f"{quoted(fact.party)} can't be a party's id; use up to 20 letters and digits, such as 2"
            return
        for party in [id for id in named if id != RESPONDENT]:
            if party not in self.parties:
                known = listed([RESPONDENT, *self.parties])
                yield field, f"the case has no party {quoted(party)}; it has {known}. Add the party first"
            elif not act.may_follow(self.parties[party]):
                added = brief_stored(self.parties[party].fact.at)
                yield field, f"party {party} was not added until {added}; check the times"
        document = self.documents.get(named_in(fact)[1] or "")
        if field == "party" and document and named[0] not in (owed_by := members(Debtors(()).of(document.fact))):
            yield field, f"that number is party {listed(owed_by)}'s, not party {named[0]}'s; check both"

    def _finding(self, act: AnyFact, fact: e.FactFound | e.DetailsFound) -> Faults:
        found = next((other for other in self.acts if other.entry == fact.entry), None)
        if found is None or not act.may_follow(found):
            yield "entry", f"entry {fact.entry} is not an earlier fact in this case"
        elif isinstance(found.fact, NEVER_FOUND):
            yield "entry", f"no finding can change entry {fact.entry}; if it is wrong, correct or void it"
        elif isinstance(fact, e.DetailsFound):
            for name in [
                changed for changed in changes_found(fact) or () if changed not in found.fact.__struct_fields__
            ]:
                yield "entry", f"entry {fact.entry} has no field {quoted(name)}"
        elif fact.found_at and act.at < self.zone.span(fact.found_at)[0] <= act.latest:
            yield "at", "what is found happened on the finding's own day, so give the finding its time too"
        elif fact.found_method and not isinstance(found.fact, HAS_METHOD):
            yield "found_method", f"entry {fact.entry} is nothing that is served; leave it out"
        if isinstance(fact, e.FactFound) and (fact.happened is False) == bool(fact.found_at or fact.found_method):
            yield "happened", "say what is found: another time or method, or else that it never happened"

    def _forerunner(self, act: AnyFact) -> Faults:
        kind, shared = _NEEDS[type(act.fact)]
        value = getattr(act.fact, shared) if shared else None
        for other in self.acts:
            if type(other.fact) is kind and act.may_follow(other) and value == getattr(other.fact, shared or "", None):
                return
        which = f" with {shared} {plain(str(value))}" if shared else ""
        yield shared or "type", f'no "{title_of(kind.__name__)}"{which} comes before it; record that first'

    def _time(self, act: AnyFact, name: str, value: str) -> Faults:
        earliest, latest = self.zone.span(value)
        since = act.fact.since if isinstance(act.fact, (e.AccrualExcused, e.ExemptionGranted)) else None
        if name in _NOT_AFTER:
            if earliest > act.latest:
                own_time = brief_stored(act.fact.at)
                yield name, f"{brief_stored(value)} is after the fact's own time, {own_time}; check both"
        elif since and latest <= self.zone.span(since)[0]:
            yield name, f"{brief_stored(value)} is not after its start, {brief_stored(since)}; check both"
        elif latest < act.earliest and type(act.fact) not in _MAY_LOOK_BACK:
            yield name, f"{brief_stored(value)} is before the fact's own time, {brief_stored(act.fact.at)}; check both"

    def _cash(self, fact: e.Cash) -> Faults:
        """No more goes back than came in. A check bounces whole, whatever was refunded from it."""
        payer, amount = self.debtors.payer(fact) if self.debtors else RESPONDENT, cents(fact.amount)
        received, paid = self.paid.get(payer, (0, 0))
        if type(fact) is e.FinePaid:
            self.paid[payer] = received + amount, paid + amount
            return
        bounced = type(fact) is e.PaymentReturned
        if amount > (most := received if bounced else paid):
            whose = f" by party {payer}" if self.debtors else ""
            yield "amount", f"only {dollars(most)} had been paid{whose} by then; record the payment first"
        self.paid[payer] = max(0, received - amount if bounced else received), max(0, paid - amount)

    def _own_terms(self, act: AnyFact) -> Faults:
        fact = act.fact
        if isinstance(fact, e.Cash):
            yield from self._cash(fact)
        elif type(fact) is e.InstallmentsAgreed and self.debtors and act.entry in self.debtors.in_doubt:
            yield "number", "the party owes a joint bill and other debts too; name one, and agree on each apart"
        elif type(fact) is e.InstallmentsAgreed and fact.count > MOST_INSTALLMENTS:
            yield "count", f"the limit is {MOST_INSTALLMENTS} installments; check it"
        elif type(fact) is e.PartyReleased:
            if ("released", fact.party) in self.undone:
                yield "party", f"party {fact.party} is already released"
            self.undone.add(("released", fact.party))
        elif isinstance(fact, FOUND_OTHERWISE):
            yield from self._finding(act, fact)
        elif type(fact) is e.ExhibitRuled:
            if not any(other.entry == fact.entry and type(other.fact) is e.EvidenceAttached for other in self.acts):
                yield "entry", f"entry {fact.entry} is no attachment in this case; attach the exhibit first"
            if fact.ruling == "excluded" and not fact.reason:
                yield "reason", "say why the exhibit is excluded"
        elif type(fact) is e.CitationWithdrawn:
            if fact.number in self.undone:
                yield "number", f"{fact.number} is already withdrawn"
            self.undone.add(fact.number)
        elif type(fact) is e.DecisionVacated:
            earlier = self.acts[: act.index]
            if not any(other.entry == fact.entry and type(other.fact) is e.DecisionEntered for other in earlier):
                yield "entry", f"entry {fact.entry} is not an earlier decision in this case"
            elif fact.entry in self.undone:
                yield "entry", f"the decision in entry {fact.entry} is already vacated"
            self.undone.add(fact.entry)
        elif type(fact) is e.DecisionEntered:
            if fact.amount and cents(fact.amount):
                if fact.outcome == "not_liable":
                    yield "amount", "nothing is owed when the outcome is not liable; leave the amount out"
                elif fact.kind not in (*ON_FINES, "abatement_cost"):
                    yield "amount", f"a decision of kind {plain(fact.kind)} fixes no sum; for fines, give kind hearing"
            for name in ("dismissed", "daily_amount", "corrected_at"):
                if getattr(fact, name) and fact.kind not in ON_FINES:
                    yield (
                        name,
                        f"it has no effect in a decision of kind {plain(fact.kind)}; for fines, give kind hearing",
                    )
