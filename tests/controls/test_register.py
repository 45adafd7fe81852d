"""The register lists a reduction by its effect, the statement shows it, and the audit names it."""

import json
import os
import shutil
from collections import Counter
from datetime import datetime
from functools import cache

import pytest

from ms4_es import Ledger
from ms4_es.access.policy import Writer
from ms4_es.domain.case import Case
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import state
from tests import storm
from tests.controls.frauds import APPEAL, FRAUDS, GROUNDS, HEARD, RULING, TODAY, WAIVER, dollar_fines
from tests.support import ROOT, fact, norwich_cited, run_ms4, session_of, windsor_cited

PAID = fact("FinePaid", "2026-11-30", amount="100")


@pytest.fixture
def ledger(blank, tmp_path, clock):
    """With no accounts, so that nothing waits. Its case has entries 4 to 7."""
    ledger = Ledger(shutil.copy(blank, tmp_path / "open.ms4"), operator="clerk", clock=clock)
    ledger.import_facts(windsor_cited())
    return ledger


def faults(ledger, name):
    return next(each for each in ledger.audit().tests if each.name == name).faults


@pytest.mark.parametrize("name", FRAUDS)
def test_each_fraud_is_in_the_register_the_statement_and_the_audit(ledger, name):
    ledger.record(PAID)
    before = ledger.statement("X-1").money.balance
    (entry,) = ledger.import_facts([FRAUDS[name]]).entries
    statement = ledger.statement("X-1")
    (row,) = ledger.report("reductions").to_dicts()
    assert (row["entry"], row["amount"]) == (entry, str(before - statement.money.balance))
    assert (row["operator"], row["authenticated"], row["routine"]) == ("clerk", False, False)
    assert [each.reduced for each in statement.timeline if each.reduced] == [*statement.reductions] != []
    tests = {each.name: [fault.entries[0] for fault in each.faults] for each in ledger.audit().tests}
    assert tests["unapproved_reductions"] == tests["separate_duties"] == [entry]


def test_a_pack_a_void_and_ones_own_approval(ledger):
    (paid,) = ledger.record(PAID).entries
    (void,) = ledger.record({"type": "EntryVoided", "at": TODAY, "entry": paid, **GROUNDS}).entries
    (waiver,) = ledger.import_facts([WAIVER | {"approved_by": "CLERK", "at": "2026-11-21"}]).entries
    pack = ledger.adopt(dollar_fines(ledger))
    rows = [(each["entry"], each["amount"], each["delay_days"]) for each in ledger.report("reductions").to_dicts()]
    assert rows[:2] == [(void, "100.00", 1), (waiver, "400.00", 10)] and rows[2][:2] == (pack, "66732.00")
    assert [each.entries for each in faults(ledger, "unapproved_reductions")] == [(waiver,), (pack,)]
    assert ledger.statement("X-1").reductions[-1].undid.startswith("fines from $67,000.00 to $268.00; ")
    assert len(ledger.report("reductions", known_at=waiver).rows) == 2
    assert len(ledger.report("reductions", as_of="2026-11-25").rows) == 1


def test_a_case_that_is_voided_whole_stays_in_the_register(ledger):
    ledger.import_facts([{"type": "EntryVoided", "at": TODAY, "entry": each, **GROUNDS} for each in range(4, 8)])
    assert [each["amount"] for each in ledger.report("reductions").to_dicts()] == ["67000.00"]


def test_each_imported_negative_adjustment_has_its_row(ledger):
    waivers = [WAIVER | {"case": "N-1", "amount": each} for each in ("10", "20")]
    ledger.import_facts([*norwich_cited("N-1"), *waivers])
    rows = ledger.report("reductions").to_dicts()
    assert [(each["amount"], each["approver"]) for each in rows] == [("10.00", "treasurer"), ("20.00", "treasurer")]


def test_an_honest_case_raises_nothing(staff):
    staff.clerk.import_facts([APPEAL, HEARD])
    staff.officer.record(RULING)
    staff.clerk.record(fact("ReinspectionPassed", "2026-11-30T09:00"))
    staff.clerk.record(PAID)
    staff.deputy.approve(staff.boss.record(WAIVER).pending)
    rows = [
        (each["routine"], each["approver"], each["authenticated"])
        for each in staff.boss.report("reductions").to_dicts()
    ]
    assert rows == [(True, "officer", False), (True, None, False), (False, "deputy", True)]
    results = {each.name: each.result for each in staff.boss.audit().tests}
    assert {results[name] for name in ("unapproved_reductions", "separate_duties", "approvals", "controls")} == {
        "passed"
    }


def test_the_waiting_are_listed_at_any_point_of_knowledge(staff, clock):
    number = staff.clerk.record(FRAUDS["withdrawn, with no approver"]).pending
    clock.advance(days=15)
    (row,) = staff.boss.report("approvals", town="windsor", case="X-1").to_dicts()
    assert (row["entry"], row["type"], row["amount"]) == (number, "CitationWithdrawn", "70750.00")
    assert "waited 15 days" in faults(staff.boss, "controls")[0].message
    staff.boss.reject(number, reason="No")
    assert not staff.boss.report("approvals").rows and not staff.boss.report("reductions").rows
    assert staff.boss.report("approvals", known_at=number).to_dicts()[0]["amount"] == "67000.00"


def test_the_audit_says_when_controls_are_off_and_names_what_got_round_them(staff, with_staff):
    ran = run_ms4("audit", "--ledger", with_staff[0])
    assert "controls: Controls are off" in ran.out
    ledger = Ledger(staff.path, operator="clerk", clock=staff.clock)
    with pytest.MonkeyPatch.context() as patch:  # a program that writes to the database itself
        patch.setattr("ms4_es.access.policy.identify", lambda session: Writer("clerk", None, False, None))
        (forged,) = ledger.record(WAIVER).entries
    ended = staff.deputy.approve(staff.boss.end_controls(reason="Too slow").pending).entries
    assert [each.entries for each in faults(ledger, "controls")] == [(forged,), ended]


def falls_in(ledger):
    """By each case's statement before and after each transaction, which knows nothing of the register."""
    session, entries, falls = session_of(ledger), {each["entry"]: each for each in ledger.entries()}, {}
    town_at = cache(lambda town, count: Town(town.entries[:count]))

    def money(case, town, at, known):
        then = town_at(town, sum(each.entry <= known for each in town.entries))
        return state(Case([each for each in case.entries if each.entry <= known]), then, at, known).money

    for name in session.log.case_ids(len(entries)):
        case, town, _ = session.case(name)
        for start, end in {each.transaction for each in (*case.entries, *town.entries)}:
            if start > case.entries[0].entry:
                at = datetime.fromisoformat(entries[start]["recorded_at"])
                was, now = (money(case, town, at, known) for known in (start - 1, end))
                charged = was.balance + was.paid - now.balance - now.paid
                falls[name, start] = max(
                    max(charged, 0) + max(was.paid - now.paid, 0), now.written_off - was.written_off
                )
    return {key: fall for key, fall in falls.items() if fall}, entries


def check_the_register(ledger):
    (falls, entries), listed = falls_in(ledger), Counter()
    rows = [
        dict(zip(report.columns, row, strict=True)) for report in [ledger.report("reductions")] for row in report.rows
    ]
    for row in rows:
        listed[row["case"], entries[row["entry"]]["transaction"][0]] += row["amount"]
    assert falls and not {key: (listed[key], fall) for key, fall in falls.items() if listed[key] < fall}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("MS4_TEST_SEEDS", "1"))))
def test_no_balance_falls_without_a_row(tmp_path, seed):
    storm.build(tmp_path / "storm.ms4", seed + 1, 8, later=True)
    ledger = Ledger(tmp_path / "storm.ms4")
    ledger.adopt(dollar_fines(ledger))
    check_the_register(ledger)


def test_a_ledger_in_format_1_has_its_register(tmp_path):
    path = shutil.copy(ROOT / "tests/format1/ledger.ms4", tmp_path)
    rows = json.loads(run_ms4("report", "reductions", "--json", "--ledger", path).out)
    assert {"FineWaived", "DecisionEntered"} <= {each["type"] for each in rows}
