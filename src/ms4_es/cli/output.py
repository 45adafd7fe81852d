"""Data goes to standard output, and messages to standard error. Nothing that a user typed can steer the terminal."""

from __future__ import annotations

import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ms4_es.documents.exports.tabular import rendered
from ms4_es.documents.exports.text import harmless, json_text

if TYPE_CHECKING:  # it would bring the whole law engine with it
    from ms4_es.ledger import Ledger
    from ms4_es.reports.projection import Report

FORECAST = "FORECAST: that time is still to come, and this assumes that nothing more happens by then."
_SUFFIXES = {"": "table", ".txt": "table", ".csv": "csv", ".json": "json", ".xlsx": "xlsx", ".ics": "ics"}
_SUFFIXES |= dict.fromkeys((".journal", ".ledger"), "ledger") | {".geojson": "geojson"}


def say(text: str = "") -> None:
    click.echo(harmless(text))


def tell(text: str) -> None:
    click.echo(harmless(text), err=True)


def describe_pending(proposal: int) -> str:
    return f"Proposed as entry {proposal}. Nothing changes until a second person runs: ms4 approve {proposal}"


def say_json(data: Any) -> None:
    click.echo(json_text(data))


def wrapped(text: str, indent: int = 0, first: str = "") -> str:
    """A paragraph under a hanging indent. Off a terminal it stays on one line, for searching."""
    lead, text = first.ljust(indent), " ".join(text.split("\n"))
    if not sys.stdout.isatty():
        return lead + text
    width = max(indent + 30, min(110, shutil.get_terminal_size().columns))
    return textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * indent, break_on_hyphens=False)


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all, and never over a ledger."""
    from ms4_es.integrity.backup import write_output

    write_output(path, content)


def send(
    report: Report,
    format: str | None,
    out: Path | None,
    ledger: Ledger,
    *,
    workpaper: bool = False,
) -> None:
    """A report, in the format asked for or the one that the file's name implies."""
    out = None if out == Path("-") else out
    format = format or _SUFFIXES.get(out.suffix.lower() if out else "")
    if format is None:
        raise click.UsageError(f"end the file's name with one of {' '.join(_SUFFIXES).strip()}, or give --format")
    if format == "xlsx" and out is None:
        raise click.UsageError("a workbook needs a file; add --out FILE.xlsx")
    if workpaper and format not in ("table", "xlsx"):
        raise click.UsageError("a workpaper is a table or a workbook; leave out --format, or add --out FILE.xlsx")
    pieces = ledger.ask(lambda session: rendered(report, format, session, workpaper=workpaper))
    if out:
        write_file(out, b"".join(pieces))
        tell(f"Wrote {len(report.rows):,} rows to {out}")
    else:
        for piece in pieces:
            click.echo(piece, nl=False)
