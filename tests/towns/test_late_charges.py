"""Late penalties and interest, against sums made a day at a time."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from fractions import Fraction
from random import Random

import pytest

from tests.law.facts import agreed, bounced, paid, went
from tests.support import fact, opening
from tests.towns.packs import PACKS, cited

WAIVER = {"reason": "hardship", "approved_by": "director"}


def billed(amount, case="X-1", town="kokomo"):
    """In Kokomo it is due on 2026-05-01."""
    bill = fact("CostsBilled", "2026-04-01", case, number="B-1", amount=amount, method="hand")
    return [opening("2026-03-02T09:00", town, case=case), bill]


@pytest.mark.parametrize("seed", range(2))
def test_interest_is_the_rounded_running_total_on_every_day(given, ledger, path, seed):
    chance, first = Random(seed), date(2026, 4, 2)
    principal = chance.randrange(50_000, 900_000)
    payments = {first + timedelta(chance.randrange(400)): chance.randrange(1, principal // 2) for _ in range(4)}
    then = given(
        *billed(f"{principal / 100:.2f}"),
        *(fact("FinePaid", f"{day}T23:30", amount=f"{sum / 100:.2f}") for day, sum in payments.items()),
    )
    ledger.project()
    exact, so_far, expected = Fraction(0), 0, {}
    for day in (first + timedelta(days) for days in range(420)):
        so_far += payments.get(day, 0)
        exact += Fraction(max(0, principal - so_far) * 8, 36500) * (day > date(2026, 5, 1))
        expected[str(day)] = principal + int(exact + Fraction(1, 2)) - so_far
    with closing(sqlite3.connect(path)) as sql:
        query = "SELECT as_of, balance_cents FROM ms4_v1_balances_as_of WHERE as_of BETWEEN ? AND ?"
        assert dict(sql.execute(query, [min(expected), max(expected)])) == expected
    for day in chance.sample([*expected], 4):
        assert (
            int(then(day).balance.replace(".", ""))
            == expected[day]
            == ledger.report("balances", as_of=day).rows[0][-1] * 100
        )


def test_interest_is_paid_last_and_bears_none(given):
    cost = fact("CostCharged", "2026-05-20", amount="100", reason="sampling")
    seen = given(*billed("3650"), cost, fact("FinePaid", "2026-06-01", amount="3760", number="B-1"))("2027-01-01")
    assert [(each["charge"], each["amount"]) for each in seen.data["allocations"]] == [
        ("bill", "3650.00"),
        ("cost", "100.00"),
        ("interest", "10.00"),
    ]
    assert (seen.money["interest"], seen.balance) == ("24.00", "14.00")
    [line] = [each for each in seen.data["lines"] if each["kind"] == "interest"]
    assert "30 days on $3,650.00 at 8% a year, over 365, is $24.00." in " ".join(line["working"])


def test_interest_follows_an_amended_rate_and_runs_on_under_an_agreement(given, ledger):
    ledger.adopt(PACKS["kokomo"].replace('percent = "8"', 'percent = "10"'), effective="2026-05-12")
    agreed = fact("InstallmentsAgreed", "2026-04-20", count=13, first_due="2026-06-01", approved_by="director")
    seen = given(*billed("3650"), agreed)("2026-05-21")
    assert (seen.money["interest"], seen.status("cost_payment")) == ("18.00", "stayed")
    assert "too_many_installments" in seen.codes


def test_a_protest_in_time_puts_interest_off_and_a_late_one_that_wins_cancels_it(given):
    def protest(case, day, outcome):
        decided = fact("DecisionEntered", "2026-06-10", case, kind="abatement_cost", outcome=outcome)
        return [*billed("3650", case), fact("AppealFiled", day, case, kind="abatement_cost"), decided]

    then = given(*protest("X-1", "2026-04-20", "liable"), *protest("L", "2026-05-20", "not_liable"))
    assert [then(day).money["interest"] for day in ("2026-06-10", "2026-06-20")] == ["0.00", "8.00"]
    assert then("2026-06-20").all("cost_payment") == [("2026-06-10", "missed")]
    assert [then(day, "L").balance for day in ("2026-05-31", "2026-12-31")] == ["3674.00", "0.00"]


def installments(day):
    return fact("InstallmentsAgreed", day, count=2, first_due="2026-04-15", approved_by="director")


@pytest.mark.parametrize(
    ("facts", "balances"),
    [  # $80 is due on April 1. The balances are those of April 2 and July 1
        ([fact("FinePaid", "2026-04-01T23:59", amount="80")], ("0.00", "0.00")),
        ([fact("FinePaid", "2026-04-02", amount="80")], ("80.00", "80.00")),
        (
            [fact("FinePaid", "2026-03-30", amount="50"), fact("PaymentReturned", "2026-04-06", amount="50")],
            ("60.00", "160.00"),
        ),
        (
            [fact("FinePaid", "2026-04-03", amount="50"), fact("PaymentReturned", "2026-04-06", amount="50")],
            ("160.00", "160.00"),
        ),
        ([fact("FineWaived", "2026-03-20", amount="30", **WAIVER)], ("100.00", "100.00")),
        ([fact("FineWaived", "2026-04-20", amount="80", **WAIVER)], ("160.00", "80.00")),
        ([fact("CitationWithdrawn", "2026-04-20", number="C-1", reason="error")], ("160.00", "0.00")),
        ([fact("AppealFiled", "2026-03-20")], ("80.00", "80.00")),
        ([fact("AppealFiled", "2026-04-03", mailed_at="2026-03-31")], ("160.00", "80.00")),
        ([fact("AppealFiled", "2026-03-20"), fact("AppealWithdrawn", "2026-05-04")], ("80.00", "160.00")),
        (
            [fact("AppealFiled", "2026-04-10"), fact("DecisionEntered", "2026-05-04", outcome="liable")],
            ("160.00", "160.00"),
        ),
        (
            [fact("AppealFiled", "2026-04-10"), fact("DecisionEntered", "2026-05-04", outcome="liable", amount="60")],
            ("160.00", "60.00"),
        ),
        ([installments("2026-03-20"), fact("FinePaid", "2026-04-15", amount="40")], ("80.00", "80.00")),
        (
            [installments("2026-03-20"), *(fact("FinePaid", f"2026-0{month}-15", amount="40") for month in (4, 5))],
            ("80.00", "0.00"),
        ),
        ([installments("2026-04-10")], ("160.00", "160.00")),
    ],
)
def test_a_late_penalty_is_on_what_was_unpaid_when_the_deadline_ended(given, ledger, facts, balances):
    then = given(*cited("templecity", amount="80"), *facts)
    for day, balance in zip(("2026-04-02", "2026-07-01"), balances, strict=True):
        assert then(day).balance == balance == str(ledger.report("balances", as_of=day).rows[0][-1])


def test_a_penalty_in_steps_and_a_flat_one(given):
    passed, paid = fact("ReinspectionPassed", "2026-03-02T12:00"), fact("FinePaid", "2026-04-20", amount="40")
    then = given(*cited("everytown"), passed, paid, *billed("500", "B", "everytown"))
    assert [then(day).money["penalties"] for day in ("2026-04-01", "2026-04-02", "2026-05-01", "2026-05-02")] == [
        "0.00",
        "50.00",
        "50.00",
        "80.00",
    ]
    assert then(case="B").money["penalties"] == "35.00"


def test_two_steps_that_an_appeal_put_off_to_one_day_are_each_charged_once(given, ledger):
    appeal = fact("AppealFiled", "2026-03-10"), fact("AppealWithdrawn", "2026-06-01"), fact("AppealFiled", "2026-07-01")
    assert (
        given(*cited("everytown"), fact("ReinspectionPassed", "2026-03-02T12:00"), *appeal)().money["penalties"]
        == "100.00"
    )
    assert not ledger.replay().mismatches and ledger.replay().money.penalties == 100


def test_a_dismissed_violation_takes_its_share_of_the_penalty_with_it(given):
    other = fact("ViolationFound", "2026-03-02T09:30", provision="9-9")
    decided = fact("DecisionEntered", "2026-05-04", outcome="liable", dismissed=["2"])
    assert (
        given(*cited("templecity", amount="150"), other, fact("AppealFiled", "2026-04-10"), decided)().balance
        == "150.00"
    )


def test_a_finding_of_fact_takes_back_a_penalty_from_its_own_day(given):
    found = fact(
        "FactFound", "2026-05-04", entry="cited", found_at="2026-03-04", officer="A. Example", reason="its date"
    )
    late = fact("FinePaid", "2026-04-03", amount="80")
    then = given(*cited("templecity", amount="80", id="cited"), late, fact("AppealFiled", "2026-04-10"), found)
    assert [then(day).balance for day in ("2026-05-03", "2026-05-04")] == ["80.00", "0.00"]


def test_a_joint_bill_bears_its_interest_once(given):
    seen, bill = billed("3650")
    owner = fact("PartyAdded", "2026-03-03", party="2", name="Example Owner", role="owner")
    then = given(seen, owner, bill | {"parties": ["1", "2"]}, fact("FinePaid", "2026-06-01", amount="1825", party="2"))
    assert [each["money"]["interest"] for each in (then("2026-06-10").data, *then("2026-06-10").data["parties"])] == [
        "28.00"
    ] * 3


def test_a_closure_moves_the_penalty_in_the_stored_tables(given, ledger):
    given(*cited("templecity", amount="80"))
    ledger.project()
    given({"type": "OfficeClosed", "at": "2026-03-31", "town": "templecity", "date": "2026-04-01"})
    ledger.project()
    assert [ledger.report("balances", as_of=day).rows[0][-1] for day in ("2026-04-02", "2026-04-03")] == [80, 160]


def test_a_payment_that_bounces_before_the_time_to_pay_ends_brings_one_penalty_at_its_end(given):
    bill = billed("1000", town="everytown")  # due on April 16, with a penalty of $35
    then = given(*bill, paid("2026-04-02", "1000"), bounced("2026-04-06", "1000"), paid("2026-04-16", "1000"))
    assert then("2026-04-30").balance == "0.00"
    given(bounced("2026-04-16", "1000"))
    assert (then("2026-04-16").balance, then("2026-04-17").balance) == ("1000.00", "1035.20")  # a day at 7.125%


@pytest.mark.parametrize(("day", "balance"), [("2026-04-16", "1000.20"), ("2026-04-17", "1035.20")])
def test_an_agreement_stays_a_penalty_if_it_is_made_by_the_last_day(given, day, balance):
    then = given(*billed("1000", town="everytown"), agreed(day, 2, "2026-05-01", number="B-1"))
    assert then("2026-04-17").balance == balance


def test_a_second_payment_of_interest_counts_what_the_first_paid(given):
    """$3,650 at 8% bears 80 cents a day, so ten days bear $8."""
    payments = paid("2026-05-12", "3655"), paid("2026-05-13", "10")
    seen = given(*billed("3650"), *payments)("2026-05-31")
    assert (seen.balance, [amount for *_, amount in went(seen)]) == ("-7.00", ["3650.00", "5.00", "3.00", "7.00"])
