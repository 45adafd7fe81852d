"""A clerk takes a Norwich case with two parties through its life, in a ledger that `ms4 setup` has just made."""

import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.documents.samples import text_of
from tests.support import Clock, run_ms4
from tests.web import test_browser
from tests.web.office import PASSWORD
from tests.web.test_browser import downloaded, fill, follow, press

pytestmark = pytest.mark.slow
browser = test_browser.browser
TENANT, OWNER = "Sample Diner LLC", "Example Realty LLC"


def signed_in(browser, server, name):
    page = browser.new_page(base_url=server.address, java_script_enabled=False, viewport={"width": 375, "height": 667})
    page.set_default_timeout(15_000)
    page.goto("/")
    fill(page, Name=name, Password=PASSWORD)
    press(page, "Sign in")
    return page


def test_a_case_with_two_parties_from_complaint_to_void(browser, server, tmp_path, monkeypatch):
    path, staff = tmp_path / "norwich.ms4", ("front desk:clerk", "director:supervisor")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{PASSWORD}\n".encode() * 2)))
    options = ["--town", "norwich", "--address", "1 Example Street", *(f"--account={each}" for each in staff)]
    made = run_ms4("setup", "--ledger", path, "--backups", tmp_path / "backups", *options)
    assert made.code == 0, made.err
    clock = Clock(datetime.now(UTC).replace(hour=15) + timedelta(days=1))  # the ledger was made on the machine's clock
    ledger = server.serve(path, clock).ledger
    page = signed_in(browser, server, "front desk")

    follow(page, "Open the first one")
    follow(page, "Complaint received")
    fill(page, Premises="9 Sample Lane", Description="Grease in the gutter", Complainant="a neighbor")
    press(page, "Record")  # the town, the time and the number are filled in
    case = ledger.report("cases").rows[0][0]
    step = page.locator("#next .primary")
    assert step.bounding_box()["y"] < 500
    expect(page.get_by_label("As known at")).to_be_hidden()
    follow(page, "Assign")
    page.get_by_label("Assign it to").select_option(label="front desk (clerk)")
    press(page, "Assign")

    follow(page, "Discharge observed")
    fill(page, Description="Grease from a floor drain")
    press(page, "Record")
    expect(step).to_have_text("Name the respondent")
    step.click()
    fill(page, Respondent=TENANT, **{"Respondent's address": "9 Sample Lane"})
    press(page, "Record")
    follow(page, "Add a party")
    fill(page, Name=OWNER, Address="1 Example Road")
    page.get_by_label("Role").select_option("owner")
    press(page, "Record")
    expect(page.get_by_role("link", name="Name the owner")).to_have_count(0)

    clock.advance(days=1)
    page = signed_in(browser, server, "front desk")
    follow(page, "Mine")
    follow(page, case)
    until = f"{clock.now.year + 1}-06-30"
    for name, role in ((TENANT, "respondent"), (OWNER, "owner")):
        follow(page, "Record something else")
        follow(page, "Notice served")
        page.get_by_label("For whom").select_option(label=f"{name} ({role})")
        fill(page, Method="Hand")
        page.get_by_label("Files").set_input_files({"name": f"{role}.txt", "mimeType": "text/plain", "buffer": b"x"})
        press(page, "Record")

    follow(page, f"Citation: {TENANT}")
    fill(page, Method="Hand", Amount="100", Until=until, Remedy="Seal the floor drain")
    press(page, "Check the notice")
    assert TENANT in text_of(downloaded(page, lambda: press(page, "Download the notice (PDF)")))
    follow(page, f"Case {case}")
    expect(page.get_by_role("button", name="Discard the draft")).to_be_hidden()
    follow(page, "Record as served")
    press(page, "Record as served")
    follow(page, f"Citation: {OWNER}")
    fill(page, Method="Hand", Number="T-41", Amount="100", Until=until)
    page.get_by_label("Make no letter").check()
    press(page, "Record as served")
    assert [party.unpaid for party in ledger.statement(case).parties] == [100, 100]

    def open_entry(text):
        page.locator("#chronology tr", has_text=text).get_by_text("Correct or void").first.click()

    def approve():
        expect(page.get_by_role("status")).to_contain_text("Sent for approval")
        director.goto(page.url.partition("?")[0])
        director.get_by_role("button", name=re.compile("^Approve")).click()
        follow(page, case)

    director = signed_in(browser, server, "director")
    open_entry("T-41")
    follow(page, "Correct")
    fill(page, Number="T-47", What_was_wrong="Misread the ticket")
    press(page, "Correct")
    expect(page.locator("main ul").first).to_have_text("Number: from T-41 to T-47")
    approve()

    follow(page, "Record something else")
    follow(page, "Fine waived")
    fill(page, Amount="40", Reason="Acted at once")
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("choose whose it is")
    page.get_by_label("For whom").select_option(label=f"{OWNER} (owner)")
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text(f"{OWNER}From owing $100.00 to $60.00")
    press(page, "Send for approval")
    approve()
    assert [party.unpaid for party in ledger.statement(case).parties] == [100, 60]

    open_entry("Notice served")
    follow(page, "Void")
    fill(page, What_was_wrong="It was never handed over")
    press(page, "Void")
    approve()
    expect(page.locator("#documents")).to_contain_text("Its entry was voided")
    follow(page, "Today")
    page.get_by_role("searchbox").fill("citation T-47")
    press(page, "Find")
    expect(page.get_by_role("link", name=case)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
