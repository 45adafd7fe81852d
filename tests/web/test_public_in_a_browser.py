"""The public pages in real Chromium, on a phone's screen."""

import os
import re
import threading
from datetime import timedelta
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect

from ms4_es.web.public.app import PublicApp
from ms4_es.web.server import listen
from tests.documents.samples import text_of
from tests.public.visitors import FRIDAY, RESIDENT, path_of, photo, rows, send, visitor
from tests.support import fact, opening
from tests.web.test_browser import WCAG, axe, browser, follow, open_page, press  # noqa: F401

PHONE = {"width": 375, "height": 700}


@pytest.fixture
def public(ledger, clock):
    clock.now = FRIDAY.replace(month=12, day=4)
    with listen("127.0.0.1", 0) as listener:
        ledger.set_public_url(address := f"http://127.0.0.1:{listener.getsockname()[1]}")
        running = uvicorn.Server(uvicorn.Config(PublicApp(ledger), log_level="warning", lifespan="off"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield address
        running.should_exit = True
        thread.join()


def test_a_report_sent_on_friday_and_accepted_on_monday_stops_the_fines_on_friday(
    browser,  # noqa: F811
    open_page,  # noqa: F811
    public,
    office,
    clock,
):
    ledger, friday = office.ledger, clock.now
    seen = opening("2026-11-25T09:00", case="X-2", category="wash_water", premises="2 Example Road")
    noticed = fact("NoticeServed", "2026-11-27T10:00", "X-2", method="hand")
    ledger.import_facts([seen, noticed, fact("ReinspectionFailed", "2026-12-01T09:00", "X-2")])
    fields = {"_do": "download", "at": "2026-12-01 14:00", "method": "hand", "number": "C-2", "_id": "one"}
    clerk = office.client()
    clerk.sign_in("front desk")
    office.sessions = {"clerk": clerk.cookies[office.site.cookie]}
    clerk = office.signed_in("clerk")
    citation = clerk.send_form("/notices/citation?case=X-2", fields).content
    assert clerk.send_form("/notices/citation?case=X-2", fields | {"_do": "record"}).status_code == 303
    assert not any(task.draft for task in ledger.today().lists["waiting"])
    with browser.new_context(viewport=PHONE, java_script_enabled=False) as context:
        phone = context.new_page()
        phone.goto(re.search(r"http://\S+/my/[a-z2-7]{32}", text_of(citation))[0])
        expect(phone.locator(".sum")).to_have_text(owed := f"${ledger.statement('X-2').unpaid:,}")
        follow(phone, "Report that it is fixed")
        phone.get_by_label("What did you do to fix it?").fill("We capped the pipe.")
        phone.get_by_label("Photos").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo()})
        press(phone, "Send to the town")
        expect(phone.get_by_text("Friday, December 4, 2026")).to_be_visible()

        clock.now = friday + timedelta(hours=62)
        follow(phone, "Back to your case")
        expect(phone.locator(".sum")).not_to_have_text(owed)
        (monday := office.client()).sign_in("front desk")
        office.sessions = {"clerk": monday.cookies[office.site.cookie]}
        desk = open_page("clerk")
        desk.goto("/")
        follow(desk, "Report of compliance")
        expect(desk.get_by_text("We capped the pipe.")).to_be_visible()
        press(desk, "Accept")
        expect(desk.get_by_text("Accepted by front desk")).to_be_visible()

        phone.reload()
        expect(phone.locator(".sum")).to_have_text(owed)
        expect(phone.get_by_text("Its daily fines are stopped")).to_be_visible()
        phone.get_by_label("Date").fill("2027-01-15")
        press(phone, "Show the amount")
        expect(phone.get_by_role("status")).to_contain_text(f"{owed} at the end of Friday, January 15, 2027")


def test_every_page_passes_axe_and_fits_a_phone(browser, axe, office, public, clock):  # noqa: F811
    """With MS4_SCREENSHOTS set to a folder, it also saves a picture of each."""
    clock.now = FRIDAY.replace(month=12, day=1, hour=12)
    ledger, client = office.ledger, visitor(office.ledger)
    link = path_of(ledger)
    own = send(client, f"{link}?send=compliance", [photo()], words="We capped the pipe.").url.query.decode()
    other = send(client, "/report", [photo()], **RESIDENT).url.query.decode()
    pages = ["/", "/report", f"/report?{other}", "/none", link]
    pages += [f"{link}?{query}" for query in ("on=2026-12-20", "send=compliance", "send=plan", own)]
    staff = [
        "/",
        "/submissions",
        "/links/X-1",
        "/cases/X-1",
        *(f"/submissions/{row['receipt']}" for row in rows(ledger)),
    ]
    with browser.new_context(viewport=PHONE) as context:
        context.add_cookies([{"name": office.site.cookie, "value": office.sessions["clerk"], "url": office.address}])
        page = context.new_page()
        for number, address in enumerate([*(public + one for one in pages), *(office.address + one for one in staff)]):
            assert page.goto(address).status == (404 if address.endswith("/none") else 200)
            assert "/sign-in" not in page.url
            if address.endswith("2026-12-20"):
                page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
            page.evaluate(axe)
            found = page.evaluate("options => axe.run({...options, resultTypes: ['violations']})", WCAG)
            assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found["violations"]] == [], address
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
            if folder := os.environ.get("MS4_SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"public-{number:02}.png"), full_page=True)


def test_the_api_reads_accepts_refuses_and_revokes(office):
    ledger, job, client = office.ledger, office.job("clerk"), visitor(office.ledger)
    send(client, f"{path_of(ledger)}?send=compliance", words="Done")
    send(client, "/report", [photo()], **RESIDENT)
    addresses = {row["kind"]: f"/api/v1/submissions/{row['receipt']}" for row in rows(ledger)}
    today = office.signed_in("clerk").get("/today/submissions").text
    assert 'href="/cases/"' not in today and today.count('href="/submissions/') == 2
    assert 'primary" href="/submissions/' in office.signed_in("clerk").get("/cases/X-1").text  # the next step
    assert "Quimby" not in job.get(addresses["discharge"]).text
    assert job.get(f"{addresses['discharge']}/photos/1").headers["content-type"] == "image/jpeg"
    page = addresses["discharge"].removeprefix("/api/v1")
    assert ["Quimby" in office.signed_in(role).get(page).text for role in ("clerk", "supervisor")] == [False, True]
    assert job.post(f"{addresses['discharge']}/refuse", json={}).status_code == 422
    assert job.post(f"{addresses['discharge']}/refuse", json={"reason": "Only rain"}).status_code == 201
    assert [job.post(f"{addresses['compliance']}/accept", json={}).status_code for _ in range(2)] == [201, 200]
    old = job.get("/api/v1/links/X-1").json()["link"]
    assert job.post("/api/v1/links/X-1/revoke").status_code == 201
    assert old != ledger.link("X-1") and ledger.link("X-1") in office.signed_in("clerk").get("/links/X-1").text
