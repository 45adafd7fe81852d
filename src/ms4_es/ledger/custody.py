"""Copies of the whole ledger, and what is done to the ledger itself."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.ledger.part import LedgerPart, Location

if TYPE_CHECKING:
    from ms4_es.integrity.clocks import ClockCorrection
    from ms4_es.integrity.purge import Purge
    from ms4_es.integrity.repair import Repair
    from ms4_es.integrity.verify import Verification


class Custody(LedgerPart):
    def export(self, path: Location, *, confidential: bool = True) -> Verification:
        """Writes the log as JSON Lines, and beside it a companion file with attachments and confidential values."""
        from ms4_es.integrity import backup as copying

        return copying.export(self._session, Path(path), confidential=confidential)

    def backup(self, path: Location) -> Verification:
        """Writes a verified copy as a new SQLite ledger. It is safe while others write."""
        from ms4_es.integrity import backup as copying

        return copying.backup(self._session, Path(path))

    @staticmethod
    def repair(location: Location) -> Repair:
        """Rebuilds all but the log, accounts and attachments, even of a ledger too damaged to open. Raises Damaged."""
        from ms4_es.integrity import repair as repairing

        return repairing.repair(os.fspath(location))

    def purge(self, entry: int | str, *, reason: str, approved_by: str) -> Purge:
        """Destroys an entry's attachment or confidential value, at every `known_at`. It can't be undone."""
        from ms4_es.integrity import purge as purging

        return purging.purge(self._session, entry, reason, approved_by)

    def correct_clock(self, entry: int, *, reason: str, approved_by: str) -> ClockCorrection:
        """Goes back to the true time. `entry` is the first that was recorded under a clock that was ahead."""
        from ms4_es.integrity import clocks

        return clocks.correct_clock(self._session, entry, reason, approved_by)
