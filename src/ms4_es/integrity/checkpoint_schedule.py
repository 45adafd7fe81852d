"""Takes checkpoints at intervals, on a thread of its own. It holds no lock on the ledger while it waits for anyone."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from ms4_es.domain.wording import counted
from ms4_es.errors import LedgerError
from ms4_es.integrity.checkpoints import head_in
from ms4_es.integrity.keys import put
from ms4_es.integrity.settings_folder import first_writable
from ms4_es.integrity.signing import SigningKey
from ms4_es.integrity.take_checkpoint import Parties, take
from ms4_es.integrity.verify import default_key_file
from ms4_es.integrity.witnesses import checkpoint_files
from ms4_es.integrity.witnesses.attestations import Attestation
from ms4_es.integrity.witnesses.evidence import attestations_of
from ms4_es.session import LedgerSession

DAILY, WITNESSED, RETRY = timedelta(days=1), timedelta(hours=1), timedelta(minutes=5)
_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, slots=True)
class Round:
    """How the last try went."""

    at: datetime
    size: int | None = None  # None if nothing could be signed
    troubles: tuple[str, ...] = ()
    failures: dict[str, str] = field(default_factory=dict)  # by address


class Schedule:
    def __init__(self, session: LedgerSession, key_file: Path | None, parties: Parties, every: timedelta) -> None:
        self.session, self.parties, self.every = session, parties, every
        self.key_file = key_file or default_key_file(session.origin())
        self.verifier_key = SigningKey(self.key_file, session.origin()).signer.verifier_key
        if not (folder := first_writable(checkpoint_files.town_folders(session))):
            raise LedgerError("checkpoints can't be written beside the ledger or in your settings; check permissions")
        self.folder = folder
        self.last: Round | None = None
        self.has_tried = threading.Event()
        self._thread: threading.Thread | None = None
        self.heard: dict[str, Attestation] = {}  # the latest from each address

    @property
    def interval(self) -> str:
        seconds = int(self.every.total_seconds())
        unit, length = next((unit, length) for unit, length in _UNITS.items() if seconds % length == 0)
        return unit if seconds == length else counted(seconds // length, unit)

    def take_one(self, parties: Parties | None = None) -> Round:
        try:
            taken = take(self.session, self.key_file, parties or self.parties)
            put(self.folder / checkpoint_files.LATEST, taken.checkpoint.note.encode())
        except Exception as error:  # whatever it was, the page must say so, and the next round must come
            self.last = Round(self.session.clock(), troubles=(str(error) or repr(error),))
            return self.last
        self.verifier_key = taken.checkpoint.verifier_key
        self.heard = self.heard | {
            url: attestation for url, attestation in taken.answers.items() if isinstance(attestation, Attestation)
        }
        failures = {url: str(error) for url, error in taken.answers.items() if isinstance(error, LedgerError)}
        self.last = Round(self.session.clock(), taken.checkpoint.size, taken.checkpoint.cautions, failures)
        return self.last

    def start(self, report: Callable[[str], None], stopping: threading.Event) -> None:
        """Starting it again does nothing."""
        if self._thread is None:
            where = f"into {self.folder}. The verifier key: {self.verifier_key}"
            report(f"Taking a checkpoint every {self.interval}, {where}")
            self._thread = threading.Thread(target=self._run, args=(report, stopping), daemon=True)
            self._thread.start()

    def _run(self, report: Callable[[str], None], stopping: threading.Event) -> None:
        reported: set[str] = set()
        for last, pause in self.rounds():
            now = {*last.troubles, *(f"{url}: {error}" for url, error in last.failures.items())}
            for problem in sorted(now - reported):
                report(f"Scheduled checkpoint: {problem}")
            reported = now
            self.has_tried.set()
            if stopping.wait(pause.total_seconds()):
                return

    def rounds(self) -> Iterator[tuple[Round, timedelta]]:
        """Each round, and the pause after it. Until the next is due, only those who failed are asked again."""
        while True:
            left, waiting = self.every, self.parties
            while left:
                last = self.take_one(waiting)
                pause = min(left, RETRY) if last.size is None or last.failures else left
                left, waiting = left - pause, waiting if last.size is None else waiting.only(last.failures)
                yield last, pause


def schedule_for(
    session: LedgerSession,
    key_file: Path | None,
    authority: str | None,
    witnesses: Sequence[str],
    every: timedelta | None,
) -> Schedule:
    """Daily, or hourly where someone outside is asked. No address is built in."""
    parties = Parties(authority, witnesses)
    return Schedule(session, key_file, parties, every or (WITNESSED if parties.urls else DAILY))


def last_witnessed(session: LedgerSession) -> tuple[Path, list[Attestation]] | None:
    """The newest in the town's folder, whether the server or a command took it."""
    paths = checkpoint_files.witnessed(session)
    for path in sorted(paths, key=lambda path: path.name.partition("-")[2], reverse=True):
        with suppress(LedgerError, OSError):  # the audit names a damaged one
            if found := attestations_of(head_in(path), checkpoint_files.timestamp_beside(path)):
                return path, found
    return None
