"""Reads CSV and other delimited text. The separator is the one that gives the best header."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ms4_es.errors import Problem
from ms4_es.importing import limits
from ms4_es.importing.files.source import Columns, Line, Rows, Source
from ms4_es.importing.files.table import TITLE_ROWS, find_header, no_header, read_table
from ms4_es.importing.files.text import lines_of

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w" ])"?[,;\t ]*', re.IGNORECASE)
_LONGEST_REPAIRED = 5000  # characters in a line
_QUOTES = 'close the quotes, and double any quote inside them, as in "a 6"" pipe"'


def separator_of(text: str, columns: Columns) -> str | None:
    """None if no separator gives a header."""
    declared = _DECLARED.fullmatch(next(lines_of(text)))
    top = [line for line in islice(filter(None, lines_of(text)), 2 * TITLE_ROWS) if len(line) <= limits.LINE_CHARACTERS]

    def named(separator: str) -> int:
        lines = (line for line in top if separator in line or len(columns.kinds) == 1)
        return max((columns.likeness(Line(0, line.split(separator, limits.COLUMNS))) for line in lines), default=0)

    def inferred(separator: str) -> int:
        header = columns.infer_header([*_lines("\n".join(top), Source(separator=separator))])
        return len(header.texts()) if header else 0

    for score in (named, inferred):
        if score(best := max((declared[1] if declared else "") + _SEPARATORS, key=score)):
            return best
    return None


def read_delimited(text: str, separator: str | None, name: str, columns: Columns, source: Source) -> Rows:
    source.separator = separator or ","
    top = [*islice(_lines(text, source), TITLE_ROWS if separator else 1)]
    header = find_header(top, columns) or columns.infer_header(top)
    if header is None:
        raise no_header(name, top, columns, source.problems[:1])
    return read_table(lambda: _lines(text, source), header, columns, source)


def _lines(text: str, source: Source) -> Iterator[Line]:
    last = ""

    def ended() -> Iterator[str]:
        nonlocal last
        for number, last in enumerate(lines_of(text), 1):
            limits.check_line(last, number)
            yield "\n" if number == 1 and _DECLARED.fullmatch(last) else last.rstrip(" ") + "\n"

    reader = csv.reader(ended(), delimiter=source.separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cells = _loosely_quoted(last, source.separator) if reader.line_num == number else []
            if not cells:
                long = f"a value is over {csv.field_size_limit():,} characters; shorten it, or {_QUOTES}"
                message = long if "limit" in str(error) else f"a quote is not closed, or text follows it; {_QUOTES}"
                source.problems.append(Problem(f"line {number}", "", message))
        if any(cells[limits.COLUMNS :]):
            raise limits.refusal(f"line {number}", f"it has over {limits.COLUMNS} columns, the limit; remove the rest")
        if any(cells):
            yield Line(number, cells[: limits.COLUMNS])


def _loosely_quoted(text: str, separator: str) -> list[str]:
    """Read a line with spaces after its closing quotes, or with a quoted phrase whose quotes are not doubled.

    Tab-separated files may use no quoting at all.
    """

    def escaped(cell: re.Match[str]) -> str:
        stray = cell[2].replace('""', "").count('"')
        paired = stray and cell[2].count('"') % 2 == 0  # an odd quote may be one that was never closed
        return '{}"{}"'.format(cell[1], cell[2].replace('"', '""') if paired else cell[2])

    mark = re.escape(separator)
    if len(text) <= _LONGEST_REPAIRED:
        repaired = re.sub(rf'(^|{mark}) *"(.*?)" *(?={mark}(?! [^\W\d])|$)', escaped, text)
        with suppress(csv.Error):
            cells = next(csv.reader([repaired], delimiter=separator, skipinitialspace=True, strict=True))
            return [cell.strip() for cell in cells]
    return [cell.strip() for cell in text.split(separator)] if separator == "\t" else []
