"""Reads CSV and its kin. The separator is the one that gives the best header."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ms4_es.errors import Problem
from ms4_es.intake import limits
from ms4_es.intake.files.header import TITLE_ROWS, Line, find_header, likeness, no_header
from ms4_es.intake.files.source import Columns, Source
from ms4_es.intake.files.table import read_table

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w" ])"?[,;\t ]*', re.IGNORECASE)
_QUOTES = 'close the quotes, and double any quote inside them, as in "a 6"" pipe"'


def separator_of(texts: Sequence[str], columns: Columns) -> str | None:
    """None if no separator gives a header."""
    declared = _DECLARED.fullmatch(texts[0])
    top = [text for text in islice(filter(None, texts), 2 * TITLE_ROWS) if len(text) <= limits.LINE_CHARACTERS]

    def score(separator: str) -> int:
        lines = (Line(0, text.split(separator, limits.COLUMNS)) for text in top)
        return max((likeness(line, columns) for line in lines), default=0)

    best = max((declared[1] if declared else "") + _SEPARATORS, key=score)
    return best if score(best) else None


def read_delimited(texts: list[str], separator: str | None, name: str, columns: Columns, source: Source) -> None:
    if _DECLARED.fullmatch(texts[0]):
        texts[0] = ""
    source.separator = separator or ","
    lines = [*islice(_lines(texts, source), None if separator else 1)]
    header = find_header(lines, columns)
    if header is None:
        raise limits.refusal(name, "; ".join([*map(str, source.problems[:1]), no_header(lines, columns)]))
    read_table(lines, header, columns, source)


def _lines(texts: Sequence[str], source: Source) -> Iterator[Line]:
    def ended() -> Iterator[str]:
        for number, text in enumerate(texts, 1):
            limits.check_line(text, number)
            yield text.rstrip(" ") + "\n"

    reader = csv.reader(ended(), delimiter=source.separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cells = _without_quoting(texts[number - 1], source.separator) if reader.line_num == number else []
            if not cells:
                long = f"a value is over {csv.field_size_limit():,} characters; shorten it, or {_QUOTES}"
                message = long if "limit" in str(error) else f"a quote is not closed, or text follows it; {_QUOTES}"
                source.problems.append(Problem(f"line {number}", "", message))
        if any(cells[limits.COLUMNS :]):
            raise limits.refusal(f"line {number}", f"it has over {limits.COLUMNS} columns, the limit; remove the rest")
        if any(cells):
            yield Line(number, cells[: limits.COLUMNS])


def _without_quoting(text: str, separator: str) -> list[str]:
    """Mends a line that has spaces after its closing quotes. Tab-separated files may use no quoting at all."""
    try:
        mended = re.sub(f'" +(?={re.escape(separator)})', '"', text.rstrip(" "))
        cells = next(csv.reader([mended], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = text.split(separator) if separator == "\t" else []
    return [cell.strip() for cell in cells]
