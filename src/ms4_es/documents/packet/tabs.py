"""Binds exhibits into the record. One that can't be shown keeps its place, on a page that says why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ms4_es.documents.notices.draft import day_of
from ms4_es.documents.packet.dossier import Dossier
from ms4_es.documents.packet.exhibits import (
    absence_of,
    caption_of,
    describe_file,
    exhibit_table,
    photographs_of,
    rulings_on,
)
from ms4_es.documents.rendering.content import Block, Callout, Line, Listing, Tab, cell, clipped, small
from ms4_es.domain.wording import brief
from ms4_es.law.statement.model import TimelineEntry
from ms4_es.media.images import Unshowable
from ms4_es.media.pdf_embed import flattened, has_undrawn, is_pdf, sheets_of
from ms4_es.privacy.files import text_in

MOST_PAGES, MOST_BYTES = 3000, 300 * 2**20  # of all the exhibits in one record
MOST_LINES = 5000  # of a text file
_UNDRAWN = "The file also has comments, form entries or attached files that these pages do not show."


class Binder:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.left_out: dict[int, str] = {}  # by the exhibit's number, with the reason
        self._pages = self._bytes = 0

    def listed(self, exhibits: Sequence[TimelineEntry]) -> Iterator[Block]:
        yield exhibit_table(self.dossier, exhibits, {})
        for exhibit in exhibits:
            yield from self.tab(exhibit)

    def tab(self, entry: TimelineEntry, party: str | None = None) -> list[Block]:
        about = cell(*(replace(line, text=clipped(line.text, 200)) for line in describe_file(self.dossier, entry)))
        title = f"Exhibit {self.dossier.numbers[entry.entry]}. {caption_of(entry, 110)}"
        rulings = rulings_on(self.dossier, entry)
        remark = "; ".join(filter(None, [party, *(ruling.text.partition(" (entry")[0] for ruling in rulings)]))
        tab = Tab(title, brief(day_of(entry.at)), cell(*rulings, small(f"Dated {brief(entry.at)}"), *about), remark)
        if not (why := absence_of(self.dossier, entry)):
            try:
                return self._bound(tab, entry)
            except Unshowable as error:
                why = f"It is not reproduced, since {error}. The ledger keeps the file, and the town can supply it."
        self.left_out[self.dossier.numbers[entry.entry]] = why
        return [replace(tab, remark="; ".join(filter(None, [remark, "Not reproduced"]))), Callout(why)]

    def _bound(self, tab: Tab, entry: TimelineEntry) -> list[Block]:
        content, name = self.dossier.exhibits[entry.entry], entry.fields["filename"]
        if photographs := photographs_of(self.dossier, entry):
            self._make_room(len(photographs), sum(len(photograph.content) for photograph in photographs))
            return [tab, *(replace(photograph, full_page=True) for photograph in photographs)]
        if is_pdf(content, name):
            sheets = sheets_of(pdf := flattened(content))
            self._make_room(len(sheets), len(pdf))
            about = (*tab.about, *cell(Line(_UNDRAWN if has_undrawn(content) else "", "alert")))
            return [replace(tab, about=about, pdf=pdf, sheets=sheets)]
        if (text := text_in(content, name)) is None:
            raise Unshowable("it is no image, PDF or short plain text")
        lines = [line[at : at + 110] for line in text.expandtabs().splitlines() for at in range(0, len(line) or 1, 110)]
        if len(lines) > MOST_LINES:
            raise Unshowable(f"it has over {MOST_LINES:,} lines")
        self._make_room(len(lines) // 80 + 1, len(content))
        return [tab, Listing((*lines,))]

    def _make_room(self, pages: int, size: int) -> None:
        if self._pages + pages > MOST_PAGES or self._bytes + size > MOST_BYTES:
            raise Unshowable(f"a record holds at most {MOST_PAGES:,} pages and {MOST_BYTES // 2**20} MiB of exhibits")
        self._pages, self._bytes = self._pages + pages, self._bytes + size
