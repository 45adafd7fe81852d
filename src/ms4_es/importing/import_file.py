"""Imports a file of facts, or another system's export, all or nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import Path
from typing import Any

from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.files.reading import read_file
from ms4_es.importing.files.source import fact_columns
from ms4_es.importing.maps.export import Export
from ms4_es.importing.maps.map_file import read_map
from ms4_es.importing.maps.reconciling import Reconciliation, reconcile
from ms4_es.importing.totals import ColumnTotal, column_totals
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.recording.pipeline import RecordFacts, record
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress, no_progress, sparing_the_collector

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
    totals: tuple[ColumnTotal, ...] = ()  # of the money that a dry run would record


def import_file(
    session: LedgerSession,
    path: Path,
    *,
    mapping: Path | None = None,
    exported: When | str | None = None,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    dry_run: bool = False,
    anyway: str | None = None,
    progress: Progress | None = None,
) -> Imported:
    """The file is read and parsed before the write lock is taken."""
    ticket_map, day = read_map(mapping) if mapping else None, _export_day(session, exported, mapped=bool(mapping))
    columns, report = ticket_map.columns if ticket_map else fact_columns(), progress or no_progress
    with sparing_the_collector():
        source = read_file(path, columns, dates=dates, sheet=sheet, progress=progress)
        export: Export | None = None
        summary: dict[str, Any] = {}

        def inspect(entries: Sequence[AnyEntry]) -> None:
            """It keeps no entry, so that a large import's memory is freed once it is stored."""
            summary.update(
                types=dict(Counter(entry.type for entry in entries)),
                cases=dict(Counter(entry.case for entry in entries if entry.case)),
                facts=tuple(map(_flat, entries)) if dry_run and len(entries) <= MOST_FACTS_SHOWN else (),
                reconciliation=reconcile(session, export, entries, report) if export else None,
                totals=column_totals(entries, export.money_columns() if export else {}) if dry_run else (),
            )

        command = RecordFacts((), anyway, is_import=True, dry_run=dry_run, progress=report, inspect=inspect)
        try:
            if ticket_map:
                recorded = _import_export(session, export := Export(ticket_map, source, day), command)
            else:
                facts = (Submission(row.fields, row.where) for row in source.rows)
                recorded = record(session, replace(command, facts=facts, unread=source.problems))
        except Refused as error:
            raise Refused(source.placed(error.problems)) from None
        return Imported(
            **{field.name: getattr(recorded, field.name) for field in fields(recorded)},
            **summary,
            dry_run=dry_run,
            notes=(*source.notes, *([] if source.count else [f"{path.name} has no rows"])),
        )


def _export_day(session: LedgerSession, exported: When | str | None, *, mapped: bool) -> date | None:
    if exported is None:
        return None
    if not mapped:
        raise Refused([Problem("", "exported", "it dates another system's export; give its map too, or leave it out")])
    with session.database.reading():
        day, today = session.day(exported, "exported"), session.day("today", "exported")
    if day and today and day > today:
        raise Refused([Problem("", "exported", f"{day} is in the future; give the day on which the export was made")])
    return day


def _import_export(session: LedgerSession, export: Export, command: RecordFacts) -> Recorded:
    """The comparison and the recording share one transaction, so two exports at once can't both add one change."""
    with session.database.reading() if command.dry_run else session.database.writing():
        try:
            export.compare(session, command.progress)
            facts = export.submissions()
            recorded = record(session, replace(command, facts=facts, unread=export.problems))
        except Refused as error:
            raise Refused(map(export.locate, error.problems)) from None
    export.source.notes += export.notes()
    return export.with_known(recorded)


def _flat(entry: AnyEntry) -> dict[str, Any]:
    given = {"at": entry.fact.at, **given_fields(entry.fact)}
    if CONFIDENTIAL_FIELD in given:
        given[CONFIDENTIAL_FIELD] = "(confidential)"
    return {"type": entry.type, "case": entry.case, "id": entry.id, **given}
