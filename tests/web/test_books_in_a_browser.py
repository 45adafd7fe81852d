"""A month at the cashier's desk and in the finance office, in real Chromium."""

import io
import json

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support import fact, norwich_cited
from tests.web.office import PASSWORD
from tests.web.test_browser import WCAG, axe, browser, open_page  # noqa: F401

STATEMENT = """Date,Description,Check number,Amount,Balance
03/05/2026,TAX LOCKBOX 20260305,,9000.00,59000.00
03/12/2026,BRANCH DEPOSIT,,2800.00,61800.00
03/16/2026,RETURNED ITEM,318,-100.00,61700.00
03/19/2026,MERCHANT SETTLEMENT,,97.00,61797.00
03/20/2026,TAX LOCKBOX 20260320,,600.00,62397.00
03/31/2026,SERVICE CHARGE,,-15.00,62382.00
"""


def press(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).first.click()


def fill(page, **values):
    for name, value in values.items():
        page.fill(f"#field-{name}", value)


def pdf_behind(page, name):
    with page.expect_download() as download:
        press(page, name)
    return PdfReader(io.BytesIO(download.value.path().read_bytes())).pages[0].extract_text()


@pytest.mark.slow
def test_a_month_goes_from_the_counter_to_a_signed_proof_and_a_pocketed_payment_is_named(office, open_page, axe):  # noqa: F811
    ledger = office.ledger
    owner = fact("PartyAdded", "2026-03-02", "N-1", party="2", name="Sample Owner", role="owner")
    cost = fact("CostCharged", "2026-03-03", "N-1", amount="3300", reason="Sampling", party="2")
    ledger.import_facts([*norwich_cited("N-1"), owner, cost])
    ledger.accounts().add("counter", "cashier", PASSWORD)
    office.sessions = office.sessions | {"cashier": ledger.accounts().sign_in("counter", PASSWORD, "test")}
    page = open_page("cashier")

    def look():
        page.evaluate(axe)
        assert page.evaluate(f"axe.run({json.dumps(WCAG)})")["violations"] == []

    def take(who, amount, tender, at, **more):
        page.goto("/books?town=norwich")
        press(page, "Take a payment")
        page.get_by_label("Who owes the money?").fill(who)
        press(page, "Find debts")
        page.get_by_label(f"{who} owes").check()
        page.select_option("#field-tender", tender)
        page.locator("summary").click()
        fill(page, amount=amount, payer=who, at=at, **more)
        press(page, "Preview")
        expect(page.locator("#preview")).to_contain_text(f"{who}, in case N-1, goes from owing")
        look()
        press(page, "Take the payment")

    def deposit(button, **values):
        page.goto("/books?town=norwich")
        press(page, button)
        page.locator("summary").click()
        fill(page, **values)
        look()
        press(page, "Record")
        expect(page.locator("h1")).to_have_text(f"Deposit {values['deposit']}")

    take("Sample Owner", "2700", "check", "2026-03-10", receipt="R-1", reference="2044")
    assert "$2,700.00" in pdf_behind(page, "Print (PDF)")
    take("Example LLC", "100", "check", "2026-03-10", reference="318")
    deposit("Make a deposit", at="2026-03-11", deposit="D-1", amount="2800")
    look()
    assert "Check 318" in pdf_behind(page, "Print the slip (PDF)")
    press(page, "NR-2026-001")
    press(page, "It bounced")
    fill(page, at="2026-03-17")
    press(page, "Record")
    take("Example LLC", "100", "card", "2026-03-18")
    deposit("Record a card settlement", at="2026-03-18", deposit="S-1", amount="97", fee="3")
    take("Sample Owner", "600", "cash", "2026-03-31")
    deposit("Make a deposit", at="2026-03-31", deposit="D-2", amount="600")

    page = open_page("clerk")

    def compare():
        page.goto("/books?town=norwich")
        press(page, "Reconcile with the bank")
        page.set_input_files("#field-file", {"name": "march.csv", "mimeType": "text/csv", "buffer": STATEMENT.encode()})
        press(page, "Compare")

    compare()
    expect(page.get_by_role("status")).to_contain_text("Not reconciled")
    expect(page.get_by_label("Words in the description")).to_have_value("TAX LOCKBOX")
    look()
    page.get_by_label("Whose money it is").fill("Tax collector")
    press(page, "Explain, and compare again")
    expect(page.get_by_role("row", name="Plus deposits in transit")).to_contain_text("$600.00")
    expect(page.get_by_role("row", name="Difference")).to_contain_text("$0.00")
    press(page, "Sign off")
    expect(page.locator(".heading")).to_contain_text("Signed off by front desk")
    look()
    assert "Tax collector: 2 rows" in pdf_behind(page, "Workpaper (PDF)")
    assert ledger.close_books(town="norwich", through="2026-03-31").totals["cash"] == 3397

    pocketed = ledger.record(fact("FinePaid", "2026-03-20", "N-1", amount="4000")).entries[0]
    page.goto("/books?town=norwich")
    expect(page.get_by_role("listitem").filter(has_text=f"Entry {pocketed}")).to_contain_text("$4,000.00")
    look()
    compare()
    expect(page.get_by_role("row", name="Difference")).to_contain_text("-$4,000.00")
    expect(page.locator("section", has_text="not deposited in time")).to_contain_text(f"entry {pocketed}")
    page.goto("/audit")
    expect(page.locator("main")).to_contain_text(f"The payment in entry {pocketed} ($4,000.00", timeout=60_000)
