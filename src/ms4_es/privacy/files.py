"""Reads all the words that an attached file holds, those it shows and those it hides, and makes cleaned copies."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import PurePosixPath
from typing import Literal
from zipfile import ZipFile

from charset_normalizer import from_bytes

from ms4_es.media.images import Unshowable, metadata_in, pages_in, pictures_in
from ms4_es.media.pdf_embed import flattened, is_pdf
from ms4_es.media.pdf_sanitize import hidden_texts_in, is_garbled, texts_in

Kind = Literal["image", "pdf", "text", "other"]
MOST_TEXT_BYTES = 2**20
TEXT_FILES = (".txt", ".csv", ".tsv", ".log", ".md")  # mail, RTF and web pages encode words in ways of their own
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # UTF-16 needs its mark, since a wrong guess at it would hide every name
_PRINTABLE_RUN = re.compile(rb"[ -~]{8,}")  # shorter runs turn up by chance in compressed data
_ACCENTED_RUN = re.compile(rb"(?:[ -~]|[\xc0-\xff][\x80-\xbf]?){8,}+")
_MOST_UNPACKED = 20 * 2**20


@dataclass(frozen=True, slots=True)
class Contents:
    kind: Kind
    shown: Sequence[str] = ()  # the words that a cleaned copy would still have
    hidden: Sequence[str] | None = ()  # the words that only the original has; None if they can't all be read
    unreadable: str | None = None  # why `shown` may be incomplete, in words that follow "since"


def kind_of(content: bytes, filename: str) -> Kind:
    if pages_in(content):
        return "image"
    if is_pdf(content, filename):
        return "pdf"
    return "other" if text_in(content, filename) is None else "text"


def contents_of(content: bytes, filename: str) -> Contents:
    why = "it is no image, PDF or short plain text"
    match kind_of(content, filename):
        case "image":
            metadata = metadata_in(content)
            return Contents("image", hidden=None if metadata is None else [*metadata, _printable(content)])
        case "text":
            return Contents("text", [text_in(content, filename) or ""])
        case "pdf":
            try:
                return _pdf_contents(content)
            except Unshowable as error:
                why = str(error)
    return Contents("other", [_printable(content), *_accented(content), *_unzipped(content)], unreadable=why)


def text_in(content: bytes, filename: str) -> str | None:
    """The words of a plain text file, in whichever encoding Windows saved it."""
    if not filename.lower().endswith(TEXT_FILES) or len(content) > MOST_TEXT_BYTES:
        return None
    # Valid UTF-8 outranks the other readings, whatever their scores and whatever encoding the text names.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    match = max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0, default=None)
    return None if match is None or "\0" in str(match) else str(match)


def cleaned(content: bytes, filename: str) -> Iterator[tuple[str, bytes]]:
    """The files, with no metadata, that stand for an exhibit in a zip. An image that can't be drawn gives none."""
    with suppress(Unshowable):
        pictures = pictures_in(content, filename)
        for page, picture in enumerate(pictures, 1):
            number = f"-{page}" if len(pictures) > 1 else ""
            yield f"{PurePosixPath(filename).stem}{number}.{picture.format}", picture.content
        if not pictures:
            yield filename, flattened(content) if is_pdf(content, filename) else content


def _pdf_contents(content: bytes) -> Contents:
    flat = flattened(content)
    shown, hidden = [*texts_in(flat)], hidden_texts_in(content)
    unreadable = "some of its text can't be read by a program" if is_garbled(flat, shown[0]) else None
    return Contents("pdf", shown, None if hidden is None else [*hidden, _printable(content)], unreadable)


def _printable(content: bytes) -> str:
    """Dropping the zero bytes lets UTF-16 be read too."""
    return b" | ".join(_PRINTABLE_RUN.findall(content.replace(b"\0", b""))).decode()


def _accented(content: bytes) -> Iterator[str]:
    """The runs of text that have accented letters. Nothing says which encoding they have, so both are searched."""
    runs = b" | ".join(run for run in _ACCENTED_RUN.findall(content.replace(b"\0", b"")) if not run.isascii())
    yield from (runs.decode(encoding, "replace") for encoding in ("utf-8", "cp1252"))


def _unzipped(content: bytes) -> Iterator[str]:
    """The words of an office document. One word may be split over several tags, so tags are read both ways."""
    with suppress(Exception), ZipFile(io.BytesIO(content)) as archive:  # a damaged zip fails in many ways
        room = _MOST_UNPACKED
        for member in archive.infolist():
            yield member.filename
            if member.filename.endswith((".xml", ".rels", *TEXT_FILES)) and member.file_size <= room:
                room -= member.file_size
                text = archive.read(member).decode(errors="replace")
                yield from (html.unescape(text), html.unescape(re.sub("<[^<>]*>", "", text)))
