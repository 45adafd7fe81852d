"""A violation is physical, and process is personal.

In BOTH, party 2's cure period ends on March 10 at 11:00, a day after the respondent's. By the end of March 13 the
respondent owes its citation and four periods, $1,250, and party 2 its own and three, $1,000.
"""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    added,
    agreed,
    appealed,
    billed,
    bounced,
    cited,
    decided,
    found,
    lien,
    money,
    noticed,
    owing,
    paid,
    refunded,
    vacated,
    waived,
    went,
    withdrawn,
    written_off,
)
from tests.support import fact

SECOND = [noticed("2026-03-07T10:00", party="2"), cited("2026-03-11T14:00", "C-2", party="2", id="second")]
BOTH = [*CITED, added("2026-03-06"), fact("ReinspectionFailed", "2026-03-11T09:00"), *SECOND]
ENDED = [*BOTH, fact("ReinspectionPassed", "2026-03-13T12:00")]
JOINT = [*ABATED, added("2026-04-02"), billed(parties=["1", "2"])]  # the respondent also owes a fine of $100


def deadlines(seen, rule):
    return {each["party"]: (each["due"], each["status"]) for each in seen.data["deadlines"] if each["rule"] == rule}


def test_each_party_has_its_own_clocks_and_one_inspection_stops_them_all(given):
    seen = given(*ENDED)()
    assert (owing(seen), seen.codes) == (["2250.00", "1250.00", "1000.00"], set())
    assert deadlines(seen, "cure") == {
        "1": ("2026-03-09T11:00:00-04:00", "late"),
        "2": ("2026-03-10T11:00:00-04:00", "late"),
    }
    assert deadlines(seen, "payment") == {"1": ("2026-03-24", "missed"), "2": ("2026-03-25", "missed")}
    assert [each["citations"] for each in seen.data["violations"]] == [["C-1", "C-2"]]


def test_one_partys_notice_starts_no_clock_for_another(given):
    seen = given(*CITED, added("2026-03-06"), SECOND[1])("2026-03-13")
    assert owing(seen) == ["1500.00", "1250.00", "250.00"]
    assert seen.finding("citation_without_notice")["entries"] == [9]


def test_one_partys_plan_stays_only_its_own_fines(given):
    assert owing(given(*ENDED, fact("PlanSubmitted", "2026-03-08T10:00", party="2"))())[1:] == ["1250.00", "250.00"]


@pytest.mark.parametrize(
    ("named", "balances"),
    [
        ({}, ["1150.00", "1000.00"]),
        ({"party": "2"}, ["1250.00", "900.00"]),
        ({"number": "C-2"}, ["1250.00", "900.00"]),
        ({"number": "C-1"}, ["1150.00", "1000.00"]),
    ],
)
@pytest.mark.parametrize("lowered", [paid, waived])
def test_a_fact_is_the_named_partys_or_else_its_numbers_or_else_the_respondents(given, lowered, named, balances):
    assert owing(given(*ENDED, lowered("2026-03-20", "100", **named))()) == ["2150.00", *balances]


def test_one_partys_credit_pays_nothing_for_another(given):
    seen = given(*ENDED, paid("2026-03-20", "1100", party="2"))()
    assert (owing(seen), seen.finding("overpaid")["amount"]) == (["1150.00", "1250.00", "-100.00"], "100.00")
    assert deadlines(seen, "payment") == {"1": ("2026-03-24", "missed"), "2": ("2026-03-25", "met")}


def test_a_bounce_that_names_only_its_receipt_goes_back_to_whoever_paid(given):
    then = given(
        *ENDED, paid("2026-03-20", "400", party="2", receipt="R-1"), bounced("2026-03-23", "400", receipt="R-1")
    )
    assert owing(then()) == ["2250.00", "1250.00", "1000.00"]


def test_a_dismissal_for_one_party_leaves_the_others_fines_running(given):
    appeal = [appealed("2026-03-12", party="2"), decided("2026-03-13T12:00", "not_liable", party="2", id="d")]
    then = given(*BOTH, *appeal, vacated("2026-03-16T12:00", "d"))
    seen = then("2026-03-15")
    assert (owing(seen), seen.data["violations"][0]["status"]) == (["1750.00", "1750.00", "0.00"], "open")
    assert owing(then("2026-03-16")) == ["3750.00", "2000.00", "1750.00"]


def test_a_violation_is_dismissed_once_it_is_for_every_party_cited(given):
    then = given(*BOTH, decided("2026-03-13T12:00", "not_liable"), decided("2026-03-14T12:00", "not_liable", party="2"))
    assert [then(day).data["violations"][0]["status"] for day in ("2026-03-13", "2026-03-14")] == ["open", "dismissed"]


def test_one_partys_appeal_stays_only_its_own_time_to_pay(given):
    seen = given(*ENDED, appealed("2026-03-16", number="C-2"))()
    assert deadlines(seen, "payment") == {"1": ("2026-03-24", "missed"), "2": ("2026-03-25", "stayed")}


def test_a_withdrawal_is_that_of_its_citations_party(given):
    assert owing(given(*ENDED, withdrawn("2026-03-16", "C-2"))()) == ["1250.00", "1250.00", "0.00"]


@pytest.mark.parametrize(("state", "balances"), [("1", ["0.00", "1000.00"]), ("2", ["1250.00", "0.00"])])
def test_the_states_immunity_is_its_own(given, state, balances):
    kinds = {party: "state" if party == state else "business" for party in "12"}
    facts = [each | {"kind": kinds["2"]} if each["type"] == "PartyAdded" else each for each in ENDED[1:]]
    seen = given(ENDED[0] | {"respondent_kind": kinds["1"]}, *facts)()
    assert (owing(seen)[1:], seen.codes) == (balances, {"state_respondent"})


def test_a_sale_stops_the_sellers_fines_and_the_buyer_owes_only_from_its_own_notice(given):
    sale = [fact("PartyReleased", "2026-03-12T11:00", party="1", reason="Sold"), added("2026-03-12T11:00")]
    process = [noticed("2026-03-16T10:00", party="2"), fact("ReinspectionFailed", "2026-03-20T09:00")]
    then = given(*CITED, *sale, *process, cited("2026-03-20T14:00", "C-2", party="2"))
    assert owing(then("2026-03-19")) == ["1000.00", "1000.00", "0.00"]  # the period that ends at the sale counts
    assert owing(then("2026-03-22")) == ["2000.00", "1000.00", "1000.00"]
    assert then().data["parties"][0]["released"] == "2026-03-12T11:00:00-04:00"


def test_a_sale_with_no_time_stops_fines_at_the_start_of_its_day(given):
    seen = given(*CITED, fact("PartyReleased", "2026-03-12", party="1", reason="Sold"))()
    assert (seen.balance, seen.codes) == ("750.00", {"time_missing"})


def test_a_joint_bill_is_in_each_account_and_once_in_the_cases(given):
    seen = given(*JOINT)()
    assert (owing(seen), seen.money["costs"]) == (["3100.00", "3100.00", "3000.00"], "3000.00")
    assert deadlines(seen, "cost_payment") == {"1,2": ("2026-05-11", "missed")}


@pytest.mark.parametrize(
    ("amount", "named", "balances"),
    [
        ("500", {}, ["2600.00", "2600.00", "2600.00"]),  # its own fine first, and $400 to the bill
        ("60", {}, ["3040.00", "3040.00", "3000.00"]),
        ("500", {"party": "2"}, ["2600.00", "2600.00", "2500.00"]),
        ("500", {"number": "B-1"}, ["2600.00", "2600.00", "2500.00"]),
        ("3060", {"number": "B-1"}, ["40.00", "40.00", "0.00"]),
        ("3060", {"number": "B-1", "party": "2"}, ["40.00", "100.00", "-60.00"]),
        ("3200", {}, ["-100.00", "-100.00", "0.00"]),
    ],
)
def test_a_payment_reaches_a_joint_bill_and_comes_back_the_same_way(given, amount, named, balances):
    then = given(
        *JOINT, paid("2026-04-20", amount, receipt="R-1", **named), bounced("2026-04-24", amount, receipt="R-1")
    )
    assert owing(then("2026-04-20")) == balances
    assert owing(then("2026-04-24")) == ["3100.00", "3100.00", "3000.00"]


def test_of_two_payments_the_one_with_the_receipt_bounces(given):
    payments = [paid("2026-04-20", "100", receipt="R-1"), paid("2026-04-21", "100", receipt="R-2")]
    seen = given(*JOINT, *payments, bounced("2026-04-24", "100", receipt="R-1"))()
    assert (owing(seen), went(seen)) == (["3000.00", "3000.00", "2900.00"], [("bill", "B-1", "100.00")])


def test_with_no_receipt_the_payers_payment_of_that_amount_bounces(given):
    payments = [paid("2026-04-20", "100"), paid("2026-04-21", "70"), paid("2026-04-22", "100", party="2")]
    assert owing(given(*JOINT, *payments, bounced("2026-04-24", "100"))()) == ["2930.00", "2930.00", "2830.00"]


def test_a_refund_comes_out_of_the_account_that_has_the_credit(given):
    cut = [paid("2026-04-20", "3100"), waived("2026-04-21", "500", number="B-1")]
    assert owing(given(*JOINT, *cut, refunded("2026-04-24", "500"))()) == ["0.00", "0.00", "0.00"]


def test_a_waiver_on_a_joint_bill_lowers_it_for_all(given):
    then = given(*JOINT, waived("2026-04-20", "500", number="B-1"), waived("2026-04-21", "200", party="2"))
    assert owing(then("2026-04-20")) == ["2600.00", "2600.00", "2500.00"]
    assert (owing(then()), then().codes) == (["2400.00", "2400.00", "2300.00"], set())


def test_an_unnamed_waiver_goes_on_from_a_partys_own_fine_to_its_joint_bill(given):
    seen = given(*JOINT, waived("2026-04-20", "500"))()
    assert (owing(seen), seen.codes) == (["2600.00", "2600.00", "2600.00"], set())


def test_an_unnamed_write_off_reaches_all_that_its_party_owes(given):
    assert money(given(*JOINT, written_off("2026-09-01", "3100"))(), "balance", "written_off") == ["3100.00", "3100.00"]


def test_installments_on_a_joint_bill_are_met_by_whoever_pays(given):
    then = given(*JOINT, agreed("2026-04-20", 2, "2026-05-15", number="B-1"), paid("2026-05-15", "1500", party="2"))
    assert then("2026-06-01").all("installment") == [("2026-05-15", "met"), ("2026-06-15", "open")]
    assert then("2026-06-01").status("cost_payment") == "stayed"


def test_a_later_citation_moves_no_earlier_waiver_off_the_joint_bill(given):
    later = cited("2026-06-01T10:00", "C-2", party="2", amount="250", violations=["1"])
    then = given(*JOINT, waived("2026-04-21", "200", party="2"), later)
    assert owing(then("2026-05-31")) == ["2900.00", "2900.00", "2800.00"]
    assert owing(then("2026-06-01")) == ["3150.00", "2900.00", "3050.00"]


def test_a_later_bill_takes_no_earlier_protest_or_decision(given):
    protest = [
        appealed("2026-04-20", kind="abatement_cost", party="2"),
        decided("2026-05-05", amount="2000", party="2"),
    ]
    then = given(*JOINT, *protest, billed("2026-06-01", "400", "B-2", party="2"))
    assert owing(then("2026-05-31")) == ["2100.00", "2100.00", "2000.00"]
    assert owing(then("2026-06-01")) == ["2500.00", "2100.00", "2400.00"]


def test_either_partys_protest_stays_the_joint_bill_and_its_lien(given):
    seen = given(*JOINT, appealed("2026-04-20", number="B-1", party="2"), lien("2026-05-20", "3000"))
    assert [seen("2026-05-19").status(rule) for rule in ("cost_protest", "cost_payment", "lien")] == [
        *("met", "stayed", "waiting")
    ]
    assert seen().codes == {"lien_premature"}


def test_a_party_that_is_not_liable_leaves_the_joint_bill_to_the_other(given):
    protest = [appealed("2026-04-20", number="B-1", party="2"), decided("2026-05-05", "not_liable", party="2")]
    assert owing(given(*JOINT, *protest)()) == ["3100.00", "3100.00", "0.00"]


def test_a_joint_bill_is_owed_by_nobody_once_each_party_is_found_not_liable(given):
    rulings = [decided(f"2026-05-0{party}", "not_liable", party=party, kind="abatement_cost") for party in "12"]
    assert owing(given(*JOINT, appealed("2026-04-20", number="B-1"), *rulings)()) == ["100.00", "100.00", "0.00"]


def test_a_lien_secures_a_joint_bill_once_and_stays_with_the_premises(given):
    sale = fact("PartyReleased", "2026-06-01T12:00", party="2", reason="Sold")
    then = given(*JOINT, paid("2026-04-20", "1000", party="2"), lien("2026-05-12", "2500"), sale)
    assert (then().codes, then().finding("lien_excessive")["amount"]) == ({"lien_excessive"}, "500.00")
    assert (owing(then()), then().status("lien_release")) == (["2100.00", "2100.00", "2000.00"], "waiting")
    assert (then().status("lien"), then().status("cost_notice")) == ("met", "met")


def test_a_liens_release_is_due_once_the_joint_bill_is_paid(given):
    then = given(*JOINT, lien("2026-05-12", "3000"), paid("2026-06-01", "3000", party="2"))
    assert [then(day).status("lien_release") for day in ("2026-05-31", "2026-06-01")] == ["waiting", "open"]


def test_a_payment_stays_its_partys_when_its_citation_is_found_never_to_have_been_issued(given):
    then = given(*ENDED, paid("2026-03-20", "250", number="C-2"), found("2026-04-01T10:00", "second", happened=False))
    assert owing(then()) == ["1000.00", "1250.00", "-250.00"]


def test_a_second_write_off_goes_on_to_what_the_first_left_on_the_books(given):
    seen = given(*JOINT, written_off("2026-09-01", "60"), written_off("2026-09-02", "540"))()
    assert ([each["money"]["written_off"] for each in seen.data["parties"]], seen.codes) == (
        ["600.00", "500.00"],
        set(),
    )


def test_a_waiver_beyond_all_that_a_party_owes_stays_with_the_bill_that_it_names(given):
    assert owing(given(*JOINT, waived("2026-04-20", "3150", number="B-1"))()) == ["-50.00", "-50.00", "-50.00"]


def test_a_payment_on_a_partys_own_citation_goes_there_and_the_rest_to_the_joint_bill(given):
    seen = given(*JOINT, paid("2026-04-12", "250", number="C-1"))()
    assert went(seen) == [("citation", "C-1", "100.00"), ("bill", "B-1", "150.00")]


def test_a_payment_on_a_joint_bill_pays_its_payers_fines_before_another_joint_bill(given):
    seen = given(
        *JOINT, billed("2026-04-11", "500", "B-2", parties=["1", "2"]), paid("2026-04-12", "650", number="B-2")
    )()
    assert sorted(went(seen)) == [("bill", "B-1", "50.00"), ("bill", "B-2", "500.00"), ("citation", "C-1", "100.00")]


def test_a_fine_that_was_written_off_is_still_paid_before_a_joint_bill(given):
    seen = given(*JOINT, written_off("2026-07-01", "100"), paid("2026-07-02", "250"))()
    assert went(seen) == [("citation", "C-1", "100.00"), ("bill", "B-1", "150.00")]


def test_a_violation_that_no_party_was_cited_for_is_as_the_respondents_decision_found_it(given):
    finding = [appealed("2026-03-09", kind="hearing"), decided("2026-03-20", corrected_at="2026-03-07T12:00")]
    [violation] = given(*CITED[:2], added("2026-03-06"), *finding)().data["violations"]
    assert violation["corrected"] == "2026-03-07T12:00:00-05:00"


def test_a_duty_that_all_share_is_the_same_in_each_partys_statement(given, ledger):
    given(*ABATED, added("2026-04-02"), billed(party="2"), lien("2026-06-01", "3000"))
    for party in (None, "1", "2"):
        statuses = {deadline.rule: deadline.status for deadline in ledger.statement("X-1", party=party).deadlines}
        assert (statuses["cost_notice"], statuses["lien_release"]) == ("met", "waiting"), party


def test_a_credit_is_reported_under_the_partys_name(given):
    seen = given(*ENDED, paid("2026-03-20", "1100", party="2"))()
    assert seen.finding("overpaid")["message"] == "Example Realty LLC has a credit of $100.00, which can be refunded."


@pytest.mark.parametrize("command", ["show", "explain"])
def test_the_command_line_names_whose_each_line_and_deadline_is(ledger, ms4, command):
    ledger.import_facts(ENDED)
    printed = " ".join(ms4(command, "X-1", "--as-of", "2026-03-14").out.split())
    assert "Citation C-2 (Example Realty LLC)" in printed and "(citation C-2, Example Realty LLC)" in printed
