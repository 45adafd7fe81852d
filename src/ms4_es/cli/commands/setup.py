"""Commands that make a town's ledger ready to use, and say whether it is."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from ms4_es.access.roles import ROLES, SUPERVISOR
from ms4_es.cli.commands.accounts import read_password
from ms4_es.cli.commands.rules import read_pack_file
from ms4_es.cli.options import FILE, F, common, json_option, ledger_argument, settings_option
from ms4_es.cli.output import describe_pending, say, say_json
from ms4_es.domain.catalog import fields_of
from ms4_es.domain.events import LetterheadSet
from ms4_es.domain.events.closing import Month
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.pack_file import read_pack
from ms4_es.ledger import Ledger
from ms4_es.operations.setup import NewAccount, Setup, ledger_exists, pack_text
from ms4_es.reports.office import SERIES, own_letterhead, usual_pattern

_LETTERHEAD = {
    name: spec for name, spec in fields_of(LetterheadSet).items() if name not in ("at", "town", "by", "note")
}
_ADDRESSES = {
    "url": "The address that staff will type, if they work from other machines",
    "public_url": "The address of the public pages, which notices print",
}
_MARKS = {"ready": "Ready    ", "note": "Note     ", "not_ready": "NOT READY"}


def _questions(command: F) -> F:
    helps = {name: spec.help for name, spec in _LETTERHEAD.items()}
    helps["fiscal_year_ends"] = "The last month of the fiscal year. Default: june"
    for series in SERIES:
        helps[f"{series}_numbers"] = f"The pattern of {series} numbers, such as {usual_pattern('windsor', series)}"
    for name, help in reversed((helps | _ADDRESSES).items()):
        command = click.option(f"--{name.replace('_', '-')}", help=f"{help}.")(command)
    return command


@click.command(epilog='Example: ms4 setup --town windsor --address "1 Example Street" --account director:supervisor')
@click.option("--town", help="Windsor or Norwich, whose rules are built in.")
@click.option("--pack", type=FILE, help="Another town's rule pack, in place of --town.")
@_questions
@click.option(
    "--account",
    "accounts",
    metavar="NAME:ROLE[:EMAIL]",
    multiple=True,
    help=f"Repeat it for each account. One must be a supervisor. The roles: {', '.join(ROLES)}.",
)
@click.option("--backups", type=click.Path(file_okay=False, path_type=Path), help="The folder for daily backups.")
@settings_option
@json_option
@common
def setup(
    pack: Path | None,
    accounts: tuple[str, ...],
    backups: Path | None,
    settings: Path | None,
    as_json: bool,
    location: str,
    operator: str | None,
    **given: str | None,
) -> None:
    """Make a town's ledger, ready to use.

    It sets the letterhead, numbers, accounts, signing key and settings, and takes the first backup. On a ledger that
    exists already, it changes only what you answer.

    At a terminal it asks for what no option gives. Otherwise it takes the defaults, and reads each account's password
    from a line of standard input.
    """

    def answer(name: str, question: str, default: str | None, kind: Any = None) -> str:
        if (value := given[name]) is not None:
            return value
        if sys.stdin.isatty():
            return str(click.prompt(question, default, type=kind, show_default=bool(default), err=True)).strip()
        if default is None:
            raise click.UsageError(f"give --{name.replace('_', '-')}, or run this at a terminal to be asked")
        return default

    text = read_pack_file(pack) if pack else pack_text(answer("town", "Town (Windsor or Norwich)", None))
    rules, head = read_pack(text), dict[str, str]()
    is_new = not ledger_exists(location)  # otherwise what is not answered stays as it is
    current = {} if is_new else Ledger(location, read_only=True).ask(own_letterhead, rules.town)
    for name, spec in _LETTERHEAD.items():
        usual_line = _current_line(name, current, head) if current else _usual_line(name, rules, head)
        head[name] = answer(name, spec.help, usual_line)
    months = click.Choice(get_args(Month), case_sensitive=False)
    ends = answer(
        "fiscal_year_ends", "The last month of the fiscal year", "june" if is_new else "", months if is_new else None
    )
    usual = {series: usual_pattern(rules.town, series) for series in SERIES}
    patterns = {
        name: answer(f"{name}_numbers", f"{name.title()} numbers", usual[name] if is_new else "") for name in SERIES
    }
    numbers: dict[str, str] = {
        name: pattern for name, pattern in patterns.items() if pattern and not (is_new and pattern == usual[name])
    }
    url, public_url = (answer(name, question, "") or None for name, question in _ADDRESSES.items())
    people = [*map(_account, accounts)] if accounts or not sys.stdin.isatty() else [*_accounts_asked()]
    asked = Setup(text, head, people, ends or None, numbers, url, public_url, backups)
    made = Ledger.set_up(location, asked, settings=settings, operator=operator)
    if as_json:
        say_json(made.to_dict())
        return
    where = ledger_argument(location)
    where += f" --settings {shlex.quote(str(settings))}" if settings else ""
    say(f"The ledger of the {rules.name} is set up.")
    say(f"  Settings:      {made.settings}\n  Service unit:  {made.service}\n  Backups:       {made.backups}")
    say(f"  Signing key:   {made.key_file}\n  Verifier key:  {made.verifier_key}")
    say(describe_pending(made.pending) if made.pending else f"Next: `ms4 doctor{where}`, then `ms4 serve{where}`.")


def _current_line(name: str, current: dict[str, str], head: dict[str, str]) -> str:
    """Where payments or appeals go to the office itself, they move with it."""
    if name in ("remit_to", "appeals_to"):
        return current[name].replace(current["address"], head["address"]).replace(current["office"], head["office"])
    return current.get(name, "")


def _usual_line(name: str, pack: Pack, head: dict[str, str]) -> str | None:
    """An address that the pack only assumes is never offered."""
    is_known = pack.letterhead.basis != "assumed"
    if name == "address":
        return (is_known and ", ".join(pack.letterhead.address)) or None
    own: str = getattr(pack.letterhead, name)
    if name in ("remit_to", "appeals_to"):
        return (is_known and own) or f"{head['office']}, {head['address']}"
    return own or {"office": None, "payable_to": pack.name}.get(name, "")


def _account(text: str) -> NewAccount:
    name, role, email, *rest = (*(part.strip() for part in text.split(":")), "", "")
    if role not in ROLES or any(rest):
        raise click.UsageError(f"write --account as NAME:ROLE or NAME:ROLE:EMAIL, with one of: {', '.join(ROLES)}")
    return NewAccount(name, role, read_password(f"Password for {name}"), email or None)


def _accounts_asked() -> Iterator[NewAccount]:
    question, usual_role = "The first supervisor's name", SUPERVISOR
    while name := click.prompt(question, "", show_default=False, err=True).strip():
        role = click.prompt("Role", usual_role, type=click.Choice(ROLES), err=True)
        email = click.prompt("Email address, if any", "", show_default=False, err=True).strip()
        yield NewAccount(name, role, read_password(), email or None)
        question, usual_role = "Another person's name, or nothing to go on", "clerk"


@click.command(epilog="Example: ms4 doctor")
@settings_option
@json_option
@common
def doctor(settings: Path | None, as_json: bool, location: str, operator: str | None) -> None:
    """Say what is not ready, and what to do about it. It exits with 1 if anything is not ready."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        checkup = ledger.doctor(settings=settings)
    if as_json:
        say_json(checkup.to_dict())
    else:
        for found in checkup.checks:
            say(f"{_MARKS[found.status]}  {found.message}" + (f"\n{'':11}{found.fix}" if found.fix else ""))
        say("The ledger is ready." if checkup.ready else "The ledger is not ready.")
    sys.exit(0 if checkup.ready else 1)
