"""Who is asking. Every route that shows or records data takes one of the visitors at the end."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ms4_es.access.roles import OFFICER, Account, require
from ms4_es.errors import LedgerError
from ms4_es.ledger import Ledger, session_of
from ms4_es.session import LedgerSession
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
    def session(self) -> LedgerSession:
        return session_of(self.ledger)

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
    """Goes in each form. Another site can't read the cookie, and so can't work this out."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def is_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith(f"{API}/")


def _account(request: Request) -> Account | None:
    """Pages take the cookie. The API takes a token, and the cookie only for reading."""
    site, (scheme, _, token) = site_of(request), request.headers.get("authorization", "").partition(" ")
    if is_api(request) and scheme.lower() == "bearer":
        return site.accounts.holder(token.strip(), "token")
    return None if is_api(request) and request.method != "GET" else site.signed_in(secret_of(request))


def _needing(role: str, unless: Callable[[Account], bool] = lambda _: False) -> Callable[[Request], Visit]:
    def visit(request: Request) -> Visit:
        account = request.state.account = _account(request)
        if account is None:
            raise NotSignedIn("no valid token was sent; make one with `ms4 user token`, and send it as a Bearer token")
        if not unless(account):
            require(account, role)
        if role != "read-only" and not is_api(request):
            site_of(request).note_visitor(secret_of(request), account)
        return Visit(request, account, site_of(request).ledger_for(account, on_a_form=not is_api(request)))

    return visit


Reader = Annotated[Visit, Depends(_needing("read-only"))]
Clerk = Annotated[Visit, Depends(_needing("clerk"))]
Supervisor = Annotated[Visit, Depends(_needing("supervisor"))]
Recorder = Annotated[Visit, Depends(_needing("clerk", unless=lambda account: account.role == OFFICER))]
Voider = Annotated[Visit, Depends(_needing("supervisor", unless=lambda account: account.may_record("EntryVoided")))]
