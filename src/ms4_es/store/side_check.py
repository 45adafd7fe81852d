"""Looks for a large database's flaws on another processor, while the caller checks the log."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from ms4_es.errors import LedgerError
from ms4_es.files import DATABASE_MARK, first_bytes
from ms4_es.store.database import Database, is_url
from ms4_es.store.flaws import Flaw
from ms4_es.store.soundness import definition_flaws, structure_flaws
from ms4_es.store.sqlite import SQLite

Outcome = Callable[[], list[Flaw]]
LARGE = 10 * 2**20  # bytes; a smaller file is checked before a second process would have started
_begun: ContextVar[tuple[Path, Outcome] | None] = ContextVar("begun", default=None)


@contextmanager
def flaws_sought(database: Database) -> Iterator[Outcome]:
    """Yields a function that waits for them. It forks if it can, since a thread would keep its caller from forking."""
    if database.in_transaction or not isinstance(database, SQLite) or database.path.stat().st_size < LARGE:
        yield partial(_flaws_of, database)
    elif (begun := _begun.get()) and begun[0] == database.path:
        yield begun[1]
    elif sys.platform == "linux" and threading.active_count() == 1:
        with _forked(database) as outcome:
            yield outcome
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(_flaws_of, database).result


@contextmanager
def head_start(location: str) -> Iterator[None]:
    """Begins now, for a command that has yet to load the rest of its code. It leaves any error for that to meet."""
    with ExitStack() as stack:
        with suppress(LedgerError, OSError):
            if not is_url(location) and first_bytes(Path(location)) == DATABASE_MARK:
                database = SQLite(Path(location), read_only=True)
                stack.callback(_begun.reset, _begun.set((database.path, stack.enter_context(flaws_sought(database)))))
        yield


def _flaws_of(database: Database) -> list[Flaw]:
    return structure_flaws(database) or definition_flaws(database)


@contextmanager
def _forked(database: Database) -> Iterator[Outcome]:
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
