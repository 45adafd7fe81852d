"""A hearing officer's findings of fact and rulings on exhibits, in words."""

import json
from collections.abc import Iterator
from datetime import date

from ms4_es.documents.rendering.content import Cell, cell, small, stopped
from ms4_es.domain.case.parties import RESPONDENT, members
from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import brief, listed, plain, sentence, spoken
from ms4_es.domain.zone import Zone
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.law.statement.narration import describe_changes


def findings_of_fact(statement: Statement, zone: Zone) -> Iterator[Cell]:
    """Each beside what the town recorded, in the order in which they were made."""
    targets = {finding: entry for entry in statement.timeline for finding in entry.found_by}
    for entry in sorted(statement.timeline, key=lambda entry: entry.entry):
        if recorded := targets.get(entry.entry):
            yield _finding(entry, recorded, zone)
        elif entry.type in ("OmissionFound", "ReadingTaken") and not entry.voided:
            found = sentence(entry.summary.partition(f"{entry.fields['officer']}: ")[2])
            yield cell(stopped(found), small(f"{_found_by(entry)}."))


def _finding(finding: TimelineEntry, recorded: TimelineEntry, zone: Zone) -> Cell:
    fields, method = finding.fields, recorded.fields.get("method")
    found = ["it did not happen"] if fields.get("happened") is False else []
    found += [f"it happened on {spoken(zone.read(fields['found_at']))}"] if "found_at" in fields else []
    found += [f"its method was {plain(fields['found_method'])}"] if "found_method" in fields else []
    found += [f"it {describe_changes(json.loads(fields['particulars']))}"] if "particulars" in fields else []
    how = f" ({plain(method)})" if method and "found_method" in fields else ""
    later = [number for number in recorded.found_by if number != finding.entry]
    return cell(
        f"The town's entry {recorded.entry} says “{title_of(recorded.type).lower()}”{how} on {spoken(recorded.at)}. "
        f"The finding is that {listed(found or ['it happened as recorded'])}.",
        stopped(f"Reason: {fields['reason']}"),
        small(
            f"{_found_by(finding)}." + (f" See also the finding in entry {listed(map(str, later))}." if later else "")
        ),
    )


def _found_by(finding: TimelineEntry) -> str:
    day = date.fromordinal(finding.at.toordinal())
    return f"Found by {finding.fields['officer']} on {brief(day)} (entry {finding.entry})"


def rulings_in(statement: Statement) -> dict[int, list[TimelineEntry]]:
    """By exhibit: the last ruling on it in each party's appeal."""
    ruled = (entry for entry in statement.timeline if entry.type == "ExhibitRuled" and not entry.voided)
    rulings: dict[int, list[TimelineEntry]] = {}
    for (exhibit, _), ruling in {(entry.fields["entry"], entry.party): entry for entry in ruled}.items():
        rulings.setdefault(exhibit, []).append(ruling)
    return rulings


def describe_ruling(statement: Statement, ruling: TimelineEntry) -> str:
    fields = ruling.fields
    names = {party.id: party.name for party in statement.parties}
    named = listed(names.get(party) or f"party {party}" for party in members(ruling.party or RESPONDENT))
    whose = f" as to {named}" if len(names) > 1 else ""
    offered = f", offered by the {fields['offered_by']}" if "offered_by" in fields else ""
    reason = f": {fields['reason']}" if "reason" in fields else ""
    return f"{fields['ruling'].capitalize()}{whose}{offered} (entry {ruling.entry}){reason}"
