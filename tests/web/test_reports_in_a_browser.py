"""A period, a workpaper and the two clocks, in real Chromium."""

import re

import openpyxl
from playwright.sync_api import expect

from ms4_es.reports.registry import projection_names
from tests.support import fact, run_ms4
from tests.web.test_browser import browser, follow, open_page, press

__all__ = ["browser", "open_page"]


def test_finance_picks_a_fiscal_year_once_and_downloads_what_was_typed(open_page, office, tmp_path):
    page = open_page("read-only")
    page.goto("/reports")
    page.get_by_label("Fiscal year").select_option("FY2026")
    press(page, "Choose")
    expect(page.locator(".tiles dd")).to_have_text(["$28,500.00"] * 3)
    for title in ("Balances", "Aging of what is unpaid", "Receivables roll-forward"):
        follow(page, title)
        expect(page.locator("tfoot")).to_contain_text("$28,500.00")
        expect(page.locator(".heading")).to_contain_text("Jul 1, 2025 to Jun 30, 2026 (fiscal year 2026)")
        page.locator(".crumb a").click()
    follow(page, "Aging of what is unpaid")
    page.get_by_label("To", exact=True).fill("2026-03-14")
    with page.expect_download() as arriving:
        press(page, "Download as Excel")
    assert arriving.value.suggested_filename == "aging-from-2025-07-01-to-2026-03-14-entry-8.xlsx"
    arriving.value.save_as(tmp_path / "aging.xlsx")
    rows, root = [*openpyxl.load_workbook(tmp_path / "aging.xlsx").active.values], office.ledger.verify().root
    assert (rows[-1][0], rows[-1][-1]) == ("Total", 1500) and ("Root", root) in [row[:2] for row in rows]
    page.emulate_media(media="print")
    expect(page.get_by_text(root)).to_be_visible()


def test_a_cases_link_keeps_both_clocks_and_a_view_can_be_pinned(open_page, office):
    page = open_page("read-only")
    page.goto("/reports/balances")
    follow(page, "Pin this view")
    pinned, owed = page.url, page.locator("tfoot td").last.inner_text()
    office.ledger.record(fact("FinePaid", "2026-03-11", amount="2000"))
    office.ledger.record(fact("NoteAdded", "2026-03-12", note="Entered later"))
    page.goto(pinned)
    expect(page.locator("tfoot td").last).to_have_text(owed)
    page.goto("/reports/balances?as_of=2026-03-15&known_at=8")
    follow(page, "X-1")
    expect(page.locator("#money .total summary")).to_contain_text("$1,750.00")


def test_the_annual_report_is_filed_from_its_page(open_page, office):
    page = open_page("clerk")
    page.goto("/reports/annual?year=2025&town=windsor")
    follow(page, "Record its filing")
    press(page, "Record")
    expect(page.locator("main")).to_contain_text("It is unchanged.")
    office.ledger.correct(4, {"at": "2025-12-05T09:00"}, reason="Wrong month", approved_by="director")
    follow(page, "Changes since filing")
    expect(page.get_by_role("row").filter(has_text="Discharge 1")).to_contain_text("not listed")


def test_every_report_of_the_demo_fits_a_desktop_and_is_in_words(browser, server, tmp_path):
    assert run_ms4("demo", "--ledger", tmp_path / "demo.ms4").code == 0
    site = server.serve(tmp_path / "demo.ms4", None)
    page = browser.new_page(base_url=server.address, viewport={"width": 1280, "height": 800})
    page.goto(site.link)
    faults = {}
    for name in projection_names():
        page.goto(f"/reports/{name}")
        expect(page.locator(".crumb")).to_have_text("Reports")
        cut_off = page.locator(".scroll").evaluate_all("all => all.some(box => box.scrollWidth > box.clientWidth)")
        text = page.locator("main").inner_text()
        tokens = re.findall(r"\b[a-z]+_\w+|\b(?:Fine|Citation|Entry)[A-Z]\w+|\b(?:[Mm]oot|None|True|False)\b|`", text)
        if cut_off or tokens:
            faults[name] = cut_off, tokens
    page.close()
    assert faults == {}
