"""Applies a town's law to a case. The result holds from the last act that it counts until the next one."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ms4_es.domain import events as e
from ms4_es.domain.acts import AnyAct
from ms4_es.domain.case import IDENTIFYING, Case, Parties
from ms4_es.domain.wording import squashed
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.town import Town
from ms4_es.law.procedure.citations import Citation, Spell, citations_in
from ms4_es.law.procedure.collection import add_payment_terms
from ms4_es.law.procedure.costs import Bill, add_cost_terms
from ms4_es.law.procedure.court import add_court_terms
from ms4_es.law.procedure.cure import Cures, add_compliance_checks
from ms4_es.law.procedure.hearing import add_hearing_requests, add_hearings
from ms4_es.law.procedure.liens import add_lien_terms
from ms4_es.law.procedure.powers import POWERS, check_powers
from ms4_es.law.procedure.remediation import add_elimination, add_remediation
from ms4_es.law.procedure.spills import add_spill_terms
from ms4_es.law.procedure.violations import Offences, offences_in
from ms4_es.law.receivables.account import Purse
from ms4_es.law.receivables.charges import charges_in

_HEARING = frozenset([e.AppealFiled, e.HearingScheduled, e.HearingHeld, e.DecisionEntered, e.AssessmentNoticeSent])
_ABATEMENT = frozenset([e.AbatementCompleted, e.CostsBilled, e.AppealFiled])


@dataclass(slots=True)
class Assessment:
    case: Case
    matter: Matter
    offences: Offences
    citations: list[Citation]
    purse: Purse
    cures: Cures
    spells: list[Spell]
    bills: list[Bill]

    @property
    def closed_by(self) -> AnyAct | None:
        steps = self.matter.of(e.CaseClosed, e.CaseReopened)
        return steps[-1] if steps and type(steps[-1].fact) is e.CaseClosed else None

    @property
    def status(self) -> str:
        matter = self.matter
        if self.closed_by:
            return "closed"
        if any(appeal.ended is None for appeal in matter.appeals):
            return "contested"
        cited = [citation.act.index for citation in self.citations if not citation.withdrawn]
        decided = [act.index for act in (*matter.decisions, *matter.of(e.JudgmentEntered))]
        if cited or decided:
            return "decided" if max(decided, default=-1) > max(cited, default=-1) else "cited"
        if e.NoticeServed in matter.by_type:
            return "noticed"
        if self.offences:
            return "observed"
        return "reported" if matter.acts else "unopened"


class Docket:
    """A case with its facts in order, ready to be assessed at any time."""

    def __init__(self, case: Case, town: Town, readings: Mapping[str, str] | None = None) -> None:
        self.case = case
        self.town = town
        self.acts = case.acts(town.zone)
        self._readings = readings
        self._parties = case.opening_parties()

    def at(self, now: Instant) -> Assessment:
        return self.of_first(bisect_right(self.acts, now, key=lambda act: act.at))

    def epochs(self) -> Iterator[tuple[Instant, Instant, Assessment]]:
        """Each span of time between acts, from its first instant to the first instant of the next."""
        for act in self.acts:
            until = self.acts[act.index + 1].at if act.index + 1 < len(self.acts) else HORIZON
            if until > act.at:
                yield act.at, until, self.of_first(act.index + 1)

    def of_first(self, count: int) -> Assessment:
        acts = self.acts[:count]
        matter = Matter(self.town, acts, self._parties, self.town.pack_at(_reading_time(acts)).readings)
        if self._readings:
            matter.readings = matter.readings.model_copy(update=self._readings)
        _identify(matter)
        present = matter.by_type.keys()
        offences = offences_in(matter)
        citations, spells = citations_in(matter, offences)
        cures = Cures(matter)
        cures.add_terms(offences, spells)
        add_compliance_checks(matter, offences)
        purse = Purse(matter, charges_in(matter, cures, citations, spells))
        add_remediation(matter, offences, citations)
        if e.SourceConfirmed in present or e.ScheduleSet in present:
            add_elimination(matter, offences)
        add_payment_terms(matter, citations, purse)
        add_hearing_requests(matter, citations, purse)
        if not _HEARING.isdisjoint(present):
            add_hearings(matter)
            add_court_terms(matter, purse)
        bills = [] if _ABATEMENT.isdisjoint(present) else add_cost_terms(matter, purse)
        add_lien_terms(matter, bills, purse)
        if e.SpillDiscovered in present:
            add_spill_terms(matter)
        if not POWERS.isdisjoint(present):
            check_powers(matter, purse)
        return Assessment(self.case, matter, offences, citations, purse, cures, spells, bills)


def _reading_time(acts: Sequence[AnyAct]) -> Instant:
    """A case keeps the readings in force at its first citation."""
    for act in acts:
        if type(act.fact) is e.CitationIssued:
            return act.at
    return acts[-1].at if acts else 0


def _identify(matter: Matter) -> None:
    for act in matter.of(*IDENTIFYING):
        before: Parties = matter.parties
        matter.parties = before.after(act.fact)
        served = [each for each in matter.of(e.NoticeServed, e.CitationIssued) if each.index < act.index]
        if served and before.respondent and squashed(before.respondent) != squashed(matter.parties.respondent or ""):
            message = (
                f"The respondent changed from {before.respondent} to {matter.parties.respondent} after service. "
                "If that is another person, the earlier notices and citations were not served on them."
            )
            matter.find("respondent_changed", matter.pack(act).unsettled, message, act, *served)
