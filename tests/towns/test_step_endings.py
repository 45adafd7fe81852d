"""What starts a pack's own step, which fact meets it, and what makes it moot. Each date is counted by hand."""

import pytest

from tests.law.facts import WINDSOR, appealed, decided, passed, table, vacated, withdrawn
from tests.support import fact, opening, windsor_cited

SEEN = opening("2026-03-02T09:00")
OTHER = fact("ViolationFound", "2026-03-02T09:30", provision="3-174")
CITED = windsor_cited()  # C-1, on March 10


@pytest.fixture
def with_step(ledger, given):
    """Windsor, where the town must also write a memo within 10 days of some fact."""

    def adopt(starts, **keys):
        step = {"title": "Write a memo", "owed_by": "town", "starts": starts, "length": 10, "unit": "days"}
        ledger.adopt(WINDSOR + table("steps.memo", **step, **keys))
        return given

    return adopt


def memo(at, *violations):
    return fact("StepTaken", at, step="memo", violations=[*violations])


def test_a_sighting_starts_it_once_and_an_exempt_one_not_at_all(with_step):
    then = with_step("DischargeObserved")(
        opening("2026-03-02T08:00", category="water_line_flushing"),
        fact("DischargeObserved", "2026-03-03T09:00", category="oil", violation="2"),
        fact("DischargeObserved", "2026-03-06T09:00", violation="2"),
        memo("2026-03-09", "1"),
    )
    assert then("2026-03-16").all("memo") == [("2026-03-13", "missed")]
    then = with_step("DischargeObserved")(
        fact("CitationIssued", "2026-03-17", number="C-1", method="hand", violations=["1"])
    )
    assert then().all("memo") == [("2026-03-12", "met"), ("2026-03-13", "missed")]


@pytest.mark.parametrize(
    ("memos", "status"),
    [
        ([("03", "1"), ("16", "2")], "late"),  # by the last violation to be answered
        ([("03", "1"), ("04", "2"), ("16", "2")], "met"),  # by each violation's first answer
        ([("03", "1"), ("04", "1")], "missed"),
    ],
)
def test_each_violation_needs_its_own_answer(with_step, memos, status):
    notice = fact("NoticeServed", "2026-03-02T10:00", method="hand")
    then = with_step("NoticeServed")(SEEN, OTHER, notice, *(memo(f"2026-03-{day}", name) for day, name in memos))
    assert then().all("memo") == [("2026-03-12", status)]


def test_only_the_violations_of_its_start_are_needed_or_else_all(with_step):
    notice = fact("NoticeServed", "2026-03-02T10:00", method="hand", violations=["2"])
    record = with_step(["NoticeServed", "NoteAdded"], met_by="correction")
    then = record(
        SEEN, OTHER, notice, fact("NoteAdded", "2026-03-03", note="x"), passed("2026-03-05", violations=["2"])
    )
    assert then().all("memo") == [("2026-03-12", "met"), ("2026-03-13", "missed")]


def test_it_is_moot_only_by_a_fact_that_follows_its_start(with_step):
    record = with_step("CitationIssued", moot_by="SampleTaken", moot_note="The sample speaks for itself.")
    sample = {"parameter": "pH", "result": "7"}
    then = record(*CITED, fact("SampleTaken", "2026-03-09", **sample))
    assert then().all("memo") == [("2026-03-20", "missed")]
    record(fact("SampleTaken", "2026-03-11", **sample))
    assert then().status("memo") == "moot" and "The sample speaks for itself." in str(then().deadline("memo"))


def test_a_withdrawal_ends_the_step_of_its_own_citation(with_step):
    second = fact("CitationIssued", "2026-03-13T14:00", number="C-2", method="hand")
    then = with_step("CitationIssued")(*CITED, second, withdrawn("2026-03-16", "C-2"))
    assert then().all("memo") == [("2026-03-20", "missed"), ("2026-03-23", "moot")]


def test_an_appeal_that_is_withdrawn_ends_its_step_and_one_that_is_decided_does_not(with_step):
    appeals = appealed("2026-03-13"), fact("AppealWithdrawn", "2026-03-16"), appealed("2026-03-17")
    then = with_step("AppealFiled")(*CITED, *appeals, decided("2026-03-20"))
    assert then().all("memo") == [("2026-03-23", "moot"), ("2026-03-27", "missed")]


def test_a_decision_that_is_vacated_ends_its_step(with_step):
    record = with_step("DecisionEntered")
    then = record(*CITED, appealed("2026-03-13"), decided("2026-03-17") | {"id": "decision"})
    assert then().all("memo") == [("2026-03-27", "missed")]
    assert record(vacated("2026-03-20", "decision"))().status("memo") == "moot"


@pytest.mark.parametrize(("at", "early"), [("2026-03-06T09:59", True), ("2026-03-06T10:00", False)])
def test_a_waiting_period_has_run_at_its_very_end(given, at, early):
    then = given(
        opening("2026-03-02T09:00", "everytown"),
        fact("NoticeServed", "2026-03-02T10:00", method="hand"),
        fact("StepTaken", "2026-03-04T10:00", step="conference"),
        fact("CitationIssued", at, number="C-1", method="hand"),
    )
    assert then().codes == ({"step_premature"} if early else set())


@pytest.mark.parametrize(
    ("start", "due"), [("date", "2026-03-13"), ("postmark", "2026-03-16"), ("receipt", "2026-03-21")]
)
def test_a_step_runs_from_its_documents_date_postmark_or_receipt(with_step, start, due):
    """In Windsor, mail arrives three business days after its postmark."""
    notice = fact("NoticeServed", "2026-03-03", method="certified_mail", postmarked="2026-03-06", number="N-1")
    then = with_step("NoticeServed", runs_from=start)(
        SEEN, notice, fact("DeliveryConfirmed", "2026-03-09", number="N-1")
    )
    assert then().all("memo") == [(due, "missed")]
