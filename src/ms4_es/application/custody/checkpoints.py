"""Checkpoints as C2SP signed notes (c2sp.org/signed-note and c2sp.org/tlog-checkpoint), signed with Ed25519."""

import binascii
import os
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ms4_es.errors import Damaged, LedgerError

NOTE_LIMIT = 100_000
_ED25519 = b"\x01"
_NAME = r"[^\s+]+"
_DASH = "\N{EM DASH}"


@dataclass(frozen=True, slots=True)
class Head:
    """What a checkpoint says: a ledger's origin, a size, and the root at that size."""

    origin: str
    size: int
    root: bytes
    signatures: tuple[tuple[str, bytes], ...] = ()
    text: str = ""  # the bytes that the signatures cover

    @property
    def body(self) -> str:
        return self.text or f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"


def _key_id(name: str, public: bytes) -> bytes:
    return sha256(name.encode() + b"\n" + _ED25519 + public).digest()[:4]


def _decoded(text: str) -> bytes:
    try:
        value = b64decode(text, validate=True)
    except (binascii.Error, ValueError):
        return b""
    return value if b64encode(value).decode() == text else b""


class Signer:
    def __init__(self, name: str, key: Ed25519PrivateKey) -> None:
        self.name = name
        self._key = key
        public = key.public_key().public_bytes_raw()
        self._id = _key_id(name, public)
        self.verifier_key = f"{name}+{self._id.hex()}+{b64encode(_ED25519 + public).decode()}"

    @classmethod
    def from_file(cls, path: Path, name: str) -> "Signer":
        """Loads the private key, making it first if the file does not exist."""
        if not path.exists():
            cls._create(path, name)
        if os.name == "posix" and path.stat().st_mode & 0o077:
            raise LedgerError(f"others can read the signing key {path}; run `chmod 600` on it")
        with path.open(encoding="utf-8", errors="replace") as file:
            found = re.fullmatch(rf"PRIVATE\+KEY\+({_NAME})\+[0-9a-f]{{8}}\+(\S+)\s*", file.read(NOTE_LIMIT))
        seed = _decoded(found[2]) if found else b""
        if not found or len(seed) != 33 or seed[:1] != _ED25519:
            raise LedgerError(f"{path} is not a signing key; name the key's own file, or a new path to make one")
        return cls(found[1], Ed25519PrivateKey.from_private_bytes(seed[1:]))

    @classmethod
    def _create(cls, path: Path, name: str) -> None:
        key = Ed25519PrivateKey.generate()
        seed = b64encode(_ED25519 + key.private_bytes_raw()).decode()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            file.write(f"PRIVATE+KEY+{name}+{cls(name, key)._id.hex()}+{seed}\n")
            file.flush()
            os.fsync(file.fileno())

    def sign(self, head: Head) -> str:
        signature = b64encode(self._id + self._key.sign(head.body.encode())).decode()
        return f"{head.body}\n{_DASH} {self.name} {signature}\n"


def read_note(note: str) -> Head:
    """Parses a checkpoint, signed or not. It checks no signature."""
    if len(note) > NOTE_LIMIT or re.search(
        r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", note := note.lstrip("\ufeff").replace("\r\n", "\n")
    ):
        raise _malformed("it is too long, or holds control characters")
    body, blank, signed = note.rpartition("\n\n")
    body, signed = (body + "\n", signed) if blank else (note, "")
    lines = body.split("\n")
    if len(lines) < 4 or lines[-1] or not all(lines[:-1]):
        raise _malformed("it needs three lines: the origin, the size and the root")
    if not re.fullmatch(r"0|[1-9][0-9]{0,17}", lines[1]):
        raise _malformed("its second line is not a size")
    if len(root := _decoded(lines[2])) != 32:
        raise _malformed("its third line is not a SHA-256 root in base64")
    signatures = []
    for line in signed.removesuffix("\n").split("\n") if signed else ():
        found = re.fullmatch(rf"{_DASH} ({_NAME}) (\S+)", line)
        if not found or len(signature := _decoded(found[2])) < 5:
            raise _malformed("a signature line can't be read")
        signatures.append((found[1], signature))
    return Head(lines[0], int(lines[1]), root, tuple(signatures), body)


def _malformed(why: str) -> LedgerError:
    return LedgerError(f"that is not a checkpoint: {why}; give the file exactly as `ms4 checkpoint` wrote it")


def check_signature(head: Head, verifier_key: str) -> None:
    found = re.fullmatch(rf"({_NAME})\+([0-9a-f]{{8}})\+(\S+)", verifier_key.strip().encode(errors="replace").decode())
    key = _decoded(found[3]) if found else b""
    if not found or len(key) != 33 or key[:1] != _ED25519 or _key_id(found[1], key[1:]).hex() != found[2]:
        raise LedgerError("that is not a verifier key; give the whole line that `ms4 checkpoint` printed: name+id+key")
    ours = [each[4:] for name, each in head.signatures if name == found[1] and each[:4].hex() == found[2]]
    if not ours:
        raise Damaged("the checkpoint is not signed with that key; check that the two belong together")
    try:
        for signature in ours:
            Ed25519PublicKey.from_public_bytes(key[1:]).verify(signature, head.body.encode())
    except (InvalidSignature, ValueError):
        raise Damaged("the checkpoint's signature is wrong, so it was changed; get it again from its keeper") from None
