"""What a citation takes from the respondent's other cases: its offense number, an earlier citation, a missed deadline.

A citation stores them. The ledger proposes them when recording and the audit checks them, so that one case never
reprices another.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.parties import IDENTIFYING, RESPONDENT, Debtors, Particulars, is_personal
from ms4_es.domain.case.standing import ON_FINES, dismissals, same_subject, vacated_in
from ms4_es.domain.events import (
    AbatementCompleted,
    CitationIssued,
    CitationWithdrawn,
    Covering,
    DischargeObserved,
    JudgmentEntered,
    PartyAdded,
    ReinspectionFailed,
    Sighting,
    ViolationFound,
)
from ms4_es.domain.wording import normalized
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.case_file import CaseFile
from ms4_es.law.enforcement.citations import contest_of
from ms4_es.law.enforcement.violations import covered, provision_named, section_number
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.pack.amounts import Lookback, Repeats
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.collection import cover_of
from ms4_es.law.procedure.enforcing.correction import cure_deadlines
from ms4_es.law.procedure.enforcing.remediation import remediation_deadlines, schedule_deadlines

_STILL_THERE = (ReinspectionFailed, AbatementCompleted, CitationIssued, Sighting)


class Offense(NamedTuple):
    violation: str
    provision: str
    committed: AnyFact  # its first sighting or, if it was cited before, this citation


class Missed(NamedTuple):
    """A deadline to correct, past which the violation is known to have gone on."""

    case: str
    violation: str
    provision: str
    due: Instant
    day: Day
    shown_by: AnyFact


class _Respondent(NamedTuple):
    case: Case
    town: Town
    debtor: str
    particulars: Particulars


class Cited(NamedTuple):
    case: str
    town: Town
    act: DatedFact[CitationIssued]
    particulars: Particulars
    dropped_at: int | None  # when it was withdrawn, or all of it dismissed
    repeats: bool  # it only cites again what its case had cited
    debtor: str
    offenses: Sequence[Offense]
    whole: Case

    @property
    def reference(self) -> str:
        return f"{self.case}/{self.act.fact.number}"

    @property
    def order(self) -> tuple[int, str]:
        return self.act.at, self.reference

    @property
    def respondent(self) -> _Respondent:
        return _Respondent(self.whole, self.town, self.debtor, self.particulars)


class History:
    """Citations, filed under their case and under their respondent's id and name."""

    def __init__(self) -> None:
        self.citations: list[Cited] = []
        self._filed: defaultdict[tuple[str, ...], list[Cited]] = defaultdict(list)
        self._cases: defaultdict[tuple[str, ...], list[_Respondent]] = defaultdict(list)
        self._missed: dict[tuple[str, str], list[Missed]] = {}  # by case and debtor, once it is asked for

    def add(self, case: Case, town: Town, acts: Sequence[AnyFact]) -> None:
        opening, debtors = case.opening_particulars(), Debtors(acts)
        people = {RESPONDENT: opening}
        for added in [act.fact for act in acts if type(act.fact) is PartyAdded]:
            people[added.party] = opening.naming(added.name, added.kind, added.address, added.respondent_id)
        for debtor, particulars in people.items():
            own = [act for act in acts if not is_personal(act.fact) or debtors.of(act.fact) == debtor]
            for act in own:
                if isinstance(act.fact, IDENTIFYING):
                    particulars = particulars.after(act.fact)
            citations = [*_citations(case, town, debtor, particulars, own)]
            respondent = _Respondent(case, town, debtor, particulars)
            self.citations += citations
            for key in _keys(respondent):
                self._filed[key] += citations
                self._cases[key].append(respondent)

    def proposed(self, cited: Cited, given: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that the ledger fills in on a new citation, besides those that were given."""
        pack, fields = cited.town.pack_at(cited.act.at), dict[str, Any]()
        if pack.tiered and "offence" not in given:
            if (priors := given.get("prior_citations")) is None:
                priors = fields["prior_citations"] = self.priors(cited)
            fields["offence"] = len(priors) + 1
        for name, found in self.relied_on(cited).items():
            if found and name not in given:
                fields[name] = found[-1]
        return fields

    def relied_on(self, cited: Cited) -> dict[str, Sequence[str]]:
        """What a citation's `cited_before` and `missed_deadline` may name, oldest first."""
        pack = cited.town.pack_at(cited.act.at)
        excusing, raising = pack.notices.not_needed_once_cited, pack.missed_deadlines
        return {
            "cited_before": self._earlier(cited, excusing, excusing.within_months) if excusing else (),
            "missed_deadline": self._missed_before(cited, raising) if raising else (),
        }

    def priors(self, cited: Cited) -> tuple[str, ...]:
        """The same respondent's earlier citations, in the look-back window, that still stood (reading)."""
        pack = cited.town.pack_at(cited.act.at)
        return self._earlier(cited, pack.repeats, pack.lookback_months)

    def _earlier(self, cited: Cited, rule: Repeats | None, months: int | None) -> tuple[str, ...]:
        earlier = {
            other.order
            for key in _keys(cited.respondent)
            for other in self._filed[key]
            if other.order < cited.order
            and _in_the_window(cited, other, rule, months)
            and (other.dropped_at is None or other.dropped_at > cited.act.at)
            and _counts_against(cited, other, rule)
        }
        return tuple(reference for _, reference in sorted(earlier))

    def _missed_before(self, cited: Cited, rule: Lookback) -> list[str]:
        found = {
            (missed.day, missed.case)
            for key in _keys(cited.respondent)
            for other in self._cases[key]
            if _is_same_person(cited.respondent, other)
            for missed in self._missed_by(other)
            if any(_raises_the_ceiling(missed, cited, offense, rule) for offense in cited.offenses)
        }
        return [f"{case}/{date.fromordinal(day)}" for day, case in sorted(found)]

    def _missed_by(self, who: _Respondent) -> list[Missed]:
        if (key := (who.case.id, who.debtor)) not in self._missed:
            parties = CaseFile(who.case, who.town).latest.parties
            own = [party for party in parties if party.record.debtor == who.debtor]
            self._missed[key] = [missed for party in own for missed in _missed_deadlines(who.case.id, party)]
        return self._missed[key]


def types_to_read(towns: Iterable[Town]) -> list[str]:
    """A history needs each case that has a fact of one of these types."""
    missed = any(adoption.pack.missed_deadlines for town in towns for adoption in town.adoptions)
    return ["CitationIssued", "NoticeServed", "ScheduleSet"] if missed else ["CitationIssued"]


def _missed_deadlines(case: str, party: PartyPosition) -> Iterator[Missed]:
    """A pass that comes after a deadline does not show that it was missed, since the town may only have looked late."""
    record = party.record
    for deadline in (*cure_deadlines(party), *remediation_deadlines(party), *schedule_deadlines(party)):
        due, set_by = deadline.due, deadline.trigger.fact
        if not (due and deadline.terms.owed_by == "respondent" and deadline.outcome in (None, "late")):
            continue
        assert isinstance(set_by, Covering)
        for violation in covered(party.violations, set_by):
            seen = [act for act in record.of(DischargeObserved, ViolationFound) if act.fact.violation == violation.id]
            after = [
                act for act in (*violation.acts, *seen) if isinstance(act.fact, _STILL_THERE) and act.soonest > due.at
            ]
            corrected = violation.corrected is not None and violation.soonest_corrected <= due.at
            if after and not (corrected or violation.dismissed_by or violation.exempt):
                provision = _provision(record.pack(violation.seen), violation.seen.fact)
                yield Missed(case, violation.id, provision, due.at, due.day, min(after, key=lambda act: act.index))


def _raises_the_ceiling(missed: Missed, cited: Cited, offense: Offense, rule: Lookback) -> bool:
    """Another violation's deadline must have passed before this one was committed."""
    same = (missed.case, missed.violation) == (cited.case, offense.violation)
    committed = cited.act if same else offense.committed
    return (
        (rule.same_violation_counts or not same)
        and not (rule.same_provision and missed.provision != offense.provision)
        and missed.due < committed.soonest
        and cited.act.may_follow(missed.shown_by)
        and missed.day >= _window_opens(committed, rule.within_months)
    )


def _window_opens(act: AnyFact, months: int | None) -> Day:
    return months_after(act.day, -months) if months else 0


def _in_the_window(one: Cited, other: Cited, rule: Repeats | None, months: int | None) -> bool:
    if rule is None or rule.between == "citations":
        return other.act.day >= _window_opens(one.act, months)
    return any(
        earlier.committed.latest < later.committed.earliest
        and earlier.committed.day >= _window_opens(later.committed, months)
        and not (rule.same_provision and earlier.provision != later.provision)
        for later in one.offenses
        for earlier in other.offenses
    )


def _citations(
    case: Case, town: Town, debtor: str, particulars: Particulars, acts: Sequence[AnyFact]
) -> Iterator[Cited]:
    """Those against one party, from its own facts and those that all share."""
    seen, dismissed = set[str](), dismissals(acts, vacated_in(acts))
    withdrawn = {act.fact.number: act.at for act in acts if type(act.fact) is CitationWithdrawn}
    sightings = {act.fact.violation: act for act in reversed(acts) if is_a(act, Sighting)}
    for act in [act for act in acts if is_a(act, CitationIssued)]:
        names, dropped_at = act.fact.violations, withdrawn.get(act.fact.number)
        if dropped_at is None and names and all(name in dismissed for name in names):
            dropped_at = max(dismissed[name].at for name in names)
        offenses = [
            Offense(name, _provision(town.pack_at(act.at), first.fact), act if name in seen else first)
            for name in names
            if (first := sightings.get(name))
        ]
        yield Cited(
            case.id, town, act, particulars, dropped_at, bool(names) and seen.issuperset(names), debtor, offenses, case
        )
        seen.update(() if act.fact.number in withdrawn else names)


def _provision(pack: Pack, seen: Sighting) -> str:
    """Every discharge breaks the one prohibition. A section is the same however it was written."""
    if not isinstance(seen, ViolationFound):
        return pack.section("prohibition").law
    known = provision_named(pack, seen.provision)
    return known.law if known else section_number(seen.provision)


def _keys(respondent: _Respondent) -> list[tuple[str, ...]]:
    case, town, debtor, who = respondent
    keys = {"case": f"{case.id}/{debtor}", "id": who.respondent_id, "name": normalized(who.respondent or "")}
    return [(town.id, kind, value) for kind, value in keys.items() if value]


def _is_same_person(one: _Respondent, other: _Respondent) -> bool:
    """Two respondents who share a case, an id or a name are one person, unless their ids differ."""
    ids = {one.particulars.respondent_id, other.particulars.respondent_id} - {None}
    return (one.case.id, one.debtor) == (other.case.id, other.debtor) or len(ids) < 2


def _counts_against(one: Cited, other: Cited, rule: Repeats | None) -> bool:
    """Whether an earlier citation is a prior offense. Citing a violation again is one only if the pack says so."""
    same_case = one.case == other.case
    if not _is_same_person(one.respondent, other.respondent):
        return False
    again = other.repeats or (same_case and not set(one.act.fact.violations).isdisjoint(other.act.fact.violations))
    if rule is None:
        return not again
    provisions = {offense.provision for offense in one.offenses}
    return (
        (rule.same_violation_counts or not again)
        and not (rule.same_provision and provisions.isdisjoint(offense.provision for offense in other.offenses))
        and (not rule.only_admitted_or_adjudged or _admitted_or_adjudged(other, one.act.at))
    )


def _admitted_or_adjudged(cited: Cited, by: Instant) -> bool:
    """A decision or a judgment upheld it and is not under appeal, or it was paid in full, which admits it (reading)."""
    parties = CaseFile(cited.whole, cited.town).at(by).parties
    party = next((party for party in parties if party.record.debtor == cited.debtor), None)
    citation = party and next((citation for citation in party.citations if citation.act.entry == cited.act.entry), None)
    if not (party and citation):
        return False
    record, act = party.record, citation.act
    if (contest := contest_of(record, citation)) and not contest.ended:
        return False
    decided = [
        decision
        for decision in record.decisions
        if decision.fact.kind in ON_FINES and same_subject(decision.fact.number, citation.number)
    ]
    if any(dated.index > act.index for dated in (*decided, *record.of(JudgmentEntered))):
        return True
    cover = cover_of(party, citation, by)
    return cover is not None and cover.paid
