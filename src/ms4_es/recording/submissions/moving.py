"""Moves a case that was opened in the wrong town. It keeps its number, and its history under the first town."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import fields_of, given_fields
from ms4_es.domain.events import CitationIssued, EntryVoided, Event, Opening
from ms4_es.law.ordinance.admission import refusals
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.submissions.submission import Filing, Problems


def moves_in(
    filings: Sequence[Filing], stored: Mapping[str, Case], towns: Mapping[str, Town], problems: Problems
) -> dict[str, str]:
    """Each case's new town. An opening fact names it, and either corrects another or follows the void of the last."""
    asking = [
        (filing, case, towns[town])
        for filing in filings
        if issubclass(filing.kind, Opening)
        and (case := stored.get(filing.case or ""))
        and (town := filing.header.get("town", "")) in towns
        and town != case.town
    ]
    voided = {filing.target for filing in filings if filing.kind is EntryVoided} if asking else set()
    moves: dict[str, str] = {}
    for filing, case, town in asking:
        staying = [(entry, fact) for entry, fact in case.live() if entry not in voided]
        if case.id not in moves and (filing.replaces or not any(isinstance(fact, Opening) for _, fact in staying)):
            if obstacle := next(_obstacles(case, staying, towns[case.town], town), None):
                problems.add(filing, "town", f"case {case.id} can't move to {town.id}, since {obstacle}")
            else:
                moves[case.id] = town.id
    return moves


def _obstacles(case: Case, staying: Iterable[tuple[int, Event]], old: Town, new: Town) -> Iterator[str]:
    for stored in case.entries:
        if _concerns_money(stored.fact):  # voided or not: the town's books and its register of reductions have it
            yield f"entry {stored.entry} put it in the books of {old.id}; close it, and open a case with a new number"
    for entry, fact in staying:
        if isinstance(fact, Opening) and fact.town not in (None, new.id):
            yield f"entry {entry} names {fact.town}; correct that entry instead"
        if old.zone.name != new.zone.name:
            yield f"the time of entry {entry} is in {old.zone.name}; void it first, and record it again afterwards"
        for name, why in refusals(new, fact):
            yield f"entry {entry} could not be recorded there ({name}: {why})"


def _concerns_money(fact: Event) -> bool:
    specs = fields_of(type(fact))
    return type(fact) is CitationIssued or any(specs[name].kind == "money" for name in given_fields(fact))
