"""Runs the application on a socket."""

import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn
from starlette.types import ASGIApp

from ms4_es.domain.wording import quoted
from ms4_es.errors import LedgerError, Unavailable

if TYPE_CHECKING:  # a witness needs none of the office's application
    from ms4_es.web.site import Site


def listen(host: str, port: int, option: str = "--port") -> socket.socket:
    """The socket listens before its address is printed, so that the link works as soon as it can be read."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        fix = f"choose another {option}, or check --host"
        raise LedgerError(f"can't listen on {quoted(host)}, port {port} ({cause}); {fix}") from None


def run(site: "Site", listener: socket.socket) -> None:
    from ms4_es.web.app import application

    def verify() -> None:
        with suppress(Unavailable):  # the ledger's page tries again
            site.verify()

    threading.Thread(target=verify, daemon=True).start()
    run_app(application(site), listener)


def run_app(app: ASGIApp, listener: socket.socket, *, public: bool = False) -> None:
    """It keeps no access log, since addresses hold private links and the names that staff search for."""
    config = uvicorn.Config(
        app,
        log_level="error" if public else "warning",  # or any stranger could fill the log with malformed requests
        lifespan="off" if public else "auto",
        ws="none",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
