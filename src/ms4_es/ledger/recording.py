"""Recording facts and rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from ms4_es.application.session import AsOf, named
from ms4_es.ledger.part import Fact, LedgerPart

if TYPE_CHECKING:
    from ms4_es.application.recording.amending import Attachment, Preview
    from ms4_es.application.recording.outcome import Recorded


class Recording(LedgerPart):
    def record(self, fact: Fact, *, anyway: str | None = None, attachments: Sequence[Attachment] = ()) -> Recorded:
        """Records one fact. Raises Refused if it is impossible, and Unlawful unless `anyway` gives a reason."""
        from ms4_es.application.recording import amending, transactions

        submissions, files = amending.with_evidence(fact, attachments), [each.content for each in attachments]
        return transactions.record(self._session, submissions, anyway=_reason(anyway), files=files)

    def preview(self, fact: Fact) -> Preview:
        """What recording a fact would change, and what would stop it. Stores nothing."""
        from ms4_es.application.recording import amending

        return amending.preview(self._session, amending.with_evidence(fact, ()))

    def correct(
        self, entry: int | str, changes: Fact, *, reason: str, approved_by: str, anyway: str | None = None
    ) -> Recorded:
        """Voids an entry and records it again with `changes`, in one transaction. None removes a field."""
        from ms4_es.application.recording import amending, transactions

        with self._session.database.writing():
            submissions = amending.correction(self._session, entry, changes, reason, approved_by)
            return transactions.record(self._session, submissions, anyway=_reason(anyway))

    def attach(
        self,
        case: str,
        attachments: Sequence[Attachment],
        *,
        at: AsOf = None,
        entry: int | str | None = None,
        id: str | None = None,
    ) -> Recorded:
        """Stores files as evidence in a case, optionally for one of its entries."""
        from ms4_es.application.recording import amending, transactions

        when = self._session.time_for("now", id and f"{id}/1") if at in (None, "now") else at
        submissions = amending.evidence(case, when, attachments, entry=entry, id=id)
        return transactions.record(self._session, submissions, files=[each.content for each in attachments])

    def import_facts(self, facts: Iterable[Fact], *, dry_run: bool = False) -> Recorded:
        """Records facts in any order, all or nothing. Unlawful acts are recorded and reported."""
        from ms4_es.application.recording import transactions
        from ms4_es.application.recording.submissions.submission import Submission

        submissions = [Submission(fact, f"fact {number}") for number, fact in enumerate(facts, 1)]
        with transactions.importing(self._session, submissions, dry_run=dry_run) as batch:
            pass
        return batch.result(stored=not dry_run)

    def adopt(self, pack: str, *, effective: date | str | None = None) -> int:
        """Adopts a rule pack's TOML text, from its own effective date unless one is given.

        Returns the entry number. Under controls, an amendment is a proposal, and the number is the proposal's.
        """
        from ms4_es.application import adoption

        with self._session.database.writing():
            return adoption.adopt(self._session, pack, self._session.day(effective, "effective"))


def _reason(anyway: str | None) -> str | None:
    return None if anyway is None else named("anyway", anyway)
