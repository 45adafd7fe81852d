"""Runs the public pages in a process of their own, at the lowest priority, so that a flood can't slow staff down."""

import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ms4_es.errors import LedgerError

_RESTART_SECONDS, _CLEARING_SECONDS = 5, 3600


@contextmanager
def serving_the_public(location: str, listener: socket.socket, report: Callable[[str], None]) -> Iterator[None]:
    """The process is started again if it fails. It ends with this one, even if this one is killed."""
    leaving = threading.Event()

    def keep_running() -> None:
        while not leaving.is_set():
            process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(location, listener), daemon=True
            )
            process.start()
            process.join()
            if not leaving.wait(_RESTART_SECONDS):
                report(f"The public pages stopped, with exit code {process.exitcode}. They are being started again.")

    threading.Thread(target=keep_running, daemon=True).start()
    try:
        yield
    finally:
        leaving.set()


def _serve(location: str, listener: socket.socket) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from ms4_es.integrity.submissions import clear_decided
    from ms4_es.ledger import Ledger
    from ms4_es.web.public.app import PublicApp
    from ms4_es.web.server import run_app

    ledger = Ledger(location, operator="public pages")
    app = PublicApp(ledger)

    def keep_clearing() -> None:
        while True:
            with suppress(LedgerError):
                ledger.ask(clear_decided)
            time.sleep(_CLEARING_SECONDS)

    threading.Thread(target=keep_clearing, daemon=True).start()
    if sys.platform != "win32":
        os.nice(19)
    run_app(app, listener, public=True)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
