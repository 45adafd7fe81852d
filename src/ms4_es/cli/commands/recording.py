"""Commands that record one fact. Each type of fact is a subcommand, whose options come from its event."""

from pathlib import Path
from typing import Any

import click

from ms4_es.cli.commands.controls import describe_effects
from ms4_es.cli.hints import own_command
from ms4_es.cli.options import FILE, anyway_option, common, json_option, pairs
from ms4_es.cli.output import describe_pending, say, say_json, wrapped
from ms4_es.cli.text import statement_text
from ms4_es.domain.catalog import FACT_TYPES, FieldSpec, fact_type, fields_to_ask, title_of
from ms4_es.domain.events import EntryVoided, Event, Opening
from ms4_es.domain.money import dollars
from ms4_es.files import open_file
from ms4_es.ledger import Ledger
from ms4_es.recording.corrections import ATTACHMENT_LIMIT, Attachment
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import NOW_BY_DEFAULT

_METAVARS = {"when": "WHEN", "date": "DATE", "money": "AMOUNT", "flag": "true|false", "count": "N", "entry": "ENTRY"}
_LISTS = ("names", "choices")
_id_option = click.option("--id", help="Your own id for it, which makes a retry safe. Default: a random one.")


def read_attachment(path: Path, description: str | None = None) -> Attachment:
    with open_file(path) as file:
        return Attachment(path.name, file.read(ATTACHMENT_LIMIT + 1), description)


def field_option(spec: FieldSpec, *, required: bool) -> click.Option:
    """Values are checked by the ledger, so that every way in accepts and refuses the same things."""
    names = dict.fromkeys([f"--{spec.name.replace('_', '-')}", f"--{spec.name}"])
    choices = f". One of: {', '.join(spec.choices)}" if spec.choices else ""
    several = "; separate them with commas" if spec.kind in _LISTS else ""
    return click.Option(
        [*names, spec.name],
        metavar=_METAVARS.get(spec.kind, "LIST" if spec.kind in _LISTS else "TEXT"),
        multiple=spec.kind in _LISTS,
        help=f"{spec.help}{choices}{several}.{' [required]' if required else ''}",
        **({"is_flag": False, "flag_value": "true"} if spec.kind == "flag" else {}),  # type: ignore[arg-type]
    )


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were used, with repeated ones joined."""
    return {name: ",".join(value) if isinstance(value, tuple) else value for name, value in values.items() if value}


def say_recorded(ledger: Ledger, result: Recorded, as_json: bool) -> None:
    """Says what was recorded, and what follows."""
    if as_json:
        say_json(result.to_dict())
        return
    if result.pending:
        effects = ledger.proposal(result.pending).effects
        lines = [f"It would take off {dollars(sum(effect.amount for effect in effects))}."] if effects else []
        say("\n".join([*lines, *describe_effects(effects), describe_pending(result.pending)]))
        return
    stored = [next(ledger.entries(after=number - 1, limit=1)) for number in result.entries]
    for entry in stored:
        where = f"case {entry['case']}" if entry["case"] else entry["town"]
        verb = "Recorded" if result.recorded else "Nothing added. Already recorded as"
        say(f"{verb} entry {entry['entry']}: {title_of(entry['type']).lower()}, {where}")
    if result.number:
        say(f"Its number is {result.number}.")
    if stream := next((entry["stream"] for entry in stored if entry.get("stream", "").startswith("receipt:")), None):
        from ms4_es.cli.commands.books import say_receipt

        _, town, number = stream.split(":", 2)
        say_receipt(ledger, number, town)
    if result.findings:
        say("\n".join(["Findings", *statement_text.finding_lines(finding.finding for finding in result.findings)]))
    if stored[0]["case"]:
        statement = ledger.statement(stored[0]["case"])
        say("\n".join([statement_text.owed(statement), *statement_text.due_next(statement)]))
        if statement.next_steps:
            say(wrapped(", ".join(statement.next_steps[:5]), 23, "Likely to record next:"))


def _command_for(kind: type[Event]) -> click.Command:
    def run(
        anyway: str | None, attach: tuple[Path, ...], as_json: bool, location: str, operator: str | None, **values: Any
    ) -> None:
        ledger, fact = Ledger(location, operator=operator), {"type": kind.__name__, **given(values)}
        files = [read_attachment(path) for path in attach]
        say_recorded(ledger, ledger.record(fact, anyway=anyway, attachments=files), as_json)

    has_own_case = kind.of_town or kind is EntryVoided or issubclass(kind, Opening)
    params: list[click.Parameter] = [click.Argument(["case"], required=not has_own_case)]
    optional = ("approved_by", "at") if issubclass(kind, NOW_BY_DEFAULT) else ("approved_by",)
    for spec in fields_to_ask(kind).values():
        params.append(field_option(spec, required=spec.required and spec.name not in optional))
    attach = click.option("--attach", type=FILE, multiple=True, help="A file to keep as evidence for it.")
    callback = _id_option(attach(anyway_option(json_option(common(run)))))
    return click.command(kind.__name__, params=params, help=kind.__doc__)(callback)


class _Types(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(FACT_TYPES, key=lambda name: FACT_TYPES[name].stage)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        try:
            return _command_for(fact_type(cmd_name))
        except ValueError as error:
            raise click.UsageError(f"{error}. {own_command(str(error)) or ''}".rstrip(". "), ctx) from None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Options may come before the type too."""
        position = 0
        while position < len(args) and args[position].partition("=")[0] in ("--ledger", "--operator"):
            position += 1 if "=" in args[position] else 2
        return super().parse_args(ctx, args[position:] + args[:position])


@click.group(
    cls=_Types,
    subcommand_metavar="TYPE CASE --at WHEN [--FIELD VALUE]...",
    epilog='Example: ms4 record NoticeServed W-2026-001 --at "2026-03-06 10:00" --method hand',
)
def record() -> None:
    """Record one fact. `ms4 record TYPE --help` lists that type's fields.

    An unlawful act is stopped, with its section, and so is a likely repeat. WHEN is a date, a time, "now" or "today".
    Leave out CASE, and give --town, to open a case under the town's next number.
    """


@click.command(epilog='Example: ms4 correct 42 amount=300 --reason "The check was for $300" --approved-by treasurer')
@click.argument("entry")
@click.argument("changes", nargs=-1, required=True, metavar="FIELD=VALUE...")
@click.option("--reason", required=True, help="What was wrong.")
@click.option("--approved-by", metavar="NAME", help="The second person who approved it, unless it becomes a proposal.")
@_id_option
@anyway_option
@json_option
@common
def correct(
    entry: str,
    changes: tuple[str, ...],
    reason: str,
    approved_by: str | None,
    id: str | None,
    anyway: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Void an entry and record it again with changes, in one step. FIELD= removes a field."""
    ledger, changed = Ledger(location, operator=operator), pairs(changes, "change") | given({"id": id})
    say_recorded(ledger, ledger.correct(entry, changed, reason=reason, approved_by=approved_by, anyway=anyway), as_json)


@click.command(epilog='Example: ms4 attach W-2026-001 outfall.jpg --description "Gray water at the outfall"')
@click.argument("case")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--description", help="What it shows.")
@click.option("--entry", help="The id or number of the entry that it supports.")
@click.option("--at", metavar="WHEN", help="When it was made or received. Default: now.")
@_id_option
@json_option
@common
def attach(
    case: str,
    files: tuple[Path, ...],
    description: str | None,
    entry: str | None,
    at: str | None,
    id: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Store photographs, lab reports or receipts in the ledger, by their hash."""
    ledger, attachments = Ledger(location, operator=operator), [read_attachment(path, description) for path in files]
    say_recorded(ledger, ledger.attach(case, attachments, at=at, entry=entry, id=id), as_json)
