"""Tells a file's format from its content, and reads it."""

from pathlib import Path

from ms4_es.intake import limits
from ms4_es.intake.files.delimited import read_delimited, separator_of
from ms4_es.intake.files.file_conventions import DateOrder, settle
from ms4_es.intake.files.objects import looks_like_json, read_json
from ms4_es.intake.files.source import Columns, Source
from ms4_es.intake.files.text import decode, read_bytes


def read_file(path: Path, columns: Columns, *, dates: DateOrder | None = None, sheet: str | None = None) -> Source:
    """Raises Refused if nothing can be read. The faults of single rows are in the result."""
    if dates not in (None, "month-first", "day-first"):
        raise limits.refusal("dates", "give month-first or day-first")
    source, content = Source(), read_bytes(path, limits.FILE_BYTES)
    if content.startswith(b"PK\x03\x04"):
        from ms4_es.intake.files.sheets import read_workbook

        read_workbook(content, path.name, sheet, columns, source)
    elif sheet is not None:
        raise limits.refusal("--sheet", f"{path.name} is no workbook, so it has no sheets; leave the option out")
    else:
        _read_text(decode(content, path.name, source.notes), path, columns, source)
    settle(source, columns, dates)
    return source


def _read_text(text: str, path: Path, columns: Columns, source: Source) -> None:
    if not looks_like_json(text):
        limits.check_rows(text.count("\n") - 1, path.name)
        separator = separator_of(lines := text.split("\n"), columns)
        if path.suffix.lower() not in (".json", ".jsonl", ".ndjson") or (separator and '":' not in text[:2000]):
            read_delimited(lines, separator, path.name, columns, source)
            return
    read_json(text, path.name, columns, source)
