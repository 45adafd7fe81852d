"""The parts that only a public copy has, and its zip."""

from collections.abc import Iterator
from itertools import groupby

from ms4_es.documents.exports.text import json_text
from ms4_es.documents.packet.bundle import PROOFS, STATEMENT, WITHHELD, exhibit_name, proofs_of, sealed_zip
from ms4_es.documents.packet.dossier import Dossier, exhibits_in
from ms4_es.documents.rendering.content import Block, Column, Paragraph, Part, Table, cell, code, facts, small
from ms4_es.domain.answer import as_json
from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import sentence
from ms4_es.privacy.files import cleaned
from ms4_es.privacy.names import MARKER

_NO_PROOFS = (
    "This copy holds no stored entries and no proofs, since their hashes would confirm a guess at what is withheld. "
    "Its dates and amounts are those of the full record. Its images and PDFs are copies without their metadata, and "
    "a hash that is given is the original's."
)
_README = """\
A public copy

packet.pdf, packet.html  The packet, to read.
withheld.json            Each thing that is withheld, with the reason.
exhibits/                A copy of each exhibit that is not withheld.
statement.json           The statement and its other readings, as data.
check.html               A page that checks this zip in a browser, offline.
SHA256SUMS               Each file's hash, for `sha256sum -c`.

It holds no stored entries and no proofs, since their hashes would confirm a
guess at what is withheld. `ms4 verify` checks its files and its signature.
"""


def withheld_part(dossier: Dossier) -> Iterator[Block]:
    titles, withheld = {entry.entry: title_of(entry.type) for entry in dossier.case.entries}, dossier.withheld
    titles |= {entry: f"Exhibit {number}" for entry, number in dossier.numbers.items()}
    yield Part("What is withheld", new_page=True)
    if withheld:
        yield Paragraph(
            f"Each of these is left out, or is replaced by {MARKER} wherever it would be printed. A PDF that "
            "holds any of the words is left out whole:"
        )
        rows = (
            (
                cell(str(entry or ""), small(titles[entry] if entry else "")),
                cell(*(sentence(item.what) for item in items)),
                cell(reason),
            )
            for (entry, reason), items in groupby(withheld, key=lambda item: (item.entry, item.reason))
        )
        yield Table((Column("Entry", 19), Column("What", 36), Column("Reason", 45)), (*rows,))
    else:
        yield Paragraph("Nothing is withheld from this copy.")
    yield Paragraph(_NO_PROOFS)
    head = dossier.head
    yield facts(("Ledger", head.origin), ("Entries", f"1 to {head.size}"), ("Root", code(head.root.hex())))


def public_bundle(dossier: Dossier, documents: dict[str, bytes]) -> bytes:
    members = documents | {
        "README.txt": _README.encode(),
        STATEMENT: f"{json_text(dossier.explanation.to_dict())}\n".encode(),
        PROOFS: proofs_of(dossier),
        WITHHELD: f"{json_text(as_json(dossier.withheld))}\n".encode(),
    }
    for entry in exhibits_in(dossier.statement):
        if entry.entry in dossier.exhibits:
            copies = cleaned(dossier.exhibits[entry.entry], entry.fields["filename"])
            members |= {exhibit_name(entry.entry, name): content for name, content in copies}
    return sealed_zip(dossier, members)
