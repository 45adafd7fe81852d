from datetime import UTC, datetime

import pytest

from tests.support import NOW


class Seen:
    """A statement's JSON, with short ways to ask about it."""

    def __init__(self, statement):
        self.data = statement.to_dict()
        self.money = self.data["money"]
        self.balance = self.money["balance"]
        self.codes = {each["code"] for each in self.data["findings"]}
        self.continuing = {each["id"]: each["continuing"] for each in self.data["violations"]}

    def all(self, rule):
        return [(each["due"], each["status"]) for each in self.data["deadlines"] if each["rule"] == rule]

    def deadline(self, rule):
        [found] = [each for each in self.data["deadlines"] if each["rule"] == rule]
        return found

    def status(self, rule):
        return self.deadline(rule)["status"]

    def finding(self, code):
        [found] = [each for each in self.data["findings"] if each["code"] == code]
        return found


@pytest.fixture
def given(ledger, clock, monkeypatch):
    """given(facts)(as_of) is what the ledger then says of case X-1."""
    monkeypatch.setattr("ms4_es.reports.projector.catch_up_after_write", lambda session: None)  # a report does it
    clock.now = datetime(2031, 1, 1, tzinfo=UTC)

    def record(*facts):
        ledger.import_facts(facts)
        return lambda as_of=NOW, case="X-1", **readings: Seen(ledger.statement(case, as_of=as_of, readings=readings))

    return record
