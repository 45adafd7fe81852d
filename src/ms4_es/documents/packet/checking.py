"""Checks a packet's zip with no ledger at hand."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ms4_es.application.custody.checkpoints import Head, check_signature, read_note
from ms4_es.documents.packet.bundle import (
    CHECKPOINT,
    ENTRIES,
    FORMAT,
    MANIFEST,
    PROOFS,
    SEAL,
    STATEMENT,
    exhibit_name,
    manifest_of,
    sealed,
)
from ms4_es.documents.packet.dossier import exhibits_in
from ms4_es.documents.packet.unpacking import unfit, unpack
from ms4_es.domain.answer import Answer
from ms4_es.domain.case import Case
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import read_stored
from ms4_es.errors import Damaged, LedgerError
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import ENGINE
from ms4_es.store.codec import decode
from ms4_es.store.merkle import includes, leaf_hash

_NEEDED = (MANIFEST, CHECKPOINT, ENTRIES, PROOFS, STATEMENT)


@dataclass(frozen=True, slots=True)
class PacketCheck(Answer):
    case: str
    origin: str
    size: int
    root: str  # in hexadecimal
    entries: int  # that were proven
    exhibits: int
    files: int
    signed_by: str | None  # the verifier key whose signature covers the checkpoint and every file
    key_given: bool  # false where the only key came from the zip itself
    checkpoint_given: bool
    recomputed: bool  # false where another revision of the law engine made the statement


def check_packet(path: Path, note: str | None = None, key: str | None = None) -> PacketCheck:
    """Raises Damaged at the first fault. `note` is a checkpoint from elsewhere, and `key` a verifier key."""
    hashes, files = unpack(path, (*_NEEDED, SEAL))
    if absent := [name for name in _NEEDED if name not in files]:
        raise unfit(f"it has no {absent[0]}, so it is no packet or is not whole")
    _check_manifest(files[MANIFEST], {name: each for name, each in hashes.items() if name not in (MANIFEST, SEAL)})
    try:
        proofs, statement = json.loads(files[PROOFS]), json.loads(files[STATEMENT])
        if proofs["format"] != FORMAT:
            raise LedgerError(f"the packet is in format {quoted(proofs['format'])}; upgrade ms4-es to check it")
        head = read_note(files[CHECKPOINT].decode())
        signed_by = _check_signatures(head, files, key, proofs["verifier_key"], vouched=note is not None)
        if note is not None:
            _check_against(head, read_note(note), key)
        entries = _proven(head, files[ENTRIES], proofs["paths"])
        case = _check_statement(head, entries, statement, hashes)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise unfit("its checkpoint, entries, proofs or statement are not in the form that a packet has") from None
    exhibits = sum(name.startswith("exhibits/") for name in hashes)
    return PacketCheck(
        *(case, head.origin, head.size, head.root.hex(), len(entries), exhibits, len(hashes), signed_by),
        key_given=key is not None,
        checkpoint_given=note is not None,
        recomputed=statement["engine"] == ENGINE,
    )


def _check_manifest(manifest: bytes, hashes: dict[str, str]) -> None:
    listed = {line[66:]: line[:64] for line in manifest.decode(errors="replace").splitlines()}
    for name in sorted(listed.keys() | hashes.keys()):
        if listed.get(name) != hashes.get(name):
            fault = "added" if name not in listed else "removed" if name not in hashes else "changed"
            raise unfit(f"{quoted(name)} was {fault}, going by {MANIFEST}")
    if manifest != manifest_of(hashes):
        raise unfit(f"{MANIFEST} was changed")


def _check_signatures(
    head: Head, files: dict[str, bytes], key: str | None, own: str | None, *, vouched: bool
) -> str | None:
    """The key that signed the packet. Under a key, an unsigned one needs a checkpoint that the key signed."""
    if not (head.signatures or own or SEAL in files):
        if key is not None and not vouched:
            raise Damaged("the packet is unsigned, so no key vouches for it; ask for a signed one, or add --checkpoint")
        return None
    if not (own and SEAL in files):
        raise unfit("part of its signature was removed")
    seal = read_note(files[SEAL].decode())
    for signed in (head, seal):
        check_signature(signed, own if key is None else key)
    if seal.body != sealed(head, files[MANIFEST]).body:
        raise unfit(f"{MANIFEST} is not the one that was signed, so a file was changed, added or removed")
    return own if key is None else key.strip()


def _check_against(head: Head, outside: Head, key: str | None) -> None:
    if key is not None:
        check_signature(outside, key)
    if outside.origin != head.origin:
        raise Damaged(f"the checkpoint is for {quoted(outside.origin)}, and the packet is from {quoted(head.origin)}")
    if outside.size != head.size:
        raise LedgerError(
            f"the checkpoint is of {outside.size:,} entries and the packet of {head.size:,}, and the zip can't link "
            f"them; ask for a packet made with --known-at {outside.size}, or check both against the full export"
        )
    if outside.root != head.root:
        raise unfit("its root is not the checkpoint's, so one of them comes from a rewritten log")


def _proven(head: Head, lines: bytes, paths: dict[str, list[str]]) -> list[AnyEntry]:
    entries = []
    for line, (number, path) in zip(lines.removesuffix(b"\n").split(b"\n"), paths.items(), strict=True):
        if not includes(head.root, head.size, int(number) - 1, leaf_hash(line), [*map(bytes.fromhex, path)]):
            raise unfit(f"entry {int(number)} is not in the checkpoint's log, so it or its proof was changed")
        entries.append(decode(line))
        if entries[-1].entry != int(number):
            raise unfit(f"entry {entries[-1].entry} stands in the place of entry {int(number)}")
    if entries[0].entry != 1 or getattr(entries[0].fact, "origin", None) != head.origin:
        raise unfit("its first entry does not name the checkpoint's ledger")
    return entries


def _check_statement(head: Head, entries: list[AnyEntry], stated: dict[str, Any], hashes: dict[str, str]) -> str:
    """Returns the case's id. Each entry counts its place in its case or town, so a gap shows, but not a lost tail."""
    own = [each for each in entries[1:] if each.case == stated["case"]]
    rules = [each for each in entries[1:] if each.case is None and each.town == own[0].town]
    if len(own) + len(rules) + 1 != len(entries) or stated["known_at"] != head.size:
        raise unfit("its statement is not about its entries")
    for stream in (own, rules):
        if gap := next((each for version, each in enumerate(stream, 1) if each.version != version), None):
            raise unfit(f"an entry before entry {gap.entry} was left out")
    attached = {exhibit_name(e.entry, e.fact.filename): e.fact.sha256 for e in own if type(e.fact) is EvidenceAttached}
    for name in hashes:
        if name.startswith("exhibits/") and attached.get(name) != hashes[name]:
            raise unfit(f"{quoted(name)} is not the file that the ledger recorded")
    if stated["engine"] == ENGINE:
        case, town = Case(own), Town(rules)
        statement = state(case, town, read_stored(stated["as_of"]), head.size)
        again = explain(case, town, statement).to_dict()
        if differing := [name for name in again | stated if again.get(name) != stated.get(name)]:
            raise unfit(f"its statement is not what its entries give ({quoted(differing[0])} differs)")
        for each in exhibits_in(statement):
            if exhibit_name(each.entry, each.fields["filename"]) not in hashes:
                raise unfit(f"exhibit {each.entry} was removed")
    return str(stated["case"])
