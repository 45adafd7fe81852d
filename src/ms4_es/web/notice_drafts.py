"""Notices that were downloaded and are not yet recorded as served. They outlast the page, the sign-in and the server.

They are no part of the record, so they are kept outside the ledger, in the settings folder of the server's user.
"""

import json
import tempfile
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

from ms4_es.errors import LedgerError
from ms4_es.integrity.verify import default_key_file
from ms4_es.ledger import Ledger
from ms4_es.store.atomic_files import new_file

KEPT_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Draft:
    case: str
    kind: str
    owner: str
    form: str  # the id of the form that it was downloaded from
    values: dict[str, list[str]]  # as they were typed
    downloaded: datetime
    pdf: bytes

    @property
    def key(self) -> str:
        return sha256(self.pdf).hexdigest()


class Drafts:
    def __init__(self, ledger: Ledger, location: str) -> None:
        self._ledger = ledger
        self._location = location.rpartition("@")[2] if "://" in location else str(Path(location).resolve())
        self._fallback: tempfile.TemporaryDirectory[str] | None = None

    def keep(self, draft: Draft) -> None:
        """Where the settings folder can't be written to, drafts last as long as the server runs."""
        written = asdict(draft) | {"downloaded": draft.downloaded.isoformat(), "pdf": b64encode(draft.pdf).decode()}
        try:
            self._write(self._path(draft), written)
        except (OSError, RuntimeError, LedgerError):
            self._fallback = self._fallback or tempfile.TemporaryDirectory(prefix="ms4-drafts-")
            self._write(self._path(draft), written)

    def waiting(self, case: str) -> list[Draft]:
        """The newest first."""
        found = []
        with suppress(OSError, RuntimeError):
            for path in self.folder().glob(f"{_hashed(case)}-*.json"):
                with suppress(OSError, ValueError, LookupError, TypeError):
                    kept = json.loads(path.read_bytes())  # never a ledger
                    read = {"downloaded": datetime.fromisoformat(kept["downloaded"]), "pdf": b64decode(kept["pdf"])}
                    found.append((path.stat().st_mtime_ns, Draft(**kept | read)))
        for _, draft in found:
            if self._is_old(draft):
                self.discard(draft)
        return [draft for _, draft in sorted(found, key=lambda item: -item[0]) if not self._is_old(draft)]

    def discard(self, draft: Draft) -> None:
        self._path(draft).unlink(missing_ok=True)

    def _is_old(self, draft: Draft) -> bool:
        return draft.downloaded + KEPT_FOR < self._ledger.now()

    def _write(self, path: Path, written: dict[str, object]) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with new_file(path, replace=True) as draft:
            draft.write_bytes(json.dumps(written).encode())

    def folder(self) -> Path:
        if self._fallback:
            return Path(self._fallback.name)
        origin = self._ledger.ask(lambda session: session.origin())
        return default_key_file(origin).with_name(f"drafts-{_hashed(origin + self._location)}")

    def _path(self, draft: Draft) -> Path:
        return self.folder() / f"{_hashed(draft.case)}-{draft.key}.json"


def _hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
