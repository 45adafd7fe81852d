"""What waits while a form is previewed, mended or unsent. It is kept on disk, so that it outlasts the server.

It is no part of the record, so it is kept beside the drafts, in the settings folder of the server's user.
"""

import json
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Literal

from ms4_es.errors import LedgerError
from ms4_es.recording.corrections import Attachment
from ms4_es.store.atomic_files import new_file

KEPT_FOR = timedelta(days=4)  # over a long weekend
MOST_FILES, MOST_BYTES = 2000, 2**29  # beyond these, the oldest go
Shelf = Literal["file", "form", "visitor"]


class PendingUploads:
    def __init__(self, clock: Callable[[], datetime], folder: Callable[[], Path]) -> None:
        self._clock, self._lock, self._usual_folder = clock, threading.Lock(), folder
        self._fallback: tempfile.TemporaryDirectory[str] | None = None

    def hold(self, owner: str, file: Attachment, shelf: Shelf = "file") -> str:
        """The same file has the same key. Where the folder can't be written to, it lasts while the server runs."""
        content = json.dumps(file.filename).encode() + b"\n" + file.content
        key = sha256(content).hexdigest()[:32]
        with self._lock:
            try:
                self._write(self._path(owner, shelf, key), content)
            except (OSError, RuntimeError, LedgerError):
                self._fallback = self._fallback or tempfile.TemporaryDirectory(prefix="ms4-uploads-")
                self._write(self._path(owner, shelf, key), content)
        return key

    def fetch(self, owner: str, key: str, shelf: Shelf = "file") -> Attachment | None:
        with suppress(OSError, RuntimeError, ValueError):
            if re.fullmatch(r"[0-9a-f]{32}", key) and self._is_fresh(path := self._path(owner, shelf, key)):
                name, _, content = path.read_bytes().partition(b"\n")  # never a ledger
                return Attachment(json.loads(name), content)
        return None

    def latest(self, owner: str, shelf: Shelf) -> str | None:
        with suppress(OSError, RuntimeError):
            pattern = self._path(owner, shelf, "*")
            if found := [path for path in pattern.parent.glob(pattern.name) if self._is_fresh(path)]:
                return max(found, key=lambda path: path.stat().st_mtime).name.rpartition("-")[2]
        return None

    def discard(self, owner: str, keys: Iterable[str], shelf: Shelf = "file") -> None:
        for key in keys:
            with suppress(OSError, RuntimeError):
                if re.fullmatch(r"[0-9a-f]{32}", key):
                    self._path(owner, shelf, key).unlink()

    def close(self) -> None:
        if self._fallback:
            self._fallback.cleanup()

    def _write(self, path: Path, content: bytes) -> None:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if not (known := path.exists()):
            with new_file(path, replace=True) as draft:
                draft.write_bytes(content)
        os.utime(path, (now := self._clock().timestamp(), now))
        if not known:
            self._sweep(path)

    def _sweep(self, newest: Path) -> None:
        others = [(path.stat(), path) for path in newest.parent.glob("*-*-*") if path != newest]
        total, count = sum(stat.st_size for stat, _ in others) + newest.stat().st_size, len(others) + 1
        for stat, path in sorted(others, key=lambda each: each[0].st_mtime):
            if self._is_fresh(path) and total <= MOST_BYTES and count <= MOST_FILES:
                break
            path.unlink(missing_ok=True)
            total, count = total - stat.st_size, count - 1

    def _is_fresh(self, path: Path) -> bool:
        return path.stat().st_mtime > (self._clock() - KEPT_FOR).timestamp()

    def _path(self, owner: str, shelf: Shelf, key: str) -> Path:
        folder = Path(self._fallback.name) if self._fallback else self._usual_folder()
        return folder / "held" / f"{shelf}-{sha256(owner.encode(errors='replace')).hexdigest()[:32]}-{key}"
