"""The one way to read a file that a user names.

When a process closes any descriptor of a file, POSIX drops all its locks on that file, SQLite's among them. Another
process can then write over a write in progress (sqlite.org/howtocorrupt.html, 2.2). Any path may turn out to be a
live ledger, by a link or by a slip, so a descriptor of a database is never closed here.
"""

import io
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any

DATABASE_MARK = b"SQLite format 3\x00"
SIDE_FILES = ("-journal", "-wal", "-shm")
WAL_INDEX_MARK = (3_007_000).to_bytes(4, sys.byteorder)  # SQLite locks its -shm file too
_left_open: dict[tuple[int, int], int] = {}  # descriptors, by device and inode


def open_file(path: Path) -> IO[bytes]:
    """Opens a file, a pipe or a device for reading. Use it in place of `open`, `read_bytes` and `read_text`."""
    if os.name != "posix" or not S_ISREG((found := path.stat()).st_mode):
        return path.open("rb")
    if (descriptor := _left_open.get((found.st_dev, found.st_ino))) is None:
        descriptor = os.open(path, os.O_RDONLY)
        start = os.pread(descriptor, len(DATABASE_MARK), 0)
        if not start.startswith((DATABASE_MARK, WAL_INDEX_MARK)) and not is_side_file(path):
            return os.fdopen(descriptor, "rb")
        found = os.fstat(descriptor)
        _left_open[found.st_dev, found.st_ino] = descriptor
    return io.BufferedReader(_Borrowed(descriptor))


def first_bytes(path: Path) -> bytes:
    """Enough to tell a file's kind, or nothing if it is no regular file. A database is left to SQLite to open."""
    if not path.is_file():
        return b""
    if path.stat().st_nlink == 1 and not is_side_file(path) and _is_database(path):  # it would close a -shm file
        return DATABASE_MARK
    with open_file(path) as file:
        return file.read(len(DATABASE_MARK))


def is_side_file(path: Path) -> bool:
    """Whether SQLite keeps that name for a database beside it."""
    stem, dash, ending = (real := Path(os.path.realpath(path))).name.rpartition("-")
    return bool(stem) and dash + ending in SIDE_FILES and first_bytes(real.with_name(stem)) == DATABASE_MARK


def database_uri(path: Path, options: str) -> str:
    """SQLite takes no authority in a URI, so a Windows share is written file:////server/share."""
    uri = path.as_uri()
    return f"{uri if uri.startswith('file:///') else uri.replace('file://', 'file:////', 1)}?{options}"


def _is_database(path: Path) -> bool:
    """It takes no lock, and makes no side file."""
    if not path.is_file() or path.stat().st_size < 512:  # the smallest page
        return False
    try:
        with closing(sqlite3.connect(database_uri(path.resolve(), "mode=ro&immutable=1"), uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_CORRUPT
    return True


class _Borrowed(io.RawIOBase):
    """Reads through a descriptor that it shares with other threads, and leaves open."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position = descriptor, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = os.pread(self._descriptor, len(buffer), self._position)
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, os.fstat(self._descriptor).st_size)[whence]
        return self._position
