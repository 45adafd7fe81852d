"""Writes a file so that it appears whole or not at all: as a draft in a hidden folder, which then takes its name."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ms4_es.errors import LedgerError
from ms4_es.files import is_side_file

_PREFIX = ".ms4-"
_LOCK = "held"
_CONTENTS = re.compile(r"draft.*|held|tmp\w{8}|\.ms4-.*")  # a folder with anything else in it is not ours


@contextmanager
def new_file(path: Path, *, replace: bool = False, private: bool = True) -> Iterator[Path]:
    """Yield an empty draft, which takes the name `path` once it is complete and on disk.

    Only its owner can read a `private` file. Any other is no more open than the file that it replaces.
    """
    if path.is_dir() or (path.exists() and not replace):
        raise _taken(path)
    if is_side_file(path):
        raise LedgerError(f"SQLite keeps the name {path} for the ledger beside it; choose another name")
    if not path.parent.is_dir():
        raise LedgerError(f"there is no folder {path.parent}; create it, or check the path")
    if not os.access(path.parent, os.W_OK):
        raise LedgerError(f"the folder {path.parent} can't be written to; choose another, or check its permissions")
    with draft_beside(path, replace=replace) as draft:
        yield draft
        if private:
            draft.chmod(0o600)
        elif os.name == "posix" and path.exists():
            draft.chmod(draft.stat().st_mode & (path.stat().st_mode | 0o600))


@contextmanager
def draft_beside(path: Path, *, replace: bool) -> Iterator[Path]:
    _clear_abandoned(path.parent)
    with hidden_folder(path.parent) as folder:
        draft = folder / "draft"
        draft.touch()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if replace:
            _replace(path, draft)
        else:
            _claim(path, draft)
    if os.name == "posix":
        descriptor = os.open(path.parent, os.O_RDONLY)  # never a ledger
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _replace(path: Path, draft: Path) -> None:
    try:
        draft.replace(path)
    except PermissionError:
        if sys.platform == "win32" and os.access(path, os.W_OK):
            raise LedgerError(
                f"{path} is open in another program, such as Excel; close it there, or choose another name"
            ) from None
        raise LedgerError(f"{path} may not be replaced; check its permissions, or choose another name") from None


def _claim(path: Path, draft: Path) -> None:
    for side in (path.with_name(path.name + ending) for ending in ("-journal", "-wal")):
        if side.exists() and side.stat().st_size:  # SQLite would apply it to the new file
            raise LedgerError(f"{side} is left from another ledger; move it away, or choose another name")
    try:
        os.link(draft, path)
    except OSError:  # the name is taken, or the file system has no links
        if path.exists():
            raise _taken(path) from None
        draft.rename(path)


def _taken(path: Path) -> LedgerError:
    return LedgerError(f"{path} already exists, and is left as it is; choose another name")


@contextmanager
def hidden_folder(parent: Path) -> Iterator[Path]:
    """On Windows it inherits its parent's permissions, which a file moved out of it keeps."""
    from filelock import FileLock

    folder = parent / f"{_PREFIX}{os.urandom(8).hex()}"
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError):  # the file system has no locks, so nobody will take the folder for abandoned
            stack.enter_context(FileLock(folder / _LOCK))
        yield folder


def _clear_abandoned(parent: Path) -> None:
    """A killed process leaves its folder, but loses its lock. A folder with no draft may be about to be locked."""
    from filelock import FileLock

    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # which includes the lock's timeout
            names = {path.name for path in folder.iterdir()}
            started = names - {_LOCK} or time.time() - folder.stat().st_mtime > 60
            if started and not folder.is_symlink() and all(map(_CONTENTS.fullmatch, names)):
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)
