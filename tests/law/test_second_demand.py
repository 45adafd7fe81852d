"""Daily fines run on after a decision. The demand notice for them gives a new right to a hearing."""

import pytest

from tests.law.facts import CITED, appealed, decided
from tests.support import fact


def heard(*, appeared=True, asked="2026-04-15"):
    return [
        *CITED,
        fact("DemandNoticeSent", "2026-04-13"),
        appealed(asked),
        fact("HearingHeld", "2026-05-12T10:00", officer="Example Officer", appeared=appeared),
        decided("2026-05-12T11:00", "liable" if appeared else "default"),
        fact("DemandNoticeSent", "2026-06-01"),
    ]


def test_a_request_that_was_decided_does_not_answer_a_later_notice(given):
    seen = given(*heard())
    assert seen("2026-06-05").all("hearing_request") == [("2026-04-23", "met"), ("2026-06-11", "open")]
    assert seen("2026-06-12").all("hearing_request")[1] == ("2026-06-11", "lapsed")


def test_a_later_notice_does_not_make_a_late_request_timely(given):
    assert "appeal_late" in given(*heard(asked="2026-04-30"))("2026-06-05").codes


@pytest.mark.parametrize("appeared", [True, False])
@pytest.mark.parametrize(
    ("later", "premature"),
    [
        ([decided("2026-06-03", "default")], True),
        ([appealed("2026-06-05"), decided("2026-06-15", "default")], True),
        ([decided("2026-06-15", "default")], False),
    ],
)
def test_a_second_default_waits_for_the_second_right_to_lapse(given, appeared, later, premature):
    assert ("default_premature" in given(*heard(appeared=appeared), *later)("2026-07-01").codes) == premature


def defaulted_twice():
    """The first assessment may be filed from June 1, and the second from July 17."""
    return [
        *CITED,
        fact("DemandNoticeSent", "2026-04-13"),
        decided("2026-04-27", "default"),
        fact("AssessmentNoticeSent", "2026-04-28"),
        fact("DemandNoticeSent", "2026-06-01"),
        decided("2026-06-15", "default"),
        fact("AssessmentNoticeSent", "2026-06-16"),
    ]


def steps(*days):
    return [fact("JudgmentEntered" if day.endswith("J") else "AssessmentFiled", f"2026-{day[:5]}") for day in days]


@pytest.mark.parametrize(
    ("later", "second_filing", "both_secured"),
    [
        (steps("06-10", "06-22J"), "open", False),  # the clerk enters judgment after the second default
        (steps("06-19", "06-22J"), "open", False),  # only the first could be filed that day
        (steps("06-22J"), "open", False),
        (steps("06-10", "07-22J"), "open", False),
        (steps("06-10", "07-20", "07-22J"), "met", False),
        (steps("06-10", "07-20", "07-22J", "07-24J"), "met", True),
        (steps("06-10", "06-22J", "07-20", "07-22J"), "met", True),
        (steps("07-20", "07-22J"), "met", True),  # one record holds both
        (steps("07-22J"), "met", True),
    ],
)
def test_a_filing_and_its_judgment_cover_only_the_assessments_that_were_filed(
    given, later, second_filing, both_secured
):
    seen = given(*defaulted_twice(), *later)("2026-08-01")
    assert [status for _, status in seen.all("court_filing")] == ["met", second_filing]
    assert "filing_premature" not in seen.codes
    standing = seen.data["standing"]
    assert standing["secured"] != "0.00" and (standing["established"] == "0.00") == both_secured


def test_a_second_filing_within_the_time_to_appeal_is_still_early(given):
    assert "filing_premature" in given(*defaulted_twice(), *steps("06-10", "06-19"))("2026-08-01").codes


@pytest.mark.parametrize(
    ("facts", "status"), [(defaulted_twice()[:-2], "contested"), (defaulted_twice()[:-3], "decided")]
)
def test_a_judgment_ends_a_request_unless_it_answers_a_later_notice(given, facts, status):
    seen = given(*facts, appealed("2026-06-05"), *steps("06-10", "06-22J"))
    assert seen("2026-06-23").data["status"] == status
