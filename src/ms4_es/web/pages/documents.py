"""A case's packets and written decisions, and the page that withholds and releases its exhibits."""

from collections.abc import Mapping, Sequence
from uuid import uuid4

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.notices.stating import PAPERS
from ms4_es.documents.packet import assembly
from ms4_es.documents.rendering.content import clipped
from ms4_es.documents.withholding import Review
from ms4_es.domain.case.exhibits import exhibit_numbers
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import Clerk, Reader, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control, Options
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.proofs import verifier_key
from ms4_es.web.responses.labels import label_of
from ms4_es.web.responses.links import link
from ms4_es.web.responses.rendering import chosen_format, download, go_to, page

router = APIRouter()
_INTRO = "The public copy leaves it out, and lists it with your reason. A supervisor can undo that."
_REACHES = {"public": "The public copy", "everywhere": "Every document, since it identifies the complainant"}


def packet_download(
    visit: Visit,
    case: str,
    format: str,
    as_of: str | None,
    known_at: str | None,
    *,
    record: bool,
    public: bool,
    complainant: bool,
) -> Response:
    if complainant:
        visit.account.require("supervisor", "naming the complainant")
    made = visit.ledger.ask(
        assembly.packet,
        case=case,
        format=chosen_format(format, *assembly.FORMATS),
        as_of=as_of,
        known_at=known_at,
        reveal_complainant=complainant,
        key_file=visit.site.signing_key(),
        record=record,
        public=public,
    )
    return download(made.content, made.filename, assembly.FORMATS[format])


def decision_download(visit: Visit, case: str, entry: str | None, party: str | None) -> Response:
    written = visit.ledger.notice("decision", case, {"entry": entry, "party": party})
    return download(written.pdf, written.attachment.filename, "application/pdf")


def paper_download(visit: Visit, kind: str, case: str, fields: Mapping[str, object]) -> Response:
    if kind not in PAPERS:
        raise NotFound(f"there is no paper {quoted(kind)}; {suggestion(kind, PAPERS)}")
    made = visit.ledger.notice(kind, case, fields)
    return download(made.pdf, made.attachment.filename, "application/pdf")


@router.get("/papers/{kind}/{case:path}")
def paper(visit: Reader, kind: str, case: str) -> Response:
    return paper_download(visit, kind, case, dict(visit.request.query_params))


@router.get("/packets/{case:path}")
def packet(visit: Reader, case: str) -> Response:
    """Any value but "no" asks for a public copy, so that a slip never hands out the full one."""
    record, public = (visit.request.query_params.get(name, "no") != "no" for name in ("record", "public"))
    return packet_download(
        visit=visit,
        case=case,
        format=visit.asked("format") or "pdf",
        as_of=visit.asked_as_of(),
        known_at=visit.asked("known_at"),
        record=record,
        public=public,
        complainant=visit.asked("complainant") == "yes",
    )


@router.get("/decisions/{case:path}")
def decision(visit: Reader, case: str) -> Response:
    return decision_download(visit, case, visit.asked("entry"), visit.asked("party"))


@router.get("/exhibits")
def exhibits_page(visit: Clerk) -> Response:
    return _exhibits(visit)


@router.post("/exhibits")
def release(visit: Clerk, posted: Upload) -> Response:
    case, exhibit, through = visit.asked("case") or "", posted.text("exhibit"), posted.text("text_through")
    try:
        read = int(through) if through.isdecimal() and len(through) < 19 else None
        visit.ledger.release(case, exhibit=exhibit, text_through=read, id=posted.text("_id") or None)
    except Refused as error:
        return _exhibits(visit, error.problems)
    return go_to(link("/exhibits", case=case) + (f"#exhibit-{exhibit.lstrip('#')}" if exhibit else ""))


@router.get("/exhibits/{number}")
def exhibit_preview(visit: Reader, number: int, page: int = 1) -> Response:
    """The browser shows only an image that was drawn again, or plain text. Anything else is a download."""
    content, media_type = visit.ledger.exhibit_preview(number, max(1, page))
    if not media_type.startswith("application/"):
        return Response(content, media_type=media_type)
    case = visit.ledger.ask(lookups.entry, number).case or ""
    name = f"exhibit-{_numbers(visit, case)[str(number)]}"
    return download(content, f"{name}.pdf" if media_type == "application/pdf" else name, media_type)


def _numbers(visit: Visit, case: str) -> dict[str, int]:
    """Each exhibit's number, keyed by its entry's number as text."""
    found = visit.ledger.ask(lookups.find_case, case)
    return {str(entry): number for entry, number in exhibit_numbers(found).items()} if found else {}


def _exhibits(visit: Visit, problems: Sequence[Problem] = ()) -> Response:
    review = visit.ledger.review(visit.asked("case") or "")
    status = 422 if problems else 200
    timeline = visit.ledger.statement(review.case).timeline
    context = {
        "problems": problems,
        "form_id": uuid4(),
        "entries": {entry.entry: entry for entry in timeline},
        "appealed": any(entry.type in ("AppealFiled", "DecisionEntered") and not entry.voided for entry in timeline),
        "verifier_key": verifier_key(visit),
        "label_of": label_of,
    }
    return page(visit.request, "documents/exhibits", status, review=review, **context)


@router.get("/withhold")
def withhold_page(visit: Clerk) -> Response:
    return show(visit, _form(visit))


@router.post("/withhold")
def withhold(visit: Clerk, posted: Upload) -> Response:
    return answer(visit, _form(visit), posted)


def _form(visit: Visit) -> Form:
    """For the exhibit or the entry that the address names, or else for a phrase."""
    statement = visit.ledger.statement(visit.asked("case") or "")
    exhibit, entry = visit.asked("exhibit"), visit.asked("entry")
    controls = [
        Control("reason", "Reason", "text", True, "Why it is withheld, with the law relied on. The copy prints this"),
        Control("reach", "Withhold it from", "select", True, options=_REACHES),
    ]
    if exhibit:
        if not (number := _numbers(visit, statement.case).get(exhibit)):
            raise NotFound(f"case {statement.case} has no such exhibit; choose one from its list")
        title = f"Withhold exhibit {number}"
    elif entry:
        title = f"Withhold part of entry {entry}"
        controls.insert(
            0,
            Control("field", "Which part", "select", True, options=_fields(visit.ledger.review(statement.case), entry)),
        )
    else:
        title = "Withhold a phrase"
        found = "Found wherever it was typed, in any capitals, accents or spacing"
        controls.insert(0, Control("phrase", "Phrase", "line", True, found))

    def record(sent: Sent) -> Recorded:
        given = {name: str(value) for name, value in sent.fields.items()}
        return visit.ledger.withhold(
            statement.case,
            given["reason"],
            entry=f"#{exhibit or entry}" if exhibit or entry else None,
            field=given.get("field"),
            phrase=given.get("phrase"),
            everywhere=given["reach"] == "everywhere",
            id=sent.id,
        )

    back = link("/exhibits", case=statement.case)
    return Form(
        title, _INTRO, controls, record, None, statement, {"reach": ["public"]}, "Withhold", leads_to=lambda _: back
    )


def _fields(review: Review, entry: str) -> Options:
    texts = (text for text in review.markable if str(text.entry) == entry)
    return {
        text.field: f"{label_of(text.field)}: {clipped(text.text, 60) or 'to give your own reason'}" for text in texts
    }
