"""Where payments go, and which of them gives way. In CORRECTED, C-1's fine is $250 and the daily fines are $1,000."""

import pytest

from tests.law.facts import (
    CITED,
    CORRECTED,
    WINDSOR,
    billed,
    bounced,
    cited,
    decided,
    paid,
    passed,
    refunded,
    statuses,
    table,
    waived,
    went,
)
from tests.support import fact


def parts(seen):
    return [(each["receipt"], each["charge"], each["amount"]) for each in seen.data["allocations"]]


def test_what_was_overpaid_is_freed_from_the_latest_payment_first(given):
    payments = [paid("2026-03-16", "750", receipt="R-1"), paid("2026-03-17", "500", receipt="R-2")]
    assert parts(given(*CORRECTED, *payments, waived("2026-03-20", "600"))()) == [
        ("R-1", "citation", "250.00"),
        ("R-1", "daily", "400.00"),
        ("R-1", "credit", "100.00"),
        ("R-2", "credit", "500.00"),
    ]


def test_a_payment_is_taken_back_from_where_it_went_last(given):
    seen = given(*CORRECTED, paid("2026-03-16", "750", receipt="R-1"), refunded("2026-03-30", "400"))()
    assert parts(seen) == [("R-1", "citation", "250.00"), ("R-1", "daily", "100.00")]
    assert seen.status("payment") == "met"


FIRST, SECOND = paid("2026-03-16", "250", receipt="R-1"), paid("2026-03-17", "250", receipt="R-2")
ONLY_FIRST, ONLY_SECOND = [("R-1", "citation", "250.00")], [("R-2", "daily", "250.00")]


@pytest.mark.parametrize(
    ("first", "second", "back", "left"),
    [
        ({}, {}, {"receipt": "R-1"}, ONLY_SECOND),
        ({}, {}, {}, ONLY_FIRST),
        ({"number": "C-1"}, {}, {"number": "C-1"}, ONLY_SECOND),
        ({}, {"number": "C-1"}, {}, ONLY_FIRST),
        ({"receipt": None}, {}, {}, [(None, "citation", "250.00")]),
        ({}, {"amount": "300"}, {}, [("R-2", "daily", "300.00")]),
        ({}, {}, {"amount": "400"}, [("R-1", "citation", "100.00")]),
        ({"amount": "1300"}, {}, {"amount": "1300"}, [("R-2", "citation", "250.00")]),
    ],
)
def test_the_payment_that_bounces_is_found_by_receipt_number_or_amount_and_else_is_the_latest(
    given, first, second, back, left
):
    assert parts(given(*CORRECTED, FIRST | first, SECOND | second, bounced("2026-03-20", "250") | back)()) == left


@pytest.mark.parametrize(
    ("back", "amount", "daily"),
    [
        (refunded, "250", [("R-1", "daily", "1000.00")]),
        (refunded, "300", [("R-1", "daily", "950.00")]),
        (bounced, "250", [("R-1", "daily", "750.00"), ("R-2", "daily", "250.00")]),
    ],
)
def test_a_refund_comes_out_of_any_credit_first_and_a_bounce_out_of_its_own_payment(given, back, amount, daily):
    seen = given(*CORRECTED, FIRST | {"amount": "1250"}, SECOND, back("2026-03-20", amount, receipt="R-1"))()
    assert parts(seen) == [*ONLY_FIRST, *daily]


def test_a_part_that_bounces_comes_out_of_its_payments_credit_before_its_debts(given):
    seen = given(*CORRECTED, FIRST | {"amount": "1300"}, bounced("2026-03-20", "100"))()
    assert parts(seen) == [*ONLY_FIRST, ("R-1", "daily", "950.00")]


def test_a_refund_from_a_check_that_bounces_is_owed_back_like_a_cost(given):
    check = [FIRST | {"amount": "1300"}, refunded("2026-03-18", "50"), bounced("2026-03-20", "1300", receipt="R-1")]
    seen = given(*CORRECTED, *check, paid("2026-03-23", "1300"))()
    assert (seen.balance, went(seen)) == (
        "0.00",
        [("citation", "C-1", "250.00"), ("daily", None, "1000.00"), ("cost", None, "50.00")],
    )


def test_a_decision_frees_what_was_paid_beyond_each_debt_to_the_cent(given):
    then = given(
        *CORRECTED, FIRST | {"amount": "1250"}, waived("2026-03-18", "0.01"), decided("2026-03-20", amount="200")
    )
    assert went(then("2026-03-18"))[1:] == [("daily", None, "999.99"), ("credit", None, "0.01")]
    assert went(then()) == [("citation", "C-1", "200.00"), ("credit", None, "1050.00")]


# C-2 adds no fine, and bills the four daily fines so far. Three more follow, so $2,000 is owed in all.
AGAIN = [*CITED, cited("2026-03-13T14:00", "C-2"), passed("2026-03-16T12:00")]
CUT = [waived("2026-03-12T12:00", "200"), waived("2026-03-12T13:00", "100")]


def toward(*amounts, number="C-2"):
    return [paid(f"2026-03-{day}", amount, number=number) for day, amount in enumerate(amounts, 17)]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (toward("1000"), ["missed", "met"]),
        (toward("999.99"), ["missed", "missed"]),
        (toward("600", "400"), ["missed", "met"]),
        (toward("1250", number=None), ["met", "met"]),
        (toward("1249.99", number=None), ["met", "missed"]),
        (toward("1000", "250", number=None), ["met", "met"]),
        (toward("1249.99", "0.01", number=None), ["met", "met"]),
        ([*toward("1000", "300", number=None), bounced("2026-03-20", "300")], ["met", "missed"]),
        ([*toward("1000", "250", number=None), bounced("2026-03-20", "0.01")], ["met", "missed"]),
        ([*toward("1000"), bounced("2026-03-20", "1000")], ["missed", "missed"]),
        ([*CUT, *toward("700")], ["missed", "met"]),
        ([*CUT, *toward("699.99")], ["missed", "missed"]),
        ([*toward("0.01"), waived("2026-03-20", "1749.99")], ["missed", "met"]),
        ([*toward("750", number=None), waived("2026-03-20", "1250")], ["met", "met"]),
        ([waived("2026-03-20", "1750")], ["missed", "moot"]),
        ([waived("2026-03-13T12:00", "1000")], ["missed", "moot"]),
        ([waived("2026-03-13T12:00", "999.99")], ["missed", "missed"]),
    ],
)
def test_a_later_citation_is_paid_once_the_daily_fines_that_it_billed_are(given, facts, expected):
    assert statuses(given(*AGAIN, *facts)(), "payment") == expected


def test_what_is_paid_on_a_later_citation_beyond_its_sum_goes_to_the_oldest_fine(given):
    seen = given(*AGAIN, *toward("600", "500", "20"))()
    assert [part[1:] for part in parts(seen)] == [
        ("daily", "600.00"),
        ("daily", "400.00"),
        ("citation", "100.00"),
        ("citation", "20.00"),
    ]


def test_a_payment_that_names_a_bill_goes_to_it_before_any_daily_fine(given):
    seen = given(*CORRECTED, billed("2026-03-16", "40"), paid("2026-03-17", "100", number="B-1"))()
    assert went(seen) == [("bill", "B-1", "40.00"), ("citation", "C-1", "60.00")]


@pytest.mark.parametrize(
    ("facts", "needed_from"),
    [
        ([paid("2026-03-11T12:00", "750")], "2026-03-12T11:00"),
        ([paid("2026-03-11T12:00", "1000")], "2026-03-13T11:00"),
        ([waived("2026-03-11T11:30", "250"), paid("2026-03-11T12:00", "750")], "2026-03-13T11:00"),
        ([waived("2026-03-11T12:00", "1000")], "2026-03-13T11:00"),
    ],
)
def test_a_demand_is_needed_again_with_the_first_period_that_is_not_paid_for(given, facts, needed_from):
    then = given(*CITED, *facts)
    assert [then(at).status("demand_notice") for at in (f"{needed_from[:11]}10:59", needed_from)] == ["moot", "open"]


@pytest.mark.parametrize("facts", [[*CORRECTED, paid("2026-03-16", "1249.99")], [CITED[0], CITED[3]]])
def test_a_demand_is_needed_while_a_cent_of_any_fine_is_unpaid(given, facts):
    assert given(*facts)().status("demand_notice") == "open"


# By the end of its time to pay, March 24, a citation and its fifteen periods come to $4,000.
WITH_DAILY = (
    WINDSOR
    + '\n[collections]\npayment_covers = "daily_fines_too"'
    + table("[collections.late_penalties]", percent="10")
)
OTHER = fact("DischargeObserved", "2026-03-05T10:00")


@pytest.mark.parametrize(
    ("facts", "penalty"),
    [
        (CITED, "400.00"),
        ([*CITED, paid("2026-03-20", "4000")], "0.00"),
        ([*CITED, paid("2026-03-20", "3999.90")], "0.01"),
        ([*CITED, waived("2026-03-20", "1000")], "300.00"),
        ([*CITED, OTHER, paid("2026-03-24T12:00", "2000")], "600.00"),
        ([*CITED, OTHER, paid("2026-03-24T12:00", "5000")], "300.00"),
        ([*CITED[:3], OTHER, *[cited("2026-03-10T14:00", f"C-{n}", violations=[n]) for n in "12"]], "800.00"),
    ],
)
def test_where_a_citation_bills_its_daily_fines_too_those_to_its_deadline_bear_the_penalty(
    given, ledger, facts, penalty
):
    ledger.adopt(WITH_DAILY)
    assert given(*facts)("2026-03-31").money["penalties"] == penalty


def test_a_demand_is_needed_while_only_a_late_penalty_is_unpaid(given, ledger):
    ledger.adopt(WITH_DAILY)
    then = given(*CORRECTED, paid("2026-04-01", "1250"), paid("2026-04-02", "125"))
    assert [then(day).status("demand_notice") for day in ("2026-04-01", "2026-04-02")] == ["open", "moot"]
