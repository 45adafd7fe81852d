"""Being a witness (c2sp.org/tlog-witness): it cosigns a ledger's checkpoint only if that extends the last one.

Its folder is all that it remembers. Each ledger has a subfolder there with the latest checkpoint, and the first and
last cosigned at each size, which are the ones that bound the entries' times. The audit reads them.
"""

import re
import secrets
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ms4_es.domain.wording import quoted
from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.checkpoints import (
    NAME,
    NOTE_LIMIT,
    Head,
    VerifierKey,
    check_signature,
    decoded,
    head_in,
    read_note,
    signature_lines,
    text_in,
    town_key,
)
from ms4_es.integrity.keys import load_key, locked, put
from ms4_es.integrity.witnesses.checkpoint_files import LATEST, SUFFIX
from ms4_es.integrity.witnesses.cosignatures import COSIGNING, cosign
from ms4_es.session import Clock
from ms4_es.store.merkle import EMPTY_ROOT, SIZE, extends

MOST_REQUEST = NOTE_LIMIT + 3000  # bytes: a checkpoint, and 63 lines of proof
_REQUEST = re.compile(r"old (0|[1-9][0-9]{0,17})\n((?:[^\n]+\n){0,63})\n(.*\n)", re.DOTALL)


class Reply(NamedTuple):
    status: int
    text: str
    media_type: str = "text/plain; charset=utf-8"
    alarm: str = ""  # for the witness's operator


class Witness:
    def __init__(self, folder: Path, clock: Clock, trusting: Iterable[str] = (), name: str | None = None) -> None:
        """`trusting` adds verifier keys to those in the folder. A key that signs another ledger is ORIGIN=KEY."""
        added = [*map(_trusted, trusting)]
        if name is not None and not (re.fullmatch(NAME, name) and name.isprintable() and len(name.encode()) < 256):
            raise LedgerError(f"{quoted(name)} can't name a witness; use no space or +, as in auditor.example.org")
        self.folder, self.clock = folder, clock
        self.signer = load_key(folder / "witness.key", name or f"witness/{secrets.token_hex(4)}", COSIGNING)
        if name not in (None, self.signer.key.name):
            raise LedgerError(f"the witness in {folder} is named {self.signer.key.name}; leave out the name")
        self.keys: dict[str, list[VerifierKey]] = {}
        with locked(folder / "witness.lock"):
            listed = folder / "trusted.txt"
            known = [*map(_trusted, text_in(listed).split())] if listed.exists() else []
            for origin, key in (every := dict.fromkeys([*known, *added])):
                self.keys.setdefault(origin, []).append(key)
            if len(every) > len(known):
                put(listed, "".join(f"{origin}={key}\n" for origin, key in every).encode())

    def add_checkpoint(self, body: bytes) -> Reply:
        try:
            old, proof, head = _parsed(body)
        except (LedgerError, UnicodeError):
            return Reply(400, "The body must be `old SIZE`, up to 63 lines of proof, an empty line and a checkpoint.\n")
        if not (keys := self.keys.get(head.origin)):
            return Reply(404, "This witness does not know that origin.\n")
        try:
            check_signature(head, *map(str, keys))
        except Damaged:
            return Reply(403, "The checkpoint has no good signature from a key that this witness trusts.\n")
        if old > head.size:
            return Reply(400, "The old size is above the checkpoint's.\n")
        head = replace(head, signatures=tuple(line for key in keys for line in key.signatures_on(head)[:1]))
        with locked(self.folder / "witness.lock"):
            return self._advance(self.folder / sha256(head.origin.encode()).hexdigest(), old, proof, head)

    def _advance(self, folder: Path, old: int, proof: list[bytes], head: Head) -> Reply:
        folder.mkdir(exist_ok=True)
        last = _latest(folder) or Head(head.origin, 0, EMPTY_ROOT)
        if old != last.size:
            shrunk = f"{head.origin} showed {head.size:,} entries, after {last.size:,}" if head.size < last.size else ""
            return Reply(409, f"{last.size}\n", "text/x.tlog.size", shrunk)
        if not extends(head.root, head.size, last.root, last.size, proof):
            refused = folder / f"{head.size:09}-{head.root.hex()[:16]}.refused"
            put(refused, head.note.encode())
            alarm = f"{head.origin} did not prove that it extends its first {old:,} entries; see {refused}"
            return Reply(422, "That checkpoint is not shown to extend the last one.\n", alarm=alarm)
        cosignature = cosign(self.signer, head, int(self.clock().timestamp()))
        note = head.with_signatures([cosignature]).note.encode()
        put(folder / LATEST, note)
        first = folder / f"{head.size:09}-first{SUFFIX}"
        put(folder / f"{head.size:09}-last{SUFFIX}" if first.exists() else first, note)
        return Reply(200, signature_lines([cosignature]))

    def latest(self, origin_hash: str) -> Reply:
        if re.fullmatch("[0-9a-f]{64}", origin_hash) and (self.folder / origin_hash).is_dir():
            with locked(self.folder / "witness.lock"):
                if head := _latest(self.folder / origin_hash):
                    return Reply(200, head.note)
        return Reply(404, "This witness has cosigned no checkpoint of that ledger.\n")


def _latest(folder: Path) -> Head | None:
    """The last cosigned checkpoint. Losing it is an error, since a ledger treated as new could show any history."""
    if (folder / LATEST).exists():
        return head_in(folder / LATEST)
    if any(folder.glob(f"*{SUFFIX}")):
        raise Damaged(f"{folder / LATEST} is gone; copy the checkpoint with the highest number to that name")
    return None


def _trusted(text: str) -> tuple[str, VerifierKey]:
    origin, key = found.groups() if (found := re.fullmatch(r"([^\s+=]+)=(\S+)", text.strip())) else (None, text)
    return origin or town_key(key).name, town_key(key)


def _parsed(body: bytes) -> tuple[int, list[bytes], Head]:
    found = _REQUEST.fullmatch(body.decode())
    proof = [*map(decoded, found[2].split("\n")[:-1])] if found else []
    if not found or any(len(node) != SIZE for node in proof) or "\r" in found[3]:
        raise LedgerError
    return int(found[1]), proof, read_note(found[3])
