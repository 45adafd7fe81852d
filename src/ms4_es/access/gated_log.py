"""A session whose every write passes the gate."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from ms4_es.domain.entry import AnyEntry
from ms4_es.session import LedgerSession
from ms4_es.store.log import Log


class _GatedLog(Log):
    def __init__(self, session: LedgerSession) -> None:
        super().__init__(session.database)
        self.has_blobs, self._session = session.log.has_blobs, session

    def append(self, entries: Sequence[AnyEntry]) -> None:
        from ms4_es.access.gate import admit  # a command that only reads need not load it

        if entries:
            super().append(admit(self._session, entries))


def gated(session: LedgerSession, **changes: Any) -> LedgerSession:
    """A copy, with any other operator, channel or caller."""
    own = copy(session)
    vars(own).update(changes)
    own.log = _GatedLog(own)
    return own
