"""Makes the copy of a photograph that a document shows: upright, in sRGB, and with nothing in it but its pixels."""

import html
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ExifTags import IFD

MOST_PIXELS = 120_000_000
MOST_FRAMES = 50  # the pages of a scanned TIFF
LONGEST_SIDE = 2200  # 200 dots to the inch on a full page
# Pillow knows more, but it hands some to other programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP")
_SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff", ".gif", ".bmp")


class Unshowable(Exception):
    """Why a file can't be shown, in words that follow "It is not shown, since"."""


@dataclass(frozen=True, slots=True)
class Picture:
    content: bytes
    format: Literal["png", "jpeg"]


def pictures_in(content: bytes, filename: str = "", *, most_pixels: int | None = None) -> list[Picture]:
    """One for each page of an image, and none for another kind of file. Raises Unshowable."""
    too_large = Unshowable(f"the image has over {MOST_PIXELS // 10**6} million pixels, or over {MOST_FRAMES} pages")
    try:
        with _opened(content) as image:
            pages = _page_count(image)
            pictures, room = [], most_pixels or MOST_PIXELS
            for page in range(pages):
                if page:
                    image.seek(page)
                if (room := room - image.width * image.height) < 0 or pages > MOST_FRAMES:
                    raise too_large
                pictures.append(_picture(image))
            return pictures
    except (Unshowable, Image.DecompressionBombError):
        raise too_large from None
    except Exception as error:  # each decoder has its own ways to fail
        if isinstance(error, UnidentifiedImageError) and not filename.lower().endswith(_SUFFIXES):
            return []
        raise Unshowable("the image could not be read") from None


def pages_in(content: bytes) -> int:
    """How many pictures an image would give, without drawing them. Another kind of file gives none."""
    try:
        with _opened(content) as image:
            return _page_count(image)
    except Exception:  # each decoder has its own ways to fail
        return 0


def suffix_of(image: bytes) -> str:
    """For naming an image that is known to be readable."""
    with _opened(image) as opened:
        return {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}.get(opened.format or "", f".{opened.format}".lower())


def metadata_in(content: bytes) -> list[str] | None:
    """All the text in an image's EXIF, XMP, comments and other tags. None if they can't be read."""
    try:
        with _opened(content) as image:
            values: list[object] = [getattr(image, "text", None), getattr(image, "applist", None)]
            for page in range(min(getattr(image, "n_frames", 1), MOST_FRAMES)):
                image.seek(page)
                exif = image.getexif()
                values += [{**image.info}, {**exif}, exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)]
            return [*_texts(values)]
    except Exception:  # each decoder has its own ways to fail
        return None


def _texts(value: object) -> Iterator[str]:
    """Tags don't say how their bytes are encoded, so each likely way is tried."""
    if isinstance(value, str):
        yield html.unescape(value)
        yield value.encode("latin-1", "ignore").decode(errors="ignore")  # Pillow reads UTF-8 tags as Latin-1
    elif isinstance(value, bytes):
        yield from (
            html.unescape(value.decode(code, "replace")) for code in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")
        )
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts(item)


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_formats()) as image:
        yield image


def _page_count(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


@cache
def _formats() -> tuple[str, ...]:
    with suppress(ImportError):  # a town that wants no LGPL library may remove it
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    Image.init()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _picture(image: Image.Image) -> Picture:
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    flat = _in_srgb(ImageOps.exif_transpose(image))
    flat.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    bare, output = Image.frombytes("RGB", flat.size, flat.tobytes()), io.BytesIO()
    if image.format in ("JPEG", "MPO") or bare.getcolors(4096) is None:
        bare.save(output, "JPEG", quality=88)
        return Picture(output.getvalue(), "jpeg")
    bare.save(output, "PNG")  # a scan or a screenshot, whose lettering JPEG would blur
    return Picture(output.getvalue(), "png")


def _in_srgb(image: Image.Image) -> Image.Image:
    """The color of a discharge can be the evidence, so a camera's profile is applied before it is dropped."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
            image = converted or image
    return image.convert("RGB")
