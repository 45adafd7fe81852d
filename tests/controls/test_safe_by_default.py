"""Nobody has to switch safety on, and nothing weakens a debt without a row in the register."""

import os
import random
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest

from ms4_es import Ledger, LedgerError, LikelyRepeat
from tests import storm
from tests.controls.frauds import APPEAL, RULING, TODAY, WAIVER
from tests.law.walks import PACKS, PARTIES, PLOTS, Walk
from tests.support import fact, norwich_cited

RECEIPT = {"type": "ReceiptTaken", "town": "windsor", "at": TODAY, "receipt": "R-1", "payer": "P", "tender": "cash"}
BILLED = [
    *norwich_cited("N-1"),
    fact("AbatementCompleted", "2026-04-01", "N-1", reason="consent"),
    fact("CostsBilled", "2026-04-02", "N-1", number="B-1", amount="900", method="hand"),
    fact("LienRecorded", "2026-08-01", "N-1", amount="900"),
]
WEAKENINGS = {
    "a release": (fact("PartyReleased", TODAY, party="1", reason="Sold"), "less would be owed in a year"),
    "a new name": (fact("RespondentIdentified", TODAY, respondent="Nobody Inc"), "passes to Nobody Inc"),
    "installments": (
        fact("InstallmentsAgreed", TODAY, count=120, first_due="2040-01-01", approved_by="clerk"),
        "120 installments from 2040-01-01",
    ),
    "an unpaid lien": (fact("LienReleased", TODAY, "N-1"), "unpaid lien goes from $900.00 to $0.00"),
}


@pytest.mark.parametrize("name", WEAKENINGS)
def test_what_weakens_a_debt_waits_and_is_then_in_the_register(staff, name):
    weakening, words = WEAKENINGS[name]
    staff.clerk.import_facts(BILLED)
    number = staff.clerk.record(weakening, anyway="It happened").pending
    assert words in staff.boss.proposal(number).effects[0].undoes
    staff.boss.approve(number)
    (row,) = staff.boss.report("reductions").to_dicts()
    assert (row["type"], row["approver"], row["routine"]) == (weakening["type"], "boss", False)


def test_a_clerks_decision_waits_even_if_it_takes_nothing_off_today(staff):
    staff.clerk.record(APPEAL, anyway="It came late")
    assert staff.clerk.record(RULING | {"at": TODAY, "amount": None, "daily_amount": "0"}, anyway="So decided").pending


def test_with_one_supervisor_a_clerks_reduction_waits_and_the_supervisors_does_not(ledger, clock):
    accounts = ledger.accounts()
    accounts.remove("deputy")
    clerk, boss = (Ledger(ledger._location, clock=clock, token=accounts.new_token(name)) for name in ("clerk", "boss"))
    number = clerk.record(WAIVER | {"approved_by": None}).pending
    assert boss.approve(number).amount == 400 and not boss.controls().in_force
    assert boss.record(WAIVER | {"amount": "1"}).recorded == 1
    assert [row["approver"] for row in boss.report("reductions").to_dicts()] == ["boss", "treasurer"]


def test_the_rule_starts_with_an_accounts_next_write_and_not_again_once_it_is_ended(with_staff, ledger, path, clock):
    clerk, boss, deputy = (Ledger(path, clock=clock, token=with_staff[1][name]) for name in ("clerk", "boss", "deputy"))
    ledger.record(fact("NoteAdded", TODAY, note="With no account"))
    assert not ledger.controls().in_force and ledger.record(WAIVER).pending
    clerk.record(fact("NoteAdded", TODAY, note="With one"))
    assert ledger.controls().in_force
    deputy.approve(boss.end_controls(reason="Too slow").pending)
    ledger.start_controls_if_due()
    assert boss.record(WAIVER | {"amount": "1"}).recorded == 1 and not ledger.controls().in_force
    assert clerk.record(WAIVER | {"amount": "2"}).pending


def test_an_inspection_is_not_routine_from_someone_who_took_money_in_the_case(staff):
    passed = fact("ReinspectionPassed", "2026-11-30T09:00")
    staff.clerk.record(fact("FinePaid", TODAY, amount="100"))
    assert staff.clerk.preview(passed).needs_approval and not staff.boss.preview(passed).needs_approval


def test_the_approver_is_the_account_that_approved_and_a_retry_still_finds_its_entry(staff, clock):
    waiver = WAIVER | {"id": "w1", "at": "now", "approved_by": "finance"}
    number = staff.clerk.record(waiver).pending
    clock.advance(minutes=5)
    assert staff.clerk.record(waiver).pending == number and "finance" not in staff.boss.proposal(number).summary
    done = staff.boss.approve(number)
    assert staff.clerk.record(waiver).entries == done.entries
    line = staff.clerk.statement("X-1").timeline[-1]
    assert line.fields["approved_by"] == "boss" and "finance" not in line.summary


def test_a_waiver_like_one_that_waits_is_stopped_whoever_sends_it(staff, clock):
    number = staff.clerk.record(WAIVER).pending
    clock.advance(days=1)
    with pytest.raises(LikelyRepeat, match=f"proposal {number}"):
        staff.boss.record(WAIVER | {"at": "now"})


def test_cash_that_leaves_a_receipt_or_a_deposit_waits_with_both_sums(staff):
    taken = staff.clerk.record(RECEIPT | {"amount": "3900", "applied": ["X-1=900"]}).entries[0]
    short = {"type": "DepositMade", "town": "windsor", "at": TODAY, "deposit": "D-1", "receipts": ["R-1"]}
    deposit = staff.clerk.record(short | {"amount": "900", "discrepancy": "Counted short"}).pending
    assert staff.boss.proposal(deposit).amount == 3000
    staff.boss.reject(deposit, reason="Count again")
    number = staff.clerk.correct(taken, {"amount": "900"}, reason="Typed wrong").pending
    (effect,) = staff.boss.proposal(number).effects
    assert (effect.amount, effect.undoes) == (3000, "cash from receipt R-1 goes from $3,900.00 to $900.00")
    staff.boss.approve(number, amount="3000")
    assert [(row["case"], row["amount"]) for row in staff.boss.report("reductions").to_dicts()] == [(None, "3000.00")]


def test_a_hearing_officer_corrects_their_own_entry_and_nobody_elses(staff):
    staff.clerk.record(APPEAL, anyway="It came late")
    appeared = fact("AppearanceEntered", "2026-11-20T10:00", name="Misspelt", side="town", capacity="witness")
    (entry,) = staff.officer.record(appeared).entries
    assert staff.officer.correct(entry, {"name": "Made-up Witness"}, reason="Spelling").recorded == 2
    with pytest.raises(LedgerError, match=r"hearing officer|role of officer"):
        staff.officer.correct(5, {"at": "2026-03-07"}, reason="Mine now")


def debts(ledger, case, now):
    """By the public statement alone: each party's name, and what it is charged and has paid, now and in a year."""
    found = {}
    for when in (now, now + timedelta(days=365)):
        for party in ledger.statement(case, as_of=when).parties:
            money, name = party.money, party.name if party.money.balance > 0 else None
            found[party.id, when] = money.balance + money.paid - money.interest - money.penalties, money.paid, name
    return found


def is_weaker(before, after):
    for key, (charged, paid, name) in before.items():
        now_charged, now_paid, now_name = after.get(key, (Decimal(0), Decimal(0), None))
        if now_charged < charged or now_paid < paid or (name and now_name and name != now_name):
            return True
    return False


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("MS4_TEST_SEEDS", "2"))))
def test_nothing_on_a_random_walk_weakens_a_debt_without_a_row_in_the_register(tmp_path, seed):
    rng, now, weakened = random.Random(seed), storm.START, 0
    ledger = Ledger.create(tmp_path / "walk.ms4", packs=rng.choice([*PACKS.values()]), clock=lambda: now)
    for number in range(3):
        walk, expected = Walk(rng, f"S-{number}", [rng.choice(PARTIES), rng.choice(PLOTS)], 20), []
        for step in walk.steps:
            now += timedelta(hours=rng.choice(storm.GAPS))
            with suppress(LedgerError):
                head, before = ledger.head(), debts(ledger, walk.case, now) if walk.stored else {}
                walk.take(ledger, step, now)
                if is_weaker(before, debts(ledger, walk.case, now)):
                    expected.append(range(head + 1, ledger.head() + 1))
        rows = {row["entry"] for row in ledger.report("reductions", case=walk.case).to_dicts()}
        assert [entries for entries in expected if rows.isdisjoint(entries)] == []
        weakened += len(expected)
    assert weakened
