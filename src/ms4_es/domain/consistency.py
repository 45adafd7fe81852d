"""What can't have happened, in any town: a fact that refers to nothing, or contradicts itself."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.acts import AnyAct
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.standing import ON_FINES
from ms4_es.domain.wording import listed, quoted
from ms4_es.domain.zone import Zone


class Impossible(NamedTuple):
    entry: int
    field: str
    message: str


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
_NOT_AFTER = frozenset({"mailed_at", "corrected_at"})
_NOT_BEFORE = frozenset({"hearing_at", "until", "postmarked"})
_MAY_LOOK_BACK = (e.AccrualExcused, e.ExemptionGranted, e.PlanApproved)


def impossibilities(acts: Sequence[AnyAct], zone: Zone) -> Iterator[Impossible]:
    """Checks a whole case, since a back-dated fact or a void changes what follows it."""
    check = _Check(acts, zone)
    for act in acts:
        for field, message in check.faults(act):
            yield Impossible(act.entry, field, message)


Faults = Iterator[tuple[str, str]]


class _Check:
    def __init__(self, acts: Sequence[AnyAct], zone: Zone) -> None:
        self.acts = acts
        self.zone = zone
        self.opening: AnyAct | None = None
        self.sightings: dict[str | None, AnyAct] = {}
        self.documents: dict[str, AnyAct] = {}
        self.undone: set[str | int] = set()
        self.paid = 0
        for act in acts:
            fact = act.fact
            if isinstance(fact, e.Opening):
                self.opening = self.opening or act
                if isinstance(fact, e.Sighting):
                    self.sightings.setdefault(fact.violation, act)
            elif type(fact) in _NUMBERED and (number := fact.__dict__["number"]):
                self.documents.setdefault(number, act)

    def faults(self, act: AnyAct) -> Faults:
        if self.opening is None or not act.may_follow(self.opening):
            since = f"the case opens on {self.opening.fact.at}" if self.opening else "nothing opens the case"
            yield "at", f"{since}, and its first fact must be a complaint, discharge, violation or spill"
            return
        fields = act.fact.__dict__
        if "violations" in fields or "dismissed" in fields:
            yield from self._violations(act, "violations" if "violations" in fields else "dismissed")
        if fields.get("number"):
            yield from self._number(act, fields["number"])
        if type(act.fact) in _NEEDS:
            yield from self._forerunner(act)
        for name in fields.keys() & (_NOT_AFTER | _NOT_BEFORE):
            if fields[name]:
                yield from self._time(act, name, fields[name])
        yield from self._own_terms(act)

    def _violations(self, act: AnyAct, field: str) -> Faults:
        named = act.fact.__dict__[field]
        for name in named:
            sighting = self.sightings.get(name)
            if sighting is None:
                known = listed(str(each) for each in self.sightings)
                yield field, f"the case has no violation {quoted(name)}; it has {known}"
            elif not act.may_follow(sighting):
                yield field, f"violation {name} was not observed until {sighting.fact.at}; check the times"
        if field == "violations" and not named:
            grounds = (e.Sighting, e.SpillDiscovered)
            if not any(isinstance(other.fact, grounds) and act.may_follow(other) for other in self.acts):
                yield field, "no violation had been observed by then; record the discharge or violation first"

    def _number(self, act: AnyAct, number: str) -> Faults:
        kind, document = type(act.fact), self.documents.get(number)
        if kind in _NUMBERED:
            if document is not act:
                yield "number", f"{quoted(number)} is taken in this case; to serve it again, record CitationServed"
            return
        wanted = _MAY_NAME.get(kind, (e.CitationIssued, e.CostsBilled))
        if type(act.fact) is e.DecisionEntered:
            wanted = {"abatement_cost": (e.CostsBilled,), "order": _NUMBERED}.get(act.fact.kind, (e.CitationIssued,))
        elif getattr(act.fact, "kind", None) == "order":
            wanted = _NUMBERED
        if document is None or type(document.fact) not in wanted:
            what = listed((name for each, name in _DOCUMENTS.items() if each in wanted), "or")
            known = listed(name for name, each in self.documents.items() if type(each.fact) in wanted)
            yield "number", f"the case has no {what} numbered {quoted(number)}; it has {known}"
        elif not act.may_follow(document):
            yield "number", f"{number} was not issued until {document.fact.at}; check the times"

    def _forerunner(self, act: AnyAct) -> Faults:
        kind, shared = _NEEDS[type(act.fact)]
        value = getattr(act.fact, shared) if shared else None
        for other in self.acts:
            if type(other.fact) is kind and act.may_follow(other) and value == getattr(other.fact, shared or "", None):
                return
        which = f" with {shared} {value}" if shared else ""
        yield shared or "type", f"no {kind.__name__}{which} comes before it; record that first"

    def _time(self, act: AnyAct, name: str, value: str) -> Faults:
        earliest, latest = self.zone.span(value)
        since = act.fact.__dict__.get("since")
        if name in _NOT_AFTER:
            if earliest > act.latest:
                yield name, f"{value} is after the fact's own time, {act.fact.at}; check both"
        elif since and latest <= self.zone.span(since)[0]:
            yield name, f"{value} is not after `since`, {since}; check both"
        elif latest < act.earliest and type(act.fact) not in _MAY_LOOK_BACK:
            yield name, f"{value} is before the fact's own time, {act.fact.at}; check both"

    def _own_terms(self, act: AnyAct) -> Faults:
        fact = act.fact
        if type(fact) is e.FinePaid:
            self.paid += cents(fact.amount)
        elif type(fact) is e.PaymentReturned or type(fact) is e.RefundIssued:
            if cents(fact.amount) > self.paid:
                yield "amount", f"only {dollars(self.paid)} had been paid by then; record the payment first"
            self.paid = max(0, self.paid - cents(fact.amount))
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
                    yield "amount", "nothing is owed when the outcome is not_liable; leave the amount out"
                elif fact.kind not in (*ON_FINES, "abatement_cost"):
                    yield "amount", f"a decision of kind {fact.kind} fixes no sum; for fines, give kind hearing"
            for name in ("dismissed", "daily_amount", "corrected_at"):
                if getattr(fact, name) and fact.kind not in ON_FINES:
                    yield name, f"it has no effect in a decision of kind {fact.kind}; for fines, give kind hearing"
