"""A case's entries, in the order in which their facts happened."""

from datetime import datetime

from msgspec.structs import replace

from ms4_es.domain.case.chronology import place
from ms4_es.domain.case.found import FOUND_OTHERWISE, omitted_fact
from ms4_es.domain.case.parties import Debtors, is_personal
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.catalog import given_fields
from ms4_es.domain.events import Event, EvidenceAttached, OmissionFound
from ms4_es.domain.zone import Instant
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.statement.model import NEVER_HAPPENED, TimelineEntry
from ms4_es.law.statement.narration import describe_found, summary
from ms4_es.law.time.periods import when_of


def timeline_of(file: CaseFile, position: CasePosition, scenario: Scenario, now: Instant) -> list[TimelineEntry]:
    """Every entry that had happened by then, in the order found. Voided ones and their voids move no other."""
    case, zone, debtors = file.case, file.town.zone, Debtors(file.acts)
    entries, live = {entry.entry: entry for entry in case.entries}, {act.entry: act for act in file.acts}
    acts = place(scenario.applied((n, entry.fact) for n, entry in entries.items()), zone) if case.voids else file.acts
    as_found = {act.entry: act for act in position.record.acts if act.found_in}
    findings: dict[int, list[int]] = {}  # under the entry that they are about
    for act in file.acts:
        if isinstance(act.fact, FOUND_OTHERWISE) and act.at <= now:
            findings.setdefault(act.fact.entry, []).append(act.entry)

    def party_of(fact: Event) -> str | None:
        """A finding of fact concerns whoever the fact does."""
        if isinstance(fact, FOUND_OTHERWISE) and fact.entry in live:
            fact = live[fact.entry].fact
        elif isinstance(fact, OmissionFound):
            fact = omitted_fact(fact)
        return debtors.of(fact) if is_personal(fact) else None

    timeline = []
    for act in [live.get(act.entry, act) for act in acts]:
        if act.at > now:
            continue
        entry, void = entries.get(act.entry), case.voids.get(act.entry)
        as_stored = entry and act.entry not in scenario.changes and not isinstance(act.fact, EvidenceAttached)
        fact = entry.fact if entry and as_stored else act.fact  # a file follows a correction
        approver = entry and entry.channel != "import" and entry.authority and entry.authority.approver
        if approver and hasattr(fact, "approved_by"):  # format 2 also stored a name that the proposer typed
            fact = replace(fact, approved_by=approver)
        version, description = as_found.get(act.entry), None
        if version:
            description = describe_found(version.fact, supplied=version.found_in == act.entry)
        elif act.entry in findings:
            description = NEVER_HAPPENED
        shown = TimelineEntry(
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
            party=",".join(position.bound.get(act.entry, ())) or party_of(fact),
            found_by=(*findings.get(act.entry, ()),),
            found_at=when_of(version, zone) if version and version.fact.at != act.fact.at else None,
            as_found=description,
        )
        placed = version or act
        timeline.append(((placed.at, placed.stage, placed.entry), shown))
    return [shown for _, shown in sorted(timeline, key=lambda item: item[0])]
