"""The `ms4` command. Each subcommand is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from ms4_es.advisories import listening
from ms4_es.cli.hints import describe_error
from ms4_es.errors import LedgerError
from ms4_es.workers import sparing_the_collector

# Each command's module and function, under the heading that the help gives it: those who use it most.
COMMANDS = {
    "To start": {"demo": "starting:demo", "setup": "setup:setup", "doctor": "setup:doctor", "init": "starting:init"},
    "For clerks and inspectors": {
        "today": "today:today",
        "show": "cases:show",
        "record": "recording:record",
        "correct": "recording:correct",
        "attach": "recording:attach",
        "evidence": "cases:evidence",
        "notice": "documents:notice",
        "link": "public:link",
        "submission": "public:submission",
        "import": "importing:import_",
        "template": "importing:template",
        "draft-map": "importing:draft_map",
    },
    "For supervisors": {
        "approve": "controls:approve",
        "reject": "controls:reject",
        "withhold": "withholding:withhold",
        "release": "withholding:release",
        "purge": "admin_actions:purge",
    },
    "For cashiers and the finance office": {
        "receipt": "books:receipt",
        "reconcile": "books:reconcile",
        "close": "closing:close",
    },
    "For hearing officers and counsel": {
        "explain": "cases:explain",
        "packet": "documents:packet",
        "whatif": "hearings:whatif",
        "adopt-version": "hearings:adopt_version",
    },
    "For auditors": {
        "verify": "proofs:verify",
        "replay": "auditing:replay",
        "audit": "auditing:audit",
        "sample": "auditing:sample",
        "review-fault": "auditing:review_fault",
        "workpapers": "closing:workpapers",
        "diff": "auditing:diff",
        "prove": "proofs:prove",
        "witness": "witnessing:witness",
    },
    "For reporting jobs and programs": {
        "report": "reports:report",
        "project": "reports:project",
        "entries": "reports:entries",
        "schema": "importing:schema",
    },
    "For administrators": {
        "serve": "serving:serve",
        "user": "accounts:user",
        "controls": "controls:controls",
        "rules": "rules:rules",
        "checkpoint": "proofs:checkpoint",
        "backup": "copies:backup",
        "export": "copies:export",
        "restore": "copies:restore",
        "repair": "copies:repair",
        "correct-clock": "admin_actions:correct_clock",
    },
}
_PLACES = {name: place for group in COMMANDS.values() for name, place in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_PLACES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _PLACES:
            return None
        module, _, name = _PLACES[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"ms4_es.cli.commands.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(heading):
                formatter.write_dl(
                    [(name, command.get_short_help_str(100)) for name, command in commands.items() if command]
                )


@click.group("ms4", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ms4-es", prog_name="ms4-es")
def cli() -> None:
    """An enforcement ledger for illicit discharges into storm sewers. Start with `ms4 demo`.

    It computes, and shows its working. It gives no legal advice.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 1 when refused or a check failed, and 2 for wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    atexit.register(gc.freeze)  # the process is ending, so a last collection would only cost time
    try:
        with sparing_the_collector(), listening(lambda _, message: _tell(message)):
            cli.main(arguments, prog_name="ms4", windows_expand_args=False)  # or "~50 gallons" would become a path
    except LedgerError as error:
        _fail(describe_error(error))
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes | os.PathLike) else ""
        _fail(f"{where}{error.strerror or error}; check the path, its permissions and the free space")
    except Exception as error:
        if os.environ.get("MS4_TRACEBACK"):
            raise
        _fail(
            f"something unexpected happened ({error!r}). The ledger may be damaged: run `ms4 verify`, then "
            "`ms4 project --rebuild`. If both succeed and this remains, it is a bug: set MS4_TRACEBACK=1 for details"
        )


def _tell(message: str) -> None:
    from ms4_es.cli.output import tell

    tell(message)


def _fail(message: str) -> None:
    _tell(f"Error: {message}")
    sys.exit(1)
