"""Verification, checkpoints and proofs."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.advisories import advise
from ms4_es.domain.answer import Answer
from ms4_es.errors import Damaged, LedgerError, NotFound
from ms4_es.integrity.settings_folder import file_name_for, settings_folder
from ms4_es.integrity.witnesses.attestations import Attestation, Interval, Misdated, intervals, misdated
from ms4_es.integrity.witnesses.verifier_inputs import NOTHING, Brought
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.recorded_times import clock_behind
from ms4_es.store.merkle import Tree
from ms4_es.store.schema import is_older
from ms4_es.store.soundness import definition_flaws, describe_flaws, structure_flaws
from ms4_es.store.verifying.checking import Part, check_log
from ms4_es.workers import run_all

if TYPE_CHECKING:
    from ms4_es.integrity.witnesses.evidence import Witnessed

LIMITS = (
    "Without a checkpoint kept by someone else, this can't show that the newest entries were not cut off, or that the "
    "whole log was not rewritten with new hashes. No check shows that an entry is true, or that all facts were entered."
)


@dataclass(frozen=True, slots=True)
class Verification(Answer):
    origin: str
    entries: int
    root: str  # in hexadecimal
    attachments_checked: bool  # false for an export without its companion file
    checkpoint_size: int | None  # the size of the signed checkpoint that the ledger extends; of several, the largest
    attestations: tuple[Attestation, ...] = ()  # the checkpoints' timestamps and cosignatures
    intervals: tuple[Interval, ...] = ()  # from those that were checked, if any was
    misdated: tuple[Misdated, ...] = ()


@dataclass(frozen=True, slots=True)
class Checkpoint(Answer):
    note: str
    verifier_key: str
    size: int
    key_file: str
    timestamp: str | None = None  # the authority's RFC 3161 reply, in base64
    attestations: tuple[Attestation, ...] = ()  # as they claim; `verify` checks them
    cautions: tuple[str, ...] = ()  # such as a clock that an outside party shows to be wrong


@dataclass(frozen=True, slots=True)
class Proof(Answer):
    """An RFC 6962 proof, in hexadecimal: that an entry is in the tree, or that the tree extends an earlier one."""

    origin: str
    size: int
    root: str
    path: tuple[str, ...]
    entry: int | None = None
    line: str | None = None
    old_size: int | None = None
    old_root: str | None = None


def checked_tree(session: LedgerSession, size: int | None = None, *, log_only: bool = False) -> Tree:
    """The tree over the first entries, each checked from its bytes. `log_only` leaves attachments unread."""
    return Tree(check_log(session.log, size or session.log.head(), log_only=log_only, run_all=run_all))


def verify(session: LedgerSession, brought: Brought = NOTHING) -> Verification:
    """Check the log and the database around it. A fault in the log is more serious, so it is raised first."""
    if brought != NOTHING and not (brought.checkpoints and brought.keys):
        raise LedgerError("a checkpoint and its verifier key go together; give both")
    database = session.database
    with ThreadPoolExecutor(1) as pool:
        structure = cache(partial(pool.submit, structure_flaws, database))

        def run_beside_structure_check(jobs: Sequence[Callable[[], Part]]) -> Iterator[Part]:
            for part in run_all(jobs):
                structure()  # not sooner, since run_all forks its workers only while there is no other thread
                yield part

        checkpoints = _read_checkpoints(session, brought) if brought.checkpoints else []
        tree = Tree(check_log(session.log, session.log.head(), run_all=run_beside_structure_check))
        result = Verification(session.origin(), tree.size, tree.root.hex(), session.log.has_blobs, None)
        if checkpoints:
            result = _compare(session, tree, result, checkpoints)
        flaws = structure().result() or definition_flaws(database)
    if warning := clock_behind(session.log, session.clock(), session.log.head()):
        advise("clock", warning)
    if flaws:
        raise Damaged(
            f"{database.label} is damaged: {describe_flaws(flaws)}. Its log is intact, so a repair rebuilds the rest",
            code="repairable",
        )
    if is_older(database):
        advise("storage", f"{database.label} is in an older format, so its SQL views were not checked.")
    if pending := database.pending_scrubs():
        advise("storage", f"Traces of what entry {pending[-1]} purged may remain in free space. A repair clears them.")
    return result


def _read_checkpoints(session: LedgerSession, brought: Brought) -> "list[Witnessed]":
    """Call it before reading the log, so that a checkpoint taken meanwhile is not mistaken for missing entries."""
    from ms4_es.integrity.witnesses.evidence import Examiner

    checked_tree(session, 1, log_only=True)  # the entry that gives the origin
    return [*Examiner(brought).all_brought(session.origin())]


def _compare(session: LedgerSession, tree: Tree, found: Verification, checkpoints: "list[Witnessed]") -> Verification:
    from ms4_es.integrity.checkpoints import check_extends

    for checkpoint in checkpoints:
        check_extends(found.origin, tree, checkpoint.head)
    attestations = tuple(
        dict.fromkeys(attestation for checkpoint in checkpoints for attestation in checkpoint.attestations)
    )
    bounds = intervals([attestation for attestation in attestations if attestation.checked] or attestations, tree.size)
    size, wrong = max(checkpoint.head.size for checkpoint in checkpoints), tuple(misdated(session, bounds))
    return replace(found, checkpoint_size=size, attestations=attestations, intervals=tuple(bounds), misdated=wrong)


def default_key_file(origin: str) -> Path:
    return settings_folder() / f"{file_name_for(origin)}.key"


def key_for_packets(session: LedgerSession, given: Path | None) -> Path | None:
    """The key that was named, else the one that `checkpoint` made, if there is one."""
    return given or (usual if (usual := default_key_file(session.origin())).exists() else None)


def prove(
    session: LedgerSession, *, entry: int | None = None, since: int | None = None, size: int | None = None
) -> Proof:
    if (entry is None) == (since is None):
        raise LedgerError("name either an entry to prove, or the earlier size that the ledger extends")
    size = session.position(size)
    subject = entry or since or 0
    if not 1 <= subject <= size:
        raise NotFound(f"{subject} is outside the tree; give a number from 1 to {size}")
    tree, origin = checked_tree(session, size, log_only=True), session.origin()
    if entry:
        path, line = tree.inclusion(entry - 1), next(session.log.lines(entry - 1, entry)).decode()
        return Proof(origin, size, tree.root.hex(), tuple(map(bytes.hex, path)), entry=entry, line=line)
    old_root, path = tree.root_at(subject).hex(), tree.consistency(subject)
    return Proof(origin, size, tree.root.hex(), tuple(map(bytes.hex, path)), old_size=since, old_root=old_root)
