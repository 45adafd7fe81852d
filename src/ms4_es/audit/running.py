"""Runs every audit test. It only reads."""

from ms4_es.application.custody.replaying import Replay, replay
from ms4_es.application.custody.witnessing.brought import NOTHING, Brought
from ms4_es.application.session import AsOf, KnownAt, LedgerSession
from ms4_es.application.workers import chunks, sparing_the_collector
from ms4_es.audit import cashiering, custody, enforcement, money, people, sequences
from ms4_es.audit.check import Check, Subject
from ms4_es.audit.lateness import LateEntries
from ms4_es.audit.results import Audit
from ms4_es.audit.witnessed import BackdatedLog
from ms4_es.domain.wording import counted
from ms4_es.law.case_file import CaseFile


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
        *(custody.Clocks(), custody.Purges()),
        BackdatedLog(),
        cashiering.ReceiptsDeposited(),
    ]


def audit(
    session: LedgerSession,
    as_of: AsOf,
    known_at: KnownAt,
    town: str | None,
    late_after_days: int,
    brought: Brought = NOTHING,
) -> Audit:
    replayed = replay(session, as_of, known_at, with_days=True)
    running, position = checks(late_after_days), replayed.known_at
    with sparing_the_collector():
        towns = {
            each.id: each for each in ([session.town(town, position)] if town else session.towns(position).values())
        }
        for check in running:
            if isinstance(check, StoredProjections):
                check.take(replayed)
            elif isinstance(check, custody.LedgerCheck):
                check.see_ledger(session, position)
            elif isinstance(check, BackdatedLog):
                check.take(session, position, towns if town else None, brought)
            elif isinstance(check, people.Approvals):
                check.see_entries(entry for each in towns.values() for entry in each.entries)
        cashiering.show_books(session, running, towns.values(), replayed.as_of, position)
        for some in chunks(session.log.case_ids(position)):
            for case in session.log.cases(some, position):
                if found := towns.get(case.town):
                    subject = Subject(CaseFile(case, found), found.zone.through(replayed.as_of))
                    for check in running:
                        check.see(subject)
    tests = tuple(check.result() for check in running)
    return Audit(replayed.as_of, position, all(test.result != "failed" for test in tests), tests)
