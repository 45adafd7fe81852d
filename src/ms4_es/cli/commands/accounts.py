"""The commands that manage accounts."""

import sys
from typing import TYPE_CHECKING

import click

from ms4_es.access.roles import ROLES, TOKEN_DAYS
from ms4_es.cli.options import common
from ms4_es.cli.output import say, tell
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.wording import counted
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.access.accounts import Accounts

_ROLE = click.Choice(ROLES)


@click.group(epilog='Example: ms4 user add "front desk" --role clerk')
def user() -> None:
    """Manage the accounts. A change takes effect at once.

    Under the two-person rule (`ms4 controls`), changing another's account needs a supervisor's token in MS4_TOKEN,
    and a second person confirms it.
    """


def _accounts(location: str, operator: str | None) -> "Accounts":
    return Ledger(location, operator=operator).accounts()


def _tell_change(accounts: "Accounts", message: str) -> None:
    tell(message)
    if accounts.pending:
        tell(f"It counts as one person with you until someone independent confirms it: ms4 approve {accounts.pending}")


def read_password(prompt: str = "Password", *, new: bool = True) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=new, err=True))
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
@click.option("--email", metavar="ADDRESS", help="Where their mail goes, and who they are under single sign-on.")
@click.option("--no-password", is_flag=True, help="The account signs in only by single sign-on. It needs --email.")
@common
def add(name: str, role: str, email: str | None, no_password: bool, location: str, operator: str | None) -> None:
    """Add an account. Its password is asked for, or read from standard input. Entries will bear NAME."""
    account = (accounts := _accounts(location, operator)).add(
        name, role, None if no_password else read_password(), email
    )
    _tell_change(accounts, f"Added {account.name}, as {account.role}.")


@user.command("list", epilog="Example: ms4 user list")
@common
def list_(location: str, operator: str | None) -> None:
    """List the accounts, with their roles and email addresses."""
    emails = (accounts := _accounts(location, operator)).emails()
    if rows := [(account.name, account.role, emails.get(account, "")) for account in accounts.all()]:
        say("\n".join(aligned(("name", "role", "email"), rows, (False, False, False))))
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


@user.command(epilog='Example: ms4 user email "front desk" clerk@example.org')
@click.argument("name")
@click.argument("address")
@common
def email(name: str, address: str, location: str, operator: str | None) -> None:
    """Set an account's email address. It is used for mail and for single sign-on. An empty ADDRESS removes it.

    If the account has used single sign-on, this ends its sign-ins and token, and its next sign-in is matched afresh.
    """
    (accounts := _accounts(location, operator)).set_email(name, address.strip() or None)
    _tell_change(accounts, f"The email address of {name} is now {address.strip() or 'not set'}.")


@user.command(epilog='Example: ms4 user password "front desk"')
@click.argument("name")
@common
def password(name: str, location: str, operator: str | None) -> None:
    """Set a password, which is asked for or read from standard input. It also lifts a lock after failed sign-ins."""
    accounts = _accounts(location, operator)
    accounts.set_password(accounts.find(name).name, read_password())
    _tell_change(accounts, f"Changed the password of {name}, and ended that account's sign-ins and token.")


@user.command(epilog="Example: ms4 user token finance-job > token.txt")
@click.argument("name")
@click.option("--revoke", is_flag=True, help="End the account's token, and make no new one.")
@click.option("--with-password", is_flag=True, help="Show that the account is yours by its password, not by a token.")
@click.option("--days", type=click.IntRange(1, 3660), default=TOKEN_DAYS, show_default=True, help="How long it lasts.")
@click.option("--never-expires", is_flag=True, help="Make a token that lasts until it is ended.")
@common
def token(
    name: str, revoke: bool, with_password: bool, days: int, never_expires: bool, location: str, operator: str | None
) -> None:
    """Print a new API token, with the account's name and role. It ends any earlier one."""
    accounts = _accounts(location, operator)
    if with_password:
        accounts = accounts.as_holder_of(name, read_password(new=False))
    if revoke:
        accounts.revoke_token(name)
        tell(f"{name} now has no token.")
    else:
        say(accounts.new_token(name, None if never_expires else days))
        tell("It never expires." if never_expires else f"It expires in {counted(days, 'day')}.")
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
