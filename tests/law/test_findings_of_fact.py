"""In HEARD, the citation and ten periods from March 9 at 11:00 come to $2,750, and the appeal is heard on April 20."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    WINDSOR,
    added,
    appealed,
    billed,
    cited,
    decided,
    found,
    lines,
    money,
    paid,
    table,
    waived,
    went,
)
from tests.support import fact

NAMED = [each | {"id": name} for each, name in zip(CITED, ("seen", "notice", "failed", "citation"), strict=True)]
HEARD = [*NAMED, fact("ReinspectionPassed", "2026-03-19T12:00", id="passed"), appealed("2026-03-20")]
RULING = "2026-04-20T11:00"


def account(seen):
    return money(seen, "fines", "adjustments", "balance")


@pytest.mark.parametrize(
    ("entry", "finding", "adjustment", "balance"),
    [
        ("notice", {"found_at": "2026-03-07T10:00"}, "-250.00", "2500.00"),
        ("notice", {"found_at": "2026-03-05T10:00"}, "250.00", "3000.00"),
        # By mail, the 72 hours start when Wednesday, March 11 ends. Four periods fit from March 15 at midnight.
        ("notice", {"found_method": "certified_and_first_class"}, "-1500.00", "1250.00"),
        ("notice", {"happened": False}, "-2500.00", "250.00"),
        ("citation", {"happened": False}, "-2750.00", "0.00"),
        ("passed", {"found_at": "2026-03-13T12:00"}, "-1500.00", "1250.00"),
        ("passed", {"happened": False}, "8000.00", "10750.00"),  # the 42nd period ends at the very time of the ruling
        ("failed", {"happened": False}, "0.00", "2750.00"),
    ],
)
def test_the_difference_is_an_adjustment_on_the_findings_day(given, entry, finding, adjustment, balance):
    then = given(*HEARD, found(RULING, entry, **finding))
    assert account(then("2026-04-20T10:59:59")) == ["2750.00", "0.00", "2750.00"]
    assert account(then(RULING)) == ["2750.00", adjustment, balance]


def test_the_towns_entry_stands_and_is_marked(given):
    then = given(*HEARD, found(RULING, "notice", found_at="2026-03-07T10:00"))
    notices = [then(day).data["timeline"][1] for day in ("2026-04-19", "2026-04-20")]
    assert [(each["at"], each["voided"], each["found_by"]) for each in notices] == [
        ("2026-03-06T10:00:00-05:00", False, []),
        ("2026-03-06T10:00:00-05:00", False, [10]),
    ]


def test_deadlines_and_findings_follow_the_facts_as_found(given):
    then = given(*HEARD, found(RULING, "notice", found_at="2026-03-09T10:00"))
    assert (then("2026-04-19").deadline("cure")["due"], then("2026-04-19").codes) == (
        "2026-03-09T11:00:00-04:00",
        set(),
    )
    assert then().deadline("cure")["due"] == "2026-03-12T10:00:00-04:00" and "citation_premature" in then().codes


def test_fines_that_still_run_go_on_by_the_hours_as_found(given):
    then = given(*NAMED, appealed("2026-03-11"), found("2026-03-20T12:00", "notice", found_at="2026-03-06T15:00"))
    assert account(then("2026-03-20T12:00")) == ["3000.00", "-250.00", "2750.00"]
    assert account(then("2026-03-20T16:00")) == ["3250.00", "-250.00", "3000.00"]
    assert then("2026-03-21T15:00").balance == "3000.00"


def test_a_second_finding_adjusts_from_the_first(given):
    first = found(RULING, "notice", found_at="2026-03-07T10:00")
    then = given(*HEARD, first, found("2026-04-21T11:00", "passed", found_at="2026-03-13T12:00"))
    assert [account(then(day)) for day in ("2026-04-20", "2026-04-21")] == [
        ["2750.00", "-250.00", "2500.00"],
        ["2750.00", "-1750.00", "1000.00"],
    ]


def test_a_decision_with_no_amount_follows_the_finding(given):
    earlier = [waived("2026-04-01", "100"), paid("2026-04-02", "1500")]
    seen = given(*HEARD, *earlier, found(RULING, "passed", found_at="2026-03-13T12:00"), decided(RULING))()
    assert (account(seen), seen.codes) == (["2750.00", "-1600.00", "-350.00"], {"overpaid"})
    assert went(seen) == [("citation", "C-1", "250.00"), ("daily", None, "900.00"), ("credit", None, "350.00")]


def test_an_assessment_above_the_facts_as_found_is_excessive(given):
    seen = given(*HEARD, found(RULING, "passed", found_at="2026-03-13T12:00"), decided(RULING, amount="2750"))()
    assert (seen.balance, seen.finding("assessment_excessive")["amount"]) == ("2750.00", "1500.00")


def test_a_finding_follows_a_correction_of_its_entry_and_ends_with_its_own_void(given, ledger):
    then = given(*HEARD, found(RULING, "notice", found_at="2026-03-07T10:00", id="finding"))
    ledger.correct("notice", {"at": "2026-03-05T10:00"}, reason="Mistyped", approved_by="manager")
    assert account(then()) == ["3000.00", "-500.00", "2500.00"]
    given(fact("EntryVoided", "2026-05-01", entry="finding", reason="Wrong case", approved_by="manager"))
    assert account(then()) == ["3000.00", "0.00", "3000.00"]


def test_a_finding_adjusts_nothing_for_what_is_charged_after_it(given):
    later = [cited("2026-04-20T11:00", "C-2", violations=["1"]), billed("2026-05-01", "40")]
    seen = given(*HEARD, found(RULING, "notice", found_at="2026-03-07T10:00"), *later)()
    assert account(seen) == ["2750.00", "-250.00", "2540.00"]


def test_a_period_that_ends_at_the_time_of_a_finding_was_charged_before_it(given):
    then = given(*NAMED, appealed("2026-03-11"), found("2026-03-20T11:00", "notice", found_at="2026-03-07T10:00"))
    assert account(then("2026-03-21")) == ["3250.00", "-250.00", "3000.00"]


def test_another_reading_is_priced_on_the_facts_as_found(given):
    then = given(*HEARD, found(RULING, "notice", found_at="2026-03-07T10:00"))
    assert then(part_period="charged").balance == "2750.00"  # nine whole periods, and the one begun


def test_payments_go_the_same_way_each_time_once_a_citation_is_found_never_to_have_been_issued(given):
    early = [paid("2026-03-08", "250"), cited("2026-03-11T14:00", "C-2"), paid("2026-04-21", "100")]
    then = given(*HEARD, *early, found(RULING, "citation", happened=False))
    assert [went(then()) for _ in range(8)] == [[("citation", "C-2", "250.00"), ("daily", None, "100.00")]] * 8


def test_a_second_citation_runs_the_daily_fines_once_the_first_is_struck_out(given):
    struck = [appealed("2026-03-11"), found("2026-03-12T09:00", "citation", happened="no")]
    seen = given(*NAMED, *struck, cited("2026-03-16T10:00", "C-2"))("2026-03-16")
    assert account(seen) == ["2750.00", "-750.00", "2000.00"]  # C-1 and two periods go; C-2 and seven come
    assert seen.data["violations"][0]["accruing"] == "250.00"


def test_daily_fines_that_run_past_a_finding_stay_in_whole_cents(given):
    then = given(
        *NAMED, appealed("2026-03-11"), found("2026-03-12T09:00", "seen", found_at="2026-03-05T08:00"), HEARD[-2]
    )
    assert account(then()) == ["2750.00", "0.00", "2750.00"]


def test_a_citation_of_a_violation_that_was_struck_out_is_listed_once(given):
    struck = [appealed("2026-03-11"), found("2026-03-12T09:00", "seen", happened="no")]
    seen = given(*NAMED, *struck)()
    assert lines(seen) == [("citation", "250.00"), ("daily", "500.00"), ("finding", "-750.00")]


def test_a_citation_found_to_date_from_the_findings_own_instant_is_charged_once(given):
    moved = [appealed("2026-03-11"), found("2026-03-12T00:00", "citation", found_at="2026-03-12")]
    assert lines(given(*NAMED, *moved)(), "citation") == [("citation", "250.00")]


def test_a_citation_found_to_date_from_after_its_time_to_pay_is_unpaid_from_the_first(ledger, given):
    ledger.adopt(WINDSOR + table("[collections.late_penalties]", amount="35.00"))
    mailed = cited("2026-03-10T14:00", "C-1", "certified_and_first_class", id="citation")
    delivered = fact("DeliveryConfirmed", "2026-03-12", number="C-1")
    moved = [appealed("2026-06-01"), found("2026-06-10T10:00", "citation", found_at="2026-06-08T10:00")]
    assert given(*NAMED[:3], mailed, delivered, *moved)().money["penalties"] == "35.00"


def test_a_protest_of_a_joint_bill_that_was_struck_out_leaves_nothing_owed(given):
    bill = [added("2026-04-02"), billed(parties=["1", "2"], id="bill"), appealed("2026-04-15", number="B-1")]
    assert given(*ABATED, *bill, found("2026-05-01T10:00", "bill", happened="no"))().balance == "100.00"
