"""Connections to an SQLite file. None of them creates it."""

import sqlite3
from pathlib import Path

from ms4_es.files import database_uri

BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
FORBIDDEN = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
TOUCH = "PRAGMA schema_version"  # the least that reads the file, and so takes a reader's lock


def connect(path: Path, options: str = "mode=rw", wait: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(database_uri(path, options), uri=True, isolation_level=None, timeout=wait)


def code_of(error: sqlite3.Error) -> int:
    """The primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
