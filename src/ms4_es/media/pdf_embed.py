"""Lays the pages of other PDFs into the frames that a document left for them.

Only what a page shows is taken, with its filled-in fields and stamps. Its file's metadata, scripts, links and embedded
files stay behind, and so does the EXIF of any photograph in it.
"""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pypdf import PageObject, PdfReader, PdfWriter, Transformation
from pypdf.errors import FileNotDecryptedError
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    PdfObject,
    StreamObject,
)

from ms4_es.media.images import Unshowable
from ms4_es.media.pdf_sanitize import scrub

MOST_PAGES = 500
MOST_CONTENT = 200 * 2**20  # bytes of drawing instructions in one file, once unpacked
_HIDDEN = 2 | 32  # an annotation's flags: Hidden and NoView
Box = tuple[float, float, float, float]

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # or it prints each flaw that it repairs


@dataclass(frozen=True, slots=True)
class Frame:
    """Where a page goes, in points from the top left corner."""

    page: int  # from 1
    x: float
    y: float
    width: float
    height: float


def is_pdf(content: bytes, filename: str = "") -> bool:
    return b"%PDF-" in content[:1024] or filename.lower().endswith(".pdf")


def flattened(content: bytes) -> bytes:
    """A new PDF that shows the same pages upright, and holds nothing else. Raises Unshowable."""
    try:
        reader, writer, room = PdfReader(io.BytesIO(content)), PdfWriter(), MOST_CONTENT
        if not 0 < (count := len(reader.pages)) <= MOST_PAGES:
            raise Unshowable(f"it has {count:,} pages, and the limit is {MOST_PAGES}" if count else "it has no pages")
        for page in reader.pages:
            drawn = _drawn(page)
            if (room := room - len(drawn)) < 0:
                raise Unshowable(f"its pages hold over {MOST_CONTENT // 2**20} MiB of drawing")
            _add_upright(writer, page, drawn)
        _keep_layers(writer, reader)
        scrub(writer)
        return _written(writer)
    except Unshowable:
        raise
    except FileNotDecryptedError:
        raise Unshowable("the PDF needs a password") from None
    except Exception:  # pypdf raises whatever a flaw in the file leads to
        raise Unshowable("the PDF is damaged, or locked in an unusual way") from None


def has_undrawn(content: bytes) -> bool:
    """Whether a PDF has comments, entries in a form, or attached files that its flattened pages lack."""
    with suppress(Exception):  # as above
        reader = PdfReader(io.BytesIO(content))
        notes = (note.get_object() for page in reader.pages for note in _array(page, "/Annots"))
        return bool(reader.attachments) or any(map(_is_undrawn, notes))
    return True


def _is_undrawn(note: Any) -> bool:
    if not isinstance(note, DictionaryObject) or note.get("/Subtype") in ("/Link", "/Popup"):
        return False
    if note.get("/Subtype") == "/Widget":
        look, value = (
            _dictionary(_dictionary(note, "/AP"), "/N"),
            note.get("/V", _dictionary(note, "/Parent").get("/V")),
        )
        blank = not re.search(rb"T[jJ]|Do", look.get_data()) if isinstance(look, StreamObject) else not look
        return blank and isinstance(value, str) and value not in ("", "/Off")
    return "/AP" not in note or (note.get("/Subtype") != "/FreeText" and bool(note.get("/Contents")))


def sheets_of(pdf: bytes) -> tuple[Literal["portrait", "landscape"], ...]:
    pages = PdfReader(io.BytesIO(pdf)).pages
    return tuple("landscape" if page.mediabox.width > page.mediabox.height else "portrait" for page in pages)


def enclosed(pdf: bytes, frames: Sequence[Frame], enclosures: Sequence[bytes]) -> bytes:
    """Each page of each flattened PDF goes in the next frame, at no more than its own size."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    readers = [PdfReader(io.BytesIO(enclosure)) for enclosure in enclosures]
    pages = [page for reader in readers for page in reader.pages]
    for reader in readers:
        _keep_layers(writer, reader)
    for frame, page in zip(frames, pages, strict=True):
        sheet, (_, _, width, height) = writer.pages[frame.page - 1], _box(page.mediabox)
        scale = min(1, frame.width / width, frame.height / height)
        left, top = frame.x + (frame.width - width * scale) / 2, float(sheet.mediabox.height) - frame.y
        placing = Transformation().scale(scale).translate(left, top - height * scale)
        edge = f"q 0.6 G 0.5 w {left:.2f} {top:.2f} {width * scale:.2f} {-height * scale:.2f} re S Q".encode()
        _add_form(sheet, "/Enclosed", _form(writer, page, _drawn(page), (0, 0, width, height)))
        _set_contents(writer, sheet, b"\n".join([b"q", _drawn(sheet), b"Q", _placed("/Enclosed", placing), edge]))
    return _written(writer)


def with_layer(pdf: bytes, frame: Frame, layer: bytes) -> bytes:
    """Draws another PDF's page in a frame. The change is appended, so the result begins with all the bytes of `pdf`."""
    writer, page = PdfWriter(io.BytesIO(pdf), incremental=True), PdfReader(io.BytesIO(layer)).pages[0]
    sheet, box = writer.pages[frame.page - 1], _box(page.mediabox)
    placing = Transformation().translate(frame.x, float(sheet.mediabox.height) - frame.y - box[3])
    _add_form(sheet, "/Added", _form(writer, page, _drawn(page), box))
    _set_contents(
        writer, sheet, b"\n".join([b"q", _drawn(sheet), b"Q /Artifact BMC", _placed("/Added", placing), b"EMC"])
    )
    return _written(writer)


def one_letter(pdf: bytes, index: int, count: int) -> bytes | None:
    """The pages of one letter among several, each of which has a bookmark. None if the bookmarks don't say which."""
    reader, writer = PdfReader(io.BytesIO(pdf)), PdfWriter()
    starts = [reader.get_destination_page_number(mark) or 0 for mark in reader.outline if not isinstance(mark, list)]
    if len(set(starts)) != count or len(starts) != count:
        return None
    for page in reader.pages[starts[index] : [*starts, len(reader.pages)][index + 1]]:
        _add_upright(writer, page, _drawn(page))
    scrub(writer)
    return _written(writer)


def _add_form(sheet: PageObject, name: str, form: PdfObject) -> None:
    """The page gets its own copy of its resources, since other pages may share them."""
    resources = DictionaryObject(_dictionary(sheet, "/Resources"))
    forms = DictionaryObject(_dictionary(resources, "/XObject"))
    forms[NameObject(name)] = form
    resources[NameObject("/XObject")], sheet[NameObject("/Resources")] = forms, resources


def _keep_layers(writer: PdfWriter, reader: PdfReader) -> None:
    """A layer that is switched off in a drawing stays off."""
    theirs, ours = _dictionary(reader.root_object, "/OCProperties"), _dictionary(writer.root_object, "/OCProperties")
    layers, settings, kept = _array(theirs, "/OCGs"), _dictionary(theirs, "/D"), _dictionary(ours, "/D")
    on = _array(settings, "/ON")
    off = (
        [layer for layer in layers if layer not in on]
        if settings.get("/BaseState") == "/OFF"
        else _array(settings, "/OFF")
    )
    if layers:
        for parent, name, added in ((ours, "/OCGs", layers), (kept, "/OFF", off)):
            parent[NameObject(name)] = ArrayObject([*_array(parent, name), *(layer.clone(writer) for layer in added)])
        ours[NameObject("/D")], writer.root_object[NameObject("/OCProperties")] = kept, ours


def _add_upright(writer: PdfWriter, page: PageObject, drawn: bytes) -> None:
    box = _box(page.cropbox)
    turn = Transformation().rotate(-(page.rotation // 90 * 90)).scale(float(page.user_unit))
    left, bottom, right, top = _moved(box, turn)
    upright = turn.translate(-left, -bottom)
    layers = [(_form(writer, page, drawn, box), upright)]
    layers += [(_reference(writer, look), placing.transform(upright)) for look, placing in _appearances(page)]
    sheet, forms = writer.add_blank_page(right - left, top - bottom), DictionaryObject()
    forms.update({NameObject(f"/Layer{at}"): form for at, (form, _) in enumerate(layers)})
    sheet[NameObject("/Resources")] = DictionaryObject({NameObject("/XObject"): forms})
    _set_contents(writer, sheet, b"\n".join(_placed(f"/Layer{at}", how) for at, (_, how) in enumerate(layers)))


def _appearances(page: PageObject) -> Iterator[tuple[StreamObject, Transformation]]:
    """How each field, stamp and signature looks, and where it goes (ISO 32000-1, 12.5.5)."""
    for annotation in (item.get_object() for item in page.annotations or ()):
        if not isinstance(annotation, DictionaryObject):
            continue
        look = _dictionary(_dictionary(annotation, "/AP"), "/N")
        if not isinstance(look, StreamObject):
            look = _dictionary(look, annotation.get("/AS", ""))
        if not isinstance(look, StreamObject) or "/BBox" not in look or int(annotation.get("/F", 0)) & _HIDDEN:
            continue
        look[NameObject("/Subtype")] = NameObject("/Form")
        matrix: Any = tuple(float(item.get_object()) for item in _array(look, "/Matrix")) or (1, 0, 0, 1, 0, 0)
        x, y, right, top = _moved(_box(look["/BBox"]), Transformation(matrix))
        to = _box(annotation["/Rect"])
        if right > x and top > y:
            fitted = (
                Transformation().translate(-x, -y).scale((to[2] - to[0]) / (right - x), (to[3] - to[1]) / (top - y))
            )
            yield look, fitted.translate(to[0], to[1])


def _drawn(page: PageObject) -> bytes:
    """A page's drawing instructions. Where they are lost, a blank page must not pass for the real one."""
    if "/Contents" not in page:
        return b""
    contents: Any = page["/Contents"]
    streams = [stream.get_object() for stream in contents] if isinstance(contents, ArrayObject) else [contents]
    parts = [stream.get_data() for stream in streams]
    if any(len(stream._data) > 40 and not part for stream, part in zip(streams, parts, strict=True)):
        raise Unshowable("the PDF is damaged")
    return b"\n".join(parts)


def _form(writer: PdfWriter, page: PageObject, drawn: bytes, box: Box) -> PdfObject:
    form = _stream(drawn)
    form[NameObject("/Type")], form[NameObject("/Subtype")] = NameObject("/XObject"), NameObject("/Form")
    form[NameObject("/BBox")] = ArrayObject(map(FloatObject, box))
    for name in ("/Resources", "/Group"):
        if name in page:
            form[NameObject(name)] = page.raw_get(name)
    return _reference(writer, form)


def _reference(writer: PdfWriter, stream: StreamObject) -> PdfObject:
    """Copies a stream and all that it needs."""
    return writer._add_object(stream.clone(writer))


def _set_contents(writer: PdfWriter, page: PageObject, drawn: bytes) -> None:
    page[NameObject("/Contents")] = writer._add_object(_stream(drawn))


def _stream(data: bytes) -> StreamObject:
    stream = DecodedStreamObject()
    stream.set_data(data)
    return stream.flate_encode()


def _placed(name: str, how: Transformation) -> bytes:
    return f"q {' '.join(f'{number:.5f}' for number in how.ctm)} cm {name} Do Q".encode()


def _dictionary(parent: DictionaryObject, name: str) -> DictionaryObject:
    found = parent.get(name, DictionaryObject()).get_object()
    return found if isinstance(found, DictionaryObject) else DictionaryObject()


def _array(parent: DictionaryObject, name: str) -> list[Any]:
    found = parent.get(name, ArrayObject()).get_object()
    return found if isinstance(found, ArrayObject) else []


def _box(corners: Any) -> Box:
    x, y, other_x, other_y = (float(corner.get_object()) for corner in corners)
    return min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)


def _moved(box: Box, how: Transformation) -> Box:
    xs, ys = zip(*(how.apply_on((x, y)) for x in box[::2] for y in box[1::2]), strict=True)
    return round(min(xs), 4), round(min(ys), 4), round(max(xs), 4), round(max(ys), 4)


def _written(writer: PdfWriter) -> bytes:
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()
