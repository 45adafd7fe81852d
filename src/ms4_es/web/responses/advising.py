"""Brings the ledger's advisories to the web: a page while a write waits, a notice on pages, and a header in the API."""

import asyncio
import hmac
import json
import logging
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from fastapi import Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ms4_es.advisories import Topic, listening
from ms4_es.errors import Problem, Unavailable
from ms4_es.integrity.saved_work import BRIEF_WAIT
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import is_api, secret_of, site_of
from ms4_es.web.responses.links import own_path
from ms4_es.web.responses.rendering import go_to, page

GRACE = 2.0  # seconds more that a request waits, before the page that says so
_SHOWN_FOR = 120  # seconds that an advisory stays on pages
_GIVE_UP_AFTER = 300  # seconds, for an answer that another server has yet to store
_TICKET = re.compile(rb"(?:^|&)_waiting=([\w-]+)$")
_NO_ANSWER = (
    "the result of what you sent is not known here; look whether it was recorded. If not, go back and send the form "
    "again, which records it only once"
)


@dataclass(frozen=True)
class _Ticket:
    """Names one form that waited. Any server can check it, with the sender's cookie and no database."""

    secret: str
    issued: int
    nonce: str

    @classmethod
    def read(cls, text: str, secret: str) -> "_Ticket | None":
        parts = re.fullmatch(r"(\d{1,12})-(\w+)-\w+", text)
        ticket = cls(secret, int(parts[1]), parts[2]) if parts else None
        return ticket if ticket and hmac.compare_digest(ticket.text, text) else None

    @property
    def text(self) -> str:
        return f"{self.issued}-{self.nonce}-{self.key}"

    @property
    def key(self) -> str:
        return self._derived("key").hex()[:32]

    def seal(self, response: Response) -> Attachment:
        """An answer may hold a new sign-in's cookie, so only the sender's browser can have it decrypted."""
        head = json.dumps([response.status_code, response.headers.items()]).encode()
        return Attachment("answer", self._cipher.encrypt(self._derived("iv")[:12], head + b"\n" + response.body, None))

    def unseal(self, sealed: Attachment) -> Response:
        head, _, body = self._cipher.decrypt(self._derived("iv")[:12], sealed.content, None).partition(b"\n")
        status, headers = json.loads(head)
        return _response(status, [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers], body)

    @property
    def _cipher(self) -> AESGCM:
        return AESGCM(self._derived("cipher"))

    def _derived(self, purpose: str) -> bytes:
        return hmac.digest(self.secret.encode(), f"{purpose} {self.issued} {self.nonce}".encode(), "sha256")


class Advising:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._running: dict[_Ticket, asyncio.Future[Response]] = {}  # until the answer is in the database
        self._storing: set[asyncio.Future[None]] = set()  # the event loop holds its tasks only weakly
        self._latest: dict[Topic, tuple[float, str]] = {}

    def recent(self) -> list[str]:
        return [message for at, message in [*self._latest.values()] if time.monotonic() - at < _SHOWN_FOR]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        found = _TICKET.search(scope["query_string"])
        request = Request({**scope, "query_string": _TICKET.sub(b"", scope["query_string"]), "advisories": self.recent})
        ticket = _Ticket.read(found[1].decode(), secret_of(request)) if found and request.method == "GET" else None
        if ticket:
            await (await self._answer_to(request, ticket))(scope, receive, send)
        elif request.method == "POST" and not is_api(request):
            await (await self._post_form(request, receive))(scope, receive, send)
        else:
            await self._run(request, receive, send, asyncio.Event())

    async def _post_form(self, request: Request, receive: Receive) -> Response:
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        async def run() -> Response:
            await self._run(request, receive, collect, waiting)
            start, *parts = messages
            return _response(start["status"], start["headers"], b"".join(part.get("body", b"") for part in parts))

        waiting = asyncio.Event()
        task = asyncio.ensure_future(run())
        task.add_done_callback(lambda _: waiting.set())
        await waiting.wait()
        if await _ends_soon(task):
            return task.result()
        ticket, query = _Ticket(secret_of(request), int(time.time()), secrets.token_hex(16)), request.url.query
        self._running[ticket] = task
        self._storing.add(storing := asyncio.ensure_future(self._store_answer(request, ticket)))
        storing.add_done_callback(self._storing.discard)
        # The answer is shown at the form's own address, so that a form sent back with a fault can be sent again.
        return go_to(f"{own_path(request)}?{query and query + '&'}_waiting={ticket.text}")

    async def _store_answer(self, request: Request, ticket: _Ticket) -> None:
        """The browser may ask another server for it."""
        try:
            sealed, save = ticket.seal(await self._running[ticket]), site_of(request).saved_work.save
            while time.time() < ticket.issued + _GIVE_UP_AFTER:
                with suppress(Unavailable):
                    return await run_in_threadpool(save, "", "answer", {ticket.key: sealed}, BRIEF_WAIT)
                await asyncio.sleep(1)
        finally:
            del self._running[ticket]

    async def _answer_to(self, request: Request, ticket: _Ticket) -> Response:
        if task := self._running.get(ticket):
            return task.result() if await _ends_soon(task) else _waiting_page(request)
        if sealed := await run_in_threadpool(site_of(request).saved_work.fetch, "", "answer", ticket.key):
            return ticket.unseal(sealed)
        if time.time() < ticket.issued + _GIVE_UP_AFTER:
            return _waiting_page(request)
        return page(request, "failure", 503, title="Check your work", problems=[Problem("", "", _NO_ANSWER)])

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


async def _ends_soon(task: "asyncio.Future[Response]") -> bool:
    await asyncio.wait([task], timeout=GRACE)
    return task.done()


def _response(status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> Response:
    response = Response(body, status)
    response.raw_headers = [*headers]
    return response


def _waiting_page(request: Request) -> Response:
    response = page(request, "waiting", 202)
    response.headers["Refresh"] = "1"
    return response
