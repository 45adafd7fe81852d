"""Audits of a large ledger. Each runs in a process of its own, so that pages stay quick, and its result is kept."""

import logging
import multiprocessing
import os
import threading
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ms4_es.audit.results import Audit
from ms4_es.domain.zone import read_stored
from ms4_es.errors import LedgerError, Unavailable
from ms4_es.ledger import Ledger
from ms4_es.workers import end_with_parent

AT_ONCE = 3000  # entries; a ledger with no more is audited afresh for each request
FRESH_FOR = timedelta(minutes=15)  # a later visit starts another run, and shows the last result meanwhile
_MOST_KEPT = 8  # results, each for one choice of town, period and times
_SPAWN = multiprocessing.get_context("spawn")  # a server has threads, so it can't fork
_percent: Any = None  # in the auditing process: the number that it shares with the server


class Asked(NamedTuple):
    as_of: str | None
    known_at: str | None
    town: str | None
    period: str | None


@dataclass
class Run:
    began: datetime
    audit: Audit | None = None
    error: LedgerError | None = None
    progress: Any = field(default_factory=lambda: _SPAWN.RawValue("i", 0))
    future: "Future[None] | None" = None

    @property
    def percent(self) -> int:
        return int(self.progress.value)

    def wait(self) -> None:
        if self.future:
            self.future.result()

    @property
    def ended(self) -> bool:
        return bool(self.audit or self.error)


class Audits:
    def __init__(self, ledger: Ledger, location: str) -> None:
        self._ledger, self._location = ledger, location
        self._lock, self._one_at_a_time = threading.Lock(), ThreadPoolExecutor(1)
        self._runs: dict[Asked, tuple[Run | None, Run]] = {}  # the last that gave a result, and the latest

    def ask(self, asked: Asked, *, again: bool = False) -> tuple[Run | None, Run]:
        """The last result, and the latest run, which may be the same. A run that failed is given once."""
        with self._lock:
            last, latest = self._runs.pop(asked, (None, None))
            if latest and latest.error:
                return None, latest
            last = latest if latest and latest.audit else last
            if latest is None or (latest is last and (again or self._ledger.now() - latest.began > FRESH_FOR)):
                if sum(not run.ended for _, run in self._runs.values()) >= _MOST_KEPT:
                    raise Unavailable("several audits are under way; try again when they have ended")
                latest = Run(self._ledger.now())
                latest.future = self._one_at_a_time.submit(self._run, asked, latest)
            self._runs[asked] = last, latest
            for old in [question for question, (_, run) in self._runs.items() if run.ended][:-_MOST_KEPT]:
                del self._runs[old]
            return last, latest

    def close(self) -> None:
        self._one_at_a_time.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.terminate()

    def _run(self, asked: Asked, run: Run) -> None:
        run.began = self._ledger.now()
        try:
            with ProcessPoolExecutor(1, _SPAWN, _start, (os.getpid(), run.progress)) as process:
                run.audit = process.submit(_audit, self._location, run.began, asked).result()
        except LedgerError as error:
            run.error = error
        except Exception:  # the process died, or met a bug
            logging.getLogger("ms4_es").exception("An audit failed.")
            run.error = Unavailable(
                "the audit stopped before its end; try again, or tell whoever looks after the server"
            )


def _start(server: int, percent: Any) -> None:
    global _percent
    _percent = percent
    end_with_parent(server)


def _audit(location: str, began: datetime, asked: Asked) -> Audit:
    def progress(_: str, done: int, total: int) -> None:
        _percent.value = done * 99 // total

    offset = began - datetime.now(began.tzinfo)
    ledger = Ledger(location, read_only=True, clock=lambda: datetime.now(began.tzinfo) + offset)
    found = ledger.audit(**asked._asdict(), progress=progress)
    return replace(found, as_of=read_stored(found.as_of.isoformat()))  # a town's zone can't be pickled
