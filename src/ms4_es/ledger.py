"""The public API. Each method imports its own machinery, so that a short command starts quickly."""

from __future__ import annotations

import getpass
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from ms4_es.errors import NotFound
from ms4_es.service.books import AsOf, Books, Clock, KnownAt, named
from ms4_es.store.opening import new_log, open_log

if TYPE_CHECKING:
    from ms4_es.audit.diff import Restatement
    from ms4_es.audit.results import Audit
    from ms4_es.documents.notices import Notice
    from ms4_es.intake.importing import Imported
    from ms4_es.law.statement import Explanation, Statement
    from ms4_es.projection import Report
    from ms4_es.service.adoption import AdoptedRules
    from ms4_es.service.amending import Attachment, Preview
    from ms4_es.service.outcome import Recorded
    from ms4_es.service.proving import Checkpoint, Proof, Verification
    from ms4_es.service.replaying import Replay
    from ms4_es.service.stepping import Step

Location = str | os.PathLike[str]
Fact = Mapping[str, object]


class Ledger:
    """A ledger in an SQLite file, or at a `postgresql://` URL. It holds no connection, and threads may share it.

    `as_of` is a date (through its end) or a time, and defaults to now. `known_at` is an entry number, a date or a time,
    and defaults to the last entry. Dates and times may be objects or text.
    """

    _books: Books

    def __init__(
        self, location: Location, *, operator: str | None = None, read_only: bool = False, clock: Clock | None = None
    ) -> None:
        """Opens an existing ledger. An export opens too, read-only. `clock` returns the time, with its zone."""
        from ms4_es.store.transfer import is_export, opened_export

        self._resources = ExitStack()
        if is_export(where := os.fspath(location)):
            log = self._resources.enter_context(opened_export(Path(where)))
        else:
            log = open_log(where, read_only=read_only)
        self._books = Books(log, clock or _system_clock, _operator(operator))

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
        from ms4_es.law.pack_file import built_in_packs
        from ms4_es.service import adoption

        with new_log(os.fspath(location)) as log:
            books = Books(log, clock or _system_clock, _operator(operator))
            adoption.begin(books, built_in_packs() if packs is None else packs)
        return cls(location, operator=operator, clock=clock)

    @classmethod
    def restore(cls, export: Location, location: Location, *, operator: str | None = None) -> Self:
        """Makes a new ledger from an export and its companion file, with the same root."""
        from ms4_es.service import copying

        copying.restore(Path(export), os.fspath(location), _system_clock)
        return cls(location, operator=operator)

    def close(self) -> None:
        """Removes the temporary copy through which an export is read. Other ledgers need no closing."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Recording

    def record(self, fact: Fact, *, anyway: str | None = None, attachments: Sequence[Attachment] = ()) -> Recorded:
        """Records one fact. Raises Refused if it is impossible, and Unlawful unless `anyway` gives a reason."""
        from ms4_es.service import amending, recording

        submissions, files = amending.with_evidence(fact, attachments), [each.content for each in attachments]
        return recording.record(self._books, submissions, anyway=_reason(anyway), files=files)

    def preview(self, fact: Fact) -> Preview:
        """What recording a fact would change, and what would stop it. Stores nothing."""
        from ms4_es.service import amending

        return amending.preview(self._books, amending.with_evidence(fact, ()))

    def correct(
        self, entry: int | str, changes: Fact, *, reason: str, approved_by: str, anyway: str | None = None
    ) -> Recorded:
        """Voids an entry and records it again with `changes`, in one transaction. None removes a field."""
        from ms4_es.service import amending, recording

        with self._books.database.writing():
            submissions = amending.correction(self._books, entry, changes, reason, approved_by)
            return recording.record(self._books, submissions, anyway=_reason(anyway))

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
        from ms4_es.service import amending, recording

        when = self._books.time_for("now", id and f"{id}/1") if at in (None, "now") else at
        submissions = amending.evidence(case, when, attachments, entry=entry, id=id)
        return recording.record(self._books, submissions, files=[each.content for each in attachments])

    def import_facts(self, facts: Iterable[Fact], *, dry_run: bool = False) -> Recorded:
        """Records facts in any order, all or nothing. Unlawful acts are recorded and reported."""
        from ms4_es.service import recording
        from ms4_es.service.submission import Submission

        submissions = [Submission(fact, f"fact {number}") for number, fact in enumerate(facts, 1)]
        with recording.importing(self._books, submissions, dry_run=dry_run) as batch:
            return batch.result(stored=not dry_run)

    def import_file(
        self,
        path: Location,
        *,
        map: Location | None = None,
        dates: Literal["month-first", "day-first"] | None = None,
        sheet: str | None = None,
        dry_run: bool = False,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Imported:
        """As `import_facts`, from CSV, TSV, xlsx, JSON or JSON Lines. `map` describes another system's export."""
        from ms4_es.intake.importing import import_file

        mapping = None if map is None else Path(map)
        return import_file(
            self._books, Path(path), mapping=mapping, dates=dates, sheet=sheet, dry_run=dry_run, progress=progress
        )

    def adopt(self, pack: str, *, effective: date | str | None = None) -> int:
        """Adopts a rule pack's TOML text, from its own effective date unless one is given. Returns the entry number."""
        from ms4_es.service import adoption

        with self._books.database.writing():
            return adoption.adopt(self._books, pack, self._books.day(effective, "effective"))

    # Reading

    def statement(
        self, case: str, *, as_of: AsOf = None, known_at: KnownAt = None, readings: Mapping[str, str] | None = None
    ) -> Statement:
        """Where a case stands: its money, violations, deadlines, findings and timeline, each with its working."""
        from ms4_es.law.stating import state

        with self._books.database.reading():
            found, town, position = self._books.case(case, known_at)
            return state(found, town, self._books.as_of(as_of, town.zone), position, readings)

    def explain(
        self, case: str, *, as_of: AsOf = None, known_at: KnownAt = None, readings: Mapping[str, str] | None = None
    ) -> Explanation:
        """The statement, and the balance under each other reading."""
        from ms4_es.law.stating import explain

        with self._books.database.reading():
            statement = self.statement(case, as_of=as_of, known_at=known_at, readings=readings)
            found, town, _ = self._books.case(case, statement.known_at)
        return explain(found, town, statement)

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
    ) -> Report:
        """A projection. `start` and `end` are the command line's --from and --to."""
        from ms4_es.service.reporting import report

        narrowing: dict[str, Any] = {"town": town, "case": case, "start": start, "end": end, "status": status}
        return report(
            self._books, name, as_of=as_of, known_at=known_at, year=year, opening_known_at=opening_known_at, **narrowing
        )

    def project(self, *, rebuild: bool = False) -> int:
        """Brings the stored projections and SQL views up to date. Returns the entry that they are current to."""
        from ms4_es.service import projecting, registry

        return projecting.catch_up(self._books, registry.tables_of(registry.projection_names()), rebuild=rebuild)

    def head(self) -> int:
        """The last entry's number."""
        return self._books.log.head()

    def entries(self, *, after: int = 0, limit: int | None = None) -> Iterator[dict[str, Any]]:
        """The entries after a number, as they are stored, for a job that follows the log."""
        return map(json.loads, self._books.lines(after, limit))

    def rules(self, *, known_at: KnownAt = None) -> list[AdoptedRules]:
        """The adopted packs, by town and effective date."""
        from ms4_es.service import adoption

        with self._books.database.reading():
            return adoption.adopted(self._books, self._books.position(known_at))

    def attachment(self, sha256: str) -> bytes:
        """An attached file's content."""
        content = self._books.vault.file(named("sha256", sha256).lower())
        if content is None:
            raise NotFound("no attachment has that hash; `ms4 show CASE --json` lists a case's attachments")
        return content

    # Documents

    def packet(
        self,
        case: str,
        *,
        format: Literal["pdf", "html", "zip"] = "pdf",
        as_of: AsOf = None,
        known_at: KnownAt = None,
        reveal_complainant: bool = False,
        key_file: Location | None = None,
    ) -> bytes:
        """The hearing packet. Its checkpoint is signed if `key_file` is given."""
        from ms4_es.documents.packet import packet

        key = None if key_file is None else Path(key_file)
        return packet(
            self._books,
            case,
            format,
            as_of=as_of,
            known_at=known_at,
            reveal_complainant=reveal_complainant,
            key_file=key,
        )

    def notice(self, kind: str, case: str, fields: Fact | None = None) -> Notice:
        """Drafts a notice. Once it is served, record its `fact` with its `attachment`."""
        from ms4_es.documents.notices import draft

        return draft(self._books, kind, case, fields or {})

    # Proof and audit

    def verify(self, *, checkpoint: str | None = None, key: str | None = None) -> Verification:
        """Checks every entry and attachment, and that the ledger extends a checkpoint's text. Raises Damaged."""
        from ms4_es.service import proving

        return proving.verify(self._books, checkpoint, key)

    def checkpoint(self, *, key_file: Location | None = None) -> Checkpoint:
        """Verifies the ledger and signs its root. A key file that does not exist is made."""
        from ms4_es.service import proving

        return proving.checkpoint(self._books, None if key_file is None else Path(key_file))

    def prove(self, *, entry: int | None = None, since: int | None = None, size: int | None = None) -> Proof:
        """That an `entry` is in the tree of the first `size` entries, or that it extends the first `since`."""
        from ms4_es.service import proving

        return proving.prove(self._books, entry=entry, since=since, size=size)

    def replay(self, *, as_of: AsOf = None, known_at: KnownAt = None) -> Replay:
        """Verifies, recomputes every case from the entries alone, and compares the stored projections."""
        from ms4_es.service.replaying import replay

        return replay(self._books, as_of, known_at)

    def steps(self, case: str, *, as_of: AsOf = None, known_at: KnownAt = None) -> list[Step]:
        """One case entry by entry, with its balance and deadlines after each."""
        from ms4_es.service.stepping import steps

        with self._books.database.reading():
            return [*steps(self._books, case, as_of, known_at)]

    def audit(
        self, *, as_of: AsOf = None, known_at: KnownAt = None, town: str | None = None, late_after_days: int = 30
    ) -> Audit:
        """The audit tests. An entry is late if it was recorded more than `late_after_days` after its fact."""
        from ms4_es.audit.running import audit

        return audit(self._books, as_of, known_at, town, late_after_days)

    def diff(self, earlier: KnownAt, later: KnownAt = None, *, as_of: AsOf = None) -> list[Restatement]:
        """What the entries between two points of knowledge restated. `as_of` defaults to the earlier point's time."""
        from ms4_es.audit.diff import restatements

        return restatements(self._books, earlier, later, as_of)

    def export(self, path: Location, *, confidential: bool = True) -> Verification:
        """Writes the log as JSON Lines, and beside it a companion file with attachments and confidential values."""
        from ms4_es.service import copying

        return copying.export(self._books, Path(path), confidential=confidential)

    def backup(self, path: Location) -> Verification:
        """Writes a verified copy as a new SQLite ledger. It is safe while others write."""
        from ms4_es.service import copying

        return copying.backup(self._books, Path(path))


def books_of(ledger: Ledger) -> Books:
    """For this package's own interfaces, which need more than the public API promises."""
    return ledger._books


def _system_clock() -> datetime:
    return datetime.now(UTC)


def _operator(given: str | None) -> str:
    try:
        return named("operator", given or os.environ.get("MS4_OPERATOR") or getpass.getuser())
    except (KeyError, OSError):  # the account has no name
        return "unknown"


def _reason(anyway: str | None) -> str | None:
    return None if anyway is None else named("anyway", anyway)
