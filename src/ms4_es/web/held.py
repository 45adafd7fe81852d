"""Uploads that wait while their form is previewed or mended, since a browser won't choose a file twice."""

import secrets
import tempfile
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from ms4_es.application.recording.amending import Attachment
from ms4_es.application.session import Clock

KEPT_FOR = timedelta(hours=1)
MOST_FILES, MOST_BYTES = 1000, 2**29  # beyond these, the oldest go


@dataclass(frozen=True)
class _Held:
    owner: str
    filename: str
    size: int
    until: datetime


class HeldFiles:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._folder = tempfile.TemporaryDirectory(prefix="ms4-uploads-")
        self._files: dict[str, _Held] = {}

    def hold(self, owner: str, file: Attachment) -> str:
        key, now = secrets.token_hex(16), self._clock()
        with self._lock:
            Path(self._folder.name).mkdir(0o700, exist_ok=True)  # the system may have tidied it away
            self._path(key).write_bytes(file.content)
            self._files[key] = _Held(owner, file.filename, len(file.content), now + KEPT_FOR)
            total = sum(each.size for each in self._files.values())
            for oldest, held in [*self._files.items()]:
                if held.until > now and total <= MOST_BYTES and len(self._files) <= MOST_FILES:
                    break
                total -= self._files.pop(oldest).size
                self._path(oldest).unlink(missing_ok=True)
        return key

    def fetch(self, owner: str, key: str) -> Attachment | None:
        with self._lock:
            held = self._files.get(key)
            if held and held.owner == owner and held.until > self._clock() and self._path(key).exists():
                return Attachment(held.filename, self._path(key).read_bytes())
        return None

    def close(self) -> None:
        self._folder.cleanup()

    def _path(self, key: str) -> Path:
        return Path(self._folder.name, key)
