"""A pack's sentences, and its own steps, in the web application."""

from tests.support import fact, opening
from tests.towns.packs import PACKS


def test_counsel_can_read_the_rules_in_force(reader, ledger):
    assert 'href="/rules/windsor' in reader.get("/ledger").text
    assert "has 72 hours from a notice" in reader.get("/rules/windsor").text
    assert reader.get("/rules/nowhere").status_code == 404


def test_an_own_step_is_on_today_and_in_its_form(clerk, ledger):
    ledger.adopt(PACKS["everytown"])
    seen = opening("2026-11-02T09:00", "everytown", case="E-1")
    ledger.import_facts([seen, fact("NoticeServed", "2026-11-02T10:00", "E-1", method="hand")])
    assert "Confer with the respondent" in clerk.get("/").text
    assert '<option value="conference"' in clerk.get("/record/StepTaken?case=E-1").text
