from tests.documents.samples import text_of
from tests.support import fact, windsor_cited
from tests.web.office import words


def test_a_reader_gets_the_decision_and_the_record_from_the_cases_page_and_the_api(office, reader):
    office.ledger.import_facts([fact("DecisionEntered", "2026-04-24", outcome="liable", amount="1500")])
    page, job = reader.get("/cases/X-1").text, office.job("read-only")
    assert 'href="/decisions/X-1?entry=%239"' in page and '<button name="record" value="yes">' in page
    for address, said in (("/decisions/X-1?entry=%239", "$1,500.00 is assessed"), ("/packets/X-1?record=yes", "Index")):
        pdf = reader.get(address).content
        assert said in text_of(pdf)
        assert job.get(f"/api/v1{address}").content == pdf


def test_a_clerk_marks_a_field_and_the_public_copy_leaves_it_out(office, clerk):
    address = "/withhold?case=X-1"
    assert "Entry 4, respondent: Example LLC" in words(clerk.get(address))
    assert "needs it" in words(clerk.send_form(address, entry="#4 respondent"))
    assert clerk.send_form(address, entry="#4 respondent", reason="A minor").status_code == 303
    for asked in ("yes", "true", ""):
        copy = clerk.get(f"/packets/X-1?format=html&public={asked}")
        assert "Example LLC" not in copy.text and "A minor" in copy.text


def test_a_job_marks_a_phrase_once_and_the_files_name_gives_nothing_away(office):
    job, mark = office.job("clerk"), {"case": "X-1", "phrase": "x 1", "reason": "A made-up reason", "id": "m-1"}
    sent = (mark, mark, mark | {"prase": "x"}, mark | {"entry": [4], "phrase": None}, {}, [])
    assert [job.post("/api/v1/withholdings", json=each).status_code for each in sent] == [201, 200, 422, 422, 422, 422]
    copy = job.get("/api/v1/packets/X-1?format=html&public=true")
    assert "X-1" not in copy.headers["content-disposition"] and "Case X-1" not in copy.text


def test_the_notice_that_the_case_needs_next_comes_first_and_each_says_what_it_starts(office, clerk):
    office.ledger.import_facts(windsor_cited("Y-2")[:1])
    first = "Draft a notice Notice to correct a violation Starts 72 hours to correct the violation. It must come before"
    assert first in words(clerk.get("/cases/Y-2")) and "It starts no time to correct" in words(clerk.get("/cases/Y-2"))
    assert "Draft a notice Notice of unpaid citation Starts 10 days to ask" in words(clerk.get("/cases/X-1"))
