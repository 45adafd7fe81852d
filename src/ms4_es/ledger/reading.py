"""Statements, reports and entries."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from ms4_es.ledger.part import LedgerPart
from ms4_es.session import AsOf, KnownAt, named

if TYPE_CHECKING:
    from ms4_es.law.ordinance.sentences import PackInWords
    from ms4_es.law.statement.model import Explanation, Statement
    from ms4_es.recording.adoption import AdoptedRules
    from ms4_es.reports.projection import Report


class Reading(LedgerPart):
    def statement(
        self,
        case: str,
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        readings: Mapping[str, str] | None = None,
        party: str | None = None,
    ) -> Statement:
        """Where a case stands: its money, violations, deadlines, findings and timeline, each with its working.

        With `party`, it holds only what concerns that party, and names it as the respondent.
        """
        from ms4_es.access.statements import with_reductions
        from ms4_es.law.statement.build import state

        with self._session.database.reading():
            found, town, position = self._session.case(case, known_at)
            stated = state(found, town, self._session.as_of(as_of, town.zone), position, readings, party=party)
        return stated if party else with_reductions(stated, found, town)

    def explain(
        self,
        case: str,
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        readings: Mapping[str, str] | None = None,
        party: str | None = None,
    ) -> Explanation:
        """The statement, and the balance under each other reading."""
        from ms4_es.law.statement.build import explain

        with self._session.database.reading():
            statement = self.statement(case, as_of=as_of, known_at=known_at, readings=readings, party=party)
            found, town, _ = self._session.case(case, statement.known_at)
        return explain(found, town, statement, party)

    def report(
        self,
        name: str,
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        town: str | None = None,
        case: str | None = None,
        start: date | str | None = None,
        end: date | str | None = None,
        status: Iterable[str] | str = (),
        year: int | None = None,
        opening_known_at: KnownAt = None,
        period: str | None = None,
    ) -> Report:
        """A projection. `start` and `end` are the command line's --from and --to, and `period` is such as FY2026."""
        from ms4_es.reports.query import report

        narrowing: dict[str, Any] = {"town": town, "case": case, "start": start, "end": end, "status": status}
        return report(
            self._session,
            name,
            as_of=as_of,
            known_at=known_at,
            year=year,
            opening_known_at=opening_known_at,
            period=period,
            **narrowing,
        )

    def project(self, *, rebuild: bool = False) -> int:
        """Brings the stored projections and SQL views up to date. Returns the entry that they are current to."""
        from ms4_es.integrity import repair

        return repair.project(self._session, rebuild=rebuild)

    def head(self) -> int:
        """The last entry's number."""
        return self._session.log.head()

    def entries(self, *, after: int = 0, limit: int | None = None) -> Iterator[dict[str, Any]]:
        """The entries after a number, as they are stored, for a job that follows the log."""
        return map(json.loads, self._session.lines(after, limit))

    def rules(self, *, known_at: KnownAt = None) -> list[AdoptedRules]:
        """The adopted packs, by town and effective date."""
        from ms4_es.recording import adoption

        with self._session.database.reading():
            return adoption.adopted(self._session, self._session.position(known_at))

    def explain_rules(self, town: str, *, as_of: AsOf = None, known_at: KnownAt = None) -> PackInWords:
        """A town's pack in force, as plain sentences with each section and each assumption."""
        from ms4_es.law.ordinance.sentences import in_words

        with (session := self._session).database.reading():
            found = session.town(town, session.position(known_at))
            adoption = found.adoption_at(found.zone.through(session.as_of(as_of, found.zone)))
        return in_words(adoption.pack, adoption.effective)

    def attachment(self, sha256: str) -> bytes:
        """An attached file's content."""
        from ms4_es.integrity.purge import file_with_hash

        return file_with_hash(self._session, named("sha256", sha256).lower())
