"""Sets a document as a PDF. Text goes in as JSON data, so none of it is read as markup.

It is PDF/A-2a unless it encloses the pages of other PDFs, for which no such claim can be made.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from ms4_es.documents.rendering.content import Document, Drawing, Paragraph, Photograph, PrivateLink, Tab
from ms4_es.documents.rendering.fonts import Typeface, typeface_for
from ms4_es.domain.links import LINK_LAYER
from ms4_es.errors import LedgerError

_UNSHOWN_NOTE = "A character that this document's fonts lack is printed as its Unicode number, in square brackets."


def is_showable(document: Document) -> bool:
    """Whether this machine's fonts have every character in it."""
    text = _text(document)
    return typeface_for(text).shows(text)


def to_pdf(document: Document) -> bytes:
    text = _text(document)
    for typeface in dict.fromkeys([typeface_for(text), Typeface()]):  # a system's font may refuse to be embedded
        note = () if typeface.shows(text) else (Paragraph(_UNSHOWN_NOTE, "small"),)
        try:
            return _compile(replace(document, blocks=(*document.blocks, *note)), typeface)
        except typst.TypstError as error:
            fault = error.message
    raise LedgerError(f"the PDF could not be set ({fault}); please report this, with the case")


def _text(document: Document) -> str:
    return "\n".join(_strings(asdict(document)))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _compile(document: Document, typeface: Typeface) -> bytes:
    data, images = _data(document, typeface)
    template = files(__package__).joinpath("templates/document.typ").read_bytes()  # never a ledger
    enclosures = [block.pdf for block in document.blocks if isinstance(block, Tab) and block.pdf]
    link = next((block.address for block in document.blocks if isinstance(block, PrivateLink)), None)
    with TemporaryDirectory(prefix="ms4-") as folder:  # typst takes images only from files
        for name, content in {"main.typ": template, "document.json": data.encode(), **images}.items():
            Path(folder, name).write_bytes(content)  # never a ledger
        compiler = typst.Compiler(str(Path(folder, "main.typ")), font_paths=typeface.fonts, ignore_system_fonts=True)
        pdf = compiler.compile(pdf_standards="1.7" if enclosures else "a-2a")
        assert isinstance(pdf, bytes)
        if not (enclosures or link):
            return pdf
        frames = json.loads(compiler.query("<frame>", field="value"))
    from ms4_es.media.pdf_embed import Frame, enclosed, with_layer

    if link:
        return with_layer(pdf + LINK_LAYER, Frame(**frames[0]), _drawn_link(link, Frame(**frames[0]).width))
    return enclosed(pdf, [Frame(**frame) for frame in frames], enclosures)


def _drawn_link(address: str, width: float) -> bytes:
    import segno

    template = files(__package__).joinpath("templates/link.typ").read_bytes()  # never a ledger
    rows = [[bool(dark) for dark in row] for row in segno.make(address, error="m", micro=False).matrix]
    inputs = {"link": json.dumps({"address": address, "width": width, "rows": rows})}
    pdf = typst.compile(template, sys_inputs=inputs, ignore_system_fonts=True, timestamp=0)
    assert isinstance(pdf, bytes)
    return pdf


def _data(document: Document, typeface: Typeface) -> tuple[str, dict[str, bytes]]:
    images: dict[str, bytes] = {}
    blocks = []
    for block in document.blocks:
        fields = {"kind": type(block).__name__, **asdict(block), "pdf": None, "address": None}
        if isinstance(block, Photograph):
            fields["file"] = f"{len(images)}.{block.format}"
            images[fields["file"]] = fields.pop("content")
        elif isinstance(block, Drawing):
            fields["file"] = f"{len(images)}.svg"
            images[fields["file"]] = typeface.showable(fields.pop("svg")).encode()
        blocks.append(fields)
    about = {"title": document.title, "author": document.author, "footer": document.footer, "stamp": document.stamp}
    return json.dumps(_shown(about | {"dated": document.dated.timetuple()[:3], "blocks": blocks}, typeface)), images


def _shown(value: Any, typeface: Typeface) -> Any:
    if isinstance(value, dict):
        return {name: _shown(item, typeface) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shown(item, typeface) for item in value]
    return typeface.showable(value) if isinstance(value, str) else value
