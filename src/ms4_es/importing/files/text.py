"""A file's bytes, and the text in them."""

import re
from collections.abc import Iterator
from pathlib import Path

from ms4_es.domain.decoding import decode_text
from ms4_es.errors import NotFound
from ms4_es.files import open_file
from ms4_es.importing.limits import refusal

_NOT_TEXT = {
    b"SQLite format 3": "it is a ledger or another database; choose a file of facts instead",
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


def read_text_file(path: Path, limit: int) -> str:
    return decode(read_bytes(path, limit), path.name)


def decode(content: bytes, name: str) -> str:
    """The text, with every line ended by a line feed, and without the code fence that it may have been copied in."""
    for start, cause in _NOT_TEXT.items():
        if content.startswith(start):
            raise refusal(name, cause)
    if (text := decode_text(content, unmarked_utf16=True)) is None:
        raise refusal(name, "it is not UTF-8, UTF-16 or Windows-1252 text; save it again as UTF-8")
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
