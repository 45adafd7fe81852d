"""A file's bytes, and the text in them."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from ms4_es.errors import NotFound
from ms4_es.files import open_file
from ms4_es.importing.limits import refusal

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"SQLite format 3": "it is a ledger or another database; name a ledger with --ledger, and import a file of facts",
    b"%PDF-": "it is a PDF; ask for the same table as .xlsx or CSV",
    b"\x1f\x8b": "it is compressed; unpack it first",
}
_FENCE = re.compile(r"\A(\s*+)```\w*(\n.*\n)```\s*\Z", re.DOTALL)


def read_bytes(path: Path, limit: int) -> bytes:
    """Reads a pipe as well as a file."""
    try:
        with open_file(path) as file:
            if path.stat().st_size <= limit and len(content := file.read(limit + 1)) <= limit:
                return content
    except FileNotFoundError:
        raise NotFound(f"there is no file {path}; check the path") from None
    except OSError as error:
        raise refusal(str(path), f"{error.strerror}; check the path and its permissions") from None
    raise refusal(
        path.name, f"it is over the limit of {limit / 2**20:g} MB; split it, or check that it is the right file"
    )


def decode(content: bytes, name: str, notes: list[str]) -> str:
    """The text, with every line ended by a line feed, and without the code fence that it may have been copied in."""
    for start, cause in _NOT_TEXT.items():
        if content.startswith(start):
            raise refusal(name, cause)
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise refusal(name, f"it starts as {encoding.upper()} text, but is not; save it again as UTF-8") from None
        lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
        text = "\n".join(_windows_line(line, number) for number, line in enumerate(lines, 1))
        notes.append(f"{name} is not UTF-8, so it was read as Windows-1252")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a\0")  # files that were joined, or padded
    if not text or text.isspace():
        raise refusal(name, "it is empty; check that it was saved or exported in full")
    fenced = _FENCE.match(text)
    return fenced[1] + fenced[2] if fenced else text


def lines_of(text: str) -> Iterator[str]:
    """As splitting at line feeds would give them, with no second copy of the text."""
    start = 0
    while (end := text.find("\n", start)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:200:2], content[1:200:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 > odd.count(0) else "utf-8"


def _windows_line(line: bytes, number: int) -> str:
    """Each line is tried as UTF-8 first, since a file that two programs have added to may hold both."""
    for encoding in ("utf-8", "cp1252"):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise refusal(f"line {number}", "it is not UTF-8, UTF-16 or Windows-1252 text; save the file as CSV UTF-8 or .xlsx")
