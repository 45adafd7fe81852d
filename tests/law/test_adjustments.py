"""What decisions, waivers and caps change. In CORRECTED, the citation's fine is $250 and the daily fines are $1,000."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    WINDSOR,
    billed,
    bounced,
    changed,
    charged,
    cited,
    decided,
    paid,
    table,
    vacated,
    waived,
    went,
    withdrawn,
)
from tests.support import fact

OTHER = fact("DischargeObserved", "2026-03-05T10:00")
BILLS = [*ABATED, billed(), billed("2026-04-11", "400", "B-2")]
PENALTY = WINDSOR + table("[collections.late_penalties]", percent="50")  # $125, on March 25
INTEREST = WINDSOR + table("collections.interest", percent="36.5", on=["citation"])  # 25 cents a day, from March 25


@pytest.mark.parametrize(
    ("facts", "balance"),
    [
        (
            [
                *CORRECTED,
                waived("2026-03-20", "100"),
                decided("2026-04-01", amount="500", id="d"),
                vacated("2026-04-02", "d"),
            ],
            "1150.00",
        ),
        ([*CORRECTED, decided("2026-04-01", "not_liable", kind="order")], "1250.00"),
        ([*CORRECTED, decided("2026-04-01", amount="2000"), decided("2026-04-02")], "2000.00"),
        ([*CORRECTED, decided("2026-04-01", amount="300", dismissed=["1"])], "300.00"),
        ([*CORRECTED, decided("2026-04-01", amount="1250.01")], "1250.01"),
        ([*BILLS, decided("2026-05-01", kind="abatement_cost", number="B-2", amount="100")], "3200.00"),
        ([*CITED[:3], CITED[3] | {"costs": "75"}, withdrawn("2026-03-12")], "0.00"),
    ],
)
def test_what_is_left_owing(given, facts, balance):
    assert given(*facts)().balance == balance


@pytest.mark.parametrize(("case", "amount"), [(CORRECTED, "1300"), (CITED[:2], "50")])
def test_a_waiver_beyond_what_is_owed_is_found_and_still_counts(given, case, amount):
    seen = given(*case, waived("2026-03-20", amount))()
    assert (seen.balance, seen.finding("waiver_excessive")["amount"]) == ("-50.00", "50.00")


@pytest.mark.parametrize(("kind", "charge"), [("hearing", "citation"), ("abatement_cost", "bill")])
def test_a_sum_that_is_assessed_with_nothing_charged_is_owed_and_can_be_paid(given, kind, charge):
    seen = given(CITED[0], decided("2026-04-01", kind=kind, amount="500"), paid("2026-04-02", "200"))()
    assert (seen.balance, went(seen), seen.finding("assessment_excessive")["amount"]) == (
        "300.00",
        [(charge, None, "200.00")],
        "500.00",
    )


def test_after_a_vacating_the_law_allows_what_the_vacated_daily_amount_had_saved(given):
    lowered = [decided("2026-03-12T12:00", daily_amount="100", id="d"), vacated("2026-03-15T12:00", "d")]
    seen = given(*CITED, *lowered, decided("2026-03-17T12:00", amount="2250.01"))("2026-03-17")
    assert seen.finding("assessment_excessive")["amount"] == "0.01"


def test_costs_are_paid_after_fines_and_oldest_first(given):
    costs = [charged("2026-03-07", "40"), fact("JudgmentEntered", "2026-06-01")]
    seen = given(*CITED[:3], CITED[3] | {"costs": "75"}, CORRECTED[-1], *costs, paid("2026-06-02", "1373"))()
    assert went(seen)[2:] == [("cost", None, "40.00"), ("cost", "C-1", "75.00"), ("cost", None, "8.00")]


@pytest.mark.parametrize(
    ("per", "amount", "balances"),
    [
        ("violation", "600", ["1075.00", "1275.00"]),
        ("case", "1100", ["1075.00", "1175.00"]),
        ("case", "1400", ["1075.00", "1475.00"]),
        ("case", "400", ["475.00", "475.00"]),
    ],
)
def test_a_cap_holds_the_fines_of_each_violation_or_of_the_case_and_no_costs(given, ledger, per, amount, balances):
    ledger.adopt(WINDSOR + table("fine.cap", amount=f"{amount}.00", per=per))
    then = given(*CITED[:3], OTHER, CITED[3] | {"costs": "75"})
    assert [then(day).balance for day in ("2026-03-10", "2026-03-31")] == balances


def test_where_each_citation_bears_a_fine_a_second_adds_one(given, ledger):
    ledger.adopt(changed(WINDSOR, once_per_violation=("true", "false")))
    assert given(*CORRECTED, cited("2026-03-12T14:00", "C-2"))().balance == "1500.00"


@pytest.mark.parametrize(
    ("facts", "balance"),
    [
        ([], "2750.00"),
        ([decided("2026-04-01", "not_liable", number="C-2")], "1375.00"),
        ([withdrawn("2026-04-01", "C-2")], "1375.00"),
        ([withdrawn("2026-03-20", "C-2")], "1375.00"),
        ([waived("2026-03-20", "100")], "2650.00"),
    ],
)
def test_a_late_penalty_falls_with_its_own_citation(given, ledger, facts, balance):
    ledger.adopt(PENALTY)
    apart = [cited("2026-03-10T14:00", f"C-{number}", violations=[number]) for number in "12"]
    seen = given(*CITED[:3], OTHER, *apart, CORRECTED[-1], *facts)()
    assert (seen.balance, seen.money["costs"]) == (balance, "0.00")


@pytest.mark.parametrize(
    ("decisions", "balance"),
    [
        ([decided("2026-04-01", dismissed=["2"])], "2750.00"),
        ([decided("2026-03-20", dismissed=["2"]), decided("2026-04-01", dismissed=["1"])], "1375.00"),
    ],
)
def test_each_violation_that_stands_bears_its_share_of_a_late_penalty(given, ledger, decisions, balance):
    ledger.adopt(PENALTY)
    assert given(*CORRECTED, OTHER, OTHER | {"at": "2026-03-05T11:00"}, *decisions)().balance == balance


def test_a_penalty_that_a_bad_check_had_spared_falls_when_the_check_comes_back(given, ledger):
    ledger.adopt(PENALTY)
    then = given(
        *CORRECTED, paid("2026-03-20", "250"), bounced("2026-04-02", "250"), paid("2026-04-03", "300", number="C-1")
    )
    assert [then(day).money["penalties"] for day in ("2026-04-01", "2026-04-02")] == ["0.00", "125.00"]
    assert went(then()) == [("citation", "C-1", "250.00"), ("penalty", "C-1", "50.00")]


@pytest.mark.parametrize(
    ("act", "balances"),
    [
        (decided("2026-04-01", amount="1000"), ["1002.00", "1004.50"]),
        (decided("2026-04-01", "not_liable"), ["0.00", "0.00"]),
        (withdrawn("2026-04-01"), ["0.00", "0.00"]),
    ],
)
def test_interest_falls_only_with_the_whole_of_its_debt(given, ledger, act, balances):
    ledger.adopt(INTEREST)
    then = given(*CORRECTED, act)
    assert [then(day).balance for day in ("2026-04-01", "2026-04-11")] == balances


def test_a_withdrawn_citation_takes_no_room_under_a_cap(given, ledger):
    ledger.adopt(WINDSOR + table("fine.cap", amount="600.00", per="case"))
    then = given(*CITED, withdrawn("2026-03-11"), cited("2026-03-12T14:00", "C-2"))
    assert then("2026-03-31").balance == "600.00"
