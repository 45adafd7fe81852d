"""A decision's sum holds, it waits for its hearing, and a statement agrees with the findings of fact."""

import pytest

from ms4_es import LedgerError
from tests.law.facts import (
    CITED,
    CORRECTED,
    WINDSOR,
    added,
    appealed,
    changed,
    cited,
    decided,
    excused,
    found,
    noticed,
    vacated,
    waived,
)
from tests.support import fact

DECIDED = [*CORRECTED, appealed("2026-03-16"), decided("2026-04-20T12:00", id="d")]
SET = [*CORRECTED, appealed("2026-03-16"), fact("HearingScheduled", "2026-03-30", hearing_at="2026-04-20T10:00")]
HELD = {"officer": "Example Officer", "appeared": True}


@pytest.mark.parametrize(
    "change",
    [
        lambda ledger: ledger.import_facts([excused("2026-03-10T11:00", "2026-03-11T11:00", at="2026-05-01")]),
        lambda ledger: ledger.import_facts([fact("ComplianceReported", "2026-03-12T12:00")]),
        lambda ledger: ledger.import_facts([found("2026-05-01T10:00", 5, found_at="2026-03-07T11:00")]),
        lambda ledger: ledger.adopt(changed(WINDSOR, length=('72, unit = "hours"', '96, unit = "hours"'))),
    ],
    ids=["excuse", "report", "finding", "pack"],
)
def test_nothing_later_changes_the_sum_until_the_decision_is_vacated(given, ledger, change):
    then = given(*DECIDED)
    change(ledger)
    assert (then().balance, then().finding("changed_after_decision")["amount"]) == ("1250.00", "-250.00")
    seen = given(vacated("2026-06-01", "d"))()
    assert seen.balance == "1000.00" and "changed_after_decision" not in seen.codes


def test_another_reading_changes_no_decided_sum(given):
    assert given(*DECIDED)(part_period="charged").balance == "1250.00"


def test_a_default_assesses_what_was_demanded_less_waivers_and_not_what_was_barred(given):
    facts = [
        fact("DemandNoticeSent", "2027-03-27T12:00"),
        waived("2027-03-28", "4300"),
        decided("2027-05-03T12:00", "default"),
    ]
    seen = given(*CITED, *facts)("2027-05-03")
    # The waiver takes the 17 barred daily fines and $50 more. The notice covered 366 fines, and 37 came after it.
    assert [seen.data["standing"][name] for name in ("barred", "established", "claimed")] == [
        "250.00",
        "91450.00",
        "9250.00",
    ]
    assert any("fixes them at $91,450.00" in text for line in seen.data["lines"] for text in line["working"])


@pytest.mark.parametrize("early", [decided("2026-04-13T10:00"), fact("HearingHeld", "2026-04-20T09:00", **HELD)])
def test_a_hearing_is_not_opened_or_decided_early_unless_the_respondent_agreed(given, ledger, early):
    then = given(*SET)
    with pytest.raises(LedgerError, match="before the time set for the hearing"):
        ledger.record(early)
    ledger.record(early | {"respondent_agreed": True})
    assert "decision_before_hearing" not in then().codes


@pytest.mark.parametrize(
    "facts",
    [
        [fact("AppealWithdrawn", "2026-04-06"), decided("2026-04-13T10:00", "default")],
        [fact("HearingHeld", "2026-04-13T09:00", respondent_agreed=True, **HELD), decided("2026-04-13T10:00")],
        [decided("2026-04-20")],
    ],
)
def test_a_decision_is_not_early_after_a_withdrawal_or_an_agreed_hearing_or_on_the_day(given, facts):
    assert "decision_before_hearing" not in given(*SET, *facts)().codes


def test_the_sum_and_the_timeline_are_given_as_found_beside_the_towns_version(given, ledger):
    then = given(*CORRECTED)
    contentions = [
        {"name": "served later", "entry": 5, "changes": {"at": "2026-03-07T10:00"}},
        {"name": "stopped sooner", "fact": {"type": "ReinspectionPassed", "at": "2026-03-12T12:00"}},
    ]
    ledger.adopt_version("X-1", contentions, officer="Example Officer", reason="Testimony", at="2026-04-20T11:00")
    seen = then().data
    assert [(line["title"], line["amount"]) for line in seen["lines_as_found"]] == [
        ("Citation C-1", "250.00"),
        ("Daily fines, violation 1: 2 periods", "500.00"),
    ]
    assert (seen["money"]["balance"], seen["violations"][0]["continuing_as_found"]) == ("750.00", 2)
    assert "Correction made on Thursday, March 12" in " ".join(seen["violations"][0]["working"])
    assert [(entry["type"], entry["found_at"] and entry["found_at"][:10]) for entry in seen["timeline"][1:5]] == [
        ("NoticeServed", "2026-03-07"),
        ("ReinspectionFailed", None),
        ("CitationIssued", None),
        ("OmissionFound", "2026-03-12"),
    ]


def test_a_partys_statement_has_no_finding_about_another(given, ledger):
    second = [
        added("2026-03-11"),
        noticed("2026-03-11T10:00", party="2", id="n"),
        cited("2026-03-20T10:00", "C-2", party="2"),
    ]
    given(*CITED, *second, found("2026-04-20T10:00", "n", found_at="2026-03-12T10:00"))
    types = [{entry.type for entry in ledger.statement("X-1", party=party).timeline} for party in "12"]
    assert ["FactFound" in shown for shown in types] == [False, True]
