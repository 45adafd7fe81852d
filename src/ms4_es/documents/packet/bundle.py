"""The packet as a zip: both documents, the exhibits, and all that is needed to check them with no ledger at hand."""

import io
import json
import re
import textwrap
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from ms4_es.documents.packet.dossier import Dossier, exhibits_in
from ms4_es.documents.packet.proofs import HOW_TO_CHECK, LIMITS
from ms4_es.errors import LedgerError
from ms4_es.integrity.checkpoints import Head
from ms4_es.privacy.files import cleaned

FORMAT, REDACTED_FORMAT = 1, 2  # a checker that knows only the first must not call a redacted packet damaged
MOST_BYTES, MOST_MEMBERS = 2**31 - 1, 20_000
MANIFEST, SEAL = "SHA256SUMS", "SHA256SUMS.note"
CHECKPOINT, ENTRIES, PROOFS, STATEMENT = "checkpoint.txt", "entries.jsonl", "proofs.json", "statement.json"
CHECKER, WITHHELD, REDACTED = "check.html", "withheld.json", "redacted.jsonl"
_MEMBERS = f"""\
packet.pdf, packet.html  The packet, to read.
{CHECKER}               A page that checks this zip in a browser, offline.
exhibits/                Each exhibit, under the number of its entry.
copies/                  A cleaned copy of an exhibit whose original is withheld.
{STATEMENT}           The statement and its other readings, as data.
{ENTRIES}            The stored entries, one to a line.
{REDACTED}           Redacted copies of the entries given by hash alone.
{PROOFS}              Each entry's path to the checkpoint's root.
{CHECKPOINT}           The ledger's origin, size and root.
{MANIFEST}               Each file's hash, for `sha256sum -c`.
{SEAL}          In a signed packet, a signature over {MANIFEST}.
"""


def exhibit_name(entry: int, filename: str, folder: str = "exhibits") -> str:
    """A name that is safe to unpack anywhere."""
    return f"{folder}/{entry}-{re.sub(r'[^A-Za-z0-9.]+', '-', filename)[-80:].lstrip('-').rstrip('.')}"


def manifest_of(hashes: Mapping[str, str]) -> bytes:
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes)).encode()


def sealed(head: Head, manifest: bytes) -> Head:
    """The checkpoint with the manifest's hash as a fourth line, so that one signature covers every file."""
    text = f"{head.three_lines}{MANIFEST} {sha256(manifest).hexdigest()}\n"
    return Head(head.origin, head.size, head.root, text=text)


def bundle(dossier: Dossier, documents: dict[str, bytes]) -> bytes:
    members = documents | {
        "README.txt": _readme().encode(),
        STATEMENT: _json(dossier.explanation.to_dict()),
        ENTRIES: b"".join(proof.line + b"\n" for proof in dossier.proven if not proof.redacted),
        PROOFS: proofs_of(dossier),
    }
    if redacted := b"".join(proof.line + b"\n" for proof in dossier.proven if proof.redacted):
        members[REDACTED] = redacted
    for entry in exhibits_in(dossier.statement):
        number, name = entry.entry, entry.fields["filename"]
        if number in dossier.copied:
            copies = cleaned(dossier.exhibits[number], name)
            members |= {exhibit_name(number, copy, "copies"): content for copy, content in copies}
        elif number in dossier.exhibits:
            members[exhibit_name(number, name)] = dossier.exhibits[number]
    return sealed_zip(dossier, members)


def proofs_of(dossier: Dossier) -> bytes:
    """It also lists what was purged or withheld, so that each absence is stated. A public copy has its own list."""
    exhibits = [] if dossier.public else [entry.entry for entry in exhibits_in(dossier.statement)]
    absent = [number for number in exhibits if number not in dossier.exhibits or number in dossier.copied]
    leaves = {str(proof.entry): proof.leaf.hex() for proof in dossier.proven if proof.redacted}
    purged = [number for number in absent if number in dossier.purged]
    withheld = [number for number in absent if number not in dossier.purged]
    proofs = {
        "format": REDACTED_FORMAT if leaves or withheld else FORMAT,
        "verifier_key": dossier.signer.verifier_key if dossier.signer else None,
        "paths": {str(proof.entry): [node.hex() for node in proof.path] for proof in dossier.proven},
    }
    absences = {"purged": purged, "leaves": leaves, "withheld_exhibits": withheld}
    return _json(proofs | {name: value for name, value in absences.items() if value})


def sealed_zip(dossier: Dossier, members: Mapping[str, bytes]) -> bytes:
    """Adds the checkpoint, the page that checks the zip, the manifest, and the seal if the packet is signed."""
    members = {**members, CHECKPOINT: dossier.checkpoint.encode(), CHECKER: checker_page()}
    members[MANIFEST] = manifest_of({name: sha256(content).hexdigest() for name, content in members.items()})
    if dossier.signer:
        members[SEAL] = dossier.signer.sign(sealed(dossier.head, members[MANIFEST])).encode()
    return _zipped(members)


def checker_page() -> bytes:
    """With the same line endings whatever system the source was checked out on."""
    return (Path(__file__).parent / CHECKER).read_text(encoding="utf-8").encode()  # never a ledger


def _json(data: object) -> bytes:
    return json.dumps(data, indent=2).encode() + b"\n"


def _readme() -> str:
    steps = (textwrap.fill(f"{at}. {step}", 78, subsequent_indent="   ") for at, step in enumerate(HOW_TO_CHECK, 1))
    return "\n".join(["A hearing packet\n", _MEMBERS, "How to check it\n", *steps, "", textwrap.fill(LIMITS, 78), ""])


def _zipped(members: dict[str, bytes]) -> bytes:
    """Stored without compression, whose bytes would differ from one version of zlib to another."""
    if len(members) > MOST_MEMBERS or sum(map(len, members.values())) > MOST_BYTES:
        raise LedgerError("the exhibits are too many or too large for one zip; use a PDF, and save the files singly")
    output = io.BytesIO()
    with ZipFile(output, "w") as archive:
        for name, content in members.items():
            member = ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, content)
    return output.getvalue()
