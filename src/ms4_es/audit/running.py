"""Runs every audit test, in the one pass over the cases that a replay makes. It only reads."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

from ms4_es.access.proposals import decisions
from ms4_es.audit.check import Check, Scope, Subject
from ms4_es.audit.checks import cashiering, custody, enforcement, money, people, reductions, sequences
from ms4_es.audit.checks.lateness import LateEntries
from ms4_es.audit.checks.like_cases import LikeCases
from ms4_es.audit.checks.submissions import IgnoredSubmissions
from ms4_es.audit.checks.witnessed import BackdatedLog
from ms4_es.audit.results import Audit, AuditTest, Fault
from ms4_es.audit.reviews import OF_THE_WHOLE_LEDGER, reviews_known, with_ids, without_reviewed
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import When
from ms4_es.integrity.replay import CaseVisitor, Replay, replay
from ms4_es.integrity.witnesses.verifier_inputs import NOTHING, Brought
from ms4_es.law.case_file import CaseFile
from ms4_es.reports import periods
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.side_tables.controls import controlled_spans
from ms4_es.workers import Progress, sparing_the_collector


class StoredProjections(Check):
    """Stored rows, at any date, that differ from a fresh replay. Rows that are only behind the log are not compared."""

    name, title = "projections", "Stored reports that differ from the entries"

    def take(self, replayed: Replay) -> None:
        self.examined = replayed.compared
        for mismatch in replayed.mismatches:
            what = "table" if mismatch.case else "table, view or trigger"
            fix = "Find out who changed it, then have the stored reports rebuilt."
            self.fault(mismatch.case or None, f"The stored {what} {mismatch.table} differs. {fix}")
        if replayed.compared < replayed.cases:
            behind = counted(replayed.cases - replayed.compared, "case")
            self.note = f"No stored report is current for {behind}. Running any report on the ledger stores them."


def checks(late_after_days: int = 30) -> list[Check]:
    return [
        *(StoredProjections(), sequences.CitationNumbers(), sequences.ReceiptNumbers()),
        *(people.Approvals(), people.SeparateDuties(), people.HearingOfficers(), LateEntries(late_after_days)),
        *(enforcement.TownDeadlines(), enforcement.UnlawfulActs(), enforcement.Overrides(), enforcement.Complaints()),
        *(enforcement.FailedReinspections(), enforcement.OffenceNumbers()),
        *(money.AbatementBilled(), money.Liens(), money.Credits(), money.ExpiringDebts(), money.ClosedOwing()),
        *(custody.Clocks(), custody.Purges(), BackdatedLog(), cashiering.ReceiptsDeposited()),
        *(cashiering.PayersMatch(), IgnoredSubmissions()),
        *(reductions.UnapprovedReductions(), LikeCases(), reductions.TwoPersonRule()),
    ]


def audit(
    session: LedgerSession,
    as_of: AsOf,
    known_at: KnownAt,
    town: str | None,
    late_after_days: int,
    brought: Brought = NOTHING,
    progress: Progress | None = None,
    period: str | None = None,
) -> Audit:
    """A period is tested at its end and on its eve, in the one pass, to tell its faults from earlier ones."""
    try:
        span = periods.read_period(session, period, town, known_at) if period else periods.Span()
        now = session.as_of(as_of)
        scope = _scope(session, periods.as_of_for(session, span.end, now), now, known_at, town)
    except Exception:
        replay(session, as_of, known_at)  # if the log is damaged, report that instead
        raise
    scopes = [scope, replace(scope, as_of=span.start - timedelta(days=1))] if span.start else [scope]
    runs = [checks(late_after_days) for _ in scopes]

    def gather(found: Sequence[Sequence[Check]], done: int, total: int) -> None:
        for running, parts in zip(runs, found, strict=True):
            for check, part in zip(running, parts, strict=True):
                check.merge(part)
        if progress:
            progress("Testing cases", done, total)

    visitor = CaseVisitor(partial(_examine, scopes, late_after_days), gather)
    replayed = replay(session, scope.as_of, scope.known_at, with_days=True, visitor=visitor)
    for check in runs[0]:
        if isinstance(check, StoredProjections):
            check.take(replayed)
        elif isinstance(check, BackdatedLog):
            check.take(session, scope.known_at, scope.towns if town else None, brought)
    tests, *on_the_eve = (_conclude(session, *pair) for pair in zip(scopes, runs, strict=True))
    if span.start:
        tests = [_in_period(session, *pair, span.start, span.end) for pair in zip(tests, on_the_eve[0], strict=True)]
    return Audit(
        as_of=replayed.as_of,
        known_at=scope.known_at,
        passed=all(test.result != "failed" for test in tests),
        tests=tuple(tests),
        town=next(iter(scope.towns)) if town else None,
        period=periods.describe_period(span, periods.last_fiscal_month(session, town, known_at)) or None,
    )


def _conclude(session: LedgerSession, scope: Scope, running: Sequence[Check]) -> list[AuditTest]:
    with sparing_the_collector():
        cashiering.show_books(session, running, scope)
        for check in running:
            check.see_ledger(session, scope)
        results = [check.result() for check in running]
        with session.database.reading():  # one connection, since each fault may read its case
            reviews = reviews_known(session, scope.known_at)
            return [without_reviewed(with_ids(session, result, scope.known_at), reviews) for result in results]


def _in_period(session: LedgerSession, test: AuditTest, before: AuditTest, start: date, end: date | None) -> AuditTest:
    """A fault is the period's if it did not exist on the eve, or if one of its entries was made in the period."""
    if test.name in OF_THE_WHOLE_LEDGER:
        return test
    old, zone = {fault.id for fault in (*before.faults, *before.reviewed)}, session.home_zone().info

    def is_new(fault: Fault) -> bool:
        return fault.id not in old or any(
            start <= datetime.fromisoformat(entry.recorded_at).astimezone(zone).date() <= (end or date.max)
            for entry in session.log.entries(fault.entries)
            if entry.channel != "import" or test.name == LateEntries.name  # imported history is not the period's work
        )

    narrowed = test.with_faults(filter(is_new, test.faults))
    if others := len(test.faults) - len(narrowed.faults):
        narrowed = replace(
            narrowed, note=f"{test.note} Still open from other periods: {counted(others, 'fault')}.".strip()
        )
    return replace(narrowed, reviewed=tuple(filter(is_new, test.reviewed)))


def _scope(session: LedgerSession, when: When, now: When, known_at: KnownAt, town: str | None) -> Scope:
    with session.database.reading():
        position = session.position(known_at)
        towns = [session.town(town, position)] if town else session.towns(position).values()
        decided = decisions(session.database, position).items()
        approvers = {number: entry.operator for number, entry in decided if entry.type == "ProposalApproved"}
        spans = controlled_spans(session.database, position)
        return Scope(when, position, {town.id: town for town in towns}, spans, approvers, now)


def _examine(scopes: Sequence[Scope], late_after_days: int, files: Sequence[CaseFile]) -> list[list[Check]]:
    """It may run in another process."""
    return [_examine_at(scope, late_after_days, files) for scope in scopes]


def _examine_at(scope: Scope, late_after_days: int, files: Sequence[CaseFile]) -> list[Check]:
    nows = {name: town.zone.through(scope.as_of) for name, town in scope.towns.items()}
    subjects = [Subject(file, nows[file.town.id], scope) for file in files if file.town.id in nows]
    running = checks(late_after_days)
    for check in running:
        for subject in subjects if type(check).see is not Check.see else ():
            check.see(subject)
    return running
