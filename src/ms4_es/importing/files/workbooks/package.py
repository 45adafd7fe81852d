"""The zip of XML parts that an .xlsx or .ods file is."""

import io
import zipfile
from collections.abc import Callable
from xml.parsers import expat

from ms4_es.importing import limits
from ms4_es.workers import Progress

_BLOCK = 2**20
_ROW_BYTES = 400  # about, so that progress is counted in rows here too


class Package:
    def __init__(self, content: bytes, name: str, progress: Progress) -> None:
        self.content = content
        self.progress = progress
        self.zip = zipfile.ZipFile(io.BytesIO(content))
        self.unpacked = sum(member.file_size for member in self.zip.infolist())
        most = min(limits.UNPACKED_BYTES, max(limits.ANY_RATIO_BYTES, limits.UNPACKED_RATIO * len(content)))
        if self.unpacked > most:
            cause = (
                f"it unpacks to {self.unpacked / 2**20:,.0f} MB, and the limit for its size is {most / 2**20:,.0f} MB"
            )
            raise limits.refusal(name, f"{cause}; copy the table to a new workbook, or save it as CSV")
        self.parts = {part.replace("\\", "/").lower(): part for part in self.zip.namelist()}

    def check(self) -> None:
        if len(self.parts) < len(self.zip.namelist()):
            raise ValueError("it holds one part twice")
        for member in self.zip.infolist():  # a part may be larger than it says, which its checksum then shows
            with self.zip.open(member) as part:
                while part.read(_BLOCK):
                    continue

    def parse(
        self,
        part: str,
        start: Callable[[str, dict[str, str]], None],
        text: Callable[[str], None] | None = None,
        end: Callable[[str], None] | None = None,
        *,
        step: str = "",
    ) -> None:
        """Does nothing if there is no such part. With `step`, it reports its progress through a long one."""

        def refuse(*_: object) -> None:
            raise ValueError("it declares a document type")

        if part in self.parts:
            parser, size = expat.ParserCreate(), self.zip.getinfo(self.parts[part]).file_size
            parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse
            parser.CharacterDataHandler, parser.buffer_text = text, True
            with self.zip.open(self.parts[part]) as file:
                while block := file.read(4 * _BLOCK):
                    parser.Parse(block)
                    if step and size > _BLOCK:
                        self.progress(step, file.tell() // _ROW_BYTES, size // _ROW_BYTES)

    def elements(self, part: str, *tags: str) -> list[dict[str, str]]:
        """The attributes of each element with one of these tags, and the tag under the empty name."""
        found: list[dict[str, str]] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            if (tag := tag.rpartition(":")[2]) in tags:
                found.append({"": tag} | {key.rpartition(":")[2]: value for key, value in attributes.items()})

        self.parse(part, start)
        return found
