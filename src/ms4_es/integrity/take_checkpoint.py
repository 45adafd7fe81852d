"""Takes a checkpoint: verifies, signs, asks the outside parties, and writes it down."""

from base64 import b64encode
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from ms4_es.errors import Damaged, LedgerError, Unavailable
from ms4_es.integrity.backup import write_output
from ms4_es.integrity.checkpoints import Head, check_extends, head_in, read_note
from ms4_es.integrity.keys import put
from ms4_es.integrity.settings_folder import first_writable
from ms4_es.integrity.signing import NeedsNewKey, SigningKey
from ms4_es.integrity.verify import Checkpoint, checked_tree, default_key_file
from ms4_es.integrity.witnesses import checkpoint_files
from ms4_es.integrity.witnesses.attestations import Attestation, attested, in_utc
from ms4_es.integrity.witnesses.cosignatures import cosignatures_on
from ms4_es.integrity.witnesses.evidence import attestations_of
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.recorded_times import TOLERANCE
from ms4_es.store.merkle import Tree


@dataclass(frozen=True, slots=True)
class Parties:
    """The URLs of the timestamp authority and the witnesses to ask."""

    authority: str | None = None
    witnesses: Sequence[str] = ()

    def __post_init__(self) -> None:
        for url in self.urls:
            from ms4_es.integrity.witnesses.client import checked_url

            checked_url(url)

    @property
    def urls(self) -> list[str]:
        return [*dict.fromkeys([*([] if self.authority is None else [self.authority]), *self.witnesses])]

    def only(self, urls: Collection[str]) -> "Parties":
        return Parties(
            self.authority if self.authority in urls else None,
            [witness for witness in self.witnesses if witness in urls],
        )

    def role_of(self, url: str) -> str:
        return "timestamp authority" if url == self.authority else "witness"


@dataclass(frozen=True, slots=True)
class Taken:
    checkpoint: Checkpoint
    answers: dict[str, Attestation | LedgerError]  # by address
    kept_in: Path | None
    retired: Path | None

    def raise_failures(self) -> None:
        failed = {url: error for url, error in self.answers.items() if isinstance(error, LedgerError)}
        if failed:
            kind = Damaged if any(isinstance(error, Damaged) for error in failed.values()) else Unavailable
            details = "".join(f"\n  {url}: {error}" for url, error in failed.items())
            raise kind(f"the checkpoint is signed, but not everyone who was asked has witnessed it:{details}")


def take(
    session: LedgerSession, key_file: Path | None, parties: Parties, out: Path | None = None, *, new_key: bool = False
) -> Taken:
    """A party that fails does not stop the others, and whatever was obtained is written."""
    origin, retired = session.origin(), None
    tree = checked_tree(session)  # first, so that a damaged ledger or a wrong output path makes and retires no key
    _replaced(session, out, tree)
    key_file = key_file or default_key_file(origin)
    if new_key and key_file.exists():
        retired = SigningKey(key_file, origin).retire()
    key = SigningKey(key_file, origin)
    with key.turn("checkpoint"):  # so that witnesses and files see one key's checkpoints in order
        if session.log.head() != tree.size:
            tree = checked_tree(session, log_only=True)
        old = _replaced(session, out, tree)
        key.admit(session, tree)
        signed = read_note(key.signer.sign(Head(origin, tree.size, tree.root)))
        asked = session.clock()
        head, reply, answers = _ask(parties, signed, tree)
        fresh = [answer for answer in answers.values() if isinstance(answer, Attestation)]
        try:
            kept_in = _save_copy(session, head, reply) if fresh else None
        finally:
            if out:
                head, reply = _write(session, out, old, head, reply)
    cautions = [*_clock_cautions(session, fresh, asked)]
    if key.folder is None:
        cautions.append(
            f"nothing can be written beside {key_file} or in your settings, so a later fork won't be refused"
        )
    timestamp, seen = b64encode(reply).decode() if reply else None, tuple(attestations_of(head, reply))
    checkpoint = Checkpoint(head.note, key.signer.verifier_key, tree.size, str(key_file), timestamp, seen, (*cautions,))
    return Taken(checkpoint, answers, kept_in, retired)


def _replaced(session: LedgerSession, out: Path | None, tree: Tree) -> Head | None:
    """Return the checkpoint that is already in `out`, if any. Refuse to replace it unless the ledger extends it."""
    if out and not out.parent.is_dir():
        raise LedgerError(f"there is no folder {out.parent}; create it, or check the path")
    if not (out and out.is_file() and out.stat().st_size):
        return None
    old = head_in(out)
    if tree.size < old.size <= session.log.head():  # another signer has written it since the tree was made
        tree = checked_tree(session, log_only=True)
    try:
        check_extends(session.origin(), tree, old)
    except Damaged as error:
        raise NeedsNewKey(
            f"{out} is left as it is, since {error}. After a restore from a backup, keep that file, "
            "and sign with a new key into a new file"
        ) from None
    return old


def _ask(parties: Parties, signed: Head, tree: Tree) -> tuple[Head, bytes | None, dict[str, Attestation | LedgerError]]:
    head, reply = signed, None
    answers: dict[str, Attestation | LedgerError] = {}
    for url in parties.urls:
        from ms4_es.integrity.witnesses.client import ask_authority, ask_witness

        try:
            if url == parties.authority:
                [answers[url]] = attestations_of(signed, reply := ask_authority(url, signed))
            if url in parties.witnesses:
                cosignatures = ask_witness(url, signed, tree)
                answers[url] = next(cosignatures_on(signed.with_signatures(cosignatures)))[0]
                head = head.with_signatures(cosignatures)
        except LedgerError as error:
            answers[url] = error
    return head, reply, answers


def _save_copy(session: LedgerSession, head: Head, reply: bytes | None) -> Path | None:
    """Save a copy for the audit. Of those with one size and the same witnesses, only the first and last matter."""
    if folder := first_writable(checkpoint_files.town_folders(session)):
        attestations = attestations_of(head, reply)
        attesters = sorted((attestation.kind, attestation.by) for attestation in attestations)
        mark = sha256(repr([head.root, *attesters]).encode()).hexdigest()[:8]
        latest = max(attestation.at for attestation in attestations)
        path = folder / f"{head.size:09}-{latest:%Y%m%dT%H%M%SZ}-{mark}{checkpoint_files.SUFFIX}"
        if reply:
            put(checkpoint_files.timestamp_file(path), reply)
        put(path, head.note.encode())
        for between in sorted(folder.glob(f"{head.size:09}-*-{mark}{checkpoint_files.SUFFIX}"))[1:-1]:
            between.unlink(missing_ok=True)
            checkpoint_files.timestamp_file(between).unlink(missing_ok=True)
    return folder


def _write(
    session: LedgerSession, out: Path, old: Head | None, head: Head, reply: bytes | None
) -> tuple[Head, bytes | None]:
    """Keep the old checkpoint's cosignatures and timestamp if they still apply. Otherwise set its timestamp aside."""
    old_reply, beside = checkpoint_files.timestamp_beside(out), checkpoint_files.timestamp_file(out)
    if old and old.body == head.body:
        head = old.with_signatures(head.signatures)
    if old_reply is not None:
        try:
            attestations_of(head, old_reply)
            reply = reply or old_reply
        except Damaged:
            _set_aside(session, beside, old_reply)
    write_output(out, head.note.encode())
    if reply and reply != old_reply and out.is_file():
        write_output(beside, reply)
    return head, reply


def _set_aside(session: LedgerSession, path: Path, reply: bytes) -> None:
    """A timestamp that no longer applies is removed if the town's folder has it, and otherwise only renamed."""
    with suppress(OSError):
        if any(checkpoint_files.timestamp_beside(copy) == reply for copy in checkpoint_files.witnessed(session)[::-1]):
            path.unlink()
            return
    path.replace(f"{path}.{sha256(reply).hexdigest()[:8]}.old")


def _clock_cautions(session: LedgerSession, fresh: Sequence[Attestation], asked: datetime) -> Iterator[str]:
    """The outside parties read their clocks between `asked` and now."""
    now = session.clock()
    for attestation in fresh:
        outside = attested(attestation, flagged=False)
        if not asked - TOLERANCE <= attestation.at <= now + TOLERANCE:
            how = "ahead of" if now > attestation.at else "behind"
            yield f"this machine's clock says {in_utc(now)}, {how} {outside}; set it right before recording"
            return
        claimed = datetime.fromisoformat(session.entry(attestation.size).recorded_at)
        if claimed > attestation.at + TOLERANCE:
            yield (
                f"entry {attestation.size} claims to have been recorded at {in_utc(claimed)}, ahead of {outside}; "
                "a clock was wrong then, and the audit names the entries"
            )
            return
