"""The write-ahead log and its index: the -wal and -shm files beside a ledger.

Left to itself, SQLite keeps commits in the -wal file for a while, where a plain copy misses them, and gives both files
to whoever opens the ledger first, which may be an account that can only read it. This module prevents both.
"""

import os
import shutil
import sqlite3
import stat
import time
from contextlib import closing, suppress
from pathlib import Path

from ms4_es.errors import Unavailable
from ms4_es.store.sqlite.connecting import BUSY, TOUCH, code_of, connect


def may_write(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


class WriteAheadLog:
    def __init__(self, ledger: Path) -> None:
        self.ledger = ledger
        self.file, self.index = (ledger.with_name(ledger.name + ending) for ending in ("-wal", "-shm"))

    def is_in_use(self) -> bool:
        """Whether the ledger is in WAL mode. SQLite can't open such a file without locks, and makes no side file."""
        try:
            with closing(connect(self.ledger, "mode=ro&nolock=1")) as connection:
                connection.execute(TOUCH)
        except sqlite3.Error as error:
            return code_of(error) == sqlite3.SQLITE_CANTOPEN
        return False

    def exists(self) -> bool:
        return self.index.exists() and self.file.exists()

    def size(self) -> int:
        try:
            return self.file.stat().st_size
        except FileNotFoundError:
            return 0

    def holds_pages(self) -> bool:
        return self.size() > 0

    def stays_on_disk(self) -> bool:
        """The side files stay if other accounts can read the ledger, so that those accounts need not create them."""
        if os.name != "posix" or not self.ledger.stat().st_mode & 0o044:
            return False
        return all(folder.stat().st_mode & 0o011 for folder in self.ledger.parents)

    def fold(self) -> bool:
        """Copies commits into the ledger's own file. False if a reader of an older state is in the way.

        The caller holds the write lock, on another connection. SQLite before 3.51.3 can lose a commit that races a
        checkpoint (sqlite.org/wal.html, "The WAL-Reset Bug"), so there is never a checkpoint without that lock.
        """
        with closing(connect(self.ledger, wait=0.1)) as connection:
            try:
                connection.execute("PRAGMA synchronous = FULL")
                busy, frames, folded = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            except sqlite3.Error as error:
                if code_of(error) in BUSY:
                    return False
                raise
        return bool(not busy and frames == folded)

    def settle(self, connection: sqlite3.Connection, timeout: float) -> bool:
        """Call `fold`, outside a transaction. If another writer has the lock by now, that writer folds instead."""
        connection.execute("PRAGMA busy_timeout = 0")
        deadline = time.monotonic() + timeout
        while self.holds_pages():
            try:
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                if code_of(error) in BUSY:
                    break
                raise
            try:
                if self.fold():
                    break
            finally:
                connection.execute("ROLLBACK")
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        return True

    def close(self, connection: sqlite3.Connection) -> None:
        """The last connection to close removes the side files, unless it can only read."""
        with closing(connection), suppress(sqlite3.Error, OSError):
            if connection.in_transaction:
                connection.execute("ROLLBACK")
            if self.exists() and self.stays_on_disk():
                if self.holds_pages() and not self._empty(connection):
                    connection.close()  # the try left it a lock that keeps new readers out
                with closing(connect(self.ledger, "mode=ro", wait=1)) as last:
                    last.execute(TOUCH)
                    connection.close()

    def _empty(self, connection: sqlite3.Connection) -> bool:
        """Truncate the -wal file, but only if no other connection is open, so that the checkpoint races nothing."""
        try:
            connection.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; ROLLBACK; "
                f"PRAGMA wal_checkpoint(TRUNCATE); PRAGMA locking_mode = NORMAL; {TOUCH}"
            )
        except sqlite3.OperationalError:
            return False
        return True

    def share_like_the_ledger(self) -> None:
        """Whoever may read or write the ledger must be able to do the same with its side files."""
        if os.name == "posix":
            wanted = self.ledger.stat()
            for side in (self.file, self.index):
                with suppress(OSError):  # another account owns it
                    found = side.lstat()
                    if stat.S_ISREG(found.st_mode) and found.st_mode != wanted.st_mode:
                        side.chmod(stat.S_IMODE(wanted.st_mode))
                    if found.st_gid != wanted.st_gid:
                        os.chown(side, -1, wanted.st_gid, follow_symlinks=False)

    def foreign(self) -> list[Path]:
        """The side files that this account may not write, which would lock it out."""
        return [side for side in (self.file, self.index) if not may_write(side) and side.exists()]

    def reclaim(self) -> None:
        """Replaces foreign side files. It is busy while any other connection is open."""
        with closing(connect(self.ledger)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # before any read, so that it uses no index
            connection.execute(TOUCH)
            for side in self.foreign():
                try:
                    if side == self.file and self.holds_pages():
                        self._take_over()
                    else:
                        side.unlink()
                except PermissionError:
                    raise Unavailable(
                        f"{side} belongs to another account, so the ledger can't be written; give it the ledger's "
                        "owner and permissions, and keep the ledger in a folder that its readers can't write to"
                    ) from None

    def _take_over(self) -> None:
        from ms4_es.store.atomic_files import draft_beside

        with draft_beside(self.file, replace=True) as draft:
            shutil.copymode(self.ledger, draft)
            shutil.copyfile(self.file, draft)  # SQLite holds no lock on this one
