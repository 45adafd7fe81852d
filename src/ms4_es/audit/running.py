"""Runs every audit test, in the one pass over the cases that a replay makes. It only reads."""

from collections.abc import Sequence
from functools import partial

from ms4_es.access.proposals import decisions
from ms4_es.audit.check import Check, Scope, Subject
from ms4_es.audit.checks import cashiering, custody, enforcement, money, people, reductions, sequences
from ms4_es.audit.checks.lateness import LateEntries
from ms4_es.audit.checks.like_cases import LikeCases
from ms4_es.audit.checks.witnessed import BackdatedLog
from ms4_es.audit.results import Audit
from ms4_es.domain.wording import counted
from ms4_es.integrity.replay import Replay, Rider, replay
from ms4_es.integrity.witnesses.verifier_inputs import NOTHING, Brought
from ms4_es.law.case_file import CaseFile
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.side_tables.controls import controlled_spans
from ms4_es.workers import Progress, sparing_the_collector


class StoredProjections(Check):
    """Stored rows, at any date, that differ from a fresh replay. Rows that are only behind the log are not compared."""

    name, title = "projections", "Stored projections equal a replay"

    def take(self, replayed: Replay) -> None:
        self.examined = replayed.compared
        for each in replayed.mismatches:
            what = "table" if each.case else "table, view or trigger"
            self.fault(each.case or None, f"The stored {what} {each.table} differs. `ms4 project --rebuild` mends it.")
        if replayed.compared < replayed.cases:
            behind = counted(replayed.cases - replayed.compared, "case")
            self.note = f"No stored projection is current for {behind}. `ms4 project` stores them."


def checks(late_after_days: int = 30) -> list[Check]:
    return [
        *(StoredProjections(), sequences.CitationNumbers(), sequences.ReceiptNumbers()),
        *(people.Approvals(), people.SeparateDuties(), people.HearingOfficers(), LateEntries(late_after_days)),
        *(enforcement.TownDeadlines(), enforcement.UnlawfulActs(), enforcement.Overrides(), enforcement.Complaints()),
        *(enforcement.FailedReinspections(), enforcement.OffenceNumbers()),
        *(money.AbatementBilled(), money.Liens(), money.Credits(), money.ExpiringDebts(), money.ClosedOwing()),
        *(custody.Clocks(), custody.Purges(), BackdatedLog(), cashiering.ReceiptsDeposited()),
        cashiering.PayersMatch(),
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
) -> Audit:
    running = checks(late_after_days)

    def gather(found: Sequence[Check], done: int, total: int) -> None:
        for check, part in zip(running, found, strict=True):
            check.merge(part)
        if progress:
            progress("Testing cases", done, total)

    try:
        scope = _scope(session, as_of, known_at, town)
    except Exception:
        replay(session, as_of, known_at)  # damage is the better explanation, where there is any
        raise
    rider = Rider(partial(_examine, scope, late_after_days), gather)
    replayed = replay(session, scope.as_of, scope.known_at, with_days=True, rider=rider)
    with sparing_the_collector():
        cashiering.show_books(session, running, scope.towns.values(), scope.as_of, scope.known_at)
        for check in running:
            if isinstance(check, StoredProjections):
                check.take(replayed)
            elif isinstance(check, BackdatedLog):
                check.take(session, scope.known_at, scope.towns if town else None, brought)
            check.see_ledger(session, scope)
        tests = tuple(check.result() for check in running)
    passed = all(test.result != "failed" for test in tests)
    return Audit(replayed.as_of, scope.known_at, passed, tests, next(iter(scope.towns)) if town else None)


def _scope(session: LedgerSession, as_of: AsOf, known_at: KnownAt, town: str | None) -> Scope:
    with session.database.reading():
        when, position = session.as_of(as_of), session.position(known_at)
        towns = [session.town(town, position)] if town else session.towns(position).values()
        decided = decisions(session.database, position).items()
        approvers = {number: entry.operator for number, entry in decided if entry.type == "ProposalApproved"}
        spans = controlled_spans(session.database, position)
        return Scope(when, position, {town.id: town for town in towns}, spans, approvers)


def _examine(scope: Scope, late_after_days: int, files: Sequence[CaseFile]) -> list[Check]:
    """It may run in another process."""
    nows = {name: town.zone.through(scope.as_of) for name, town in scope.towns.items()}
    subjects = [Subject(file, nows[file.town.id], scope) for file in files if file.town.id in nows]
    running = checks(late_after_days)
    for check in running:
        for subject in subjects if type(check).see is not Check.see else ():
            check.see(subject)
    return running
