"""Which exhibits a public copy may hold, and the cleaned copies of them. What can't be searched is withheld."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ms4_es.documents.packet.exhibits import text_in
from ms4_es.documents.packet.public.phrases import Phrase, withhold
from ms4_es.documents.rendering.images import Unshowable, pictures_in
from ms4_es.documents.rendering.pdf_embed import flattened, is_pdf
from ms4_es.documents.rendering.pdf_sanitize import texts_in


@dataclass(frozen=True, slots=True)
class Searched:
    content: bytes | None  # None where the whole file is withheld
    reasons: Sequence[str] = ()  # why it, or a part of it, is withheld


def search(content: bytes, filename: str, phrases: Sequence[Phrase]) -> Searched:
    """Words can be taken out of plain text. A PDF that has them is withheld whole."""
    try:
        if pictures_in(content, filename):
            return Searched(content)
        if is_pdf(content, filename):
            texts = texts_in(flattened(content))
            reasons = [*dict.fromkeys(reason for text in texts for reason in withhold(text, phrases)[1])]
            return Searched(None if reasons else content, reasons)
        if (text := text_in(content, filename)) is None:
            raise Unshowable("it is no image, PDF or short plain text")
    except Unshowable as why:
        return Searched(None, [f"It could not be searched and cleaned, since {why}. Ask the town for it."])
    text, reasons = withhold(text, phrases)
    return Searched(text.encode() if reasons else content, reasons)


def cleaned(content: bytes, filename: str) -> Iterator[tuple[str, bytes]]:
    """The files that stand for an exhibit in the zip, with their names."""
    if pictures := pictures_in(content, filename):
        for page, picture in enumerate(pictures, 1):
            yield f"{PurePosixPath(filename).stem}{f'-{page}' * (len(pictures) > 1)}.{picture.format}", picture.content
    else:
        yield filename, flattened(content) if is_pdf(content, filename) else content
