"""The parts of a packet that let someone else check it: the checkpoint, the proofs and the custodian's certificate."""

from collections.abc import Iterator

from ms4_es.documents.packet.dossier import Dossier
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Callout,
    Column,
    Heading,
    Items,
    Listing,
    Paragraph,
    Part,
    Table,
    cell,
    code,
    facts,
    small,
    strong,
)
from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import entries_listed

LIMITS = (
    "The proofs show that these entries are in the log. Only the full export shows that none was left out. "
    "No check shows that an entry is true, or that every fact was entered."
)
HOW_TO_CHECK = (
    "Get the verifier key, or a checkpoint, from the town or its auditor by a way that you trust. "
    "A key that comes inside the packet shows nothing about who made it.",
    "Get this packet as a zip, open its check.html in a browser, and choose the zip. That needs no installation and no "
    "network. A forged packet could carry a forged page, so in a dispute use a copy of the page from elsewhere.",
    "Or run: ms4 verify PACKET.zip --key VERIFIER_KEY. It needs no ledger. It checks the proofs, exhibits and "
    "signature, as the page does, and also works the statement out again from the entries.",
    "To check a proof by other means, take the SHA-256 of a zero byte followed by the entry's line, without its line "
    "feed. That is its leaf. Entry N has index N - 1, and its path leads to the root as in RFC 6962.",
    "To see that no entry was left out, get the full export, and run: ms4 replay EXPORT. "
    "Then compare this packet with: ms4 show CASE --ledger EXPORT, at the same --as-of and --known-at.",
)


def proofs_part(dossier: Dossier) -> Iterator[Block]:
    head, signer = dossier.head, dossier.signer
    yield Part("Checkpoint and proofs")
    yield Paragraph(
        "The ledger is a log that is only added to. A checkpoint holds one hash, the root, which changes if any entry "
        "does. A proof ties one entry to that root."
    )
    yield Callout(LIMITS)
    unsigned = strong("None. This checkpoint is unsigned, so it does not show who made it.")
    yield facts(
        ("Ledger", head.origin),
        ("Entries", f"1 to {head.size}"),
        ("Root", code(head.root.hex())),
        ("Checkpoint", cell(*map(code, dossier.checkpoint.splitlines()))),
        ("Verifier key", code(signer.verifier_key)) if signer else ("Signature", unsigned),
        ("Law engine", f"Revision {dossier.statement.engine}"),
    )
    yield Heading("How to check")
    yield Items(tuple(map(cell, HOW_TO_CHECK)), numbered=True)
    yield Heading("Proofs")
    yield Paragraph(
        "They cover the ledger's first entry, the town's rules and closures, and every entry of this case that was "
        "known. Paths share their hashes, so each path names them by their numbers in the list that follows:"
    )
    if redacted := [proof.entry for proof in dossier.proven if proof.redacted]:
        yield Paragraph(
            f"Some words are withheld from {entries_listed(redacted)}. The zip gives such an entry by its hash, which "
            "is proven, and as a redacted copy, which is not. The town can show the whole entry to the hearing "
            "officer or the court, who can compare it with that hash."
        )
    nodes = {node: at for at, node in enumerate(dict.fromkeys(n for proof in dossier.proven for n in proof.path), 1)}
    in_case = {entry.entry for entry in dossier.case.entries}
    rows = (
        (
            cell(str(proof.entry), None if proof.entry in in_case else small(title_of(proof.type))),
            cell(code(proof.leaf.hex())),
            cell(small(", ".join(str(nodes[node]) for node in proof.path))),
        )
        for proof in dossier.proven
    )
    yield Table((Column("Entry", 14), Column("Leaf", 58), Column("Path", 28)), (*rows,))
    yield Heading("Hashes in the paths")
    hashes = [f"{number:0{len(str(len(nodes)))}}: {node.hex()}" for node, number in nodes.items()]
    yield Listing((*hashes,))


def certificate(dossier: Dossier) -> Iterator[Block]:
    statement = dossier.statement
    yield Part("Custodian's certificate", new_page=True)
    yield Callout(
        "This form is unsigned. Only the keeper of the ledger can say whether it is true, and should strike out "
        "whatever is not. It is not drawn from any rule of evidence; the town's counsel may prefer other words."
    )
    yield Paragraph("I state that:")
    statements = (
        f"I keep the stormwater enforcement ledger of the {statement.town_name}, known as {dossier.head.origin}.",
        f"This packet on case {statement.case} was made from entries 1 to {statement.known_at} of that ledger.",
        "The town makes and keeps those entries in the regular course of its work. The chronology shows when each "
        "fact happened, when it was entered, and by whom.",
        "The exhibits are copies of the files kept with those entries.",
        "The deadlines, findings and amounts were computed from the entries, under the rules set out here.",
    )
    yield Items(tuple(map(cell, statements)), numbered=True)
    yield facts(("Root", code(dossier.head.root.hex())))
    yield Blanks("", ("Signature", "Date", "Name", "Title"))
