"""Money that takes an uncommon path: sums with nothing to bear them, credit that is freed, and caps met mid-day."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    WARNED,
    WINDSOR,
    appealed,
    billed,
    bounced,
    charged,
    cited,
    decided,
    found,
    lines,
    noticed,
    paid,
    table,
    vacated,
    waived,
    went,
    written_off,
)
from tests.support import fact, opening

SEEN = opening("2026-02-25T10:00", "norwich")


def test_vacating_a_decision_that_changed_nothing_adds_no_line(given):
    seen = given(*CORRECTED, appealed("2026-03-16"), decided("2026-04-06", id="it"), vacated("2026-04-10", "it"))()
    assert (seen.balance, lines(seen, "vacated")) == ("1250.00", [])


def test_waivers_of_what_was_never_charged_add_up(given):
    seen = given(SEEN, waived("2026-03-02", "50"), waived("2026-03-03", "30"))()
    assert seen.balance == "-80.00" and "waiver_excessive" in seen.codes


def test_a_decision_does_not_reach_a_bill_that_came_after_it(given):
    protest = [
        appealed("2026-04-15", kind="abatement_cost"),
        decided("2026-05-01", kind="abatement_cost", amount="3500"),
    ]
    seen = given(*ABATED, billed(), *protest, billed("2026-05-05", "500", "B-2"), paid("2026-05-06", "3600"))()
    assert (went(seen), seen.balance) == ([("citation", "C-1", "100.00"), ("bill", "B-1", "3500.00")], "500.00")


def test_a_fine_that_a_decision_sets_with_no_citation_is_paid_before_costs(given):
    seen = given(SEEN, charged("2026-03-02", "75"), decided("2026-04-06", amount="250"), paid("2026-04-07", "300"))()
    assert (went(seen), seen.balance) == ([("citation", None, "250.00"), ("cost", None, "50.00")], "25.00")


def test_a_waiver_holds_when_a_finding_dates_its_citation_after_it(given):
    finding = [appealed("2026-03-16"), found("2026-04-06T10:00", "it", found_at="2026-03-12T14:00")]
    facts = [
        *CITED[:3],
        CITED[3] | {"id": "it"},
        waived("2026-03-11", "100", number="C-1"),
        CORRECTED[-1],
        *finding,
        paid("2026-04-07", "1150"),
    ]
    seen = given(*facts)()
    assert (seen.money["adjustments"], seen.balance) == ("-100.00", "0.00")


def test_a_cut_frees_only_what_was_overpaid_and_only_from_who_paid_it(given):
    first = [billed(amount="1000"), paid("2026-04-12", "1100")]
    second = [cited("2026-04-14T10:00", "C-2", amount="500"), paid("2026-04-15", "50")]
    cut = [appealed("2026-04-16", kind="abatement_cost"), decided("2026-05-01", kind="abatement_cost", amount="800")]
    assert went(given(*ABATED, *first, *second, *cut)()) == [
        ("citation", "C-1", "100.00"),
        ("bill", "B-1", "800.00"),
        ("citation", "C-2", "200.00"),
        ("citation", "C-2", "50.00"),
    ]


def test_the_older_payments_credit_is_spent_first_though_it_was_freed_later(given):
    credit = [paid("2026-03-03", "100"), paid("2026-03-04", "80"), waived("2026-03-05", "30")]
    assert went(given(*WARNED, *credit, charged("2026-03-06", "40"))()) == [
        ("citation", "C-1", "70.00"),
        ("cost", None, "30.00"),
        ("cost", None, "10.00"),
        ("credit", None, "70.00"),
    ]


def test_what_is_paid_before_any_daily_fine_goes_to_each_as_it_falls(given):
    early = [fact("ReinspectionFailed", "2026-03-09T12:00"), cited("2026-03-09T14:00", "C-1")]
    seen = given(*CITED[:2], *early, paid("2026-03-09T15:00", "1000"))("2026-03-11")
    assert went(seen) == [("citation", "C-1", "250.00"), ("daily", None, "500.00"), ("credit", None, "250.00")]


def test_a_part_that_bounces_comes_from_credit_and_then_from_what_was_paid_last(given):
    spent = [charged("2026-03-03", "200"), paid("2026-03-04", "1000"), cited("2026-03-05T10:00", "C-2", amount="500")]
    assert went(given(*WARNED, *spent, bounced("2026-03-09", "300"))()) == [
        ("citation", "C-1", "100.00"),
        ("cost", None, "200.00"),
        ("citation", "C-2", "400.00"),
    ]


@pytest.mark.parametrize(
    ("cap", "daily", "periods"), [("1350.00", ["500.00", "350.00"], [2, 2]), ("1250.00", ["500.00", "250.00"], [2, 1])]
)
def test_two_violations_that_reach_a_cap_together_share_what_is_left_in_order(ledger, given, cap, daily, periods):
    ledger.adopt(WINDSOR + table("fine.cap", amount=cap, per="case"))
    seen = given(CITED[0], fact("ViolationFound", "2026-03-05T09:30", provision="3-174"), *CITED[1:])()
    assert (seen.balance, [*seen.continuing.values()]) == (cap, periods)  # $500 of citations, and $500 a day
    assert lines(seen, "daily") == [("daily", each) for each in daily]


def test_a_citation_that_adds_no_fine_bears_no_late_penalty(ledger, given):
    ledger.adopt(WINDSOR + table("[collections.late_penalties]", amount="35.00"))
    again = [cited("2026-03-12T14:00", "C-2"), paid("2026-03-12T15:00", "250", number="C-1")]
    assert given(*CITED, *again, CORRECTED[-1])().money["penalties"] == "0.00"


def test_a_finding_made_before_the_citation_needs_no_adjustment(given):
    finding = [appealed("2026-03-09", kind="order"), found("2026-03-12T09:00", "it", found_at="2026-03-08T11:00")]
    seen = given(
        CITED[0], CITED[1] | {"id": "it"}, CITED[2], *finding, cited("2026-03-12T14:00", "C-1"), CORRECTED[-1]
    )()
    assert (seen.balance, seen.money["adjustments"]) == ("750.00", "0.00")  # two periods from March 11 at 11:00


def test_a_later_decision_leaves_a_finding_of_when_it_was_corrected(given):
    first = [appealed("2026-03-16"), decided("2026-03-20", corrected_at="2026-03-13T12:00")]
    seen = given(*CITED, *first, appealed("2026-03-23"), decided("2026-03-25"))()
    assert (seen.balance, seen.continuing) == ("1250.00", {"1": 4})


def test_a_decision_does_not_put_off_a_correction_that_the_town_had_checked(given):
    checked = [fact("ComplianceReported", "2026-03-11T12:00"), CORRECTED[-1]]
    seen = given(*CITED, *checked, appealed("2026-03-16"), decided("2026-04-06", corrected_at="2026-03-12T12:00"))()
    assert (seen.balance, seen.continuing) == ("750.00", {"1": 2})


def test_a_payment_recovers_what_was_written_off_and_a_waiver_writes_it_back(given):
    later = [paid("2026-07-02", "200"), waived("2026-07-03", "100"), paid("2026-07-06", "1000")]
    seen = given(*CORRECTED, written_off("2026-07-01", "1250"), *later)()
    assert lines(seen, "recovery", "write_back") == [
        ("recovery", "-200.00"),
        ("write_back", "-100.00"),
        ("recovery", "-950.00"),
    ]
    assert (seen.money["written_off"], seen.balance) == ("0.00", "-50.00")


def test_a_payment_within_what_was_not_written_off_recovers_nothing(given):
    seen = given(*CORRECTED, written_off("2026-07-01", "1000"), paid("2026-07-02", "100"))()
    assert (seen.money["written_off"], lines(seen, "recovery")) == ("1000.00", [])


def test_a_cost_that_a_finding_struck_out_is_not_written_off(given):
    struck = [
        charged("2026-03-14", "100") | {"id": "it"},
        appealed("2026-03-16"),
        found("2026-04-06T10:00", "it", happened="no"),
    ]
    seen = given(*CORRECTED, *struck, written_off("2026-07-01", "1350"))()
    assert seen.money["written_off"] == seen.balance == "1250.00"


def test_a_line_has_a_time_only_where_its_fact_gave_one(given):
    seen = given(
        SEEN, noticed("2026-02-26"), cited("2026-03-02T10:00", "C-1", amount="100"), paid("2026-03-02", "40")
    )()
    assert [each["at"] for each in seen.data["lines"]] == ["2026-03-02T10:00:00-05:00", "2026-03-02"]
