"""Windsor's cure period ends on 2026-03-09 at 11:00 throughout, so periods end at 11:00 from March 10."""

import pytest

from tests.support import fact, opening, windsor_cited

W = windsor_cited()
EXCUSE = {"reason": "Storm", "approved_by": "manager"}


def test_with_no_notice_there_is_no_daily_fine(given):
    seen = given(W[0], W[3])()
    assert seen.balance == "250.00" and seen.codes == {"citation_without_notice"}


def test_an_order_is_no_correction_notice(given):
    seen = given(W[0], W[1] | {"kind": "order"}, W[3])()
    assert seen.all("cure") == [] and seen.codes == {"citation_without_notice", "order_without_deadline"}


def test_the_last_notice_before_the_first_citation_governs(given):
    earlier, later = (fact("NoticeServed", at, method="hand") for at in ("2026-03-05T10:00", "2026-03-11T10:00"))
    seen = given(*W, earlier, later)("2026-03-14")
    assert seen.continuing == {"1": 5}
    assert [status for _, status in seen.all("cure")] == ["moot", "missed", "moot"]


@pytest.mark.parametrize(("submitted", "status"), [("2026-03-09T11:00", "stayed"), ("2026-03-09T11:00:01", "missed")])
def test_only_a_timely_plan_stays_the_cure(given, submitted, status):
    seen = given(*W, fact("PlanSubmitted", submitted))("2026-03-14")
    assert (seen.status("cure"), seen.balance) == (status, "250.00" if status == "stayed" else "1500.00")


@pytest.mark.parametrize(
    "answer", [fact("PlanRejected", "2026-03-07T09:00"), fact("PlanApproved", "2026-03-07", until="2026-03-08")]
)
def test_no_plan_makes_the_period_shorter(given, answer):
    seen = given(*W, fact("PlanSubmitted", "2026-03-06T15:00"), answer)("2026-03-14")
    assert seen.all("cure") == [("2026-03-09T11:00:00-04:00", "missed")] and seen.codes == set()


def test_the_latest_approved_plan_holds_and_leaves_a_lawful_citation_lawful(given):
    plans = [
        fact("PlanApproved", "2026-03-11", until="2026-03-31"),
        fact("PlanApproved", "2026-03-12", until="2026-03-13"),
    ]
    seen = given(*W, *plans)("2026-03-15")
    assert (seen.deadline("cure")["due"], seen.continuing, seen.codes) == (
        "2026-03-13",
        {"1": 2},
        {"plan_not_submitted"},
    )


def test_a_plan_for_one_violation_leaves_the_other_running(given):
    second = fact("ViolationFound", "2026-03-05T10:00", provision="3-169(b)")
    seen = given(*W, second, fact("PlanSubmitted", "2026-03-07", violations=["2"]))("2026-03-14")
    assert seen.continuing == {"1": 5, "2": 0}
    assert sorted(status for _, status in seen.all("cure")) == ["missed", "stayed"]


def test_a_later_citation_adds_no_fine_but_bills_the_daily_fines_so_far(given):
    again = fact("CitationIssued", "2026-03-13T12:00", number="C-2", method="hand")
    then = given(*W, again, fact("FinePaid", "2026-03-16", amount="999.99", number="C-2"))
    assert then("2026-03-13").balance == "1250.00"
    assert then("2026-03-16").all("payment") == [("2026-03-24", "open"), ("2026-03-27", "open")]
    then = given(fact("FinePaid", "2026-03-17", amount="0.01", number="C-2"))
    assert then("2026-03-17").all("payment") == [("2026-03-24", "open"), ("2026-03-27", "met")]


def test_a_returned_citation_is_unserved_until_it_is_served_again(given):
    served = fact("CitationServed", "2026-03-23T10:00", number="C-1", method="abode")
    then = given(
        *W[:3], W[3] | {"method": "certified_mail"}, fact("DeliveryFailed", "2026-03-20", number="C-1"), served
    )
    assert then("2026-03-22").codes == {"citation_unserved"} and then("2026-03-22").all("payment") == [
        (None, "waiting")
    ]
    assert then("2026-03-23").codes == set() and then("2026-03-23").all("payment") == [("2026-04-07", "open")]


def test_a_citation_by_ordinary_mail_is_defective(given):
    assert given(*W[:3], W[3] | {"method": "first_class_mail"})().codes == {"service_defective"}


def test_a_stated_amount_never_changes_windsors_fine(given):
    seen = given(*W[:3], W[3] | {"amount": "100"})("2026-03-10")
    assert (seen.balance, seen.codes) == ("500.00", {"amount_differs"})


@pytest.mark.parametrize(
    ("since", "until", "periods"),
    [
        ("2026-03-10T11:00", "2026-03-11T11:00", 4),  # touching its neighbours is no overlap
        ("2026-03-10T10:59", "2026-03-11T11:01", 2),
        ("2026-03-11", "2026-03-11", 3),
        ("2026-03-01", "2026-03-09T11:00", 5),
    ],
)
def test_a_period_that_overlaps_excused_time_is_not_charged(given, since, until, periods):
    then = given(*W, fact("AccrualExcused", "2026-03-14T12:00", since=since, until=until, **EXCUSE))
    assert (then("2026-03-14T11:30").continuing, then("2026-03-14").continuing) == ({"1": 5}, {"1": periods})


def test_abatement_stops_the_fines(given):
    assert given(*W, fact("AbatementCompleted", "2026-03-12T11:00"))().continuing == {"1": 3}


def test_a_failure_after_a_pass_restarts_nothing(given):
    seen = given(*W, fact("ReinspectionPassed", "2026-03-12T12:00"), fact("ReinspectionFailed", "2026-04-01"))()
    assert (seen.continuing, seen.codes) == ({"1": 3}, {"nothing_open"})


def test_a_late_failed_check_gives_the_amount_at_stake(given):
    seen = given(*W, fact("ComplianceReported", "2026-03-11T15:00"), fact("ReinspectionFailed", "2026-03-16T12:00"))()
    finding = seen.finding("accrued_during_late_check")
    assert finding["amount"] == "1000.00" and "$1,250.00" in finding["message"]


def test_a_pass_before_the_cure_ends_makes_the_reinspection_moot(given):
    seen = given(*W[:2], fact("ReinspectionPassed", "2026-03-07T10:00"))()
    assert (seen.status("cure"), seen.status("reinspection")) == ("met", "moot")


def test_a_respondent_found_to_be_the_state_owes_nothing(given):
    then = given(*W, fact("RespondentIdentified", "2026-04-01", respondent="State garage", respondent_kind="state"))
    assert (then("2026-03-14").balance, then().balance) == ("1500.00", "0.00")
    assert then().codes == {"state_respondent", "respondent_changed"}


def test_norwich_has_no_immunity_for_the_state(given):
    citation = fact("CitationIssued", "2026-03-06", number="C", method="hand", amount="100", costs="40")
    seen = given(opening("2026-03-05", "norwich", respondent_kind="state"), citation)()
    assert (seen.money["fines"], seen.money["costs"], seen.codes) == ("100.00", "40.00", {"no_prior_warning"})


def test_the_explanation_prices_each_other_reading(given, ledger):
    given(*W, fact("AppealFiled", "2026-03-12T12:00"))
    others = {each.reading: str(each.balance) for each in ledger.explain("X-1", as_of="2026-03-14").alternatives}
    expected = {"accrual_start": "1250.00", "part_period": "1750.00", "accrual_stop": "1500.00"}
    assert others == expected | {"appeal_stays_accrual": "1000.00"}


def test_a_new_notice_does_not_cancel_an_approved_plan(given):
    steps = [
        fact("PlanApproved", "2026-03-07", until="2026-03-31"),
        fact("NoticeServed", "2026-03-08T10:00", method="hand"),
    ]
    assert given(*W, *steps)("2026-03-31").balance == "250.00"


@pytest.mark.parametrize(("kind", "codes"), [("individual", {"service_defective"}), ("business", set())])
def test_only_an_entity_is_served_at_its_business_address(given, kind, codes):
    assert given(W[0] | {"respondent_kind": kind}, *W[1:3], W[3] | {"method": "business_address"})().codes == codes
