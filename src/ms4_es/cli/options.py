"""The options that commands share."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

ledger_option = click.option(
    "--ledger",
    "location",
    metavar="PATH_OR_URL",
    envvar="MS4_LEDGER",
    default="ledger.ms4",
    help="The ledger: a file or a postgresql:// URL. Default: MS4_LEDGER, else ledger.ms4.",
)
operator_option = click.option(
    "--operator", metavar="NAME", help="Who is recording. Default: MS4_OPERATOR, else the login name."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
as_of_option = click.option(
    "--as-of", metavar="WHEN", help="Count only what had happened by then. A date means through its end. Default: now."
)
known_at_option = click.option(
    "--known-at", metavar="ENTRY_OR_WHEN", help="Count only the entries recorded by then. Default: all."
)
anyway_option = click.option(
    "--anyway", metavar="REASON", help="Record it although it is unlawful or a likely repeat, and store why."
)
key_file_option = click.option(
    "--key-file",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="MS4_KEY_FILE",
    help="The private signing key, which is made if it does not exist. Default: MS4_KEY_FILE.",
)
settings_option = click.option(
    "--settings",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="MS4_SETTINGS",
    help="The settings file. Default: MS4_SETTINGS, else the one that `ms4 setup` wrote for this ledger.",
)
FILE = click.Path(dir_okay=False, path_type=Path)


def common(command: F) -> F:
    """--ledger and --operator, which every command on a ledger takes."""
    return ledger_option(operator_option(command))


def when_options(command: F) -> F:
    return as_of_option(known_at_option(command))


def ledger_argument(location: str) -> str:
    """What a suggested command needs to name this ledger. A URL is not repeated, since it may hold a password."""
    return "" if location == "ledger.ms4" else f" --ledger {'URL' if '://' in location else shlex.quote(location)}"


def pairs(values: tuple[str, ...], what: str) -> dict[str, str]:
    """NAME=VALUE arguments. Hyphens in a name are read as underscores."""
    if bad := [value for value in values if "=" not in value]:
        raise click.UsageError(f"write each {what} as NAME=VALUE, not {bad[0]!r}")
    return {name.strip().replace("-", "_"): value for name, _, value in (value.partition("=") for value in values)}
