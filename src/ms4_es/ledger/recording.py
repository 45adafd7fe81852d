"""Recording facts and rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from ms4_es.ledger.part import Fact, LedgerPart
from ms4_es.session import AsOf, named

if TYPE_CHECKING:
    from ms4_es.recording.corrections import Attachment, Preview
    from ms4_es.recording.outcome import Recorded


class Recording(LedgerPart):
    def record(self, fact: Fact, *, anyway: str | None = None, attachments: Sequence[Attachment] = ()) -> Recorded:
        """Records one fact. Raises Refused if it is impossible, and Unlawful unless `anyway` gives a reason."""
        from ms4_es.recording import corrections, pipeline

        submissions, files = (
            corrections.with_evidence(fact, attachments),
            [attachment.content for attachment in attachments],
        )
        return pipeline.record(self._session, submissions, anyway=_reason(anyway), files=files)

    def preview(self, fact: Fact) -> Preview:
        """What recording a fact would change, and what would stop it. Stores nothing."""
        from ms4_es.recording import corrections

        return corrections.preview(self._session, corrections.with_evidence(fact, ()))

    def correct(
        self, entry: int | str, changes: Fact, *, reason: str, approved_by: str, anyway: str | None = None
    ) -> Recorded:
        """Voids an entry and records it again with `changes`, in one transaction. None removes a field."""
        from ms4_es.recording import corrections, pipeline

        with self._session.database.writing():
            submissions = corrections.correction(self._session, entry, changes, reason, approved_by)
            return pipeline.record(self._session, submissions, anyway=_reason(anyway))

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
        from ms4_es.recording import corrections, pipeline

        when = self._session.time_for("now", id and f"{id}/1") if at in (None, "now") else at
        submissions = corrections.evidence(case, when, attachments, entry=entry, id=id)
        return pipeline.record(self._session, submissions, files=[attachment.content for attachment in attachments])

    def import_facts(self, facts: Iterable[Fact], *, dry_run: bool = False) -> Recorded:
        """Records facts in any order, all or nothing. Unlawful acts are recorded and reported."""
        from ms4_es.recording import pipeline
        from ms4_es.recording.submissions.submission import Submission

        submissions = [Submission(fact, f"fact {number}") for number, fact in enumerate(facts, 1)]
        with pipeline.importing(self._session, submissions, dry_run=dry_run) as batch:
            pass
        return batch.result(stored=not dry_run)

    def adopt(self, pack: str, *, effective: date | str | None = None) -> int:
        """Adopts a rule pack's TOML text, from its own effective date unless one is given.

        Returns the entry number. Under controls, an amendment is a proposal, and the number is the proposal's.
        """
        from ms4_es.recording import adoption

        with self._session.database.writing():
            return adoption.adopt(self._session, pack, self._session.day(effective, "effective"))


def _reason(anyway: str | None) -> str | None:
    return None if anyway is None else named("anyway", anyway)
