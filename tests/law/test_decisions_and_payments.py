"""In CORRECTED, the fines are $1,250: the citation and four periods."""

import pytest

from tests.support import fact, norwich_cited, windsor_cited

W = windsor_cited()
CORRECTED = [*W, fact("ReinspectionPassed", "2026-03-13T12:00")]
TWO = [*W, fact("DischargeObserved", "2026-03-05T10:00")]
BILLED = [
    *norwich_cited(),
    fact("AbatementCompleted", "2026-04-01T15:00"),
    fact("CostsBilled", "2026-04-10", number="B-1", amount="3000", method="hand"),
]


def decided(at, outcome="liable", **fields):
    return fact("DecisionEntered", at, outcome=outcome, **fields)


def waived(at, amount, **fields):
    return fact("FineWaived", at, amount=amount, reason="Hardship", approved_by="manager", **fields)


def paid(at, amount, **fields):
    return fact("FinePaid", at, amount=amount, **fields)


def went(seen):
    return [(each["charge"], each["number"], each["amount"]) for each in seen.data["allocations"]]


def test_a_decisions_amount_includes_earlier_waivers_but_not_later_ones(given):
    then = given(
        *CORRECTED, waived("2026-03-20", "300"), decided("2026-04-01", amount="800"), waived("2026-04-02", "50")
    )
    assert [then(day).balance for day in ("2026-03-20", "2026-04-01", "2026-04-02")] == ["950.00", "800.00", "750.00"]


def test_with_no_amount_earlier_waivers_come_off_what_is_not_dismissed_but_not_below_zero(given):
    then = given(*TWO, waived("2026-03-12T12:00", "1200"), decided("2026-03-12T15:00", dismissed=["2"]))
    assert (then("2026-03-12").balance, then("2026-03-13").balance) == ("0.00", "250.00")


def test_not_liable_ends_everything_and_leaves_a_payment_as_a_credit(given):
    seen = given(*W, paid("2026-03-11", "250"), decided("2026-03-20T12:00", "not_liable"))()
    assert (seen.continuing, seen.balance, seen.codes) == (
        {"1": 11},
        "-250.00",
        {"overpaid", "decision_without_appeal"},
    )


def test_a_decision_may_raise_the_sum_or_fix_it_at_zero(given):
    assert given(*CORRECTED, decided("2026-04-01", amount="2000"))().money["adjustments"] == "750.00"
    assert given(decided("2026-05-01", kind="court", amount="0"))().balance == "0.00"


def test_a_court_overrides_the_hearing(given):
    then = given(
        *W, decided("2026-03-12T12:00", "not_liable"), decided("2026-03-16T12:00", kind="court", daily_amount="10")
    )
    assert (then("2026-03-15").balance, then("2026-03-16").balance, then("2026-03-18").balance) == (
        "0.00",
        "2000.00",
        "2020.00",
    )


def test_a_decision_may_find_when_it_was_corrected(given):
    seen = given(*W, decided("2026-04-01T10:00", corrected_at="2026-03-11T11:00"))()
    assert (seen.continuing, seen.balance) == ({"1": 2}, "750.00")


def test_a_decision_on_one_citation_leaves_the_other(given):
    citations = [W[3] | {"violations": ["1"]}, W[3] | {"violations": ["2"], "number": "C-2"}]
    seen = given(*W[:3], TWO[-1], *citations, decided("2026-03-12T12:00", "not_liable", number="C-2"))("2026-03-14")
    assert (seen.continuing, seen.balance) == ({"1": 5, "2": 3}, "1500.00")


def test_a_decision_covers_held_periods_that_are_charged_after_it(given):
    held = [fact("ComplianceReported", "2026-03-11T12:00"), fact("ReinspectionFailed", "2026-03-16T12:00")]
    assert given(*W, *held, decided("2026-03-14T12:00", amount="100"))("2026-03-16").balance == "600.00"


def test_a_vacated_decision_is_reversed_on_that_day(given):
    vacated = fact("DecisionVacated", "2026-05-01", entry="d", reason="No notice of the hearing")
    then = given(*CORRECTED, fact("AppealFiled", "2026-03-16"), decided("2026-04-01", amount="400", id="d"), vacated)
    assert (then("2026-04-30").balance, then("2026-05-01").balance) == ("400.00", "1250.00")
    assert [each["amount"] for each in then().data["lines"] if each["account"] == "adjustments"] == [
        "-850.00",
        "850.00",
    ]
    assert (then().data["status"], then().status("payment"), then().status("court_appeal")) == (
        "contested",
        "stayed",
        "moot",
    )


def test_a_withdrawn_citation_is_reversed_with_its_fines_and_a_new_one_starts_afresh(given):
    again = [
        fact("NoticeServed", "2026-03-16T10:00", method="hand"),
        fact("ReinspectionFailed", "2026-03-20T09:00"),
        fact("CitationIssued", "2026-03-20T14:00", number="C-2", method="hand"),
    ]
    then = given(*W, fact("CitationWithdrawn", "2026-03-13T12:00", number="C-1", reason="Wrong address"), *again)
    assert then("2026-03-12").balance == "1000.00"
    assert [*then("2026-03-19").money.values()][:5] == ["1250.00", "-1250.00", "0.00", "0.00", "0.00"]
    assert (then("2026-03-21").balance, then("2026-03-21").continuing) == ("750.00", {"1": 2})


def test_a_withdrawn_appeal_lifts_the_stay(given):
    then = given(*W, fact("AppealFiled", "2026-03-12"), fact("AppealWithdrawn", "2026-04-01"))
    assert [then(day).status("payment") for day in ("2026-03-31", "2026-04-01")] == ["stayed", "missed"]
    assert (then().status("hearing"), then().status("demand_notice")) == ("moot", "open")


def test_a_mailed_appeal_counts_from_its_mailing(given):
    assert (
        given(*norwich_cited(), fact("AppealFiled", "2026-03-16", mailed_at="2026-03-12"))().status("hearing_request")
        == "met"
    )


def test_a_continuance_stays_the_hearing_and_finds_nothing(given):
    steps = [
        fact("AppealFiled", "2026-03-12"),
        fact("HearingScheduled", "2026-03-16", hearing_at="2026-04-06"),
        fact("HearingContinued", "2026-04-06", hearing_at="2026-06-01"),
        fact("HearingHeld", "2026-06-01", officer="officer", appeared=False),
        decided("2026-06-01", "default"),
    ]
    then = given(*CORRECTED, *steps)
    assert (then("2026-05-15").status("hearing"), then().status("hearing"), then().codes) == ("stayed", "met", set())


def test_day_fifteen_is_only_advice_in_windsor(given):
    scheduled = fact("HearingScheduled", "2026-03-16", hearing_at="2026-03-31")
    then = given(*W, scheduled, *norwich_cited("X-2"), scheduled | {"case": "X-2"})
    levels = [then(case=case).finding("hearing_outside_window")["level"] for case in ("X-1", "X-2")]
    assert levels == ["advice", "unlawful"]


def test_a_default_may_not_exceed_the_demand(given):
    seen = given(
        *W,
        fact("DemandNoticeSent", "2026-04-01", amount="6000"),
        decided("2026-04-20T12:00", "default", amount="10750"),
    )()
    assert seen.finding("default_exceeds_notice")["amount"] == "4750.00"


def test_the_hearing_officer_may_not_be_the_issuer(given):
    held = fact("HearingHeld", "2026-04-06", officer="Town Manager", appeared=True)
    assert given(*W[:3], W[3] | {"by": "town manager"}, held)().codes == {"officer_ineligible"}


def test_an_appeal_to_court_stays_the_filing(given):
    steps = [
        decided("2026-04-01"),
        fact("AssessmentNoticeSent", "2026-04-02"),
        fact("AppealFiled", "2026-04-20", kind="court"),
    ]
    assert given(*CORRECTED, *steps)().status("court_filing") == "stayed"


def test_the_demand_notice_is_moot_only_while_every_fine_is_paid(given):
    then = given(*W, paid("2026-03-10T15:00", "1000"))
    assert [then(at).status("demand_notice") for at in ("2026-03-13T10:59", "2026-03-13T11:00")] == ["moot", "open"]


def test_a_payment_goes_to_what_it_names_then_to_fines_then_to_costs(given):
    seen = given(*BILLED, paid("2026-04-15", "500", number="B-1"), paid("2026-04-16", "150"))()
    assert went(seen) == [("bill", "B-1", "500.00"), ("citation", "C-1", "100.00"), ("bill", "B-1", "50.00")]


def test_a_payment_stays_where_it_went(given):
    later = [fact("DischargeObserved", "2026-04-01"), fact("CitationIssued", "2026-04-02", number="C-2", method="hand")]
    seen = given(*CORRECTED, paid("2026-03-16", "1000"), *later)()
    assert went(seen) == [("citation", "C-1", "250.00"), ("daily", None, "750.00")]
    assert [status for _, status in seen.all("payment")] == ["met", "missed"]


def test_a_returned_payment_reopens_its_deadline(given):
    returned = fact("PaymentReturned", "2026-03-30", amount="250", receipt="R-1")
    then = given(*CORRECTED, paid("2026-03-16", "250", receipt="R-1"), returned, paid("2026-04-01", "250"))
    assert [then(day).status("payment") for day in ("2026-03-29", "2026-03-30", "2026-04-01")] == [
        "met",
        "missed",
        "late",
    ]
    assert then().money["paid"] == "250.00"


def test_a_refund_comes_out_of_the_credit(given):
    seen = given(*CORRECTED, paid("2026-03-16", "1300"), fact("RefundIssued", "2026-04-01", amount="50"))()
    assert (seen.balance, seen.codes, seen.status("payment")) == ("0.00", set(), "met")


def test_a_waiver_comes_off_daily_fines_before_the_citations(given):
    seen = given(*CORRECTED, paid("2026-03-16", "250"), waived("2026-03-17", "1000"))()
    assert (seen.balance, seen.status("payment")) == ("0.00", "met")
    assert given(waived("2026-03-18", "250.01"))().finding("waiver_excessive")["amount"] == "0.01"


def test_a_dismissal_in_norwich_takes_that_violations_share_of_the_stated_fine(given):
    observed, citation = norwich_cited()
    facts = [observed, fact("DischargeObserved", "2026-02-26"), citation | {"amount": "400.01"}]
    assert given(*facts, decided("2026-04-01", dismissed=["2"]))().balance == "200.01"


def test_a_protest_that_succeeds_makes_the_lien_moot_and_leaves_the_fine(given):
    seen = given(
        *BILLED, fact("AppealFiled", "2026-04-20", kind="abatement_cost"), decided("2026-05-20", "not_liable")
    )()
    assert (seen.balance, seen.status("lien"), seen.status("cost_payment")) == ("100.00", "moot", "moot")


def test_a_lien_is_to_be_released_once_the_costs_are_paid(given):
    steps = [
        fact("LienRecorded", "2026-06-01", amount="3000"),
        paid("2026-07-01", "3000", number="B-1"),
        fact("LienReleased", "2026-07-09"),
    ]
    then = given(*BILLED, *steps)
    assert [then(day).status("lien_release") for day in ("2026-06-30", "2026-07-01", "2026-07-09")] == [
        "waiting",
        "open",
        "met",
    ]


def test_a_second_hearing_with_no_amount_leaves_what_the_first_one_fixed(given):
    then = given(*W, decided("2026-03-12T12:00", amount="100"), waived("2026-03-13", "30"), decided("2026-03-14T12:00"))
    assert then("2026-03-14").balance == "570.00"


def test_an_earlier_dismissal_does_not_cancel_a_later_citations_fine(given):
    again = norwich_cited()[1] | {
        "at": "2026-04-02",
        "number": "C-2",
        "amount": "200",
        "violations": ["1"],
        "until": None,
    }
    assert (
        given(
            *norwich_cited(), decided("2026-04-01", "not_liable"), again, decided("2026-05-01", number="C-2")
        )().balance
        == "200.00"
    )


def test_a_later_pass_leaves_a_decisions_finding_of_when_it_was_corrected(given):
    steps = [
        fact("ComplianceReported", "2026-03-11T12:00"),
        decided("2026-03-20T12:00", corrected_at="2026-03-15T12:00"),
    ]
    assert given(*W, *steps, fact("ReinspectionPassed", "2026-03-23T10:00"))().continuing == {"1": 6}


def test_a_decision_on_one_citation_leaves_the_other_contested(given):
    citations = [W[3] | {"violations": ["1"]}, W[3] | {"violations": ["2"], "number": "C-2"}]
    steps = [
        fact("AppealFiled", "2026-03-11"),
        decided("2026-04-01", "not_liable", number="C-2"),
        decided("2026-05-01", number="C-1"),
    ]
    then = given(*W[:3], TWO[-1], *citations, *steps)
    assert (then("2026-04-15").data["status"], then("2026-04-15").all("payment")[0][1]) == ("contested", "stayed")
    assert then().data["status"] == "decided"


def test_vacating_a_daily_amount_adjusts_and_restates_no_fine(given):
    steps = [
        decided("2026-03-12T12:00", daily_amount="10", id="d"),
        fact("DecisionVacated", "2026-03-17T12:00", entry="d", reason="x"),
    ]
    money = given(*W, *steps)("2026-03-18").money
    assert (money["fines"], money["adjustments"], money["balance"]) == ("1300.00", "1200.00", "2500.00")
    assert given(decided("2026-03-19T12:00", kind="court"))("2026-03-19").balance == "2750.00"


def heard(at, appeared):
    return fact("HearingHeld", at, officer="officer", appeared=appeared)


DEMANDED = [*W, fact("DemandNoticeSent", "2026-04-01")]
SECOND = norwich_cited()[1] | {"at": "2026-04-28", "number": "C-2", "until": None}


@pytest.mark.parametrize(
    ("before", "premature"),
    [
        ([*DEMANDED, fact("DemandNoticeSent", "2026-04-20"), fact("AppealFiled", "2026-04-22")], True),
        ([*DEMANDED, fact("AppealFiled", "2026-04-02"), heard("2026-04-20", False), heard("2026-04-27", True)], True),
        ([*DEMANDED, fact("AppealFiled", "2026-04-02"), fact("AppealWithdrawn", "2026-04-20")], False),
        ([*DEMANDED, fact("AppealFiled", "2026-04-29")], False),
        ([*norwich_cited(), SECOND], True),
        (norwich_cited(), False),
        (W, True),
    ],
)
def test_a_default_needs_every_right_to_a_hearing_to_have_lapsed(given, before, premature):
    assert ("default_premature" in given(*before, decided("2026-04-30", "default"))().codes) == premature


@pytest.mark.parametrize(
    ("later", "premature"),
    [
        ([fact("AppealWithdrawn", "2026-06-10")], True),
        ([decided("2026-04-25", id="d"), fact("DecisionVacated", "2026-06-10", entry="d", reason="x")], False),
    ],
)
def test_a_lien_is_judged_as_things_stood(given, later, premature):
    steps = [
        fact("AppealFiled", "2026-04-20", kind="abatement_cost"),
        fact("LienRecorded", "2026-06-01", amount="3000"),
    ]
    assert ("lien_premature" in given(*BILLED, *steps, *later)().codes) == premature
