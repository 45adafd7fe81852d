"""Audits of a large ledger. Each runs in a process of its own, so that pages stay quick, and its result is kept.

Run as a module, this is that process: it reads a question on standard input, and writes its progress and its result.
"""

import pickle
import subprocess
import sys
import threading
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from ms4_es.audit.results import Audit
from ms4_es.domain.zone import read_stored
from ms4_es.errors import LedgerError, Unavailable
from ms4_es.session import LedgerSession

AT_ONCE = 3000  # entries; a ledger with no more is audited afresh for each request
FRESH_FOR = timedelta(minutes=15)  # after which a visit starts another run, and meanwhile shows the last
_MOST_KEPT = 8  # questions


class Asked(NamedTuple):
    as_of: str | None
    known_at: str | None
    town: str | None


@dataclass
class Run:
    began: datetime
    percent: int = 0
    audit: Audit | None = None
    error: LedgerError | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Audits:
    def __init__(self, session: LedgerSession, location: str) -> None:
        self._session, self._location = session, location
        self._lock, self._one_at_a_time = threading.Lock(), threading.Lock()
        self._runs: dict[Asked, tuple[Run | None, Run]] = {}  # the last that gave a result, and the latest

    def ask(self, asked: Asked, *, again: bool = False) -> tuple[Run | None, Run]:
        """The last result, and the latest run, which may be the same. A run that failed is given once."""
        with self._lock:
            kept, latest = self._runs.pop(asked, (None, None))
            if latest and latest.error:
                return None, latest
            kept = latest if latest and latest.audit else kept
            if latest is None or (latest is kept and (again or self._session.clock() - latest.began > FRESH_FOR)):
                if sum(not run.ended.is_set() for _, run in self._runs.values()) >= _MOST_KEPT:
                    raise Unavailable("several audits are under way; try again when they have ended")
                latest = Run(self._session.clock())
                threading.Thread(target=self._run, args=(asked, latest), daemon=True).start()
            self._runs[asked] = kept, latest
            for old in [asked for asked, (_, run) in self._runs.items() if run.ended.is_set()][:-_MOST_KEPT]:
                del self._runs[old]
            return kept, latest

    def _run(self, asked: Asked, run: Run) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        try:
            with self._one_at_a_time, subprocess.Popen(command, stdin=pipe, stdout=pipe) as child:
                assert child.stdin and child.stdout
                run.began = self._session.clock()
                pickle.dump((self._location, run.began, *asked), child.stdin)
                child.stdin.close()
                while isinstance(said := pickle.load(child.stdout), int):
                    run.percent = said
            run.audit, run.error = (said, None) if isinstance(said, Audit) else (None, said)
        except (OSError, EOFError, pickle.UnpicklingError):
            run.error = Unavailable("the audit stopped before its end; run `ms4 audit` to see why")
        finally:
            run.ended.set()


def _answer() -> None:
    """If the server has gone, the next write fails, and this ends too."""
    from ms4_es.ledger import Ledger

    def say(what: object) -> None:
        pickle.dump(what, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    location, began, as_of, known_at, town = pickle.load(sys.stdin.buffer)
    offset = began - datetime.now(began.tzinfo)
    try:
        ledger = Ledger(location, read_only=True, clock=lambda: datetime.now(began.tzinfo) + offset)
        found = ledger.audit(
            as_of=as_of, known_at=known_at, town=town, progress=lambda _, done, of: say(done * 99 // of)
        )
        say(replace(found, as_of=read_stored(found.as_of.isoformat())))  # a town's zone can't be pickled
    except LedgerError as error:
        say(error)


if __name__ == "__main__":
    _answer()
