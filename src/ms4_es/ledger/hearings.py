"""The day's work, and rival versions of a case's facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ms4_es.ledger.part import Fact, LedgerPart
from ms4_es.session import AsOf, KnownAt, named

if TYPE_CHECKING:
    from ms4_es.hearings.answers import WhatIf
    from ms4_es.recording.outcome import Recorded
    from ms4_es.reports.today import Today


class Hearings(LedgerPart):
    def today(self, *, town: str | None = None, as_of: AsOf = None) -> Today:
        """Hearings that are near or overdue, all that waits on the town, and the deadlines that are missed or near."""
        from ms4_es.reports.today import today

        return today(self._session, town=town, as_of=as_of)

    def whatif(
        self,
        case: str,
        contentions: Iterable[Fact],
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        party: str | None = None,
    ) -> WhatIf:
        """What is owed, and which acts are unlawful, under each combination of up to eight contentions. Stores nothing.

        Each has a `name`, and one of: `entry` with `changes`, `entry` with `without`, `fact`, or `reading`.
        """
        from ms4_es.hearings.versions import Contest

        return Contest(self._session, case, contentions, as_of=as_of, known_at=known_at, party=party).answer()

    def adopt_version(
        self,
        case: str,
        contentions: Iterable[Fact],
        *,
        officer: str,
        reason: str | Mapping[str, str],
        at: AsOf = None,
        known_at: KnownAt = None,
        id: str | None = None,
        anyway: str | None = None,
    ) -> Recorded:
        """Records the contentions as a hearing officer's findings, all or none. `reason` may give one for each name.

        With the `known_at` on which the version was weighed, it is refused if the case's facts have changed since.
        """
        from ms4_es.hearings.adopting import adopt_version

        anyway = None if anyway is None else named("anyway", anyway)
        return adopt_version(
            self._session,
            case,
            contentions,
            officer=officer,
            reason=reason,
            at=at,
            known_at=known_at,
            id=id,
            anyway=anyway,
        )
