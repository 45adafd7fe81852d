"""Commands that read one case."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option, pairs, when_options
from ms4_es.cli.output import FORECAST, say, say_json, tell, write_file
from ms4_es.cli.text import statement_text
from ms4_es.integrity.purge import attached_file, without_purged
from ms4_es.law.statement.model import Statement
from ms4_es.ledger import Ledger

_reading = click.option(
    "--reading",
    "readings",
    multiple=True,
    metavar="NAME=VALUE",
    help="Take another reading, such as part_period=charged.",
)
_party = click.option("--party", metavar="ID", help="Only what concerns this party. The respondent is 1.")


def _label_forecast(ledger: Ledger, statement: Statement, as_json: bool) -> None:
    if ledger.is_forecast(statement.as_of, statement.town):
        (tell if as_json else say)(FORECAST)


@click.command(epilog="Example: ms4 show W-2026-001 --as-of 2026-03-14")
@click.argument("case")
@when_options
@_reading
@_party
@json_option
@common
def show(
    case: str,
    as_of: str | None,
    known_at: str | None,
    readings: tuple[str, ...],
    party: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Show where a case stands, what is owed and why, and what is due next."""
    with Ledger(location, operator=operator) as ledger:
        statement = ledger.statement(
            case, as_of=as_of, known_at=known_at, readings=pairs(readings, "reading"), party=party
        )
        _label_forecast(ledger, statement, as_json)
        shown = ledger.ask(without_purged, statement)
    if as_json:
        say_json(statement.to_dict())
    else:
        say("\n".join(statement_text.summary(shown)))


@click.command(epilog="Example: ms4 explain W-2026-001 --as-of 2026-03-14")
@click.argument("case")
@when_options
@_reading
@_party
@json_option
@common
def explain(
    case: str,
    as_of: str | None,
    known_at: str | None,
    readings: tuple[str, ...],
    party: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Show how each date and dollar was reached, and the balance under each other reading."""
    with Ledger(location, operator=operator) as ledger:
        explained = ledger.explain(
            case, as_of=as_of, known_at=known_at, readings=pairs(readings, "reading"), party=party
        )
        _label_forecast(ledger, explained.statement, as_json)
    if as_json:
        say_json(explained.to_dict())
    else:
        say("\n".join(statement_text.explanation(explained)))


@click.command(epilog="Example: ms4 evidence 42 --out photo.jpg")
@click.argument("entry", type=click.IntRange(min=1))
@click.option("--out", type=FILE, required=True, help="Where to write the file.")
@common
def evidence(entry: int, out: Path, location: str, operator: str | None) -> None:
    """Save the file that an entry attached."""
    with Ledger(location, operator=operator) as ledger:
        name, content = ledger.ask(attached_file, entry)
    write_file(out, content)
    tell(f"Wrote {name} to {out}")
