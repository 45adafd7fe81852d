"""Turns parsed facts into numbered entries. Each case is loaded once, and decides once what can have happened."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ms4_es.access.commit import Transaction
from ms4_es.access.policy import NOT_YET_APPROVED
from ms4_es.access.proposals import Waiting
from ms4_es.access.roles import OFFICER, login_of
from ms4_es.domain.case import Case, voided_already
from ms4_es.domain.case.resolution import lost_details
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.dates import read_when
from ms4_es.domain.entry import AnyEntry, Entry, stream_of
from ms4_es.domain.events import (
    CaseAssigned,
    CitationIssued,
    CostsBilled,
    DecisionEntered,
    EntryVoided,
    FinePaid,
    Opening,
)
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import Instant, instant_of
from ms4_es.errors import Refused
from ms4_es.law import prior_offenses
from ms4_es.law.findings import Finding
from ms4_es.recording.numbering import Numbering
from ms4_es.recording.outcome import LIKELY_REPEAT, CaseFinding, Lookalike
from ms4_es.recording.parse import Filing, Problems
from ms4_es.recording.receipts import Cashiering, respell_receipts
from ms4_es.recording.references import link, target_of
from ms4_es.recording.retries import first_attempt, split_retries
from ms4_es.recording.towns import build_events
from ms4_es.store.side_tables.accounts import AccountTables
from ms4_es.store.side_tables.blobs import Secret, seal
from ms4_es.workers import Progress

# The fields in which other rows would fail only because a row of this type could not be read.
_KNOCK_ON = {CitationIssued: "number", CostsBilled: "number", FinePaid: "amount"}


class Change:
    """What some facts would add to the ledger. Making one raises Refused, with every fault, if they are impossible."""

    def __init__(
        self,
        tx: Transaction,
        filings: list[Filing],
        problems: Problems,
        waiting: Sequence[Waiting],
        *,
        is_import: bool,
        progress: Progress,
    ) -> None:
        self.tx, self.session, self.filings, self.problems = tx, tx.session, filings, problems
        self.is_import, self.progress = is_import, progress
        self.head = self.session.log.head()
        self.towns = self.session.towns(self.head)
        self.secrets: list[Secret] = []
        self.findings: list[CaseFinding] = []
        self.lookalikes: list[Lookalike] = []
        self.stops: list[Finding] = []  # what needs a reason before it is recorded

        by_id = {filing.id: filing for filing in reversed(filings) if filing.id}
        for filing in filings:
            if "entry" in filing.fields:
                link(filing, by_id, self.session.log, problems)
        self._fill_in(waiting)
        self.numbering = Numbering(self.session)
        self.numbering.give(filings, self.towns)
        names = {filing.case for filing in filings if filing.case}
        self.stored = {case.id: case for case in self.session.log.cases(names, self.head)}
        self.now = instant_of(self.session.clock())  # after "now" is read, so that it is never in the future
        build_events(self.session, filings, self.stored, self.towns, self.now, problems)
        sound = [filing for filing in filings if not filing.broken]
        new, self.retries = split_retries(self.session, sound, self.stored, problems, derive_ids=is_import)
        self.submitted = self._without_dependents(new)
        self.numbering.mark_drafted(self.submitted)
        self.new = [*self.submitted]  # with the payments and voids that receipts cause
        self._number(self.new)
        respell_receipts(self.session, self.new)
        self._book_versions = Cashiering(self.session, self.new, self.stored, self.towns, problems).settle()
        times = self._decide(self.new)
        self._check_retried_details()
        if problems:
            raise Refused(problem for _, problem in sorted(problems, key=lambda item: item[0]))
        self._put_in_order(self.new, times)
        self._name_the_approver()
        self._propose_offenses(self.new)
        self.entries = self._entries(self.new)

    def cases(self) -> dict[str, Case]:
        """The cases that it changes, as they would then stand."""
        return self._with(self.entries)

    def give_reason(self, anyway: str | None) -> None:
        """Stores the reason with what was stopped. In an import, that is only the rows that are likely repeats."""
        if not (anyway and self.stops):
            return
        whole = not self.is_import or any(stop.code != LIKELY_REPEAT for stop in self.stops)
        repeats = {lookalike.entry for lookalike in self.lookalikes}
        self.entries = [
            replace(entry, override=anyway) if whole or entry.entry in repeats else entry for entry in self.entries
        ]

    def _fill_in(self, waiting: Sequence[Waiting]) -> None:
        """Settles what "now" means, and holds the place of an approver who is yet to approve."""
        writer = self.tx.writer
        for filing in self.filings:
            if word := filing.relative_time:
                first = first_attempt(self.session, waiting, filing.id)
                filing.fields["at"] = read_when(first) if first else self.session.when(word, "at")
            if writer.role == OFFICER and filing.kind is DecisionEntered:
                filing.fields.setdefault("by", writer.name)
            if filing.kind is CaseAssigned and "to" in filing.fields and not self.is_import:
                self._find_assignee(filing)
            spec = fields_of(filing.kind).get("approved_by")
            if spec and spec.required and "approved_by" not in filing.fields:
                if writer.needs_approvals or writer.approval:
                    filing.fields["approved_by"] = NOT_YET_APPROVED
                else:
                    self.problems.add(filing, "approved_by", "it is missing; name the second person who approved it")

    def _find_assignee(self, filing: Filing) -> None:
        """Where there are accounts, a case goes only to one of them, under its own spelling."""
        names, typed = {row.login: row.name for row in AccountTables(self.session.database).all()}, filing.fields["to"]
        filing.fields["to"] = names.get(login_of(typed), typed)
        if names and login_of(typed) not in names:
            self.problems.add(filing, "to", f"there is no account {quoted(typed)}; {suggestion(typed, names.values())}")

    def _name_the_approver(self) -> None:
        """The account that approves a proposal replaces any typed name, except in a case's imported history."""
        for filing in self.new:
            typed = getattr(filing.fact, "approved_by", "")
            history = self.is_import and filing.case is not None and filing.case not in self.stored
            if typed == NOT_YET_APPROVED or (self.tx.writer.approval and typed != "" and not history):
                filing.built = replace(filing.fact, approved_by=self.tx.approver(None))

    def _without_dependents(self, new: list[Filing]) -> list[Filing]:
        """Leaves out the rows that could only fail because a row that they depend on is faulty."""
        lost = {filing.case for filing in self.filings if filing.broken and issubclass(filing.kind, Opening)} - {None}
        return [
            filing
            for filing in new
            if filing.case not in lost and not (isinstance(filing.target, Filing) and filing.target.broken)
        ]

    def _check_retried_details(self) -> None:
        for filing in self.retries:
            if filing.header and filing.case in self.stored:
                for name, message in lost_details(self.stored[filing.case].entries, filing.header):
                    self.problems.add(filing, name, message)

    def _number(self, new: list[Filing]) -> None:
        for number, filing in enumerate(new, self.head + 1):
            filing.entry = number
        for filing in new:
            if filing.target:
                filing.built = replace(filing.fact, entry=target_of(filing))

    def _decide(self, new: list[Filing]) -> dict[int, Instant]:
        """Puts each case's drafts to it, and returns where each falls in time."""
        unread = {(filing.case, _KNOCK_ON.get(filing.kind)) for filing in self.filings if filing.broken}
        grouped: defaultdict[tuple[str | None, str | None], list[Filing]] = defaultdict(list)
        for filing in new:
            grouped[filing.town, filing.case].append(filing)
        times: dict[int, Instant] = {}
        for done, ((town_id, case), filings) in enumerate(grouped.items(), 1):
            town, drafts = self.towns[town_id or ""], [filing.draft() for filing in filings]
            if case is None:
                objections = [*voided_already(town.entries, drafts)]
            else:
                outcome = self.stored.get(case, Case()).decide(
                    drafts, town.id, town.zone, ask_about_sightings=not self.is_import
                )
                objections = [objection for objection in outcome.objections if (case, objection.field) not in unread]
                times |= outcome.times
                for number, draft in outcome.drafts.items():
                    new[number - self.head - 1].settle(draft)
            for number, field, message in objections:
                self.problems.add(new[number - self.head - 1], field, message)
            self.progress("Ordering", done, len(grouped))
        return times

    def _put_in_order(self, new: list[Filing], times: Mapping[int, Instant]) -> None:
        """Numbers them in the order in which they happened, whatever the order of the rows. Voids come last."""

        def place(filing: Filing) -> tuple[object, ...]:
            if filing.entry in times:
                return False, times[filing.entry], filing.kind.stage, filing.case, filing.order
            at = self.towns[filing.town or ""].zone.span(filing.fact.at)[0]
            return filing.kind is EntryVoided, at, 0, filing.case or "", filing.order

        new.sort(key=place)
        self._number(new)

    def _propose_offenses(self, new: list[Filing]) -> None:
        looking = {
            name for name, town in self.towns.items() if any(adoption.pack.looks_back for adoption in town.adoptions)
        }
        wanting = {filing.entry: filing for filing in new if filing.town in looking and filing.kind is CitationIssued}
        if not wanting:
            return
        log, towns = self.session.log, {other.town for other in wanting.values()}
        types = prior_offenses.types_to_read(self.towns[name or ""] for name in towns)
        cases = {entry.case or "" for name in types for entry in log.of_type(name, self.head) if entry.town in towns}
        current = {case.id: case for case in log.cases(cases, self.head)} | self._with(
            self._entries(new, sealing=False)
        )
        history = prior_offenses.History()
        for case in current.values():
            if case.town in towns:
                history.add(case, self.towns[case.town], case.acts(self.towns[case.town].zone))
        for cited in history.citations:
            if filing := wanting.get(cited.act.entry):
                filing.settle(filing.draft().filled(**history.proposed(cited, filing.fields)))

    def _entries(self, new: list[Filing], *, sealing: bool = True) -> list[AnyEntry]:
        versions = Counter({stream_of(None, case.id): case.version for case in self.stored.values()})
        versions.update({stream_of(town.id, None): len(town.entries) for town in self.towns.values()})
        versions.update(self._book_versions)
        transaction, recorded_at = (self.head + 1, self.head + len(new)), self.session.next_recorded_at()
        towns: dict[str | None, str] = {case.id: case.town for case in self.stored.values()}
        channel = "import" if self.is_import else self.tx.channel
        operator, authority, entries = self.tx.writer.name, self.tx.writer.authority, list[AnyEntry]()
        for filing in new:
            fact, stream = filing.fact, filing.stream or stream_of(filing.town, filing.case)
            if sealing and CONFIDENTIAL_FIELD in filing.fields:
                self.secrets.append(seal(filing.fields[CONFIDENTIAL_FIELD]))
                fact = replace(fact, **{CONFIDENTIAL_FIELD: self.secrets[-1].commitment})
            versions[stream] += 1
            former_town = towns.pop(filing.case, filing.town)
            entries.append(
                Entry(
                    entry=filing.entry,
                    transaction=transaction,
                    version=versions[stream],
                    recorded_at=recorded_at,
                    town=filing.town,
                    case=filing.case,
                    id=filing.id or "",
                    operator=operator,
                    channel=channel,
                    fact=fact,
                    replaces=filing.replaces,
                    estimated=filing.estimated,
                    resolved=filing.resolved,
                    stream=filing.stream,
                    authority=authority,
                    moved_from=former_town if former_town != filing.town else None,
                    part_of=filing.part_of,
                )
            )
        return entries

    def _with(self, entries: Sequence[AnyEntry]) -> dict[str, Case]:
        grouped: defaultdict[str | None, list[AnyEntry]] = defaultdict(list)
        for entry in entries:
            grouped[entry.case].append(entry)
        return {name: self.stored.get(name, Case()).evolve(added) for name, added in grouped.items() if name}
