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
