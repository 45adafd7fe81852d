"""The close, the town's policies, the workpapers and a fault's review, on the pages and through the API."""

import io
import re

import openpyxl
import pytest
from pypdf import PdfReader

from tests.books.desk import taken
from tests.support import opening
from tests.web.office import words

pytestmark = pytest.mark.slow


def test_the_close_page_closes_only_the_month_that_it_showed(office, supervisor):
    office.ledger.record(taken(applied="X-1=100", town="windsor"))
    assert 'method="post" action="/books/close' not in supervisor.get("/books/close").text
    shown = supervisor.get(address := "/books/close?town=windsor&through=2026-09-30")
    assert "<select" not in shown.text and "Close the books through Sep 30, 2026?" in words(shown)
    seen = dict(re.findall(r'name="(through|totals)" value="([^"]*)"', shown.text))
    assert supervisor.send_form(address, seen).status_code == 409
    done = supervisor.send_form(address, seen | {"anyway": "<b>Lost</b>"})
    assert "Sep 30, 2026" in words(supervisor.get(done.headers["location"]))
    entry = supervisor.get(f"/entries/{office.ledger.head()}")
    assert "&lt;b&gt;Lost" in entry.text and "Cash$250.00" in words(entry) and "{" not in words(entry)
    assert "Show it as known now" in words(supervisor.get("/reports/valuation?town=windsor&to=2026-06-30"))


def test_only_a_supervisor_sets_the_policies(office, clerk, supervisor):
    rates = "/record/AllowanceRatesSet?town=windsor"
    bands = re.findall(r'name="((?:days|over)_\w+)"', supervisor.get(rates).text)
    assert supervisor.send_form(rates, {"town": "windsor", **dict.fromkeys(bands, "12.5")}).status_code == 303
    assert {row["recorded_percent"] for row in office.ledger.report("allowance-rates", town="windsor").to_dicts()} == {
        12.5
    }
    year = "/record/FiscalYearSet?town=windsor", {"town": "windsor", "ends": "december"}
    assert (clerk.get(year[0]).status_code, supervisor.send_form(*year).status_code) == (403, 303)
    assert "2026, to Dec 31, 2026" in words(clerk.get("/reports?town=windsor"))


def test_the_audit_page_gives_the_workpapers_and_takes_a_review(office, clerk, reader):
    office.ledger.import_facts([opening("2026-03-11", type="ComplaintReceived", case="Q")])
    for client, address in ((reader, "/audit/workpapers"), (office.job("read-only"), "/api/v1/workpapers")):
        book = openpyxl.load_workbook(
            io.BytesIO(client.get(f"{address}?town=windsor&period=FY2026").content), data_only=True
        )
        assert book["Lead"]["A2"].value == "Every total ties."
    assert "Mark as reviewed" not in reader.get("/audit").text
    address = re.search(r'href="(/audit/review[^"]*)"', clerk.get("/audit?period=FY2026").text)[1].replace("&amp;", "&")
    assert "approved_by" not in clerk.get(address).text
    assert clerk.send_form(address, {"reason": "Looked into"}).headers["location"].startswith("/approvals/")
    review = {"faults": re.findall(r"fault=(\w+)", address), "reason": "Looked into", "period": "FY2026"}
    job = office.job("supervisor")
    bodies = [review | {"faults": 7}, *[review | {"approved_by": "director"}] * 2]
    assert [job.post("/api/v1/fault-reviews", json=body).status_code for body in bodies] == [422, 201, 200]
    assert "1 reviewed fault" in words(reader.get("/audit?period=FY2026"))
    assert reader.get("/audit/sample?report=valuation&size=1&seed=1&by_dollars=yes&period=FY2026").status_code == 200


def test_a_failed_test_leads_and_reads_as_bad_news(office, reader):
    office.ledger.record(taken(applied="X-1=100", town="windsor"))
    shown = words(reader.get("/audit"))
    assert shown.index("Money taken that did not reach the bank") < shown.index("that found nothing wrong")
    assert "Failed: 1 found" in shown


def test_a_confirmation_letter_is_offered_for_each_balance_at_the_years_end(reader):
    page = reader.get("/audit/confirmations?period=FY2026")
    assert "Example LLC, $28,500.00" in words(page) and 'name="as_of" value="2026-06-30"' in page.text
    address = re.search(r'formaction="([^"]*)"', page.text)[1]
    letter = reader.get(address, params={"confirm": "yes", "as_of": "2026-06-30", "party": "1", "auditor": ""})
    assert "you owe $28,500.00" in " ".join(PdfReader(io.BytesIO(letter.content)).pages[0].extract_text().split())
    assert "Nobody owed anything" in words(reader.get("/audit/confirmations?period=FY2025"))


def test_the_verifier_key_is_shown_once_there_is_one_with_no_schedule(office, reader):
    assert "no signing key yet" in words(reader.get("/ledger")) and office.site.signing_key() is None
    key = office.ledger.checkpoint().verifier_key
    assert office.site.upkeep.schedule is None and key in words(reader.get("/ledger"))


def test_an_audit_that_breaks_shows_no_python_error(reader, monkeypatch):
    monkeypatch.setattr("ms4_es.web.pages.checks.AT_ONCE", 0)
    monkeypatch.setattr("ms4_es.web.background_audits.ProcessPoolExecutor", None)
    shown = words(reader.get("/audit?format=csv"))
    assert "The audit stopped before its end" in shown and "TypeError" not in shown
