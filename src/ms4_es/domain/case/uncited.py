"""What a citation is for when it names no violation, and none is open."""

from collections.abc import Container, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact


def uncited_violations(acts: Sequence[AnyFact], dismissed: Container[str]) -> tuple[str, ...]:
    """Of those that ended last, the ones that no standing citation covers: a dumping may be cited after its clean-up.

    Any that ended earlier were let go, unless the citation names them.
    """
    facts = [act.fact for act in acts]
    withdrawn = {fact.number for fact in facts if type(fact) is e.CitationWithdrawn}
    standing = [fact for fact in facts if type(fact) is e.CitationIssued and fact.number not in withdrawn]
    cited = {name for citation in standing for name in citation.violations}
    endings = [act for act in acts if isinstance(act.fact, (e.ReinspectionPassed, e.AbatementCompleted))]
    ended = {name: act.day for act in reversed(endings) for name in getattr(act.fact, "violations", ())}
    last = max(ended.values(), default=None)
    return tuple(name for name, day in ended.items() if day == last and name not in cited and name not in dismissed)
