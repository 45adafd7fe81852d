"""Witnesses' cosignatures (c2sp.org/tlog-cosignature). Ed25519 ones are made and checked; ML-DSA-44 ones, checked."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib import import_module

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.checkpoints import Head, Signature, Signer, VerifierKey
from ms4_es.integrity.witnesses.attestations import Attestation

COSIGNING, _ML_DSA = b"\x04", b"\x06"
_LENGTHS = (4 + 8 + 64, 4 + 8 + 2420)  # the key's id, the time, and each kind's signature
_YEAR_9000 = 221_845_392_000


def witness_key(text: str) -> VerifierKey:
    if key := VerifierKey.read(text, {COSIGNING: 32, _ML_DSA: 1312}):
        return key
    raise LedgerError("that is not a witness's key; give the whole line that the witness published: name+id+key")


def time_of(signature: Signature) -> int | None:
    """In seconds since 1970. None if the line is no cosignature."""
    seconds = int.from_bytes(signature[1][4:12])
    return seconds if len(signature[1]) in _LENGTHS and 0 < seconds < _YEAR_9000 else None


def cosign(signer: Signer, head: Head, seconds: int) -> Signature:
    return signer.key.name, signer.key.id + seconds.to_bytes(8) + signer.private.sign(_message(head, seconds))


def cosignatures_on(
    head: Head, trusted: Sequence[VerifierKey] = ()
) -> Iterator[tuple[Attestation, VerifierKey | None]]:
    """Yield each cosignature with its trusted key, if any. Raise Damaged if one in a trusted name is wrong."""
    for signature in head.signatures:
        seconds = time_of(signature)
        key = next((key for key in trusted if signature in key.signatures_on(head)), None)
        if key and not (seconds and _is_valid(key, head, seconds, signature[1][12:])):
            raise Damaged(f"the cosignature of {key.name} is wrong, so it was changed; get it again from the witness")
        if seconds:
            at = datetime.fromtimestamp(seconds, UTC)
            yield Attestation("cosignature", signature[0], at, head.size, checked=key is not None), key


def _message(head: Head, seconds: int) -> bytes:
    return f"cosignature/v1\ntime {seconds}\n{head.body}".encode()


def _is_valid(key: VerifierKey, head: Head, seconds: int, signature: bytes) -> bool:
    try:
        if key.kind == COSIGNING:
            Ed25519PublicKey.from_public_bytes(key.public).verify(signature, _message(head, seconds))
        else:
            name, origin = (bytes([len(text)]) + text for text in (key.name.encode(), head.origin.encode()))
            message = b"subtree/v1\n\0" + name + seconds.to_bytes(8) + origin + bytes(8) + head.size.to_bytes(8)
            mldsa = import_module("cryptography.hazmat.primitives.asymmetric.mldsa")
            mldsa.MLDSA44PublicKey.from_public_bytes(key.public).verify(signature, message + head.root)
    except (InvalidSignature, ValueError):
        return False
    except (AttributeError, ImportError, UnsupportedAlgorithm):
        raise LedgerError("that witness's key is ML-DSA-44; upgrade the `cryptography` package to check it") from None
    return True
