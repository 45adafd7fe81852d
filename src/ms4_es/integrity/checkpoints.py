"""Checkpoints as C2SP signed notes (c2sp.org/signed-note and c2sp.org/tlog-checkpoint), signed with Ed25519."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ms4_es.domain.decoding import decode_text
from ms4_es.domain.wording import quoted
from ms4_es.errors import Damaged, LedgerError
from ms4_es.files import open_file
from ms4_es.store.merkle import Tree

NOTE_LIMIT = 100_000
ED25519 = b"\x01"
NAME = r"[^\s+]+"
_DASH = "\N{EM DASH}"
Signature = tuple[str, bytes]  # the key's name, and its id followed by what it signed with


@dataclass(frozen=True, slots=True)
class Head:
    """What a checkpoint says: a ledger's origin, a size, and the root at that size."""

    origin: str
    size: int
    root: bytes
    signatures: tuple[Signature, ...] = ()
    text: str = ""  # the bytes that the signatures cover

    @property
    def three_lines(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"

    @property
    def body(self) -> str:
        return self.text or self.three_lines

    @property
    def note(self) -> str:
        return f"{self.body}\n{signature_lines(self.signatures)}"

    def with_signatures(self, more: Iterable[Signature]) -> "Head":
        """A key's new signature takes the place of its old one."""
        by_key = {(name, blob[:4]): (name, blob) for name, blob in (*self.signatures, *more)}
        return replace(self, signatures=tuple(by_key.values()))


@dataclass(frozen=True, slots=True)
class VerifierKey:
    name: str
    kind: bytes  # the byte that names its algorithm and use
    public: bytes

    @classmethod
    def read(cls, text: str, lengths: Mapping[bytes, int]) -> "VerifierKey | None":
        """None unless it is a whole key of one of these kinds."""
        found = re.fullmatch(rf"({NAME})\+([0-9a-f]{{8}})\+(\S+)", text.strip().encode(errors="replace").decode())
        if found and (blob := decoded(found[3])) and lengths.get(blob[:1]) == len(blob) - 1:
            return key if (key := cls(found[1], blob[:1], blob[1:])).id.hex() == found[2] else None
        return None

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + self.kind + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(self.kind + self.public).decode()}"

    def signatures_on(self, head: Head) -> list[Signature]:
        """The signatures that have this key's name and id. They are not verified here."""
        return [signature for signature in head.signatures if signature[0] == self.name and signature[1][:4] == self.id]


class Signer:
    def __init__(self, name: str, private: Ed25519PrivateKey, kind: bytes = ED25519) -> None:
        self.private = private
        self.key = VerifierKey(name, kind, private.public_key().public_bytes_raw())
        self.verifier_key = str(self.key)

    def sign(self, head: Head) -> str:
        signature = self.key.name, self.key.id + self.private.sign(head.body.encode())
        return replace(head, signatures=(signature,)).note


def decoded(text: str) -> bytes:
    """Empty unless the text is base64, in its one canonical spelling."""
    try:
        value = b64decode(text, validate=True)
    except ValueError:
        return b""
    return value if b64encode(value).decode() == text else b""


def signature_lines(signatures: Iterable[Signature]) -> str:
    return "".join(f"{_DASH} {name} {b64encode(blob).decode()}\n" for name, blob in signatures)


def text_in(path: Path) -> str:
    """Read a checkpoint or a key, without the spaces and line endings that mail and editors add."""
    with open_file(path) as file:
        text = decode_text(file.read(4 * NOTE_LIMIT + 4)) or ""  # enough to show that a checkpoint is too long
    return "\n".join(line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text)).strip("\n") + "\n"


def head_in(path: Path) -> Head:
    try:
        return read_note(text_in(path))
    except LedgerError as error:
        raise LedgerError(f"{path}: {error}") from None


def read_note(note: str) -> Head:
    """Parses a checkpoint, signed or not. It checks no signature."""
    note = note.lstrip("\ufeff").replace("\r\n", "\n")
    if len(note) > NOTE_LIMIT or re.search(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", note):
        raise _malformed("it is too long, or holds control characters")
    body, blank, signed = note.rpartition("\n\n")
    body, signed = (body + "\n", signed) if blank else (note, "")
    lines = body.split("\n")
    if len(lines) < 4 or lines[-1] or not all(lines[:-1]):
        raise _malformed("it needs three lines: the origin, the size and the root")
    if not re.fullmatch(r"0|[1-9][0-9]{0,17}", lines[1]):
        raise _malformed("its second line is not a size")
    if len(root := decoded(lines[2])) != 32:
        raise _malformed("its third line is not a SHA-256 root in base64")
    signatures = []
    for line in signed.removesuffix("\n").split("\n") if signed else ():
        found = re.fullmatch(rf"{_DASH} ({NAME}) (\S+)", line)
        if not found or len(signature := decoded(found[2])) < 5:
            raise _malformed("a signature line can't be read")
        signatures.append((found[1], signature))
    return Head(lines[0], int(lines[1]), root, tuple(signatures), body)


def _malformed(why: str) -> LedgerError:
    return LedgerError(f"that is not a checkpoint: {why}; give the file exactly as it was written")


def town_key(text: str) -> VerifierKey:
    if key := VerifierKey.read(text, {ED25519: 32}):
        return key
    raise LedgerError("that is not a verifier key; give the whole line that came with the checkpoint: name+id+key")


def check_signature(head: Head, *verifier_keys: str) -> str:
    """Returns one of these keys that signed it."""
    signers = [key for key in map(town_key, verifier_keys) if key.signatures_on(head)]
    if not signers:
        raise Damaged("the checkpoint is not signed with that key; check that the two belong together")
    try:
        for key in signers:
            for _, blob in key.signatures_on(head):
                Ed25519PublicKey.from_public_bytes(key.public).verify(blob[4:], head.body.encode())
    except (InvalidSignature, ValueError):
        raise Damaged("the checkpoint's signature is wrong, so it was changed; get it again from its sender") from None
    return str(signers[0])


def check_extends(origin: str, tree: Tree, head: Head) -> None:
    if head.origin != origin:
        raise Damaged(
            f"the checkpoint is for {quoted(head.origin)} and this ledger is {origin}: it is another, or was replaced"
        )
    if head.size > tree.size:
        raise Damaged(f"the ledger was truncated: entries {tree.size + 1} to {head.size} of the checkpoint are gone")
    if tree.root_at(head.size) != head.root:
        raise Damaged(
            f"the ledger was rewritten: its first {head.size} entries no longer have the checkpoint's root. "
            "Compare it with an export or backup from that time to find which"
        )
