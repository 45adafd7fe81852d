"""Commands that bring files in."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json
from ms4_es.ledger import Ledger


@click.command("import")
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Show what would be stored and found, and store nothing.")
@json_option
@common
def import_(file: Path, dry_run: bool, as_json: bool, location: str, operator: str | None) -> None:
    """Record a file of facts, all or nothing."""
    result = Ledger(location, operator=operator).import_file(file, dry_run=dry_run)
    say_json(result.to_dict()) if as_json else say(f"Recorded {result.recorded:,} facts.")
