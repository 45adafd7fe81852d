"""Asks a timestamp authority or a witness over HTTP. It goes only to the address that it is given."""

import re
import time
import urllib.request
from base64 import b64encode
from http.client import HTTPException
from urllib.parse import urlsplit

from ms4_es.domain.wording import quoted
from ms4_es.errors import Damaged, LedgerError, Unavailable
from ms4_es.integrity.checkpoints import Head, Signature, read_note
from ms4_es.integrity.witnesses.checkpoint_files import MOST_REPLY
from ms4_es.integrity.witnesses.cosignatures import time_of
from ms4_es.store.merkle import Tree

TIMEOUT = 15  # seconds, for each step of an exchange and for the reply's body
MOST_COSIGNATURES = 8  # from one witness
_TRIES = 4
_REFUSALS = {
    403: "does not trust this key; give its operator the verifier key",
    404: "does not know this ledger; give its operator the verifier key, or check the address",
}


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if re.fullmatch(r"[!-~]+", url) and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            if parts.username is not None:
                raise LedgerError("an outside address can't hold a name or password; leave them out")
            return url
    except ValueError:
        pass
    raise LedgerError(f"{quoted(url)} is no web address; write it whole, as in https://witness.example.org")


def ask_authority(url: str, head: Head) -> bytes:
    """The reply, exactly as the authority sent it."""
    from ms4_es.integrity.witnesses.timestamps import request_for, timestamp_on

    query, nonce = request_for(head)
    status, reply = _post(url, query, "application/timestamp-query")
    if status != 200:
        raise Unavailable(f"it answered with the status {status}; check the address, or try again later")
    timestamp_on(head, reply, nonce=nonce)
    return reply


def ask_witness(prefix: str, head: Head, tree: Tree) -> list[Signature]:
    """c2sp.org/tlog-witness. The witness itself says what size it last saw, so nothing need be remembered of it."""
    old = 0
    for _ in range(_TRIES):
        proof = "".join(f"{b64encode(node).decode()}\n" for node in tree.consistency(old))
        body = f"old {old}\n{proof}\n{head.note}".encode()
        status, reply = _post(f"{prefix.rstrip('/')}/add-checkpoint", body, "text/plain; charset=utf-8")
        if status == 200:
            return _cosignatures(head, reply)
        size = int(reply) if re.fullmatch(rb"\d{1,18}\n?", reply) else None
        # Version 1.0.0 answers 409 to another root at the same size, and later versions answer 422.
        if status == 422 or (status == 409 and old == head.size and size in (None, old)):
            raise Damaged(f"it refused a fork: the first {old:,} entries are not those that it cosigned before")
        if status != 409 or size is None:
            raise Unavailable(f"it {_REFUSALS.get(status, f'answered with the status {status}; try again later')}")
        if (old := size) > head.size:
            raise Damaged(f"it refused a rollback: it has cosigned {old:,} entries, and this ledger has {head.size:,}")
    raise Unavailable("it kept changing the size that it last saw; try again")


def _cosignatures(head: Head, reply: bytes) -> list[Signature]:
    """A witness's lines can't take the place of the town's own signature."""
    try:
        signed = read_note(f"{head.body}\n{reply.decode()}")
    except (LedgerError, UnicodeError):
        signed = Head(head.origin, head.size, head.root)
    town_keys = {(name, blob[:4]) for name, blob in head.signatures}
    found = [
        signature
        for signature in signed.signatures
        if time_of(signature) and (signature[0], signature[1][:4]) not in town_keys
    ]
    if signed.body != head.body or not 0 < len(found) <= MOST_COSIGNATURES:
        raise Unavailable("its answer is no cosignature; check the address")
    return found


def _post(url: str, body: bytes, content_type: str) -> tuple[int, bytes]:
    """It follows no redirect. The system's proxy is used, but never for this machine."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    if urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        opener.add_handler(urllib.request.ProxyHandler())
    request = urllib.request.Request(url, body, {"Content-Type": content_type, "User-Agent": "ms4-es"})
    try:
        with opener.open(request, timeout=TIMEOUT) as response:
            reply, deadline = b"", time.monotonic() + TIMEOUT
            while chunk := response.read1(MOST_REPLY):
                if len(reply := reply + chunk) > MOST_REPLY or time.monotonic() > deadline:
                    raise Unavailable("its answer is too long or too slow; check the address")
            return response.status, reply
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        cause = getattr(cause, "strerror", None) or str(cause)[:100] or type(cause).__name__
        raise Unavailable(f"it could not be reached ({cause}); check the address, or try again later") from None
