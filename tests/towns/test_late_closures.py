"""A closure recorded after a case's last fact still reaches its stored rows, if a count ran through that day."""

import pytest

from tests.law.facts import CITED, WINDSOR, decided
from tests.support import fact
from tests.towns.packs import cited

DECIDED = [*cited("everytown"), fact("AppealFiled", "2026-03-03"), decided("2026-03-13T10:00")]


def closed(ledger, town, day):
    ledger.project()
    ledger.record({"type": "OfficeClosed", "town": town, "date": day, "at": day})


def due(ledger, rule):
    return [row["due"] for row in ledger.report("deadlines").to_dicts() if row["rule"] == rule]


@pytest.mark.parametrize(("day", "expected"), [("2026-03-24", "2026-03-25"), ("2026-03-25", "2026-03-24")])
def test_a_deadline_moves_for_a_closure_on_its_last_day_and_not_after(ledger, day, expected):
    ledger.adopt(WINDSOR)
    ledger.import_facts(CITED)
    closed(ledger, "windsor", day)
    assert due(ledger, "payment") == [expected]


def test_a_late_penalty_moves_with_the_time_to_pay_a_decision(ledger):
    """Ten business days from March 13 end on March 27."""
    ledger.import_facts(DECIDED)
    before = ledger.report("balances", as_of="2026-03-28").to_dicts()
    closed(ledger, "everytown", "2026-03-27")
    after = ledger.report("balances", as_of="2026-03-28").to_dicts()
    assert after != before and after[0]["balance"] == str(ledger.statement("X-1", as_of="2026-03-28").money.balance)
    assert ledger.replay().mismatches == ()
