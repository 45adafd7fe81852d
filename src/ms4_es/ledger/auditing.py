"""Testing the history."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ms4_es.ledger.part import LedgerPart, Location
from ms4_es.session import AsOf, KnownAt

if TYPE_CHECKING:
    from ms4_es.audit.diff import Restatement
    from ms4_es.audit.results import Audit
    from ms4_es.integrity.replay import Replay
    from ms4_es.reports.projection import Report
    from ms4_es.reports.steps import Step


class Auditing(LedgerPart):
    def replay(self, *, as_of: AsOf = None, known_at: KnownAt = None) -> Replay:
        """Verifies, recomputes every case from the entries alone, and compares the stored projections."""
        from ms4_es.integrity.replay import replay

        return replay(self._session, as_of, known_at)

    def steps(self, case: str, *, as_of: AsOf = None, known_at: KnownAt = None) -> list[Step]:
        """One case entry by entry, with its balance and deadlines after each."""
        from ms4_es.reports.steps import steps

        with self._session.database.reading():
            return [*steps(self._session, case, as_of, known_at)]

    def audit(
        self,
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        town: str | None = None,
        late_after_days: int = 30,
        checkpoint_files: Location | Iterable[Location] = (),
        key: str | Iterable[str] | None = None,
        witness_keys: str | Iterable[str] = (),
        timestamp_roots: Location | None = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Audit:
        """The audit tests. An entry is late if it was recorded more than `late_after_days` after its fact.

        The auditor's own witnessed checkpoints, keys and roots are for `backdated_log`, and are as in `verify`.
        """
        from ms4_es.audit.running import audit
        from ms4_es.integrity.witnesses.verifier_inputs import Brought

        brought = Brought.of(None, checkpoint_files, key, witness_keys, timestamp_roots)
        return audit(self._session, as_of, known_at, town, late_after_days, brought, progress)

    def sample(
        self, name: str, *, size: int, seed: int | str, as_of: AsOf = None, known_at: KnownAt = None, **narrowing: Any
    ) -> Report:
        """Rows of a report, the same for the same seed and `known_at`. It is narrowed as `report` is.

        With `known_at`, `as_of` defaults to the time at which that entry was recorded.
        """
        from ms4_es.audit.sampling import sample

        return sample(self._session, name, size, seed, as_of, known_at, **narrowing)

    def diff(self, earlier: KnownAt, later: KnownAt = None, *, as_of: AsOf = None) -> list[Restatement]:
        """What the entries between two points of knowledge restated. `as_of` defaults to the earlier point's time."""
        from ms4_es.audit.diff import restatements

        return restatements(self._session, earlier, later, as_of)
