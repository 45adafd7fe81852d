"""When a debt falls into arrears, shown by the day of a late penalty of a tenth. Bill B-1 is due on May 11, 2026."""

from datetime import date, timedelta

import pytest

from tests.law.facts import (
    ABATED,
    CORRECTED,
    NORWICH,
    WINDSOR,
    agreed,
    appealed,
    billed,
    decided,
    money,
    paid,
    table,
    waived,
    went,
)
from tests.support import fact

BILLED = [*ABATED, billed()]
SECOND = billed("2026-04-22", "400", "B-2")  # due on May 22
THREE = agreed("2026-04-20", 3, "2026-05-31", number="B-1")


def tenth(on, **more):
    return table("[collections.late_penalties]", percent="10", on=on, **more)


def falls(then, day):
    """The penalties on the eve of a day, and on it."""
    return [then(date.fromisoformat(day) - timedelta(days)).money["penalties"] for days in (1, 0)]


def protest(at="2026-04-20", **fields):
    return appealed(at, kind="abatement_cost", **fields)


@pytest.mark.parametrize(
    ("facts", "day", "penalty"),
    [
        ([protest("2026-05-11"), decided("2026-05-14")], "2026-06-16", "300.00"),  # thirty days end on a Saturday
        ([protest(), fact("AppealWithdrawn", "2026-05-20")], "2026-05-21", "300.00"),
        ([appealed("2026-04-20")], "2026-05-12", "300.00"),
        ([SECOND, protest("2026-04-23", number="B-2")], "2026-05-12", "300.00"),
        ([SECOND, protest()], "2026-05-23", "40.00"),
        ([SECOND, protest("2026-04-23"), decided("2026-05-14", number="B-2")], "2026-06-16", "40.00"),
        ([THREE], "2026-06-01", "300.00"),
        ([THREE, paid("2026-05-31", "1000", number="B-1")], "2026-07-01", "200.00"),
        (
            [THREE, paid("2026-05-31", "900", number="B-1"), paid("2026-05-31", "100", number="C-1")],
            "2026-06-01",
            "210.00",
        ),
        ([THREE, paid("2026-04-15", "1500", number="B-1")], "2026-06-01", "150.00"),
        ([THREE | {"amount": "1500"}, paid("2026-05-31", "500", number="B-1")], "2026-07-01", "250.00"),
        ([THREE | {"number": None}, paid("2026-05-31", "1000", number="B-1")], "2026-06-01", "200.00"),
        ([THREE | {"number": "C-1"}], "2026-05-12", "300.00"),
        ([THREE | {"first_due": "2026-04-30"}], "2026-05-12", "300.00"),
        ([THREE | {"at": "2026-05-12T09:00"}], "2026-05-12", "300.00"),
        ([agreed("2026-04-05", 2, "2026-08-01")], "2026-05-12", "300.00"),
        ([agreed("2026-04-05", 2, "2026-08-01"), THREE], "2026-06-01", "300.00"),
        ([paid("2026-05-11", "2999.95", number="B-1")], "2026-05-12", "0.01"),  # half a cent goes up
    ],
)
def test_a_bill(given, ledger, facts, day, penalty):
    ledger.adopt(NORWICH + tenth("bill"))
    assert falls(given(*BILLED, *facts), day) == ["0.00", penalty]


@pytest.mark.parametrize(("days", "day"), [(5, "2026-05-12"), (58, "2026-06-09")])
def test_a_longer_time_runs_on_past_a_weekend_and_a_shorter_one_changes_nothing(given, ledger, days, day):
    ledger.adopt(NORWICH + tenth("bill", **{"after.length": days, "after.unit": "days"}))
    assert falls(given(*BILLED), day) == ["0.00", "300.00"]


def test_a_citation_is_in_arrears_after_a_decision_only_once_the_packs_time_has_run(given, ledger):
    ledger.adopt(WINDSOR + table("periods.payment_after_decision", length=10, unit="days") + tenth("citation"))
    then = given(*CORRECTED, appealed("2026-03-16"), decided("2026-04-01"))
    assert (falls(then, "2026-04-14"), then().deadline("payment")["due"]) == (["0.00", "25.00"], "2026-04-13")


def test_interest_runs_from_an_amendment_that_brings_it_in_and_a_waiver_that_names_the_bill_reaches_it(given, ledger):
    ledger.adopt(NORWICH + table("collections.interest", percent="36.5", on=["bill"]), effective="2026-06-01")
    then = given(*BILLED, waived("2026-06-11", "3030", number="B-1"))
    assert [money(then(day), "interest", "balance") for day in ("2026-06-10", "2026-07-01")] == [
        ["30.00", "3130.00"],
        ["30.00", "100.00"],
    ]
    assert went(given(paid("2026-07-02", "100"))()) == [("citation", "C-1", "100.00")]
