"""The day's work as a digest, for a terminal or for a scheduled job to mail."""

import shlex
from collections.abc import Iterator

import click

from ms4_es.cli.options import common, json_option
from ms4_es.cli.output import say, say_json
from ms4_es.documents.digest import MOST, digest, for_mail, message, subject_of
from ms4_es.errors import Problem, Refused
from ms4_es.ledger import Ledger
from ms4_es.reports.today import Task
from ms4_es.settings import read_email


@click.command(epilog="Example: ms4 today --to clerk@example.org | sendmail -t")
@click.option("--town", help="Only this town.")
@click.option("--as-of", metavar="WHEN", help="Another day than today.")
@click.option("--assigned-to", metavar="NAME", help="Only this person's cases.")
@click.option(
    "--most", type=click.IntRange(min=1), default=MOST, show_default=True, help="How many of each list to print."
)
@click.option("--to", multiple=True, metavar="ADDRESS", help="Print it as a whole mail message to this address.")
@json_option
@common
def today(
    town: str | None,
    as_of: str | None,
    assigned_to: str | None,
    most: int,
    to: tuple[str, ...],
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """List the day's work: hearings, what waits on the town, and what is due or will be barred."""
    with Ledger(location, operator=operator) as ledger:
        day = ledger.today(town=town, as_of=as_of, assigned_to=assigned_to)
        if as_json:
            say_json(day.to_dict())
        elif to:
            lines = digest(ledger.ask(for_mail, day, most), most)
            click.echo(bytes(message(map(_address, to), subject_of(day), lines)), nl=False)
        else:
            say("\n".join(digest(day, most, _command_for)))


def _command_for(task: Task, name: str) -> Iterator[str]:
    if task.submission:
        yield f"    ms4 submission show {task.submission}"
    if name == "barred" and task.notice:
        party = [] if task.party in (None, "1") else ["--party", task.party]
        yield "    " + shlex.join(["ms4", "notice", task.notice, task.case, *party, "--out", f"{task.notice}.pdf"])


def _address(text: str) -> str:
    try:
        return read_email(text)
    except ValueError as error:
        raise Refused([Problem("", "--to", str(error))]) from None
