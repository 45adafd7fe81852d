"""Installments and write-offs. In BILLED, $3,100 is owed: a fine of $100 and bill B-1."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    agreed,
    billed,
    bounced,
    lien,
    money,
    paid,
    waived,
    withdrawn,
    written_off,
)
from tests.support import fact

BILLED = [*ABATED, billed()]
THREE = [*BILLED, agreed("2026-04-20", 3, "2026-05-31", number="B-1")]  # $1,000 on May 31, June 30 and July 31


def installments(seen):
    return [each["status"] for each in seen.data["deadlines"] if each["rule"] == "installment"]


def amounts(seen):
    return [each["subject"].split()[-1] for each in seen.data["deadlines"] if each["rule"] == "installment"]


def test_installments_keep_their_day_of_the_month_closed_or_not(given):
    seen = given(*BILLED, agreed("2026-12-01", 4, "2027-01-31"))("2026-12-02")
    assert [due for due, _ in seen.all("installment")] == ["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ({}, ["$966.66", "$966.66", "$966.68"]),
        ({"number": "B-1"}, ["$933.33", "$933.33", "$933.34"]),
        ({"number": "C-1"}, ["$33.33", "$33.33", "$33.34"]),
        ({"amount": "1000.01"}, ["$333.33", "$333.33", "$333.35"]),
    ],
)
def test_installments_divide_what_is_unpaid_with_the_odd_cents_last(given, terms, expected):
    seen = given(*BILLED, paid("2026-04-15", "200", number="B-1"), agreed("2026-04-20", 3, "2026-05-31", **terms))()
    assert (amounts(seen), seen.balance) == (expected, "2900.00")


def test_an_installment_is_met_once_the_payments_since_the_agreement_reach_it(given):
    payments = [paid(day, amount, number="B-1") for day, amount in (("2026-05-31", "1999.99"), ("2026-07-01", "0.01"))]
    then = given(*THREE, *payments, paid("2026-06-01", "100", number="C-1"))
    assert installments(then("2026-06-30")) == ["met", "open", "open"]
    assert installments(then("2026-08-01")) == ["met", "late", "missed"]


def test_a_payment_before_the_agreement_meets_no_installment(given):
    seen = given(*BILLED, paid("2026-04-15", "2000"), agreed("2026-04-20", 2, "2026-05-31"))("2026-06-01")
    assert installments(seen) == ["missed", "open"]


def test_a_bounce_unmeets_an_installment(given):
    then = given(*THREE, paid("2026-05-29", "1000", receipt="R-1"), bounced("2026-06-03", "1000", receipt="R-1"))
    assert [installments(then(day))[0] for day in ("2026-06-02", "2026-06-03")] == ["met", "missed"]


def test_the_bill_and_the_lien_are_stayed_while_no_installment_stands_missed(given):
    then = given(*THREE, paid("2026-06-10", "1000", number="B-1"))
    moments = ("2026-05-31T23:59:59", "2026-06-01T00:00", "2026-06-10", "2026-07-01")
    assert [then(at).status("cost_payment") for at in moments] == ["stayed", "missed", "stayed", "missed"]
    assert [then(at).status("lien") for at in moments] == ["stayed", "open", "stayed", "open"]


@pytest.mark.parametrize(("day", "codes"), [("2026-05-31", {"lien_premature"}), ("2026-06-01", set())])
def test_a_lien_is_premature_until_an_installment_is_missed(given, day, codes):
    assert given(*THREE, lien(day, "3000"))().codes == codes


def test_an_agreement_holds_only_the_debt_agreed(given):
    later = billed("2026-04-22", "500", "B-2")
    seen = given(*BILLED, agreed("2026-04-20", 2, "2026-06-30"), later)("2026-06-01")
    assert seen.all("cost_payment") == [("2026-05-11", "stayed"), ("2026-05-22", "missed")]


def test_an_agreement_on_a_fine_does_not_hold_the_lien(given):
    then = given(*BILLED, agreed("2026-04-20", 2, "2026-06-30", number="C-1"), lien("2026-05-12", "3000"))
    assert (then().codes, then("2026-05-12").status("cost_payment")) == (set(), "missed")


def test_a_bill_paid_in_its_installments_was_paid_in_time(given):
    seen = given(*THREE, *[paid(f"2026-0{month}-30", "1000", number="B-1") for month in (5, 6, 7)])()
    assert (installments(seen), seen.status("cost_payment"), seen.status("lien")) == (["met"] * 3, "met", "moot")


def test_a_bill_paid_with_an_installment_late_was_paid_late(given):
    seen = given(*THREE, paid("2026-06-01", "3000", number="B-1"))()
    assert (installments(seen), seen.status("cost_payment")) == (["late", "met", "met"], "late")


def test_a_later_agreement_takes_the_place_of_what_is_left_of_the_first(given):
    again = [paid("2026-05-29", "1000", number="B-1"), agreed("2026-07-10", 2, "2026-08-15", number="B-1")]
    seen = given(*THREE, *again, paid("2026-08-14", "1000", number="B-1"))("2026-09-01")
    assert (installments(seen), seen.status("cost_payment")) == (["met", "moot", "moot", "met", "open"], "stayed")


def test_installments_are_moot_once_the_rest_is_waived(given):
    seen = given(*THREE, paid("2026-05-29", "1000", number="B-1"), waived("2026-06-05", "2000", number="B-1"))()
    assert installments(seen) == ["met", "moot", "moot"]


def test_an_agreement_stays_a_citations_time_to_pay_and_stops_no_daily_fine(given):
    seen = given(*CITED, agreed("2026-03-12T12:00", 2, "2026-04-01"))("2026-03-31")
    assert (amounts(seen), seen.status("payment"), seen.balance) == (["$500.00"] * 2, "stayed", "5750.00")


def books(then, *days):
    return [money(then(day), "balance", "written_off") for day in days]


def test_a_payment_goes_first_to_what_was_not_written_off_and_the_rest_is_a_recovery(given):
    then = given(*CORRECTED, written_off("2026-09-01", "1000"), paid("2026-09-02", "250"), paid("2026-09-03", "300"))
    assert books(then, "2026-08-31", "2026-09-01", "2026-09-02", "2026-09-03") == [
        ["1250.00", "0.00"],
        ["1250.00", "1000.00"],
        ["1000.00", "1000.00"],
        ["700.00", "700.00"],
    ]


def test_a_recovery_that_bounces_is_written_off_again_and_no_more_than_it(given):
    check = [paid("2026-09-02", "1300", receipt="R-1"), bounced("2026-09-05", "1300", receipt="R-1")]
    then = given(*CORRECTED, written_off("2026-09-01", "1000"), *check)
    assert books(then, "2026-09-02", "2026-09-05") == [["-50.00", "0.00"], ["1250.00", "1000.00"]]


def test_a_bounce_of_a_payment_that_recovered_nothing_writes_nothing_off(given):
    check = [paid("2026-08-30", "250", receipt="R-1"), bounced("2026-09-05", "250", receipt="R-1")]
    assert books(given(*CORRECTED, written_off("2026-09-01", "1000"), *check), "2026-09-05") == [["1250.00", "1000.00"]]


def test_no_more_stands_written_off_than_is_owed(given):
    then = given(*CORRECTED, written_off("2026-09-01", "1000"), waived("2026-09-02", "450"), withdrawn("2026-09-03"))
    assert books(then, "2026-09-02", "2026-09-03") == [["800.00", "800.00"], ["0.00", "0.00"]]


def test_a_write_off_beyond_the_receivable_is_found_and_takes_only_what_is_there(given):
    then = given(*CORRECTED, written_off("2026-09-01", "1000"), written_off("2026-09-02", "400"))
    assert then("2026-09-01").codes == set()
    assert (then().money["written_off"], then().finding("write_off_excessive")["amount"]) == ("1250.00", "150.00")


def test_fines_that_accrue_after_a_write_off_are_on_the_books(given):
    then = given(*CITED, written_off("2026-03-12T12:00", "1000"), paid("2026-03-14T12:00", "600"))
    assert books(then, "2026-03-13", "2026-03-14") == [["1250.00", "1000.00"], ["900.00", "900.00"]]


def test_a_write_off_leaves_the_debt_due_and_its_lien_lawful(given):
    seen = given(
        *BILLED, written_off("2026-06-01", "3100"), lien("2026-06-02", "3000"), fact("CaseClosed", "2026-06-03")
    )()
    assert (seen.status("cost_payment"), seen.codes) == ("missed", {"closed_with_outstanding"})


def test_a_bounce_does_not_write_off_again_what_a_waiver_took_back(given):
    check = [paid("2026-08-30", "250", receipt="R-1"), bounced("2026-09-05", "250", receipt="R-1")]
    then = given(*CORRECTED, *check, written_off("2026-09-01", "1000"), waived("2026-09-02", "200"))
    assert books(then, "2026-09-02", "2026-09-05") == [["800.00", "800.00"], ["1050.00", "800.00"]]


def test_a_lien_for_two_bills_is_lawful_once_the_later_has_had_its_time(given):
    then = given(*ABATED, billed(), billed("2026-04-20", "1000", "B-2"), lien("2026-05-01", "4000"))
    assert then().finding("lien_premature")["lawful_from"] == "2026-05-21"
