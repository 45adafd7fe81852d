"""Opens a workbook of any format, and chooses the sheet that holds the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time

from ms4_es.domain.wording import counted, listed, quoted, suggestion
from ms4_es.errors import LedgerError
from ms4_es.importing.files.source import HELP_SHEET, Columns, Row, Rows, Source
from ms4_es.importing.files.table import find_header, no_header, read_table
from ms4_es.importing.files.workbooks import ods, xlsx
from ms4_es.importing.files.workbooks.cells import Book
from ms4_es.importing.files.workbooks.package import Package
from ms4_es.importing.limits import option_refusal, refusal
from ms4_es.workers import Progress


def read_workbook(
    content: bytes, name: str, sheet: str | None, columns: Columns, source: Source, progress: Progress
) -> Rows:
    with _readable(name):
        book = _opened(content, name, progress)
        sheets = {candidate: book.lines(candidate) for candidate in _candidates(book, sheet)}
    headers = {title: header for title, lines in sheets.items() if (header := find_header(lines, columns))}
    headers = headers or {title: header for title, lines in sheets.items() if (header := columns.infer_header(lines))}
    if not headers:
        raise no_header(name, next(filter(None, sheets.values()), []), columns)
    complete = [
        title for title, line in headers.items() if {*map(columns.name_of, line.cells)} >= columns.required.keys()
    ]
    filled = [title for title in complete if sheets[title][-1] is not headers[title]]
    if len(filled) > 1:
        raise option_refusal(
            "sheet", f"sheets {listed(map(quoted, filled))} each hold a table; name the one to read", name
        )
    chosen = (filled or complete or [*headers])[0]
    if others := [quoted(title) for title, lines in sheets.items() if lines and title not in (chosen, HELP_SHEET)]:
        source.note(f"sheet {quoted(chosen)} was read, and not {listed(others, 'or')}")
    lines = sheets[chosen]
    source.epoch, source.length = book.epoch, len(lines)
    rows = read_table(lambda: iter(lines), headers[chosen], columns, source)
    return lambda: _noting_midnights(rows(), columns, source)


def _opened(content: bytes, name: str, progress: Progress) -> Book:
    if not content.startswith(b"PK"):
        from ms4_es.importing.files.workbooks.xls import Xls

        return Xls(content, name)
    package = Package(content, name, progress)
    if xlsx.MAIN_PART in package.parts:
        return xlsx.Xlsx(package)
    if ods.MAIN_PART in package.parts:
        return ods.Ods(package)
    raise refusal(name, "it is a zip file, but no .xlsx workbook or .ods; unpack it, or save it as .xlsx or CSV")


@contextmanager
def _readable(name: str) -> Iterator[None]:
    """The libraries raise many things for a damaged file, and calamine's panics are no Exception."""
    try:
        yield
    except (LedgerError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        cause = f"the workbook is damaged or cut short ({str(error)[:100]})"
        raise refusal(name, f"{cause}; open it in Excel, and save it again") from None


def _candidates(book: Book, wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name, visible in book.visible.items() if visible]
    if found := [name for name in book.visible if name.strip().casefold() == wanted.strip().casefold()]:
        return found[:1]
    hint = suggestion(wanted, book.visible, most=50)
    raise option_refusal("sheet", f"the workbook has no sheet {quoted(wanted)}; {hint}")


def _noting_midnights(rows: Iterator[Row], columns: Columns, source: Source) -> Iterator[Row]:
    names, places = columns.of_kind("when") if columns.closed else [], []
    for row in rows:
        places += [
            source.place(row.where, name)
            for name in names
            if isinstance(value := row.fields.get(name), datetime) and value.time() == time()
        ]
        yield row
    if places:
        cause = f"12:00 AM was read as midnight in {counted(len(places), 'cell')} (first: {places[0]})"
        source.note(f"{cause}; if a day has no time, format its cell as a date")
