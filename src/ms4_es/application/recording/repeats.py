"""Offence numbers for towns whose fines are tiered.

A citation stores its offence number and the citations relied on. The ledger proposes them when recording and the audit
checks them, so that one case never reprices another.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, DatedFact, is_a
from ms4_es.domain.case.parties import IDENTIFYING, Particulars
from ms4_es.domain.case.standing import dismissals, vacated_in
from ms4_es.domain.events import CitationIssued, CitationWithdrawn
from ms4_es.domain.wording import squashed
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.law.ordinance.town import Town


class Cited(NamedTuple):
    case: str
    town: Town
    act: DatedFact[CitationIssued]
    parties: Particulars
    fell_at: int | None  # when it was withdrawn, or all of it dismissed
    repeats: bool  # it only cites again what its case had cited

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
        parties, seen = case.opening_particulars(), set[str]()
        dismissed = dismissals(acts, vacated_in(acts))
        withdrawn = {act.fact.number: act.at for act in acts if type(act.fact) is CitationWithdrawn}
        for act in acts:
            if isinstance(act.fact, IDENTIFYING):
                parties = parties.after(act.fact)
        for act in [act for act in acts if is_a(act, CitationIssued)]:
            names, fell_at = act.fact.violations, withdrawn.get(act.fact.number)
            if fell_at is None and names and all(name in dismissed for name in names):
                fell_at = max(dismissed[name].at for name in names)
            cited = Cited(case.id, town, act, parties, fell_at, bool(names) and seen.issuperset(names))
            seen.update(() if act.fact.number in withdrawn else names)
            self.citations.append(cited)
            for key in _keys(cited):
                self._filed[key].append(cited)

    def priors(self, cited: Cited) -> tuple[str, ...]:
        """The same respondent's earlier citations, in the look-back window, that still stood (reading)."""
        act, months = cited.act, cited.town.pack_at(cited.act.at).fine.lookback_months
        since = months_after(act.day, -months) if months else 0
        earlier = {
            other.order
            for key in _keys(cited)
            for other in self._filed[key]
            if other.order < cited.order
            and other.act.day >= since
            and not other.repeats
            and (other.fell_at is None or other.fell_at > act.at)
            and _counts_against(cited, other)
        }
        return tuple(reference for _, reference in sorted(earlier))


def _keys(cited: Cited) -> list[tuple[str, ...]]:
    keys = {"case": cited.case, "id": cited.parties.respondent_id, "name": squashed(cited.parties.respondent or "")}
    return [(cited.town.id, kind, value) for kind, value in keys.items() if value]


def _counts_against(one: Cited, other: Cited) -> bool:
    """Not if it is for the same violation, or if two ids tell namesakes apart."""
    if one.case == other.case:
        return not set(one.act.fact.violations) & set(other.act.fact.violations)
    return len({one.parties.respondent_id, other.parties.respondent_id} - {None}) < 2
