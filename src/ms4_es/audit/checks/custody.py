"""What was done to the ledger itself: its clocks, and its purges."""

from ms4_es.audit.check import Check, Scope
from ms4_es.domain.events import ClockCorrected
from ms4_es.domain.wording import entries_named
from ms4_es.integrity.purge import describe_purge
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import own_entries, purges
from ms4_es.store.lookups.recorded_times import dated_ahead, in_utc, time_of


class Clocks(Check):
    """Entries whose time of recording is still to come, and each correction of the clock, to be reviewed."""

    name, title = "clock", "Entries dated by a wrong clock"

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        known_at = scope.known_at
        self.examined = known_at
        for entry in own_entries(session.database, ClockCorrected):
            if entry.entry <= known_at:
                fact, was = entry.fact, time_of(session.entry(entry.entry - 1))
                message = (
                    f"{entry.operator} set the ledger's time back from {in_utc(was)} to {in_utc(time_of(entry))}, for "
                    f"{entries_named(range(fact.entry, entry.entry))}, on the approval of {fact.approved_by}: "
                    f"{fact.reason}"
                )
                self.fault(None, message, fact.entry, entry.entry)
        if ahead := dated_ahead(session.log, session.clock(), known_at):
            message = (
                f"The clock is behind {entries_named(ahead)}, dated up to {in_utc(time_of(session.entry(known_at)))}. "
                f"If this clock is right, have a supervisor correct the ledger's clock from entry {ahead[0]}."
            )
            self.fault(None, message, *dict.fromkeys([ahead[0], ahead[-1]]))


class Purges(Check):
    """Purges of a file whose entry was not voided, so that a case lacks evidence that it still lists."""

    name, title = "purges", "Purges of evidence that still counts"

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        known_at = scope.known_at
        for number, purge in purges(session.database).items():
            if purge.entry > known_at:
                continue
            entry = session.entry(number)
            case = session.case(entry.case or "", known_at)[0]
            if case.town in scope.towns:
                self.examined += 1
                if entry.type == "EvidenceAttached" and number not in case.voids:
                    self.fault(entry.case, f"Its file was {describe_purge(purge)}", number, purge.entry)
