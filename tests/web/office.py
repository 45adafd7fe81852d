"""A made-up office: a ledger with a case and an account for each role, on a real server on this machine."""

import html
import re
from dataclasses import dataclass

import httpx

from ms4_es import Ledger
from ms4_es.web.app import application
from ms4_es.web.auth import form_token
from ms4_es.web.site import Site

NAMES = {"read-only": "hearing officer", "clerk": "front desk", "supervisor": "town engineer"}
ROLES = tuple(NAMES)  # each may do all that those before it may
PASSWORD = "made-up password for tests"
_ROUTES = []


class Server:
    """One server for a module's tests, since stopping one is slow. Each test puts a new application behind it."""

    def __init__(self, port):
        self.port, self.address, self.app = port, f"http://127.0.0.1:{port}", None

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)

    def serve(self, path, clock, **options):
        site = Site(str(path), clock=clock, host="127.0.0.1", port=self.port, operator="local operator", **options)
        app = application(site)
        if _ROUTES:  # they know no site, and FastAPI takes half a second to prepare them
            app.router.routes[:] = _ROUTES
        else:
            _ROUTES.extend(app.router.routes)
        self.app = app
        return site


class Client(httpx.Client):
    secret = ""

    def __init__(self, address, **options):
        super().__init__(base_url=address, trust_env=False, verify=False, timeout=60, **options)

    def send_form(self, address, values=(), *, do="record", files=None, **more):
        data = {"_token": form_token(self.secret), "_do": do, **dict(values), **more}
        return self.post(address, data=data, files=files)

    def sign_in(self, name, password=PASSWORD, address="/sign-in"):
        token = hidden(self.get("/sign-in"))["_token"]
        return self.post(address, data={"_token": token, "name": name, "password": password})


@dataclass
class Office:
    site: Site
    address: str
    ledger: Ledger
    sessions: dict
    tokens: dict
    clients: list

    def client(self, **options):
        self.clients.append(Client(self.address, **options))
        return self.clients[-1]

    def signed_in(self, role):
        client = self.client(cookies={self.site.cookie: self.sessions[role]})
        client.secret = self.sessions[role]
        return client

    def job(self, role):
        return self.client(headers={"Authorization": f"Bearer {self.tokens[role]}"})

    def last_entry(self):
        return next(self.ledger.entries(after=self.ledger.head() - 1))


def hidden(response):
    """What a page's form sends back unseen, the files that it holds included."""
    return dict(re.findall(r'<input type="(?:hidden|checkbox)" name="(_\w+|\w+_kept)" value="([^"]*)"', response.text))


def words(response):
    """A page's text, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text.replace("<p", " <p"))).split())
