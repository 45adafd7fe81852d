"""What staff decide about a case's documents: marks that withhold, releases, and the list of what awaits them."""

from contextlib import suppress
from dataclasses import dataclass

from ms4_es.domain.answer import Answer
from ms4_es.domain.case.exhibits import exhibit_numbers
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Event, EvidenceAttached, ExhibitReleased, TextReleased, WithholdingMarked
from ms4_es.domain.values import is_blank
from ms4_es.domain.wording import listed, normalized, plain, quoted
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.purge import attached_file
from ms4_es.media.images import Unshowable, pages_in, pictures_in
from ms4_es.media.pdf_embed import flattened, is_pdf
from ms4_es.privacy.files import Kind, kind_of, text_in
from ms4_es.privacy.redactor import Redactor, State
from ms4_es.recording import pipeline
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.recording.references import find_entry
from ms4_es.session import LedgerSession, named
from ms4_es.store.lookups.own_entries import purges

# These are typed as names, but they only point at something else.
_POINTERS = ("violation", "party", "provision", "sha256", "fact_type", "particulars")
_MOST_SHOWN = 2000  # characters


@dataclass(frozen=True, slots=True)
class Exhibit(Answer):
    """An attached file, and whether a public copy holds it."""

    entry: int
    number: int  # as the hearing, the decision and the record call it
    filename: str
    description: str | None
    kind: Kind | None  # None once it is purged
    pages: int  # of an image; otherwise 0
    state: State  # searched or released: a public copy holds it. Waiting, withheld or purged: it does not
    reasons: tuple[str, ...]  # why it, or a part of it, is left out
    marked: int | None  # the entry of the mark that withholds it
    released: int | None  # the entry that released it
    to_parties: State  # the same for an ordinary packet or record


@dataclass(frozen=True, slots=True)
class TypedText(Answer):
    entry: int
    field: str
    text: str


@dataclass(frozen=True, slots=True)
class Review(Answer):
    """What a person looks over before a case's documents go out. It is for staff, and is not redacted."""

    case: str
    exhibits: tuple[Exhibit, ...]
    unread: tuple[TypedText, ...]  # what could not be searched for a purged name
    markable: tuple[TypedText, ...]  # the fields that a mark can name
    known_at: int


@dataclass(frozen=True, slots=True)
class Glance:
    """Enough of an exhibit to show it on a page."""

    kind: Kind | None  # None once it is purged
    pages: int = 0  # of an image
    text: str = ""  # how a text file starts
    confidential: bool = False  # it is marked as identifying the complainant


def glances(session: LedgerSession, case: str) -> dict[int, Glance]:
    """By entry. Unlike a review, it searches no file."""
    with session.database.reading():
        marked, purged, found = Redactor(session, case).marked_files, purges(session.database), {}
        for number, fact in session.case(case)[0].live():
            if not isinstance(fact, EvidenceAttached):
                continue
            if number in purged or (content := session.blobs.file(fact.sha256)) is None:
                found[number] = Glance(None)
            else:
                text = (text_in(content, fact.filename) or "")[:_MOST_SHOWN]
                found[number] = Glance(kind_of(content, fact.filename), pages_in(content), text, fact.sha256 in marked)
    return found


def review(session: LedgerSession, case: str) -> Review:
    with session.database.reading():
        stored, _, head = session.case(case)
        public, parties, purged = Redactor(session, case, "public"), Redactor(session, case), purges(session.database)
        live = [entry for entry in stored.entries if entry.entry not in stored.voids]
        releases = {entry.fact.entry: entry.entry for entry in live if isinstance(entry.fact, ExhibitReleased)}
        exhibits, numbers = [], exhibit_numbers(stored)
        for entry in live:
            if not isinstance(fact := entry.fact, EvidenceAttached):
                continue
            if entry.entry in purged or (content := session.blobs.file(fact.sha256)) is None:
                exhibits.append(
                    Exhibit(
                        entry.entry, numbers[entry.entry], "(purged)", None, None, 0, "purged", (), None, None, "purged"
                    )
                )
                continue
            verdict, mark = public.file(entry, content), public.marked_files.get(fact.sha256)
            exhibits.append(
                Exhibit(
                    entry=entry.entry,
                    number=numbers[entry.entry],
                    filename=fact.filename,
                    description=fact.description,
                    kind=kind_of(content, fact.filename),
                    pages=pages_in(content),
                    state=verdict.state,
                    reasons=verdict.reasons,
                    marked=mark.entry if mark else None,
                    released=releases.get(entry.entry),
                    to_parties=parties.file(entry, content).state,
                )
            )
    gone = {entry.entry for entry in stored.entries if entry.entry in purged and type(entry.fact) is EvidenceAttached}
    markable = [
        TypedText(entry.entry, name, "" if name == CONFIDENTIAL_FIELD else getattr(entry.fact, name))
        for entry in stored.entries
        if entry.entry not in gone and not isinstance(entry.fact, WithholdingMarked)
        for name in markable_fields(entry.fact)
    ]
    unread = [TypedText(typed.entry, typed.field, typed.text) for typed in parties.unread_text()]
    return Review(stored.id, (*exhibits,), (*unread,), (*markable,), head)


def preview(session: LedgerSession, entry: int, page: int = 1) -> tuple[bytes, str]:
    """An exhibit for staff to look at, and its media type.

    An image gives one page at a time. A file that can't be drawn again is given as it is.
    """
    name, content = attached_file(session, entry)
    with suppress(Unshowable):
        if pictures := pictures_in(content, name)[page - 1 : page]:
            return pictures[0].content, f"image/{pictures[0].format}"
        if is_pdf(content, name):
            return flattened(content), "application/pdf"
        if (text := text_in(content, name)) is not None:
            return text.encode(), "text/plain; charset=utf-8"
    return content, "application/octet-stream"


def markable_fields(fact: Event) -> list[str]:
    """Those that hold someone's words. The rest are what the case's dates and amounts are worked from."""
    specs = fields_of(type(fact)).values()
    worded = [spec.name for spec in specs if spec.kind in ("name", "text") and spec.name not in _POINTERS]
    return [name for name in worded if getattr(fact, name)]


def mark(
    session: LedgerSession,
    case: str,
    reason: str,
    *,
    entry: int | str | None,
    field: str | None,
    phrase: str | None,
    id: str | None,
    everywhere: bool = False,
) -> Recorded:
    with session.database.writing():
        case = session.case(case)[0].id
        if is_blank(phrase) == is_blank(entry) or (is_blank(entry) and not is_blank(field)):
            raise Refused([Problem("", "", "mark one thing at a time: an exhibit, an entry's field, or a phrase")])
        if is_blank(entry) and len(normalized(str(phrase))) < 2:
            raise Refused([Problem("", "phrase", "it needs at least two letters or digits; give more of it")])
        marked = {"phrase": phrase} if entry is None or is_blank(entry) else _part_of(session, case, entry, field)
        fact: dict[str, object] = {"case": case, "id": id, "reason": reason, **marked}
        if everywhere:
            fact["everywhere"] = everywhere
        return pipeline.record(session, pipeline.RecordFacts([Submission(fact, kind=WithholdingMarked)]))


def release(
    session: LedgerSession, case: str, *, exhibit: int | str | None, text_through: int | None, id: str | None
) -> Recorded:
    """A release never overrides a mark, or a name that a search finds."""
    with session.database.writing():
        stored, _, head = session.case(case)
        fact: dict[str, object] = {"case": stored.id, "id": id}
        if is_blank(exhibit) == is_blank(text_through):
            raise Refused([Problem("", "", "release one thing at a time: an exhibit, or the text through an entry")])
        if exhibit is None or is_blank(exhibit):
            if type(text_through) is not int or not 0 < text_through <= head:
                raise Refused([Problem("", "text_through", f"give the last entry that you read, from 1 to {head}")])
            return pipeline.record(
                session, pipeline.RecordFacts([Submission(fact | {"through": text_through}, kind=TextReleased)])
            )
        found = _entry_of(session, stored.id, exhibit, "exhibit")
        if not isinstance(found.fact, EvidenceAttached):
            raise Refused([Problem("", "exhibit", f"entry {found.entry} attached no file; name one that did")])
        if found.entry in stored.voids or found.entry in purges(session.database):
            raise Refused([Problem("", "exhibit", f"entry {found.entry} was voided or purged, so no copy holds it")])
        return pipeline.record(
            session, pipeline.RecordFacts([Submission(fact | {"entry": found.entry}, kind=ExhibitReleased)])
        )


def _entry_of(session: LedgerSession, case: str, entry: int | str, field: str) -> AnyEntry:
    try:
        found = find_entry(session.log, entry if type(entry) is int else named(field, entry), case)
    except ValueError as error:
        raise Refused([Problem("", field, str(error))]) from None
    if found.case != case:
        raise Refused([Problem("", field, f"entry {found.entry} is not in case {case}; check both")])
    return found


def _part_of(session: LedgerSession, case: str, entry: int | str, field: str | None) -> dict[str, object]:
    found = _entry_of(session, case, entry, "entry")
    known = markable_fields(found.fact)
    fix = f"name its {listed(map(plain, known), 'or')}" if known else "it holds no typed words"
    if is_blank(field):
        if not isinstance(found.fact, EvidenceAttached):
            raise Refused([Problem("", "field", f"entry {found.entry} is no exhibit, so it needs a field; {fix}")])
        return {"entry": found.entry}
    given = {normalized(name): name for name in fields_of(type(found.fact)) if getattr(found.fact, name) is not None}
    name = given.get(normalized(named("field", field)))
    if name is None:
        raise Refused([Problem("", "field", f"entry {found.entry} has no {quoted(field)}; {fix}")])
    if name not in known:
        why = "the case's dates and amounts are worked from it, and would give it away"
        raise Refused([Problem("", "field", f"its {plain(name)} can't be withheld, since {why}; {fix}")])
    return {"entry": found.entry, "field": name}
