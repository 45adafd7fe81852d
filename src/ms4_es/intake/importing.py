"""Imports a file of facts, or another system's export, all or nothing."""

from collections import Counter
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ms4_es.application.recording.outcome import Progress, Recorded
from ms4_es.application.recording.submission import Submission
from ms4_es.application.recording.transactions import importing
from ms4_es.application.session import LedgerSession
from ms4_es.application.workers import sparing_the_collector
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.errors import Refused
from ms4_es.intake.files.file_conventions import DateOrder
from ms4_es.intake.files.reading import read_file
from ms4_es.intake.files.source import fact_columns
from ms4_es.intake.maps.map_file import read_map
from ms4_es.intake.maps.reconciling import Reconciliation, reconcile
from ms4_es.intake.maps.tickets import Tickets

MOST_FACTS_SHOWN = 50


@dataclass(frozen=True, slots=True)
class Imported(Recorded):
    """After a dry run, it tells what would be recorded."""

    dry_run: bool
    types: dict[str, int]  # how many new facts each type has
    cases: dict[str, int]  # and each case
    facts: tuple[dict[str, Any], ...]  # the new facts as they would be stored, in a dry run that has few
    notes: tuple[str, ...]  # what was skipped or assumed in reading the file
    reconciliation: Reconciliation | None  # with a map


def import_file(
    session: LedgerSession,
    path: Path,
    *,
    mapping: Path | None = None,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """The file is read before the write lock is taken."""
    ticket_map = read_map(mapping) if mapping else None
    with sparing_the_collector():
        source = read_file(
            path, ticket_map.columns if ticket_map else fact_columns(), dates=dates, sheet=sheet, progress=progress
        )
        if tickets := Tickets(ticket_map, source) if ticket_map else None:
            tickets.read()
        submissions = tickets.submissions if tickets else [Submission(row.fields, row.where) for row in source.rows]
        try:
            with importing(session, submissions, dry_run=dry_run, progress=progress, unread=source.problems) as batch:
                reconciliation = reconcile(tickets, batch) if tickets else None
        except Refused as error:
            raise Refused(source.placed(map(tickets.blame, error.problems) if tickets else error.problems)) from None
        recorded = batch.result(stored=not dry_run)
        return Imported(
            **{each.name: getattr(recorded, each.name) for each in fields(recorded)},
            dry_run=dry_run,
            types=dict(Counter(entry.type for entry in batch.entries)),
            cases=dict(Counter(entry.case for entry in batch.entries if entry.case)),
            facts=tuple(map(_flat, batch.entries)) if dry_run and len(batch.entries) <= MOST_FACTS_SHOWN else (),
            notes=(*source.notes, *([] if source.count else [f"{path.name} has no rows"])),
            reconciliation=reconciliation,
        )


def _flat(entry: AnyEntry) -> dict[str, Any]:
    said = {"at": entry.fact.at, **given_fields(entry.fact)}
    if CONFIDENTIAL_FIELD in said:
        said[CONFIDENTIAL_FIELD] = "(confidential)"
    return {"type": entry.type, "case": entry.case, "id": entry.id, **said}
