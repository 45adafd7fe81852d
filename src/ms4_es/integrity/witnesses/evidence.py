"""Checkpoints that a verifier brings, read under the keys and root certificates that the verifier chose to trust."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ms4_es.errors import Damaged, LedgerError, NotFound
from ms4_es.integrity.checkpoints import Head, check_signature, head_in, read_note
from ms4_es.integrity.witnesses import checkpoint_files
from ms4_es.integrity.witnesses.attestations import Attestation
from ms4_es.integrity.witnesses.cosignatures import cosignatures_on, witness_key
from ms4_es.integrity.witnesses.verifier_inputs import Brought

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

_AN_AUTHORITY = "timestamp"


@dataclass(frozen=True, slots=True)
class Witnessed:
    head: Head
    attestations: tuple[Attestation, ...]
    source: Path | None


def attestations_of(head: Head, reply: bytes | None) -> list[Attestation]:
    """What a checkpoint and its timestamp claim, with no key or root to check them by."""
    return [*_stamped(head, reply, ()), *(attestation for attestation, _ in cosignatures_on(head))]


def _stamped(head: Head, reply: bytes | None, roots: "Sequence[Certificate]") -> list[Attestation]:
    if reply is None:
        return []
    from ms4_es.integrity.witnesses.timestamps import timestamp_on

    return [timestamp_on(head, reply, roots)]


class Examiner:
    def __init__(self, brought: Brought) -> None:
        self.brought = brought
        self.witnesses = [*map(witness_key, brought.witness_keys)]
        self.roots: Sequence[Certificate] = ()
        if brought.timestamp_roots:
            from ms4_es.integrity.witnesses.timestamps import roots_in

            self.roots = roots_in(brought.timestamp_roots)
        self._attesters: set[object] = set()  # the witnesses' keys, and the authority, that have attested so far

    def all_brought(self, origin: str) -> Iterator[Witnessed]:
        """Each checkpoint that was named needs every trusted party. In a folder, any checkpoint will do.

        In a folder, other ledgers' checkpoints are passed over, since a witness may serve several.
        """
        if self.brought.note is not None:
            yield self._demanding(read_note(self.brought.note), None)
        for path in self.brought.paths:
            if not path.is_dir():
                yield self._demanding(head_in(path), path)
            elif heads := {
                file: head for file in checkpoint_files.checkpoints_in(path) if (head := head_in(file)).origin == origin
            }:
                yield from (self.examine(head, path) for path, head in heads.items())
            else:
                raise NotFound(f"{path} holds no checkpoint of {origin}: it is another ledger, or was replaced")
        if self.brought.checkpoints:
            self._demand(self._attesters, "no checkpoint there has a")

    def examine(self, head: Head, path: Path | None, *, any_key: bool = False) -> Witnessed:
        try:
            if self.brought.keys and not any_key:
                check_signature(head, *self.brought.keys)
            cosigned = [*cosignatures_on(head, self.witnesses)]
            stamped = _stamped(head, checkpoint_files.timestamp_beside(path) if path else None, self.roots)
        except Damaged as error:
            raise Damaged(f"{path}: {error}" if path else str(error)) from None
        self._attesters |= {key for _, key in cosigned} | {_AN_AUTHORITY for _ in stamped}
        return Witnessed(head, (*stamped, *(attestation for attestation, _ in cosigned)), path)

    def _demanding(self, head: Head, path: Path | None) -> Witnessed:
        before, self._attesters = self._attesters, set()
        found = self.examine(head, path)
        self._demand(self._attesters, f"{path or 'the checkpoint'} has no")
        self._attesters |= before
        return found

    def _demand(self, attesters: set[object], lack: str) -> None:
        if missing := next((key for key in self.witnesses if key not in attesters), None):
            raise Damaged(
                f"{lack} cosignature of the witness {missing.name} with that key; ask the witness for its copy"
            )
        if self.roots and _AN_AUTHORITY not in attesters:
            raise LedgerError(f"{lack} timestamp; put FILE.tsr beside the checkpoint's FILE")
