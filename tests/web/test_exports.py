"""Another system's export, by the import page and the API."""

import re

from tests.importing.samples import export
from tests.web.office import hidden, words

MAP = ("map.toml", export("tickets-map.toml"))


def files(month):
    return {"file": ("tickets.csv", export(f"tickets-{month}.csv")), "map": MAP}


def test_a_later_export_is_previewed_with_its_changes(office, clerk):
    clerk.send_form("/import", files=files("january"))
    assert "if this is a later export, give its date" in words(
        clerk.send_form("/import", files=files("march-paid"), do="preview")
    )
    assert "T2 is absent from the source" in words(clerk.send_form("/import", files=files("march-gone"), do="preview"))
    preview = clerk.send_form("/import", files=files("march-paid"), do="preview", exported="2026-03-31")
    assert "paid went from 40.00 to 100.00. Fine paid, $60.00, on Mar 31, 2026" in words(preview)
    clerk.send_form("/import", hidden(preview), exported=re.search('name="exported" value="(.*?)"', preview.text)[1])
    assert office.last_entry()["fact"]["at"] == "2026-03-31"


def test_the_page_and_the_api_give_the_same_draft(office, clerk):
    file = {"file": files("january")["file"]}
    draft = clerk.send_form("/import", files=file, do="draft", town="norwich")
    assert 'key = "no"' in draft.text and "map.toml" in draft.headers["content-disposition"]
    assert office.job("clerk").post("/api/v1/imports/draft-map?town=norwich", files=file).text == draft.text


def test_the_api_takes_an_export_and_its_map(office):
    job, address = office.job("clerk"), "/api/v1/imports/file"
    assert job.post(address, files=files("january")).status_code == 201
    assert job.post(address, files=files("march-paid"), data={"dry_run": "true"}).status_code == 422
    assert job.post(address, json={}).json()["problems"][0]["field"] == "file"
    answers = [
        job.post(f"{address}?exported=2026-03-31{more}", files=files("march-paid")) for more in ("&dry_run=1", "", "")
    ]
    assert [(each.status_code, each.json()["recorded"]) for each in answers] == [(200, 2), (201, 2), (200, 0)]
    assert answers[1].json()["reconciliation"]["changes"][0]["recorded"] == "FinePaid"


def test_an_edited_row_is_recorded_only_once_it_is_said_to_be_new(office, clerk):
    rows = "type,case,at,amount\nFinePaid,X-1,2026-04-01,{}\n"
    clerk.send_form("/import", files={"file": ("facts.csv", rows.format(101))})
    asked = clerk.send_form("/import", files={"file": ("facts.csv", rows.format(110))})
    assert "amount is '110.00' here and '101.00' there (entry 9" in words(asked)
    assert office.ledger.head() == 9 and "Nothing is stored yet" in words(asked)
    assert "Recorded 1 fact" in words(clerk.send_form("/import", hidden(asked), _anyway="A second check"))
