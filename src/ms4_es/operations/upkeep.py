"""What a running server does by itself: backups, checkpoints, projections and mail. Recording never waits for it."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from ms4_es.errors import LedgerError
from ms4_es.integrity.checkpoint_schedule import Schedule, schedule_for
from ms4_es.integrity.rotation import Rotation
from ms4_es.operations.failures import JOBS, FailedJob, failed_jobs, save_failures
from ms4_es.operations.mail import send_due
from ms4_es.reports.projector import catch_up
from ms4_es.reports.registry import projection_names, tables_of
from ms4_es.session import LedgerSession
from ms4_es.settings import Settings

PAUSE = timedelta(seconds=30)  # between two looks at what is due
RETRY = timedelta(minutes=5)


class Upkeep:
    def __init__(self, session: LedgerSession, settings: Settings, url: str) -> None:
        self._session, self._settings, self._url = session, settings, url
        self._server, self._failures = socket.gethostname(), dict[str, FailedJob]()
        self._report: Callable[[str], None] = lambda _: None
        self._stopping = threading.Event()
        self.rotation = Rotation(session, settings.backups.folder)
        self.schedule: Schedule | None = None

    def prepare(self) -> None:
        """Raises if checkpoints were asked for in a way that can't work. Unasked, that is only a job that fails."""
        if any(value for _, value in self._settings.checkpoints):
            self.schedule = self._new_schedule()

    @contextmanager
    def running(self, report: Callable[[str], None]) -> Iterator[None]:
        """A job that is under way at the end is not waited for, since each leaves nothing half done."""
        self._report = report
        report(f"Backing up each day, into {self.rotation.folder}")
        threading.Thread(target=self._run, daemon=True).start()
        try:
            yield
        finally:
            self._stopping.set()

    def failures(self) -> list[FailedJob]:
        """This server's own are known even when the ledger can't be written to, as on a full disk."""
        others = []
        with suppress(LedgerError):
            others = [failed for failed in failed_jobs(self._session) if failed.server != self._server]
        return [*self._failures.values(), *others]

    def do_what_is_due(self) -> None:
        jobs = {
            "checkpoint": self._checkpoint,
            "backup": self._backup,
            "projections": self._project,
            "mail": self._mail,
        }
        for name, job in jobs.items():
            now = self._session.clock().replace(microsecond=0)
            failures, before = dict(self._failures), self._failures.get(name)
            if before and timedelta() <= now - before.tried < RETRY:
                continue
            try:
                job()
                failures.pop(name, None)
            except Exception as error:  # whatever it was, the pages must say so, and the other jobs must run
                cause = str(error) or repr(error)
                failures[name] = FailedJob(name, self._server, cause, before.since if before else now, now)
                if not before or before.cause != cause:
                    self._report(f"{JOBS[name]} {cause}")
            self._failures = failures
        with suppress(LedgerError):
            save_failures(self._session, self._server, [*self._failures.values()])

    def _run(self) -> None:
        while not self._stopping.is_set():
            self.do_what_is_due()
            self._stopping.wait(PAUSE.total_seconds())

    def _new_schedule(self) -> Schedule:
        asked = self._settings.checkpoints
        return schedule_for(self._session, asked.key_file, asked.timestamp, asked.witnesses, asked.every)

    def _checkpoint(self) -> None:
        """Checkpoints have a thread of their own, since a witness may be slow. This looks at how the last one went."""
        schedule = self.schedule = self.schedule or self._new_schedule()
        schedule.start(self._report, self._stopping)
        schedule.has_tried.wait(PAUSE.total_seconds())
        if (last := schedule.last) and (last.size is None or last.failures):
            raise LedgerError(next(iter([*last.failures.values(), *last.troubles])))

    def _backup(self) -> None:
        self.rotation.keep_up(self.schedule.key_file if self.schedule else None)

    def _project(self) -> None:
        """Each write does this too. It catches up after one that was cut short, or whose role may not."""
        catch_up(self._session, tables_of(projection_names()))

    def _mail(self) -> None:
        if self._settings.mail:
            send_due(self._session, self._settings.mail, self._url)
