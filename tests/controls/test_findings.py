"""Adopting a version of the facts, under the two-person rule."""

import pytest

from tests.support import fact

VERSION = [
    {"name": "served later", "entry": 5, "changes": {"at": "2026-03-07T10:00", "remedy": "None stated"}},
    {"name": "stopped", "fact": {"type": "ReinspectionPassed", "at": "2026-03-15T12:00"}},
    {"name": "from receipt", "reading": "accrual_start=citation_received"},
]


@pytest.mark.parametrize("who", ["officer", "clerk"])
def test_an_officers_findings_wait_for_nobody_and_a_clerks_wait_whole(staff, who):
    staff.boss.approve(staff.clerk.record(fact("AppealFiled", "2026-03-17")).pending)
    before, priced = staff.balance(), staff.clerk.whatif("X-1", VERSION).versions[-1].money.balance
    made = getattr(staff, who).adopt_version("X-1", VERSION, officer="Example Officer", reason="The log")
    assert bool(made.pending) == (who == "clerk")
    if made.pending:
        assert staff.balance() == before and staff.clerk.today().approvals == 1
        staff.boss.approve(made.pending)
    assert staff.balance() == priced < before
