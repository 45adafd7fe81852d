"""Which periods are charged, and at what rate. In CITED, the nth period ends on March 9 + n, 2026 at 11:00."""

import pytest

from tests.law.facts import (
    CITED,
    NORWICH,
    WARNED,
    WINDSOR,
    added,
    appealed,
    changed,
    cited,
    decided,
    excused,
    noticed,
    paid,
    table,
    vacated,
    withdrawn,
)
from tests.support import fact

# Violation 2 has the same notice and its own citation.
APART = [
    *CITED[:3],
    fact("DischargeObserved", "2026-03-05T10:00"),
    cited("2026-03-10T14:00", "C-1", violations=["1"]),
    cited("2026-03-10T15:00", "C-2", violations=["2"]),
]
DEARER = WINDSOR.replace('[daily]\namounts = ["250.00"]', '[daily]\namounts = ["400.00"]')
LOWERED = decided("2026-03-12T12:00", daily_amount="100", id="lowered")  # $1,000 by then


def test_from_receipt_fines_count_from_the_first_of_two_citations(given):
    then = given(*CITED, cited("2026-03-20T14:00", "C-2"))
    assert then("2026-03-31", accrual_start="citation_received").balance == "5500.00"  # 21 periods from March 10


def test_from_receipt_nothing_accrues_until_a_mailed_citation_is_delivered(given):
    mailed = [
        cited("2026-03-10T14:00", "C-1", "certified_mail"),
        fact("DeliveryConfirmed", "2026-03-12T15:00", number="C-1"),
    ]
    then = given(*CITED[:3], *mailed)
    assert [then(day, accrual_start="citation_received").balance for day in ("2026-03-11", "2026-03-15")] == [
        "250.00",
        "1000.00",
    ]


def test_from_receipt_an_early_citation_starts_nothing_before_the_cure_period_ends(given):
    then = given(*CITED[:2], cited("2026-03-07T10:00", "C-1"))
    assert then("2026-03-13", accrual_start="citation_received").balance == "1250.00"


@pytest.mark.parametrize(
    ("facts", "periods"),
    [
        ([appealed("2026-03-12T12:00")], {"1": 3, "2": 3}),
        ([appealed("2026-03-12T12:00"), decided("2026-03-15T10:00")], {"1": 5, "2": 5}),
        ([appealed("2026-03-12T12:00", kind="order")], {"1": 8, "2": 8}),
        ([appealed("2026-03-12T12:00", number="C-2")], {"1": 8, "2": 3}),
        ([appealed("2026-03-12T12:00"), decided("2026-03-15T10:00", number="C-1")], {"1": 5, "2": 3}),
        (
            [cited("2026-03-11T14:00", "C-3", violations=["1"]), appealed("2026-03-12T12:00", number="C-3")],
            {"1": 3, "2": 8},
        ),
    ],
)
def test_where_an_appeal_stays_fines_it_stays_those_that_it_contests_until_it_ends(given, facts, periods):
    assert given(*APART, *facts)("2026-03-17", appeal_stays_accrual="yes").continuing == periods


@pytest.mark.parametrize(
    ("facts", "balance"),
    [
        ([LOWERED], "1500.00"),
        ([LOWERED, decided("2026-03-15T12:00")], "1500.00"),
        ([LOWERED, decided("2026-03-15T12:00", kind="court")], "1800.00"),  # three periods at $100, and two at $250
        ([LOWERED, decided("2026-03-11T12:00", kind="order")], "1500.00"),
        ([LOWERED | {"at": "2026-03-10T12:00"}], "2250.00"),  # before the citation
        ([LOWERED, vacated("2026-03-15T12:00", "lowered")], "2250.00"),
    ],
)
def test_a_decisions_daily_amount_holds_until_a_court_or_a_vacating_ends_it(given, facts, balance):
    assert given(*CITED, *facts)("2026-03-17").balance == balance


def test_a_daily_amount_for_one_citation_leaves_the_others_alone(given):
    assert given(*APART, LOWERED | {"number": "C-1"})("2026-03-17").balance == "3750.00"


def test_vacating_a_daily_amount_makes_up_only_the_periods_since_the_last_sum_was_fixed(given):
    later = [decided("2026-03-14T12:00", amount="900"), decided("2026-03-15T12:00", amount="950")]
    then = given(
        *CITED, LOWERED, *later, decided("2026-03-16T12:00", kind="order"), vacated("2026-03-17T12:00", "lowered")
    )
    assert [then(at).balance for at in ("2026-03-17T11:30", "2026-03-17T12:00")] == ["1150.00", "1450.00"]


@pytest.mark.parametrize("part_period", ["ignored", "charged"])
def test_a_period_that_ends_as_an_amendment_takes_effect_is_at_the_old_rate(given, ledger, part_period):
    ledger.adopt(DEARER, effective="2026-03-17")
    mailed = noticed("2026-03-06", "certified_and_first_class")  # the periods are whole days from March 15
    then = given(CITED[0], mailed, cited("2026-03-16T14:00", "C-1"))
    assert then("2026-03-18", part_period=part_period).balance == "1550.00"


def test_an_amendment_a_decision_and_an_excuse_each_take_their_own_periods(given, ledger):
    ledger.adopt(DEARER, effective="2026-03-12")
    then = given(*CITED, excused("2026-03-09T12:00", "2026-03-09T13:00"), LOWERED | {"at": "2026-03-14T12:00"})
    assert then("2026-03-16").balance == "1900.00"  # the citation, none, 250, three of 400 and two of 100


def test_daily_fines_that_an_amendment_brings_in_are_charged_from_its_date(given, ledger):
    ledger.adopt(NORWICH + table("daily", amounts=["10.00"]), effective="2026-03-05")
    assert given(*WARNED)("2026-03-07").balance == "130.00"


@pytest.mark.parametrize(
    ("unit", "seen", "more", "balance"),
    [
        ("24_hours", "2026-03-05T09:00", [], "2000.00"),  # eight periods, of which the citation's fine is for the first
        ("24_hours", "2026-03-05T09:00", [excused("2026-03-11T12:00", "2026-03-11T13:00")], "1750.00"),
        ("24_hours", "2026-03-05", [], "1750.00"),
        ("calendar_day", "2026-03-05", [], "2250.00"),
    ],
)
def test_fines_that_count_from_the_violation(given, ledger, unit, seen, more, balance):
    ledger.adopt(changed(WINDSOR, unit=('"24_hours"', f'"{unit}"\ncounts_from = "violation"')))
    then = given(CITED[0] | {"at": seen}, *CITED[1:], *more)
    assert then("2026-03-13").balance == balance


@pytest.mark.parametrize(("fine", "balance"), [("100", "140.00"), ("0.01", "40.01"), ("0", "50.00")])
def test_a_stated_fine_is_for_the_first_period_unless_it_is_nothing(given, ledger, fine, balance):
    ledger.adopt(NORWICH + table("daily", amounts=["10.00"], counts_from="violation"))
    assert given(WARNED[0], WARNED[1] | {"amount": fine})("2026-03-02").balance == balance


def test_a_citation_from_before_the_officer_could_choose_a_daily_fine_has_none(given, ledger):
    then = given(*WARNED)
    ledger.adopt(NORWICH + table("daily", maximums=["50.00"]), effective="2026-03-03")
    assert then("2026-03-07").balance == "100.00"


@pytest.mark.parametrize(
    ("part_period", "at", "periods"),
    [
        ("ignored", "2026-03-10T23:59", 0),  # the rest of March 9 is a part day, and March 10 has not ended
        ("ignored", "2026-03-10", 1),
        ("ignored", "2026-11-30", 266),  # across a change of the clocks
        ("charged", "2026-03-09T11:00", 0),
        ("charged", "2026-03-09T11:01", 1),
        ("charged", "2026-03-10T00:00", 1),
        ("charged", "2026-03-10T00:01", 2),
    ],
)
def test_calendar_days(given, ledger, part_period, at, periods):
    ledger.adopt(changed(WINDSOR, unit=('"24_hours"', '"calendar_day"')))
    then = given(*CITED[:2], cited("2026-03-08T10:00", "C-1"))
    assert then(at, part_period=part_period).continuing == {"1": periods}


def test_time_that_is_excused_before_calendar_days_begin_excuses_none(given, ledger):
    ledger.adopt(changed(WINDSOR, unit=('"24_hours"', '"calendar_day"'), part_period=('"ignored"', '"charged"')))
    assert given(*CITED, excused("2026-03-09T08:00", "2026-03-09T10:00"))("2026-03-11").balance == "1000.00"


def plan(step, at, **fields):
    return fact(f"Plan{step}", at, violations=["1"], **fields)


AGAIN = cited("2026-03-11T14:00", "C-2")
TIMELY = plan("Submitted", "2026-03-07T10:00")


@pytest.mark.parametrize(
    ("facts", "balance"),
    [
        ([noticed("2026-03-07T10:00")], "2000.00"),  # the last notice governs
        ([AGAIN, withdrawn("2026-03-12T12:00")], "2000.00"),  # C-2 keeps the daily fines, and has no fine of its own
        ([AGAIN, withdrawn("2026-03-12T12:00", "C-2")], "2250.00"),
        ([AGAIN, withdrawn("2026-03-12T12:00"), withdrawn("2026-03-14T12:00", "C-2")], "0.00"),
        ([withdrawn("2026-03-11T16:00"), AGAIN], "2250.00"),  # on one day, the new one takes the old one's place
        ([plan("Submitted", "2026-03-05T12:00"), TIMELY], "250.00"),
        ([TIMELY, plan("Submitted", "2026-03-08T10:00"), plan("Rejected", "2026-03-08T10:00")], "250.00"),
        ([TIMELY, plan("Submitted", "2026-03-08T09:00"), plan("Rejected", "2026-03-08T10:00")], "2250.00"),
        ([TIMELY, plan("Rejected", "2026-03-07T10:00")], "2250.00"),
        ([decided("2026-03-16T12:00", corrected_at="2026-03-12")], "750.00"),  # from the start of that day
        (
            [decided("2026-03-14T12:00", corrected_at="2026-03-12"), decided("2026-03-16T12:00", kind="court")],
            "2250.00",
        ),
    ],
)
def test_what_starts_holds_and_stops_the_count(given, facts, balance):
    assert given(*CITED, *facts)("2026-03-17").balance == balance


def test_each_citation_keeps_its_own_finding_of_when_it_was_corrected(given):
    found_at = [decided("2026-03-16T12:00", number=f"C-{n}", corrected_at=f"2026-03-1{n}T12:00") for n in "12"]
    assert given(*APART, *found_at)().continuing == {"1": 2, "2": 3}


def test_a_case_keeps_the_readings_in_force_at_its_first_citation(given, ledger):
    ledger.adopt(changed(WINDSOR, part_period=('"ignored"', '"charged"')), effective="2026-03-11")
    assert given(*CITED, AGAIN, added("2026-03-12"), paid("2026-03-12", "250"))("2026-03-13").balance == "1000.00"
