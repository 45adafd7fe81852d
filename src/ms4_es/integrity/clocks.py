"""Sets the ledger's time back, after entries were recorded under a clock that was ahead."""

from dataclasses import dataclass

from ms4_es.access.commit import Transaction
from ms4_es.access.proposals import Request
from ms4_es.domain.answer import MayWait
from ms4_es.domain.events import ClockCorrected
from ms4_es.domain.wording import entries_named
from ms4_es.domain.zone import instant_of
from ms4_es.errors import Problem, Refused
from ms4_es.session import reason_in
from ms4_es.store.lookups.recorded_times import clock_against_the_database, dated_ahead, stamp


@dataclass(frozen=True, slots=True)
class ClockCorrection(MayWait):
    entry: int  # the one that records it
    first: int  # the entries from this one up to that count as known from now
    still_to_come: tuple[int, ...]  # those of them whose facts are dated in the future too, and need correcting
    pending: int | None = None  # the proposal, if it awaits a second person


def correct_clock(tx: Transaction, first: int, reason: str, approved_by: str | None = None) -> ClockCorrection:
    """The caller must name the first bad entry, so that a clock that is behind can't redate good entries too."""
    session, reason = tx.session, reason_in(reason)
    tx.writer.require_types(["ClockCorrected"])
    fact = ClockCorrected(at=tx.now(), entry=first, reason=reason, approved_by=tx.approver(approved_by))
    log, now = session.log, session.clock()
    if doubt := clock_against_the_database(log, now):
        raise Refused([Problem("", "", doubt)])
    if not (ahead := dated_ahead(log, now, log.head())):
        raise Refused([Problem("", "", "no entry is dated ahead of this clock, so there is nothing to correct")])
    if first != ahead[0]:
        fix = f"check this clock, and if it is right, name entry {ahead[0]}"
        raise Refused([Problem("", "entry", f"by this clock, what is dated ahead is {entries_named(ahead)}; {fix}")])
    towns = session.towns(log.head())
    early = [
        entry.entry
        for entry in log.entries(ahead)
        if entry.case and towns[entry.town or ""].zone.span(entry.fact.at)[0] > instant_of(now)
    ]
    summary = f"Set the ledger's time back, for {entries_named(ahead)}"
    request = Request("correct_clock", f"{summary}; reason: {reason}", [{"entry": first, "reason": reason}])
    pending = tx.commit(tx.entries([fact], recorded_at=stamp(now)), lambda: request)
    return ClockCorrection(pending or log.head(), first, tuple(sorted(early)), pending)
