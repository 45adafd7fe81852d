"""Sets a document as PDF/A-2a, in typst's own fonts. Text goes in as JSON data, so none of it is read as markup."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

import typst

from ms4_es.documents.rendering.content import Block, Document, Drawing, Paragraph, Photograph
from ms4_es.errors import LedgerError

# Latin, Greek, Cyrillic, and common punctuation and signs: what the bundled fonts can show.
_UNSHOWN = re.compile(
    r"[^\n -~\u00a1-\u00ac\u00ae-\u02ff\u0370-\u0377\u037a-\u037f\u0384-\u038a\u038c\u038e-\u03a1\u03a3-\u0482"
    r"\u048a-\u04ff\u1e00-\u1eff\u2010-\u2027\u2030-\u203a\u20a0-\u20b5\u2100-\u211e\u2122\u2153-\u215e"
    r"\u2190-\u2195\u2212-\u2265]"
)
_UNSHOWN_NOTE = "A character that this document's fonts lack is printed as its Unicode number, in square brackets."


def showable(text: str) -> str:
    """A character that the fonts lack is written as its Unicode number: [U+6C34]."""
    return _UNSHOWN.sub(lambda found: " " if found[0].isspace() else f"[U+{ord(found[0]):04X}]", normalize("NFC", text))


def is_showable(document: Document) -> bool:
    """Whether the fonts have every character in it."""
    text = "".join(_strings(asdict(document)))
    return showable(text).count("[U+") == text.count("[U+")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def to_pdf(document: Document) -> bytes:
    if not is_showable(document):
        document = replace(document, blocks=(*document.blocks, Paragraph(_UNSHOWN_NOTE, "small")))
    try:
        return _compile(document)
    except typst.TypstError:
        readable = replace(document, blocks=tuple(_readable(document, block) for block in document.blocks))
    try:
        return _compile(readable)
    except typst.TypstError as error:
        raise LedgerError(f"the PDF could not be set ({error.message}); please report this, with the case") from None


def _readable(document: Document, block: Block) -> Block:
    """A damaged image gives way to a line that says so."""
    if isinstance(block, Photograph):
        try:
            _compile(replace(document, blocks=(block,)))
        except typst.TypstError:
            return Paragraph(f"{block.caption} (The image could not be read, so it is not shown.)", "small")
    return block


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False)


def _compile(document: Document) -> bytes:
    data, images = _data(document)
    template = files(__package__).joinpath("templates/document.typ").read_bytes()
    with TemporaryDirectory(prefix="ms4-") as folder:  # typst takes images only from files
        for name, content in {"main.typ": template, "document.json": data.encode(), **images}.items():
            Path(folder, name).write_bytes(content)
        main = str(Path(folder, "main.typ"))
        return typst.compile(main, font_paths=_fonts(), ignore_system_fonts=True, pdf_standards="a-2a")


def _data(document: Document) -> tuple[str, dict[str, bytes]]:
    images: dict[str, bytes] = {}
    blocks = []
    for block in document.blocks:
        fields = {"kind": type(block).__name__, **asdict(block)}
        if isinstance(block, Photograph):
            fields["file"] = f"{len(images)}.{block.format}"
            images[fields["file"]] = fields.pop("content")
        elif isinstance(block, Drawing):
            fields["file"] = f"{len(images)}.svg"
            images[fields["file"]] = showable(fields.pop("svg")).encode()
        blocks.append(fields)
    about = {"title": document.title, "author": document.author, "footer": document.footer}
    return json.dumps(_shown(about | {"dated": document.dated.timetuple()[:3], "blocks": blocks})), images


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shown(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shown(item) for item in value]
    return showable(value) if isinstance(value, str) else value
