"""All that one party may see of a case. It is worked out from redacted entries, as a notice is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime

from ms4_es.documents.notices.draft import Letter, day_of, file_name, parties_served
from ms4_es.documents.notices.drafting import NOTICES, draft
from ms4_es.documents.notices.papers import contesting, hearing_demand
from ms4_es.documents.notices.stamps import stamp_in
from ms4_es.documents.notices.stating import letter_as_of
from ms4_es.documents.notices.wording import standing_citations
from ms4_es.documents.rendering.content import Document, Paragraph
from ms4_es.domain import events as e
from ms4_es.domain.case.parties import members
from ms4_es.domain.catalog import EVENT_TYPES, title_of
from ms4_es.errors import LedgerError, NotFound, Problem, Refused
from ms4_es.law.ordinance.pack import Letterhead
from ms4_es.law.statement.model import Deadline, Statement, TimelineEntry, Violation
from ms4_es.privacy.links import NO_PAGE, Holder
from ms4_es.privacy.redactor import Redactor, Verdict
from ms4_es.recording.addressees import mark_for
from ms4_es.reports.office import letterhead
from ms4_es.reports.submissions import PublicSubmission, described
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.public import Kind, SubmissionTable

YEARS_AHEAD = 10
_LARGEST_NOTICE = 5 * 2**20
_HEARING_STEPS = ("HearingScheduled", "HearingContinued")


class NotOnline(NotFound):
    """The paper is this party's own, but the ledger's copy is withheld, or waits for staff to release it."""


@dataclass(frozen=True, slots=True)
class ServedPaper:
    title: str
    at: date | datetime
    file: int | None = None  # the entry of the ledger's own PDF, or of the decision that it writes out
    letter: int = 0  # which of that PDF's letters is this party's
    letters: int = 1


@dataclass(frozen=True, slots=True)
class PartyPage:
    holder: Holder
    letter: Letter
    sent: dict[str, PublicSubmission]  # by the secret of each receipt, newest first

    @property
    def statement(self) -> Statement:
        return self.letter.statement

    @property
    def released(self) -> date | datetime | None:
        return next(party.released for party in self.statement.parties if party.id == self.holder.party)

    @property
    def uncorrected(self) -> list[Violation]:
        """A party whose tie to the premises has ended is told nothing more about them."""
        if self.released or self.statement.status == "closed":
            return []
        return [violation for violation in self.statement.violations if violation.status == "open"]

    @property
    def deadlines(self) -> list[Deadline]:
        """The party's own, soonest first."""
        own = [
            deadline
            for deadline in self.statement.deadlines
            if deadline.owed_by == "respondent" and deadline.status != "moot"
            if self.holder.party in members(deadline.party or self.holder.party)
        ]
        return sorted(own, key=lambda deadline: day_of(deadline.due or date.max))

    @property
    def hearing(self) -> TimelineEntry | None:
        """The entry that set the next hearing, while the appeal is undecided."""
        steps = [entry for entry in self.statement.timeline if entry.type in _HEARING_STEPS and not entry.voided]
        if not steps or not (self.statement.standing.contested or self.statement.status == "contested"):
            return None
        return steps[-1] if self.letter.zone.span(steps[-1].fields["hearing_at"])[1] >= self.letter.now else None

    @property
    def may_demand_hearing(self) -> bool:
        letter, rights = self.letter, [right for right in self.deadlines if right.rule == "hearing_request"]
        has_time = any(right.status in ("open", "waiting") for right in rights)
        not_begun = not rights and self.statement.standing.claimed and standing_citations(letter)
        return "hearing_request" in letter.pack.periods and bool(has_time or not_begun)

    @property
    def may_send(self) -> list[Kind]:
        kinds: list[Kind] = ["compliance", "plan"] if self.uncorrected else []
        return [*kinds, "hearing"] if self.may_demand_hearing and self.letter.pack.hearings.online_requests else kinds

    @property
    def how_to_contest(self) -> list[str]:
        return [block.text for block in contesting(self.letter) if isinstance(block, Paragraph)]


def party_page(session: LedgerSession, holder: Holder) -> PartyPage:
    with session.database.reading():
        letter = letter_as_of(session, holder.case, holder.party, None)
        table = SubmissionTable(session.database)
        rows = table.rows(case_id=holder.case, party=holder.party, person=holder.person)[::-1]
        sent = [_as_shown_to_party(submission, letter.statement) for submission in described(session, rows)]
    return PartyPage(holder, letter, {row.secret: submission for row, submission in zip(rows, sent, strict=True)})


def _as_shown_to_party(submission: PublicSubmission, statement: Statement) -> PublicSubmission:
    """A refusal's reason is taken from the redacted entry. A fact that was voided is not passed off as accepted."""
    entry = next((entry for entry in statement.timeline if entry.entry == submission.entry), None)
    if submission.status == "refused":
        return replace(submission, reason=entry.fields["reason"] if entry else None)
    if entry and entry.voided and not any(other.replaces == entry.entry for other in statement.timeline):
        return replace(submission, status="refused", reason="The town accepted it, and later canceled that entry.")
    return submission


def statement_on(session: LedgerSession, page: PartyPage, typed: str) -> Statement:
    """At the end of a day that the party chose, if nothing more happens."""
    try:
        if (day := date.fromisoformat(typed)).year <= page.statement.as_of.year + YEARS_AHEAD:
            with session.database.reading():
                return letter_as_of(session, page.holder.case, page.holder.party, day).statement
    except (ValueError, LedgerError):
        pass
    raise Refused([Problem("", "on", f"Choose a date from the start of your case to {YEARS_AHEAD} years from now.")])


def served_papers(session: LedgerSession, page: PartyPage) -> Iterator[ServedPaper]:
    """Only the ledger's own PDFs can be opened, since nothing says whom another file is for."""
    holder, live = page.holder, [entry for entry in page.statement.timeline if not entry.voided]
    marks, addressed = {mark_for(holder.party, name) for name in holder.names}, dict[int, tuple[int, list[str]]]()
    for file in live:
        if file.type != "EvidenceAttached" or not file.fields["filename"].lower().endswith(".pdf"):
            continue
        stamp = file.fields["size"] <= _LARGEST_NOTICE and stamp_in(session.blobs.file(file.fields["sha256"]) or b"")
        if stamp and stamp.addressees and "entry" in file.fields:
            addressed.setdefault(file.fields["entry"], (file.entry, [*stamp.addressees]))
    for entry in live:
        title = _title(entry)
        is_served = issubclass(EVENT_TYPES[entry.type], e.SERVED) and entry.party is not None
        if entry.entry in holder.earlier_entries or not holder.held_at(page.letter.zone.through(entry.at)):
            continue
        if entry.type == "DecisionEntered" and entry.fields.get("kind") != "court":
            if holder.party in (parties := parties_served(entry)):
                yield ServedPaper("Written decision", entry.at, entry.entry, parties.index(holder.party), len(parties))
        elif entry.entry in addressed and is_served:
            number, addressees = addressed[entry.entry]
            if own := [place for place, mark in enumerate(addressees) if mark in marks]:
                yield ServedPaper(title, entry.at, number, own[0], len(addressees))
        elif is_served:
            yield ServedPaper(title, entry.at)


def _title(entry: TimelineEntry) -> str:
    kinds = (kind for kind in NOTICES.values() if kind.fact_type == entry.type)
    title = next((kind.title for kind in kinds if kind.fixed.items() <= entry.fields.items()), title_of(entry.type))
    return " ".join(filter(None, (title, entry.fields.get("number"))))


def served_pdf(session: LedgerSession, page: PartyPage, number: str) -> tuple[bytes, str]:
    """This party's own letter, and a name for the file."""
    from ms4_es.media.pdf_embed import flattened, one_letter

    paper = next((paper for paper in served_papers(session, page) if paper.file and str(paper.file) == number), None)
    if not (paper and paper.file):
        raise NotFound(NO_PAGE)
    entry, case = session.entry(paper.file), page.holder.case
    if isinstance(entry.fact, e.EvidenceAttached):
        verdict = Redactor(session, case).file(entry, session.blobs.file(entry.fact.sha256))
    else:
        written = draft(session, "decision", case, {"entry": f"#{entry.entry}"}, hold_number=False)
        verdict = Verdict("searched", written.pdf, original=True)
    if (pdf := verdict.content) and paper.letters > 1:
        pdf = one_letter(pdf, paper.letter, paper.letters)
    elif pdf and not verdict.original:
        pdf = flattened(pdf)
    if not pdf:
        raise NotOnline("this paper is not available online")
    return pdf, file_name(paper.title, page.statement.case, day_of(paper.at))


def hearing_letter(page: PartyPage) -> tuple[bytes, str]:
    """It is a PDF, since a browser would print the page's private address on it."""
    from ms4_es.documents.rendering.pdf import to_pdf

    if not page.may_demand_hearing:
        raise NotFound(NO_PAGE)
    case, today = page.statement.case, day_of(page.statement.as_of)
    title = f"Demand for a hearing, case {case}"
    document = Document(title, page.statement.respondent or "", today, title, (*hearing_demand(page.letter),))
    return to_pdf(document), file_name("hearing demand", case, today)


def offices(session: LedgerSession) -> dict[str, tuple[str, Letterhead]]:
    """Each town's name and letterhead, for the page that anyone may see."""
    with session.database.reading():
        towns = session.towns(session.log.head()).values()
        packs = [town.pack_at(town.zone.through(session.as_of(None, town.zone))) for town in towns]
        return {pack.town: (pack.name, letterhead(session, pack)) for pack in packs}
