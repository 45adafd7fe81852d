"""Signing in and out, and changing one's own password."""

import re
import secrets
from urllib.parse import quote, unquote

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool

from ms4_es.access.accounts import SHORTEST_PASSWORD, LockedOut, WrongPassword
from ms4_es.errors import Forbidden, Problem, Refused, Unavailable
from ms4_es.operations import single_sign_on
from ms4_es.web.auth import Reader, Visit, form_token, secret_of, site_of
from ms4_es.web.bodies import SmallForm
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import link
from ms4_es.web.responses.menus import first_page
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
_PROVIDER, _CALLBACK = "/sign-in/provider", "/sign-in/callback"
_SECONDS_AT_PROVIDER = 15 * 60
_LONGEST_NEXT = 1000  # characters, so that it fits in a cookie when it is quoted
_USED = "that link has been used, or is from an earlier run; start the server again for a new one"


@router.get("/sign-in")
def sign_in_page(request: Request, key: str = "") -> Response:
    site = site_of(request)
    if secret := site.use_link(key):
        return _with_cookie(request, go_to(_first_page(request, site.ledger.operator, _next(request))), secret)
    if site.signed_in(secret_of(request)):
        return go_to(_next(request))
    return _sign_in_form(request, WrongPassword(_USED) if key else None)


@router.post("/sign-in")
def sign_in(request: Request, posted: SmallForm) -> Response:
    try:
        secret = site_of(request).accounts.sign_in(posted.text("name"), posted.text("password"), _address(request))
    except (WrongPassword, LockedOut, Refused) as error:
        return _sign_in_form(request, error, posted.text("name"))
    return _signed_in(request, secret, _next(request))


@router.get(_PROVIDER)
async def go_to_provider(request: Request) -> Response:
    """A link leads here, since the content security policy lets no form end at another site."""
    site, secret, wanted = site_of(request), secrets.token_urlsafe(32), _next(request)
    if not (settings := site.settings.single_sign_on):
        return go_to("/sign-in")
    try:
        response = go_to(await single_sign_on.sign_in_address(settings, site.url + _CALLBACK, secret))
    except Unavailable as error:
        return await run_in_threadpool(_sign_in_form, request, error)
    attempt = f"{secret}.{quote(wanted if len(wanted) <= _LONGEST_NEXT else '/', safe='')}"
    return _with_attempt(request, response, attempt)


@router.get(_CALLBACK)
async def return_from_provider(request: Request) -> Response:
    site = site_of(request)
    if not (settings := site.settings.single_sign_on):
        return go_to("/sign-in")
    secret, _, quoted_next = request.cookies.get(f"{site.cookie}-attempt", "").partition(".")
    wanted = _own_page(unquote(quoted_next))
    try:
        identity = await single_sign_on.identify(settings, site.url + _CALLBACK, secret, request.query_params)
        session = await run_in_threadpool(site.accounts.sign_in_by_provider, *identity)
    except (Forbidden, Unavailable) as error:
        return await run_in_threadpool(_sign_in_form, request, error, wanted=wanted)
    return _with_attempt(request, await run_in_threadpool(_signed_in, request, session, wanted), "")


def _with_attempt(request: Request, response: Response, attempt: str) -> Response:
    """This cookie ties a visit to the provider to this browser. An empty `attempt` deletes it."""
    site, age = site_of(request), _SECONDS_AT_PROVIDER if attempt else 0
    response.set_cookie(f"{site.cookie}-attempt", attempt, age, httponly=True, samesite="lax", secure=site.secure)
    return response


def _signed_in(request: Request, secret: str, wanted: str) -> Response:
    account = site_of(request).signed_in(secret)
    address = _first_page(request, account.name if account else "", wanted)
    return _with_cookie(request, go_to(first_page(account) if account and address == "/" else address), secret)


def _first_page(request: Request, name: str, wanted: str) -> str:
    saved = site_of(request).saved_work.newest(name, "form")
    return f"/saved-forms/{saved}" if saved and wanted == "/" else wanted


@router.post("/sign-out")
def sign_out(visit: Reader, _: SmallForm) -> Response:
    visit.site.sign_out(secret_of(visit.request))
    return _signed_out(visit, "/sign-in")


def _signed_out(visit: Visit, address: str) -> Response:
    """The browser is still known as theirs, since a form may be open in another tab."""
    secret = secrets.token_urlsafe(32)
    visit.site.saved_work.note_visitor(secret, visit.account.name)
    return _with_cookie(visit.request, go_to(address), secret)


@router.get("/password")
def password_page(visit: Reader) -> Response:
    _require_password(visit)
    return _password_form(visit)


@router.post("/password")
def change_password(visit: Reader, posted: SmallForm) -> Response:
    _require_password(visit)
    accounts, name, address = visit.ledger.accounts(), visit.account.name, _address(visit.request)
    if visit.site.is_local(secret_of(visit.request)):
        raise Forbidden("the one-time link has no password to change; sign in to an account first")
    try:
        if posted.text("password") != posted.text("again"):
            raise Refused([Problem("", "", "the two new passwords differ; type them again")])
        accounts.sign_out(accounts.sign_in(name, posted.text("current"), address))
        accounts.set_password(name, posted.text("password"))
    except WrongPassword:
        return _password_form(visit, Refused([Problem("", "", "the current password is wrong; type it again")]))
    except (LockedOut, Refused) as error:
        return _password_form(visit, error)
    return _signed_out(visit, "/sign-in?changed=yes")


def _require_password(visit: Visit) -> None:
    if not visit.account.has_password:
        raise Forbidden("your account has no password here, since it uses single sign-on; change it at the provider")


def _password_form(visit: Visit, error: Exception | None = None) -> Response:
    return page(
        visit.request, "accounts/password", status_of(error), problems=problems_of(error), shortest=SHORTEST_PASSWORD
    )


def _sign_in_form(request: Request, error: Exception | None, name: str = "", wanted: str = "") -> Response:
    """Its cookie signs nobody in. It only ties the form to this browser."""
    secret, has_accounts = secret_of(request) or secrets.token_urlsafe(32), bool(site_of(request).accounts.all())
    site, wanted = site_of(request), wanted or _next(request)
    context = {
        "token": form_token(secret),
        "name": name,
        "has_accounts": has_accounts,
        "next": wanted,
        "provider": site.settings.single_sign_on and site.settings.single_sign_on.name,
        # The provider returns to the site's own address, so the attempt's cookie has to be set there.
        "provider_link": link(site.url + _PROVIDER, next=None if wanted == "/" else wanted),
    }
    response = page(request, "accounts/sign_in", status_of(error), problems=problems_of(error), **context)
    return response if secret_of(request) else _with_cookie(request, response, secret)


def _with_cookie(request: Request, response: Response, secret: str) -> Response:
    site = site_of(request)
    response.set_cookie(site.cookie, secret, httponly=True, samesite="lax", secure=site.secure)
    return response


def _next(request: Request) -> str:
    return _own_page(request.query_params.get("next", ""))


def _own_page(asked: str) -> str:
    """Where to go after signing in, which is always a page of this site."""
    return asked if re.fullmatch(r"/(?!sign-)[a-z][!-~]*", asked) else "/"


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
