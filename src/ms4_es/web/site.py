"""One running server: its ledger, the names that it answers to, and what it remembers between requests."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from urllib.parse import urlsplit

from ms4_es.access import controls
from ms4_es.access.roles import READ_ONLY, Account, login_of
from ms4_es.errors import Damaged, LedgerError, Problem, Refused
from ms4_es.integrity.verify import Verification, key_for_packets
from ms4_es.ledger import Ledger
from ms4_es.operations.upkeep import Upkeep
from ms4_es.settings import Settings, is_loopback, read_origin
from ms4_es.web.background_audits import Audits

_LONGEST_RUN = timedelta(days=90)  # how long a browser that used the one-time link is recognized, to save its forms


@dataclass(frozen=True)
class Check:
    """The last verification: what it proved, or why it failed."""

    at: datetime
    verification: Verification | None
    fault: str | None


class Site:
    def __init__(
        self,
        location: str,
        *,
        host: str,
        port: int,
        url: str | None = None,
        operator: str | None = None,
        clock: Callable[[], datetime] | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.ledger = Ledger(location, operator=operator, clock=clock).on_the_web(None)
        if self.ledger.is_export:
            raise LedgerError(f"{location} is an export; make a ledger from it, and serve that", code="is_export")
        self.accounts = self.ledger.accounts()
        self.audits = Audits(self.ledger, location)
        self.saved_work = self.ledger.saved_work()
        self.url = _origin(url) if url else f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self.secure = self.url.startswith("https:")
        if self.settings.single_sign_on and not (self.secure or is_loopback(urlsplit(self.url).hostname or "")):
            raise Refused([Problem("", "server.url", "single sign-on needs the site's https:// address; give it")])
        self.cookie = "__Host-ms4" if self.secure else f"ms4-{port}"  # browsers share cookies between ports
        self.check: Check | None = None
        self.upkeep = self.ledger.ask(Upkeep, self.settings, self.url)
        local = url is None and is_loopback(host)
        if not (local or self.accounts.all()):
            raise LedgerError("nobody could sign in, since the ledger has no accounts; add one", code="no_accounts")
        self.saved_work.move_in(location)
        key = secrets.token_urlsafe(32)
        self.link = f"{self.url}/sign-in?key={key}" if local else None
        self._keys = [key] if local else []
        self._local_secret: str | None = None

    def answers_to(self, host: str) -> bool:
        """Whether a Host header is ours. Another site can point its own name here, but never a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return name == urlsplit(self.url).hostname or is_loopback(name) or bool(not self.link and _address(name))

    def use_link(self, key: str) -> str | None:
        """The local operator's session, which lasts while this process does. Only the first to ask gets it."""
        if not any(_same(key, unused) for unused in self._keys):
            return None
        try:
            self._keys.pop()
        except IndexError:
            return None
        self._local_secret = secrets.token_urlsafe(32)
        self.saved_work.note_visitor(self._local_secret, self.ledger.operator, _LONGEST_RUN)
        return self._local_secret

    def is_local(self, secret: str) -> bool:
        return self._local_secret is not None and _same(secret, self._local_secret)

    def under_controls(self) -> bool:
        return self.ledger.ask(controls.in_force)

    def signed_in(self, secret: str) -> Account | None:
        if self.is_local(secret):
            return Account(self.ledger.operator, "read-only" if self.under_controls() else "supervisor")
        return self.accounts.holder(secret, "session") if secret else None

    def last_visitor(self, secret: str) -> str | None:
        """Whose browser this is, for a form that it sends after the sign-in has ended."""
        login = self.saved_work.last_visitor(secret) if secret else None
        names = [account.name for account in self.accounts.all() if account.role != READ_ONLY]
        if self.link:
            names.append(self.ledger.operator)
        return next((name for name in names if login_of(name) == login), None)

    def sign_out(self, secret: str) -> None:
        if self.is_local(secret):
            self._local_secret = None
        else:
            self.accounts.sign_out(secret)

    def signing_key(self) -> Path | None:
        return self.ledger.ask(key_for_packets, self.settings.checkpoints.key_file)

    def verify(self) -> Check:
        try:
            self.check = Check(self.ledger.now(), self.ledger.verify(), None)
        except Damaged as error:
            self.check = Check(self.ledger.now(), None, str(error))
        return self.check


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _origin(url: str) -> str:
    try:
        return read_origin(url)
    except ValueError as error:
        raise Refused([Problem("", "url", str(error))]) from None
