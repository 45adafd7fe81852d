"""What a PDF holds but does not show: removing it where it can be removed, and reading what is left."""

import io
import re
from collections.abc import Iterator
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, IndirectObject, NameObject, NumberObject, StreamObject

from ms4_es.documents.rendering.images import Unshowable

_UNSEEN = ("/Metadata", "/PieceInfo", "/StructParent", "/StructParents", "/AF", "/OPI", "/Alternates", "/PTEX.FileName")
_NEEDED = (0xE0, 0xEE)  # of a JPEG's application segments, JFIF and Adobe say how to read its colors
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def scrub(writer: PdfWriter) -> None:
    """Removes metadata wherever it hangs, the EXIF of photographs, and each object that no page then needs."""
    writer.metadata = None
    for stream in _objects_in(writer.root_object):
        if isinstance(stream, DictionaryObject):
            for name in _UNSEEN:
                stream.pop(name, None)
        elif isinstance(stream, list) and len(stream) == 3 and stream[0] == "/Indexed" and "\0" in str(stream[1]):
            base, _, highest = stream[1].partition("\0")  # AutoCAD parts them with a NUL, which pypdf reads as a letter
            stream[1:2] = NameObject(base), NumberObject(int(highest))
        if isinstance(stream, StreamObject) and "/Filter" in stream and "/DCT" in str(stream["/Filter"]):
            stream._data = _bare_jpeg(stream.get_data())
            stream[NameObject("/Filter")], stream.decoded_self = NameObject("/DCTDecode"), None
            if isinstance(parameters := stream.get("/DecodeParms"), list):
                stream[NameObject("/DecodeParms")] = parameters[-1]
    needed = {id(each) for each in _objects_in(writer.root_object)}
    writer._objects[:] = [value if id(value) in needed else None for value in writer._objects]


def texts_in(pdf: bytes) -> Iterator[str]:
    """The words on a PDF's pages, then its other strings, such as a layer's name. Raises Unshowable."""
    try:
        reader = PdfReader(io.BytesIO(pdf))
        yield "\n".join(page.extract_text() for page in reader.pages)
        for stream in _objects_in(reader.root_object):
            if isinstance(stream, StreamObject) and stream.get("/Subtype") == "/Form" and b"BDC" in stream.get_data():
                marked = (operands for operands, name in ContentStream(stream, reader).operations if name == b"BDC")
                yield from (text for operands in marked for text in _objects_in(operands) if _is_text(text))
            elif _is_text(stream):
                yield stream
    except Exception:  # pypdf raises whatever a flaw in the file leads to
        raise Unshowable("the PDF is damaged") from None


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, NameObject)


def _objects_in(root: Any) -> Iterator[Any]:
    """Each is given before its children are looked for, so the caller may prune it."""
    waiting, seen = [root], set()
    while waiting:
        each = waiting.pop()
        each = each.get_object() if isinstance(each, IndirectObject) else each
        if id(each) not in seen:
            seen.add(id(each))
            yield each
            waiting += dict.values(each) if isinstance(each, dict) else each if isinstance(each, list) else ()


def _bare_jpeg(jpeg: bytes) -> bytes:
    """The same picture, without its comments, its application segments or anything after its end."""
    kept, at = [jpeg[:2]], 2
    while (found := _END_OF_SCAN.search(jpeg, at)) and found[0][1] != 0xD9:
        marker, end = found[0][1], found.end() + int.from_bytes(jpeg[found.end() : found.end() + 2])
        told = marker == 0xFE or (0xE0 <= marker <= 0xEF and marker not in _NEEDED)
        kept.append(jpeg[at : found.start() if told else end])
        at = end
    return b"".join([*kept, jpeg[at : found.end() if found else None]])
