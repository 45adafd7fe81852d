import pytest

from tests.support import fact, norwich_cited, opening, windsor_cited

N = norwich_cited()
PERMIT = ["permit", "permit_complied", "written_approval"]
# The category, its circumstances, and whether it is exempt in Windsor and in Norwich.
EXEMPTIONS = [
    *(
        (each, [], True, True)
        for each in ("stormwater", "natural_flow", "firefighting", "groundwater", "foundation_drain", "irrigation")
    ),
    ("groundwater", ["contaminated"], False, False),
    ("foundation_drain", ["contaminated"], False, False),
    ("irrigation", ["contaminated"], True, False),
    ("Water Line Flushing", [], True, False),
    ("street_wash_water", [], False, True),
    ("street_wash_water", ["not_from_sweeping"], False, False),
    ("firefighting_training", [], True, False),
    ("dewatering", [], False, True),
    ("dewatering", ["contaminated"], False, False),
    ("dye_test", [], False, False),
    ("dye_test", ["notice_beforehand"], True, False),
    ("permitted", PERMIT, True, False),
    ("permitted", ["state_permit"], False, True),
    ("permitted", ["state_permit", *PERMIT[1:]], True, True),
    ("health_and_safety", [], False, False),
    ("health_and_safety", ["health_and_safety_letter"], True, False),
    ("sewage", [], False, False),
    (None, [], False, False),
]


@pytest.mark.parametrize(("category", "circumstances", "windsor", "norwich"), EXEMPTIONS)
def test_the_towns_exempt_different_discharges(given, category, circumstances, windsor, norwich):
    for town, exempt in (("windsor", windsor), ("norwich", norwich)):
        seen = opening("2026-03-05", town, case=town, category=category, circumstances=circumstances)
        then = given(seen, fact("NoticeServed", "2026-03-06T10:00", town, method="hand"))
        assert ("exempt_discharge" in then(case=town).codes) == exempt


def test_an_exempt_discharge_is_in_no_count_until_it_is_cited(given, ledger):
    first, *rest = windsor_cited()
    given(first | {"category": "irrigation"}, *rest)
    assert ledger.report("daily-violations", as_of="2026-03-09").rows == []
    assert ledger.report("daily-violations", as_of="2026-03-10").to_dicts()[-1]["open"] == 1


def test_premises_may_be_exempted_for_a_time(given):
    grant = fact("ExemptionGranted", "2026-03-06", until="2026-03-31", reason="Dam repair", approved_by="engineer")
    seen = given(opening("2026-03-05"), grant, fact("DischargeObserved", "2026-04-01"))()
    assert [each["status"] for each in seen.data["violations"]] == ["exempt", "open"]


@pytest.mark.parametrize(
    ("town", "fields", "codes"),
    [
        ("windsor", {"provision": "§ 3-172(b)(6)", "premises_use": "residential"}, {"defence_applies"}),
        ("windsor", {"provision": "3-172", "premises_use": "construction"}, set()),
        ("windsor", {"provision": "3-173", "circumstances": "industrial_permit_complied"}, {"defence_applies"}),
        ("windsor", {"provision": "3-169(b)", "circumstances": "permitted_under_plan"}, set()),
        ("norwich", {"provision": "21-140", "circumstances": "permitted_under_plan"}, {"defence_applies"}),
        ("norwich", {"provision": "12-143", "premises_use": "commercial"}, {"defence_applies"}),
        ("norwich", {"provision": "3-174"}, {"unknown_provision"}),
    ],
)
def test_defences(given, town, fields, codes):
    notice = fact("NoticeServed", "2026-03-06T10:00", method="hand")
    assert given(opening("2026-03-05", town, "ViolationFound", **fields), notice)().codes == codes


ABATED = fact("AbatementCompleted", "2026-04-01T10:00")
APPEALED = fact("AppealFiled", "2026-03-05")


@pytest.mark.parametrize(
    ("facts", "premature"),
    [
        ([*N, APPEALED, ABATED], True),
        ([*N, APPEALED, fact("DecisionEntered", "2026-03-30", outcome="liable"), ABATED], False),
        ([*N, APPEALED, fact("DecisionEntered", "2026-04-01", outcome="liable"), ABATED], False),
        ([*N, APPEALED, fact("DecisionEntered", "2026-04-02", outcome="liable"), ABATED], True),
        ([*N, APPEALED, fact("AppealWithdrawn", "2026-03-30"), ABATED], False),
        ([*N, fact("ScheduleSet", "2026-03-10", until="2026-05-01"), ABATED], True),
        ([*N, APPEALED, ABATED, fact("AppealWithdrawn", "2026-04-30")], True),
        (
            [
                *N,
                ABATED,
                fact("AppealFiled", "2026-04-10"),
                fact("DecisionEntered", "2026-04-30", outcome="not_liable"),
            ],
            False,
        ),
        ([N[0], ABATED], True),
        ([N[0], ABATED | {"reason": "immediate danger"}], False),
        ([N[0], fact("NuisanceDeclared", "2026-03-01", reason="Raw sewage"), ABATED], False),
        ([*N, fact("PremisesEntered", "2026-03-19"), ABATED], True),
    ],
)
def test_when_norwich_may_enter_to_abate(given, facts, premature):
    assert ("abatement_premature" in given(*facts)().codes) == premature


NOTICE = fact("TerminationNoticeServed", "2026-03-06", method="hand")
CUT = fact("AccessTerminated", "2026-03-20", reason="It continues")
FOUND = fact("ReconnectionFound", "2026-04-02")
WARRANT = fact("WarrantSought", "2026-03-10", reason="Dye reached the outfall")


@pytest.mark.parametrize(
    ("facts", "codes"),
    [
        ([CUT], {"termination_without_notice"}),
        ([NOTICE, CUT], set()),
        ([fact("AccessSuspended", "2026-03-06", reason="Fuel in the sewer")], set()),
        ([NOTICE, fact("AppealFiled", "2026-03-10", kind="suspension"), CUT], {"petition_undecided"}),
        ([NOTICE, CUT, FOUND], {"reconnected_without_approval"}),
        ([NOTICE, CUT, fact("AccessRestored", "2026-04-01", approved_by="engineer"), FOUND], set()),
        ([WARRANT], {"warrant_without_refusal"}),
        ([fact("AccessRefused", "2026-03-09"), WARRANT], {"access_refused"}),
        ([fact("ReferralMade", "2026-03-09", agency="epa")], {"power_not_in_ordinance"}),
    ],
)
def test_access_and_other_powers_in_windsor(given, facts, codes):
    assert given(opening("2026-03-05"), *facts)().codes == codes


def test_compensatory_work_leaves_the_fine_until_it_is_waived(given):
    work = [
        fact("CompensatoryActionOrdered", "2026-03-05", description="Cleanup"),
        fact("CompensatoryActionCompleted", "2026-04-01"),
    ]
    seen = given(*N, *work)()
    assert seen.balance == seen.finding("penalty_not_waived")["amount"] == "100.00"


@pytest.mark.parametrize(
    ("town", "fields", "rules"),
    [
        ("windsor", {"hazardous": True}, {"notice", "written", "cleanup", "emergency", "records"}),
        ("windsor", {"hazardous": False, "premises_use": "residential"}, {"notice", "written", "cleanup"}),
        ("norwich", {"hazardous": False}, {"cleanup", "records"}),
        ("norwich", {"hazardous": True, "respondent_kind": "individual"}, {"notice", "written", "cleanup"}),
    ],
)
def test_the_duties_that_follow_a_spill(given, town, fields, rules):
    seen = given(opening("2026-03-05T10:00", town, "SpillDiscovered", **fields))()
    assert {each["rule"].removeprefix("spill_") for each in seen.data["deadlines"]} == rules


@pytest.mark.parametrize(("town", "statuses"), [("windsor", ("missed", "met")), ("norwich", ("met", "moot"))])
def test_a_letter_alone_reports_a_spill_only_in_norwich(given, town, statuses):
    spill = opening("2026-03-05T10:00", town, "SpillDiscovered", hazardous=True)
    seen = given(spill, fact("SpillReported", "2026-03-05T12:00", method="written"))()
    assert (seen.status("spill_notice"), seen.status("spill_written")) == statuses


def test_closing_and_reopening(given):
    steps = [
        fact("CaseClosed", "2026-03-05"),
        fact("DischargeObserved", "2026-03-09"),
        fact("CaseReopened", "2026-03-10", reason="Again"),
    ]
    then = given(*N, *steps)
    message = then().finding("closed_with_outstanding")["message"]
    assert all(part in message for part in ("$100.00 owed", "violation 1", "duty to remediate"))
    assert "case_closed" in then().codes
    assert (then("2026-03-09").data["status"], then("2026-03-10").data["status"]) == ("closed", "cited")
