"""Who is asking. Every route that shows or records data takes a Reader, Recorder, Clerk or Supervisor."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ms4_es.access.roles import READ_ONLY, Account
from ms4_es.errors import LedgerError
from ms4_es.ledger import Ledger
from ms4_es.web.site import Site

API = "/api/v1"


class NotSignedIn(LedgerError):
    """There is no session or token, or it has ended."""


@dataclass(frozen=True)
class Visit:
    request: Request
    account: Account
    ledger: Ledger

    @property
    def site(self) -> Site:
        return site_of(self.request)

    def asked(self, name: str) -> str | None:
        """A value in the address. A form sends its blank fields too, and those count as left out."""
        return self.request.query_params.get(name, "").strip() or None

    def asked_as_of(self) -> str | None:
        """A form gives the day and the time apart."""
        return " ".join(filter(None, (self.asked("as_of"), self.asked("as_of_time")))) or None


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def secret_of(request: Request) -> str:
    return request.cookies.get(site_of(request).cookie, "")


def form_token(secret: str) -> str:
    """The CSRF token in each form. Another site can't read the cookie, and so can't work this out."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def is_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith(f"{API}/")


def _token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() or "(none)" if is_api(request) and scheme.lower() == "bearer" else ""


def _account(request: Request) -> Account | None:
    """Pages take the cookie. The API takes a token, and the cookie only for reading."""
    site = site_of(request)
    if token := _token(request):
        return site.accounts.holder(token, "token")
    return None if is_api(request) and request.method != "GET" else site.signed_in(secret_of(request))


def _visit(request: Request) -> Visit:
    account = request.state.account = _account(request)
    if account is None:
        raise NotSignedIn("no valid token was sent; send an account's token as a Bearer token")
    site = site_of(request)
    by_link = not _token(request) and site.is_local(secret_of(request))
    return Visit(request, account, site.ledger.on_the_web(None if by_link else account.name))


def _to_write(role: str | None = None) -> Callable[[Request], Visit]:
    """Refuses an account that may not write, before its upload is read."""

    def visit(request: Request) -> Visit:
        found = _visit(request)
        if role or found.account.role == READ_ONLY:
            found.account.require(role or "clerk")
        return found

    return visit


Reader = Annotated[Visit, Depends(_visit)]
Recorder = Annotated[Visit, Depends(_to_write())]
Clerk = Annotated[Visit, Depends(_to_write("clerk"))]
Supervisor = Annotated[Visit, Depends(_to_write("supervisor"))]
