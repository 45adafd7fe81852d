"""Vouches for the database around the log: its pages, indexes, triggers and views."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from ms4_es.advisories import advise
from ms4_es.application.session import LedgerSession
from ms4_es.errors import Damaged
from ms4_es.store.database import Database
from ms4_es.store.flaws import Flaw
from ms4_es.store.recorded_times import clock_behind
from ms4_es.store.soundness import definition_flaws, structure_flaws

_LARGE = 20_000  # entries; a smaller ledger is checked before a second process would have started
_MOST_NAMED = 8


@contextmanager
def whole_file_checked(session: LedgerSession) -> Iterator[None]:
    """Checks the database while the caller checks the log, whose faults are the graver and are raised first."""
    database = session.database
    with _beside(database, apart=session.log.head() > _LARGE and not database.in_transaction) as outcome:
        yield
        flaws = outcome()
    if doubt := clock_behind(session.log, session.clock(), session.log.head()):
        advise("clock", doubt)
    if flaws:
        raise Damaged(
            f"{database.label} is damaged: {described(flaws)}. Its log is whole, so `ms4 repair` rebuilds the rest"
        )


def described(flaws: Sequence[Flaw]) -> str:
    more = [f"and {len(flaws) - _MOST_NAMED} more"] if len(flaws) > _MOST_NAMED else []
    return "; ".join([*map(str, flaws[:_MOST_NAMED]), *more])


def _flaws_of(database: Database) -> list[Flaw]:
    return structure_flaws(database) or definition_flaws(database)


@contextmanager
def _beside(database: Database, *, apart: bool) -> Iterator[Callable[[], list[Flaw]]]:
    """In a process where forking is safe, since a thread would keep the log's own check from forking."""
    if not apart:
        yield lambda: _flaws_of(database)
    elif sys.platform == "linux" and threading.active_count() == 1 and database.dialect == "sqlite":
        with _forked(database) as outcome:
            yield outcome
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(_flaws_of, database).result


@contextmanager
def _forked(database: Database) -> Iterator[Callable[[], list[Flaw]]]:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, pickle.dumps(_flaws_of(database)))
        finally:
            os._exit(0)
    os.close(writing)

    def outcome() -> list[Flaw]:
        """With no answer it is done again here, where its error can be raised."""
        answer = pipe.read()
        return list(pickle.loads(answer)) if answer else _flaws_of(database)

    with os.fdopen(reading, "rb") as pipe:
        try:
            yield outcome
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            with suppress(ChildProcessError):
                os.waitpid(child, 0)
