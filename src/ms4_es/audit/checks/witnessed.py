"""The ledger's own times of recording, held against outside clocks."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ms4_es.audit.check import Check
from ms4_es.domain.events import ClockCorrected
from ms4_es.domain.wording import counted
from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.verify import checked_tree
from ms4_es.integrity.witnesses import checkpoint_files
from ms4_es.integrity.witnesses.attestations import (
    Attestation,
    attested,
    describe_misdating,
    in_utc,
    intervals,
    misdated,
)
from ms4_es.integrity.witnesses.verifier_inputs import Brought
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.sqlite import SQLite

if TYPE_CHECKING:
    from ms4_es.integrity.witnesses.evidence import Witnessed

_OWN = "Bring checkpoints of your own, such as a witness's folder."


class BackdatedLog(Check):
    """Entries that claim a time more than ten minutes before a witnessed checkpoint that lacks them, or after one that
    has them; and checkpoints that the ledger no longer extends. It uses the town's kept checkpoints, and yours."""

    name, title = "backdated_log", "Times of recording that outside witnesses contradict"

    def take(self, session: LedgerSession, known_at: int, towns: Collection[str] | None, brought: Brought) -> None:
        """With `towns`, it names only their entries."""
        any_at_hand = brought.checkpoints or checkpoint_files.witnessed(session)
        if brought.trusts_outsiders and not any_at_hand:
            raise LedgerError("there is no witnessed checkpoint to check with that; bring one too")
        found = [*self._matching_checkpoints(session, brought)] if any_at_hand else []
        said = [*dict.fromkeys(attestation for checkpoint in found for attestation in checkpoint.attestations)]
        if not said:
            self.note = f"No witnessed checkpoint is at hand, so every time rests on the town's clock. {_OWN}"
            return
        self.examined = known_at
        corrections = [entry for entry in own_entries(session.database, ClockCorrected) if entry.entry <= known_at]
        admitted = 0
        for run in misdated(session, intervals(said, known_at)):
            by_case = defaultdict(list)
            for entry in session.log.entries(range(run.first, run.last + 1)):
                if run.fault == "ahead" and any(
                    correction.fact.entry <= entry.entry < correction.entry for correction in corrections
                ):
                    admitted += 1
                elif towns is None or entry.town is None or entry.town in towns:
                    by_case[entry.case].append(entry.entry)
            for case, entries in by_case.items():
                self.fault(case, describe_misdating(run), *sorted(entries))
        self.note = " ".join(_describe_limits(said, known_at, own=brought.checkpoints))
        if admitted:
            self.note += (
                f" A recorded correction of the clock covers {counted(admitted, 'entry', 'entries')} dated ahead."
            )

    def _matching_checkpoints(self, session: LedgerSession, brought: Brought) -> "Iterator[Witnessed]":
        """The checkpoints that the ledger extends. What the auditor brought must be readable, or nothing is tested."""
        from ms4_es.integrity.checkpoints import check_extends, head_in
        from ms4_es.integrity.witnesses.evidence import Examiner

        examiner, origin = Examiner(brought), session.origin()
        found, beside = [*examiner.all_brought(origin)], checkpoint_files.beside_ledger(session)
        for path in checkpoint_files.witnessed(session):
            try:
                head = head_in(path)
                elsewhere = isinstance(session.database, SQLite) and beside not in path.parents
                if not (elsewhere and head.size > session.log.head()):  # a copy, audited where the live ledger is kept
                    found.append(examiner.examine(head, path, any_key=True))
            except FileNotFoundError:  # a later one of the same size has just taken its place
                continue
            except (LedgerError, OSError) as error:
                self.fault(None, f"A checkpoint that the town kept can't be relied on: {error}.")
        tree, broken = checked_tree(session, log_only=True), []  # last, so that it covers a checkpoint taken meanwhile
        for checkpoint in sorted(found, key=lambda checkpoint: checkpoint.head.size):
            try:
                check_extends(origin, tree, checkpoint.head)
                yield checkpoint
            except Damaged as error:
                broken.append(f"Going by {checkpoint.source or 'the checkpoint'}, {error}.")
        if broken:
            more = f" It also fails {counted(len(broken) - 1, 'later checkpoint')}." if broken[1:] else ""
            self.fault(None, broken[0] + more)


def _describe_limits(said: list[Attestation], known_at: int, *, own: bool) -> Iterator[str]:
    """Say what passing this test can't show. A log that was forged whole, and then witnessed, would pass."""
    first, covered = min(said, key=lambda attestation: attestation.at), max(attestation.size for attestation in said)
    yield (
        f"The first of {counted(len(said), 'outside time')} is {attested(first)}: any earlier time that entries 1 to "
        f"{min(first.size, known_at)} claim rests on the town's clock."
    )
    gaps = [
        (a.at, b.at)
        for interval in intervals(said, known_at)
        if (a := interval.not_before) and (b := interval.existed_by)
    ]
    if widest := max(gaps, key=lambda gap: gap[1] - gap[0], default=None):
        yield f"The widest gap in which entries were made is from {in_utc(widest[0])} to {in_utc(widest[1])}."
    if covered < known_at:
        yield f"No witness has yet seen the last {counted(known_at - covered, 'entry', 'entries')}."
    if unchecked := sum(not attestation.checked for attestation in said):
        yield f"Of those times, {unchecked:,} could be forged; witnesses' keys and timestamp roots check them."
    if not own:
        yield f"These are only the checkpoints that the town chose to keep. {_OWN}"
