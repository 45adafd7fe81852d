"""Whether a notice or a citation is for the right violations, and against the right person."""

from collections.abc import Iterator
from functools import lru_cache

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.wording import listed, normalized, plain
from ms4_es.domain.zone import HORIZON
from ms4_es.law.enforcement.violations import covered, provision_named
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.position import PartyPosition


@rule(None, e.RespondentIdentified)
def same_respondent(act: DatedFact[e.RespondentIdentified], position: PartyPosition) -> Iterator[Found]:
    """What was served on one person was not served on another."""
    record, name = position.record, act.fact.respondent
    earlier = [dated.fact.respondent for dated in record.of(e.RespondentIdentified) if dated.index < act.index]
    before = earlier[-1] if earlier else record.opening.respondent
    process = [dated for dated in record.of(e.NoticeServed, e.CitationIssued) if dated.index < act.index]
    if process and before and normalized(before) != normalized(name):
        message = (
            f"The respondent changed from {before} to {name} after service. "
            "If that is another person, the earlier notices and citations were not served on them."
        )
        yield Found("respondent_changed", message, act, process)


@case_rule(None, e.ViolationFound)
def provision_known(position: PartyPosition) -> Iterator[Found]:
    """A violation names a provision of the ordinance."""
    for name, seen in position.record.sightings.items():
        pack = position.record.pack(seen)
        if isinstance(seen.fact, e.ViolationFound) and not provision_named(pack, seen.fact.provision):
            message = f"Violation {name} names {seen.fact.provision}. The town's rules know {listed(pack.provisions)}."
            yield Found("unknown_provision", message, seen)


@case_rule("sections.prohibition", e.DischargeObserved)
def category_known(position: PartyPosition) -> Iterator[Found]:
    """An exemption goes by the category's exact name, so one that is nearly it may be a slip."""
    for violation in position.violations.values():
        category = getattr(violation.seen.fact, "category", None)
        exempt = position.record.pack(violation.seen).exempt if category and not violation.exempt else {}
        if category and category not in exempt and (near := _near(category, (*exempt,))):
            message = (
                f'Violation {violation.id} is of "{plain(category)}", which no exemption names, '
                "so it counts as prohibited. "
                f"The ordinance may exempt {listed([f'{plain(name)} ({exempt[name].law})' for name in near], 'or')}. "
                "If that is meant, correct the category."
            )
            yield Found("category_near_miss", message, violation.seen)


@lru_cache(maxsize=1024)
def _near(category: str, names: tuple[str, ...]) -> list[str]:
    """The names that are spelled almost like a category, or share a long word with it."""
    from difflib import SequenceMatcher

    words = {word for word in category.split("_") if len(word) >= 8}
    return [
        name
        for name in names
        if normalized(category) not in (f"un{normalized(name)}", f"non{normalized(name)}")
        and (
            words & {*name.split("_")} or SequenceMatcher(None, normalized(category), normalized(name)).ratio() >= 0.85
        )
    ]


@case_rule(None)
def something_open(position: PartyPosition) -> Iterator[Found]:
    """A notice, citation, report or inspection is about some open violation."""
    for act in position.record.acts if position.violations else ():
        if isinstance(act.fact, e.Covering) and not act.fact.violations and type(act.fact) is not e.AbatementCompleted:
            message = f"{position.record.describe(act)} covers no violation, since none was open. Name those meant."
            yield Found("nothing_open", message + " A recurrence is a new violation.", act)


@rule("sections.prohibition", e.NoticeServed, e.CitationIssued)
def only_what_is_prohibited(act: DatedFact[e.Covering], position: PartyPosition) -> Iterator[Found]:
    """No notice or citation is for an exempt discharge, or for a violation with a defense."""
    for violation in covered(position.violations, act.fact):
        if violation.exempt:
            code = "exempt_discharge" if type(violation.seen.fact) is e.DischargeObserved else "defence_applies"
            message = f"{position.record.describe(act)} covers violation {violation.id}. {violation.ruling}"
            yield Found(code, message, act, [violation.seen], violation.id, violation.cite)


@case_rule(None, e.NoticeServed, e.CitationIssued)
def every_violation_named(position: PartyPosition) -> Iterator[Found]:
    """A violation that is entered late does not join a notice or citation that was served without it."""
    record = position.record
    for violation in position.violations.values():
        ended = violation.corrected or HORIZON
        missed = [
            act
            for act in record.of(e.NoticeServed, e.CitationIssued)
            if act.entry < violation.seen.entry
            and act.index > violation.seen.index
            and act.at < ended
            and violation.id not in act.fact.violations
        ]
        if missed and not violation.exempt:
            message = (
                f"Violation {violation.id} was entered after {listed(map(record.describe, missed))}, which came later "
                "and does not name it. If the paper did name it, correct that entry. If not, serve another."
            )
            yield Found("violation_not_covered", message, violation.seen, missed)
