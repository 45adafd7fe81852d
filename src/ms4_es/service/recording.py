"""Records a batch of facts, all or nothing. Everything is checked under the write lock."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ms4_es.domain.case import Case, voids_in
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry, Entry, stream_of
from ms4_es.domain.events import CitationIssued, CostsBilled, EntryVoided, FinePaid, OfficeClosed, Opening
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import instant_of
from ms4_es.errors import Problem, Refused
from ms4_es.law.assess import Docket
from ms4_es.law.statement import Answer, Finding
from ms4_es.service import repeats
from ms4_es.service.books import Books
from ms4_es.service.guards import Unlawful, check_possible, new_findings, stopping
from ms4_es.service.identity import sort_out
from ms4_es.service.references import link, target_of
from ms4_es.service.resolution import CaseBatch
from ms4_es.service.submission import Draft, Problems, Submission, build, read_draft
from ms4_es.service.workers import sparing_the_collector
from ms4_es.store.vault import Secret, seal

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and how much there is
# The fields in which other rows would fail only because a row of this type could not be read.
_KNOCK_ON = {CitationIssued: "number", CostsBilled: "number", FinePaid: "amount"}


@dataclass(frozen=True, slots=True)
class CaseFinding:
    case: str
    finding: Finding


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row with money in it that was already in the ledger. To record it a second time, give it a new `id`."""

    where: str
    case: str | None
    type: str
    amount: str
    id: str


@dataclass(frozen=True, slots=True)
class Recorded(Answer):
    recorded: int
    duplicates: int
    head: int  # the ledger's last entry number
    entries: tuple[int, ...]  # each fact's entry number, in the order given; a duplicate has its original's
    findings: tuple[CaseFinding, ...]  # what the new facts brought to light
    skipped: tuple[Skipped, ...]


class Batch:
    """Prepares entries inside the caller's transaction. `store` then appends them."""

    def __init__(
        self,
        books: Books,
        submissions: Sequence[Submission],
        *,
        importing: bool,
        progress: Progress | None = None,
        unread: Iterable[Problem] = (),
    ) -> None:
        self.books = books
        self.importing = importing
        self.progress = progress or (lambda *_: None)
        self.head = books.log.head()
        self.towns = books.towns(self.head)
        self.now = instant_of(books.clock())
        self.problems = Problems((-1, problem) for problem in unread)
        self.secrets: list[Secret] = []
        self.dockets: dict[str, Docket] = {}
        self.findings: list[CaseFinding] = []
        self.stops: list[Finding] = []
        self.drafts = self._read(submissions)
        self.stored = {case.id: case for case in books.log.cases({d.case for d in self.drafts if d.case}, self.head)}
        self._build()
        sound = [draft for draft in self.drafts if not draft.broken]
        self.new, self.duplicates = sort_out(books, sound, self.problems, derive=importing)
        self.entries: list[AnyEntry] = []

    def prepare(self, *, anyway: str | None = None) -> None:
        """Raises Refused with every fault. Unlawful acts are left in `stops`."""
        unread = {(d.case, _KNOCK_ON.get(d.kind)) for d in self.drafts if d.broken}
        lost = {draft.case for draft in self.drafts if draft.broken and issubclass(draft.kind, Opening)}
        new = [
            d for d in self.new if d.case not in lost - {None} and not (isinstance(d.target, Draft) and d.target.broken)
        ]
        batches = self._number(new)
        self._check_voids(new)
        for done, batch in enumerate(batches.values()):
            batch.resolve(ask_about_sightings=not (self.importing or anyway))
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
        self.books.log.append(self.entries)
        self.books.vault.keep_secrets(self.secrets)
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

    def _read(self, submissions: Sequence[Submission]) -> list[Draft]:
        drafts = []
        for order, source in enumerate(submissions):
            if draft := read_draft(source, order, self.problems):
                drafts.append(draft)
            self.progress("Checking", order + 1, len(submissions))
        named = {draft.id: draft for draft in reversed(drafts) if draft.id}
        for draft in drafts:
            if "entry" in draft.fields:
                link(draft, named, self.books.log, self.problems)
        return drafts

    def _build(self) -> None:
        """Finds each draft's town. A new case takes it from whichever of its rows names one."""
        named = {case.id: case.town for case in self.stored.values()}
        opened = {draft.case for draft in self.drafts if issubclass(draft.kind, Opening)} | named.keys()
        for draft in self.drafts:
            if draft.case and "town" in draft.header and draft.header["town"] in self.towns:
                named.setdefault(draft.case, draft.header["town"])
        unknown = set()
        for draft in self.drafts:
            given = draft.fields.get("town") if draft.kind is OfficeClosed else draft.header.get("town")
            draft.town = named.get(draft.case) if draft.case else draft.town or given
            if given and given not in self.towns:
                self.problems.add(draft, "town", f"there is no town {quoted(given)}; {suggestion(given, self.towns)}")
                unknown.add(draft.case)
            if draft.case and draft.case not in opened:
                hint = "" if self.importing else f" Or {self.books.case_hint(draft.case)}"
                first = "A case starts with a complaint, a discharge, a violation or a spill."
                self.problems.add(draft, "case", f"there is no case {quoted(draft.case)}. {first}{hint}")
            elif draft.town in self.towns:
                build(draft, self.towns[draft.town], self.now, self.problems)
            elif draft.case and issubclass(draft.kind, Opening) and draft.case not in unknown:
                self.problems.add(draft, "town", f"a case's first fact needs it; {suggestion('', self.towns)}")
                unknown.add(draft.case)
            else:
                draft.broken = True  # its town's fault is reported on another row or field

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
                    self.problems.add(draft, "entry", f"entry {target_of(draft)} is already voided")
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
        log, towns = self.books.log, {draft.town for draft in wanting.values()}
        cases = {each.case or "" for each in log.of_type("CitationIssued", self.head) if each.town in towns}
        current = {case.id: case for case in log.cases(cases, self.head)}
        current |= self._cases(self._entries([d for batch in batches.values() for d in batch.drafts], sealing=False))
        for name in towns:
            town = self.towns[name or ""]
            cited = [
                each
                for case in current.values()
                if case.town == name
                for each in repeats.citations_of(case.id, case.acts(town.zone), case.opening_parties())
            ]
            for each in cited:
                if draft := wanting.get(each.act.entry):
                    if "prior_citations" not in draft.fields:
                        draft.fill(prior_citations=repeats.priors(town, each, cited))
                    draft.fill(offence=len(draft.fact.__dict__["prior_citations"]) + 1)

    def _entries(self, new: list[Draft], *, sealing: bool = True) -> list[AnyEntry]:
        books, entries = self.books, []
        versions = Counter({stream_of(None, case.id): len(case.entries) for case in self.stored.values()})
        versions.update({stream_of(town.id, None): len(town.entries) for town in self.towns.values()})
        transaction, recorded_at = (self.head + 1, self.head + len(new)), books.next_recorded_at()
        channel = "import" if self.importing else books.channel
        for draft in sorted(new, key=lambda draft: draft.entry):
            fact, stream = draft.fact, stream_of(draft.town, draft.case)
            if sealing and CONFIDENTIAL_FIELD in draft.fields:
                self.secrets.append(seal(draft.fields[CONFIDENTIAL_FIELD]))
                fact = fact.model_copy(update={CONFIDENTIAL_FIELD: self.secrets[-1].commitment})
            versions[stream] += 1
            entries.append(
                Entry(
                    *(draft.entry, transaction, versions[stream], recorded_at, draft.town, draft.case, draft.id or ""),
                    *(books.operator, channel, fact, draft.source.replaces, None, draft.source.estimated),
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


def record(
    books: Books,
    submissions: Sequence[Submission],
    *,
    importing: bool = False,
    anyway: str | None = None,
    dry_run: bool = False,
    files: Iterable[bytes] = (),
    progress: Progress | None = None,
    unread: Iterable[Problem] = (),
) -> Recorded:
    """An import records unlawful acts and reports them. Otherwise they stop the batch, unless `anyway` says why not.

    `unread` holds the faults of rows that never became submissions, so that a file's faults are all reported at once.
    """
    with sparing_the_collector(), books.database.reading() if dry_run else books.database.writing():
        batch = Batch(books, submissions, importing=importing, progress=progress, unread=unread)
        batch.prepare(anyway=anyway)
        if batch.stops and not anyway:
            raise Unlawful(batch.stops)
        if not dry_run:
            batch.store()
            for content in files:
                books.vault.keep_file(content)
        return batch.result(stored=not dry_run)
