"""Commands for the web application and its accounts."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ms4_es.access.roles import ROLES
from ms4_es.cli.options import common, key_file_option
from ms4_es.cli.output import say, tell
from ms4_es.cli.witness_options import every_option, parties_options
from ms4_es.documents.exports.tabular import aligned
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.access.accounts import Accounts

_ROLE = click.Choice(ROLES)


@click.command(epilog="Example: ms4 serve --port 8080")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000. With 0, any free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: this machine only.")
@click.option("--url", help="The address that staff type, such as https://ms4.example.org behind a TLS proxy.")
@key_file_option
@parties_options
@every_option
@common
def serve(
    port: int,
    host: str,
    url: str | None,
    key_file: Path | None,
    timestamp: str | None,
    witnesses: tuple[str, ...],
    every: timedelta | None,
    location: str,
    operator: str | None,
) -> None:
    """Run the web application and the JSON API.

    By default it prints a link that signs you in, once. With --url, or a --host that other machines can reach, people
    sign in with accounts from `ms4 user`.
    """
    from ms4_es.access.controls import CONTROLS_OFF
    from ms4_es.integrity.checkpoint_schedule import schedule_for
    from ms4_es.web.server import listen, run
    from ms4_es.web.site import Site

    with listen(host, port) as listener:
        site = Site(location, operator=operator, host=host, port=listener.getsockname()[1], url=url, key_file=key_file)
        site.ledger.start_controls_if_due()
        site.schedule = site.ledger.ask(schedule_for, key_file, timestamp, witnesses, every)
        how = "This link signs you in, and works once" if site.link else "Staff sign in at"
        tell(f"Serving {site.ledger.label} until you press Ctrl+C. {how}:")
        say(site.link or site.url)
        if not (site.link or site.secure):
            tell("Warning: without TLS, passwords and cases cross the network unencrypted. Use a TLS proxy and --url.")
        if site.accounts.all() and not site.under_controls():
            tell(f"Warning: {CONTROLS_OFF} They start by themselves once there are two supervisors.")
        elif site.link and site.under_controls():
            tell("Under controls the link only lets you read. To record, sign in with an account.")
        if site.schedule:
            site.schedule.start(tell)
        run(site, listener)


@click.group(epilog='Example: ms4 user add "front desk" --role clerk')
def user() -> None:
    """Manage the accounts. A change takes effect at once.

    Under controls, changing another's account needs a supervisor's token in MS4_TOKEN, and a second person confirms it.
    """


def _accounts(location: str, operator: str | None) -> "Accounts":
    return Ledger(location, operator=operator).accounts()


def _tell_change(accounts: "Accounts", message: str) -> None:
    tell(message)
    if accounts.pending:
        tell(f"It counts as one person with you until someone independent confirms it: ms4 approve {accounts.pending}")


def _password(*, new: bool = True) -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=new, err=True))
    return sys.stdin.buffer.readline().decode(errors="replace").rstrip("\r\n")


@user.command(epilog='Example: ms4 user add "front desk" --role clerk')
@click.argument("name")
@click.option(
    "--role",
    type=_ROLE,
    required=True,
    help="An inspector records field work, a cashier money, and a clerk both. A supervisor also approves. "
    "A hearing officer only decides appeals.",
)
@common
def add(name: str, role: str, location: str, operator: str | None) -> None:
    """Add an account. Its password is asked for, or read from standard input. Entries will bear NAME."""
    account = (accounts := _accounts(location, operator)).add(name, role, _password())
    _tell_change(accounts, f"Added {account.name}, as {account.role}.")


@user.command("list", epilog="Example: ms4 user list")
@common
def list_(location: str, operator: str | None) -> None:
    """List the accounts and their roles."""
    if rows := [(account.name, account.role) for account in _accounts(location, operator).all()]:
        say("\n".join(aligned(("name", "role"), rows, (False, False))))
    else:
        tell("There are no accounts. Add one with `ms4 user add`.")


@user.command(epilog='Example: ms4 user role "front desk" supervisor')
@click.argument("name")
@click.argument("role", type=_ROLE)
@common
def role(name: str, role: str, location: str, operator: str | None) -> None:
    """Change an account's role."""
    (accounts := _accounts(location, operator)).set_role(name, role)
    _tell_change(accounts, f"The role of {name} is now {role}.")


@user.command(epilog='Example: ms4 user password "front desk"')
@click.argument("name")
@common
def password(name: str, location: str, operator: str | None) -> None:
    """Set a password, which is asked for or read from standard input. It also lifts a lock after failed sign-ins."""
    accounts = _accounts(location, operator)
    accounts.set_password(accounts.find(name).name, _password())
    _tell_change(accounts, f"Changed the password of {name}, and ended that account's sign-ins and token.")


@user.command(epilog="Example: ms4 user token finance-job > token.txt")
@click.argument("name")
@click.option("--revoke", is_flag=True, help="End the account's token, and make no new one.")
@click.option("--with-password", is_flag=True, help="Show that the account is yours by its password, not by a token.")
@common
def token(name: str, revoke: bool, with_password: bool, location: str, operator: str | None) -> None:
    """Print a new API token, with the account's name and role. It ends any earlier one."""
    accounts = _accounts(location, operator)
    if with_password:
        accounts = accounts.as_holder_of(name, _password(new=False))
    if revoke:
        accounts.revoke_token(name)
        tell(f"{name} now has no token.")
    else:
        say(accounts.new_token(name))
        _tell_change(
            accounts, "Keep it safe: it can't be shown again. Send it as the header `Authorization: Bearer TOKEN`."
        )


@user.command(epilog='Example: ms4 user remove "front desk"')
@click.argument("name")
@common
def remove(name: str, location: str, operator: str | None) -> None:
    """Remove an account, with its sign-ins and token. Its entries keep its name."""
    _accounts(location, operator).remove(name)
    tell(f"Removed {name}.")
