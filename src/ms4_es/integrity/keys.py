"""Private keys, and the locks and small files that go with them."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ms4_es.errors import LedgerError, Unavailable
from ms4_es.integrity.checkpoints import ED25519, NAME, Signer, decoded, text_in
from ms4_es.store.atomic_files import new_file

LONGEST_WAIT = 120  # seconds


def load_key(path: Path, name: str, kind: bytes = ED25519) -> Signer:
    """Loads the private key, making it first, under `name`, if the file does not exist."""
    if not path.exists():
        _create_key(path.resolve(), Signer(name, Ed25519PrivateKey.generate(), kind))
    if os.name == "posix" and path.stat().st_mode & 0o077:
        message = f"others can read the signing key {path}; have it made readable by its owner alone"
        raise LedgerError(message, code="key_not_private")
    found = re.fullmatch(rf"PRIVATE\+KEY\+({NAME})\+[0-9a-f]{{8}}\+(\S+)\s*", text_in(path))
    seed = decoded(found[2]) if found else b""
    if not found or len(seed) != 33 or seed[:1] != kind:
        raise LedgerError(f"{path} is not a signing key; name the key's own file, or a new path to make one")
    return Signer(found[1], Ed25519PrivateKey.from_private_bytes(seed[1:]), kind)


def _create_key(path: Path, signer: Signer) -> None:
    seed = b64encode(signer.key.kind + signer.private.private_bytes_raw()).decode()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with new_file(path) as draft:
            draft.write_bytes(f"PRIVATE+KEY+{signer.key.name}+{signer.key.id.hex()}+{seed}\n".encode())
    except LedgerError:
        if not path.is_file():  # else another signer made one first, and both use that
            raise


def put(path: Path, content: bytes) -> None:
    """Write a small public file atomically. It is on disk when this returns."""
    with new_file(path, replace=True, private=False) as draft:
        draft.write_bytes(content)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Admit one thread of one process at a time. The system frees the lock if its holder is killed."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(path, timeout=LONGEST_WAIT, mode=0o600).acquire(poll_interval=0.01)
    except Timeout:
        raise Unavailable(f"another program has held {path} for {LONGEST_WAIT} seconds; try again") from None
    with lock:
        yield
