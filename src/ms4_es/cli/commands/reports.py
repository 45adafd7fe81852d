"""Commands for reporting jobs."""

import time
from pathlib import Path
from typing import Any

import click

from ms4_es.cli.options import FILE, common, json_option, when_options
from ms4_es.cli.output import FORECAST, send, tell
from ms4_es.documents.exports.tabular import MEDIA_TYPES
from ms4_es.errors import Unavailable
from ms4_es.ledger import Ledger
from ms4_es.reports import lookups


@click.command(epilog="Example: ms4 report balances --as-of 2026-06-30 --format csv")
@click.argument("name")
@when_options
@click.option("--town", help="Only this town.")
@click.option("--case", help="Only this case.")
@click.option(
    "--period", help="What happened in it, or how things stood at its end: FY2026, 2026, 2026-06 or FIRST..LAST."
)
@click.option("--from", "start", metavar="DATE", help="The period's first day, in place of --period.")
@click.option("--to", "end", metavar="DATE", help="The period's last day.")
@click.option("--opened", metavar="PERIOD", help="For balances, aging and lists of cases: only cases opened then.")
@click.option("--status", multiple=True, help="For deadlines, cases and receipt-book: only these, such as open,missed.")
@click.option("--year", type=int, help="For annual: the calendar year. Default: that of --as-of.")
@click.option(
    "--opening-known-at", metavar="ENTRY_OR_WHEN", help="For roll-forward: when the opening balance was reported."
)
@click.option("--format", type=click.Choice([*MEDIA_TYPES]), help="Default: as --out ends, else table.")
@click.option("--out", type=FILE, help="Write to this file.")
@click.option("--workpaper", is_flag=True, help="Head a table or workbook with its question and the root, for people.")
@json_option
@common
def report(
    name: str,
    format: str | None,
    out: Path | None,
    workpaper: bool,
    as_json: bool,
    location: str,
    operator: str | None,
    **question: Any,
) -> None:
    """Print a projection.

    NAME is balances, daily-violations, timeline, deadlines, cases, parties, aging, aging-by-party, overdue, standing,
    valuation, allowance-rates, receipts, receipt-book, day-sheet, undeposited, reconciliations, journal,
    journal-summary, roll-forward, adjustments, annual, annual-discharges, annual-changes, places, docket, waiting,
    citations, violations, reductions, approvals, submissions, index, or a town's own.

    A closed period is given as it was closed. With --known-at now, it takes in what was entered since.

    Deadlines and the docket can also be a calendar (--format ics), the journal can be in hledger's and Ledger's syntax
    (--format ledger), and a report of cases can go on a map (--format geojson).
    """
    with Ledger(location, operator=operator) as ledger:
        found = ledger.report(name, **question)
        if ledger.is_forecast(found.as_of):
            tell(FORECAST)
        for note in found.notes:
            tell(note)
        send(found, "json" if as_json else format, out, ledger, workpaper=workpaper)


@click.command(epilog="Example: ms4 project --follow")
@click.option("--follow", is_flag=True, help="Keep going until stopped.")
@click.option("--rebuild", is_flag=True, help="Work out every row again, and repair the file, triggers and views.")
@click.option("--every", type=click.FloatRange(0.05, 86400), default=1.0, help="With --follow: seconds between looks.")
@common
def project(follow: bool, rebuild: bool, every: float, location: str, operator: str | None) -> None:
    """Bring the stored projections and SQL views up to date."""
    ledger = Ledger(location, operator=operator)
    tell(last := f"Current to entry {ledger.project(rebuild=rebuild)}")
    try:
        while follow:
            time.sleep(every)
            try:
                state = f"Current to entry {ledger.project()}"
            except Unavailable as error:
                state = f"Behind, and still trying: {error}"
            if state != last:
                tell(last := state)
    except KeyboardInterrupt:
        tell("Stopped")


@click.command(epilog="Example: ms4 entries --after 120")
@click.option("--after", type=click.IntRange(min=0), default=0, help="The last entry number that you already have.")
@click.option("--limit", type=click.IntRange(min=1), help="At most this many.")
@common
def entries(after: int, limit: int | None, location: str, operator: str | None) -> None:
    """Print entries exactly as they are stored, a line each, to follow the log."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        for line in ledger.ask(lookups.stored_lines, after, limit):
            click.echo(line)
