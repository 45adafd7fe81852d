"""Records facts. Every interface, an import and an approval all come through `record`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ms4_es.access import policy, proposals
from ms4_es.access.commit import Transaction, transaction
from ms4_es.access.policy import Verdict, Writer
from ms4_es.access.proposals import Waiting
from ms4_es.domain.entry import AnyEntry
from ms4_es.errors import Problem
from ms4_es.law.findings import Finding
from ms4_es.law.statement.build import state
from ms4_es.recording import legality, proposal_payload, retries
from ms4_es.recording.addressees import misaddressed
from ms4_es.recording.change import Change
from ms4_es.recording.duplicates import RepeatCheck
from ms4_es.recording.outcome import CLOCK_AHEAD, LIKELY_REPEAT, LikelyRepeat, Preview, Recorded, Skipped, Unlawful
from ms4_es.recording.parse import Filing, Problems, Submission, parse
from ms4_es.session import LedgerSession, named
from ms4_es.store.database import PROJECT
from ms4_es.store.lookups.recorded_times import clock_ahead
from ms4_es.workers import Progress, no_progress, sparing_the_collector

LARGE_IMPORT = 20_000  # entries; the law is applied to so many once they are stored, on all processors


@dataclass(frozen=True, slots=True)
class RecordFacts:
    """A request to record some facts, all or none."""

    facts: Iterable[Submission]
    anyway: str | None = None  # why they are to be recorded although something stops them
    files: Sequence[bytes] = ()  # the content of the files that they attach
    is_import: bool = False  # they are history, so an unlawful act among them is reported instead of stopped
    dry_run: bool = False  # give the verdict, and store nothing
    unread: Iterable[Problem] = ()  # the faults of rows that never became facts
    progress: Progress = no_progress
    inspect: Callable[[Sequence[AnyEntry]], None] | None = None  # sees the new entries before they are stored


def record(session: LedgerSession, command: RecordFacts) -> Recorded:
    """Raises Refused for what is impossible, Forbidden, and Unlawful unless `anyway` gives a reason."""
    command = replace(command, anyway=None if command.anyway is None else named("anyway", command.anyway))
    with sparing_the_collector():
        may_defer = command.is_import and not command.dry_run and not session.database.in_transaction
        result = _parse_and_record(session, command, may_defer=may_defer)
        if may_defer and result.recorded >= LARGE_IMPORT:
            first = result.head - result.recorded + 1
            return replace(result, findings=legality.review_stored(session, first, result.head, command.progress))
        return result


def _parse_and_record(session: LedgerSession, command: RecordFacts, *, may_defer: bool) -> Recorded:
    """A function of its own, so that a large import's rows are freed before the law is applied to it."""
    filings, problems = _parse(command)
    with transaction(session, dry_run=command.dry_run, clock_confirmed=bool(command.anyway)) as tx:
        return _record(tx, command, filings, problems, may_defer=may_defer)


def record_in(tx: Transaction, command: RecordFacts) -> Recorded:
    """The same, inside the caller's transaction, such as one that carries out an approved proposal."""
    return _record(tx, command, *_parse(command))


def _record(
    tx: Transaction, command: RecordFacts, filings: list[Filing], problems: Problems, *, may_defer: bool = False
) -> Recorded:
    change, pending = _check(tx, command, filings, problems, may_defer=may_defer)
    if command.inspect:
        command.inspect(change.entries)
    if pending or not change.entries:
        return _outcome(tx, change, pending)
    if change.stops and not command.anyway:
        only_repeats = all(stop.code == LIKELY_REPEAT for stop in change.stops)
        raise (LikelyRepeat if only_repeats else Unlawful)(change.stops, change.lookalikes)
    change.give_reason(command.anyway)
    if command.dry_run:
        verdict = policy.check(tx.session, tx.writer, change.entries)
        return replace(_outcome(tx, change, None), needs_approval=verdict.needs_approval)
    command.progress("Storing", 0, 1)
    pending = tx.commit(change.entries, lambda: proposal_payload.request_for(change, command.anyway, command.files))
    if not pending:
        if _is_deferred(change, may_defer):
            tx.session.database.after_commit(PROJECT, lambda: None)  # `review_stored` stores the projections
        change.numbering.save()
        tx.session.blobs.keep_secrets(change.secrets)
        for content in command.files:
            tx.session.blobs.keep_file(content)
    command.progress("Storing", 1, 1)
    return _outcome(tx, change, pending)


def _is_deferred(change: Change, may_defer: bool) -> bool:
    return may_defer and len(change.entries) >= LARGE_IMPORT


def _parse(command: RecordFacts) -> tuple[list[Filing], Problems]:
    problems = Problems()
    filings = parse(command.facts, problems, command.progress, is_live=not command.is_import)
    problems += [(-1, problem) for problem in command.unread]
    return filings, problems


def _check(
    tx: Transaction, command: RecordFacts, filings: list[Filing], problems: Problems, *, may_defer: bool = False
) -> tuple[Change, int | None]:
    """The new entries with all that stops them, or the waiting proposal that this only sends again."""
    session = tx.session
    tx.writer.require_types(dict.fromkeys(filing.kind.__name__ for filing in filings))
    waiting: list[Waiting] = [] if tx.writer.approval else proposals.waiting_facts(session)
    change = Change(tx, filings, problems, waiting, is_import=command.is_import, progress=command.progress)
    if pending := retries.retried_proposal(waiting, lambda: proposal_payload.payload_for(change)[0]):
        return change, pending
    policy.check_scope(session, tx.writer, change.entries)
    repeats = RepeatCheck(session, change.new, change.retries, change.stored, waiting, is_import=command.is_import)
    change.lookalikes = repeats.find()
    change.stops += [lookalike.as_stop() for lookalike in change.lookalikes]
    if (
        change.entries
        and not (tx.clock_confirmed and command.anyway is None)
        and (doubt := clock_ahead(session.log, session.clock()))
    ):
        change.stops.append(Finding(CLOCK_AHEAD, "unlawful", "", "reading", doubt, ()))
    if command.files and not command.is_import:
        change.stops += misaddressed(change.entries, command.files, change.cases(), change.towns)
    if not _is_deferred(change, may_defer):
        legality.review(change, command.progress)
    return change, None


def rehearse(tx: Transaction, command: RecordFacts) -> tuple[Change, Verdict]:
    """What recording would store, what would stop it, and the verdict. Stops are not raised."""
    change, pending = _check(tx, replace(command, dry_run=True), *_parse(command))
    if pending or not change.entries:
        return change, Verdict(needs_approval=bool(pending))
    return change, policy.check(tx.session, tx.writer, change.entries)


def rehearse_at(session: LedgerSession, moment: datetime, fact: Submission) -> Change:
    """What a fact would store, and what would stop it, if it were recorded at that moment by someone who may."""
    later = LedgerSession(session.log, lambda: moment)
    writer = Writer(session.actor.name if session.actor else "", role=None, two_person=False, routine_days=None)
    command = RecordFacts([fact])
    return _check(Transaction(later, writer, "record", clock_confirmed=True), command, *_parse(command))[0]


def preview(session: LedgerSession, facts: Sequence[Submission]) -> Preview:
    with transaction(session, dry_run=True) as tx:
        change, verdict = rehearse(tx, RecordFacts(facts))
        before = after = None
        for name, case in change.cases().items():
            town, stored = change.towns[case.town], change.stored.get(name)
            now = town.zone.local(change.now)
            before = state(stored, change.towns[stored.town], now, change.head) if stored else None
            after = state(case, town, now, change.head + len(change.entries))
    return Preview(
        before=before,
        after=after,
        findings=tuple(found.finding for found in change.findings),
        stops=tuple(change.stops),
        duplicate=not change.entries,
        needs_approval=verdict.needs_approval,
    )


def _outcome(tx: Transaction, change: Change, pending: int | None) -> Recorded:
    numbers = {filing.id: filing.entry for filing in change.filings if filing.entry}
    entries = (numbers[filing.id] for filing in change.filings)
    return Recorded(
        recorded=0 if pending else len(change.entries),
        duplicates=len(change.retries),
        head=tx.session.log.head(),
        entries=tuple(pending if pending and number > change.head else number for number in entries),
        findings=tuple(change.findings),
        skipped=tuple(
            Skipped(filing.where, filing.case, filing.kind.__name__, filing.fields["amount"], filing.id or "")
            for filing in change.retries
            if "amount" in filing.fields
        ),
        lookalikes=tuple(change.lookalikes),
        needs_approval=bool(pending),
        pending=pending,
        number=None
        if pending
        else next((f.fields.get(f.numbered, f.case) for f in change.filings if f.numbered), None),
    )
