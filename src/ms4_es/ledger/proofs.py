"""Verification, checkpoints and proofs."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.ledger.part import LedgerPart, Location

if TYPE_CHECKING:
    from ms4_es.integrity.verify import Checkpoint, Proof, Verification


class Proofs(LedgerPart):
    def verify(
        self,
        *,
        checkpoint: str | None = None,
        key: str | Iterable[str] | None = None,
        checkpoint_files: Location | Iterable[Location] = (),
        witness_keys: str | Iterable[str] = (),
        timestamp_roots: Location | None = None,
    ) -> Verification:
        """Checks every entry and attachment, and that the ledger extends a checkpoint's text. Raises Damaged.

        `checkpoint_files` are more checkpoints, or folders of them, each with any timestamp beside it as FILE.tsr.
        `witness_keys` demands those witnesses' cosignatures, and `timestamp_roots` a timestamp under those roots.
        """
        from ms4_es.integrity import verify as proving
        from ms4_es.integrity.witnesses.verifier_inputs import Brought

        return proving.verify(
            self._session, Brought.of(checkpoint, checkpoint_files, key, witness_keys, timestamp_roots)
        )

    def checkpoint(
        self,
        *,
        key_file: Location | None = None,
        out: Location | None = None,
        timestamp: str | None = None,
        witnesses: str | Iterable[str] = (),
        new_key: bool = False,
    ) -> Checkpoint:
        """Verifies the ledger and signs its root. A key file that does not exist is made.

        `timestamp` and `witnesses` are addresses to ask. If one fails, `out` still gets what the others gave, and an
        error is raised. It raises Damaged if the key has signed another history; `new_key` retires that key.
        """
        from ms4_es.integrity.take_checkpoint import Parties, take
        from ms4_es.integrity.witnesses.verifier_inputs import several

        key, path = (None if each is None else Path(each) for each in (key_file, out))
        taken = take(self._session, key, Parties(timestamp, several(witnesses)), path, new_key=new_key)
        taken.raise_failures()
        return taken.checkpoint

    def prove(self, *, entry: int | None = None, since: int | None = None, size: int | None = None) -> Proof:
        """That an `entry` is in the tree of the first `size` entries, or that it extends the first `since`."""
        from ms4_es.integrity import verify as proving

        return proving.prove(self._session, entry=entry, since=since, size=size)
