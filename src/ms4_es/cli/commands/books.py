"""Commands for the cashier and the finance office."""

from __future__ import annotations

import sys
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json, tell, wrapped, write_file
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.accounting.reconciliation import Reconciliation


def say_receipt(ledger: Ledger, number: str, town: str | None) -> None:
    found = ledger.receipt(number, town=town)
    tender = " ".join(filter(None, (found.tender, found.reference)))
    say(f"Receipt {found.receipt}, {found.town}: {dollars(found.amount)} from {found.payer}, by {tender}")
    status = f"in deposit {found.deposit}" if found.deposit else "not deposited"
    returned = f", and returned {brief(found.returned_at)}" if found.returned_at else ""
    say("It is void." if found.status == "void" else f"Taken {brief(found.at)}, {status}{returned}")
    if found.status != "void":
        rows = [(x.at, x.kind, x.case, x.entry, -x.amount if x.kind == "returned" else x.amount) for x in found.uses]
        rows_and_rest = [*rows, (None, "unapplied", None, None, found.unapplied)]
        headings = ["date", "what", "case", "entry", "amount"]
        say("\n".join(aligned(headings, rows_and_rest, [False, False, False, True, True])))


@click.command(epilog="Example: ms4 receipt R-1001 --out R-1001.pdf")
@click.argument("number")
@click.option("--town", help="Needed only where two towns have that number.")
@click.option("--out", type=FILE, help="Write the printed receipt, a PDF, to this file.")
@json_option
@common
def receipt(
    number: str, town: str | None, out: Path | None, as_json: bool, location: str, operator: str | None
) -> None:
    """Show or print a receipt. `ms4 record ReceiptTaken` takes one."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        if out:
            write_file(out, ledger.printed_receipt(number, town=town))
            tell(f"Wrote {out}")
        if as_json:
            say_json(ledger.receipt(number, town=town).to_dict())
        elif not out:
            say_receipt(ledger, number, town)


@click.command(epilog="Example: ms4 reconcile june.csv --town windsor")
@click.argument("file", metavar="BANK_FILE", type=FILE)
@click.option("--town", required=True, help="Whose account it is.")
@click.option("--from", "start", metavar="DATE", help="The period's first day. Default: the statement's.")
@click.option("--to", "end", metavar="DATE", help="The period's last day. Default: the statement's.")
@click.option("--days", type=int, default=7, help="The most days that anything may be in transit. Default: 7.")
@click.option("--dates", type=click.Choice(["month-first", "day-first"]), help="How to read 3/6/2026.")
@click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several tables.")
@click.option("--record", is_flag=True, help="Sign the proof off, and store it with the bank's file.")
@click.option("--out", type=FILE, help="Write the workpaper, a PDF, to this file.")
@json_option
@common
def reconcile(file: Path, out: Path | None, as_json: bool, location: str, operator: str | None, **options: Any) -> None:
    """Prove a town's cash against a bank's statement.

    It exits with 1 unless the difference is zero, and nothing is undeposited, missing or unexplained.
    """
    with Ledger(location, operator=operator) as ledger:
        found = ledger.reconcile(file, **options)
        if out:
            write_file(out, ledger.printed_reconciliation(found))
            tell(f"Wrote {out}")
    if as_json:
        say_json(found.to_dict())
    else:
        _say_reconciliation(found)
    if not found.reconciled:
        sys.exit(1)


def _say_reconciliation(found: Reconciliation) -> None:
    say(f"{found.town}, from {found.start} to {found.end}, as known at entry {found.known_at}")
    for _, title, lines in reversed(found.sections()):
        say(f"\n{title}: {dollars(sum((line.amount for line in lines), Decimal(0)))}")
        rows = [(line.date, line.description, line.entry, line.amount) for line in lines]
        table = aligned(["date", "what", "entry", "amount"], rows, [False, False, True, True])
        say("\n".join(f"  {line}" for line in table))
    say("\n" + "\n".join(aligned(["proof", "amount"], [step[:2] for step in found.steps()], [False, True])))
    for note in found.notes:
        say(wrapped(f"{note}.", 6, "Note:"))
    say("\nReconciled." if found.reconciled else "\nNot reconciled.")
    if found.only_at_bank:
        command = f"ms4 record BankRowsExplained --town {found.town} --pattern WORDS --reason FUND"
        say(f"To explain another fund's rows: {command}")
    if found.entry:
        say(f"Signed off by {found.signed_by}, as entry {found.entry}.")
