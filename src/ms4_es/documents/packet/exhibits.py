"""A case's exhibits in a packet."""

from collections.abc import Iterable, Iterator, Mapping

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
from ms4_es.documents.rendering.rulings import describe_ruling, rulings_in
from ms4_es.domain.wording import counted
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.media.images import Unshowable, pictures_in

MOST_IMAGE_BYTES = 40 * 2**20  # shown on each side of the packet; the rest are only listed


def exhibit_blocks(dossier: Dossier, side: Statement) -> Iterator[Block]:
    """A list with each file's hash, then the images."""
    faults, room = {}, MOST_IMAGE_BYTES
    shown: list[Photograph] = []
    for entry in exhibits_in(side):
        try:
            photographs = photographs_of(dossier, entry) if entry.entry in dossier.exhibits else []
            if (size := sum(len(photograph.content) for photograph in photographs)) > room:
                raise Unshowable(f"a packet shows only {MOST_IMAGE_BYTES // 2**20} MiB of images")
            shown, room = shown + photographs, room - size
        except Unshowable as why:
            faults[entry.entry] = f"It is not shown, since {why}."
    yield exhibit_table(dossier, exhibits_in(side), faults)
    yield from shown


def exhibit_table(dossier: Dossier, exhibits: Iterable[TimelineEntry], faults: Mapping[int, str]) -> Table:
    rows = (
        (
            cell(str(dossier.numbers[exhibit.entry]), small(f"Entry {exhibit.entry}")),
            dated(exhibit.at),
            cell(
                exhibit.fields.get("description"),
                *describe_file(dossier, exhibit),
                *rulings_on(dossier, exhibit),
                Line(absence_of(dossier, exhibit) or faults.get(exhibit.entry, ""), "alert"),
            ),
        )
        for exhibit in exhibits
    )
    return Table((Column("Exhibit", 12), Column("Dated", 14), Column("File", 74)), (*rows,))


def rulings_on(dossier: Dossier, entry: TimelineEntry) -> Cell:
    rulings = rulings_in(dossier.statement).get(entry.entry, ())
    return cell(*(strong(clipped(describe_ruling(dossier.statement, ruling), 300)) for ruling in rulings))


def absence_of(dossier: Dossier, entry: TimelineEntry) -> str | None:
    """Why the file is not at hand."""
    if entry.entry in dossier.exhibits:
        return None
    if entry.entry in dossier.purged:
        return f"Purged by entry {dossier.purged[entry.entry]}. The ledger no longer holds this file."
    if dossier.public:
        return "Withheld from this public copy. Part 1 gives the reason."
    return " ".join(["Withheld.", *dossier.reasons_for(entry.entry)])


def photographs_of(dossier: Dossier, entry: TimelineEntry) -> list[Photograph]:
    """Raises Unshowable."""
    pictures = pictures_in(dossier.exhibits[entry.entry], entry.fields["filename"])
    pages = [f", page {page}" if len(pictures) > 1 else "" for page in range(1, len(pictures) + 1)]
    number = dossier.numbers[entry.entry]
    return [
        Photograph(picture.content, picture.format, f"Exhibit {number}{page}: {caption_of(entry, 300)}")
        for picture, page in zip(pictures, pages, strict=True)
    ]


def caption_of(entry: TimelineEntry, most: int) -> str:
    return clipped(entry.fields.get("description") or entry.fields["filename"], most)


def describe_file(dossier: Dossier, entry: TimelineEntry) -> Cell:
    fields = entry.fields
    if entry.entry not in dossier.exhibits:
        return cell(small(fields["filename"]))
    supports = f"; supports entry {fields['entry']}" if "entry" in fields else ""
    about = f"{fields['filename']}; {counted(fields['size'], 'byte')}{supports}"
    return cell(small(about), code(f"SHA-256 {fields['sha256']}"))
