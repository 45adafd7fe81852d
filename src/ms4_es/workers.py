"""Spreads work on a large ledger over the machine's processors."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
CASES_AT_ONCE = 250  # in one job, which has a connection of its own
HANDFUL = 25  # cases whose working fits in a processor's cache
_WORTH_SPREADING = 10  # jobs; fewer are done before processes would have started
_MOST_WORKERS = 4
_jobs: Sequence[Callable[[], Any]] = ()
Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and how much there is


def no_progress(step: str, done: int, total: int) -> None:
    """For a caller that shows none."""


def chunks(cases: Sequence[T], size: int | None = None) -> list[Sequence[T]]:
    size = size or CASES_AT_ONCE
    return [cases[start : start + size] for start in range(0, len(cases), size)]


@contextmanager
def sparing_the_collector() -> Iterator[None]:
    """Bulk work makes millions of objects and few cycles, so frequent collections would only cost time."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], 500_000), *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


def run_all(jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    """Each job's result, in order. Call it outside any transaction: each job opens its own.

    Processes are forked, so that they start with the code and the towns loaded. That is safe only on Linux, and only
    with no other thread running. Elsewhere the jobs run here, as their results are asked for.
    """
    global _jobs
    processors = min(_MOST_WORKERS, len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
    with sparing_the_collector():
        if processors < 2 or len(jobs) < _WORTH_SPREADING or threading.active_count() > 1:
            yield from (job() for job in jobs)
            return
        import ctypes
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        _jobs = jobs
        if release_free_memory := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
            release_free_memory(0)
        gc.freeze()  # or each worker's collections would copy the pages that it shares with this process
        pool = ProcessPoolExecutor(processors, multiprocessing.get_context("fork"), end_with_parent, (os.getpid(),))
        try:
            yield from pool.map(_run, range(len(jobs)))
        finally:
            pool.shutdown(cancel_futures=True)
            gc.unfreeze()
            _jobs = ()


def _run(index: int) -> Any:
    return _jobs[index]()


def end_with_parent(parent: int) -> None:
    """A worker would otherwise wait for ever if its parent were killed."""

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
