"""Offence numbers for towns whose fines are tiered.

A citation stores its offence number and the citations relied on. The ledger proposes them when recording and the audit
checks them, so that one case never reprices another.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.case import IDENTIFYING, Parties
from ms4_es.domain.events import CitationIssued, CitationWithdrawn
from ms4_es.domain.standing import dismissals, vacated_in
from ms4_es.domain.wording import squashed
from ms4_es.law.calendar import months_after
from ms4_es.law.town import Town


class Cited(NamedTuple):
    case: str
    act: Act[CitationIssued]
    parties: Parties
    fell_at: int | None  # when it was withdrawn, or all of it dismissed
    repeats: bool  # it only cites again what its case had cited

    @property
    def reference(self) -> str:
        return f"{self.case}/{self.act.fact.number}"


def citations_of(case: str, acts: list[AnyAct], parties: Parties) -> list[Cited]:
    found, seen = [], set[str]()
    dismissed = dismissals(acts, vacated_in(acts))
    withdrawn = {act.fact.number: act.at for act in acts if type(act.fact) is CitationWithdrawn}
    for act in acts:
        if isinstance(act.fact, IDENTIFYING):
            parties = parties.after(act.fact)
    for act in acts:
        if type(act.fact) is CitationIssued:
            names = act.fact.violations
            fell_at = withdrawn.get(act.fact.number)
            if fell_at is None and names and all(name in dismissed for name in names):
                fell_at = max(dismissed[name].at for name in names)
            found.append(Cited(case, act, parties, fell_at, bool(names) and seen.issuperset(names)))  # type: ignore[arg-type]
            seen.update(() if act.fact.number in withdrawn else names)
    return found


def priors(town: Town, cited: Cited, others: Iterable[Cited]) -> tuple[str, ...]:
    """The same respondent's earlier citations, in the look-back window, that still stood (reading)."""
    act, months = cited.act, town.pack_at(cited.act.at).fine.lookback_months
    since = months_after(act.day, -months) if months else 0
    earlier = [
        other
        for other in others
        if (other.act.at, other.reference) < (act.at, cited.reference)
        and other.act.day >= since
        and not other.repeats
        and (other.fell_at is None or other.fell_at > act.at)
        and _same_respondent(cited, other)
    ]
    return tuple(other.reference for other in sorted(earlier, key=lambda other: (other.act.at, other.reference)))


def _same_respondent(one: Cited, other: Cited) -> bool:
    if one.case == other.case:
        return not set(one.act.fact.violations) & set(other.act.fact.violations)
    if one.parties.respondent_id and other.parties.respondent_id:
        return one.parties.respondent_id == other.parties.respondent_id
    return bool(one.parties.respondent) and squashed(one.parties.respondent or "") == squashed(
        other.parties.respondent or ""
    )
