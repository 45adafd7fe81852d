"""Commands that make a ledger."""

from pathlib import Path

import click

from ms4_es.cli.commands.rules import read_pack_file
from ms4_es.cli.options import FILE, common, ledger_argument
from ms4_es.cli.output import say, tell
from ms4_es.cli.text import statement_text
from ms4_es.domain.wording import listed
from ms4_es.ledger import Ledger


@click.command(epilog="Example: ms4 init --ledger town.ms4")
@click.option("--pack", "packs", type=FILE, multiple=True, help="Adopt this pack in place of Windsor's and Norwich's.")
@common
def init(packs: tuple[Path, ...], location: str, operator: str | None) -> None:
    """Create a bare ledger, with the Windsor and Norwich packs. For a real town, use `ms4 setup`."""
    ledger = Ledger.create(location, packs=[*map(read_pack_file, packs)] or None, operator=operator)
    say(f"Created {ledger.label}, with rules for {listed(rule.town for rule in ledger.rules())}.")
    say("Next: `ms4 record --help`, `ms4 import FILE` or `ms4 serve`.")


@click.command(epilog="Example: ms4 demo --ledger demo.ms4")
@common
def demo(location: str, operator: str | None) -> None:
    """Build a ledger of made-up cases in both towns, and show one."""
    from ms4_es.demo.building import SHOWN, open_demo

    ledger, built = open_demo(location)
    label = ledger.label
    tell(f"{'Built' if built else 'Using'} the demo ledger {label}. Every name and fact in it is made up.\n")
    say("\n".join(statement_text.summary(ledger.statement(SHOWN))))
    where = ledger_argument(location)
    tips = {
        "serve --public-port 8001": "open it in your browser",
        f"link {SHOWN}": "the path of the respondent's own page, on that port",
        f"explain {SHOWN}": "how each date and dollar was reached",
        "report standing": "what is owed, and how much of it the town can collect",
        "today": "the day's work, and the docket",
        "show N-2026-005": "two parties, a joint bill and a bounced check",
        "report journal-summary --town norwich": "the books, with October closed",
        "report reconciliations": "October, proved against the bank",
        "report approvals": "a clerk's waiver that waits for a supervisor",
        "audit": "find the faults planted in this ledger",
        f"packet {SHOWN} --out packet.pdf": "the hearing packet",
    }
    width = max(map(len, tips)) + len(where)
    say("\n".join(["\nTry next", *(f"  ms4 {command + where:<{width}}  # {why}" for command, why in tips.items())]))
