"""A case's packets and written decisions, and marking what its public copy withholds."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.packet import assembly
from ms4_es.documents.purged import printable
from ms4_es.documents.rendering.content import clipped
from ms4_es.documents.withholding import markable_fields
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.events import EvidenceAttached, WithholdingMarked
from ms4_es.recording.outcome import Recorded
from ms4_es.web.auth import Clerk, Reader, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control, Options, label_of
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.responses.rendering import chosen_format, download

router = APIRouter()
_INTRO = (
    "Choose an exhibit or a field, or else type a phrase. The public copy leaves it out, and lists it with your "
    "reason. The complainant's name is withheld without a mark. To lift a mark, void its entry."
)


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


@router.get("/withhold")
def withhold_page(visit: Clerk) -> Response:
    return show(visit, _form(visit))


@router.post("/withhold")
def withhold(visit: Clerk, posted: Upload) -> Response:
    return answer(visit, _form(visit), posted)


def _form(visit: Visit) -> Form:
    statement = visit.ledger.statement(visit.asked("case") or "")
    controls = [
        Control("entry", "Exhibit or field", "select", options=_markable(visit, statement.case)),
        Control("phrase", "Phrase", "line", help="Found wherever it was typed, in any capitals, accents or spacing"),
        Control("reason", "Reason", "text", True, "Why it is withheld, with the law relied on. The copy prints this"),
    ]

    def record(sent: Sent) -> Recorded:
        (entry, _, field), phrase = str(sent.fields["entry"]).partition(" "), str(sent.fields["phrase"])
        reason = str(sent.fields["reason"])
        return visit.ledger.withhold(statement.case, reason, entry=entry, field=field, phrase=phrase, id=sent.id)

    return Form("Withhold from the public copy", _INTRO, controls, record, None, statement, button="Withhold")


def _markable(visit: Visit, case: str) -> Options:
    entries = visit.ledger.ask(lambda session: printable(session, session.case(case)[0])).entries
    options = {}
    for entry in entries:
        if isinstance(entry.fact, EvidenceAttached):
            options[f"#{entry.entry}"] = f"Exhibit {entry.entry}: {clipped(entry.fact.filename, 50)}"
        for name in [] if isinstance(entry.fact, WithholdingMarked) else markable_fields(entry.fact):
            value = "to give your own reason" if name == CONFIDENTIAL_FIELD else clipped(getattr(entry.fact, name), 50)
            options[f"#{entry.entry} {name}"] = f"Entry {entry.entry}, {label_of(name).lower()}: {value}"
    return options
