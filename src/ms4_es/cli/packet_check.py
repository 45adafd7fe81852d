"""`ms4 verify` on a packet's zip."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ms4_es.cli.output import say, say_json, wrapped
from ms4_es.cli.text.verified_text import EXISTED_BY, describe_unchecked
from ms4_es.documents.packet.checking import PacketCheck, check_packet
from ms4_es.documents.packet.proofs import LIMITS
from ms4_es.domain.wording import counted, entries_listed
from ms4_es.errors import LedgerError, NotFound
from ms4_es.files import open_file
from ms4_es.integrity.verify import checked_tree
from ms4_es.integrity.witnesses.attestations import attested
from ms4_es.integrity.witnesses.verifier_inputs import Brought
from ms4_es.ledger import Ledger

MOST_PROOF = 100_000  # bytes


def verify_packet(
    path: Path, brought: Brought, proof_files: Sequence[Path], location: str | None, as_json: bool
) -> None:
    if proof_files and not brought.checkpoints:
        raise LedgerError("a proof links the packet to a checkpoint; give that with --checkpoint")
    proofs = dict(map(_proof_in, proof_files))

    @cache
    def tree_of(origin: str, size: int) -> Any:
        """From the packet's own ledger, if that is at hand and long enough."""
        if location and not proofs:
            with suppress(NotFound), Ledger(location, read_only=True) as ledger:
                if ledger.head() >= size and ledger.ask(lambda session: session.origin()) == origin:
                    return ledger.ask(checked_tree, size, log_only=True)
        return None

    def prover(origin: str, old: int, new: int) -> Sequence[bytes] | None:
        return tree.consistency(old) if (tree := tree_of(origin, new)) else proofs.get((old, new))

    result = check_packet(path, brought, prover)
    if as_json:
        say_json(result.to_dict())
        return
    say(f"Verified the packet of case {result.case}, from the first {result.size:,} entries of {result.origin}.")
    say(f"Root: {result.root}")
    for line in (*_describe_contents(result), *_describe_checkpoint(result), _describe_signature(result)):
        say(wrapped(line))
    if not result.public_copy:
        say(wrapped(LIMITS))


def _proof_in(path: Path) -> tuple[tuple[int, int], list[bytes]]:
    with open_file(path) as file:
        content = file.read(MOST_PROOF)
    try:
        proof = json.loads(content)
        return (int(proof["old_size"]), int(proof["size"])), [*map(bytes.fromhex, proof["path"])]
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        raise LedgerError(f"{path} is no consistency proof; give what `ms4 prove --since SIZE` printed") from None


def _describe_contents(result: PacketCheck) -> Iterator[str]:
    if result.public_copy:
        yield (
            "This is a public copy, so only the hashes of its files were checked. It withholds the stored entries: "
            "no entry or exhibit is proven to be in the ledger, and the statement was not worked out again."
        )
    else:
        proven, exhibits = counted(result.entries, "entry", "entries"), counted(result.exhibits, "exhibit")
        yield f"Checked: the proofs of {proven}, {exhibits}, and the hashes of its files."
        if result.recomputed:
            yield "statement.json is what those entries give. The PDF and the HTML are checked by their hashes only."
        else:
            yield "Another revision of the law engine made statement.json, so it was not worked out again."
    if result.redacted:
        yield (
            f"Given by hash alone, since some words are withheld: {entries_listed(result.redacted)}. Each hash is "
            "proven. The redacted copies are not, so what they say, and any exhibit they name, is the town's word."
        )
    for number in result.withheld_exhibits:
        yield f"The original file of entry {number} is withheld. A cleaned copy, if there is one, is not proven."
    for number, purge in result.purged.items():
        unproven = "The packet says that it was purged, which only the full export can confirm"
        why = f"Entry {purge}, which is proven, purged it" if purge else unproven
        yield f"The file of entry {number} is absent. {why}."


def _describe_checkpoint(result: PacketCheck) -> Iterator[str]:
    if (size := result.checkpoint_size) is None:
        return
    signed = f"whose signature {'is good' if result.key_given else 'needs --key to be checked'}"
    if size == result.size:
        yield f"Its root is that of the checkpoint that you gave, {signed}."
    else:
        when = "later" if size > result.size else "earlier"
        yield f"A consistency proof links it to the {when} checkpoint of {size:,} entries that you gave, {signed}."
    if beyond := result.beyond_checkpoint:
        yield f"That checkpoint does not vouch for what came after it: {entries_listed(beyond)} of this packet."
    whole = [attestation for attestation in result.attestations if attestation.size >= result.size]
    if result.attestations and not result.public_copy:
        best = min(
            whole or result.attestations,
            key=lambda attestation: (not attestation.checked, 0 if whole else -attestation.size, attestation.at),
        )
        yield f"Its entries{'' if whole else f' through {best.size}'} existed by {attested(best)}."
        yield EXISTED_BY
        yield from describe_unchecked(result.attestations)


def _describe_signature(result: PacketCheck) -> str:
    if result.signed_by and result.key_given:
        return "The key that you gave signed its checkpoint and every file."
    if result.signed_by:
        return f"It is signed by the key that it carries. Get the town's key elsewhere, and compare: {result.signed_by}"
    what = "the whole packet"
    if result.checkpoint_given and not result.public_copy:
        what = "the PDF, the HTML and those later entries" if result.beyond_checkpoint else "the PDF and the HTML"
    return f"It is unsigned, so anyone could have remade {what} with new hashes."
