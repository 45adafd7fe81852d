"""The hearing packet. The same question gives the same bytes: nothing in it comes from the clock or the machine."""

from pathlib import Path

from ms4_es.application.session import AsOf, KnownAt, LedgerSession
from ms4_es.documents.packet.bundle import bundle
from ms4_es.documents.packet.case import conduct_parts, cover, money_part, summary
from ms4_es.documents.packet.conduct_and_money import sides_of
from ms4_es.documents.packet.dossier import Dossier, gather
from ms4_es.documents.packet.proofs import certificate, proofs_part
from ms4_es.documents.packet.rules import rules_part
from ms4_es.documents.rendering.content import Document, clipped
from ms4_es.documents.rendering.page import to_html
from ms4_es.documents.rendering.pdf import to_pdf
from ms4_es.domain.wording import brief, listed, quoted
from ms4_es.errors import Problem, Refused

FORMATS = ("pdf", "html", "zip")


def packet(
    session: LedgerSession,
    case: str,
    format: str,
    *,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    reveal_complainant: bool = False,
    key_file: Path | None = None,
) -> bytes:
    if format not in FORMATS:
        raise Refused([Problem("", "format", f"{quoted(format)} is no packet format; use {listed(FORMATS, 'or')}")])
    dossier = gather(session, case, as_of, known_at, reveal_complainant=reveal_complainant, key_file=key_file)
    document = _document(dossier)
    if format == "zip":
        return bundle(dossier, {"packet.pdf": to_pdf(document), "packet.html": to_html(document)})
    return to_pdf(document) if format == "pdf" else to_html(document)


def _document(dossier: Dossier) -> Document:
    statement, sides = dossier.statement, sides_of(dossier.statement, dossier.case)
    blocks = (
        *cover(dossier),
        *summary(sides.conduct),
        *conduct_parts(dossier, sides.conduct),
        *money_part(dossier, sides.money),
        *rules_part(dossier),
        *proofs_part(dossier),
        *certificate(dossier),
    )
    question = f"as of {brief(statement.as_of)}, known through entry {statement.known_at}"
    title, footer = f"Hearing packet, case {statement.case}", f"Case {clipped(statement.case, 40)}, {question}"
    return Document(title, statement.town_name, dossier.known_time.date(), footer, blocks)
