"""The hearing packet, the record on appeal, and the public copy of either.

The same question gives the same bytes: nothing in them comes from the clock.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ms4_es.documents.packet import case as parts
from ms4_es.documents.packet.bundle import bundle
from ms4_es.documents.packet.conduct_and_money import sides_of
from ms4_es.documents.packet.dossier import Dossier, gather
from ms4_es.documents.packet.exhibits import exhibit_blocks
from ms4_es.documents.packet.proofs import certificate, proofs_part
from ms4_es.documents.packet.public import public_bundle, withheld_part
from ms4_es.documents.packet.record import record_blocks
from ms4_es.documents.packet.rules import rules_part
from ms4_es.documents.packet.tabs import Binder
from ms4_es.documents.rendering.content import Block, Document, clipped
from ms4_es.documents.rendering.page import to_html
from ms4_es.documents.rendering.pdf import to_pdf
from ms4_es.domain.wording import brief, counted, entries_listed, listed, quoted
from ms4_es.errors import Problem, Refused
from ms4_es.privacy.redactor import UNREAD_CAUTION, Audience
from ms4_es.session import AsOf, KnownAt, LedgerSession

FORMATS = {"pdf": "application/pdf", "html": "text/html", "zip": "application/zip"}


@dataclass(frozen=True, slots=True)
class Packet:
    content: bytes
    filename: str  # it holds nothing that is withheld
    cautions: tuple[str, ...]  # for whoever hands it out


def packet(
    session: LedgerSession,
    case: str,
    format: str,
    *,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    reveal_complainant: bool = False,
    key_file: Path | None = None,
    record: bool = False,
    public: bool = False,
) -> Packet:
    if format not in FORMATS:
        raise Refused([Problem("", "format", f"{quoted(format)} is not a packet format; use {listed(FORMATS, 'or')}")])
    if record and format != "pdf":
        raise Refused([Problem("", "format", "the record on appeal is one PDF; ask for that")])
    if public and reveal_complainant:
        raise Refused([Problem("", "", "a public copy never names the complainant; ask for one or the other")])
    audience: Audience = "public" if public else "revealed" if reveal_complainant else "parties"
    dossier = gather(session, case, as_of, known_at, audience=audience, key_file=key_file)
    binder = Binder(dossier)
    blocks = record_blocks(dossier, binder) if record else _blocks(dossier)
    document = _document(dossier, "Record on appeal" if record else "Hearing packet", (*blocks,))
    if format == "zip":
        documents = {"packet.pdf": to_pdf(document), "packet.html": to_html(document)}
        content = public_bundle(dossier, documents) if public else bundle(dossier, documents)
    else:
        content = to_pdf(document) if format == "pdf" else to_html(document)
    name = f"{dossier.statement.case}-{'public-' if public else ''}{'record' if record else 'packet'}.{format}"
    return Packet(content, name, (*_cautions(dossier, binder),))


def _blocks(dossier: Dossier) -> Iterator[Block]:
    sides = sides_of(dossier.statement, dossier.case)
    yield from parts.cover(dossier)
    if dossier.public:
        yield from withheld_part(dossier)
    yield from parts.summary(sides.conduct)
    yield from parts.timeline_part(sides.conduct)
    yield from parts.chronology_part(dossier, sides.conduct)
    yield from parts.law_parts(sides.conduct)
    yield from parts.exhibits_part(dossier, sides.conduct)
    yield from parts.money_part(dossier, sides.money, exhibit_blocks(dossier, sides.money))
    yield from rules_part(dossier)
    if not dossier.public:
        yield from proofs_part(dossier)
        yield from certificate(dossier)


def _document(dossier: Dossier, name: str, blocks: tuple[Block, ...]) -> Document:
    statement = dossier.statement
    question = f"as of {brief(statement.as_of)}, known through entry {statement.known_at}"
    name += " (public copy)" if dossier.public else ""
    footer = f"{name}, case {clipped(statement.case, 40)}, {question}"
    return Document(f"{name}, case {statement.case}", statement.town_name, dossier.known_time.date(), footer, blocks)


def _cautions(dossier: Dossier, binder: Binder) -> Iterator[str]:
    yield from (f"Exhibit {number}: {why}" for number, why in binder.left_out.items())
    if dossier.public:
        yield f"The copy lists {counted(len(dossier.withheld), 'thing')} as withheld."
    elif entries := sorted({item.entry for item in dossier.withheld if item.entry}):
        yield f"To keep the complainant's name out, it withholds part of {entries_listed(entries)}."
    if dossier.waiting:
        waiting = listed(map(str, dossier.waiting))
        yield f"The files of these entries are withheld until someone looks at them and releases them: {waiting}."
    if dossier.unread:
        yield UNREAD_CAUTION
