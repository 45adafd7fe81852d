"""Made-up PDFs, as other programs write them."""

import io

import typst
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject

from tests.documents.samples import PHOTOGRAPHER, photograph


def report(*pages, setting="", change=lambda writer: None):
    """A page for each text. Its metadata and an embedded file name the photographer."""
    source = f"#set page({setting})\n" + "\n#pagebreak()\n".join(pages)
    writer, output = (
        PdfWriter(clone_from=io.BytesIO(typst.compile(source.encode(), ignore_system_fonts=True))),
        io.BytesIO(),
    )
    writer.add_metadata({"/Author": PHOTOGRAPHER})
    writer.add_attachment("notes.txt", PHOTOGRAPHER.encode())
    change(writer)
    writer.write(output)
    return output.getvalue()


def turned(writer):
    writer.pages[0].rotate(90)


def locked(password):
    return lambda writer: writer.encrypt(password, "the owner's", algorithm="AES-128")


def stamped(words):
    """As a filled-in field or a stamp is: drawn by an annotation, and not by the page."""

    def stamp(writer):
        look, box = DecodedStreamObject(), ArrayObject(map(NumberObject, (0, 0, 200, 30)))
        look.set_data(f"BT /F 18 Tf 4 8 Td ({words}) Tj ET".encode())
        font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
        look.update(names(Subtype="/Form", BBox=box, Resources=names(Font=names(F=font))))
        place = ArrayObject(map(NumberObject, (100, 500, 300, 530)))
        writer.add_annotation(0, names(Subtype="/Stamp", Rect=place, AP=names(N=writer._add_object(look))))

    return stamp


def with_bad_ligature(read_as="FFFD"):
    """It shows "Mrs. Griffin", but its font maps "ffi" wrongly, as mail printed to PDF from an office program can."""

    def remap(writer):
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            cmap = font.get_object()["/ToUnicode"].get_object()
            assert b"<006600660069>" in cmap.get_data()
            cmap.set_data(cmap.get_data().replace(b"<006600660069>", f"<{read_as}>".encode()))

    return report("Suds from the drain again. Please keep my name out of it.\n\nMrs. Griffin", change=remap)


def scan():
    """A camera's JPEG, EXIF and all, as the one image on a page."""
    output = io.BytesIO()
    Image.open(io.BytesIO(photograph())).save(output, "PDF")
    writer, output = PdfWriter(clone_from=output), io.BytesIO()
    writer.pages[0]["/Resources"]["/XObject"]["/image"]._data = photograph()
    writer.write(output)
    return output.getvalue()


def names(**values):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
    )
