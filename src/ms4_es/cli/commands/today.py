"""The day's work as a digest, for a terminal or for a scheduled job to mail."""

import shlex
from collections.abc import Iterator

import click

from ms4_es.cli.options import common, json_option
from ms4_es.cli.output import say, say_json
from ms4_es.documents.exports.text import harmless
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, quoted, spoken
from ms4_es.errors import Problem, Refused
from ms4_es.ledger import Ledger
from ms4_es.reports.today import LISTS, Task, Today


@click.command(epilog="Example: ms4 today --to clerk@example.org | sendmail -t")
@click.option("--town", help="Only this town.")
@click.option("--as-of", metavar="WHEN", help="Another day than today.")
@click.option(
    "--most", type=click.IntRange(min=1), default=50, show_default=True, help="How many of each list to print."
)
@click.option("--to", multiple=True, metavar="ADDRESS", help="Print it as a whole mail message to this address.")
@json_option
@common
def today(
    town: str | None,
    as_of: str | None,
    most: int,
    to: tuple[str, ...],
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """List the day's work: what will be barred, hearings, what waits on the town, and what is overdue or due."""
    with Ledger(location, operator=operator) as ledger:
        day = ledger.today(town=town, as_of=as_of)
    if as_json:
        say_json(day.to_dict())
    elif to:
        click.echo(_message(day, to, "\n".join(_digest(day, most))), nl=False)
    else:
        say("\n".join(_digest(day, most)))


def _headline(day: Today) -> str:
    hearings = day.lists["hearings"]
    overdue = len(day.lists["town_overdue"]) + sum(hearing.overdue for hearing in hearings)
    coming = counted(sum(not hearing.overdue for hearing in hearings), "hearing")
    barred = sum(task.amount or 0 for task in day.lists["barred"])
    warning = f"{dollars(barred)} to be barred, " if barred else ""
    return f"{warning}{overdue:,} overdue from the town, {len(day.lists['waiting']):,} waiting, {coming} soon"


def _digest(day: Today, most: int) -> Iterator[str]:
    yield f"{spoken(day.day)}: {_headline(day)}."
    if day.approvals:
        yield f"\nWaiting for a second person's approval: {counted(day.approvals, 'proposal')}."
    for name, tasks in day.lists.items():
        if tasks:
            yield f"\n{LISTS[name]} ({len(tasks):,})"
            yield from (line for task in tasks[:most] for line in _describe(task, name))
        if len(tasks) > most:
            yield f"  And {len(tasks) - most:,} more."


def _describe(task: Task, name: str) -> Iterator[str]:
    lead = {"waiting": "since ", "barred": "barred on "}.get(name, "not held on " if task.kind and task.overdue else "")
    yield f"  {task.title}, {lead + brief(task.when) if task.when else 'no set date'}"
    yield "    " + " · ".join(filter(None, (task.case, task.premises, task.detail)))
    if name == "barred" and task.notice:
        party = [] if task.party in (None, "1") else ["--party", task.party]
        yield "    " + shlex.join(["ms4", "notice", task.notice, task.case, *party, "--out", f"{task.notice}.pdf"])


def _message(day: Today, to: tuple[str, ...], body: str) -> bytes:
    """The mailer adds the sender and the date."""
    from email.errors import MessageError
    from email.headerregistry import Address
    from email.message import EmailMessage

    addresses = []
    for each in to:
        try:
            addresses.append(Address(addr_spec=each))
        except (ValueError, IndexError, MessageError):
            raise Refused(
                [Problem("", "--to", f"{quoted(each)} is no address; give one such as clerk@example.org")]
            ) from None
    message = EmailMessage()
    message["To"], message["Subject"] = addresses, f"Stormwater enforcement, {brief(day.day)}: {_headline(day)}"
    message.set_content(harmless(body), cte="quoted-printable")
    return bytes(message)
