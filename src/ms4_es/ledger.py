"""The one public class. A method imports its own machinery, so that a short command starts quickly."""

from __future__ import annotations

import getpass
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypeVar

from ms4_es.session import Actor, AsOf, Clock, KnownAt, LedgerSession, named
from ms4_es.store.database import Database
from ms4_es.store.log import Log
from ms4_es.store.opening import exists, new_log, open_log

if TYPE_CHECKING:
    from ms4_es.access.accounts import Accounts
    from ms4_es.access.controls import Controls
    from ms4_es.accounting.closing import Close
    from ms4_es.accounting.proof import CashProof
    from ms4_es.accounting.receipts import Receipt
    from ms4_es.accounting.reconciliation import Reconciliation
    from ms4_es.approvals import Proposal, Verdict
    from ms4_es.audit.diff import Restatement
    from ms4_es.audit.results import Audit
    from ms4_es.documents.notices.drafting import Notice
    from ms4_es.documents.withholding import Review
    from ms4_es.domain.zone import When
    from ms4_es.hearings.answers import WhatIf
    from ms4_es.importing.import_file import Imported
    from ms4_es.integrity.clocks import ClockCorrection
    from ms4_es.integrity.purge import Purge
    from ms4_es.integrity.repair import Repair
    from ms4_es.integrity.replay import Replay
    from ms4_es.integrity.reviews import FaultReview
    from ms4_es.integrity.saved_work import SavedWork
    from ms4_es.integrity.verify import Checkpoint, Proof, Verification
    from ms4_es.law.ordinance.sentences import PackInWords
    from ms4_es.law.statement.model import Explanation, Statement
    from ms4_es.operations.doctor import Checkup
    from ms4_es.operations.setup import Setup, SetupResult
    from ms4_es.privacy.redactor import Redactor
    from ms4_es.recording.adoption import AdoptedRules
    from ms4_es.recording.corrections import Attachment
    from ms4_es.recording.outcome import Preview, Recorded
    from ms4_es.reports.projection import Report
    from ms4_es.reports.steps import Step
    from ms4_es.reports.submissions import SubmissionReview
    from ms4_es.reports.today import Today

Location = str | os.PathLike[str]
Fact = Mapping[str, object]
P = ParamSpec("P")
T = TypeVar("T")


class Ledger:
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

        With `token`, which defaults to MS4_TOKEN, its account acts in place of `operator`.
        """
        from ms4_es.store.transfer import is_export, opened_export

        self._resources = ExitStack()
        self.is_export = is_export(where := os.fspath(location))
        if self.is_export:
            log = self._resources.enter_context(opened_export(Path(where)))
        else:
            log = open_log(where, read_only=read_only, upgrade=_upgrade)
        self.operator, self._location = _operator(operator), where
        actor = Actor(self.operator, token=(token or os.environ.get("MS4_TOKEN", "")).strip() or None)
        self._session = LedgerSession(log, clock or _system_clock, actor)
        log.database.after_append = partial(_project, self._session.acting_as(None))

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
            session = LedgerSession(log, clock or _system_clock, Actor(_operator(operator)))
            adoption.begin(session, built_in_packs() if packs is None else packs)
        return cls(location, operator=operator, clock=clock)._projected()

    @classmethod
    def set_up(
        cls,
        location: Location,
        setup: Setup,
        *,
        settings: Location | None = None,
        operator: str | None = None,
        clock: Clock | None = None,
    ) -> SetupResult:
        """Makes a town's ledger ready to use, and starts it if there is none. A bad answer leaves nothing behind."""
        from ms4_es.operations.setup import make_files, record_answers
        from ms4_es.recording import adoption

        path = None if settings is None else Path(settings)
        if exists(where := os.fspath(location)):
            session = cls(location, operator=operator, clock=clock)._session
            with session.database.writing():
                pending = record_answers(session, setup, path)
        else:
            with new_log(where) as log:
                adoption.begin(session := LedgerSession(log, clock or _system_clock, Actor(_operator(operator))), [])
                pending = record_answers(session, setup, path)
        ledger = cls(location, operator=operator, clock=clock)._projected()
        return make_files(ledger._session, setup, path, pending)

    def _projected(self) -> Self:
        _project(self._session)
        return self

    @classmethod
    def restore(
        cls, export: Location, location: Location, *, operator: str | None = None, without_confidential: bool = False
    ) -> Self:
        """Makes a new ledger from a backup, or from an export and the files beside it, with the same root."""
        from ms4_es.integrity import backup

        backup.restore(Path(export), os.fspath(location), _system_clock, without_confidential=without_confidential)
        return cls(location, operator=operator)._projected()

    def close(self) -> None:
        """Removes the temporary copy through which an export is read. Other ledgers need no closing."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Recording facts and rules

    def record(
        self, fact: Fact, *, anyway: str | None = None, attachments: Sequence[Attachment] = (), dry_run: bool = False
    ) -> Recorded:
        """Records one fact, or proposes it if it needs approval. A number that is left out is given.

        Raises Refused if it is impossible. Raises Unlawful, or LikelyRepeat, unless `anyway` gives a reason.
        """
        from ms4_es.recording import corrections
        from ms4_es.recording.pipeline import RecordFacts, record

        facts, files = corrections.with_evidence(fact, attachments), [file.stored for file in attachments]
        return record(self._session, RecordFacts(facts, anyway, files, dry_run=dry_run))

    def preview(self, fact: Fact) -> Preview:
        """What recording a fact would change, and what would stop it. Stores nothing."""
        from ms4_es.recording import corrections, pipeline

        return pipeline.preview(self._session, corrections.with_evidence(fact, ()))

    def correct(
        self, entry: int | str, changes: Fact, *, reason: str, approved_by: str | None = None, anyway: str | None = None
    ) -> Recorded:
        """Voids an entry and records it again with `changes`, in one transaction. None removes a field.

        `approved_by` names the second person. It is not needed where the correction becomes a proposal.
        """
        from ms4_es.recording import corrections
        from ms4_es.recording.pipeline import RecordFacts, record

        facts = corrections.correction(self._session, entry, changes, reason, approved_by)
        return record(self._session, RecordFacts(facts, anyway))

    def preview_correction(
        self, entry: int | str, changes: Fact, *, reason: str, approved_by: str | None = None
    ) -> Preview:
        """What `correct` would change, and what would stop it. Stores nothing."""
        from ms4_es.recording import corrections, pipeline

        return pipeline.preview(
            self._session, corrections.correction(self._session, entry, changes, reason, approved_by)
        )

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
        from ms4_es.recording import corrections
        from ms4_es.recording.pipeline import RecordFacts, record

        facts = corrections.evidence(case, at, attachments, entry=entry, id=id)
        return record(self._session, RecordFacts(facts, files=[file.stored for file in attachments]))

    def import_facts(self, facts: Iterable[Fact], *, dry_run: bool = False, anyway: str | None = None) -> Recorded:
        """Records facts in any order, all or nothing. Unlawful acts are recorded and reported.

        Raises LikelyRepeat unless `anyway` gives a reason.
        """
        from ms4_es.recording.parse import Submission
        from ms4_es.recording.pipeline import RecordFacts, record

        submissions = [Submission(fact, f"fact {number}") for number, fact in enumerate(facts, 1)]
        return record(self._session, RecordFacts(submissions, anyway, is_import=True, dry_run=dry_run))

    def adopt(self, pack: str, *, effective: date | str | None = None) -> int:
        """Adopts a rule pack's TOML text, from its own effective date unless one is given.

        Returns the entry number. Where an amendment needs approval, the number is the proposal's.
        """
        from ms4_es.recording import adoption

        return adoption.adopt(self._session, pack, self._session.day(effective, "effective"))

    # Importing files

    def import_file(
        self,
        path: Location,
        *,
        map: Location | None = None,
        exported: date | str | None = None,
        dates: Literal["month-first", "day-first"] | None = None,
        sheet: str | None = None,
        dry_run: bool = False,
        anyway: str | None = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Imported:
        """As `import_facts`, from a table, a workbook or JSON.

        `map` describes another system's export. With `exported`, that export's date, what has changed since an earlier
        one is recorded as new facts.
        """
        from ms4_es.importing.import_file import import_file

        mapping = None if map is None else Path(map)
        return import_file(
            self._session,
            Path(path),
            mapping=mapping,
            exported=exported,
            dates=dates,
            sheet=sheet,
            dry_run=dry_run,
            anyway=anyway,
            progress=progress,
        )

    def draft_map(self, path: Location, *, town: str | None = None, sheet: str | None = None) -> str:
        """A first draft of an export's map, as TOML, guessed from its headings. The default town is the only one."""
        from ms4_es.importing.maps.draft import draft_map

        session = self._session
        with session.database.reading():
            head = session.log.head()
            towns = [session.town(town, head).id] if town else [*session.towns(head)]
        return draft_map(Path(path), towns[0] if len(towns) == 1 else None, sheet=sheet)

    # Statements, reports and entries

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
        from ms4_es.access.register import with_reductions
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
        opened: str | None = None,
    ) -> Report:
        """A projection. `period` is such as FY2026, or else give its `start` and `end`.

        Without `known_at`, a closed period is as it was closed. `opened` is a period in which the cases opened.
        """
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
            opened=opened,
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

    def application(self) -> Log:
        """The ledger as a read-only `eventsourcing` application.

        Its `repository` gives the `Case` for an id such as "case:W-1", and its `notification_log` has every entry.
        """
        return self._session.log if self._session.database.read_only else open_log(self._location, read_only=True)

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

    # Receipts, the bank and the close. Receipts and deposits are facts, so `record` takes them

    def receipt(self, number: str, *, town: str | None = None) -> Receipt:
        """A receipt, and what became of its money. The town is needed only where two have that number."""
        from ms4_es.accounting import receipts

        return receipts.receipt(self._session, number, town)

    def printed_receipt(self, number: str, *, town: str | None = None) -> bytes:
        """The same, as a PDF for the payer."""
        from ms4_es.documents.receipt import printed

        return printed(self._session, self.receipt(number, town=town))

    def reconcile(
        self,
        path: Location,
        *,
        town: str,
        start: date | str | None = None,
        end: date | str | None = None,
        days: int = 7,
        dates: Literal["month-first", "day-first"] | None = None,
        sheet: str | None = None,
        record: bool = False,
        known_at: int | None = None,
    ) -> Reconciliation:
        """Proves a town's cash against a bank's file, allowing some `days` in transit.

        With `record`, it signs the proof off and stores it with the file. With the `known_at` of a proof that was
        shown, it does so only if the proof is still the same.
        """
        from ms4_es.accounting.reconciliation import reconcile
        from ms4_es.importing.bank.bank_file import read_bank_file

        session, file = self._session, read_bank_file(Path(path), dates=dates, sheet=sheet)
        first, last, town = session.day(start, "from"), session.day(end, "to"), named("town", town)
        return reconcile(session, town, file, start=first, end=last, days=days, record=record, known_at=known_at)

    def reconciliation(self, entry: int) -> CashProof:
        """A proof that was signed off. `attachment` gives the bank's file by its `sha256`."""
        from ms4_es.accounting.proof import signed_proof

        return signed_proof(self._session, entry)

    def printed_reconciliation(self, proof: CashProof) -> bytes:
        """A proof's workpaper, as a PDF."""
        from ms4_es.documents.banking import printed_proof

        return printed_proof(self._session, proof)

    def close_books(
        self,
        *,
        town: str,
        through: date | str,
        dry_run: bool = False,
        totals: Mapping[str, Decimal] | None = None,
        anyway: str | None = None,
    ) -> Close:
        """Closes a town's books through a month's end, for good. What is booked by then never changes.

        With the `totals` of a dry run, it closes only if they are still the same. Raises Unlawful while money in
        those months is undeposited, unless `anyway` gives a reason.
        """
        from ms4_es.accounting.closing import close

        day = self._session.day(named("through", through) if not isinstance(through, date) else through, "through")
        assert day is not None
        return close(self._session, named("town", town), day, dry_run=dry_run, totals=totals, anyway=anyway)

    def workpapers(self, *, town: str, period: str, known_at: KnownAt = None) -> bytes:
        """The auditor's Excel workbook for a period, with a lead sheet that ties every schedule."""
        from ms4_es.documents.exports.lead_sheet import workpapers

        return workpapers(self._session, town, period, known_at)

    # Hearings

    def today(self, *, town: str | None = None, as_of: AsOf = None, assigned_to: str | None = None) -> Today:
        """Hearings that are near or overdue, all that waits on the town, and the deadlines that are missed or near.

        With `assigned_to`, it has only that person's cases.
        """
        from ms4_es.reports.today import today

        return today(self._session, town=town, as_of=as_of, assigned_to=assigned_to)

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

    # Packets and notices

    def packet(
        self,
        case: str,
        *,
        format: Literal["pdf", "html", "zip"] = "pdf",
        as_of: AsOf = None,
        known_at: KnownAt = None,
        reveal_complainant: bool = False,
        key_file: Location | None = None,
        record: bool = False,
        public: bool = False,
    ) -> bytes:
        """The hearing packet. Its checkpoint is signed if `key_file` is given.

        With `record`, it is the record on appeal. With `public`, it is the copy for a records request.
        """
        from ms4_es.documents.packet.assembly import packet

        key = None if key_file is None else Path(key_file)
        return packet(
            self._session,
            case,
            format,
            as_of=as_of,
            known_at=known_at,
            reveal_complainant=reveal_complainant,
            key_file=key,
            record=record,
            public=public,
        ).content

    def withhold(
        self,
        case: str,
        reason: str,
        *,
        entry: int | str | None = None,
        field: str | None = None,
        phrase: str | None = None,
        id: str | None = None,
        everywhere: bool = False,
    ) -> Recorded:
        """Marks an exhibit (`entry`), one `field` of an entry, or a `phrase`, to be kept out of the public copy.

        With `everywhere`, it is kept out of every document that leaves the office.
        """
        from ms4_es.documents import withholding

        return withholding.mark(
            self._session, case, reason, entry=entry, field=field, phrase=phrase, id=id, everywhere=everywhere
        )

    def release(
        self, case: str, *, exhibit: int | str | None = None, text_through: int | None = None, id: str | None = None
    ) -> Recorded:
        """Records that you looked at an `exhibit`, or read the case's text through an entry, and that it may go out."""
        from ms4_es.documents import withholding

        return withholding.release(self._session, case, exhibit=exhibit, text_through=text_through, id=id)

    def review(self, case: str) -> Review:
        """Each exhibit with its state, and any text that waits to be read."""
        from ms4_es.documents import withholding

        return withholding.review(self._session, case)

    def exhibit_preview(self, entry: int, page: int = 1) -> tuple[bytes, str]:
        """Internal. An exhibit for staff to look at, and its media type. It is not redacted."""
        from ms4_es.documents import withholding

        return withholding.preview(self._session, entry, page)

    def redactor(self, case: str) -> Redactor:
        """Internal. Takes a case's complainants out of any text or value, and says whether some text names one."""
        from ms4_es.privacy.redactor import Redactor

        return Redactor(self._session, case)

    def notice(self, kind: str, case: str, fields: Fact | None = None, *, hold_number: bool = True) -> Notice:
        """Drafts a notice, or the written decision. Once it is served, record its `fact` with its `attachment`.

        A citation or a bill with no `number` is given the next one, which is held for it unless it is only a preview.
        """
        from ms4_es.documents.notices.drafting import draft

        return draft(self._session, kind, case, fields or {}, hold_number=hold_number)

    def discard_draft(self, number: str) -> None:
        """Frees the number of a citation or a bill that was drafted and never served. The next one is given it."""
        self.saved_work().free_number(number)

    def file_assessments(
        self, case: str, fields: Fact | None = None, *, anyway: str | None = None, dry_run: bool = False
    ) -> tuple[Notice, Recorded]:
        """Makes the certified record of assessment, and records its filing in each of its `cases`, all or none."""
        from ms4_es.documents.notices.stating import file_assessments

        return file_assessments(self._session, case, fields or {}, anyway=anyway, dry_run=dry_run)

    # The public pages. `report("submissions")` lists what was sent

    def set_public_url(self, url: str) -> None:
        """Sets the public pages' address, which notices print. An empty one removes it. Only a supervisor may."""
        from ms4_es.privacy.links import set_public_url

        set_public_url(self._session, url)

    def link(self, case: str, *, party: str | None = None) -> str:
        """The address of a party's own page. With no public address set, it is the path."""
        from ms4_es.public import deciding

        return deciding.link(self._session, case, party)

    def revoke_link(self, case: str, *, party: str | None = None) -> Recorded:
        """Ends a party's link for good. `link` then gives a new one."""
        from ms4_es.public import deciding

        return deciding.revoke_link(self._session, case, party)

    def submission(self, receipt: str) -> SubmissionReview:
        """What a party or a resident sent, without a resident's name."""
        from ms4_es.reports.submissions import review

        return review(self._session, receipt)

    def accept_submission(
        self,
        receipt: str,
        *,
        case: str | None = None,
        place: str | None = None,
        words: str | None = None,
        anyway: str | None = None,
    ) -> Recorded:
        """Records it at the time that it was sent, with its photos, or proposes that if it needs approval.

        A resident's report opens a case unless it is given one, and its `place` and `words` may be edited.
        """
        from ms4_es.public import deciding

        return deciding.accept(self._session, receipt, case=case, place=place, words=words, anyway=anyway)

    def refuse_submission(self, receipt: str, *, reason: str) -> Recorded:
        """Records that it was refused. The sender sees the reason."""
        from ms4_es.public import deciding

        return deciding.refuse(self._session, receipt, reason)

    # Approvals and the two-person rule

    def controls(self, *, known_at: KnownAt = None) -> Controls:
        """Whether the two-person rule was in force, who held which role, and which proposals waited."""
        from ms4_es.access import controls

        with self._session.database.reading():
            return controls.controls_at(self._session, self._session.position(known_at))

    def adopt_controls(self, *, routine_days: int | None = None) -> Controls:
        """Switches the rule on, with a supervisor's token. Once it is on, another `routine_days` is a proposal."""
        from ms4_es.access import controls

        return controls.adopt(self._session, routine_days)

    def end_controls(self, *, reason: str) -> Controls:
        """Proposes to switch the rule off."""
        from ms4_es.access import controls

        return controls.end(self._session, reason)

    def proposal(self, entry: int | str) -> Proposal:
        """A proposal, with what approving it now would take off."""
        from ms4_es import approvals

        session = self._session
        with session.database.reading():
            return approvals.described(session, approvals.proposal_named(session, entry), session.log.head())

    def approve(self, entry: int | str, *, amount: Decimal | str | None = None, anyway: str | None = None) -> Verdict:
        """Records what another account proposed, judged afresh. With `amount`, only if it takes off just that."""
        from ms4_es import approvals

        return approvals.approve(self._session, entry, anyway=anyway, amount=amount)

    def reject(self, entry: int | str, *, reason: str) -> Verdict:
        """Rejects a proposal, or withdraws one's own."""
        from ms4_es import approvals

        return approvals.reject(self._session, entry, reason)

    # Verification and checkpoints

    def verify(
        self,
        *,
        checkpoint: str | None = None,
        key: str | Iterable[str] | None = None,
        checkpoint_files: Location | Iterable[Location] = (),
        witness_keys: str | Iterable[str] = (),
        timestamp_roots: Location | None = None,
    ) -> Verification:
        """Checks every entry and attachment, and that the ledger extends a checkpoint's text. Raises Damaged.

        `checkpoint_files` are more checkpoints, or folders of them, each with any timestamp beside it as FILE.tsr.
        `witness_keys` demands those witnesses' cosignatures, and `timestamp_roots` a timestamp under those roots.
        """
        from ms4_es.integrity import verify
        from ms4_es.integrity.witnesses.verifier_inputs import Brought

        return verify.verify(
            self._session, Brought.of(checkpoint, checkpoint_files, key, witness_keys, timestamp_roots)
        )

    def checkpoint(
        self,
        *,
        key_file: Location | None = None,
        out: Location | None = None,
        timestamp: str | None = None,
        witnesses: str | Iterable[str] = (),
        new_key: bool = False,
    ) -> Checkpoint:
        """Verifies the ledger and signs its root. A key file that does not exist is made.

        `timestamp` and `witnesses` are addresses to ask. If one fails, `out` still gets what the others gave, and an
        error is raised. It raises Damaged if the key has signed another history; `new_key` retires that key.
        """
        from ms4_es.integrity.take_checkpoint import Parties, take
        from ms4_es.integrity.witnesses.verifier_inputs import several

        key, path = (None if given is None else Path(given) for given in (key_file, out))
        taken = take(self._session, key, Parties(timestamp, several(witnesses)), path, new_key=new_key)
        taken.raise_failures()
        return taken.checkpoint

    def prove(self, *, entry: int | None = None, since: int | None = None, size: int | None = None) -> Proof:
        """That an `entry` is in the tree of the first `size` entries, or that it extends the first `since`."""
        from ms4_es.integrity import verify

        return verify.prove(self._session, entry=entry, since=since, size=size)

    # Audits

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
        period: str | None = None,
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
        return audit(self._session, as_of, known_at, town, late_after_days, brought, progress, period)

    def review_faults(
        self,
        faults: str | Iterable[str],
        *,
        reason: str,
        approved_by: str | None = None,
        as_of: AsOf = None,
        town: str | None = None,
        period: str | None = None,
        late_after_days: int = 30,
    ) -> FaultReview:
        """Marks audit faults as reviewed, by their ids. The last four options say which audit found them."""
        from ms4_es.audit.reviews import mark_reviewed

        found = self.audit(as_of=as_of, town=town, period=period, late_after_days=late_after_days)
        return mark_reviewed(self._session, found, [faults] if isinstance(faults, str) else faults, reason, approved_by)

    def sample(
        self,
        name: str,
        *,
        size: int,
        seed: int | str,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        by: str | None = None,
        **narrowing: Any,
    ) -> Report:
        """Rows of a report, the same for the same seed and `known_at`. It is narrowed as `report` is.

        With `known_at`, `as_of` defaults to the time at which that entry was recorded. With `by`, rows are drawn in
        proportion to the dollars in that column.
        """
        from ms4_es.audit.sampling import sample

        return sample(self._session, name, size, seed, as_of, known_at, by, **narrowing)

    def diff(self, earlier: KnownAt, later: KnownAt = None, *, as_of: AsOf = None) -> list[Restatement]:
        """What the entries between two points of knowledge restated. `as_of` defaults to the earlier point's time."""
        from ms4_es.audit.diff import restatements

        return restatements(self._session, earlier, later, as_of)

    # Copies, repair and erasure

    def export(self, path: Location, *, confidential: bool = True) -> Verification:
        """Writes the log as JSON Lines, its attachments to a companion file, and names to a third file."""
        from ms4_es.integrity import backup

        return backup.export(self._session, Path(path), confidential=confidential)

    def backup(self, path: Location) -> Verification:
        """Writes a verified copy as a new SQLite ledger. It is safe while others write."""
        from ms4_es.integrity import backup

        return backup.backup(self._session, Path(path))

    def doctor(self, *, settings: Location | None = None) -> Checkup:
        """What is not ready for the town to rely on this ledger, and what to do about it."""
        from ms4_es.operations.doctor import examine

        return examine(self._session, None if settings is None else Path(settings))

    @staticmethod
    def repair(location: Location) -> Repair:
        """Rebuilds all but the log, accounts and attachments, even of a ledger too damaged to open. Raises Damaged."""
        from ms4_es.integrity import repair

        return repair.repair(os.fspath(location))

    def purge(self, entry: int | str, *, reason: str, approved_by: str | None = None) -> Purge:
        """Destroys an entry's attachment or confidential value, at every `known_at`. It can't be undone."""
        from ms4_es.access.commit import transaction
        from ms4_es.integrity.purge import purge

        self.saved_work().move_in(self._location)
        with transaction(self._session) as tx:
            return purge(tx, entry, reason, approved_by)

    def correct_clock(self, entry: int, *, reason: str, approved_by: str | None = None) -> ClockCorrection:
        """Goes back to the true time. `entry` is the first that was recorded under a clock that was ahead."""
        from ms4_es.access.commit import transaction
        from ms4_es.integrity.clocks import correct_clock

        with transaction(self._session) as tx:
            return correct_clock(tx, entry, reason, approved_by)

    # For this package's own command line and web application

    def ask(self, question: Callable[Concatenate[LedgerSession, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Internal. Runs a query from one of this package's modules. It has no actor, so it can record nothing."""
        return question(self._session.acting_as(None), *args, **kwargs)

    def on_the_web(self, account: str | None) -> Self:
        """Internal. The same ledger, for an account that has signed in or, with None, for the server's operator."""
        ledger = copy(self)
        ledger._session = self._session.acting_as(Actor(account or self.operator, "web", signed_in=bool(account)))
        return ledger

    def accounts(self) -> Accounts:
        """Internal. The accounts, to be changed by this ledger's actor."""
        from ms4_es.access.accounts import Accounts

        return Accounts(self._session)

    def saved_work(self) -> SavedWork:
        """Internal. The web application's drafts, saved forms and pending uploads."""
        from ms4_es.integrity.saved_work import SavedWork

        return SavedWork(self._session)

    def start_controls_if_due(self) -> None:
        """Internal. Adopts the two-person rule if there are two supervisors, and it was never ended."""
        from ms4_es.access import controls

        controls.adopt_if_due(self._session)

    def now(self) -> datetime:
        """Internal. The time by this ledger's clock."""
        return self._session.clock()

    def is_forecast(self, as_of: When, town: str | None = None) -> bool:
        """Internal. Whether a time is still to come."""
        return self._session.is_forecast(as_of, town)

    @property
    def label(self) -> str:
        """Internal. Names the ledger in messages, and never holds a password."""
        return self._session.database.label


def _upgrade(database: Database) -> None:
    from ms4_es.integrity.upgrade import upgrade

    upgrade(database)


def _project(session: LedgerSession) -> None:
    from ms4_es.reports.projector import catch_up_after_write

    catch_up_after_write(session)


def _system_clock() -> datetime:
    return datetime.now(UTC)


def _operator(given: str | None) -> str:
    try:
        return named("operator", given or os.environ.get("MS4_OPERATOR") or getpass.getuser())
    except (KeyError, OSError):  # the account has no name
        return "unknown"
