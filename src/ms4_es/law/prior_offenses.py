"""Offence numbers for towns whose fines are tiered.

A citation stores its offence number and the citations relied on. The ledger proposes them when recording and the audit
checks them, so that one case never reprices another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.parties import IDENTIFYING, RESPONDENT, Debtors, Particulars, is_personal
from ms4_es.domain.case.standing import ON_FINES, dismissals, same_subject, vacated_in
from ms4_es.domain.events import (
    CitationIssued,
    CitationWithdrawn,
    JudgmentEntered,
    PartyAdded,
    Sighting,
    ViolationFound,
)
from ms4_es.domain.wording import normalized
from ms4_es.domain.zone import Instant
from ms4_es.law.case_file import CaseFile
from ms4_es.law.enforcement.citations import contest_of
from ms4_es.law.enforcement.violations import provision_named, section_number
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.pack.amounts import Repeats
from ms4_es.law.ordinance.town import Town
from ms4_es.law.procedure.collecting.collection import cover_of


class Cited(NamedTuple):
    case: str
    town: Town
    act: DatedFact[CitationIssued]
    parties: Particulars
    fell_at: int | None  # when it was withdrawn, or all of it dismissed
    repeats: bool  # it only cites again what its case had cited
    debtor: str
    provisions: frozenset[str]
    whole: Case

    @property
    def reference(self) -> str:
        return f"{self.case}/{self.act.fact.number}"

    @property
    def order(self) -> tuple[int, str]:
        return self.act.at, self.reference


class History:
    """Citations, filed under their case and under their respondent's id and name."""

    def __init__(self) -> None:
        self.citations: list[Cited] = []
        self._filed: defaultdict[tuple[str, ...], list[Cited]] = defaultdict(list)

    def add(self, case: Case, town: Town, acts: Sequence[AnyFact]) -> None:
        opening, debtors = case.opening_particulars(), Debtors(acts)
        people = {RESPONDENT: opening}
        for added in [act.fact for act in acts if type(act.fact) is PartyAdded]:
            people[added.party] = opening.naming(added.name, added.kind, added.address, added.respondent_id)
        for debtor, parties in people.items():
            own = [act for act in acts if not is_personal(act.fact) or debtors.of(act.fact) == debtor]
            for cited in _citations(case, town, debtor, parties, own):
                self.citations.append(cited)
                for key in _keys(cited):
                    self._filed[key].append(cited)

    def priors(self, cited: Cited) -> tuple[str, ...]:
        """The same respondent's earlier citations, in the look-back window, that still stood (reading)."""
        act, pack = cited.act, cited.town.pack_at(cited.act.at)
        since = months_after(act.day, -pack.lookback_months) if pack.lookback_months else 0
        earlier = {
            other.order
            for key in _keys(cited)
            for other in self._filed[key]
            if other.order < cited.order
            and other.act.day >= since
            and (other.fell_at is None or other.fell_at > act.at)
            and _counts_against(cited, other, pack.repeats)
        }
        return tuple(reference for _, reference in sorted(earlier))


def _citations(case: Case, town: Town, debtor: str, parties: Particulars, acts: Sequence[AnyFact]) -> Iterator[Cited]:
    """Those against one party, from its own facts and those that all share."""
    seen, dismissed = set[str](), dismissals(acts, vacated_in(acts))
    withdrawn = {act.fact.number: act.at for act in acts if type(act.fact) is CitationWithdrawn}
    sightings = {act.fact.violation: act.fact for act in reversed(acts) if isinstance(act.fact, Sighting)}
    for act in acts:
        if isinstance(act.fact, IDENTIFYING):
            parties = parties.after(act.fact)
    for act in [act for act in acts if is_a(act, CitationIssued)]:
        names, fell_at = act.fact.violations, withdrawn.get(act.fact.number)
        if fell_at is None and names and all(name in dismissed for name in names):
            fell_at = max(dismissed[name].at for name in names)
        provisions = frozenset(_provision(town.pack_at(act.at), sightings[name]) for name in names if name in sightings)
        yield Cited(
            case.id, town, act, parties, fell_at, bool(names) and seen.issuperset(names), debtor, provisions, case
        )
        seen.update(() if act.fact.number in withdrawn else names)


def _provision(pack: Pack, seen: Sighting) -> str:
    """Every discharge breaks the one prohibition. A section is the same however it was written."""
    if not isinstance(seen, ViolationFound):
        return pack.section("prohibition").law
    known = provision_named(pack, seen.provision)
    return known.law if known else section_number(seen.provision)


def _keys(cited: Cited) -> list[tuple[str, ...]]:
    who = cited.parties
    keys = {"case": f"{cited.case}/{cited.debtor}", "id": who.respondent_id, "name": normalized(who.respondent or "")}
    return [(cited.town.id, kind, value) for kind, value in keys.items() if value]


def _counts_against(one: Cited, other: Cited, rule: Repeats | None) -> bool:
    """Not if two ids tell namesakes apart, nor, unless the pack says so, if it cites a violation again."""
    same_case = one.case == other.case
    if (
        not (same_case and one.debtor == other.debtor)
        and len({one.parties.respondent_id, other.parties.respondent_id} - {None}) > 1
    ):
        return False
    again = other.repeats or (same_case and not set(one.act.fact.violations).isdisjoint(other.act.fact.violations))
    if rule is None:
        return not again
    return (
        (rule.same_violation_counts or not again)
        and not (rule.same_provision and one.provisions.isdisjoint(other.provisions))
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
