"""The day's lists are read from one state of the ledger."""

from concurrent.futures import ThreadPoolExecutor

from ms4_es.reports import today
from tests.support import fact, opening


def test_a_case_that_another_clerk_imports_meanwhile_waits_for_the_next_look(ledger, monkeypatch):
    nearly_barred = [opening("2026-01-02"), fact("CitationIssued", "2026-01-15", number="C", method="hand")]
    report = today.report

    def with_an_import_between(session, name, **question):
        if name == "waiting":
            with ThreadPoolExecutor(1) as other_clerk:
                other_clerk.submit(ledger.import_facts, nearly_barred).result()
        return report(session, name, **question)

    with monkeypatch.context() as patch:
        patch.setattr(today, "report", with_an_import_between)
        day = ledger.today()
    assert day.cases == 0 and not any(day.lists.values())
    assert [task.case for task in ledger.today().lists["barred"]] == ["X-1"]
