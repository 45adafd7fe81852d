"""A pack's own steps, and the periods of appeal, hearing and entry."""

import pytest

from ms4_es import Refused, Unlawful
from tests.support import fact, opening

NOTICED = [opening("2026-03-02T09:00", "everytown"), fact("NoticeServed", "2026-03-02T10:00", method="hand")]
CONFERRED = fact("StepTaken", "2026-03-04T10:00", step="conference")


def citation(at, **fields):
    return fact("CitationIssued", at, number="C-1", method="hand", **fields)


def test_an_own_step_is_a_deadline_in_the_statement_the_report_and_the_audit(given, ledger):
    then = given(*NOTICED, CONFERRED | {"at": "2026-03-11"})
    assert [then(day).status("conference") for day in ("2026-03-09", "2026-03-10", "2026-03-11")] == [
        "open",
        "missed",
        "late",
    ]
    assert "StepTaken" in then("2026-03-09").data["next_steps"]
    [row] = ledger.report("deadlines", as_of="2026-03-10", status="missed").to_dicts()
    assert (row["rule"], row["title"], row["due"], row["law"]) == (
        "conference",
        "Confer with the respondent",
        "2026-03-09",
        "§ 7-11",
    )
    [test] = [each for each in ledger.audit().tests if each.name == "town_deadlines"]
    assert "Confer with the respondent" in test.faults[0].message


def test_what_a_step_must_come_before_is_stopped_until_it_is_taken(given, ledger):
    then = given(*NOTICED)
    with pytest.raises(Unlawful, match=r"step_skipped.*Confer with the respondent"):
        ledger.record(citation("2026-03-05T10:00"))
    with pytest.raises(Refused, match="did you mean conference"):
        ledger.record(CONFERRED | {"step": "conferense"})
    ledger.record(CONFERRED)
    ledger.record(citation("2026-03-05T10:00"))
    early = then().finding("step_premature")
    assert (then().codes, early["level"], early["lawful_from"][:16]) == (
        {"step_premature"},
        "advice",
        "2026-03-06T10:00",
    )


def test_a_step_is_not_escaped_by_never_starting_it_or_by_taking_it_later(given):
    assert "step_skipped" in given(NOTICED[0], citation("2026-03-03T10:00"), CONFERRED)().codes


def test_a_step_is_needed_for_each_violation_that_is_cited(given):
    other = fact("ViolationFound", "2026-03-02T09:30", provision="7-20")
    then = given(*NOTICED, other, CONFERRED | {"violations": ["1"]}, citation("2026-03-09T10:00", violations=["1"]))
    assert (then().codes, then().status("conference")) == (set(), "missed")
    given(citation("2026-03-10T10:00", violations=["2"]) | {"number": "C-2"})
    assert then().codes == {"step_skipped"}


def test_a_step_may_become_moot_and_a_right_lapses(given):
    seen = given(
        *NOTICED, fact("SampleTaken", "2026-03-04", parameter="pH"), fact("ReinspectionPassed", "2026-03-05")
    )()
    assert (seen.status("conference"), seen.all("sample")) == ("moot", [("2026-03-09", "lapsed")])


def test_a_step_can_be_taken_once_every_violation_is_corrected(given, ledger):
    then = given(*NOTICED, fact("ReinspectionPassed", "2026-03-03"))
    with pytest.raises(Refused, match="violations"):
        ledger.record(CONFERRED | {"violations": ["7"]})
    ledger.record(CONFERRED)
    assert then().status("conference") == "met"


def test_each_party_is_owed_its_own_step(given):
    tenant = fact("PartyAdded", "2026-03-02T09:30", party="2", name="Example Tenant", role="occupant")
    theirs = [NOTICED[1] | {"party": "2"}, citation("2026-03-09T11:00", party="2") | {"number": "C-2"}]
    seen = given(*NOTICED, tenant, CONFERRED, citation("2026-03-09T10:00"), *theirs)()
    assert seen.finding("step_skipped")["entries"][0] == seen.data["timeline"][-1]["entry"]


def test_an_appeal_of_a_notice_must_be_received_in_time_and_starts_the_time_for_its_hearing(given):
    appeal = fact("AppealFiled", "2026-03-13", kind="order", mailed_at="2026-03-10")
    set_for = fact("HearingScheduled", "2026-03-20", hearing_at="2026-04-03T10:00")
    then = given(
        *NOTICED, appeal, set_for, fact("HearingHeld", "2026-04-03T10:00", officer="A. Example", appeared=True)
    )
    assert (then().all("notice_appeal"), then().codes) == (
        [("2026-03-12", "late")],
        {"appeal_late", "hearing_outside_window"},
    )
    assert (then("2026-03-14").all("hearing"), then().status("hearing")) == ([("2026-04-02", "open")], "late")


APPEALED = fact("AppealFiled", "2026-03-10", kind="order")
UPHELD = fact("DecisionEntered", "2026-03-23T10:00", outcome="liable")


@pytest.mark.parametrize(
    ("facts", "entered", "lawful"),
    [
        ([], "2026-03-12", False),
        ([], "2026-03-13", True),
        ([APPEALED], "2026-03-20", False),
        ([APPEALED | {"kind": "hearing"}], "2026-03-20", False),
        ([APPEALED, fact("AppealWithdrawn", "2026-03-16")], "2026-03-17", True),
        ([APPEALED, UPHELD], "2026-04-02T23:00", False),
        ([APPEALED, UPHELD], "2026-04-03", True),
        ([APPEALED, UPHELD | {"outcome": "not_liable"}], "2026-06-01", False),
    ],
)
def test_entry_waits_for_the_order_or_for_ten_days_after_the_decision(given, facts, entered, lawful):
    order = fact("NoticeServed", "2026-03-02T10:00", method="hand", kind="order", until="2026-03-12")
    seen = given(opening("2026-03-02T09:00", "kokomo"), order, *facts, fact("PremisesEntered", entered))()
    assert seen.codes == (set() if lawful else {"abatement_premature"})
