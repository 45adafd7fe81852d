"""The command that marks what a public copy withholds."""

import click

from ms4_es.cli.commands.recording import say_recorded
from ms4_es.cli.options import common, json_option
from ms4_es.ledger import Ledger


@click.command(epilog='Example: ms4 withhold W-2026-001 --phrase "555-0100" --reason "A home telephone number"')
@click.argument("case")
@click.option("--entry", "--exhibit", help="An exhibit's id or number. With --field, any entry's.")
@click.option("--field", help="The field of that entry, such as description.")
@click.option("--phrase", help="Words to withhold wherever they were typed in the case.")
@click.option("--reason", required=True, help="Why, with the law relied on. The public copy prints it.")
@click.option("--id", help="Your own id for the mark, which makes a retry safe.")
@json_option
@common
def withhold(
    case: str,
    entry: str | None,
    field: str | None,
    phrase: str | None,
    reason: str,
    id: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Mark an exhibit, a field or a phrase to be kept out of a case's public copy.

    `ms4 packet CASE --public` makes that copy. To lift a mark, void its entry.
    """
    with Ledger(location, operator=operator) as ledger:
        say_recorded(ledger, ledger.withhold(case, reason, entry=entry, field=field, phrase=phrase, id=id), as_json)
