"""What a PDF holds but does not show: removing it where it can be removed, and reading what is left."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, IndirectObject, NameObject, NumberObject, StreamObject

from ms4_es.media.images import Unshowable, metadata_in

_UNSEEN = ("/Metadata", "/PieceInfo", "/StructParent", "/StructParents", "/AF", "/OPI", "/Alternates", "/PTEX.FileName")
_NEEDED = (0xE0, 0xEE)  # of a JPEG's application segments, JFIF and Adobe say how to read its colors
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# What a badly mapped ligature is read as: a control, private or replacement character, or a stand-in from Calibri.
_BAD_GLYPH = r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\u019e\u019f\u01a9\u01ab]"
_GARBLED = re.compile(rf"\ufffd|[^\W\d]{_BAD_GLYPH}|{_BAD_GLYPH}{{2}}|{_BAD_GLYPH}[a-z]|[a-z]\u014c")


def scrub(writer: PdfWriter) -> None:
    """Removes all metadata, the EXIF of photographs, and each object that no page then needs."""
    writer.metadata = None
    for item in _objects_in(writer.root_object):
        if isinstance(item, DictionaryObject):
            for name in _UNSEEN:
                item.pop(name, None)
        elif isinstance(item, list) and len(item) == 3 and item[0] == "/Indexed" and "\0" in str(item[1]):
            # AutoCAD separates these two with a NUL, which pypdf reads as a letter.
            base, _, highest = item[1].partition("\0")
            item[1:2] = NameObject(base), NumberObject(int(highest))
        if isinstance(item, StreamObject) and "/Filter" in item and "/DCT" in str(item["/Filter"]):
            item._data = _bare_jpeg(item.get_data())
            item[NameObject("/Filter")], item.decoded_self = NameObject("/DCTDecode"), None
            if isinstance(parameters := item.get("/DecodeParms"), list):
                item[NameObject("/DecodeParms")] = parameters[-1]
    needed = {id(item) for item in _objects_in(writer.root_object)}
    writer._objects[:] = [value if id(value) in needed else None for value in writer._objects]


def texts_in(pdf: bytes) -> Iterator[str]:
    """The words on a PDF's pages, then its other strings, such as a layer's name. Raises Unshowable."""
    try:
        reader = PdfReader(io.BytesIO(pdf))
        yield "\n".join(page.extract_text() for page in reader.pages)
        for item in _objects_in(reader.root_object):
            if isinstance(item, StreamObject) and item.get("/Subtype") == "/Form" and b"BDC" in item.get_data():
                marked = (operands for operands, name in ContentStream(item, reader).operations if name == b"BDC")
                yield from (text for operands in marked for text in _objects_in(operands) if _is_text(text))
            elif _is_text(item):
                yield item
    except Exception:  # pypdf raises whatever a flaw in the file leads to
        raise Unshowable("the PDF is damaged") from None


def is_garbled(pdf: bytes, text: str) -> bool:
    """Whether the `text` read from a PDF's pages may differ from what a person sees there."""
    fonts = (item for item in _objects_in(PdfReader(io.BytesIO(pdf)).root_object) if isinstance(item, DictionaryObject))
    unmapped = any(font.get("/Subtype") in ("/Type0", "/Type3") and "/ToUnicode" not in font for font in fonts)
    return unmapped or bool(_GARBLED.search(text))


def hidden_texts_in(pdf: bytes) -> list[str] | None:
    """The words in a PDF's metadata, and in that of its photographs.

    None if it may hide more than can be read: earlier revisions, attached files, comments or form fields.
    """
    try:
        reader, texts = PdfReader(io.BytesIO(pdf)), list[str]()
        if pdf.count(b"%%EOF") > 1 or reader.is_encrypted:
            return None
        places = [(number, age) for age, numbers in reader.xref.items() for number in numbers if number]
        places += [(number, 0) for number in reader.xref_objStm]
        for item in _objects_in([IndirectObject(number, age, reader) for number, age in places]):
            if isinstance(item, DictionaryObject) and ("/EF" in item or "/AP" in item or "/XFA" in item):
                return None
            if isinstance(item, StreamObject) and item.get("/Type") == "/Metadata":
                texts.append(html.unescape(item.get_data().decode(errors="replace")))
            elif isinstance(item, StreamObject) and "/DCT" in str(item.get("/Filter")):
                texts += metadata_in(item.get_data()) or ()
            elif _is_text(item):
                texts.append(item)
    except Exception:  # as above
        return None
    return texts


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, NameObject)


def _objects_in(root: Any) -> Iterator[Any]:
    """Each is given before its children are looked for, so the caller may prune it."""
    waiting, seen = [root], set()
    while waiting:
        item = waiting.pop()
        item = item.get_object() if isinstance(item, IndirectObject) else item
        if id(item) not in seen:
            seen.add(id(item))
            yield item
            waiting += dict.values(item) if isinstance(item, dict) else item if isinstance(item, list) else ()


def _bare_jpeg(jpeg: bytes) -> bytes:
    """The same picture, without its comments, its application segments or anything after its end."""
    kept, at = [jpeg[:2]], 2
    while (found := _END_OF_SCAN.search(jpeg, at)) and found[0][1] != 0xD9:
        marker, end = found[0][1], found.end() + int.from_bytes(jpeg[found.end() : found.end() + 2])
        is_metadata = marker == 0xFE or (0xE0 <= marker <= 0xEF and marker not in _NEEDED)
        kept.append(jpeg[at : found.start() if is_metadata else end])
        at = end
    return b"".join([*kept, jpeg[at : found.end() if found else None]])
