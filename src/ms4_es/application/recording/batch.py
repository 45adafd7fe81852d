"""Turns submissions into numbered, checked entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ms4_es.application.recording import repeats
from ms4_es.application.recording.drafting import build_all, read_drafts
from ms4_es.application.recording.guards import check_possible, new_findings, stopping
from ms4_es.application.recording.identity import sort_out
from ms4_es.application.recording.outcome import CaseFinding, Progress, Recorded, Skipped
from ms4_es.application.recording.references import target_of
from ms4_es.application.recording.resolution import CaseBatch, check_repeated_details
from ms4_es.application.recording.submission import Draft, Problems, Submission
from ms4_es.application.session import LedgerSession
from ms4_es.domain.case import Case, voids_in
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry, Entry, stream_of
from ms4_es.domain.events import CitationIssued, CostsBilled, EntryVoided, FinePaid, Opening
from ms4_es.domain.zone import instant_of
from ms4_es.errors import Problem, Refused
from ms4_es.law.assess import Docket
from ms4_es.law.statement.model import Finding
from ms4_es.store.vault import Secret, seal

# The fields in which other rows would fail only because a row of this type could not be read.
_KNOCK_ON = {CitationIssued: "number", CostsBilled: "number", FinePaid: "amount"}


class Batch:
    """Prepares entries inside the caller's transaction. `store` then appends them."""

    def __init__(
        self,
        session: LedgerSession,
        submissions: Sequence[Submission],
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
        self.problems = Problems((-1, problem) for problem in unread)
        self.secrets: list[Secret] = []
        self.dockets: dict[str, Docket] = {}
        self.findings: list[CaseFinding] = []
        self.stops: list[Finding] = []
        self.drafts = read_drafts(session, submissions, self.problems, self.progress)
        self.stored = {case.id: case for case in session.log.cases({d.case for d in self.drafts if d.case}, self.head)}
        build_all(session, self.drafts, self.stored, self.towns, self.now, self.problems)
        sound = [draft for draft in self.drafts if not draft.broken]
        self.new, self.duplicates = sort_out(session, sound, self.problems, derive=importing)
        self.entries: list[AnyEntry] = []

    def prepare(self, *, anyway: str | None = None) -> None:
        """Raises Refused with every fault. Unlawful acts are left in `stops`."""
        unread = {(d.case, _KNOCK_ON.get(d.kind)) for d in self.drafts if d.broken}
        lost = {draft.case for draft in self.drafts if draft.broken and issubclass(draft.kind, Opening)} - {None}
        new = [d for d in self.new if d.case not in lost and not (isinstance(d.target, Draft) and d.target.broken)]
        batches = self._number(new)
        self._check_voids(new)
        for draft in self.duplicates:
            if draft.header and draft.case in self.stored:
                check_repeated_details(draft, self.stored[draft.case], self.problems)
        for done, batch in enumerate(batches.values()):
            batch.resolve(ask_about_sightings=not self.importing)
            self.progress("Ordering", done + 1, len(batches))
        self._propose_offences(batches)
        self.entries = self._entries(new)
        self._check_cases(batches, unread)
        if self.problems:
            raise Refused(problem for _, problem in sorted(self.problems, key=lambda item: item[0]))
        if anyway and self.stops:
            self.entries = [replace(each, override=anyway) for each in self.entries]

    def store(self) -> None:
        self.progress("Storing", 0, 1)
        self.session.log.append(self.entries)
        self.session.vault.keep_secrets(self.secrets)
        self.progress("Storing", 1, 1)

    def result(self, *, stored: bool) -> Recorded:
        numbers = {draft.id: draft.entry for draft in self.drafts if draft.entry}
        return Recorded(
            recorded=len(self.entries),
            duplicates=len(self.duplicates),
            head=self.head + len(self.entries) * stored,
            entries=tuple(numbers[draft.id] for draft in self.drafts),
            findings=tuple(self.findings),
            skipped=tuple(
                Skipped(draft.source.where, draft.case, draft.kind.__name__, draft.fields["amount"], draft.id or "")
                for draft in self.duplicates
                if "amount" in draft.fields
            ),
        )

    def _number(self, new: list[Draft]) -> dict[str, CaseBatch]:
        """Numbers the drafts in the order in which they happened, whatever the order of the rows. Voids come last."""
        grouped: defaultdict[str, list[Draft]] = defaultdict(list)
        for provisional, draft in enumerate(new, self.head + 1):
            draft.entry = provisional
            if draft.case:
                grouped[draft.case].append(draft)
        batches = {
            case: CaseBatch(self.stored.get(case), self.towns[own[0].town or ""], own, self.problems)
            for case, own in grouped.items()
        }
        times = {draft: (act.at, act.stage) for batch in batches.values() for act, draft in batch.placed if draft}

        def position(draft: Draft) -> tuple[object, ...]:
            when = times.get(draft) or (self.towns[draft.town or ""].zone.span(draft.fact.at)[0], 0)
            return draft.kind is EntryVoided, *when, draft.case or "", draft.order

        new.sort(key=position)
        for number, draft in enumerate(new, self.head + 1):
            draft.entry = number
        for draft in new:
            if draft.target:
                draft.built = draft.fact.model_copy(update={"entry": target_of(draft)})
        return batches

    def _check_voids(self, new: list[Draft]) -> None:
        voided: set[int] = set()
        for draft in new:
            if draft.kind is EntryVoided:
                owner = self.stored.get(draft.case) if draft.case else self.towns[draft.town or ""]
                if target_of(draft) in voided or (owner and target_of(draft) in voids_in(owner.entries)):
                    successors = [e.entry for e in (owner.entries if owner else ()) if e.replaces == target_of(draft)]
                    mend = f"; entry {successors[0]} took its place" if successors else ""
                    self.problems.add(draft, "entry", f"entry {target_of(draft)} is already voided{mend}")
                voided.add(target_of(draft))

    def _propose_offences(self, batches: dict[str, CaseBatch]) -> None:
        wanting = {
            draft.entry: draft
            for batch in batches.values()
            for act, draft in batch.placed
            if draft
            and draft.kind is CitationIssued
            and "offence" not in draft.fields
            and batch.town.pack_at(act.at).tiered
        }
        if not wanting:
            return
        log, towns = self.session.log, {draft.town for draft in wanting.values()}
        cases = {each.case or "" for each in log.of_type("CitationIssued", self.head) if each.town in towns}
        current = {case.id: case for case in log.cases(cases, self.head)}
        current |= self._cases(self._entries([d for batch in batches.values() for d in batch.drafts], sealing=False))
        history = repeats.History()
        for case in current.values():
            if case.town in towns:
                history.add(case, self.towns[case.town], case.acts(self.towns[case.town].zone))
        for cited in history.citations:
            if draft := wanting.get(cited.act.entry):
                if "prior_citations" not in draft.fields:
                    draft.fill(prior_citations=history.priors(cited))
                draft.fill(offence=len(draft.fact.__dict__["prior_citations"]) + 1)

    def _entries(self, new: list[Draft], *, sealing: bool = True) -> list[AnyEntry]:
        session, entries = self.session, []
        versions = Counter({stream_of(None, case.id): len(case.entries) for case in self.stored.values()})
        versions.update({stream_of(town.id, None): len(town.entries) for town in self.towns.values()})
        transaction, recorded_at = (self.head + 1, self.head + len(new)), session.next_recorded_at()
        channel = "import" if self.importing else session.channel
        for draft in sorted(new, key=lambda draft: draft.entry):
            fact, stream = draft.fact, stream_of(draft.town, draft.case)
            if sealing and CONFIDENTIAL_FIELD in draft.fields:
                self.secrets.append(seal(draft.fields[CONFIDENTIAL_FIELD]))
                fact = fact.model_copy(update={CONFIDENTIAL_FIELD: self.secrets[-1].commitment})
            versions[stream] += 1
            entries.append(
                Entry(
                    *(draft.entry, transaction, versions[stream], recorded_at, draft.town, draft.case, draft.id or ""),
                    *(session.operator, channel, fact, draft.source.replaces, None, draft.source.estimated),
                    resolved=tuple(draft.resolved),
                )
            )
        return entries

    def _cases(self, entries: list[AnyEntry]) -> dict[str, Case]:
        grouped: dict[str, list[AnyEntry]] = {}
        for entry in entries:
            if entry.case:
                if entry.case not in grouped:
                    grouped[entry.case] = [*self.stored[entry.case].entries] if entry.case in self.stored else []
                grouped[entry.case].append(entry)
        return {case: Case(own) for case, own in grouped.items()}

    def _check_cases(self, batches: dict[str, CaseBatch], unread: set[tuple[str | None, str | None]]) -> None:
        for done, (name, case) in enumerate(self._cases(self.entries).items()):
            docket, before = Docket(case, self.towns[case.town]), self.stored.get(name)
            drafts, faults = {draft.entry: draft for draft in batches[name].drafts}, Problems()
            check_possible(docket, before, drafts, faults)
            self.problems += [item for item in faults if (name, item[1].field) not in unread]
            if not self.problems:
                found = new_findings(docket, before, self.now)
                self.findings += [CaseFinding(name, finding) for finding in found]
                if not self.importing:
                    self.dockets[name] = docket
                    self.stops += stopping(found, docket, drafts)
            self.progress("Applying the law", done + 1, len(batches))
