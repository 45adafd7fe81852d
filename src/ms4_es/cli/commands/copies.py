"""Commands that copy or repair a whole ledger."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json, tell
from ms4_es.ledger import Ledger
from ms4_es.store.transfer import companion_of


@click.command(epilog="Example: ms4 backup --out monday.ms4")
@click.option("--out", type=FILE, required=True, help="The new file, which is itself a ledger.")
@common
def backup(out: Path, location: str, operator: str | None) -> None:
    """Write a verified copy of the ledger. It is safe while others write."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        copy = ledger.backup(out)
    say(f"Backed up {copy.entries:,} entries to {out}, and verified them. Root: {copy.root}")


@click.command(epilog="Example: ms4 export --out ledger.jsonl")
@click.option("--out", type=FILE, required=True, help="The JSON Lines file. Its companion is written beside it.")
@click.option("--withhold-confidential", is_flag=True, help="Leave complainants' names out of the companion file.")
@common
def export(out: Path, withhold_confidential: bool, location: str, operator: str | None) -> None:
    """Write the whole log as JSON Lines, with attachments and confidential values in a companion file."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        copy = ledger.export(out, confidential=not withhold_confidential)
    say(f"Exported {copy.entries:,} entries to {out} and {companion_of(out)}. Root: {copy.root}")


@click.command(epilog="Example: ms4 restore ledger.jsonl --ledger restored.ms4")
@click.argument("file", type=FILE)
@common
def restore(file: Path, location: str, operator: str | None) -> None:
    """Make a new ledger from an export, with the same root."""
    copy = Ledger.restore(file, location, operator=operator).verify()
    if not companion_of(file).exists():
        tell(f"There is no {companion_of(file).name}, so any complainants' names were not restored.")
    say(f"Restored {copy.entries:,} entries. Root: {copy.root}")


@click.command(epilog="Example: ms4 repair")
@json_option
@common
def repair(as_json: bool, location: str, operator: str | None) -> None:
    """Rebuild everything but the log: the file, its indexes, triggers, views and projections.

    It keeps accounts and attachments, changes nothing unless the log is whole, and is safe beside a running server.
    """
    done = Ledger.repair(location)
    if as_json:
        say_json(done.to_dict())
        return
    for each in done.mended:
        say(f"Mended: {each}.")
    for each in done.lost:
        say(f"Lost: {each}.")
    if done.original:
        say(f"The file as it was is kept as {done.original}.")
    found = "" if done.mended else "The file, its triggers and its views were sound. "
    say(f"{found}Rebuilt the projections, and verified {done.entries:,} entries. Root: {done.root}")
