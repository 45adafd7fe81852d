"""The two-person rule."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from ms4_es.access.gated_log import gated
from ms4_es.ledger.part import LedgerPart
from ms4_es.session import KnownAt, named

if TYPE_CHECKING:
    from ms4_es.access.switching import Controls
    from ms4_es.approvals import Proposal, Verdict


class Controlling(LedgerPart):
    def controls(self, *, known_at: KnownAt = None) -> Controls:
        """Whether the two-person rule was in force, who held which role, and which proposals waited."""
        from ms4_es.access import switching

        with self._session.database.reading():
            return switching.controls_at(self._session, self._session.position(known_at))

    def adopt_controls(self, *, routine_days: int | None = None) -> Controls:
        """Switches the rule on, with a supervisor's token. Once it is on, another `routine_days` is a proposal."""
        from ms4_es.access import gate, switching

        with self._session.database.writing():
            account = gate.authenticated(self._session)
            pending = switching.adopt(gated(self._session, operator=account.name), account, routine_days)
            return switching.controls_at(self._session, self._session.log.head(), pending)

    def end_controls(self, *, reason: str) -> Controls:
        """Proposes to switch the rule off."""
        from ms4_es.access import switching
        from ms4_es.integrity.admin_actions import reason_in

        with self._session.database.writing():
            pending = switching.end(self._session, reason_in(reason))
            return switching.controls_at(self._session, self._session.log.head(), pending)

    def proposal(self, entry: int | str) -> Proposal:
        """A proposal, with what approving it now would take off."""
        from ms4_es import approvals

        session = self._session
        with session.database.reading():
            return approvals.described(session, approvals.proposal_named(session, entry), session.log.head())

    def approve(self, entry: int | str, *, amount: Decimal | str | None = None, anyway: str | None = None) -> Verdict:
        """Records what another account proposed, judged afresh. With `amount`, only if it takes off just that."""
        from ms4_es import approvals

        reason = None if anyway is None else named("anyway", anyway)
        return approvals.approve(self._session, entry, anyway=reason, amount=amount)

    def reject(self, entry: int | str, *, reason: str) -> Verdict:
        """Rejects a proposal, or withdraws one's own."""
        from ms4_es import approvals

        return approvals.reject(self._session, entry, reason)
