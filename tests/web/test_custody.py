"""The web application says when a write waits or the clock is wrong, and lets a supervisor purge."""

import pytest

from ms4_es.store import database
from ms4_es.web.responses import advising
from tests.support import fact, session_of
from tests.web.office import words

GROUNDS = {"reason": "Wrong case", "approved_by": "town attorney"}


@pytest.fixture
def _impatient(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    monkeypatch.setattr(advising, "GRACE", 0.05)


@pytest.mark.usefixtures("_impatient")
def test_a_form_that_must_wait_says_so_and_is_then_recorded_once(office, supervisor, clerk, monkeypatch):
    with session_of(office.ledger).database.writing():
        sent = supervisor.send_form("/entries/8/void", _reason="Wrong case", _approved_by="town attorney")
        waiting = supervisor.get(sent.headers["location"])
        assert waiting.status_code == 202 and "waiting its turn" in words(waiting) and waiting.headers["refresh"]
        assert "script-src" not in waiting.headers["content-security-policy"]
        assert "What was wrong" in words(clerk.get(sent.headers["location"]))  # anyone else gets the empty form
    monkeypatch.setattr(advising, "GRACE", 60)
    for _ in range(2):
        assert "recorded=9" in supervisor.get(sent.headers["location"]).headers["location"]
    assert office.ledger.head() == 9


def test_a_clock_that_is_behind_is_named_in_the_api_and_on_pages(office, clock, reader):
    clock.advance(days=-2)
    answer = office.job("clerk").post("/api/v1/facts", json=fact("FinePaid", "2026-03-12", amount="1"))
    assert answer.status_code == 201 and "behind the ledger" in answer.headers["ms4-advisory"]
    assert "behind the ledger" in words(reader.get("/cases"))


def test_a_supervisor_purges_a_file_and_no_page_shows_it_again(office, supervisor, clerk):
    assert "/entries/8/purge" in supervisor.get("/entries/8").text
    assert clerk.send_form("/entries/8/purge", GROUNDS).status_code == 403
    assert supervisor.send_form("/entries/8/purge", GROUNDS | {"approved_by": "town engineer"}).status_code == 422
    assert "content purged" in words(
        supervisor.get(supervisor.send_form("/entries/8/purge", GROUNDS).headers["location"])
    )
    for address in (
        *("/entries/8", "/entries/8/void", "/cases/X-1", "/cases/X-1?known_at=8"),
        *("/reports/timeline", "/reports/timeline?known_at=8", "/exhibits?case=X-1"),
    ):
        page = words(clerk.get(address))
        assert "purged" in page.lower() and "outfall.jpg" not in page, address
    assert "outfall" not in str(office.ledger.steps("X-1"))
    assert clerk.get("/entries/8/file").status_code == 404


def test_the_api_purges(office):
    job, address = office.job("supervisor"), "/api/v1/entries/8/purge"
    assert office.job("clerk").post(address, json=GROUNDS).status_code == 403
    bodies = ([], {"reason": "Why"}, GROUNDS | {"reason": ["a"]}, GROUNDS | {"approved_by": None}, GROUNDS, GROUNDS)
    assert [job.post(address, json=each).status_code for each in bodies] == [422, 422, 422, 422, 201, 200]
    assert office.last_entry()["operator"] == "town engineer"
