"""Commands that bring files in."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import click

from ms4_es.cli.options import FILE, common, json_option
from ms4_es.cli.output import say, say_json, tell, write_file
from ms4_es.files import open_file
from ms4_es.ledger import Ledger

LONG_IMPORT = 5000  # facts


class _ProgressBars(ExitStack):
    """Shows a bar on standard error for each step of a long import."""

    step = ""
    done = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        if total < LONG_IMPORT:
            return
        if step != self.step:
            self.close()
            bar = click.progressbar(length=total, label=step, file=sys.stderr, update_min_steps=total // 100)
            self.step, self.done, self.advance = step, 0, self.enter_context(bar).update
        self.advance(done - self.done)
        self.done = done


@click.command("import", epilog="Example: ms4 import cases.xlsx --dry-run")
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Show what would be stored and found, and store nothing.")
@click.option("--anyway", metavar="REASON", help="Record the rows that are likely repeats too, and store why.")
@click.option(
    "--map", "map_file", type=FILE, metavar="MAP", help="A TOML file that turns each ticket's row into facts."
)
@click.option(
    "--exported", metavar="DATE", help="The date of a later export. What has changed since is recorded on that day."
)
@click.option(
    "--dates",
    type=click.Choice(["month-first", "day-first"], case_sensitive=False),
    help="How to read 3/6/2026. Default: month first, unless the file shows otherwise.",
)
@click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several tables.")
@json_option
@common
def import_(
    file: Path,
    dry_run: bool,
    anyway: str | None,
    map_file: Path | None,
    exported: str | None,
    dates: Literal["month-first", "day-first"] | None,
    sheet: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Record a file of facts, all or nothing.

    FILE is CSV, TSV, a workbook (xlsx, xls or ods), JSON or JSON Lines, with one fact a row. Rows that are already in
    the ledger add nothing. `ms4 template` writes a workbook to fill in.
    """
    from ms4_es.cli.text.import_text import report

    with _ProgressBars() as bars, Ledger(location, operator=operator, read_only=dry_run) as ledger:
        result = ledger.import_file(
            file,
            map=map_file,
            exported=exported,
            dates=dates,
            sheet=sheet,
            dry_run=dry_run,
            anyway=anyway,
            progress=bars,
        )
    for note in result.notes:
        tell(f"Note: {note}")
    if as_json:
        say_json(result.to_dict())
    else:
        say("\n".join(report(result)))


@click.command("draft-map", epilog="Example: ms4 draft-map tickets.csv --town norwich --out map.toml")
@click.argument("file", type=FILE)
@click.option("--town", metavar="TOWN", help="The town whose rules the tickets come under.")
@click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several tables.")
@click.option("--out", type=FILE, help="The new .toml file. Default: standard output.")
@common
def draft_map(
    file: Path, town: str | None, sheet: str | None, out: Path | None, location: str, operator: str | None
) -> None:
    """Guess a map for another system's export from its headings. Check it, then give it to `ms4 import --map`."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        text = ledger.draft_map(file, town=town, sheet=sheet)
    if out is None:
        say(text.rstrip("\n"))
        return
    _write_new(out, text.encode())
    tell(f"Wrote {out}. Check it, then run: ms4 import {file} --map {out} --dry-run")


@click.command(epilog="Example: ms4 template --out cases.xlsx")
@click.option("--out", type=FILE, required=True, help="The new .xlsx file.")
@common
def template(out: Path, location: str, operator: str | None) -> None:
    """Write a blank workbook to fill in and import. It offers the ledger's towns, or the built-in ones."""
    from ms4_es.importing.template import template as workbook
    from ms4_es.law.ordinance.pack_file import built_in_packs, read_pack

    if out.suffix.lower() != ".xlsx":
        raise click.UsageError("the template is a workbook; give --out a name that ends in .xlsx")
    if "://" in location or Path(location).exists():
        with Ledger(location, operator=operator, read_only=True) as ledger:
            towns = [*dict.fromkeys(rule.town for rule in ledger.rules())]
    else:
        towns = [read_pack(text).town for text in built_in_packs()]
    _write_new(out, workbook(towns))
    tell(f"Wrote {out}. Fill in its Facts sheet, then run: ms4 import {out} --dry-run")


def _write_new(path: Path, content: bytes) -> None:
    if path.is_file():
        with open_file(path) as file:
            if file.read(len(content) + 1) != content:
                raise click.ClickException(
                    f"{path} exists, and may hold someone's work; remove it, or choose another name"
                )
    write_file(path, content)


@click.command(epilog="Example: ms4 schema > facts.schema.json")
@common
def schema(location: str, operator: str | None) -> None:
    """Print the JSON Schema of a fact. It is the same for every ledger."""
    from ms4_es.importing.schema import schema as fact_schema

    say_json(fact_schema())
