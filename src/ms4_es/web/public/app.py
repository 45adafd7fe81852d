"""The public application: its limits, its routes and its pages.

A party's pages all have one path, and link to each other by query alone. So no page, redirect or error holds the link.
"""

import asyncio
import logging
import secrets
import traceback
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Receive, Scope, Send

from ms4_es.documents.exports.text import harmless
from ms4_es.documents.notices.consequences import PERIODS
from ms4_es.documents.notices.draft import describe_end, to_the_minute
from ms4_es.documents.rendering.content import stopped
from ms4_es.domain.links import LINK_PATH
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import counted, plain, spoken
from ms4_es.errors import NotFound, Problem, Refused, Unavailable
from ms4_es.law.statement.party_names import without_party
from ms4_es.ledger import Ledger
from ms4_es.privacy.links import NO_PAGE, holder_of, link_key, was_issued
from ms4_es.public import party_page, sending
from ms4_es.public.sending import MIB, Filled, NoRoom
from ms4_es.web.middleware import HEADERS
from ms4_es.web.public import limits
from ms4_es.web.responses.rendering import download, go_to

FORM_BYTES, FORM_SECONDS = 25 * MIB, 300
_FOLDER = Path(__file__).parent.parent / "templates" / "public"
_STYLE = (_FOLDER / "style.css").read_text(encoding="utf-8")  # never a ledger
_HEADERS = HEADERS | {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
        "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
}
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: harmless(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(dollars=dollars, counted=counted, plain=plain, stopped=stopped, end=describe_end)
_TEMPLATES.filters.update(spoken=lambda when: spoken(to_the_minute(when)), without_party=without_party)
_TEMPLATES.globals.update(style=Markup(_STYLE), sending=sending, periods=PERIODS, form_megabytes=FORM_BYTES // MIB)
_NOT_SENT = "If you were sending something, the town did not get it."
_FAILURES = {
    400: ("That did not arrive whole", f"Go back, and send it again with at most {sending.MOST_PHOTOS} photos."),
    404: ("Page not found", "Check the address. If it is from a notice, it may have been replaced: ask the town."),
    405: ("That can't be done here", "Go back, and use the page's own buttons."),
    408: ("That took too long to arrive", "The town did not get it. Go back, and send it with fewer photos."),
    411: ("That did not arrive whole", "The town did not get it. Go back, and use the page's own form."),
    413: ("That is too large", f"The town did not get it. Go back, and send under {FORM_BYTES // MIB} MB of photos."),
    429: ("Too many requests", f"{_NOT_SENT} Try again later, or call or write to the town."),
    500: (
        "Something went wrong",
        "Try again later, or call or write to the town. Only a receipt shows that it arrived.",
    ),
    503: ("The town's system is busy", f"{_NOT_SENT} Try again in a minute."),
    507: ("No more reports can be taken now", "The town did not get it. Please call or write to the town instead."),
}
_ASK_FOR_A_COPY = "Ask the town for a copy. Your link still works: go back to see the rest of your case."
_BUSY = "The town's system is busy. Send this again in a minute."


def _page(template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(context), status)


class PublicApp:
    def __init__(self, ledger: Ledger) -> None:
        self._ask, self._key = ledger.ask, ledger.ask(link_key)
        self.strangers, self.parties = limits.for_strangers(), limits.for_parties()
        self._failures = {
            status: _page("failure", title=title, advice=advice).body for status, (title, advice) in _FAILURES.items()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            response = await self._answer(Request(scope, receive))
        except Exception as error:
            response = self._failure(_status_of(error))
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    def _failure(self, status: int, headers: dict[str, str] | None = None) -> Response:
        return HTMLResponse(self._failures[status], status, headers)

    async def _answer(self, request: Request) -> Response:
        path, is_form = request.scope["path"].rstrip("/").lower(), request.method == "POST"
        token = path.removeprefix(LINK_PATH)
        is_party = was_issued(self._key, token)
        allowance = self.parties if is_party else self.strangers
        sender = token if is_party else limits.network_of(request.client.host if request.client else "")
        takes_form = is_party or path == "/report"
        if seconds := allowance.wait(sender, is_form=is_form and takes_form):
            return self._failure(429, {"Retry-After": str(seconds)})
        if not (takes_form or path == ""):
            return self._failure(404)
        if request.method not in ("GET", "HEAD") and not (is_form and takes_form):
            return self._failure(405, {"Allow": "GET, HEAD, POST" if takes_form else "GET, HEAD"})
        route = partial(self._party, token) if is_party else partial(self._resident, path)
        if not is_form:
            return await run_in_threadpool(route, request.query_params, None)
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            return self._failure(411)
        if int(length[:20]) > FORM_BYTES:
            return self._failure(413)
        allowance.uploading.append(sender)
        try:  # a link that has ended, or a full table, is refused before the form is read
            check = partial(self._ask, holder_of, token) if is_party else partial(self._ask, sending.check_room)
            await run_in_threadpool(check)
            filled = await asyncio.wait_for(_read(request), FORM_SECONDS)
            return await run_in_threadpool(route, request.query_params, filled)
        finally:
            allowance.uploading.remove(sender)

    def _resident(self, path: str, query: QueryParams, filled: Filled | None) -> Response:
        offices = self._ask(party_page.offices)
        if not path:
            return _page("home", offices=offices)
        if "receipt" in query and not filled:
            receipt = self._ask(sending.receipt_for, query["receipt"])
            return _page("receipt", receipt=receipt, town=offices[receipt.submission.town][0])
        return _form("report", filled, lambda form: self._ask(sending.report_discharge, form), offices=offices)

    def _party(self, token: str, query: QueryParams, filled: Filled | None) -> Response:
        holder = self._ask(holder_of, token)
        page = self._ask(party_page.party_page, holder)
        if (kind := cast(Any, query.get("send"))) in ("compliance", "plan", "hearing"):
            if kind not in page.may_send and not filled:
                return go_to("?")
            return _form(
                "send", filled, lambda form: self._ask(sending.send_as_party, holder, kind, form), page=page, kind=kind
            )
        if filled:
            raise NotFound(NO_PAGE)
        if "receipt" in query:
            receipt = self._ask(sending.receipt_for, query["receipt"], holder)
            return _page("receipt", receipt=receipt, town=page.statement.town_name)
        if "paper" in query:
            try:
                return download(*self._ask(party_page.served_pdf, page, query["paper"]), "application/pdf")
            except party_page.NotOnline:
                return _page("failure", 404, title="This paper is not available online", advice=_ASK_FOR_A_COPY)
        if "letter" in query:
            return download(*party_page.hearing_letter(page), "application/pdf")
        chosen, problems = None, tuple[Problem, ...]()
        try:
            chosen = self._ask(party_page.statement_on, page, query["on"]) if query.get("on") else None
        except Refused as error:
            problems = error.problems
        papers = [*self._ask(party_page.served_papers, page)]
        return _page("party", 422 if problems else 200, page=page, chosen=chosen, problems=problems, papers=papers)


def _form(template: str, filled: Filled | None, send: Callable[[Filled], str], **context: Any) -> Response:
    """Shows a form, or takes it in. One that can't be taken comes back with what was typed."""
    status, problems = 200, tuple[Problem, ...]()
    try:
        if filled:
            return go_to(f"?receipt={send(filled)}")
    except Refused as error:
        status, problems = 422, error.problems
    except NoRoom as error:
        status, problems = 507, (Problem("", "", str(error)),)
    except Unavailable:
        status, problems = 503, (Problem("", "", _BUSY),)
    filled = replace(filled or Filled(), form=secrets.token_hex(16))
    return _page(template, status, filled=filled, problems=problems, **context)


async def _read(request: Request) -> Filled:
    """The files' own names are never read, since they may name the sender."""
    if not request.headers.get("content-type", "").startswith("multipart/") and (
        int(request.headers["content-length"]) > 2**16
    ):
        raise HTTPException(413)
    try:
        async with request.form(max_files=4 * sending.MOST_PHOTOS, max_fields=100, max_part_size=2**16) as form:
            typed = {name: value for name, value in form.items() if isinstance(value, str)}
            photos = [await file.read() for file in form.getlist("photos") if not isinstance(file, str) and file.size]
            violations = [value for value in form.getlist("violations") if isinstance(value, str)]
    except (ValueError, LookupError):
        raise HTTPException(400) from None
    words, town, place, name, contact, form_id = (
        typed.get(field, "") for field in ("words", "town", "place", "name", "contact", "form")
    )
    return Filled(words, photos, violations, town, place, name, contact, form_id)


def _status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return 413 if error.status_code == 413 else 400
    known = {NotFound: 404, ClientDisconnect: 400, TimeoutError: 408, Unavailable: 503, NoRoom: 507}
    if status := next((status for kind, status in known.items() if isinstance(error, kind)), None):
        return status
    # The message is left out, since it may quote a link or a resident's name.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("A public page failed with %s:\n%s", type(error).__name__, frames)
    return 500
