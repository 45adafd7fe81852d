"""A contested case, from the docket to the record on appeal, in real Chromium."""

import io
import re

from playwright.sync_api import expect
from pypdf import PdfReader

from ms4_es import Attachment
from ms4_es.access.roles import OFFICER
from tests.hearings.contested import appealed, scheduled
from tests.support import fact, opening
from tests.web.office import PASSWORD
from tests.web.test_browser import WCAG, axe, browser, downloaded, fill, follow, open_page, press  # noqa: F401


def text_of(pdf):
    return " ".join(" ".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(pdf)).pages)


def test_an_officer_takes_a_case_from_the_docket_to_the_record(office, open_page, axe, clock):  # noqa: F811
    ledger = office.ledger
    ledger.import_facts([*appealed("H-1"), scheduled("2026-12-01T10:00", "H-1", place="Room 2", officer="Ex Officio")])
    ledger.attach(
        "H-1", [Attachment("log.txt", b"A made-up log"), Attachment("rumor.txt", b"Made up")], at="2026-11-20"
    )
    office.site.accounts.add("Ex Officio", OFFICER, PASSWORD)
    office.sessions = office.sessions | {OFFICER: office.site.accounts.sign_in("Ex Officio", PASSWORD, "test")}
    page, faults = open_page(OFFICER), []

    def check(name):
        """It passes axe, and fits a phone."""
        page.wait_for_load_state()
        page.evaluate(axe)
        found = page.evaluate("options => axe.run({...options, resultTypes: ['violations']})", WCAG)
        faults.extend((name, each["id"], each["nodes"][0]["html"]) for each in found["violations"])
        page.set_viewport_size({"width": 320, "height": 640})
        assert found["passes"] and page.evaluate("document.documentElement.scrollWidth") == 320, name
        page.set_viewport_size({"width": 1280, "height": 800})

    page.goto("/docket")
    check("the docket")
    follow(page, "H-1")
    follow(page, "Open the hearing")
    page.get_by_label("The respondent appeared").select_option(label="Yes")
    press(page, "Record")
    page.get_by_label("Name", exact=True).fill("Sam Sample")
    page.get_by_label("As", exact=True).select_option(label="Counsel")
    press(page, "Enter the appearance")
    page.locator("#exhibits li", has_text="rumor.txt").get_by_label("Reason").fill("Nobody vouches for it")
    press(page, "Exclude exhibit 18")
    expect(page.locator("#exhibits")).to_contain_text("Excluded")
    check("the hearing")
    press(page, "Admit exhibit 17")

    follow(page, "Weigh rival versions")
    follow(page, "Contest entry 10, notice served")
    fill(page, "2026-10-12 10:00 AM", Name_of_the_contention="Served on the 12th")
    check("contesting a fact")
    press(page, "Add the contention")
    follow(page, "Contest entry 11, reinspection failed")
    press(page, "It never happened")
    follow(page, "The violation had been corrected")
    fill(page, "2026-10-17 12:00 PM")
    press(page, "Add the contention")
    follow(page, "Daily fines count from the citation's receipt, if that is later")
    expect(page.locator("#combinations tbody tr")).to_have_count(16)
    expect(page.locator("#contentions li").first).to_contain_text("$250.00 to $750.00 less")
    check("rival versions")
    page.locator(".lower").get_by_label(re.compile("^B: ")).uncheck()
    press(page, "Redraw the lower version")
    expect(page.locator(".lower h3")).to_have_text("If ACD are true")
    upper, lower = (page.locator(f".{lane} .track", has_text="Citation issued") for lane in ("upper", "lower"))
    expect(lower).to_contain_text("unlawful")
    assert upper.locator(".act").get_attribute("x") == lower.locator(".act").get_attribute("x")
    printed = text_of(page.pdf())
    assert "assumed in 'The violation had been corrected'" in printed and "Redraw" not in printed

    follow(page, "Adopt the lower version as findings")
    for letter, reason in zip("ACD", ("Exhibit 17", "The plumber's invoice", "The section is unclear"), strict=True):
        page.get_by_label(f"Reason for {letter}").fill(reason)
    clock.advance(minutes=10)
    press(page, "Record the findings")
    expect(page.locator("#decision")).to_contain_text("a decision of liable assesses $750.00")
    follow(page, "Enter the decision")
    page.get_by_label("Outcome").select_option(label="Liable")
    fill(page, Reasons="The discharge went on after the time to correct it.")
    press(page, "Record")
    assert "$750.00 is assessed" in text_of(downloaded(page, lambda: press(page, "Download the draft (PDF)")))
    press(page, "Record")
    expect(page.locator("#decision")).to_contain_text("Liable: $750.00 is assessed")

    decision = text_of(downloaded(page, lambda: follow(page, "Written decision (PDF)")))
    record = text_of(downloaded(page, lambda: follow(page, "Record on appeal (PDF)")))
    for said in ("$750.00 is assessed", "Sam Sample", "Nobody vouches for it", "Oct 12, 2026", "plumber"):
        assert said in decision and said in record, said
    assert faults == []
    assert [row["what"] for row in ledger.report("waiting", case="H-1").to_dicts()] == ["assessment_unsent"]


def test_a_clerk_goes_from_today_to_a_whole_list_and_finds_a_callers_case(office, open_page):  # noqa: F811
    office.ledger.import_facts(
        [
            *(opening(f"2026-05-{n:02}", case=f"P-{n}", premises=f"{n} Café Road") for n in range(1, 12)),
            *(fact("ReinspectionPassed", "2026-03-10T16:00"), fact("FinePaid", "2026-03-11", amount="500")),
            *(fact("CaseClosed", "2026-03-12"), fact("PaymentReturned", "2026-03-16", amount="500")),
        ]
    )
    page = open_page("clerk")
    page.goto("/")
    expect(page.locator("#respondent")).to_contain_text("X-1")  # it is closed, and its check came back
    follow(page, "4 more")
    expect(page.locator("main li").last).to_contain_text("P-11 · 11 Café Road")
    follow(page, "Today")
    page.get_by_role("searchbox").fill("7 cafe rd.")
    press(page, "Find")
    follow(page, "P-7")
    page.get_by_role("link", name=re.compile(r"^Entry \d+$")).first.click()
    follow(page, "The case as known then")
    expect(page.get_by_label("As of", exact=True)).to_have_value("2026-12-01")
