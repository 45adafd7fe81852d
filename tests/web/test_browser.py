"""The application in real Chromium."""

import io
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from tests.support import ROOT, fact, opening, windsor_cited
from tests.web.office import NAMES, PASSWORD, ROLES
from tests.web.routes import ROUTES, is_absent, may

pytestmark = pytest.mark.slow
LONG_NAME = "Example Consolidated Holdings " * 4 + "X" * 80
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SLOW_PAGES = ("/packets", "/reports", "/audit")
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
SEND = """async ([method, address, token]) => {
    const body = method == "POST" ? new URLSearchParams({_token: token}) : undefined;
    return (await fetch(address, {method, body})).status;
}"""


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        lacking("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def axe():
    script = Path(os.environ.get("MS4_AXE") or ROOT / "node_modules/axe-core/axe.min.js")
    if not script.is_file():
        lacking("axe-core is missing: run `npm install --no-save --no-package-lock axe-core@4`, or set MS4_AXE")
    return script.read_text(encoding="utf-8")


@pytest.fixture
def open_page(browser, office):
    """Its pages fail the test if they ask another site for anything, or break the content security policy."""
    contexts, faults = [], []

    def opened(role=None, **options):
        contexts.append(browser.new_context(base_url=office.address, **options))
        if role:
            contexts[-1].add_cookies(
                [{"name": office.site.cookie, "value": office.sessions[role], "url": office.address}]
            )
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url.startswith((office.address, "data:")) or faults.append(sent.url))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def follow(page, name):
    if page.title().startswith("Record a fact") and not page.get_by_role("link", name=name, exact=True).count():
        page.locator("details", has=page.get_by_text(name, exact=True)).locator("summary").click()
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def fill(page, when=None, **labelled):
    if when:
        page.get_by_label("When", exact=True).fill(when[:10])
        page.get_by_label("Time, for When").fill(when[11:])
    for label, value in labelled.items():
        control = page.get_by_label(re.compile(rf"^{label.replace('_', ' ')}( \(optional\))?$"))
        control.select_option(label=value) if label in ("Town", "Method") else control.fill(value)


def downloaded(page, click):
    with page.expect_download() as download:
        click()
    return Path(download.value.path()).read_bytes()


def test_a_case_goes_from_complaint_to_packet_without_javascript(office, open_page):
    page = open_page(java_script_enabled=False)
    page.goto(office.site.link)
    follow(page, "New case")
    follow(page, "Complaint received")
    page.get_by_text("More details").click()
    fill(page, "2026-03-04", Case_number="W/7", Town="Town of Windsor", Premises="9 Sample Lane")
    fill(page, Respondent="Sample LLC", Complainant="the tenant upstairs")
    press(page, "Record")
    follow(page, "Discharge observed")
    fill(page, "2026-03-05 9:00 AM", Description="Grey water at the outfall")
    page.get_by_label("Files").set_input_files({"name": "outfall.txt", "mimeType": "text/plain", "buffer": b"made up"})
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text("From reported to observed")
    press(page, "Record")

    follow(page, "Notice to correct a violation")
    fill(page, "2026-03-06 10:00 AM", Method="Hand", Remedy="Stop the discharge")
    press(page, "Check the notice")
    notice = downloaded(page, lambda: press(page, "Download the notice (PDF)"))
    press(page, "Record as served")
    assert downloaded(page, page.get_by_role("link", name=re.compile(r"^correction.*\.pdf")).click) == notice

    follow(page, "Record something else")
    follow(page, "Citation")
    fill(page, "2026-03-10 2:00 PM", Number="C-7", Method="Hand")
    press(page, "Check the notice")
    expect(page.get_by_role("alert")).to_contain_text("no failed re-inspection")
    follow(page, "Cancel")
    for step, when, labelled in (
        ("Reinspection failed", "2026-03-10 9:00 AM", {}),
        ("Citation", "2026-03-10 2:00 PM", {"Number": "C-7", "Method": "Hand"}),
        ("Reinspection passed", "2026-03-16 12:30 PM", {}),
    ):
        follow(page, step)
        fill(page, when, **labelled)
        press(page, "Record as served" if labelled else "Record")
        expect(page.get_by_role("status")).to_contain_text(step)
    follow(page, "Take a payment")
    page.fill("#field-at", "2026-03-20")
    page.fill("#field-amount", "500")
    page.select_option("#field-tender", "cash")
    press(page, "Preview")
    press(page, "Take the payment")
    follow(page, "case W/7")
    expect(page.locator("#standing")).to_contain_text("$1,500.00")

    page.get_by_text("Look back").click()
    page.get_by_label("As of", exact=True).fill("2026-03-12")
    press(page, "Show")
    assert "as_of=2026-03-12" in page.url
    expect(page.locator("#standing")).to_contain_text("$1,000.00")
    page.locator("summary", has_text=re.compile("Daily fines, violation 1")).click()
    expect(page.locator("#money").get_by_text("§ 3-176(c)(1)")).to_be_visible()
    packet = PdfReader(io.BytesIO(downloaded(page, lambda: follow(page, "Hearing packet (PDF)"))))
    text = " ".join(each.extract_text() for each in packet.pages)
    assert all(each in text for each in ("W/7", "Sample LLC", "outfall.txt", "$1,000.00", "local operator"))
    assert "tenant upstairs" not in text


@pytest.mark.parametrize("role", ROLES)
def test_each_role_signs_in_by_keyboard_and_meets_each_route(open_page, role):
    page = open_page(bypass_csp=True)  # the policy would stop this test's own requests
    page.goto("/cases/X-1")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # the link that skips to the content
    for typed in (NAMES[role], PASSWORD):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Case X-1")
    expect(page.get_by_role("link", name="Record something else")).to_have_count(int(may(role, "clerk")))
    token = page.locator("[name=_token]").input_value()
    for (method, _), (address, least) in ROUTES.items():
        if least:
            expected = {403} if not may(role, least) else {200} if method == "GET" else {200, 422}
            if may(role, least) and is_absent(address):
                expected = {200, 404, 422}
            if method == "POST" and address.startswith("/api/"):
                expected = {401}  # recording there takes a token, and never the cookie
            assert page.evaluate(SEND, [method, address, token]) in expected, (method, address)


@pytest.mark.parametrize(
    ("role", "offered", "hidden"),
    [("inspector", "Reinspection passed", "Take a payment"), ("cashier", "Take a payment", "Reinspection passed")],
)
def test_an_inspector_and_a_cashier_are_offered_only_what_they_can_use(office, open_page, role, offered, hidden):
    receipt = {"town": "windsor", "at": "2026-04-01", "receipt": "R-1"}
    taken = {"type": "ReceiptTaken", "payer": "Example LLC", "tender": "cash", "amount": "50", "applied": ["X-1=20"]}
    office.ledger.record(receipt | taken)
    refund = receipt | {"type": "ReceiptRefunded", "amount": "30", "reason": "Paid too much"}
    for proposed in (refund, fact("FineWaived", "2026-04-01", amount="10", reason="Hardship")):
        assert office.job("clerk").post("/api/v1/facts", json=proposed).status_code == 202
    office.site.accounts.set_role(NAMES["clerk"], role)
    page, links = open_page("clerk"), set()
    waiting = ("/cases/X-1", "/books/receipt?town=windsor&number=R-1")
    others = ("/", "/cases", "/books", "/approvals", "/entries/7", "/entries/8", "/ledger", "/record?case=X-1")
    for address in (*waiting, *(["/record"] if role == "inspector" else []), *others):
        page.goto(address)
        expect(page.get_by_text("Waiting for approval:")).to_have_count(int(address in waiting))
        links |= {*page.evaluate("[...document.links].map(link => link.getAttribute('href'))")}
    expect(page.locator("main")).to_contain_text(offered)
    expect(page.locator("main")).not_to_contain_text(hidden)
    client = office.signed_in("clerk")
    followed = [link for link in sorted(links) if link.startswith("/") and not link.startswith(SLOW_PAGES)]
    assert [link for link in followed if client.get(link).status_code == 403] == []


def test_a_note_that_names_the_complainant_is_reworded(office, open_page):
    office.ledger.record(fact("ComplaintReceived", "2026-03-01", complainant="Maria Sample"))
    page = open_page("clerk", java_script_enabled=False)
    page.goto("/record/NoteAdded?case=X-1")
    page.get_by_label("Note").fill("Mrs. Sample called again")
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("The log keeps what you type for good")
    press(page, "Use this wording")
    press(page, "Record")
    expect(page.get_by_role("status")).to_contain_text("The complainant called again")


def every_kind_of_page(page, ledger):
    """Yields with each one open, in a ledger that has a long case and a 200-character name."""
    rows = [
        opening("2026-03-05T09:00", case="L-9", premises=LONG_NAME, respondent=LONG_NAME),
        *windsor_cited("L-9")[1:],
    ]
    rows[0]["respondent_address"] = LONG_NAME
    for month in range(4, 9):
        rows += [
            fact("ComplianceReported", f"2026-0{month}-01", "L-9"),
            fact("FinePaid", f"2026-0{month}-02", "L-9", amount="900"),
        ]
        rows += [fact("ReinspectionFailed", f"2026-0{month}-09T09:00", "L-9")]
    ledger.import_facts([*rows, *windsor_cited("Y-2")[:2]])
    ledger.record(fact("EntryVoided", "2026-11-01", entry=8, reason="Wrong file", approved_by="treasurer"))
    for address in (
        *("/", "/cases", "/cases/L-9", "/cases/X-1?as_of=2027-01-01", "/cases/none", "/entries/8", "/record"),
        *("/record?case=L-9", "/record/DischargeObserved", "/attach?case=L-9", "/entries/7/correct", "/import"),
        *("/reports", "/reports/daily-violations?to=2026-03-09", "/reports/aging", "/audit", "/ledger", "/password"),
    ):
        page.goto(address)
        yield address
    page.goto("/record/CitationIssued?case=Y-2")
    page.get_by_text("More details").click()
    fill(page, "2026-03-07", Number="C-2", Method="Hand", Amount="a lot")
    page.get_by_label("Make no letter").check()
    press(page, "Record as served")
    yield "a form with a fault"
    fill(page, Amount="")
    press(page, "Preview")
    yield "a preview that is stopped"
    page.goto("/notices/demand?case=L-9")
    fill(page, "2026-04-01")
    press(page, "Check the notice")
    expect(page.locator("#preview")).to_be_visible()
    yield "a notice"
    page.goto("/import")
    facts = json.dumps([row for row in windsor_cited("Z-3") if row["type"] != "NoticeServed"]).encode()
    page.get_by_label("File", exact=True).set_input_files({"name": "a.json", "mimeType": "text/plain", "buffer": facts})
    press(page, "Preview")
    yield "an import's preview"
    press(page, "Sign out")
    yield "signing in"


def test_every_kind_of_page_fits_a_phone(office, open_page):
    page = open_page("supervisor", viewport={"width": 320, "height": 640})
    for name in every_kind_of_page(page, office.ledger):
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, name


def test_every_kind_of_page_passes_axe(office, open_page, axe):
    page, faults = open_page("supervisor"), []
    for name in every_kind_of_page(page, office.ledger):
        page.wait_for_load_state()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate(axe)
        for width in (1280, 375) if name.startswith("/cases") else (1280,):  # these pages change most on a phone
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate("options => axe.run({...options, resultTypes: ['violations']})", WCAG)
            assert found["passes"]
            faults += [(name, width, each["id"], each["nodes"][0]["html"]) for each in found["violations"]]
        page.set_viewport_size({"width": 1280, "height": 800})
    assert faults == []


def test_a_printed_case_has_its_working_and_no_controls(open_page):
    page = open_page("clerk")
    page.goto("/cases/X-1")
    text = " ".join(" ".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(page.pdf())).pages)
    assert "72 hours from Friday, March 6, 2026" in text
    assert not any(each in text for each in ("Sign out", "Next step", "As known at"))
