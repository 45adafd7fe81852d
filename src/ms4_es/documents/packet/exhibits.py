"""A case's exhibits in a packet. An exhibit takes the number of its entry, which never changes."""

from collections.abc import Iterator

from ms4_es.documents.packet.dossier import Dossier, exhibits_in
from ms4_es.documents.packet.tables import dated
from ms4_es.documents.rendering.content import (
    Block,
    Cell,
    Column,
    Line,
    Photograph,
    Table,
    cell,
    clipped,
    code,
    small,
    strong,
)
from ms4_es.documents.rendering.images import Unshowable, pictures_in
from ms4_es.domain.wording import counted
from ms4_es.law.statement.model import Statement, TimelineEntry

MOST_IMAGE_BYTES = 40 * 2**20  # shown on each side of the packet; the rest are only listed


def exhibit_blocks(dossier: Dossier, side: Statement) -> Iterator[Block]:
    """A list with each file's hash, then the images."""
    rows, shown, room = [], [], MOST_IMAGE_BYTES
    for each in exhibits_in(side):
        fault = None
        try:
            own = photographs_of(dossier, each)
            if (size := sum(len(photograph.content) for photograph in own)) > room:
                raise Unshowable(f"a packet shows only {MOST_IMAGE_BYTES // 2**20} MiB of images")
            shown, room = shown + own, room - size
        except Unshowable as why:
            fault = not_shown(why)
        rows.append((cell(str(each.entry)), dated(each.at), cell(*file_told(dossier, each), fault)))
    yield Table((Column("Exhibit", 9), Column("Dated", 14), Column("File, and its SHA-256 hash", 77)), (*rows,))
    yield from shown


def photographs_of(dossier: Dossier, entry: TimelineEntry) -> list[Photograph]:
    """Raises Unshowable."""
    pictures = pictures_in(dossier.exhibits[entry.entry], entry.fields["filename"])
    pages = [f", page {page}" if len(pictures) > 1 else "" for page in range(1, len(pictures) + 1)]
    return [
        Photograph(each.content, each.format, f"Exhibit {entry.entry}{page}: {caption_of(entry, 300)}")
        for each, page in zip(pictures, pages, strict=True)
    ]


def caption_of(entry: TimelineEntry, most: int) -> str:
    return clipped(entry.fields.get("description") or entry.fields["filename"], most)


def not_shown(why: Unshowable) -> Line:
    return Line(f"It is not shown, since {why}.", "alert")


def file_told(dossier: Dossier, entry: TimelineEntry) -> Cell:
    fields = entry.fields
    supports = f"; supports entry {fields['entry']}" if "entry" in fields else ""
    about = small(f"{counted(fields['size'], 'byte')}{supports}")
    return cell(strong(fields["filename"]), fields.get("description"), about, code(fields["sha256"]))
