"""Makes the papers that are written from a case as it stands, with no new fact to rehearse."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ms4_es.documents.notices import filing, papers
from ms4_es.documents.notices.draft import Letter, Notice, cautions_for, day_of, file_name, letter_for
from ms4_es.documents.notices.recorded import kept_copy
from ms4_es.documents.rendering.content import Block, Document, Tab, clipped
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.catalog import FieldSpec
from ms4_es.domain.values import is_blank, read_value
from ms4_es.domain.wording import brief, listed, suggestion
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import TimelineEntry
from ms4_es.privacy.links import holders_of, printed_link
from ms4_es.privacy.redactor import Redactor
from ms4_es.recording import corrections, pipeline
from ms4_es.recording.corrections import Attachment
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.reports.office import letterhead, with_letterhead
from ms4_es.session import AsOf, LedgerSession, named

MOST_CASES = 100  # in one record of assessment
_PARTY = FieldSpec("party", "name", False, "Whose it is, where the case has several parties; by default, party 1")
_AS_OF = FieldSpec("as_of", "when", False, "The time that it speaks of; by default, now")
_BY = FieldSpec("by", "name", False, "Who signs it")


@dataclass(frozen=True, slots=True)
class PaperKind:
    name: str
    title: str
    about: str
    fields: tuple[FieldSpec, ...]
    provided_by: Callable[[Pack], bool]


PAPERS = {
    kind.name: kind
    for kind in (
        PaperKind(
            "statement",
            "Statement of account",
            "The balance and its working, the pay-off on a date, and how to pay or contest.",
            (
                _PARTY,
                _AS_OF,
                FieldSpec("payoff", "date", False, f"The day of the pay-off; by default, {papers.PAYOFF_DAYS} days on"),
                FieldSpec("confirm", "flag", False, "Make it an auditor's confirmation letter"),
                FieldSpec("auditor", "name", False, "The name and address to which a confirmation is returned"),
            ),
            bool,
        ),
        PaperKind(
            "certificate",
            "Certificate that no hearing was demanded",
            "Goes to the hearing officer, who then assesses by default.",
            (_PARTY, _AS_OF, _BY),
            lambda pack: "hearing_request" in pack.periods and "default" in pack.sections,
        ),
        PaperKind(
            "filing",
            "Certified record of assessment",
            "Goes to the court, for judgment. It may gather one person's cases for one fee.",
            (
                _PARTY,
                FieldSpec("at", "when", False, "When it is filed; by default, now"),
                FieldSpec("cases", "names", False, "The same person's other cases, to be filed in this one record"),
                FieldSpec("docket", "name", False, "The court's docket number"),
                _BY,
            ),
            lambda pack: "court_filing" in pack.periods and "court_appeal" in pack.periods,
        ),
    )
}


def paper(session: LedgerSession, name: str, case: str, fields: Mapping[str, object]) -> Notice:
    """Raises Refused, naming each thing that it lacks. Its `fact` is empty."""
    kind, given = PAPERS[name], _given(PAPERS[name], fields)
    with session.database.reading():
        if name == "filing":
            return _filing(session, case, given)[0]
        letter = _letter(session, kind, case, given)
        letter.link = printed_link(session, case, letter.party, letter.now)
        if given.get("confirm"):
            letter = _sent_today(session, case, letter)
    write = papers.certificate if name == "certificate" else papers.statement_of_account
    return _made(kind, [letter], (*write(letter),), [])


def file_assessments(
    session: LedgerSession, case: str, fields: Mapping[str, object], *, anyway: str | None = None, dry_run: bool = False
) -> tuple[Notice, Recorded]:
    """Records the filing in each case, all or none. The first case keeps the PDF, and bears the court's costs."""
    given = _given(PAPERS["filing"], fields)
    key = None if is_blank(fields.get("id")) else named("id", fields["id"])
    with session.database.reading():
        known_at = None
        if key and (tried := session.log.with_ids([key]).get(key)):  # a retry is made from what the first attempt saw
            known_at, given = tried.transaction[0] - 1, given | {"at": tried.fact.at}
        notice, (first, *others) = _filing(session, case, given | {"known_at": known_at})
    facts = corrections.with_evidence(first | {"id": key}, [notice.attachment])
    for number, fact in enumerate(others, 2):
        facts.append(Submission(fact | {"filed_with": first["case"], "id": key and f"{key}/{number}"}))
    return notice, pipeline.record(session, pipeline.RecordFacts(facts, anyway, [notice.pdf], dry_run=dry_run))


def cases_to_gather(session: LedgerSession, case: str, party: str | None = None) -> list[str]:
    """The same person's other cases that are ready to be filed now."""
    given = {"party": party} if party else {}
    with session.database.reading():
        first = _letter(session, PAPERS["filing"], case, given)
    ready = []
    for other in filing.cases_of_the_same_name(session, first.statement)[:MOST_CASES]:
        with session.database.reading(), suppress(Refused):
            ready += [other] if filing.fileable_in(_same_person_in(session, other, first, given)) else []
    return ready


def _given(kind: PaperKind, fields: Mapping[str, object]) -> dict[str, Any]:
    specs, given, problems = {spec.name: spec for spec in kind.fields}, dict[str, Any](), []
    for name, value in fields.items():
        if is_blank(value) or name == "id":
            continue
        try:
            if name not in specs:
                raise ValueError(f"this paper has no such field; {suggestion(str(name), specs)}")
            given[name] = value if specs[name].kind == "when" else read_value(specs[name], value)
        except ValueError as error:
            problems.append(Problem("", str(name)[:60], str(error)))
    if problems:
        raise Refused(problems)
    return given


def _letter(session: LedgerSession, kind: PaperKind, case: str, given: Mapping[str, Any]) -> Letter:
    redactor, (stored, town, head) = Redactor(session, case), session.case(case, given.get("known_at"))
    field = "at" if "at" in given else "as_of"
    when = town.zone.read(town.zone.store(session.when(given.get(field, "now"), field, town.zone)))
    if not kind.provided_by(town.pack_at(town.zone.through(when))):
        raise Refused([Problem("", "", f"{town.id}'s rules provide no {kind.title.lower()}")])
    party = given.get("party", RESPONDENT)
    title = "Request to confirm a balance" if given.get("confirm") else kind.title
    printed = {name: redactor.text(given[name]) for name in ("by", "auditor") if name in given}
    printed |= {name: str(given[name]) for name in ("party", "payoff", "confirm") if given.get(name)}
    letter = letter_for(title, redactor.case(stored), redactor.town(town), head, _no_fact(when, party, printed), party)
    return replace(letter, pack=with_letterhead(session, letter.pack, head))


def _sent_today(session: LedgerSession, case: str, letter: Letter) -> Letter:
    """A letter about an earlier day's balance bears today's date, and its person's present name and address."""
    stored, town, _ = session.case(case)
    present, statement = letter_as_of(session, case, letter.party, None), letter.statement
    if (holder := holders_of(stored, town.zone).get(letter.party)) and holder.held_at(letter.now):
        name, address = present.addressee(to_owner=False)
        statement = replace(statement, respondent=name, respondent_address=address)
    return replace(letter, statement=statement, entry=replace(letter.entry, at=present.entry.at))


def letter_as_of(session: LedgerSession, case: str, party: str, as_of: AsOf) -> Letter:
    """Where one party stands, for its own page. An assumed letterhead is not refused, since that page must open."""
    redactor, (stored, town, head) = Redactor(session, case), session.case(case)
    entry = _no_fact(session.as_of(as_of, town.zone), party, {})
    letter = letter_for("", redactor.case(stored), redactor.town(town), head, entry, party)
    return replace(letter, pack=letter.pack.model_copy(update={"letterhead": letterhead(session, letter.pack)}))


def _no_fact(when: When, party: str, printed: dict[str, Any]) -> TimelineEntry:
    """It stands in for the entry of a paper that records nothing."""
    return TimelineEntry(0, "", when, datetime.min, False, None, "", "", "", "", printed, None, None, (), party)


def _same_person_in(session: LedgerSession, case: str, first: Letter, given: Mapping[str, Any]) -> Letter:
    stored, town, head = session.case(case)
    parties = state(stored, town, first.entry.at, head).parties if town.id == first.statement.town else ()
    for party in parties:
        letter = _letter(session, PAPERS["filing"], case, {**given, "at": first.entry.at, "party": party.id})
        if filing.is_same_person(first.statement, letter.statement):
            return letter
    why = f"case {stored.id} is not this town's against {first.statement.respondent}; one record is for one person"
    raise Refused([Problem("", "cases", why)])


def _filing(session: LedgerSession, case: str, given: Mapping[str, Any]) -> tuple[Notice, list[dict[str, Any]]]:
    """The record, and the fact to record in each of its cases."""
    if len(given.get("cases", ())) >= MOST_CASES:
        raise Refused([Problem("", "cases", f"one record holds at most {MOST_CASES} cases; make several")])
    cases = [*dict.fromkeys(session.case(name)[0].id for name in (case, *given.get("cases", ())))]
    first = _letter(session, PAPERS["filing"], case, given)
    letters = [first, *(_same_person_in(session, other, first, given) for other in cases[1:])]
    blocks, cautions, assessments, facts = list[Block](), list[str](), list[filing.Fileable](), []
    for name, letter in zip(cases, letters, strict=True):
        for item in filing.fileable_in(letter):
            assessments.append(item)
            if pdf := kept_copy(session, name, item.notice.entry):
                blocks.append(_enclosed(item, pdf))
            else:
                cautions.append(f"The ledger has no copy of the notice of assessment in case {name}. Attach one.")
        fact = {"type": "AssessmentFiled", "case": name, "at": first.entry.at.isoformat()}
        fact |= {field: given[field] for field in ("docket", "by") if field in given}
        facts.append(fact if letter.party == RESPONDENT else fact | {"party": letter.party})
    cautions += filing.describe_last_day(assessments)
    record = (*filing.record_of_assessment(first, assessments), *blocks)
    return _made(PAPERS["filing"], letters, record, cautions), facts


def _enclosed(item: filing.Fileable, pdf: bytes) -> Tab:
    from ms4_es.media.pdf_embed import flattened, sheets_of

    title, flat = f"Notice of assessment, case {item.letter.statement.case}", flattened(pdf)
    return Tab(title, brief(day_of(item.notice.at)), pdf=flat, sheets=sheets_of(flat))


def _made(kind: PaperKind, letters: list[Letter], blocks: tuple[Block, ...], cautions: list[str]) -> Notice:
    from ms4_es.documents.rendering.pdf import is_showable, to_pdf

    if missing := dict.fromkeys(problem for letter in letters for problem in letter.missing.values()):
        raise Refused(missing)
    letter, cases = letters[0], [letter.statement.case for letter in letters]
    title, dated = f"{letter.title}, {'cases' if cases[1:] else 'case'} {listed(cases)}", day_of(letter.entry.at)
    document = Document(title, letter.pack.name, dated, clipped(title, 110), blocks)
    pdf, cautions = to_pdf(document), [*cautions, *cautions_for(letter, shown=is_showable(document))]
    return Notice(pdf, {}, Attachment(file_name(kind.name, cases[0], dated), pdf, letter.title), (), (*cautions,))


def pack_today(session: LedgerSession, case: str) -> Pack:
    with session.database.reading():
        _, town, _ = session.case(case)
        return town.pack_at(town.zone.through(session.as_of(None, town.zone)))


def papers_for(session: LedgerSession, case: str) -> Iterator[PaperKind]:
    """The papers that the case's town provides for today."""
    pack = pack_today(session, case)
    return (kind for kind in PAPERS.values() if kind.provided_by(pack))
