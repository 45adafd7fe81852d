"""Verification, checkpoints and proofs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.ledger.part import LedgerPart, Location

if TYPE_CHECKING:
    from ms4_es.application.custody.proving import Checkpoint, Proof, Verification


class Proofs(LedgerPart):
    def verify(self, *, checkpoint: str | None = None, key: str | None = None) -> Verification:
        """Checks every entry and attachment, and that the ledger extends a checkpoint's text. Raises Damaged."""
        from ms4_es.application.custody import proving

        return proving.verify(self._session, checkpoint, key)

    def checkpoint(self, *, key_file: Location | None = None) -> Checkpoint:
        """Verifies the ledger and signs its root. A key file that does not exist is made."""
        from ms4_es.application.custody import proving

        return proving.checkpoint(self._session, None if key_file is None else Path(key_file))

    def prove(self, *, entry: int | None = None, since: int | None = None, size: int | None = None) -> Proof:
        """That an `entry` is in the tree of the first `size` entries, or that it extends the first `since`."""
        from ms4_es.application.custody import proving

        return proving.prove(self._session, entry=entry, since=since, size=size)
