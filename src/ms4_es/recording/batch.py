"""Turns submissions into numbered, checked entries: each case is loaded once, and decides once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from ms4_es.domain.case import Case, voided_already
from ms4_es.domain.case.resolution import lost_details
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry, Entry, stream_of
from ms4_es.domain.events import CitationIssued, CostsBilled, EntryVoided, FinePaid, Opening
from ms4_es.domain.zone import Instant, instant_of
from ms4_es.errors import Problem, Refused
from ms4_es.law import prior_offenses
from ms4_es.law.case_file import CaseFile
from ms4_es.law.findings import Finding
from ms4_es.recording.identity import sort_out
from ms4_es.recording.legality import new_findings, stopping
from ms4_es.recording.lookalikes import lookalikes, sort_out_corrected
from ms4_es.recording.outcome import CaseFinding, Recorded, Skipped
from ms4_es.recording.receipts import Cashiering
from ms4_es.recording.submissions.filings import build_all, read_filings
from ms4_es.recording.submissions.references import target_of
from ms4_es.recording.submissions.submission import Filing, Problems, Submission
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.blobs import Secret, seal
from ms4_es.workers import HANDFUL, Progress, chunks

# The fields in which other rows would fail only because a row of this type could not be read.
_KNOCK_ON = {CitationIssued: "number", CostsBilled: "number", FinePaid: "amount"}


class Batch:
    """Prepares entries inside the caller's transaction. `store` then appends them."""

    def __init__(
        self,
        session: LedgerSession,
        submissions: Iterable[Submission],
        *,
        importing: bool,
        progress: Progress | None = None,
        unread: Iterable[Problem] = (),
    ) -> None:
        self.session = session
        self.importing = importing
        self.progress = progress or (lambda *_: None)
        self.head = session.log.head()
        self.towns = session.towns(self.head)
        self.now = instant_of(session.clock())
        self.problems = Problems()
        self.secrets: list[Secret] = []
        self.files: dict[str, CaseFile] = {}  # each case as it would stand. An import keeps none
        self.findings: list[CaseFinding] = []
        self.stops: list[Finding] = []
        self.filings = read_filings(session, submissions, self.problems, self.progress)
        self.problems += [(-1, problem) for problem in unread]
        named = {filing.case for filing in self.filings if filing.case}
        self.stored = {case.id: case for case in session.log.cases(named, self.head)}
        build_all(session, self.filings, self.stored, self.towns, self.now, self.problems)
        sound = [filing for filing in self.filings if not filing.broken]
        self.new, self.duplicates = sort_out(session, sound, self.problems, derive=importing)
        sort_out_corrected(self.new, self.duplicates, self.stored)
        self.entries: list[AnyEntry] = []

    def prepare(self, *, anyway: str | None = None) -> None:
        """Raises Refused with every fault. Unlawful acts are left in `stops`."""
        lost = {filing.case for filing in self.filings if filing.broken and issubclass(filing.kind, Opening)} - {None}
        new = [d for d in self.new if d.case not in lost and not (isinstance(d.target, Filing) and d.target.broken)]
        self._number(new)
        self.book_versions = Cashiering(self.session, new, self.stored, self.towns, self.problems).settle()
        times = self._decide(new)
        for duplicate in self.duplicates:
            if duplicate.header and duplicate.case in self.stored:
                for name, message in lost_details(self.stored[duplicate.case].entries, duplicate.header):
                    self.problems.add(duplicate, name, message)
        if self.problems:
            raise Refused(problem for _, problem in sorted(self.problems, key=lambda item: item[0]))
        self._put_in_order(new, times)
        self._propose_offences(new)
        self.entries = self._entries(new)
        self._apply_the_law()
        if anyway and self.stops:
            self.entries = [replace(entry, override=anyway) for entry in self.entries]

    def store(self) -> None:
        self.progress("Storing", 0, 1)
        self.session.log.append(self.entries)
        self.session.blobs.keep_secrets(self.secrets)
        self.progress("Storing", 1, 1)

    def result(self, *, stored: bool) -> Recorded:
        numbers = {filing.id: filing.entry for filing in self.filings if filing.entry}
        return Recorded(
            recorded=len(self.entries),
            duplicates=len(self.duplicates),
            head=self.head + len(self.entries) * stored,
            entries=tuple(numbers[filing.id] for filing in self.filings),
            findings=tuple(self.findings),
            skipped=tuple(
                Skipped(
                    duplicate.where,
                    duplicate.case,
                    duplicate.kind.__name__,
                    duplicate.fields["amount"],
                    duplicate.id or "",
                )
                for duplicate in self.duplicates
                if "amount" in duplicate.fields
            ),
            lookalikes=tuple(lookalikes(self.new, self.duplicates, self.stored)) if self.importing else (),
        )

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
        for done, ((town_id, case), own) in enumerate(grouped.items(), 1):
            town, drafts = self.towns[town_id or ""], [filing.draft() for filing in own]
            if case is None:
                objections = [*voided_already(town.entries, drafts)]
            else:
                outcome = self.stored.get(case, Case()).decide(
                    drafts, town.id, town.zone, ask_about_sightings=not self.importing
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

        def place(each: Filing) -> tuple[object, ...]:
            if each.entry in times:
                return False, times[each.entry], each.kind.stage, each.case, each.order
            at = self.towns[each.town or ""].zone.span(each.fact.at)[0]
            return each.kind is EntryVoided, at, 0, each.case or "", each.order

        new.sort(key=place)
        self._number(new)

    def _propose_offences(self, new: list[Filing]) -> None:
        tiered = {name for name, town in self.towns.items() if any(adoption.pack.tiered for adoption in town.adoptions)}
        wanting = {
            d.entry: d for d in new if d.town in tiered and d.kind is CitationIssued and "offence" not in d.fields
        }
        if not wanting:
            return
        log, towns = self.session.log, {other.town for other in wanting.values()}
        cases = {entry.case or "" for entry in log.of_type("CitationIssued", self.head) if entry.town in towns}
        current = {case.id: case for case in log.cases(cases, self.head)} | self.cases(
            self._entries(new, sealing=False)
        )
        history = prior_offenses.History()
        for case in current.values():
            if case.town in towns:
                history.add(case, self.towns[case.town], case.acts(self.towns[case.town].zone))
        for cited in history.citations:
            if (filing := wanting.get(cited.act.entry)) and cited.town.pack_at(cited.act.at).tiered:
                draft, priors = filing.draft(), filing.fields.get("prior_citations")
                if priors is None:
                    draft = draft.filled(prior_citations=(priors := history.priors(cited)))
                filing.settle(draft.filled(offence=len(priors) + 1))

    def _entries(self, new: list[Filing], *, sealing: bool = True) -> list[AnyEntry]:
        session, entries = self.session, []
        versions = Counter({stream_of(None, case.id): len(case.entries) for case in self.stored.values()})
        versions.update({stream_of(town.id, None): len(town.entries) for town in self.towns.values()})
        versions.update(self.book_versions)
        transaction, recorded_at = (self.head + 1, self.head + len(new)), session.next_recorded_at()
        towns: dict[str | None, str] = {case.id: case.town for case in self.stored.values()}
        channel = "import" if self.importing else session.channel
        for filing in new:
            fact, stream = filing.fact, filing.stream or stream_of(filing.town, filing.case)
            if sealing and CONFIDENTIAL_FIELD in filing.fields:
                self.secrets.append(seal(filing.fields[CONFIDENTIAL_FIELD]))
                fact = replace(fact, **{CONFIDENTIAL_FIELD: self.secrets[-1].commitment})
            versions[stream] += 1
            entries.append(
                Entry(
                    entry=filing.entry,
                    transaction=transaction,
                    version=versions[stream],
                    recorded_at=recorded_at,
                    town=filing.town,
                    case=filing.case,
                    id=filing.id or "",
                    operator=session.operator,
                    channel=channel,
                    fact=fact,
                    replaces=filing.replaces,
                    override=None,
                    estimated=filing.estimated,
                    resolved=filing.resolved,
                    stream=filing.stream,
                    moved_from=left if (left := towns.pop(filing.case, filing.town)) != filing.town else None,
                )
            )
        return entries

    def cases(self, entries: Sequence[AnyEntry]) -> dict[str, Case]:
        """The cases that some new entries belong to, as they would then stand."""
        grouped: defaultdict[str | None, list[AnyEntry]] = defaultdict(list)
        for entry in entries:
            grouped[entry.case].append(entry)
        return {name: self.stored.get(name, Case()).evolve(own) for name, own in grouped.items() if name}

    def _apply_the_law(self) -> None:
        """Nothing that it finds stops an import. No worker is forked for it, since one would copy the whole batch."""
        cases = self.cases(self.entries)
        if self.importing:
            for done, some in enumerate(groups := chunks([*cases], HANDFUL), 1):
                self.findings += self._review([cases[name] for name in some])
                self.progress("Applying the law", done, len(groups))
            return
        for name, case in cases.items():
            self.files[name] = file = CaseFile(case, self.towns[case.town])
            found = new_findings(file, self.stored.get(name), self.now)
            self.findings += [CaseFinding(name, finding) for finding in found.values()]
            self.stops += stopping(found, file, self.head, strict=self.session.strict)

    def _review(self, cases: Sequence[Case]) -> list[CaseFinding]:
        files = [CaseFile(case, self.towns[case.town]) for case in cases]
        found = [(file.case.id, new_findings(file, self.stored.get(file.case.id), self.now)) for file in files]
        return [CaseFinding(name, finding) for name, own in found for finding in own.values()]
