"""Verification, checkpoints and proofs."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.application.session import LedgerSession
from ms4_es.application.workers import run_all
from ms4_es.domain.answer import Answer
from ms4_es.errors import Damaged, LedgerError, NotFound
from ms4_es.store.checking import check_log
from ms4_es.store.merkle import Tree

if TYPE_CHECKING:
    from ms4_es.application.custody.checkpoints import Head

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
    checkpoint_size: int | None  # the size of the signed checkpoint that the ledger extends


@dataclass(frozen=True, slots=True)
class Checkpoint(Answer):
    note: str
    verifier_key: str
    size: int
    key_file: str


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


def verify(session: LedgerSession, checkpoint: str | None = None, key: str | None = None) -> Verification:
    head = signed_head(checkpoint, key)
    tree, origin = checked_tree(session), session.origin()
    if head:
        _check_extends(origin, tree, head)
    return Verification(origin, tree.size, tree.root.hex(), session.log.has_vault, head.size if head else None)


def signed_head(checkpoint: str | None, key: str | None) -> "Head | None":
    if checkpoint is None and key is None:
        return None
    if checkpoint is None or key is None:
        raise LedgerError("a checkpoint and its verifier key go together; give both")
    from ms4_es.application.custody.checkpoints import check_signature, read_note

    check_signature(head := read_note(checkpoint), key)
    return head


def _check_extends(origin: str, tree: Tree, head: "Head") -> None:
    if head.origin != origin:
        raise Damaged(
            f"the checkpoint is for {head.origin!r} and this ledger is {origin}: it is another, or was replaced"
        )
    if head.size > tree.size:
        raise Damaged(f"the ledger was truncated: entries {tree.size + 1} to {head.size} of the checkpoint are gone")
    if tree.root_at(head.size) != head.root:
        raise Damaged(
            f"the ledger was rewritten: its first {head.size} entries no longer have the checkpoint's root. "
            "Compare it with an export or backup from that time to find which"
        )


def check_successor(session: LedgerSession, earlier: str) -> None:
    """A checkpoint may take an earlier one's place only if it covers all that that one did."""
    from ms4_es.application.custody.checkpoints import read_note

    _check_extends(session.origin(), checked_tree(session), read_note(earlier))


def default_key_file(origin: str) -> Path:
    """In the user's own settings folder, so that a copy of the ledger's folder never carries it."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or Path.home() / ".config"
    return Path(base, "ms4", f"{sha256(origin.encode()).hexdigest()[:16]}.key")


def key_for_packets(session: LedgerSession, given: Path | None) -> Path | None:
    """The key that was named, else the one that `checkpoint` made, if there is one."""
    return given or (usual if (usual := default_key_file(session.origin())).exists() else None)


def checkpoint(session: LedgerSession, key_file: Path | None = None) -> Checkpoint:
    from ms4_es.application.custody.checkpoints import Head, Signer

    tree, origin = checked_tree(session), session.origin()
    key_file = key_file or default_key_file(origin)
    signer = Signer.from_file(key_file, origin)
    return Checkpoint(signer.sign(Head(origin, tree.size, tree.root)), signer.verifier_key, tree.size, str(key_file))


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
