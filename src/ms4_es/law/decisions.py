"""What was known when a decision was recorded. One that names no sum is worth what those entries gave (reading)."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.entry import AnyEntry
from ms4_es.law.ordinance.town import Town

_NUMBER = attrgetter("entry")
# When these follow a decision, they change nothing that was owed before it.
_FORWARD_ONLY = (
    *(e.Cash, e.FineWaived, e.DebtWrittenOff, e.AssessmentNoticeSent, e.AssessmentFiled, e.DemandNoticeSent),
    *(*e.NO_LEGAL_EFFECT, e.CaseClosed),
)


def names_no_sum(fact: e.Event) -> bool:
    return type(fact) is e.DecisionEntered and not fact.amount and fact.outcome != "not_liable"


def _entry(case: Case, number: int | None) -> AnyEntry | None:
    place = bisect_left(case.entries, number or 0, key=_NUMBER)
    return case.entries[place] if place < len(case.entries) and case.entries[place].entry == number else None


def _terms(fact: e.Event) -> e.Event:
    return replace(fact, by=None, note=None, respondent_agreed=None) if type(fact) is e.DecisionEntered else fact


def as_first_recorded(case: Case, decision: int) -> AnyEntry | None:
    """The entry that first recorded a decision. A correction of its wording alone is no new decision."""
    entry = _entry(case, decision)
    while entry and (earlier := _entry(case, entry.replaces)) and _terms(earlier.fact) == _terms(entry.fact):
        entry = earlier
    return entry


def may_have_changed(case: Case, town: Town, acts: Sequence[AnyFact], decision: AnyFact, first: AnyEntry) -> bool:
    """Whether the entries may now give another sum. Most decisions are followed only by payments and filings."""
    known = first.transaction[1]
    if any(void.entry > known for void in case.voids.values()):
        return True
    for entry in town.entries[bisect_right(town.entries, known, key=_NUMBER) :]:
        if not (type(entry.fact) is e.OfficeClosed and entry.fact.date > decision.fact.at[:10]):
            return True
    for act in acts:
        if act.index < decision.index and act.entry > known:
            return True
        if act.index > decision.index and not isinstance(act.fact, _FORWARD_ONLY):
            return True
    return False


def town_when(town: Town, recorded: AnyEntry) -> Town:
    """The town with the packs and closures that were known once an entry's transaction was stored."""
    return town_known_at(town, recorded.transaction[1])


def town_known_at(town: Town, known_at: int) -> Town:
    count = bisect_right(town.entries, known_at, key=_NUMBER)
    return _town_after(town, count) if 0 < count < len(town.entries) else town


@lru_cache(maxsize=256)
def _town_after(town: Town, count: int) -> Town:
    return Town(town.entries[:count])
