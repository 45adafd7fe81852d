"""Checks a packet's zip with no ledger at hand."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ms4_es.access.register import with_reductions
from ms4_es.documents.packet.bundle import (
    CHECKPOINT,
    ENTRIES,
    FORMAT,
    MANIFEST,
    PROOFS,
    REDACTED,
    REDACTED_FORMAT,
    SEAL,
    STATEMENT,
    WITHHELD,
    exhibit_name,
    manifest_of,
    sealed,
)
from ms4_es.documents.packet.unpacking import unfit, unpack
from ms4_es.domain.answer import Answer
from ms4_es.domain.case import Case
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import ContentPurged, EvidenceAttached
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import read_stored
from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.checkpoints import Head, check_signature, read_note
from ms4_es.integrity.witnesses.attestations import Attestation
from ms4_es.integrity.witnesses.evidence import Examiner
from ms4_es.integrity.witnesses.verifier_inputs import NOTHING, Brought
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import ENGINE
from ms4_es.store.codec import decode
from ms4_es.store.merkle import extends, includes, leaf_hash

_NEEDED = (MANIFEST, CHECKPOINT, PROOFS, STATEMENT)
# Gives a ledger's consistency proof between two sizes, if it can. A proof checks itself, whatever its source.
Prover = Callable[[str, int, int], Sequence[bytes] | None]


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
    checkpoint_size: int | None  # of the checkpoint that was given; of several, the largest
    beyond_checkpoint: tuple[int, ...]  # the packet's entries that came after that checkpoint
    attestations: tuple[Attestation, ...]  # that checkpoint's timestamps and cosignatures
    public_copy: bool  # it withholds the stored entries, so none is proven
    purged: dict[int, int | None]  # exhibits that it says were destroyed, and any proven entry that records that
    redacted: tuple[int, ...]  # entries given by hash: each is proven to exist, but its redacted copy is not proven
    withheld_exhibits: tuple[int, ...]  # left out, or given only as cleaned copies


def check_packet(path: Path, brought: Brought = NOTHING, prover: Prover = lambda *_: None) -> PacketCheck:
    """Raises Damaged at the first fault."""
    if brought.trusts_outsiders and not brought.checkpoints:
        raise LedgerError("a packet bears no cosignature or timestamp; give a witnessed one with --checkpoint")
    hashes, files = unpack(path, (*_NEEDED, ENTRIES, REDACTED, SEAL))
    public = WITHHELD in hashes and ENTRIES not in hashes
    if absent := [name for name in (*_NEEDED, *([ENTRIES] if not public else [])) if name not in files]:
        raise unfit(f"it has no {absent[0]}, so it is no packet or is not whole")
    _check_manifest(files[MANIFEST], {name: digest for name, digest in hashes.items() if name not in (MANIFEST, SEAL)})
    try:
        proofs, statement = json.loads(files[PROOFS]), json.loads(files[STATEMENT])
        if proofs["format"] not in (FORMAT, REDACTED_FORMAT):
            raise LedgerError(f"the packet is in format {quoted(proofs['format'])}; upgrade ms4-es to check it")
        head, purged = read_note(files[CHECKPOINT].decode()), tuple(map(int, proofs.get("purged", ())))
        signed_by = _check_signatures(head, files, brought, proofs["verifier_key"])
        leaves = {int(number): bytes.fromhex(leaf) for number, leaf in proofs.get("leaves", {}).items()}
        withheld = tuple(map(int, proofs.get("withheld_exhibits", ())))
        entries = [] if public else _proven(head, files, proofs["paths"], leaves)
        if not public:
            _check_statement(head, entries, statement, hashes, (*purged, *withheld))
        case, recomputed = str(statement["case"]), not public and statement["engine"] == ENGINE
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise unfit("its checkpoint, entries, proofs or statement are not in the form that a packet has") from None
    outside = [*Examiner(brought).all_brought(head.origin)]
    for other in {checkpoint.head.body: checkpoint.head for checkpoint in outside}.values():
        _check_against(head, other, prover)
    size = max((checkpoint.head.size for checkpoint in outside), default=None)
    exhibits = sum(name.startswith("exhibits/") for name in hashes)
    return PacketCheck(
        case=case,
        origin=head.origin,
        size=head.size,
        root=head.root.hex(),
        entries=len(entries),
        exhibits=exhibits,
        files=len(hashes),
        signed_by=signed_by,
        key_given=bool(brought.keys),
        checkpoint_given=bool(outside),
        recomputed=recomputed,
        checkpoint_size=size,
        beyond_checkpoint=tuple(entry.entry for entry in entries if size is not None and entry.entry > size),
        attestations=tuple(attestation for checkpoint in outside for attestation in checkpoint.attestations),
        public_copy=public,
        purged={number: _purges([one for one in entries if one.entry not in leaves]).get(number) for number in purged},
        redacted=tuple(entry.entry for entry in entries if entry.entry in leaves),
        withheld_exhibits=withheld,
    )


def _check_manifest(manifest: bytes, hashes: dict[str, str]) -> None:
    listed = {line[66:]: line[:64] for line in manifest.decode(errors="replace").splitlines()}
    for name in sorted(listed.keys() | hashes.keys()):
        if listed.get(name) != hashes.get(name):
            fault = "added" if name not in listed else "removed" if name not in hashes else "changed"
            raise unfit(f"{quoted(name)} was {fault}, going by {MANIFEST}")
    if manifest != manifest_of(hashes):
        raise unfit(f"{MANIFEST} was changed")


def _check_signatures(head: Head, files: dict[str, bytes], brought: Brought, own: str | None) -> str | None:
    """The key that signed the packet. Under a key, an unsigned one needs a checkpoint that the key signed."""
    if not (head.signatures or own or SEAL in files):
        if brought.keys and not brought.checkpoints:
            raise Damaged("the packet is unsigned, so no key vouches for it; ask for a signed one, or add --checkpoint")
        return None
    if not (own and SEAL in files):
        raise unfit("part of its signature was removed")
    seal, key = read_note(files[SEAL].decode()), check_signature(head, *brought.keys or [own])
    check_signature(seal, key)
    if seal.body != sealed(head, files[MANIFEST]).body:
        raise unfit(f"{MANIFEST} is not the one that was signed, so a file was changed, added or removed")
    return key


def _check_against(head: Head, outside: Head, prover: Prover) -> None:
    if outside.origin != head.origin:
        raise Damaged(f"the checkpoint is for {quoted(outside.origin)}, and the packet is from {quoted(head.origin)}")
    old, new = sorted((head, outside), key=lambda head: head.size)
    if old.size == new.size:
        if outside.root != head.root:
            raise unfit("its root is not the checkpoint's, so one of them comes from a rewritten log")
    elif (path := prover(head.origin, old.size, new.size) if old.size else []) is None:
        raise LedgerError(
            f"the checkpoint is of {outside.size:,} entries and the packet of {head.size:,}, so a consistency proof "
            f"must link them; ask the town for the output of `ms4 prove --since {old.size} --size {new.size}`, and "
            "give it with --proof. Or give the ledger or its export with --ledger"
        )
    elif not extends(new.root, new.size, old.root, old.size, path):
        raise Damaged(
            "the consistency proof does not link the packet to the checkpoint: the proof is wrong, "
            "or one of them comes from a rewritten log; ask the town to account for it"
        )


def _proven(
    head: Head, files: dict[str, bytes], paths: dict[str, list[str]], leaves: dict[int, bytes]
) -> list[AnyEntry]:
    """An entry in `leaves` is proven by that hash, and read from its redacted copy."""
    stored, copies = (files.get(name, b"").splitlines()[::-1] for name in (ENTRIES, REDACTED))
    if len(copies) != len(leaves) or len(stored) + len(copies) != len(paths):
        raise unfit("an entry was removed or repeated")
    entries = []
    for number, path in paths.items():
        line = copies.pop() if int(number) in leaves else stored.pop()
        leaf = leaves.get(int(number)) or leaf_hash(line)
        if not includes(head.root, head.size, int(number) - 1, leaf, [*map(bytes.fromhex, path)]):
            raise unfit(f"entry {int(number)} is not in the checkpoint's log, so it or its proof was changed")
        entries.append(decode(line))
        if entries[-1].entry != int(number):
            raise unfit(f"entry {entries[-1].entry} stands in the place of entry {int(number)}")
    if entries[0].entry != 1 or getattr(entries[0].fact, "origin", None) != head.origin:
        raise unfit("its first entry does not name the checkpoint's ledger")
    return entries


def _purges(entries: list[AnyEntry]) -> dict[int, int]:
    """By the entry purged. One that came after the packet's last entry is outside its tree, and can't be proven."""
    return {entry.fact.entry: entry.entry for entry in entries if type(entry.fact) is ContentPurged}


def _check_statement(
    head: Head, entries: list[AnyEntry], stated: dict[str, Any], hashes: dict[str, str], excused: Sequence[int]
) -> None:
    """Each entry counts its place in its case or town, so a gap shows, but not a lost tail."""
    in_case = [entry for entry in entries[1:] if entry.case == stated["case"]]
    rules = [entry for entry in entries[1:] if entry.case is None and entry.town == in_case[-1].town]
    if len(in_case) + len(rules) + len(_purges(entries)) + 1 != len(entries) or stated["known_at"] != head.size:
        raise unfit("its statement is not about its entries")
    for stream in (in_case, rules):
        if gap := next((entry for version, entry in enumerate(stream, 1) if entry.version != version), None):
            raise unfit(f"an entry before entry {gap.entry} was left out")
    attached = {
        exhibit_name(e.entry, e.fact.filename): (e.entry, e.fact.sha256)
        for e in in_case
        if type(e.fact) is EvidenceAttached
    }
    for name in hashes:
        if name.startswith("exhibits/") and (name not in attached or attached[name][1] != hashes[name]):
            raise unfit(f"{quoted(name)} is not the file that the ledger recorded")
    if stated["engine"] == ENGINE:
        case, town = Case(in_case), Town(rules)
        statement = with_reductions(state(case, town, read_stored(stated["as_of"]), head.size), case, town)
        again = explain(case, town, statement).to_dict()
        if differing := [name for name in again | stated if again.get(name) != stated.get(name)]:
            raise unfit(f"its statement is not what its entries give ({quoted(differing[0])} differs)")
    absent = {number for name, (number, _) in attached.items() if name not in hashes} - {*excused}
    if removed := [line["entry"] for line in stated["timeline"] if line["entry"] in absent and not line["voided"]]:
        raise unfit(f"the file of entry {removed[0]} was removed")
