"""Commands that prove the history."""

from pathlib import Path

import click

from ms4_es.application.custody.proving import LIMITS, check_successor
from ms4_es.cli.options import FILE, common, json_option, key_file_option
from ms4_es.cli.output import say, say_json, tell, wrapped, write_file
from ms4_es.ledger import Ledger, session_of

_MOST = 100_001  # characters; a longer checkpoint is refused when it is parsed


def _note_in(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_MOST)


def _is_zip(location: str) -> bool:
    if "://" in location or not Path(location).is_file():
        return False
    with Path(location).open("rb") as file:
        return file.read(2) == b"PK"


@click.command(epilog="Example: ms4 verify ledger.jsonl --checkpoint 2025.checkpoint --key VERIFIER_KEY")
@click.argument("source", required=False)
@click.option("--checkpoint", type=FILE, help="An earlier checkpoint that it must extend.")
@click.option("--key", metavar="VERIFIER_KEY", help="The key that `ms4 checkpoint` printed.")
@json_option
@common
def verify(
    source: str | None, checkpoint: Path | None, key: str | None, as_json: bool, location: str, operator: str | None
) -> None:
    """Check every entry and attachment of a ledger, an export or a packet's zip. It changes nothing."""
    note = _note_in(checkpoint) if checkpoint else None
    if _is_zip(source or location):
        from ms4_es.cli.documents import verify_packet

        verify_packet(Path(source or location), note, key, as_json)
        return
    with Ledger(source or location, operator=operator, read_only=True) as ledger:
        result = ledger.verify(checkpoint=note, key=key)
    if as_json:
        say_json(result.to_dict())
        return
    say(f"Verified {result.entries:,} entries of {result.origin}. Root: {result.root}")
    if not result.attachments_checked:
        say("The companion file is not here, so attachments and the last entry's hash were not checked.")
    if result.checkpoint_size is None:
        say(wrapped(LIMITS))
    else:
        say(f"The checkpoint's signature is good, and the first {result.checkpoint_size:,} entries are as it saw them.")
        say("Entries after those are covered only by a later checkpoint.")


@click.command(epilog="Example: ms4 checkpoint --out 2026.checkpoint")
@click.option(
    "--out", type=FILE, required=True, help="Where to write it. It replaces only a checkpoint that it extends."
)
@key_file_option
@json_option
@common
def checkpoint(out: Path, key_file: Path | None, as_json: bool, location: str, operator: str | None) -> None:
    """Verify the ledger and sign its root. It prints the verifier key.

    With no --key-file, the key is kept in your own settings folder. Give the checkpoint to someone outside the office.
    """
    with Ledger(location, operator=operator, read_only=True) as ledger:
        if out.is_file() and out.stat().st_size:
            check_successor(session_of(ledger), _note_in(out))
        signed = ledger.checkpoint(key_file=key_file)
    write_file(out, signed.note.encode())
    tell(f"Signed {signed.size:,} entries into {out}. The private key is in {signed.key_file}. The verifier key:")
    say_json(signed.to_dict()) if as_json else say(signed.verifier_key)


@click.command(epilog="Example: ms4 prove --entry 12")
@click.option("--entry", type=int, help="Prove that this entry is in the tree.")
@click.option("--since", type=int, metavar="SIZE", help="Prove that the tree extends its first SIZE entries.")
@click.option("--size", type=int, help="Use the tree of this many entries, as in a checkpoint. Default: all.")
@common
def prove(entry: int | None, since: int | None, size: int | None, location: str, operator: str | None) -> None:
    """Print an RFC 6962 inclusion or consistency proof, as JSON."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        say_json(ledger.prove(entry=entry, since=since, size=size).to_dict())
