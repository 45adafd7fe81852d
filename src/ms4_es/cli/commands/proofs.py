"""Commands that prove the history."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option, key_file_option
from ms4_es.cli.output import say, say_json, tell, wrapped
from ms4_es.cli.witness_options import brought_options, parties_options
from ms4_es.files import first_bytes


@click.command(epilog="Example: ms4 verify ledger.jsonl --checkpoint 2025.checkpoint --key VERIFIER_KEY")
@click.argument("source", required=False)
@brought_options
@click.option("--entry", type=int, help="Say when this entry was recorded, going by the checkpoints' witnesses.")
@click.option(
    "--proof",
    "proofs",
    type=FILE,
    multiple=True,
    help="From `ms4 prove --since`: it links a packet to an earlier or later checkpoint. Default: made from --ledger.",
)
@json_option
@common
def verify(
    source: str | None,
    checkpoints: tuple[Path, ...],
    keys: tuple[str, ...],
    witness_keys: tuple[str, ...],
    timestamp_roots: Path | None,
    entry: int | None,
    proofs: tuple[Path, ...],
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Check every entry and attachment of a ledger, an export or a packet's zip. It changes nothing.

    With witnessed checkpoints, it also says between what times the entries were recorded.
    """
    if "://" not in (subject := source or location) and first_bytes(Path(subject)).startswith(b"PK"):
        from ms4_es.cli.packet_check import verify_packet
        from ms4_es.integrity.witnesses.verifier_inputs import Brought

        if entry is not None:
            raise click.UsageError("--entry is for a ledger or an export; leave it out for a packet")
        brought = Brought(None, checkpoints, keys, witness_keys, timestamp_roots)
        verify_packet(Path(subject), brought, proofs, location if source else None, as_json)
        return
    if proofs:
        raise click.UsageError("--proof is for a packet; a ledger or an export is its own proof, so leave it out")
    from ms4_es.cli.text.verified_text import describe_verification
    from ms4_es.ledger import Ledger

    with Ledger(subject, operator=operator, read_only=True) as ledger:
        result = ledger.verify(
            checkpoint_files=checkpoints, key=keys, witness_keys=witness_keys, timestamp_roots=timestamp_roots
        )
        asked = None if entry is None else ledger.ask(lambda session: session.entry(entry))
    if as_json:
        say_json(result.to_dict())
        return
    say(f"Verified {result.entries:,} entries of {result.origin}. Root: {result.root}")
    for line in describe_verification(result, asked):
        say(wrapped(line))


@click.command(epilog="Example: ms4 checkpoint --out 2026.checkpoint --witness https://auditor.example.org")
@click.option(
    "--out", type=FILE, required=True, help="Where to write it. It replaces only a checkpoint that it extends."
)
@parties_options
@key_file_option
@click.option(
    "--new-key",
    is_flag=True,
    help="Retire the key and sign with a new one: after a restore lost entries that it signed.",
)
@json_option
@common
def checkpoint(
    out: Path,
    timestamp: str | None,
    witnesses: tuple[str, ...],
    key_file: Path | None,
    new_key: bool,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Verify the ledger and sign its root. It prints the verifier key.

    With no --key-file, the key is kept in your own settings folder. Give the checkpoint to someone outside the office.
    A timestamp is written beside it, as FILE.tsr. If an outside party fails, the rest is written, and it exits with 1.
    """
    from ms4_es.integrity.take_checkpoint import Parties, take
    from ms4_es.integrity.witnesses.attestations import attested
    from ms4_es.ledger import Ledger

    parties = Parties(timestamp, witnesses)
    with Ledger(location, operator=operator, read_only=True) as ledger:
        taken = ledger.ask(take, key_file, parties, out, new_key=new_key)
    signed = taken.checkpoint
    if taken.retired:
        tell(
            f"The old key is now {taken.retired}. Give the new verifier key to everyone who holds the old, and say why."
        )
    for attestation in signed.attestations:
        tell(f"Witnessed at {attested(attestation, flagged=False)}.")
    if taken.kept_in:
        tell(f"A copy is kept for the audit in {taken.kept_in}.")
    for caution in signed.cautions:
        tell(f"Warning: {caution}.")
    tell(f"Signed {signed.size:,} entries into {out}. The private key is in {signed.key_file}. The verifier key:")
    if as_json:
        say_json(signed.to_dict())
    else:
        say(signed.verifier_key)
    taken.raise_failures()


@click.command(epilog="Example: ms4 prove --entry 12")
@click.option("--entry", type=int, help="Prove that this entry is in the tree.")
@click.option("--since", type=int, metavar="SIZE", help="Prove that the tree extends its first SIZE entries.")
@click.option("--size", type=int, help="Use the tree of this many entries, as in a checkpoint. Default: all.")
@common
def prove(entry: int | None, since: int | None, size: int | None, location: str, operator: str | None) -> None:
    """Print an RFC 6962 inclusion or consistency proof, as JSON."""
    from ms4_es.ledger import Ledger

    with Ledger(location, operator=operator, read_only=True) as ledger:
        say_json(ledger.prove(entry=entry, since=since, size=size).to_dict())
