"""Runs the application on a socket."""

import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn
from fastapi import FastAPI

from ms4_es.domain.wording import quoted
from ms4_es.errors import LedgerError, Unavailable

if TYPE_CHECKING:  # a witness needs none of the office's application
    from ms4_es.web.site import Site


def listen(host: str, port: int) -> socket.socket:
    """The socket listens before its address is printed, so that the link works as soon as it can be read."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        fix = "choose another --port, or check --host"
        raise LedgerError(f"can't listen on {quoted(host)}, port {port} ({cause}); {fix}") from None


def run(site: "Site", listener: socket.socket) -> None:
    from ms4_es.web.app import application

    def verify() -> None:
        with suppress(Unavailable):  # the ledger's page tries again
            site.verify()

    threading.Thread(target=verify, daemon=True).start()
    run_app(application(site), listener)


def run_app(app: FastAPI, listener: socket.socket) -> None:
    """It keeps no access log, since addresses hold the one-time link and the names that staff search for."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=10
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
