"""What the law finds in a case once it has its new entries. This runs when recording, and never on replay."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from ms4_es.domain.case import Case
from ms4_es.domain.zone import Instant, instant_of, read_stored
from ms4_es.errors import Unavailable
from ms4_es.law.case_file import CaseFile
from ms4_es.law.review import Findings, findings_at
from ms4_es.law.statement.model import Finding
from ms4_es.recording.change import Change
from ms4_es.recording.outcome import CaseFinding
from ms4_es.reports.projector import ReadyRows, catch_up_after_write, files_of, packed_rows
from ms4_es.reports.registry import BUILT_IN, tables_of
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress, chunks, run_all

_STEP = "Applying the law"


def review(change: Change, progress: Progress) -> None:
    """Adds the findings to the change, and the unlawful acts to its stops unless it is an import."""
    cases = sorted(change.cases().values(), key=lambda case: case.id)
    for done, case in enumerate(cases, 1):
        file = CaseFile(case, change.towns[case.town])
        found = _new_findings(file, change.stored.get(case.id), change.now)
        change.findings += [CaseFinding(case.id, finding) for finding in found.values()]
        change.stops += () if change.is_import else _unlawful(found, file, change.head)
        progress(_STEP, done, len(cases))


def review_stored(session: LedgerSession, first: int, last: int, progress: Progress) -> tuple[CaseFinding, ...]:
    """The findings of a large import that is stored as those entries. It stores the cases' projections too.

    Findings never stop an import, so this work needs no write lock, and each case is worked out once for both.
    """
    with session.database.reading():
        towns, parts = session.towns(last), chunks(session.log.case_ids(last, after=first - 1))
    rows, now, findings = ReadyRows(tables_of(BUILT_IN), last), instant_of(session.clock()), list[CaseFinding]()

    def work_out(case_ids: Sequence[str]) -> tuple[list[CaseFinding], bytes]:
        found: list[CaseFinding] = []

        def reviewed(files: list[CaseFile]) -> list[CaseFile]:
            for file in files:
                earlier = [entry for entry in file.case.entries if entry.entry < first]
                new = _new_findings(file, Case(earlier) if earlier else None, now)
                found.extend(CaseFinding(file.case.id, _portable(finding)) for finding in new.values())
            return files

        return found, packed_rows(rows.tables, map(reviewed, files_of(session, towns, case_ids, last)))

    with closing(rows):
        results = run_all([partial(work_out, case_ids) for case_ids in parts])
        for done, (case_ids, (found, packed)) in enumerate(zip(parts, results, strict=True), 1):
            findings += found
            with suppress(Unavailable):  # those cases' rows are then worked out again
                rows.add(case_ids, packed)
            progress(_STEP, done, len(parts))
        catch_up_after_write(session, rows)
    return tuple(findings)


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
