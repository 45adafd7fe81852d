"""Every period, on both sides of its boundary. The dates were worked out from a calendar, not from the engine."""

from datetime import datetime, timedelta

import pytest

from ms4_es.law.ordinance.rules import RULES
from tests.support import fact, norwich_cited, opening, windsor_cited

W, N = windsor_cited(), norwich_cited()
DEMANDED = [*W, fact("DemandNoticeSent", "2026-04-01")]
SCHEDULED = [
    *DEMANDED,
    fact("AppealFiled", "2026-04-06"),
    fact("HearingScheduled", "2026-04-08", hearing_at="2026-04-28"),
]
ASSESSED = [
    *SCHEDULED,
    fact("DecisionEntered", "2026-04-28", outcome="liable"),
    fact("AssessmentNoticeSent", "2026-04-30"),
]
ABATED = [*N, fact("AbatementCompleted", "2026-04-01T15:00")]
BILLED = [*ABATED, fact("CostsBilled", "2026-04-10", number="B-1", amount="3000", method="hand")]
PROTESTED = [*BILLED, fact("AppealFiled", "2026-05-11", kind="abatement_cost")]
CONFIRMED = [N[0], fact("SourceConfirmed", "2026-02-26")]
W_SPILL = [opening("2026-07-02T16:00", type="SpillDiscovered", hazardous=False)]
N_SPILL = [opening("2026-03-07T10:00", "norwich", "SpillDiscovered", hazardous=True)]
PASS, PHONE, LETTER = {"type": "ReinspectionPassed"}, {"method": "phone"}, {"method": "written"}
REPORT = {"type": "SpillReported"}


def required(what):
    imposed = fact("RequirementImposed", "2026-03-06", requirement=what, until="2026-04-04")
    return what, [W[0], imposed], "2026-04-04", {"type": "RequirementMet", "requirement": what}


# The rule, what starts it, when it is due, and what answers it.
PERIODS = [
    ("cure", W[:2], "2026-03-09T11:00:00-04:00", {"type": "ComplianceReported"}),
    ("reinspection", W[:2], "2026-03-11", {"type": "ReinspectionFailed"}),
    ("compliance_check", [*W, fact("ComplianceReported", "2026-04-02T10:00")], "2026-04-06", PASS),  # Good Friday
    ("payment", W, "2026-03-24", {"type": "FinePaid", "amount": "250"}),
    ("demand_notice", W, "2027-03-24", {"type": "DemandNoticeSent"}),
    ("hearing_request", DEMANDED, "2026-04-13", {"type": "AppealFiled"}),  # day ten is a Saturday
    ("hearing_request", N, "2026-03-12", {"type": "AppealFiled"}),
    ("hearing", SCHEDULED, "2026-05-08", {"type": "HearingHeld", "officer": "officer", "appeared": True}),
    ("court_appeal", ASSESSED, "2026-06-01", {"type": "AppealFiled", "kind": "court"}),  # day 30 is a Saturday
    ("court_filing", ASSESSED, "2027-04-30", {"type": "AssessmentFiled"}),
    (
        "remediation",
        [W[0], fact("NoticeServed", "2026-03-06", method="hand", kind="order", until="2026-03-21")],
        "2026-03-21",
        PASS,
    ),
    ("remediation", N, "2026-03-20", PASS),
    ("elimination", CONFIRMED, "2026-04-27", {"type": "ScheduleSet", "until": "2026-08-01"}),
    ("elimination", CONFIRMED, "2026-04-27", PASS),
    ("schedule", [*CONFIRMED, fact("ScheduleSet", "2026-03-02", until="2026-08-01")], "2026-08-01", PASS),
    ("cost_notice", ABATED, "2026-05-01", {"type": "CostsBilled", "number": "B-1", "amount": "1", "method": "hand"}),
    ("cost_protest", BILLED, "2026-05-11", {"type": "AppealFiled", "kind": "abatement_cost"}),
    ("cost_payment", BILLED, "2026-05-11", {"type": "FinePaid", "amount": "3000", "number": "B-1"}),
    ("cost_hearing", PROTESTED, "2026-07-10", {"type": "HearingScheduled", "hearing_at": "2026-08-01"}),
    ("spill_notice", W_SPILL, "2026-07-06", REPORT | PHONE),  # July 4 is observed on Friday the 3rd
    ("spill_written", [*W_SPILL, fact("SpillReported", "2026-07-04T09:00", **PHONE)], "2026-07-08", REPORT | LETTER),
    ("spill_notice", N_SPILL, "2026-03-09T11:00:00-04:00", REPORT | LETTER),
    (
        "spill_written",
        [*N_SPILL, fact("SpillReported", "2026-03-08T09:00", **PHONE)],
        "2026-03-11T09:00:00-04:00",
        REPORT | LETTER,
    ),
    (
        "injunction",
        [N[0], fact("InjunctionDecided", "2026-03-02", outcome="permanent", until="2026-04-01")],
        "2026-04-01",
        PASS,
    ),
    (
        "compensatory_action",
        [N[0], fact("CompensatoryActionOrdered", "2026-03-02", description="Stencil drains", until="2026-04-01")],
        "2026-04-01",
        {"type": "CompensatoryActionCompleted"},
    ),
    *map(required, ("monitoring", "permit_proof", "practices", "clear_access")),
]
each_period = pytest.mark.parametrize(("rule", "facts", "due", "answer"), PERIODS, ids=[each[0] for each in PERIODS])


def sides(due):
    """The last second that is in time, and the first that is not."""
    last = datetime.fromisoformat(due if "T" in due else f"{due}T23:59:59")
    return last.isoformat(), (last + timedelta(seconds=1)).isoformat()


def first(seen, rule):
    """Later daily fines need demand notices of their own, which are listed after the first."""
    return seen.all(rule)[:1] if rule == "demand_notice" else seen.all(rule)


@each_period
def test_it_is_open_through_its_last_second(given, rule, facts, due, answer):
    then, (last, after) = given(*facts), sides(due)
    assert then(last).all(rule) == then(due).all(rule) == [(due, "open")]
    right = rule in ("hearing_request", "cost_protest", "court_appeal")
    assert first(then(after), rule) == [(due, "lapsed" if right else "missed")]


@each_period
@pytest.mark.parametrize(("side", "status"), [(0, "met"), (1, "late")])
def test_an_answer_in_the_last_second_is_in_time(given, rule, facts, due, answer, side, status):
    seen = given(*facts, {"case": "X-1", "at": sides(due)[side], **answer})("2028-01-01")
    assert first(seen, rule) == [(due, status)]
    assert ("appeal_late" in seen.codes) == (answer["type"] == "AppealFiled" and status == "late")


@each_period
def test_an_answer_with_no_time_on_the_last_day_is_in_time(given, rule, facts, due, answer):
    assert first(given(*facts, {"case": "X-1", "at": due[:10], **answer})("2028-01-01"), rule) == [(due, "met")]


def test_every_rule_with_a_date_is_in_the_table():
    tested_below = {"lien", "spill_records"}
    elsewhere = {"installment", "notice_appeal"}  # with the other collections, and with other towns
    undated = {"lien_release", "spill_cleanup", "spill_emergency"}
    assert {each[0] for each in PERIODS} | tested_below | elsewhere | undated == set(RULES)


def test_a_spill_record_is_kept_three_years_from_when_it_was_made(given):
    then = given(*N_SPILL, fact("SpillRecordMade", "2026-03-10"))
    assert then("2029-03-10").all("spill_records") == [("2029-03-10", "open")]
    assert then("2029-03-11").status("spill_records") == "moot"


def cited(at):
    return [*W[:2], fact("ReinspectionFailed", at), fact("CitationIssued", at, number="C-1", method="hand")]


def lien(at, amount="3000"):
    return fact("LienRecorded", at, amount=amount)


def heard(day):
    return [*SCHEDULED[:-1], fact("HearingScheduled", "2026-04-08", hearing_at=day)]


COST_DECIDED = [*PROTESTED, fact("DecisionEntered", "2026-06-25T10:00", outcome="liable")]
# A finding, the nearest facts that give it, and the nearest that don't.
EDGES = [
    ("citation_premature", cited("2026-03-09T10:59:59"), cited("2026-03-09T11:00")),
    ("citation_without_reinspection", cited("2026-03-08"), cited("2026-03-09")),
    ("hearing_outside_window", heard("2026-04-23T23:00"), heard("2026-04-24T08:00")),
    ("hearing_outside_window", heard("2026-05-09"), heard("2026-05-08T23:00")),
    (
        "default_premature",
        *([*DEMANDED, fact("DecisionEntered", day, outcome="default")] for day in ("2026-04-13", "2026-04-14")),
    ),
    ("filing_premature", *([*ASSESSED, fact("AssessmentFiled", day)] for day in ("2026-06-01", "2026-06-02"))),
    (
        "schedule_too_long",
        *([*CONFIRMED, fact("ScheduleSet", "2026-03-02", until=day)] for day in ("2026-08-26", "2026-08-25")),
    ),
    ("abatement_premature", *([*N, fact("AbatementCompleted", at)] for at in ("2026-03-20T23:59", "2026-03-21T00:00"))),
    ("lien_premature", [*BILLED, lien("2026-05-11")], [*BILLED, lien("2026-05-12")]),
    ("lien_premature", [*COST_DECIDED, lien("2026-07-27")], [*COST_DECIDED, lien("2026-07-28")]),
    ("lien_excessive", [*BILLED, lien("2026-06-01", "3000.01")], [*BILLED, lien("2026-06-01")]),
    ("over_cap", *([N[0], N[1] | {"amount": amount}] for amount in ("250.01", "250.00"))),
    ("overpaid", *([*N, fact("FinePaid", "2026-03-03", amount=amount)] for amount in ("100.01", "100"))),
    (
        "cost_hearing_distant",
        *([*PROTESTED, fact("HearingScheduled", "2026-06-01", hearing_at=day)] for day in ("2026-07-11", "2026-07-10")),
    ),
]


@pytest.mark.parametrize(("code", "over", "under"), EDGES, ids=[each[0] for each in EDGES])
def test_a_finding_starts_exactly_at_its_edge(given, code, over, under):
    then = given(*over, *(each | {"case": "X-2"} for each in under))
    assert code in then().codes
    assert code not in then(case="X-2").codes
