"""Commands that copy or repair a whole ledger."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json
from ms4_es.integrity.backup import companion_of, confidential_of
from ms4_es.ledger import Ledger


@click.command(epilog="Example: ms4 backup --out monday.ms4")
@click.option("--out", type=FILE, required=True, help="The new file, which is itself a ledger.")
@common
def backup(out: Path, location: str, operator: str | None) -> None:
    """Write a verified copy of the ledger, which only you can read. It is safe while others write."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        copy = ledger.backup(out)
    say(f"Backed up {copy.entries:,} entries to {out}, and verified them. Root: {copy.root}")


@click.command(epilog="Example: ms4 export --out ledger.jsonl")
@click.option("--out", type=FILE, required=True, help="The JSON Lines file. The other two are written beside it.")
@click.option("--withhold-confidential", is_flag=True, help="Do not write FILE.confidential.")
@common
def export(out: Path, withhold_confidential: bool, location: str, operator: str | None) -> None:
    """Write the whole log as JSON Lines.

    Attachments go in FILE.companion.zip, and complainants' names in FILE.confidential. An auditor needs only the first
    two files. Only you can read the three.
    """
    with Ledger(location, operator=operator, read_only=True) as ledger:
        copy = ledger.export(out, confidential=not withhold_confidential)
    say(f"Exported {copy.entries:,} entries to {out} and {companion_of(out)}. Root: {copy.root}")
    if not withhold_confidential:
        say(f"Complainants' names are in {confidential_of(out)}. A restore needs it, and an auditor does not.")


@click.command(epilog="Example: ms4 restore ledger.jsonl --ledger restored.ms4")
@click.argument("file", type=FILE)
@click.option("--without-confidential", is_flag=True, help="Restore without the complainants' names.")
@common
def restore(file: Path, without_confidential: bool, location: str, operator: str | None) -> None:
    """Make a new ledger from a backup or an export, with the same root."""
    copy = Ledger.restore(file, location, operator=operator, without_confidential=without_confidential).verify()
    say(f"Restored {copy.entries:,} entries. Root: {copy.root}")


@click.command(epilog="Example: ms4 repair")
@json_option
@common
def repair(as_json: bool, location: str, operator: str | None) -> None:
    """Rebuild everything but the log: the file, its indexes, triggers, views and projections.

    It keeps accounts and attachments, changes nothing unless the log is intact, and is safe beside a running server.
    It also upgrades a ledger that is in an older format.
    """
    done = Ledger.repair(location)
    if as_json:
        say_json(done.to_dict())
        return
    for flaw in done.mended:
        say(f"Fixed: {flaw}.")
    for item in done.lost:
        say(f"Lost: {item}.")
    if done.original:
        say(f"The file as it was is kept as {done.original}.")
    found = "" if done.mended else "The file, its triggers and its views were sound. "
    say(f"{found}Rebuilt the projections, and verified {done.entries:,} entries. Root: {done.root}")
