"""A check that the first release lacked is advice where that release recorded the act, and stops it elsewhere."""

import shutil

import pytest
from argon2 import PasswordHasher

from ms4_es import Ledger, Unlawful
from ms4_es.application import users
from ms4_es.law.ordinance.rules import SINCE_RELEASE_1
from ms4_es.ledger import session_of
from tests.law.facts import CITED, CORRECTED, appealed, bounced, decided, paid
from tests.support import fact, run_ms4

APPEALED = [*CORRECTED, appealed("2026-03-20")]
PAID = [*CORRECTED, paid("2026-03-16", "250", receipt="R-1")]
HEARING = [
    fact("HearingScheduled", "2026-03-23", hearing_at="2026-04-14T10:00"),
    fact("HearingHeld", "2026-04-14T09:00", officer="Hearing officer", appeared="no"),
]
# Each check, with a case and the act that it then finds at fault.
CHECKS = {
    "decision_without_appeal": (CORRECTED, decided("2026-04-14")),
    "assessment_excessive": (APPEALED, decided("2026-04-14", amount="2000")),
    "plan_not_submitted": (CITED[:2], fact("PlanApproved", "2026-03-09T09:00", until="2026-04-01")),
    "violation_not_covered": (CITED[:2], fact("DischargeObserved", "2026-03-05T10:00", violation="new")),
    "receipt_repeated": (PAID, paid("2026-03-17", "250", receipt="R-1")),
    "receipt_unknown": (PAID, bounced("2026-03-17", "250", receipt="R-2")),
    "default_premature": ([*APPEALED, *HEARING], decided("2026-04-14T09:30", "default")),
    "fined_though_corrected": (CITED, fact("ReinspectionPassed", "2026-03-09T10:00")),
}


def test_every_later_check_is_here():
    assert SINCE_RELEASE_1 - {"early no-show"} <= CHECKS.keys()


@pytest.mark.parametrize("code", CHECKS)
def test_python_and_the_command_line_record_the_act_and_report_the_finding(ledger, path, tmp_path, code):
    case, act = CHECKS[code]
    ledger.import_facts(case)
    copy = shutil.copy(path, tmp_path / "copy.ms4")
    assert code in [each.finding.code for each in ledger.record(act).findings]
    options = [f"--{name}={value}" for name, value in act.items() if name not in ("type", "case")]
    ran = run_ms4("record", act["type"], "X-1", *options, "--ledger", copy)
    assert (ran.code, code in ran.out + ran.err, Ledger(copy).head()) == (0, True, ledger.head())


@pytest.mark.parametrize("code", CHECKS)
def test_under_controls_it_stops_the_act(ledger, path, clock, monkeypatch, code):
    monkeypatch.setattr(users, "_HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    case, act = CHECKS[code]
    ledger.import_facts(case)
    accounts = users.Accounts(session_of(ledger))
    for name in ("engineer", "director"):
        accounts.add(name, "supervisor", "made-up password for tests")
    supervisor = Ledger(path, clock=clock, token=accounts.new_token("engineer"))
    supervisor.adopt_controls()
    head = ledger.head()
    with pytest.raises(Unlawful, match=code):
        supervisor.record(act)
    assert ledger.head() == head
    supervisor.record(act, anyway="It did happen")
    assert ledger.head() > head


def test_a_default_with_no_lapse_and_no_hearing_stops_as_it_always_did(ledger):
    ledger.import_facts(APPEALED)
    with pytest.raises(Unlawful, match="default_premature"):
        ledger.record(decided("2026-04-14", "default"))
