"""Reads a zip that may come from anyone. Nothing is written to disk, and nothing is read past a limit."""

import zlib
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ms4_es.documents.packet.bundle import MOST_BYTES, MOST_MEMBERS
from ms4_es.domain.wording import quoted
from ms4_es.errors import Damaged
from ms4_es.files import open_file

MOST_KEPT = 64 * 2**20  # for one file that is parsed


def unfit(why: str) -> Damaged:
    return Damaged(f"the packet fails its check: {why}; get it again from whoever made it")


def unpack(path: Path, keep: Collection[str]) -> tuple[dict[str, str], dict[str, bytes]]:
    """Each file's hash, and the content of those to keep."""
    hashes: dict[str, str] = {}
    kept: dict[str, bytes] = {}
    with open_file(path) as file:
        try:
            with ZipFile(file) as archive:
                for member in _members(archive, keep):
                    digest, chunks = sha256(), []
                    with archive.open(member) as content:
                        while chunk := content.read(2**20):
                            digest.update(chunk)
                            chunks += [chunk] if member.filename in keep else []
                    hashes[member.filename] = digest.hexdigest()
                    if member.filename in keep:
                        kept[member.filename] = b"".join(chunks)
        except (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError) as error:
            raise unfit(f"it can't be read as a zip ({str(error)[:100] or 'it is cut short'})") from None
    return hashes, kept


def _members(archive: ZipFile, keep: Collection[str]) -> list[ZipInfo]:
    """The sizes that they declare are safe to trust, since `zipfile` reads no more than that."""
    members = [member for member in archive.infolist() if (member.filename, member.file_size) != ("exhibits/", 0)]
    if len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > MOST_BYTES:
        raise unfit(f"it holds more than {MOST_MEMBERS:,} files or 2 GiB, as no packet does")
    seen = set()
    for member in members:
        if member.filename in seen:
            raise unfit(f"it holds {quoted(member.filename)} twice")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
            raise unfit(f"{quoted(member.filename)} is encrypted, or compressed in an unusual way")
        if member.filename in keep and member.file_size > MOST_KEPT:
            raise unfit(f"{member.filename} is over {MOST_KEPT // 2**20} MiB")
        seen.add(member.filename)
    return members
