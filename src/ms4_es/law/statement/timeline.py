"""A case's entries, in the order in which their facts happened."""

from collections.abc import Iterator
from datetime import datetime

from ms4_es.domain.case.chronology import place
from ms4_es.domain.case.found import FOUND_OTHERWISE
from ms4_es.domain.case.parties import Debtors, is_personal
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.catalog import given_fields
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.zone import Instant
from ms4_es.law.case_file import CaseFile
from ms4_es.law.statement.model import TimelineEntry
from ms4_es.law.statement.narration import summary
from ms4_es.law.time.periods import when_of


def timeline_of(file: CaseFile, scenario: Scenario, now: Instant) -> Iterator[TimelineEntry]:
    """Every entry that had happened by then. Voided ones and their voids are shown, and move no other."""
    case, zone, debtors = file.case, file.town.zone, Debtors(file.acts)
    entries, live = {entry.entry: entry for entry in case.entries}, {act.entry: act for act in file.acts}
    acts = place(scenario.applied((n, entry.fact) for n, entry in entries.items()), zone) if case.voids else file.acts
    findings = [
        (act.fact.entry, act.entry) for act in file.acts if isinstance(act.fact, FOUND_OTHERWISE) and act.at <= now
    ]
    for act in sorted((live.get(act.entry, act) for act in acts), key=lambda act: (act.at, act.stage, act.entry)):
        if act.at > now:
            break
        entry, void = entries.get(act.entry), case.voids.get(act.entry)
        as_stored = entry and act.entry not in scenario.changes and not isinstance(act.fact, EvidenceAttached)
        fact = entry.fact if entry and as_stored else act.fact  # a file follows a correction
        yield TimelineEntry(
            entry=act.entry,
            type=type(fact).__name__,
            at=when_of(act, zone),
            recorded_at=datetime.fromisoformat((entry or case.entries[-1]).recorded_at).astimezone(zone.info),
            voided=void is not None,
            voided_by=void.entry if void else None,
            id=entry.id if entry else "",
            operator=entry.operator if entry else "",
            channel=entry.channel if entry else "assumed",
            summary=summary(fact) + (f"; moved the case from {entry.moved_from}" if entry and entry.moved_from else ""),
            fields=given_fields(fact),
            replaces=entry.replaces if entry else None,
            override=entry.override if entry else None,
            estimated=entry.estimated if entry else (),
            party=debtors.of(fact) if is_personal(fact) else None,
            found_by=tuple(finding for found, finding in findings if found == act.entry),
        )
