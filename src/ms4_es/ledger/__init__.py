"""The public API, a module for each job. A method imports its own machinery, so that a short command starts quickly."""

from __future__ import annotations

import getpass
import os
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from ms4_es.access.gated_log import gated
from ms4_es.access.roles import Caller
from ms4_es.ledger.auditing import Auditing
from ms4_es.ledger.bookkeeping import Bookkeeping
from ms4_es.ledger.controls import Controlling
from ms4_es.ledger.custody import Custody
from ms4_es.ledger.documents import Documents
from ms4_es.ledger.hearings import Hearings
from ms4_es.ledger.importing import Importing
from ms4_es.ledger.part import Location
from ms4_es.ledger.proofs import Proofs
from ms4_es.ledger.reading import Reading
from ms4_es.ledger.recording import Recording
from ms4_es.session import Clock, LedgerSession, named
from ms4_es.store.opening import new_log, open_log


class Ledger(Recording, Importing, Reading, Bookkeeping, Hearings, Documents, Proofs, Auditing, Controlling, Custody):
    """A ledger in an SQLite file, or at a `postgresql://` URL. It holds no connection, and threads may share it.

    `as_of` is a date (through its end) or a time, and defaults to now. `known_at` is an entry number, a date or a time,
    and defaults to the last entry. Dates and times may be objects or text.
    """

    def __init__(
        self,
        location: Location,
        *,
        operator: str | None = None,
        read_only: bool = False,
        clock: Clock | None = None,
        token: str | None = None,
    ) -> None:
        """Opens an existing ledger. An export opens too, read-only. `clock` returns the time, with its zone.

        Under controls, the operator is the account of `token`, which defaults to MS4_TOKEN.
        """
        from ms4_es.store.transfer import is_export, opened_export

        self._resources = ExitStack()
        if is_export(where := os.fspath(location)):
            log = self._resources.enter_context(opened_export(Path(where)))
        else:
            log = open_log(where, read_only=read_only)
        caller = Caller(token=(token or os.environ.get("MS4_TOKEN", "")).strip() or None)
        self._session = gated(LedgerSession(log, clock or _system_clock, _operator(operator)), caller=caller)

    @classmethod
    def create(
        cls,
        location: Location,
        *,
        packs: Iterable[str] | None = None,
        operator: str | None = None,
        clock: Clock | None = None,
    ) -> Self:
        """Starts a ledger, and adopts `packs` (TOML texts): by default, Windsor's and Norwich's."""
        from ms4_es.law.ordinance.pack_file import built_in_packs
        from ms4_es.recording import adoption

        with new_log(os.fspath(location)) as log:
            session = LedgerSession(log, clock or _system_clock, _operator(operator))
            adoption.begin(session, built_in_packs() if packs is None else packs)
        return cls(location, operator=operator, clock=clock)

    @classmethod
    def restore(cls, export: Location, location: Location, *, operator: str | None = None) -> Self:
        """Makes a new ledger from an export and its companion file, with the same root."""
        from ms4_es.integrity import backup

        backup.restore(Path(export), os.fspath(location), _system_clock)
        return cls(location, operator=operator)

    def close(self) -> None:
        """Removes the temporary copy through which an export is read. Other ledgers need no closing."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def session_of(ledger: Ledger) -> LedgerSession:
    """For this package's own interfaces, which need more than the public API promises."""
    return ledger._session


def _system_clock() -> datetime:
    return datetime.now(UTC)


def _operator(given: str | None) -> str:
    try:
        return named("operator", given or os.environ.get("MS4_OPERATOR") or getpass.getuser())
    except (KeyError, OSError):  # the account has no name
        return "unknown"
