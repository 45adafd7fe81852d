"""What keeps a case from being finished, and what may be recorded once it is closed."""

import pytest

from tests.law.facts import CORRECTED, appealed, decided, paid, passed
from tests.support import fact, opening

CLOSED = fact("CaseClosed", "2026-06-01")
SETTLED = [*CORRECTED, paid("2026-03-16", "1250")]
EXEMPT = opening("2026-03-05T09:00", category="water_line_flushing")
CITATION = fact("CitationIssued", "2026-03-10T14:00", number="C-1", method="hand", violations=["1"])


@pytest.mark.parametrize(
    ("facts", "left"),
    [
        (SETTLED, None),
        ([EXEMPT], None),
        ([opening("2026-03-05T09:00")], "violation 1 not confirmed as corrected"),
        ([EXEMPT, CITATION], "violation 1 not confirmed as corrected"),
        ([*CORRECTED[:-1], appealed("2026-03-13"), decided("2026-04-14", "not_liable")], None),
        ([*SETTLED, appealed("2026-03-17")], "an undecided appeal"),
        (
            [opening("2026-03-05", type="SpillDiscovered", hazardous=False), passed("2026-03-06")],
            "the respondent's duty to",
        ),
    ],
)
def test_what_is_outstanding_at_the_closing_is_named(given, facts, left):
    seen = given(*facts, CLOSED)()
    assert ("closed_with_outstanding" in seen.codes) == bool(left)
    assert not left or left in seen.finding("closed_with_outstanding")["message"]


def test_a_case_that_was_reopened_takes_a_new_violation(given):
    again = fact("DischargeObserved", "2026-06-03", violation="new")
    assert given(*SETTLED, CLOSED, again)().codes == {"case_closed"}
    assert given(fact("CaseReopened", "2026-06-02", reason="It came back"))().codes == set()


def test_a_credit_is_laid_to_the_last_payment(given):
    credit = given(*SETTLED, paid("2026-03-18", "40"))().finding("overpaid")
    assert (credit["entries"][0], "The case has a credit of $40.00" in credit["message"]) == (10, True)
