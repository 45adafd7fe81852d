import json

from ms4_es import Attachment
from tests.documents.samples import PHOTOGRAPHER, photograph, png, text_of
from tests.support import fact, opening, windsor_cited
from tests.web.office import words


def test_a_reader_gets_the_decision_and_the_record_from_the_cases_page_and_the_api(office, reader):
    office.ledger.import_facts([fact("DecisionEntered", "2026-04-24", outcome="liable", amount="1500")])
    page, job = reader.get("/cases/X-1").text, office.job("read-only")
    assert 'href="/decisions/X-1?entry=%239"' in page and '<button name="record" value="yes">' in page
    public = "/packets/X-1?record=yes&public=yes"
    assert public.replace("&", "&amp;") in page and reader.get(public).content.startswith(b"%PDF")
    for address, said in (("/decisions/X-1?entry=%239", "$1,500.00 is assessed"), ("/packets/X-1?record=yes", "Index")):
        pdf = reader.get(address).content
        assert said in text_of(pdf)
        assert job.get(f"/api/v1{address}").content == pdf


def test_a_clerk_marks_a_field_and_the_public_copy_leaves_it_out(office, clerk):
    assert "Discharge observed, Mar 5, 2026: 1 " in words(clerk.get("/exhibits?case=X-1"))
    address = "/withhold?case=X-1&entry=4"
    assert "Respondent: Example LLC" in words(clerk.get(address))
    assert "needs it" in words(clerk.send_form(address, field="respondent", reach="public"))
    assert clerk.send_form(address, field="respondent", reach="public", reason="A minor").status_code == 303
    for asked in ("yes", "true", ""):
        copy = clerk.get(f"/packets/X-1?format=html&public={asked}")
        assert "Example LLC" not in copy.text and "A minor" in copy.text


def test_a_clerk_looks_at_each_exhibit_and_releases_or_withholds_it(office, clerk):
    files = [Attachment("drain.jpg", photograph()), Attachment("form.png", png(20, 20))]
    drain, form = office.ledger.attach("X-1", files, at="2026-03-11").entries
    assert f'<img src="/exhibits/{drain}?page=1"' in clerk.get("/exhibits?case=X-1").text
    shown = clerk.get(f"/exhibits/{drain}")
    assert shown.headers["content-type"] == "image/jpeg" and PHOTOGRAPHER.encode() not in shown.content
    assert clerk.send_form("/exhibits?case=X-1", exhibit=f"#{drain}").status_code == 303
    assert "attached no file" in words(clerk.send_form("/exhibits?case=X-1", exhibit="#4"))
    assert clerk.send_form(f"/withhold?case=X-1&exhibit={form}", reason="A face", reach="everywhere").status_code == 303
    listed = office.job("clerk").get("/api/v1/exhibits/X-1").json()["exhibits"][-2:]
    assert [(one["state"], one["to_parties"]) for one in listed] == [("released", "released"), ("withheld", "withheld")]


def test_a_job_releases_an_exhibit_once(office):
    [exhibit] = office.ledger.attach("X-1", [Attachment("drain.jpg", photograph())], at="2026-03-11").entries
    job, body = office.job("clerk"), {"case": "X-1", "exhibit": exhibit, "id": "r-1"}
    sent = (body, body, {"case": "X-1"}, body | {"exibit": 1}, {"case": "X-1", "text_through": "4"}, [])
    assert [job.post("/api/v1/releases", json=one).status_code for one in sent] == [201, 200, 422, 422, 422, 422]


def test_the_link_for_the_other_side_and_its_page_do_not_name_the_complainant(office, reader):
    office.ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant="Ada Okonkwo"))
    office.ledger.record(
        fact("ReinspectionFailed", "2026-03-12", note="With Okonkwo", by="Mrs. Okonkwo"), anyway="A test"
    )
    contentions = json.dumps([{"name": "Okonkwo is wrong", "entry": office.ledger.head(), "without": True}])
    page = reader.get("/whatif/X-1", params={"contentions": contentions}, follow_redirects=True)
    for seen in (page, reader.get(str(page.url).replace("%5Bwithheld%5D", "Okonkwo"), follow_redirects=True)):
        assert "[withheld] is wrong" in seen.text and "okonkwo" not in f"{seen.url}{seen.text}".lower()


def test_a_job_marks_a_phrase_once_and_the_files_name_gives_nothing_away(office):
    job, mark = office.job("clerk"), {"case": "X-1", "phrase": "x 1", "reason": "A made-up reason", "id": "m-1"}
    sent = (mark, mark, mark | {"prase": "x"}, mark | {"entry": [4], "phrase": None}, {}, [])
    assert [job.post("/api/v1/withholdings", json=each).status_code for each in sent] == [201, 200, 422, 422, 422, 422]
    copy = job.get("/api/v1/packets/X-1?format=html&public=true")
    assert "X-1" not in copy.headers["content-disposition"] and "Case X-1" not in copy.text


def test_the_notice_that_the_case_needs_next_comes_first_and_each_says_what_it_starts(office, clerk):
    office.ledger.import_facts(windsor_cited("Y-2")[:1])
    first = "Write a notice Notice to correct a violation Starts 72 hours to correct the violation. It must come before"
    assert first in words(clerk.get("/cases/Y-2")) and "It starts no time to correct" in words(clerk.get("/cases/Y-2"))
    assert "Write a notice Notice of unpaid citation Starts 10 days to ask" in words(clerk.get("/cases/X-1"))
