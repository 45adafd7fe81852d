"""Copies of the whole ledger."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.ledger.part import LedgerPart, Location

if TYPE_CHECKING:
    from ms4_es.application.custody.proving import Verification


class Custody(LedgerPart):
    def export(self, path: Location, *, confidential: bool = True) -> Verification:
        """Writes the log as JSON Lines, and beside it a companion file with attachments and confidential values."""
        from ms4_es.application.custody import copying

        return copying.export(self._session, Path(path), confidential=confidential)

    def backup(self, path: Location) -> Verification:
        """Writes a verified copy as a new SQLite ledger. It is safe while others write."""
        from ms4_es.application.custody import copying

        return copying.backup(self._session, Path(path))
