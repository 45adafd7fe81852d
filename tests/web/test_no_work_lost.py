"""A form never loses work, never records what was not shown, and asks about what looks like a repeat or a slip."""

import re

import pytest
from playwright.sync_api import expect

from ms4_es.web import bodies
from tests.documents.samples import seen
from tests.support import fact, norwich_cited, opening, run_ms4
from tests.web import test_browser
from tests.web.office import NAMES, PASSWORD, hidden, words
from tests.web.test_browser import fill, press

browser, open_page = test_browser.browser, test_browser.open_page
CHARGE, COST = "/record/CostCharged?case=X-1", {"at": "2026-04-01", "amount": "10", "reason": "Sampling"}
SCAN = {"name": "stub.txt", "mimeType": "text/plain", "buffer": b"a made-up scan"}
FILE = {"_files": ("stub.txt", SCAN["buffer"])}


@pytest.mark.slow
def test_only_what_was_previewed_is_recorded_and_a_slip_is_pointed_out(office, open_page):
    page = open_page("clerk", java_script_enabled=False)
    page.goto(CHARGE)
    fill(page, Reason="Sampling")
    fill(page, "2026-04-01 2:00", Amount="10")
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("Is 2:00 AM or PM?")
    expect(page.get_by_role("alert")).to_be_focused()
    fill(page, "2026-04-01 1400")
    press(page, "Preview")
    expect(page.locator("#preview")).to_be_focused()
    fill(page, Amount="1000")
    page.get_by_label("Amount").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed since the last preview")
    assert office.ledger.head() == 8
    page.get_by_label("Amount").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Recorded as entry 9")
    assert office.last_entry()["fact"] == {"at": "2026-04-01T14:00:00-04:00", "amount": "1000.00", "reason": "Sampling"}

    page.goto("/record/DischargeObserved")
    page.get_by_text("More details").click()
    assert page.locator("#field-category-list option[value='water line flushing']").count() == 1
    fill(page, "2026-04-01", Case_number="x-1", Town="Town of Windsor", Premises="2 Lane", Category="fire fighting")
    press(page, "Record")
    expect(page.locator("#stops")).to_contain_text("case X-1 already")
    expect(page.locator("#preview")).to_contain_text("may exempt firefighting")
    page.get_by_label("Reason to go on anyway").fill("The county's own number")
    press(page, "Record anyway")
    expect(page.get_by_role("status")).to_contain_text("Recorded as entry 10")


@pytest.mark.slow
def test_a_form_and_its_file_outlast_the_sign_in_and_the_server(office, open_page, server, path, clock):
    page = open_page("clerk", java_script_enabled=False)
    page.goto(CHARGE)
    fill(page, Reason="Sampling")
    fill(page, "2026-04-01", Amount="12.34")
    page.get_by_label("Files").set_input_files(SCAN)
    clock.advance(hours=60)
    server.serve(path, clock)
    press(page, "Record")
    expect(page.get_by_role("status")).to_contain_text("Your form is saved")
    server.serve(path, clock)
    fill(page, Name=NAMES["clerk"], Password=PASSWORD)
    press(page, "Sign in")
    assert office.ledger.head() == 8
    press(page, "Back to the form")
    expect(page.get_by_label("Amount")).to_have_value("12.34")
    press(page, "Record")
    expect(page.get_by_role("status")).to_contain_text("Recorded as entry 9")
    assert office.ledger.attachment(office.last_entry()["fact"]["sha256"]) == SCAN["buffer"]
    assert server.app.state.site.saved_work.newest(NAMES["clerk"], "form") is None


@pytest.mark.slow
def test_a_case_that_was_opened_in_the_wrong_town_moves_with_its_number(office, open_page):
    office.ledger.record(opening("2026-04-01T09:00", case="X-2"))
    page = open_page("supervisor", java_script_enabled=False)
    page.goto("/entries/9/correct")
    fill(page, Town="City of Norwich", What_was_wrong="The wrong town", Void_approved_by="the director")
    press(page, "Preview")
    press(page, "Correct")
    expect(page.get_by_role("status")).to_contain_text("Recorded as")
    assert office.ledger.statement("X-2").town == "norwich"
    page.goto("/entries/10")
    expect(page.get_by_role("main")).to_contain_text("from Windsor to Norwich")


def resumed(client, response):
    values = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', response.text))
    return client.post(CHARGE, data=values | {"_do": "resume"})


def test_a_form_from_an_earlier_sign_in_is_kept_and_not_acted_on(office, clerk):
    stale = clerk.post(CHARGE, data=COST | {"_token": "old", "_do": "record"}, files=FILE)
    assert stale.status_code == 403 and "Nothing was recorded, because it is from an earlier sign-in" in words(stale)
    assert "stub.txt" in words(resumed(clerk, stale)) and office.ledger.head() == 8


def test_files_over_the_limits_are_named_and_the_rest_is_kept(office, clerk, monkeypatch):
    monkeypatch.setattr(bodies, "UPLOAD_LIMIT", 2**16)
    files = [("_files", (f"{n}.txt", b"x" * (2**16 if n == 3 else n + 1))) for n in range(22)]
    refused = clerk.send_form(CHARGE, COST, files=files, note="kept")
    assert refused.status_code == 413 and "Add 3.txt and 21.txt separately" in words(refused)
    assert refused.text.count('name="_files_kept"') == 20 and "kept</textarea>" in resumed(clerk, refused).text


def test_a_stranger_stores_nothing_and_another_account_reads_nothing(office, clerk, supervisor):
    stranger = office.client(cookies={office.site.cookie: "made up"})
    assert "saved-forms" not in stranger.post(CHARGE, data=COST, files=FILE).headers["location"]
    key = hidden(clerk.post(CHARGE, data=COST, files=FILE))["_saved"]
    assert (supervisor.get(f"/saved-forms/{key}").status_code, clerk.get(f"/saved-forms/{key}").status_code) == (
        404,
        200,
    )


@pytest.mark.parametrize("address", [CHARGE, "/attach?case=X-1"])
def test_a_file_chosen_twice_or_sent_twice_is_stored_once(office, clerk, address):
    form = COST | hidden(clerk.send_form(address, COST, files=FILE, do="preview"))
    again = {"_files": ("copy.txt", SCAN["buffer"])}
    places = [clerk.send_form(address, form, files=again).headers["location"] for _ in range(3)]
    assert places == ["/cases/X-1?recorded=9", *["/cases/X-1?already=9"] * 2]
    assert [each["type"] for each in office.ledger.entries(after=8)].count("EvidenceAttached") == 1


def test_a_likely_repeat_is_stopped_until_a_reason_is_given(office, clerk):
    office.ledger.record(seen(case="X-2"))
    take = "/record/ReceiptTaken?town=windsor&case=X-1"
    check = {"at": "2026-04-01", "amount": "10", "debts": "X-1 party 1", "payer": "Example LLC", "tender": "cash"}
    assert clerk.send_form(take, check).status_code == 303
    head, cited = office.ledger.head(), {"at": "2026-04-01", "number": "c 1", "method": "hand"}
    for address, values, said in [
        (take, check, "is for this payer and sum, on that day"),
        ("/record/CitationIssued?case=X-2", cited, "Citation C-1 is used already, in case X-1"),
        ("/notices/citation?case=X-2", cited, "Citation C-1 is used already, in case X-1"),
    ]:
        asked = clerk.send_form(address, values)
        assert asked.status_code == 409 and said in words(asked) and office.ledger.head() == head, words(asked)
    assert clerk.send_form(take, check, _anyway="A second payment").status_code == 303


def test_a_preview_is_shown_again_when_a_colleague_has_changed_the_case(office, clerk):
    form = COST | hidden(clerk.send_form(CHARGE, COST, do="preview"))
    office.ledger.record(fact("FinePaid", "2026-03-20", amount="500"))
    again = clerk.send_form(CHARGE, form)
    assert "has changed since" in words(again) and clerk.send_form(CHARGE, COST | hidden(again)).status_code == 303


def test_a_mistyped_time_on_a_case_page_keeps_the_page(reader):
    page = reader.get("/cases/X-1?as_of=2026-03-14&as_of_time=25+oclock")
    assert page.status_code == 422 and 'value="25 oclock"' in page.text and 'value="2026-03-14"' in page.text


@pytest.mark.parametrize(
    ("category", "near"),
    [
        ("fire fighting", True),
        ("hydrant flushing", True),
        ("ground water", True),
        ("sewage", False),
        ("unpermitted", False),
        ("irrigation", False),
    ],
)
def test_a_near_miss_is_advice_at_the_command_line(path, category, near):
    facts = ("--town", "windsor", "--premises", "2 Lane", "--at", "2026-04-01", "--category", category)
    ran = run_ms4("record", "DischargeObserved", "X-2", *facts, "--ledger", path)
    assert ran.code == 0 and ("category_near_miss" in ran.out) == near


def test_the_pages_use_plain_words(office, clerk):
    office.ledger.import_facts([*norwich_cited("N-1"), fact("LienRecorded", "2026-04-03", "N-1", amount="900")])
    assert re.search('name="amount"[^>]* required', clerk.get("/notices/citation?case=N-1").text)
    assert "lien_" not in words(clerk.get("/audit"))
    assert re.search(r"When ?Dec 1, 2020 12:00 PM", words(clerk.get("/entries/1")))
    assert clerk.get("/record?case=X-1").text.partition("<details")[0].count('href="/record/') <= 8


def test_the_api_is_described_as_it_answers(office):
    job = office.job("clerk")
    paths = job.get("/api/v1/openapi.json").json()["paths"]
    assert {"200", "201", "202"} <= paths["/api/v1/facts"]["post"]["responses"].keys()
    described = paths["/api/v1/reports/{name}"]["get"]["responses"]["200"]
    for format in ("json", "csv", "xlsx", "ics"):
        answer = job.head(f"/api/v1/reports/deadlines?format={format}")
        assert (answer.status_code, answer.content) == (200, b"")
        assert answer.headers["content-type"].partition(";")[0] in described["content"]
        assert {each for each in answer.headers if each.startswith("ms4-")} == {*map(str.lower, described["headers"])}
    assert office.client().head(office.site.link).status_code == 405
