"""Imports a file of facts, or another system's export, all or nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import Any

from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.files.reading import read_file
from ms4_es.importing.files.source import Source, fact_columns
from ms4_es.importing.maps.export import Export
from ms4_es.importing.maps.map_file import read_map
from ms4_es.importing.maps.reconciling import Reconciliation, reconcile
from ms4_es.importing.totals import ColumnTotal, column_totals
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.pipeline import importing
from ms4_es.recording.submissions.submission import Submission
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress, sparing_the_collector

MOST_FACTS_SHOWN = 50
_Outcome = tuple[Recorded, Sequence[AnyEntry], Reconciliation | None]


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
    progress: Progress | None = None,
) -> Imported:
    """The file's bytes are read before the write lock is taken."""
    ticket_map, day = read_map(mapping) if mapping else None, _export_day(session, exported, mapped=bool(mapping))
    columns, report = ticket_map.columns if ticket_map else fact_columns(), progress or (lambda *_: None)
    with sparing_the_collector():
        source = read_file(path, columns, dates=dates, sheet=sheet, progress=progress)
        try:
            if export := ticket_map and Export(ticket_map, source, day):
                outcome = _import_export(session, export, dry_run, report)
            else:
                outcome = _import_facts(session, source, dry_run, report)
        except Refused as error:
            raise Refused(source.placed(error.problems)) from None
        recorded, entries, reconciliation = outcome
        return Imported(
            **{field.name: getattr(recorded, field.name) for field in fields(recorded)},
            dry_run=dry_run,
            types=dict(Counter(entry.type for entry in entries)),
            cases=dict(Counter(entry.case for entry in entries if entry.case)),
            facts=tuple(map(_flat, entries)) if dry_run and len(entries) <= MOST_FACTS_SHOWN else (),
            notes=(*source.notes, *([] if source.count else [f"{path.name} has no rows"])),
            reconciliation=reconciliation,
            totals=column_totals(entries, export.money_columns() if export else {}) if dry_run else (),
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


def _import_facts(session: LedgerSession, source: Source, dry_run: bool, progress: Progress) -> _Outcome:
    submissions = (Submission(row.fields, row.where) for row in source.rows)
    with importing(session, submissions, dry_run=dry_run, progress=progress, unread=source.problems) as batch:
        pass
    return batch.result(stored=not dry_run), batch.entries, None


def _import_export(session: LedgerSession, export: Export, dry_run: bool, progress: Progress) -> _Outcome:
    """The comparison and the recording share one transaction, so two exports at once can't both add one change."""

    with session.database.reading() if dry_run else session.database.writing():
        try:
            export.compare(session, progress)
            submissions = export.submissions()
            with importing(session, submissions, dry_run=dry_run, progress=progress, unread=export.problems) as batch:
                reconciliation = reconcile(session, export, batch.entries, progress)
        except Refused as error:
            raise Refused(map(export.locate, error.problems)) from None
    export.source.notes += export.notes()
    return export.with_known(batch.result(stored=not dry_run)), batch.entries, reconciliation


def _flat(entry: AnyEntry) -> dict[str, Any]:
    given = {"at": entry.fact.at, **given_fields(entry.fact)}
    if CONFIDENTIAL_FIELD in given:
        given[CONFIDENTIAL_FIELD] = "(confidential)"
    return {"type": entry.type, "case": entry.case, "id": entry.id, **given}
