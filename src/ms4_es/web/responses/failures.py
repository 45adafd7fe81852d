"""Each error as a page, or as JSON for the API, with its status."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ms4_es.access.accounts import LockedOut, WrongPassword
from ms4_es.documents.exports.text import json_text
from ms4_es.domain.answer import as_json
from ms4_es.errors import Damaged, Forbidden, LedgerError, NotFound, Problem, Refused, Unavailable
from ms4_es.recording.outcome import Unlawful
from ms4_es.web.auth import NotSignedIn, is_api
from ms4_es.web.bodies import FormNotAccepted
from ms4_es.web.middleware import HEADERS
from ms4_es.web.responses import saved_forms
from ms4_es.web.responses.links import changed, link
from ms4_es.web.responses.rendering import go_to, page

_STATUSES: dict[type[Exception], int] = {
    ClientDisconnect: 400,
    NotSignedIn: 401,
    WrongPassword: 401,
    Forbidden: 403,
    NotFound: 404,
    Unlawful: 409,
    LockedOut: 429,
    Damaged: 500,
    Unavailable: 503,
    LedgerError: 422,
}
_TITLES = {403: "Not allowed", 404: "Not found", 413: "Too large", 500: "Something is wrong", 503: "Try again"}
_HTTP_MESSAGES = {
    404: "there is nothing at this address; check it",
    405: "this address does not take that method; check how it is used",
}
_BUG = "the server had an error; check whether your work was recorded, and tell whoever looks after the server"


def status_of(error: Exception | None) -> int:
    if error is None:
        return 200
    if isinstance(error, HTTPException):
        return error.status_code
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def problems_of(error: Exception | None) -> tuple[Problem, ...]:
    if error is None:
        return ()
    if isinstance(error, Refused):
        return error.problems
    if isinstance(error, HTTPException):
        return (Problem("", "", _HTTP_MESSAGES.get(error.status_code, error.detail)),)
    return (Problem("", "", str(error) if isinstance(error, LedgerError) else _BUG),)


def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError) and not is_api(request):
        error = Refused([Problem("", "", "this address has a mistake in it, such as a letter in a number; check it")])
    elif isinstance(error, RequestValidationError):
        error = Refused(Problem("", str(fault["loc"][-1]), fault["msg"]) for fault in error.errors())
    status, problems = status_of(error), problems_of(error)
    if is_api(request):
        body = {
            "error": "\n".join(map(str, problems)),
            "code": error.code if isinstance(error, LedgerError) else "bad_request" if status < 500 else "bug",
            "problems": as_json(problems if isinstance(error, Refused) else ()),
            "findings": as_json(error.findings if isinstance(error, Unlawful) else ()),
        }
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        response = Response(json_text(body) + "\n", status, challenge, "application/json")
    elif isinstance(error, NotSignedIn):
        back = changed(request)
        response = go_to(link("/sign-in", next=None if back == "/" else back))
    else:
        response = page(request, "failure", status, title=_TITLES.get(status, "That can't be done"), problems=problems)
    response.headers.update(HEADERS)  # the answer to an unexpected error passes through no middleware
    return response


async def _signing_in_first(request: Request, error: Exception) -> Response:
    saved = None if is_api(request) else await saved_forms.save_until_sign_in(request)
    return saved or await run_in_threadpool(_answer, request, error)


def handle_failures(app: FastAPI) -> None:
    app.add_exception_handler(FormNotAccepted, saved_forms.save_and_explain)
    app.add_exception_handler(NotSignedIn, _signing_in_first)
    for kind in (LedgerError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)
