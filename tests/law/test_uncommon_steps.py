"""Steps that come in an uncommon order, or with nothing before them."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    NORWICH,
    WARNED,
    agreed,
    appealed,
    billed,
    decided,
    lien,
    noticed,
    paid,
    table,
    waived,
)
from tests.support import fact, norwich_cited, opening

SEEN = opening("2026-03-02T09:00")
HEARD = {"officer": "Hearing officer", "appeared": "yes"}


def spilled(**fields):
    return opening("2026-03-02T09:00", type="SpillDiscovered", hazardous="no", **fields)


def test_a_paid_bill_keeps_its_lien_date_and_a_cancelled_one_has_none(given):
    then = given(
        *ABATED, billed(), paid("2026-04-12", "3000", number="B-1"), waived("2026-04-20", "3000", number="B-1")
    )
    assert [then(day).deadline("lien")["not_before"] for day in ("2026-04-13", "2026-04-21")] == ["2026-05-12", None]


def test_a_lien_on_an_overpaid_bill_is_excessive(ledger, given):
    ledger.adopt(NORWICH + table("daily", amounts=["1.00"]))
    seen = given(*ABATED, billed(), paid("2026-04-12", "3200"), lien("2026-06-01", "500"))()
    assert "costs: $0.00" in seen.finding("lien_excessive")["message"]


PART_PAID = [
    *ABATED,
    billed(),
    agreed("2026-04-13", 2, "2026-04-20", number="B-1", amount="1000"),
    *[paid(day, "500", number="B-1") for day in ("2026-04-20", "2026-05-18")],
]


def test_an_agreement_on_a_part_holds_the_rest_only_through_its_last_day(given):
    then = given(*PART_PAID)
    assert [then("2026-05-20").status(rule) for rule in ("cost_payment", "lien")] == ["stayed", "stayed"]
    assert [then("2026-05-21").status(rule) for rule in ("cost_payment", "lien")] == ["missed", "open"]


@pytest.mark.parametrize(("day", "early"), [("2026-05-20", True), ("2026-05-21", False)])
def test_a_lien_for_the_rest_waits_only_that_long(given, day, early):
    assert ("lien_premature" in given(*PART_PAID, lien(day, "2000"))().codes) == early


@pytest.mark.parametrize(("day", "status"), [("2026-05-20", "met"), ("2026-05-21", "late")])
def test_the_rest_is_late_once_the_agreement_has_run_out(given, day, status):
    assert given(*PART_PAID, paid(day, "2000", number="B-1"))().status("cost_payment") == status


def test_a_hearing_on_costs_that_was_held_in_time_is_not_distant(given):
    held = [appealed("2026-04-15", kind="abatement_cost"), fact("HearingHeld", "2026-04-27", **HEARD)]
    seen = given(*ABATED, billed(), *held, fact("HearingScheduled", "2026-04-28", hearing_at="2026-09-01T10:00"))()
    assert seen.status("cost_hearing") == "met" and "cost_hearing_distant" not in seen.codes


def test_a_time_to_correct_that_ends_at_midnight_ends_with_the_day_before(given):
    plan = [
        fact("PlanSubmitted", "2026-03-06T15:00"),
        fact("PlanApproved", "2026-03-06T16:00", until="2026-03-17T00:00"),
    ]
    whole = [{**each, "case": "X-2"} for each in (*CITED[:2], plan[0], plan[1] | {"until": "2026-03-16"})]
    then = given(*CITED[:2], *plan, *whole)
    assert then().deadline("reinspection")["due"] == then(case="X-2").deadline("reinspection")["due"] is not None


def test_an_exemption_covers_only_what_is_seen_from_its_first_day(given):
    grant = fact("ExemptionGranted", "2026-03-03", since="2026-03-04", reason="Permit", approved_by="manager")
    seen = given(SEEN, grant, fact("DischargeObserved", "2026-03-04T00:00", violation="new"))()
    assert [each["status"] for each in seen.data["violations"]] == ["open", "exempt"]


def test_an_order_that_covers_no_violation_stays_due(given):
    order = noticed("2026-03-03T10:00", kind="order", until="2026-03-20")
    struck = [appealed("2026-03-04", kind="order")]
    struck += [fact("FactFound", "2026-03-10T10:00", entry="it", officer="Officer", reason="Not so", happened="no")]
    first = opening("2026-03-01T09:00", type="ComplaintReceived")
    seen = given(first, fact("DischargeObserved", "2026-03-02T09:00", id="it"), order, *struck)("2026-03-12")
    assert seen.all("remediation") == [("2026-03-20", "open")]


def test_a_decision_with_no_amount_assesses_nothing_against_the_state(given):
    state = opening("2026-03-05T09:00", respondent_kind="state")
    seen = given(state, *CITED[1:], appealed("2026-03-16"), decided("2026-04-06"))()
    assert seen.balance == "0.00" and not any(9 in each["entries"] for each in seen.data["findings"])


def test_an_appeal_that_stops_fines_needs_its_time(given):
    then = given(*CITED, appealed("2026-03-16"))
    assert "time_missing" not in then().codes
    assert then(appeal_stays_accrual="yes").finding("time_missing")["entries"] == [8]


def test_entry_may_follow_a_judgment_that_ended_the_appeal(given):
    ended = [appealed("2026-03-04"), fact("JudgmentEntered", "2026-03-10")]
    assert "abatement_premature" not in given(*WARNED, *ended, fact("PremisesEntered", "2026-03-12T10:00"))().codes


@pytest.mark.parametrize(
    ("until", "lawful"), [("2026-03-20", "2026-03-21"), ("2026-03-20T14:00", "2026-03-20T14:00:00-04:00")]
)
def test_an_early_entry_says_when_it_would_be_lawful(given, until, lawful):
    sighting, citation = norwich_cited()
    seen = given(sighting, citation | {"until": until}, fact("PremisesEntered", "2026-03-12T10:00"))()
    assert seen.finding("abatement_premature")["lawful_from"] == lawful


def test_a_respondent_is_compared_with_the_one_just_before(given):
    names = ["First LLC", "Second LLC", "Second LLC", "Third LLC"]
    changes = [fact("RespondentIdentified", f"2026-03-{11 + day}", respondent=name) for day, name in enumerate(names)]
    findings = given(*CITED, *changes)().data["findings"]
    assert [each["entries"][0] for each in findings if each["code"] == "respondent_changed"] == [8, 9, 11]


def test_only_an_injunction_that_is_granted_with_a_date_sets_one(given):
    rulings = [("denied", {"until": "2026-04-01"}), ("preliminary", {}), ("permanent", {"until": "2026-05-01"})]
    facts = [
        fact("InjunctionDecided", f"2026-03-{10 + day}", outcome=outcome, **more)
        for day, (outcome, more) in enumerate(rulings)
    ]
    assert given(SEEN, *facts)("2026-03-20").all("injunction") == [("2026-05-01", "open")]


def test_a_notice_of_termination_outlasts_a_restoring_of_access_that_was_never_cut(given):
    notice = fact("TerminationNoticeServed", "2026-03-03", method="hand")
    petition = [appealed("2026-03-04", kind="suspension"), decided("2026-03-06", kind="suspension")]
    restored = fact("AccessRestored", "2026-03-09", approved_by="manager")
    seen = given(SEEN, notice, *petition, restored, fact("AccessTerminated", "2026-03-10", reason="It goes on"))()
    assert not {"termination_without_notice", "petition_undecided"} & seen.codes


def test_a_refusal_to_let_the_town_abate_cites_that_section(given):
    seen = given(*WARNED, fact("AccessRefused", "2026-03-23", purpose="abatement"))()
    assert "21-149" in seen.finding("access_refused")["law"]


def test_a_schedule_holds_in_a_town_that_sets_it_no_limit(given):
    seen = given(SEEN, fact("SourceConfirmed", "2026-03-03"), fact("ScheduleSet", "2026-03-04", until="2027-06-01"))()
    assert seen.all("schedule") == [("2027-06-01", "open")] and "schedule_too_long" not in seen.codes


def test_a_spill_first_reported_in_writing_has_no_date_to_confirm_it(given):
    seen = given(
        spilled(town="norwich") | {"hazardous": "yes"}, fact("SpillReported", "2026-03-02T15:00", method="written")
    )()
    assert seen.all("spill_written") == [(None, "moot")]


def test_a_report_of_one_spill_is_none_of_the_next(given):
    report = fact("SpillReported", "2026-03-02T15:00", method="phone")
    seen = given(spilled(), report, fact("SpillDiscovered", "2026-03-16T09:00", hazardous="no"))()
    assert seen.all("spill_notice") == [("2026-03-03", "met"), ("2026-03-17", "missed")]


@pytest.mark.parametrize(("use", "kept"), [("commercial", 1), ("industrial", 1), ("residential", 0)])
def test_which_premises_keep_a_record_of_a_spill(given, use, kept):
    assert [due for due, _ in given(spilled(premises_use=use))().all("spill_records")] == ["2029-03-02"] * kept


def test_a_demand_notice_gives_no_new_right_where_the_citation_gave_it(given):
    seen = given(*norwich_cited(), fact("DemandNoticeSent", "2026-04-06"))()
    assert seen.all("hearing_request") == [("2026-03-12", "lapsed")]


def test_a_demand_notice_with_no_citation_still_gives_ten_days(given):
    seen = given(SEEN, fact("DemandNoticeSent", "2026-04-06"), appealed("2026-04-07"), decided("2026-05-04"))()
    assert [due for due, _ in seen.all("hearing_request")] == ["2026-04-16"] and "appeal_late" not in seen.codes


def test_a_hearing_that_is_continued_to_a_day_is_missed_when_that_day_ends(given):
    noticed_for = fact("HearingScheduled", "2026-03-17", hearing_at="2026-04-06T10:00")
    continued = fact("HearingContinued", "2026-04-06T10:30", hearing_at="2026-05-04")
    then = given(*CITED, appealed("2026-03-16"), noticed_for, continued)
    assert [then(day).status("hearing") for day in ("2026-05-04", "2026-05-05")] == ["stayed", "missed"]
