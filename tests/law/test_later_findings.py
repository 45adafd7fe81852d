"""Each finding that came after the first release, beside the nearest honest case, which raises none."""

import pytest

from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    added,
    appealed,
    billed,
    bounced,
    cited,
    decided,
    paid,
    vacated,
    withdrawn,
)
from tests.support import fact

APPEALED = [*CORRECTED, appealed("2026-03-20")]
PROTESTED = [*ABATED, billed(), appealed("2026-04-20", number="B-1")]
SET = [*APPEALED, fact("HearingScheduled", "2026-03-23", hearing_at="2026-04-14T10:00")]
PAID = [*CORRECTED, paid("2026-03-16", "250", receipt="R-1")]
BOUNCED = [*PAID, bounced("2026-03-18", "250", receipt="R-1")]
PLAN = fact("PlanSubmitted", "2026-03-07T10:00")
APPROVAL = fact("PlanApproved", "2026-03-09T09:00", until="2026-04-01")
VOID = {"reason": "Typed twice", "approved_by": "manager"}


def no_show(at):
    return [fact("HearingHeld", at, officer="Hearing officer", appeared=False), decided("2026-04-14T12:00", "default")]


def corrected(at):
    return decided("2026-04-14", corrected_at=at)


@pytest.mark.parametrize(
    ("facts", "code", "amount"),
    [
        ([*CORRECTED, decided("2026-04-14")], "decision_without_appeal", None),
        ([*APPEALED, decided("2026-04-14"), decided("2026-04-15", amount="1")], "decision_without_appeal", None),
        ([*APPEALED, fact("AppealWithdrawn", "2026-04-01"), decided("2026-04-14")], "decision_without_appeal", None),
        ([*APPEALED, decided("2026-04-14", kind="court")], "decision_without_appeal", None),
        ([*APPEALED, added("2026-03-20"), decided("2026-04-14", party="2")], "decision_without_appeal", None),
        ([*APPEALED, decided("2026-04-14", amount="1250.01")], "assessment_excessive", "0.01"),
        ([*PROTESTED, decided("2026-05-05", amount="3100")], "assessment_excessive", "100.00"),
        ([*APPEALED, corrected("2026-03-09T11:00")], "fined_though_corrected", "250.00"),
        ([*CITED[:2], APPROVAL], "plan_not_submitted", None),
        ([*CITED[:2], PLAN, fact("PlanRejected", "2026-03-08T10:00"), APPROVAL], "plan_not_submitted", None),
        ([*PAID, paid("2026-03-17", "100", receipt="r-1")], "receipt_repeated", "100.00"),
        ([*PAID, bounced("2026-03-18", "250", receipt="R-2")], "receipt_unknown", None),
        ([*BOUNCED, paid("2026-03-19", "250"), bounced("2026-03-20", "250", receipt="R-1")], "receipt_unknown", None),
        ([*SET, *no_show("2026-04-14T09:59")], "default_premature", None),
    ],
)
def test_it_is_found(given, facts, code, amount):
    seen = given(*facts)()
    also = {"decision_before_hearing"} if code == "default_premature" else set()
    assert (seen.codes, seen.finding(code)["amount"]) == ({code, *also}, amount)


@pytest.mark.parametrize(
    "facts",
    [
        [*APPEALED, decided("2026-04-14", amount="1250")],
        [*CORRECTED, appealed("2026-04-14T15:00"), decided("2026-04-14")],
        [*APPEALED, decided("2026-04-14", id="d"), vacated("2026-04-15", "d"), decided("2026-04-16")],
        [*APPEALED, decided("2026-04-14"), appealed("2026-04-20", kind="court"), decided("2026-06-01")],
        [*PROTESTED, decided("2026-05-05", amount="3000")],
        [*APPEALED, corrected("2026-03-09T11:01")],
        [*APPEALED, corrected("2026-03-09T11:00") | {"amount": "0"}],
        [*CITED[:2], PLAN, APPROVAL],
        [*PAID, paid("2026-03-17", "250", receipt="R-2"), paid("2026-03-18", "1"), paid("2026-03-19", "1")],
        [
            *PAID,
            paid("2026-03-17", "250", receipt="R-1", id="again"),
            fact("EntryVoided", "2026-03-18", entry="again", **VOID),
        ],
        BOUNCED,
        [*SET, *no_show("2026-04-14T10:00")],
        [*SET, *no_show("2026-04-14")],
    ],
)
def test_an_honest_case_raises_none(given, facts):
    assert given(*facts)().codes == set()


def test_a_violation_entered_after_the_papers_that_omit_it_is_found_and_not_fined(given):
    given(*CORRECTED)
    seen = given(fact("DischargeObserved", "2026-03-05T10:00"))()
    assert (seen.finding("violation_not_covered")["entries"], seen.balance) == ([9, 5, 7], "1250.00")


def test_a_violation_that_happened_after_the_papers_needs_none_of_them(given):
    given(*CORRECTED)
    codes = given(fact("DischargeObserved", "2026-03-11T10:00"))().codes
    assert not {"violation_not_covered", "fined_though_corrected"} & set(codes)


def test_a_continued_hearing_is_stayed_until_its_new_time_and_then_missed(given):
    then = given(*SET, fact("HearingContinued", "2026-04-13", hearing_at="2026-05-12T10:00"))
    assert [then(at).status("hearing") for at in ("2026-05-12T10:00", "2026-05-12T10:00:01")] == ["stayed", "missed"]


def test_a_hearing_is_moot_only_when_no_citation_that_it_contests_remains(given):
    second = cited("2026-03-12T14:00", "C-2")
    then = given(*SET, second, withdrawn("2026-03-25", "C-1"), withdrawn("2026-03-26", "C-2"))
    assert [then(day).status("hearing") for day in ("2026-03-25", "2026-03-26")] == ["open", "moot"]
