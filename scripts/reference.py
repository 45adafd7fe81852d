#!/usr/bin/env python3
"""Writes the generated pages of docs/reference/. With --check, it fails if a page is out of date."""

import inspect
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click

import ms4_es
from ms4_es.audit.running import checks
from ms4_es.cli.main import cli
from ms4_es.domain.catalog import CASE_FIELDS, EVENT_TYPES, FACT_TYPES, FieldSpec, fields_of
from ms4_es.domain.events import Event, Opening
from ms4_es.law.findings import Rule
from ms4_es.law.ordinance.pack import Cite, Pack, Span
from ms4_es.law.ordinance.pack_file import built_in_packs, read_pack
from ms4_es.law.ordinance.rules import FINDINGS, READINGS, RULES
from ms4_es.law.procedure.index import RULES_ACROSS_PARTIES, RULES_OF_PROCEDURE
from ms4_es.law.review import RULES_OF_THE_CASE
from ms4_es.law.time.periods import describe_span
from ms4_es.ledger import Ledger
from ms4_es.reports.registry import BUILT_IN, projection
from ms4_es.store import views

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
Blocks = Iterator[str]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |" for row in lines
    )


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def field_table(specs: Iterable[FieldSpec]) -> str:
    rows = [(code([s.name]) + " **required**" * s.required, code(s.choices) or s.kind, s.help) for s in specs]
    return table(("Field", "Holds", "Meaning"), rows)


def events() -> Blocks:
    yield "# Events"
    yield "A fact is one flat object with `type`, `case`, these fields, and optionally an `id` of your own."
    yield field_table(fields_of(Event).values())
    yield "A case's first fact is a complaint, a discharge, a violation or a spill. It also carries these."
    yield field_table(spec for name, spec in fields_of(Opening).items() if name in CASE_FIELDS)
    yield "Below, the types are in the order in which facts of one day apply when they have no time."
    for name, kind in sorted(EVENT_TYPES.items(), key=lambda item: item[1].stage):
        shared = fields_of(Opening if issubclass(kind, Opening) else Event)
        yield f"## {name}"
        yield f"{kind.__doc__}" + ("" if name in FACT_TYPES else " Only the ledger's own commands record it.")
        if own := [spec for field, spec in fields_of(kind).items() if shared.get(field) != spec]:
            yield field_table(own)


def commands() -> Blocks:
    yield "# Commands"
    yield (
        "Options follow the command. Exit status: 0 done; 1 refused, or a check failed; 2 wrong usage. Data goes to "
        "standard output, and messages to standard error. The types that `record` takes are in [events](events.md)."
    )

    def pages(command: click.Command, context: click.Context) -> Blocks:
        if context.parent:
            yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
        if isinstance(command, click.Group) and command.name != "record":
            for name in command.list_commands(context):
                if child := command.get_command(context, name):
                    yield from pages(child, click.Context(child, context, name, terminal_width=110))

    yield from pages(cli, click.Context(cli, info_name="ms4"))


def tables() -> Blocks:
    yield "# Reports, SQL views and audit tests\n\n## Reports"
    yield table(
        ("Name", "Holds", "Columns"), [(code([p.name]), p.title, code(p.columns)) for p in map(projection, BUILT_IN)]
    )
    yield "## SQL views"
    yield "Money is in whole cents. An `instant` is milliseconds since 1970."
    yield "A [plug-in](../how-to/reporting.md#a-towns-own-projection) adds a view named `ms4_v1_own_NAME`."
    source = views.source()
    with tempfile.TemporaryDirectory() as folder:
        database = Ledger.create(Path(folder, "ledger.ms4"), packs=[]).application().database
        with database.reading():
            for comment, name in re.findall(r"((?:-- .*\n)+)CREATE VIEW (\w+)", source):
                columns = [row[1] for row in database.query(f"PRAGMA table_info({name})")]
                yield f"### {name}\n\n{' '.join(comment.replace('-- ', '').split())}\n\nColumns: {code(columns)}"
    yield "## Audit tests"
    yield table(("Test", "Fails on"), [(code([check.name]), check.__doc__ or "") for check in checks()])


def cites(pack: Pack) -> Iterator[tuple[str, Cite]]:
    single = {"fine": pack.fine, "fine.maximum": pack.fine.maximum, "daily": pack.daily}
    yield from (
        (key, each) for key, each in (single | {"hearings.court_costs": pack.hearings.court_costs}).items() if each
    )
    for name in ("service", "periods", "sections", "exempt", "provisions"):
        yield from ((f"{name}.{key}", each) for key, each in getattr(pack, name).items())


def _law_at(pack: Pack, section: str | None) -> str:
    under = [cite.law for key, cite in cites(pack) if section and f"{key}.".startswith(f"{section}.")]
    return "; ".join(dict.fromkeys(under))


def rules() -> Blocks:
    packs = [read_pack(text) for text in built_in_packs()]

    def under(pack: Pack, rule: str) -> str:
        cited = dict(cites(pack))
        cite = cited.get(f"periods.{rule}") or cited.get(
            "periods.elimination" if rule == "schedule" else f"sections.{rule}"
        )
        length = f"{describe_span(cite)}; " if isinstance(cite, Span) and rule != "schedule" else ""
        return f"{length}{cite.law} ({cite.basis})" if cite else ""

    yield "# Deadlines, findings and readings\n\n## Deadlines"
    yield table(
        ("Rule", "What", "Whose", *(pack.name for pack in packs)),
        [
            (
                code([name]),
                rule.title,
                rule.owed_by + (" (a right)" if rule.kind == "right" else ""),
                *(under(p, name) for p in packs),
            )
            for name, rule in RULES.items()
        ],
    )
    yield "## Findings\n\n`ms4 record` stops at an `unlawful` one. No finding changes an amount."
    yield table(("Code", "Level", "Means"), [(code([name]), *about) for name, about in FINDINGS.items()])
    named: list[Rule[Any]] = [*RULES_OF_PROCEDURE, *RULES_ACROSS_PARTIES, *RULES_OF_THE_CASE]
    yield "## The rules that give the findings\n\nEach is a function of that name. A blank section means a reading."
    yield table(
        ("Rule", "Holds that", *(pack.name for pack in packs)),
        [(code([rule.name]), rule.meaning, *(_law_at(pack, rule.section) for pack in packs)) for rule in named],
    )
    yield "## Readings that are switches\n\nThe first value is the default."
    yield table(
        ("Reading", "Value", "Means"),
        [(code([n]), code([v]), text) for n, values in READINGS.items() for v, text in values.items()],
    )
    for pack in packs:
        yield f"## {pack.name}: what its pack reads or assumes"
        unsure = [(key, cite) for key, cite in cites(pack) if cite.basis != "text" or cite.note]
        yield table(("Key", "Basis", "Law", "Note"), [(code([key]), c.basis, c.law, c.note) for key, c in unsure])


def python() -> Blocks:
    yield f"# The Python API\n\nThe public names are {code(ms4_es.__all__)}."
    yield "See [reporting](../how-to/reporting.md) for examples."
    for name, method in vars(Ledger).items():
        if name == "__init__" or not (name.startswith("_") or (inspect.getdoc(method) or "").startswith("Internal.")):
            signature = (
                str(inspect.signature(getattr(Ledger, name)))
                .replace("'", "")
                .replace("self, ", "")
                .replace("(self)", "()")
            )
            title = "Ledger" if name == "__init__" else f"Ledger.{name}"
            about = f"{inspect.getdoc(Ledger)}\n\n" if name == "__init__" else ""
            yield f"## {title}\n\n`{title}{signature.removesuffix(' -> None')}`\n\n{about}{inspect.getdoc(method)}"
    yield f"## define_projection\n\n{inspect.getdoc(ms4_es.define_projection)}"
    yield f"## CaseView\n\n{inspect.getdoc(ms4_es.CaseView)}"
    figures = {name: each for name, each in vars(ms4_es.CaseView).items() if isinstance(each, cached_property)}
    yield table(("It also has", "Which holds"), [(code([name]), each.__doc__ or "") for name, each in figures.items()])
    errors = [
        each
        for name in ms4_es.__all__
        if isinstance(each := getattr(ms4_es, name), type) and issubclass(each, Exception)
    ]
    yield "## Errors"
    yield table(("Error", "Means"), [(code([error.__name__]), error.__doc__ or "") for error in errors])


PAGES: tuple[Callable[[], Blocks], ...] = (events, commands, tables, rules, python)


def main(*, check: bool) -> None:
    FOLDER.mkdir(exist_ok=True)
    for page in PAGES:
        path = FOLDER / f"{page.__name__}.md"
        text = "\n\n".join(["<!-- `make docs` writes this page from the code. -->", *page()]) + "\n"
        if not check:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            sys.exit(f"docs/reference/{path.name} is out of date; run `make docs`")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
