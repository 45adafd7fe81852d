"""What the law finds in a case once it has its new entries. This runs when recording, and never on replay."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ms4_es.domain.case import Case
from ms4_es.domain.zone import Instant, read_stored
from ms4_es.law.case_file import CaseFile
from ms4_es.law.review import Findings, findings_at
from ms4_es.law.statement.model import Finding
from ms4_es.recording.change import Change
from ms4_es.recording.outcome import CaseFinding
from ms4_es.reports.projector import ReadyRows, packed_rows
from ms4_es.reports.registry import BUILT_IN, tables_of
from ms4_es.workers import HANDFUL, Progress, chunks, run_all


def review(change: Change, progress: Progress, *, with_rows: bool) -> None:
    """Adds the findings to the change, and the unlawful acts to its stops unless it is an import.

    With `with_rows` it also makes the cases' rows for the projections, so that each case is worked out only once.
    """
    parts = chunks(sorted(change.cases().values(), key=lambda case: case.id))
    if with_rows:
        change.rows = ReadyRows(tables_of(BUILT_IN), change.head + len(change.entries))
    results = run_all([partial(_review, change, cases) for cases in parts])
    for done, (cases, (findings, stops, rows)) in enumerate(zip(parts, results, strict=True), 1):
        change.findings += findings
        change.stops += stops
        if change.rows:
            change.rows.add([case.id for case in cases], rows)
        progress("Applying the law", done, len(parts))


def _review(change: Change, cases: Sequence[Case]) -> tuple[list[CaseFinding], list[Finding], bytes]:
    findings: list[CaseFinding] = []
    stops: list[Finding] = []

    def reviewed(cases: Sequence[Case]) -> list[CaseFile]:
        files = [CaseFile(case, change.towns[case.town]) for case in cases]
        for file in files:
            found = _new_findings(file, change.stored.get(file.case.id), change.now)
            findings.extend(CaseFinding(file.case.id, _portable(finding)) for finding in found.values())
            stops.extend(() if change.is_import else _unlawful(found, file, change.head))
        return files

    return (
        findings,
        stops,
        packed_rows(change.rows.tables if change.rows else (), map(reviewed, chunks(cases, HANDFUL))),
    )


def _portable(finding: Finding) -> Finding:
    """With a fixed offset in place of the town's zone, which can't be sent from another process."""
    return (
        replace(finding, lawful_from=read_stored(finding.lawful_from.isoformat())) if finding.lawful_from else finding
    )


def _new_findings(after: CaseFile, before: Case | None, now: Instant) -> Findings:
    """What the new entries bring to light. A corrected entry does not make its own old findings new."""
    found = findings_at(after.at(now), now)
    if not (found and before and before.town == after.town.id):
        return found
    successor = {entry.replaces: entry.entry for entry in after.case.entries if entry.replaces}
    earlier = findings_at(CaseFile(before, after.town).at(now), now)
    old = {(code, successor.get(entry, entry), about) for code, entry, about in earlier}
    return {key: finding for key, finding in found.items() if key not in old}


def _unlawful(findings: Findings, after: CaseFile, head: int) -> Iterator[Finding]:
    """Unlawful acts that are new, or that follow a back-dated fact. What only reveals an earlier fault is let in."""
    order = {act.entry: act.index for act in after.acts}
    first = min((index for entry, index in order.items() if entry > head), default=len(order))
    for (_, entry, _), finding in findings.items():
        if finding.level == "unlawful" and order[entry] >= first:
            yield finding
