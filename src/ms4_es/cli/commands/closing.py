"""Commands for the month's end and the year's end."""

from __future__ import annotations

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json, tell, wrapped, write_file
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, listed
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.accounting.closing import Close


@click.command(epilog="Example: ms4 close --town windsor --through 2026-06-30")
@click.option("--town", required=True, help="Whose books.")
@click.option("--through", required=True, metavar="DATE", help="The last day of a month that has ended.")
@click.option("--dry-run", is_flag=True, help="Show the totals, and store nothing.")
@click.option("--anyway", metavar="REASON", help="Close although money is undeposited. The reason is stored.")
@json_option
@common
def close(
    town: str, through: str, dry_run: bool, anyway: str | None, as_json: bool, location: str, operator: str | None
) -> None:
    """Close a town's books through a month's end, for good.

    It books the valuation, shows whether the months are reconciled, and stops while money in them is undeposited.
    What is booked by then never changes. A late fact is still recorded, and is booked in the first open month.
    """
    with Ledger(location, operator=operator) as ledger:
        done = ledger.close_books(town=town, through=through, dry_run=dry_run, anyway=anyway)
    say_json(done.to_dict()) if as_json else _say_close(done)


def _say_close(done: Close) -> None:
    from ms4_es.accounting.closing import describe_undeposited

    verb = f"Recorded entry {done.entry}: closed" if done.entry else "Nothing was stored. This would close"
    say(f"{verb} the books of {done.town} through {brief(done.through)}")
    say(f"{counted(done.postings, 'posting')} since the last close, {done.prior_period:,} of them for prior periods")
    sides = [
        (name, amount if amount >= 0 else None, -amount if amount < 0 else None) for name, amount in done.totals.items()
    ]
    total = ("Total", *(sum((row[side] or 0 for row in sides), Decimal(0)) for side in (1, 2)))
    say("\n".join(aligned(["account", "debit", "credit"], [*sides, total], [False, True, True])))
    say(f"Net receivable: {dollars(done.net_receivable)}")
    for label, reconciled in (("Reconciled", True), ("Not reconciled", False)):
        if months := [month.month for month in done.months if month.reconciled is reconciled]:
            say(wrapped(f"{label}: {listed(months)}"))
    if done.undeposited_entries:
        say(wrapped(describe_undeposited(done) + ("" if done.entry else " That would stop the close.")))
    for note in done.notes:
        say(wrapped(note))
    say(f"Root of entries 1 to {done.known_at}: {done.root}")


@click.command(epilog="Example: ms4 workpapers --town windsor --period FY2026 --out fy2026.xlsx")
@click.option("--town", required=True, help="Whose books.")
@click.option("--period", required=True, help="FY2026, 2026, 2026-06 or FIRST..LAST.")
@click.option("--known-at", metavar="ENTRY_OR_WHEN", help="Count only the entries recorded by then.")
@click.option("--out", type=FILE, required=True, help="The workbook to write, ending in .xlsx.")
@common
def workpapers(town: str, period: str, known_at: str | None, out: Path, location: str, operator: str | None) -> None:
    """Write the auditor's workbook, with a lead sheet that ties every schedule."""
    if out.suffix.lower() != ".xlsx":
        raise click.UsageError("the workpapers are an Excel workbook; end the file's name with .xlsx")
    with Ledger(location, operator=operator, read_only=True) as ledger:
        write_file(out, ledger.workpapers(town=town, period=period, known_at=known_at))
    tell(f"Wrote {out}")
