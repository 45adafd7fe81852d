import io
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageCms, PngImagePlugin

from ms4_es.media import images
from ms4_es.media.images import Unshowable, pictures_in
from ms4_es.recording.corrections import Attachment
from tests.documents.samples import PHOTOGRAPHER, everything_in, photograph, png, text_of
from tests.support import windsor_cited

TOLD = PngImagePlugin.PngInfo()
TOLD.add_text("Author", PHOTOGRAPHER)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
KINDS = {
    "phone.heic": Path(__file__).with_name("turned.heic").read_bytes(),
    "camera.jpg": photograph(comment=PHOTOGRAPHER, xmp=PHOTOGRAPHER.encode(), icc_profile=SRGB),
    "print.jpg": photograph(mode="CMYK"),
    "web.webp": photograph("WEBP"),
    "screen.png": photograph("PNG", "RGBA", pnginfo=TOLD),
    "scan.tif": photograph("TIFF"),
    "misnamed.dat": photograph(),
}


@pytest.mark.parametrize("name", KINDS)
def test_a_copy_is_upright_in_its_own_colors_and_says_nothing_of_the_camera(name):
    assert PHOTOGRAPHER.encode() in KINDS[name]
    (picture,) = pictures_in(KINDS[name], name)
    shown = Image.open(io.BytesIO(picture.content))
    assert shown.size == (64, 96)
    assert shown.getpixel((32, 10)) == pytest.approx((200, 30, 30), abs=12)
    assert shown.getpixel((32, 86)) == pytest.approx((30, 30, 200), abs=12)
    assert not shown.getexif() and PHOTOGRAPHER.encode() not in picture.content


def test_a_packet_shows_each_as_a_copy_and_its_zip_keeps_the_original(ledger):
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment(name, content) for name, content in KINDS.items()])
    archive = zipfile.ZipFile(io.BytesIO(ledger.packet("X-1", format="zip")))
    for name in ("packet.pdf", "packet.html"):
        assert PHOTOGRAPHER.encode() not in everything_in(archive.read(name))
    assert archive.read("packet.html").count(b"<img") == len(KINDS)
    assert "Exhibit 1: phone.heic" in text_of(archive.read("packet.pdf"))
    assert archive.read("exhibits/8-phone.heic") == KINDS["phone.heic"]


def test_each_page_of_a_scan_is_shown_and_what_is_clear_is_white():
    pages, scan, clear = [Image.new("1", (20, 30), shade) for shade in (0, 1)], io.BytesIO(), io.BytesIO()
    pages[0].save(scan, "TIFF", save_all=True, append_images=pages[1:])
    Image.new("RGBA", (4, 4)).save(clear, "PNG")
    shown = [*pictures_in(scan.getvalue()), *pictures_in(clear.getvalue())]
    assert [Image.open(io.BytesIO(each.content)).getpixel((1, 1))[0] for each in shown] == [0, 255, 255]


def test_an_image_that_cannot_be_shown_says_why(monkeypatch):
    assert pictures_in(b"A made-up result", "lab.txt") == []
    for content, name in (
        (png()[:60], "cut"),
        (b"A made-up photograph", "a.HEIC"),
        (KINDS["phone.heic"][:400], "b.heic"),
    ):
        with pytest.raises(Unshowable, match="could not be read"):
            pictures_in(content, name)
    monkeypatch.setattr(images, "MOST_PIXELS", 1000)
    with pytest.raises(Unshowable, match="million pixels"):
        pictures_in(png())
