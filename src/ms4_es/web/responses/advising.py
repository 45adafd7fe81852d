"""Brings the ledger's advisories to the web: a page while a write waits, a notice on pages, and a header in the API."""

import asyncio
import logging
import re
import secrets
import time
from dataclasses import dataclass, field

from fastapi import Request
from fastapi.responses import Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ms4_es.advisories import Topic, listening
from ms4_es.web.auth import is_api, secret_of
from ms4_es.web.responses.links import own_path
from ms4_es.web.responses.rendering import go_to, page

GRACE = 2.0  # seconds more that a request is held, before the page that says it is waiting
_SHOWN_FOR, _KEPT_FOR = 120, 900  # seconds: an advisory on pages, and the answer to a form that waited
_TICKET = re.compile(rb"(?:^|&)_waiting=([\w-]+)$")


@dataclass
class _Pending:
    """A form's request, which goes on after its sender was told to wait."""

    secret: str
    task: "asyncio.Future[None]"
    answer: list[Message]
    began: float = field(default_factory=time.monotonic)

    async def ends_soon(self) -> bool:
        await asyncio.wait([self.task], timeout=GRACE)
        return self.task.done()

    async def reply(self, send: Send) -> None:
        self.task.result()
        for message in self.answer:
            await send(dict(message))


class Advising:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._pending: dict[str, _Pending] = {}
        self._latest: dict[Topic, tuple[float, str]] = {}

    def recent(self) -> list[str]:
        return [message for at, message in [*self._latest.values()] if time.monotonic() - at < _SHOWN_FOR]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        ticket = _TICKET.search(scope["query_string"])
        request = Request({**scope, "query_string": _TICKET.sub(b"", scope["query_string"]), "advisories": self.recent})
        pending = self._pending.get(ticket[1].decode()) if ticket and request.method == "GET" else None
        if pending and secrets.compare_digest(pending.secret.encode(), secret_of(request).encode()):
            if await pending.ends_soon():
                await pending.reply(send)
            else:
                await _waiting_page(request)(scope, receive, send)
        elif request.method == "POST" and not is_api(request):
            await self._post_form(request, receive, send)
        else:
            await self._run(request, receive, send, asyncio.Event())

    async def _post_form(self, request: Request, receive: Receive, send: Send) -> None:
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        waiting = asyncio.Event()
        task = asyncio.ensure_future(self._run(request, receive, keep, waiting))
        task.add_done_callback(lambda _: waiting.set())
        await waiting.wait()
        pending = _Pending(secret_of(request), task, answer)
        if await pending.ends_soon():
            await pending.reply(send)
            return
        # The answer is shown at the form's own address, so that a form sent back with a fault can be sent again.
        ticket, query = secrets.token_urlsafe(24), request.url.query
        self._pending = {name: each for name, each in self._pending.items() if pending.began - each.began < _KEPT_FOR}
        self._pending[ticket] = pending
        await go_to(f"{own_path(request)}?{query and query + '&'}_waiting={ticket}")(request.scope, receive, send)

    async def _run(self, request: Request, receive: Receive, send: Send, waiting: asyncio.Event) -> None:
        loop, heard = asyncio.get_running_loop(), []

        def hear(topic: Topic, message: str) -> None:
            logging.getLogger("ms4_es").warning("%s", message)
            heard.append(message)
            if topic == "waiting":
                loop.call_soon_threadsafe(waiting.set)
            else:
                self._latest[topic] = time.monotonic(), message

        async def send_with_header(message: Message) -> None:
            if message["type"] == "http.response.start" and heard and is_api(request):
                MutableHeaders(scope=message)["MS4-Advisory"] = re.sub(r"[^ -~]", "?", " ".join(heard))
            await send(message)

        with listening(hear):
            await self._app(request.scope, receive, send_with_header)


def _waiting_page(request: Request) -> Response:
    response = page(request, "waiting", 202)
    response.headers["Refresh"] = "1"
    return response
