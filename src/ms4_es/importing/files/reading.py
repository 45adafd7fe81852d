"""Tells a file's format from its content, and reads it."""

from collections.abc import Iterator
from copy import copy
from itertools import tee
from pathlib import Path

from ms4_es.importing import limits
from ms4_es.importing.files.delimited import read_delimited, separator_of
from ms4_es.importing.files.file_conventions import DATE_ORDERS, Conventions, DateOrder
from ms4_es.importing.files.markup import looks_like_markup, read_markup
from ms4_es.importing.files.objects import looks_like_json, read_json
from ms4_es.importing.files.source import Columns, Row, Rows, Source
from ms4_es.importing.files.text import decode, read_bytes
from ms4_es.workers import Progress

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STRIDE = 500  # rows between reports of progress


def read_file(
    path: Path,
    columns: Columns,
    *,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
    content: bytes | None = None,
) -> Source:
    """Raises Refused, now or among the rows, if no more can be read.

    The rows come one at a time, and once. The notes, and the faults of single rows, are complete only after the last.
    `content` is the file's bytes, if the caller has already read them.
    """
    if dates not in (None, *DATE_ORDERS):
        raise limits.option_refusal("dates", "give month-first or day-first")
    source, report = Source(), progress or (lambda *_: None)
    content = read_bytes(path, limits.FILE_BYTES) if content is None else content
    if content.startswith(WORKBOOKS):
        from ms4_es.importing.files.workbooks.sheets import read_workbook

        rows = read_workbook(content, path.name, sheet, columns, source, report)
    elif sheet is not None:
        raise limits.option_refusal("sheet", f"{path.name} is not a workbook, so it has no sheets; don't name one")
    else:
        rows = _read_text(decode(content, path.name), path, columns, source)
    if not columns.closed:  # an export or a statement is held whole anyway, so a second look need not parse it again
        rows = _parsed_once(rows)
    source.rows = _settled(rows, source, columns, dates, report)
    return source


def _read_text(text: str, path: Path, columns: Columns, source: Source) -> Rows:
    if looks_like_markup(text):
        return read_markup(text, path.name, columns, source)
    source.length = text.count("\n") + (not text.endswith("\n"))
    if not looks_like_json(text):
        limits.check_rows(text.count("\n") - 1, path.name)
        separator = separator_of(text, columns)
        if path.suffix.lower() not in (".json", ".jsonl", ".ndjson") or (separator and '":' not in text[:2000]):
            return read_delimited(text, separator, path.name, columns, source)
    return read_json(text, path.name, columns, source)


def _parsed_once(rows: Rows) -> Rows:
    start = tee(rows(), 1)[0]  # a copy of a tee replays what the others have read
    return lambda: (Row(row.where, row.fields.copy()) for row in copy(start))


def _settled(rows: Rows, source: Source, columns: Columns, dates: DateOrder | None, report: Progress) -> Iterator[Row]:
    def counted(step: str) -> Iterator[Row]:
        total = max(1, source.length)
        for done, row in enumerate(rows(), 1):
            yield row
            if not done % _STRIDE:
                report(step, min(done, total), total)
        report(step, total, total)

    conventions = Conventions(lambda: counted("Looking ahead"), source, columns, dates)
    for row in counted("Reading"):
        conventions.settle(row)
        source.count += 1
        yield row
