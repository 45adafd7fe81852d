"""What settles a deadline, and the day from which a premature act would have been lawful."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    NORWICH,
    WARNED,
    WINDSOR,
    appealed,
    billed,
    changed,
    cited,
    decided,
    lien,
    noticed,
    paid,
    passed,
    statuses,
    vacated,
    withdrawn,
)
from tests.support import fact

OTHER = fact("DischargeObserved", "2026-03-05T10:00")
NOTICED = [*CITED[:2], OTHER]  # both have until Monday, March 9 at 11:00, and the town until March 11 to look
APPEALED = [*CORRECTED, appealed("2026-03-16")]
# The time to appeal to the court ends on May 4.
ASSESSED = [*APPEALED, decided("2026-04-01", id="d"), fact("AssessmentNoticeSent", "2026-04-02")]
PLAN = fact("PlanSubmitted", "2026-03-07T10:00", violations=["1"])
BILLED = [*ABATED, billed()]
LONG = [WARNED[0], WARNED[1] | {"until": "2026-04-20"}, WARNED[2]]


def failed(at, *violations):
    return fact("ReinspectionFailed", at, violations=[*violations])


@pytest.mark.parametrize(
    ("facts", "rule", "expected"),
    [
        ([*CORRECTED, withdrawn("2026-03-16")], "payment", ["moot"]),
        ([*APPEALED, decided("2026-04-01")], "payment", ["moot"]),
        ([*APPEALED, paid("2026-04-01", "250")], "payment", ["met"]),
        ([*CORRECTED, appealed("2026-03-25"), paid("2026-04-01", "250")], "payment", ["late"]),
        ([*BILLED, appealed("2026-04-20", number="B-1"), paid("2026-06-01", "3100")], "cost_payment", ["met"]),
        ([*CORRECTED, withdrawn("2026-03-16")], "demand_notice", ["moot"]),
        (APPEALED, "demand_notice", ["moot"]),
        ([*CORRECTED, decided("2026-04-01", "default")], "demand_notice", ["moot"]),
        ([*CORRECTED, decided("2026-04-01", kind="order")], "demand_notice", ["open"]),
        ([*CORRECTED, decided("2026-03-09")], "demand_notice", ["open"]),
        (
            [*CORRECTED, cited("2026-03-12T14:00", "C-2"), decided("2026-04-01", number="C-2")],
            "demand_notice",
            ["open", "moot"],
        ),
        ([*NOTICED, PLAN], "cure", ["stayed", "missed"]),
        ([*NOTICED, PLAN], "reinspection", ["missed", "waiting"]),
        ([*NOTICED, PLAN, passed("2026-03-20T12:00")], "cure", ["met", "late"]),
        ([*NOTICED, failed("2026-03-09T11:00", "1", "2")], "reinspection", ["met"]),
        ([*NOTICED, failed("2026-03-10T09:00", "1"), failed("2026-03-12T09:00", "2")], "reinspection", ["late"]),
        ([*APPEALED, decided("2026-04-01", "not_liable")], "court_appeal", []),
        ([*ASSESSED, appealed("2026-04-10", kind="order")], "court_appeal", ["lapsed"]),
        ([*ASSESSED, vacated("2026-04-10", "d")], "court_filing", ["moot"]),
        ([*ASSESSED, appealed("2026-04-10", kind="court"), decided("2026-06-01")], "court_filing", ["moot"]),
        ([*ASSESSED, fact("JudgmentEntered", "2026-06-01")], "court_filing", ["met"]),
    ],
)
def test_status(given, facts, rule, expected):
    assert statuses(given(*facts)(), rule) == expected


def test_a_second_hearings_decision_has_its_own_time_to_appeal(given):
    again = [decided("2026-06-01"), fact("AssessmentNoticeSent", "2026-06-02"), appealed("2026-06-10", kind="court")]
    assert given(*ASSESSED, *again)().all("court_appeal") == [("2026-05-04", "lapsed"), ("2026-07-02", "met")]


def test_a_plan_for_one_violation_moves_only_its_cure_period(given):
    seen = given(*NOTICED, PLAN, fact("PlanApproved", "2026-03-08T10:00", until="2026-04-01", violations=["1"]))()
    assert [due for due, _ in seen.all("cure")] == ["2026-03-09T11:00:00-04:00", "2026-04-01"]


def test_a_lien_waits_for_the_later_of_the_times_to_protest_and_to_pay(given, ledger):
    ledger.adopt(NORWICH.replace("cost_payment = { length = 30", "cost_payment = { length = 40"))
    assert given(*BILLED)().deadline("lien")["not_before"] == "2026-05-21"


def test_after_a_protest_the_owners_thirty_days_run_on_past_a_weekend(given):
    seen = given(*BILLED, appealed("2026-04-20", number="B-1"), decided("2026-05-14"))()
    assert (seen.deadline("cost_payment")["due"], seen.deadline("lien")["not_before"]) == ("2026-06-15", "2026-06-16")


def entered(at, **fields):
    return fact("PremisesEntered", at, **fields)


@pytest.mark.parametrize(
    ("facts", "code", "lawful_from"),
    [
        ([*CITED[:2], cited("2026-03-08T10:00", "C-1")], "citation_premature", "2026-03-09T11:00:00-04:00"),
        ([*ASSESSED, fact("AssessmentFiled", "2026-05-04")], "filing_premature", "2026-05-05"),
        ([*LONG, entered("2026-04-20T10:00")], "abatement_premature", "2026-04-21"),
        (
            [
                *LONG,
                appealed("2026-03-05"),
                decided("2026-03-25", "not_liable"),
                entered("2026-05-01", violations=["1"]),
            ],
            "abatement_premature",
            None,
        ),
        (
            [
                *LONG,
                appealed("2026-03-05"),
                decided("2026-03-25", dismissed=["1"]),
                entered("2026-03-26", violations=["1"]),
            ],
            "abatement_premature",
            None,
        ),
        ([*BILLED, lien("2026-05-11", "3000")], "lien_premature", "2026-05-12"),
    ],
)
def test_lawful_from(given, facts, code, lawful_from):
    assert given(*facts)().finding(code)["lawful_from"] == lawful_from


def test_the_town_may_enter_once_a_citation_is_upheld(given):
    assert given(*LONG, appealed("2026-03-05"), decided("2026-03-25"), entered("2026-03-26"))().codes == set()


def test_a_late_check_puts_at_stake_only_the_fines_of_what_it_failed(given):
    report = fact("ComplianceReported", "2026-03-11T12:00", violations=["1"])  # to be checked by the end of March 12
    seen = given(*CITED, OTHER, report, failed("2026-03-16T12:00", "1"))()
    assert seen.finding("accrued_during_late_check")["amount"] == "1000.00"


def set_for(hearing_at, at="2026-03-23"):
    return fact("HearingScheduled", at, hearing_at=hearing_at)


SET = [*APPEALED, set_for("2026-04-14T10:00")]
SECOND = cited("2026-03-12T14:00", "C-2")


@pytest.mark.parametrize(
    ("facts", "rule", "expected"),
    [
        (CORRECTED, "hearing_request", ["waiting"]),
        ([*CORRECTED, paid("2026-03-16", "1250")], "hearing_request", ["moot"]),
        ([*CORRECTED, withdrawn("2026-03-16")], "hearing_request", ["moot"]),
        (
            [*CORRECTED, fact("DemandNoticeSent", "2026-04-01"), cited("2026-05-01", "C-2", violations=["1"])],
            "hearing_request",
            ["lapsed", "waiting"],
        ),
        (
            [
                *APPEALED,
                decided("2026-04-01"),
                cited("2026-05-01", "C-2", violations=["1"]),
                fact("DemandNoticeSent", "2026-06-01"),
            ],
            "hearing_request",
            ["lapsed"],
        ),
        ([*SET, set_for("2026-04-21T10:00", "2026-03-30")], "hearing", ["moot", "missed"]),
        ([*SET, decided("2026-04-14")], "hearing", ["met"]),
        ([*SET, decided("2026-04-14", kind="order")], "hearing", ["missed"]),
        (
            [*CORRECTED, SECOND, appealed("2026-03-16", number="C-2"), SET[-1], withdrawn("2026-03-25", "C-2")],
            "hearing",
            ["moot"],
        ),
        ([*SET, cited("2026-03-24", "C-2", violations=["1"]), withdrawn("2026-03-25")], "hearing", ["moot"]),
    ],
)
def test_status_of_a_hearing(given, facts, rule, expected):
    assert statuses(given(*facts)(), rule) == expected


@pytest.mark.parametrize(("day", "lawful_from"), [("2026-04-06", "2026-04-08"), ("2026-04-23", None)])
def test_a_hearing_needs_fifteen_clear_days_and_no_more_than_thirty(given, day, lawful_from):
    seen = given(*APPEALED, set_for(f"{day}T10:00"))()
    assert seen.finding("hearing_outside_window")["lawful_from"] == lawful_from


@pytest.mark.parametrize(("number", "lawful_from"), [(None, "2026-03-17"), ("C-1", "2026-03-13")])
def test_a_default_waits_for_each_right_to_a_hearing_that_it_concerns(given, number, lawful_from):
    seen = given(
        *WARNED, cited("2026-03-05T10:00", "C-2", amount="100"), decided("2026-03-10", "default", number=number)
    )()
    assert seen.finding("default_premature")["lawful_from"] == lawful_from


DEMANDED = [*CORRECTED, paid("2026-03-16", "250"), fact("DemandNoticeSent", "2026-04-01", amount="999.99")]


@pytest.mark.parametrize(
    ("facts", "code", "amount"),
    [
        ([*DEMANDED, decided("2026-05-01", "default")], "default_exceeds_notice", "0.01"),
        ([WARNED[0], WARNED[0] | {"at": "2026-02-25T11:00"}, WARNED[1] | {"amount": "600"}], "over_cap", "100.00"),
        (
            [*APPEALED, OTHER, decided("2026-04-01", corrected_at="2026-03-09T10:00", dismissed=["2"])],
            "fined_though_corrected",
            "250.00",
        ),
    ],
)
def test_the_amount_at_stake(given, facts, code, amount):
    assert given(*facts)().finding(code)["amount"] == amount


def test_a_fine_below_the_least_allowed_is_short_by_the_difference(given, ledger):
    ledger.adopt(NORWICH.replace("[fine]\n", '[fine]\nminimums = ["150.00"]\n'))
    assert given(*WARNED)().finding("under_minimum")["amount"] == "50.00"


@pytest.mark.parametrize(("stated", "codes"), [("250", set()), ("500", set()), ("750", {"amount_differs"})])
def test_a_citation_may_state_its_own_fine_or_that_and_the_daily_fines_so_far(given, stated, codes):
    assert given(*CITED[:3], OTHER, CITED[3] | {"amount": stated, "violations": ["1"]})().codes == codes


def test_a_decision_that_fines_the_state_is_found(given):
    state = [CITED[0] | {"respondent_kind": "state"}, appealed("2026-03-16")]
    assert given(*state, decided("2026-04-01", amount="100"))().codes == {"state_respondent", "assessment_excessive"}


ORDERED = [CITED[0], noticed("2026-03-06T10:00", kind="order", until="2026-03-20")]
MAILED = [*CITED[:3], cited("2026-03-10T14:00", "C-1", "certified_mail")]
ENJOINED = [*WARNED, fact("InjunctionDecided", "2026-04-01", outcome="preliminary", until="2026-05-01")]
SCHEDULED = [*WARNED, fact("ScheduleSet", "2026-04-01", until="2026-05-01")]


@pytest.mark.parametrize(
    ("facts", "rule", "expected"),
    [
        ([*ORDERED, decided("2026-03-15", "not_liable", kind="order")], "remediation", ["moot"]),
        ([*ORDERED, decided("2026-03-15", kind="order")], "remediation", ["missed"]),
        ([*WARNED, withdrawn("2026-03-10")], "remediation", ["moot"]),
        ([*SCHEDULED, fact("ScheduleSet", "2026-05-01", until="2026-06-01")], "schedule", ["moot", "missed"]),
        ([*SCHEDULED, fact("ScheduleSet", "2026-05-02", until="2026-06-01")], "schedule", ["missed", "missed"]),
        ([*ENJOINED, fact("InjunctionDecided", "2026-04-15", outcome="dissolved")], "injunction", ["moot"]),
        ([*ENJOINED, fact("AbatementCompleted", "2026-04-15")], "injunction", ["met"]),
        ([*CITED, decided("2026-04-01", "not_liable")], "cure", ["moot"]),
        ([*CORRECTED, OTHER, decided("2026-04-01", dismissed=["1"])], "cure", ["late"]),
        ([*CORRECTED, SECOND, appealed("2026-03-16", number="C-2")], "payment", ["missed", "stayed"]),
        ([*APPEALED, SECOND, decided("2026-04-01", number="C-1")], "payment", ["moot", "stayed"]),
        ([*APPEALED, decided("2026-04-01"), appealed("2026-04-10", kind="court")], "payment", ["stayed"]),
    ],
)
def test_status_after_a_ruling_or_a_change(given, facts, rule, expected):
    assert statuses(given(*facts)(), rule) == expected


def test_a_citation_served_twice_is_received_at_the_earlier_time(given):
    again = fact("CitationServed", "2026-03-16T10:00", number="C-1", method="hand")
    seen = given(*MAILED, fact("DeliveryConfirmed", "2026-03-12", number="C-1"), again)()
    assert seen.deadline("payment")["due"] == "2026-03-26"


def test_a_cure_period_in_days_runs_on_past_a_weekend(given, ledger):
    ledger.adopt(changed(WINDSOR, length=('72, unit = "hours"', '2, unit = "days"')))
    assert given(*CITED[:2])().deadline("cure")["due"] == "2026-03-09"


@pytest.mark.parametrize(("runs_on", "due"), [("false", "2026-05-10"), ("true", "2026-05-11")])
def test_a_pack_may_say_whether_a_period_runs_on(given, ledger, runs_on, due):
    ledger.adopt(NORWICH.replace("cost_payment = { ", f"cost_payment = {{ runs_on = {runs_on}, "))
    assert given(*BILLED)().deadline("cost_payment")["due"] == due


@pytest.mark.parametrize(("amount", "lawful_from"), [("3000", []), ("3000.01", ["2026-05-23"])])
def test_a_lien_may_be_for_the_bills_whose_time_has_run(given, amount, lawful_from):
    seen = given(*BILLED, billed("2026-04-22", "400", "B-2"), lien("2026-05-15", amount))()
    assert [each["lawful_from"] for each in seen.data["findings"]] == lawful_from
