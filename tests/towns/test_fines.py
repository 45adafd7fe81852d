"""Where daily fines start, what an amount depends on, and what makes a repeat."""

import pytest

from tests.support import fact, opening
from tests.towns.packs import PACKS, cited


@pytest.mark.parametrize(
    ("passed", "balance"),
    [
        ("2026-03-02T14:00", "50.00"),
        ("2026-03-03T00:00", "50.00"),
        ("2026-03-03T00:01", "100.00"),
        ("2026-03-09T00:30", "400.00"),
    ],
)
def test_each_day_from_the_violation_is_charged_once(given, passed, balance):
    assert given(*cited("mashpee"), fact("ReinspectionPassed", passed))().balance == balance


def test_a_second_ticket_for_one_violation_charges_no_day_again(given):
    again = fact("CitationIssued", "2026-03-04T10:00", number="C-2", method="hand")
    then = given(*cited("mashpee"), again, *cited("everytown", case="E"), again | {"case": "E"})
    assert then("2026-03-05").balance == "200.00"
    assert then("2026-03-05", "E").balance == "220.00"  # two tickets, and March 3 and 5


def test_a_stored_pack_that_names_no_start_still_charges_both_fines(given, ledger):
    ledger.adopt(PACKS["mashpee"].replace('counts_from = "violation"\n', ""))
    assert given(*cited("mashpee"), fact("ReinspectionPassed", "2026-03-02T14:00"))().balance == "100.00"


def noticed(until="2026-03-09", case="X-1"):
    return [
        opening("2026-03-02T09:00", "whiteville", case=case, respondent=f"Example {case}"),
        fact("NoticeServed", "2026-03-02T10:00", case, method="certified_mail", **({"until": until} if until else {})),
        fact("CitationIssued", "2026-03-16T10:00", case, number="C-1", method="hand"),
        fact("ReinspectionPassed", "2026-03-18T15:00", case),
    ]


def test_the_notice_sets_the_time_to_correct_and_a_plan_moves_it(given):
    then = given(*noticed(), fact("PlanApproved", "2026-03-05", until="2026-03-17"), *noticed(None, "N"))
    assert (then().balance, then().all("cure"), then().all("remediation")) == ("250.00", [("2026-03-17", "late")], [])
    assert then().finding("citation_premature")["level"] == "advice"
    assert (then(case="N").balance, then(case="N").codes) == (
        "0.00",
        {"order_without_deadline", "citation_without_notice"},
    )


def test_the_time_to_pay_is_for_the_daily_fines_where_a_citation_has_none_of_its_own(given):
    then = given(
        *noticed(), fact("FinePaid", "2026-03-20", amount="2000"), fact("FinePaid", "2026-04-20", amount="250")
    )
    assert [then(day).status("payment") for day in ("2026-04-15", "2026-04-16", "2026-04-20")] == [
        "open",
        "missed",
        "late",
    ]


def test_an_appeal_stays_payment_and_a_win_ends_it(given):
    then = given(
        *noticed(), fact("AppealFiled", "2026-03-23"), fact("DecisionEntered", "2026-05-04", outcome="not_liable")
    )
    assert [then(day).status("payment") for day in ("2026-05-01", "2026-07-01")] == ["stayed", "moot"]


@pytest.mark.parametrize(
    ("seen", "balance"),
    [
        ({"category": "oil", "premises_use": "residential"}, "970.00"),
        ({"type": "ViolationFound", "provision": "§ 7-20(a)"}, "910.00"),
        ({"category": "sewage", "premises_use": "residential"}, "35.00"),
        ({}, "110.00"),
    ],
)
def test_an_amount_may_depend_on_the_category_the_provision_or_the_premises(given, seen, balance):
    assert given(*cited("everytown", seen=seen))("2026-03-03").balance == balance


def offence(seen):
    return [each for each in seen.data["timeline"] if each["type"] == "CitationIssued"][-1]["fields"]["offence"]


@pytest.mark.parametrize(
    ("since", "number"),
    [
        ([], 1),
        ([fact("FinePaid", "2026-03-03", amount="99")], 1),
        ([fact("FinePaid", "2026-03-03", amount="100")], 2),
        ([fact("FinePaid", "2026-04-03", amount="100")], 1),
        ([fact("AppealFiled", "2026-03-03"), fact("DecisionEntered", "2026-03-09", outcome="liable")], 2),
        (
            [fact("DecisionEntered", "2026-03-09", outcome="default"), fact("AppealFiled", "2026-03-10", kind="court")],
            1,
        ),
    ],
)
def test_only_what_was_admitted_or_adjudged_by_then_makes_a_repeat(given, since, number):
    assert offence(given(*cited("everytown"), *since, *cited("everytown", "2026-04-01", "B"))(case="B")) == number


def test_ceilings_count_earlier_citations_within_twelve_months(given):
    days = {"A": "2025-03-01", "B": "2025-09-01", "C": "2026-03-02"}
    then = given(*(each for case, day in days.items() for each in cited("templecity", day, case, amount="250")))
    assert [then(case=case).finding("over_cap")["amount"] for case in days] == ["150.00", "50.00", "50.00"]


def test_each_party_has_its_own_record_of_offences(given):
    tenant = fact("PartyAdded", "2026-03-02T09:30", party="2", name="Example Tenant", role="occupant")
    own = fact("CitationIssued", "2026-03-02T11:00", number="C-2", method="hand", party="2")
    earlier = cited("mashpee", "2026-01-05", "A", {"respondent": "Example Tenant"})
    then = given(*earlier, *cited("mashpee"), tenant, own)
    assert [each["money"]["balance"] for each in then("2026-03-02").data["parties"]] == ["50.00", "150.00"]
