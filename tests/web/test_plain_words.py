"""No page of the demo, and no error on one, speaks in the words of the command line or of the code."""

import re
from collections import deque
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from ms4_es import Ledger
from ms4_es.access.roles import ROLES, SUPERVISOR
from ms4_es.demo.building import build
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.web.public.app import PublicApp
from tests.public.visitors import RESIDENT, photo, send, visitor
from tests.support import NOW, Clock
from tests.web.office import PASSWORD, Client

JARGON = re.compile(
    "|".join(
        [
            r"`|\bms4 [a-z]|(?<![\w-])--[a-z]",
            rf"\b(?:{'|'.join(EVENT_TYPES)})\b",
            r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b(?!\.[a-z]{3})",  # but not a file's name
            r"\b(?:None|True|False)\b(?! [a-z])|[{(\[]'|\{\"|\(\)|\[\]|\{\}|\(\d+,\)|Decimal\(|datetime\.|<class ",
            r"(?i:\b(?:packs?|mend(?:s|ed|ing)?|orphan(?:s|ed)?|moot)\b)",
        ]
    )
)
DOWNLOADS = re.compile(r"^/(packets|decisions|papers|static|api|exhibits/|import/template)|format=|/file$|workpapers")
SAME_FOR_ALL = ("/reports/", "/record/", "/notices/", "/rules/", "/audit/", "/whatif/")  # whatever the role
SIGNING = ("/sign-out", "/password")
MISTAKES = (
    *("/nowhere", "/cases/none", "/cases?status=odd", "/?town=atlantis", "/today/none", "/entries/x", "/entries/99999"),
    *("/entries/1/correct", "/entries/1/purge", "/entries/1/file", "/approvals/1", "/saved-forms/none", "/rules/none"),
    *("/record/Fine", "/record/FinePayd", "/record/BooksClosed", "/record/FinePaid", "/record/EntryVoided", "/attach"),
    *("/submissions/none", "/links/none"),
)
BAD_FILE = (
    "type,case,at,amount,method\nFinePayd,Z-9,2026-04-01,5,\nFinePaid,Z-9,soon,,\nNoticeServed,Z-9,2026-04-01,,pigeon\n"
    "NoticeServed,Z-9,2026-04-01,5,\nBooksClosed,,2026-04-01,,\n,Z-9,2026-04-01,,\n"
)


class Page(HTMLParser):
    """What a person reads on a page, with its links and its forms."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.links, self.forms, self._select, self._tag = [], [], [], None, ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given, self._tag = dict(attributes), tag
        self.texts += [given[name] for name in ("aria-label", "placeholder", "title") if given.get(name)]
        if tag == "a" and given.get("href", "").startswith("/"):
            self.links.append(given["href"].partition("#")[0])
        elif tag == "form":
            self.forms.append(given | {"controls": [], "buttons": []})
        elif tag == "button" and given.get("name") == "_do":
            self.forms[-1]["buttons"].append(given["value"])
        elif tag in ("input", "select", "textarea") and "name" in given:
            self.forms[-1]["controls"].append(given)
            self._select = given if tag == "select" else None
        elif tag == "option" and self._select and given.get("value"):
            self._select["option"] = given["value"]

    def handle_data(self, text):
        if self._tag != "style":
            self.texts.append(" ".join(text.split()))


def filled_in(form, manner):
    """Blank; with nonsense, and required boxes empty; or with values that look right and may not fit the case."""
    values = []
    for control in form["controls"]:
        name, kind = control["name"], control.get("type")
        if kind == "hidden":
            values.append((name, control.get("value", "")))
        elif kind != "file" and manner == "nonsense" and (kind == "date" or "required" not in control):
            values.append((name, "not right"))
        elif kind != "file" and manner == "unfitting" and ("required" in control or "option" in control):
            values.append((name, control.get("option") or ("2026-11-30" if kind == "date" else "7")))
    return values


class Crawl:
    def __init__(self, ledger):
        self.types = {str(entry["entry"]): entry["type"] for entry in ledger.entries()}
        self.faults, self.seen, self.tried, self.read = {}, set(), set(), 0

    def kind_of(self, address, role):
        """Pages of one kind are read once. A supervisor reads every case, and an entry of every type."""
        parts = urlsplit(address)
        _, first, *rest = parts.path.split("/")
        if first == "entries":
            rest[0] = self.types.get(rest[0]) if role == SUPERVISOR else ""
        elif first in ("whatif", "filings", "findings", "links") or (
            first in ("cases", "hearings") and role != SUPERVISOR
        ):
            rest = rest[:1] and [""]
        asked = dict(parse_qsl(parts.query))
        return "" if parts.path.startswith(SAME_FOR_ALL) else role, first, *rest, "case" in asked, asked.get("step")

    def check(self, response, where):
        if not response.headers.get("content-type", "").startswith("text/html"):
            return Page("")
        page, self.read = Page(response.text), self.read + 1
        if response.status_code == 500:
            self.faults[f"{where}: the server failed"] = where
        for text in page.texts:
            for found in JARGON.finditer(text):
                around = text[max(0, found.start() - 40) : found.end() + 40]
                self.faults.setdefault((urlsplit(where).path.split("/")[1], found[0]), f"{where}: {around}")
        return page

    def visit_all(self, client, role, *more):
        waiting = deque(["/", *more])
        while waiting:
            address = waiting.popleft()
            if DOWNLOADS.search(address) or (kind := self.kind_of(address, role)) in self.seen:
                continue
            self.seen.add(kind)
            response = client.get(address)
            if response.status_code == 403 and address not in more:
                self.faults[role, address] = f"{address}: it is offered to the role {role}, and then refused"
            page = self.check(response, address)
            waiting += page.links
            for form in page.forms:
                self.send_badly(client, form, form.get("action") or str(response.url.raw_path, "ascii"))

    def visit_the_public_pages(self, ledger):
        """Reads each party's page, and sends each kind of form, first empty. Returns the kinds that were sent."""
        app, sent = PublicApp(ledger), set()
        client = visitor(ledger, app=app)
        for address in ("/", "/report", "/none", "/report?receipt=none"):
            self.check(client.get(address), f"/public{address}")
        self.check(send(client, "/report", [b"no photo"]), "/public/report")
        self.check(send(client, "/report", [photo()], **RESIDENT), "/public/report")
        for row in ledger.report("parties").to_dicts():
            if not row["name"]:
                continue
            path, where = urlsplit(ledger.link(row["case"], party=row["party"])).path, f"/public/{row['case']}"
            self.check(own := client.get(f"{path}?on=2027-01-15"), where)
            assert own.status_code == 200
            for kind in {*re.findall(r'href="\?send=(\w+)"', own.text)} - sent:
                sent.add(kind)
                self.check(client.get(f"{path}?send={kind}"), where)
                self.check(send(client, f"{path}?send={kind}", [b"no photo"]), where)
                self.check(send(client, f"{path}?send={kind}", words="Made up"), where)
                self.check(client.get(f"{path}?on=soon"), where)
        return sent

    def make_mistakes(self, client):
        token = Page(client.get("/password").text).forms[0]["controls"][0]["value"]
        self.check(client.post("/password", data={"_token": token, "password": "short"}), "/password")
        for address in MISTAKES:
            self.check(client.get(address), address)

    def send_badly(self, client, form, action):
        is_post = form.get("method") == "post"
        kind = self.kind_of(action, ""), is_post, *form["buttons"]
        if action in SIGNING or DOWNLOADS.search(action) or kind in self.tried:
            return
        self.tried.add(kind)
        if not is_post:
            self.check(client.get(f"{urlsplit(action).path}?{urlencode(filled_in(form, 'nonsense'))}"), action)
            return
        gentlest = "preview" if "preview" in form["buttons"] else None
        harmless = [button for button in form["buttons"] if button not in ("adopt", "approve", "discard")]
        for manner in ("nonsense", "unfitting") if gentlest else ("blank", "nonsense"):
            values = dict(filled_in(form, manner), _do=gentlest or next(iter(harmless), ""))
            uploads = [control["name"] for control in form["controls"] if control.get("type") == "file"]
            files = {name: ("made up.csv", BAD_FILE) for name in uploads[:1] if manner != "blank" and name != "_files"}
            self.check(client.post(action, data=values, files=files or None), f"{action} ({manner})")


@pytest.mark.parametrize(
    "text",
    [
        "Run `it`",
        "ms4 repair",
        "add --anyway",
        "FineWaived",
        "voided_payment",
        "None",
        "Held: True",
        "{'a': 1}",
        "('1',)",
        "Decimal('1')",
        "datetime.date",
        "the pack",
        "Mend it",
        "orphans",
        "Moot",
    ],
)
def test_each_kind_of_jargon_is_noticed(text):
    assert any(map(JARGON.search, Page(f"<p>Fine waived <b>{text}</b></p>").texts))
    assert not JARGON.search("None was chosen. Amend the packet (entry 7), or photo_1.jpg, in America/New_York.")


@pytest.mark.slow
def test_every_page_and_error_of_the_demo_is_in_plain_words(server, tmp_path):
    ledger = build(str(tmp_path / "demo.ms4"), NOW)
    site = server.serve(tmp_path / "demo.ms4", Clock())
    for role in ROLES:
        site.accounts.add(f"a {role}", role, PASSWORD)
    owing = max(ledger.report("balances").to_dicts(), key=lambda row: float(row["balance"]))["case"]
    waiver = {"type": "FineWaived", "case": owing, "at": "now", "amount": "1", "reason": "Made up", "party": "1"}
    assert site.ledger.on_the_web("a clerk").record(waiver).pending
    crawl = Crawl(ledger)
    assert crawl.visit_the_public_pages(Ledger(tmp_path / "demo.ms4", clock=Clock())) >= {"compliance", "plan"}
    for role in sorted(ROLES, key=lambda role: role != SUPERVISOR):
        with Client(server.address, follow_redirects=True) as client:
            assert "Sign out" in client.sign_in(f"a {role}").text
            crawl.visit_all(client, role, "/today/submissions", *(f"/entries/{number}" for number in crawl.types))
            if role == SUPERVISOR:
                crawl.make_mistakes(client)
    with Client(server.address) as stranger:
        crawl.check(stranger.get("/sign-in?key=used"), "/sign-in")
        crawl.check(stranger.sign_in("a clerk", "wrong"), "/sign-in")
    assert not crawl.faults, "\n".join(crawl.faults.values())
    reached = [kind[1:3] for kind in crawl.seen if kind[0] == SUPERVISOR]
    assert ("links", "") in reached and ("today", "submissions") in reached
    assert sum(first == "submissions" for first, _ in reached) >= 4  # the list, and each kind that was sent
    assert crawl.read > 300 and len(crawl.tried) > 80
