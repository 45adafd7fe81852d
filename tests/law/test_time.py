import pytest

from ms4_es import Refused
from tests.support import fact, opening, windsor_cited

W = windsor_cited()


@pytest.mark.parametrize(("at", "offsets"), [("2026-03-08T02:30", "skip"), ("2026-11-01T01:30", "repeat")])
def test_a_time_in_doubt_is_refused_with_both_ways_to_say_it(given, at, offsets):
    with pytest.raises(Refused, match=f"{offsets}.*-0[45]:00 or .*-0[45]:00"):
        given(opening(at))
    assert given(opening(at + "-05:00"))().data["status"] == "observed"


def test_a_time_in_another_zone_falls_on_the_towns_day(given):
    then = given(opening("2026-03-06T03:00Z"))
    assert then("2026-03-05").data["timeline"][0]["at"] == "2026-03-05T22:00:00-05:00"
    assert then("2026-03-04").data["status"] == "unopened"


def test_a_period_that_ends_at_midnight_belongs_to_the_day_that_it_closes(given):
    then = given(W[0], W[1] | {"at": "2026-03-16T00:00"}, W[3] | {"at": "2026-03-19T09:00"})
    assert then("2026-03-19T23:59:59").continuing == {"1": 0}
    assert then("2026-03-19").continuing == then("2026-03-20T00:00").continuing == {"1": 1}
    assert then("2026-03-19", part_period="charged").continuing == {"1": 1}
    assert then("2026-03-20T00:00:01", part_period="charged").continuing == {"1": 2}


def test_a_fact_at_midnight_is_not_part_of_the_day_before(given):
    then = given(*W, fact("FinePaid", "2026-03-12T00:00", amount="5"))
    assert (then("2026-03-11").money["paid"], then("2026-03-12T00:00").money["paid"]) == ("0.00", "5.00")


def test_a_missing_day_becomes_the_months_last(given):
    facts = [opening("2024-02-01"), fact("CitationIssued", "2024-02-14", number="C-1", method="hand")]
    seen = given(*facts)()
    assert (seen.deadline("payment")["due"], seen.deadline("demand_notice")["due"]) == ("2024-02-29", "2025-02-28")


def test_a_closure_counts_at_every_as_of_and_in_one_town_only(given):
    closed = {"type": "OfficeClosed", "at": "2026-03-20", "date": "2026-03-20"}
    assert given(*W, closed | {"town": "norwich"})("2026-03-11").deadline("payment")["due"] == "2026-03-24"
    assert given(closed | {"town": "windsor"})("2026-03-11").deadline("payment")["due"] == "2026-03-25"


def test_a_closure_extends_a_hearing_request_but_never_a_courts_deadline(given):
    notices = [fact("DemandNoticeSent", "2026-05-11"), fact("AssessmentNoticeSent", "2026-04-21")]
    seen = given(*W, *notices, {"type": "OfficeClosed", "at": "2026-05-21", "town": "windsor", "date": "2026-05-21"})()
    assert (seen.deadline("hearing_request")["due"], seen.deadline("court_appeal")["due"]) == (
        "2026-05-22",
        "2026-05-21",
    )


def test_a_voided_closure_no_longer_counts(given):
    closed = {"type": "OfficeClosed", "at": "2026-03-20", "town": "windsor", "date": "2026-03-20", "id": "storm"}
    given(*W, closed)
    then = given(
        {"type": "EntryVoided", "at": "2026-04-01", "entry": "storm", "reason": "Open", "approved_by": "manager"}
    )
    assert then().deadline("payment")["due"] == "2026-03-24"


def test_a_date_with_no_time_stops_fines_at_the_start_of_its_day(given):
    seen = given(*W, fact("ReinspectionPassed", "2026-03-12"))()
    assert seen.continuing == {"1": 2} and seen.finding("time_missing")["entries"] == [8]


def test_a_delivery_with_no_time_follows_a_timed_citation_on_its_day(given):
    then = given(*W[:3], fact("DeliveryConfirmed", "2026-03-10", number="C-1"), W[3] | {"method": "certified_mail"})
    assert then("2026-03-10T14:00").deadline("payment")["due"] == "2026-03-24"


def test_a_fact_outside_the_calendar_is_refused(given):
    with pytest.raises(Refused, match="calendar start, on 2018-07-28"):
        given(opening("2018-07-27", "norwich"))


def test_a_deadline_past_the_calendar_is_an_error_on_that_case_alone(given, clock, ledger):
    clock.now = clock.now.replace(year=2061)
    then = given(
        opening("2060-12-20"), fact("CitationIssued", "2060-12-28", number="C", method="hand"), *windsor_cited("X-2")
    )
    assert "calendar_exceeded" in then("2060-12-30").codes and then("2060-12-30").all("payment") == [(None, "waiting")]
    assert len(ledger.report("balances").rows) == 2


def test_the_working_names_each_skipped_day(given):
    working = given(opening("2026-02-09"), fact("NoticeServed", "2026-02-11", method="certified_and_first_class"))()
    text = " ".join(working.deadline("cure")["working"])
    assert "February 12 (Lincoln's Birthday), February 14 (a Saturday), February 15 (a Sunday) and February 16" in text
    assert working.deadline("cure")["basis"] == "reading"


@pytest.mark.parametrize(
    ("kind", "statuses"), [("PlanSubmitted", ("stayed", "missed")), ("ReinspectionPassed", ("met", "late"))]
)
def test_the_day_after_a_midnight_deadline_is_late(given, kind, statuses):
    for day, status in zip(("2026-06-25", "2026-06-26"), statuses, strict=True):
        mailed = fact("NoticeServed", "2026-06-16", day, method="certified_and_first_class")
        seen = given(opening("2026-06-15", case=day), mailed, fact(kind, day, day))(case=day)
        assert seen.all("cure") == [("2026-06-26T00:00:00-04:00", status)]


def test_a_rejection_with_no_time_makes_nothing_early_on_its_own_day(given):
    seen = given(*W, fact("PlanSubmitted", "2026-03-07"), fact("PlanRejected", "2026-03-10"))("2026-03-11")
    assert (seen.codes, seen.status("reinspection"), seen.continuing) == ({"time_missing"}, "met", {"1": 1})
