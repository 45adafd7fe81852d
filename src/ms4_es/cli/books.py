"""Commands for the cashier and the finance office."""

from pathlib import Path

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json, tell, write_file
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.ledger import Ledger


def say_receipt(ledger: Ledger, number: str, town: str | None) -> None:
    found = ledger.receipt(number, town=town)
    tender = " ".join(filter(None, (found.tender, found.reference)))
    say(f"Receipt {found.receipt}, {found.town}: {dollars(found.amount)} from {found.payer}, by {tender}")
    status = f"in deposit {found.deposit}" if found.deposit else "not deposited"
    returned = f", and returned {brief(found.returned_at)}" if found.returned_at else ""
    say("It is void." if found.status == "void" else f"Taken {brief(found.at)}, {status}{returned}")
    if found.status != "void":
        rows = [(each.at, each.kind, each.case, each.entry, each.amount) for each in found.uses]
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
