from datetime import UTC, date, datetime

import pytest
from icalendar import Calendar

from ms4_es.documents.exports.tabular import render
from tests.hearings.contested import appealed, heard, scheduled
from tests.support import fact, norwich_cited, opening, session_of, windsor_cited

HELD = {"officer": "Example Officer", "appeared": True}


def docket(ledger, *columns, **question):
    return [tuple(row[name] for name in columns) for row in ledger.report("docket", **question).to_dicts()]


def waiting(ledger):
    return [(row["what"], row["since"]) for row in ledger.report("waiting").to_dicts()]


def events(ledger, name, **question):
    book = Calendar.from_ical(render(ledger.report(name, **question), "ics", session_of(ledger)))
    return {str(each["uid"]): each for each in book.walk("VEVENT") if "earing" in each["summary"].split("(")[0]}


@pytest.fixture
def week(ledger):
    ledger.import_facts(
        [
            *(row for case in "ABCDE" for row in appealed(case, case)),
            scheduled("2026-12-03T14:00", "A", place="Room 2", officer="Example Officer"),
            scheduled("2026-12-02T10:00", "B", place="Room 1"),
            scheduled("2026-11-30T09:00", "C", place="Room 1", officer="Example Officer"),
            fact("HearingContinued", "2026-11-25", "C", hearing_at="2026-12-04T09:30", place="The library"),
            scheduled("2026-11-30T11:00", "D"),
        ]
    )
    return ledger


def test_each_hearing_is_on_its_own_day_with_its_place_and_officer(week):
    assert docket(week, "case", "hearing_at", "place", "officer", "status") == [
        ("D", "2026-11-30T11:00:00-05:00", None, None, "overdue"),
        ("B", "2026-12-02T10:00:00-05:00", "Room 1", None, "scheduled"),
        ("A", "2026-12-03T14:00:00-05:00", "Room 2", "Example Officer", "scheduled"),
        ("C", "2026-12-04T09:30:00-05:00", "The library", "Example Officer", "scheduled"),
        ("E", None, None, None, "unscheduled"),
    ]
    assert docket(week, "case", start="2026-12-03", end="2026-12-04") == [("D",), ("A",), ("C",), ("E",)]
    assert docket(week, "status", as_of="2026-11-09") == [("unscheduled",)] * 5


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([fact("HearingHeld", "2026-11-30T10:05", **HELD)], [("held", "2026-11-30T10:00")]),
        ([fact("HearingHeld", "2026-12-01T09:00", **HELD)], [("held", "2026-12-01T09:00")]),
        ([fact("DecisionEntered", "2026-11-30", outcome="liable")], [("held", "2026-11-30T10:00")]),
        ([fact("DecisionEntered", "2026-11-20", outcome="not_liable")], []),
        ([fact("AppealWithdrawn", "2026-11-20")], []),
        ([fact("CitationWithdrawn", "2026-11-20", number="C-1", reason="Wrong lot")], []),
        ([scheduled("2026-12-10T10:00", at="2026-11-20")], [("scheduled", "2026-12-10T10:00")]),
        (
            [
                fact("HearingHeld", "2026-11-30T10:00", **HELD),
                fact("HearingContinued", "2026-11-30T12:00", hearing_at="2026-12-08"),
            ],
            [("held", "2026-11-30T10:00"), ("scheduled", "2026-12-08")],
        ),
        (
            [
                fact("HearingHeld", "2026-11-30T10:00", **HELD),
                fact("DecisionEntered", "2026-11-30T12:00", outcome="liable", id="decision"),
                fact("DecisionVacated", "2026-12-01", entry="decision", reason="No notice"),
            ],
            [("held", "2026-11-30T10:00"), ("unscheduled", "")],
        ),
    ],
)
def test_what_becomes_of_a_hearing(ledger, later, expected):
    ledger.import_facts([*appealed(), scheduled("2026-11-30T10:00"), *later])
    assert [(status, (at or "")[:16]) for status, at in docket(ledger, "status", "hearing_at")] == expected


def test_every_kind_of_appeal_and_each_party_has_its_row(ledger):
    ledger.import_facts(
        [
            *norwich_cited(),
            fact("PartyAdded", "2026-03-01", party="2", name="Sample Inc.", role="contractor"),
            fact("CitationIssued", "2026-03-02T11:00", number="C-2", method="hand", amount="100", party="2"),
            fact("AppealFiled", "2026-03-05", number="C-2"),
            fact("AppealFiled", "2026-03-06"),
            fact("AppealFiled", "2026-03-07", kind="suspension"),
            scheduled("2026-12-09T10:00", kind="suspension"),
        ]
    )
    assert docket(ledger, "party", "kind", "status", "respondent") == [
        ("1", "suspension", "scheduled", "Example LLC"),
        ("2", "hearing", "unscheduled", "Sample Inc."),
        ("1", "hearing", "unscheduled", "Example LLC"),
    ]


@pytest.mark.parametrize("name", ["docket", "deadlines"])
def test_a_calendar_has_each_hearing_once_at_its_real_time_and_follows_it(week, name):
    def standing(**question):
        found = events(week, name, **question).items()
        return {key: each for key, each in found if each["status"] == "CONFIRMED" and "Ask" not in each["summary"]}

    before = standing()
    assert sorted(each["dtstart"].dt for each in before.values()) == [
        datetime(2026, *when, tzinfo=UTC) for when in ((11, 30, 16), (12, 2, 15), (12, 3, 19), (12, 4, 14, 30))
    ]
    a, b, c = (next(key for key, each in before.items() if each["summary"].startswith(case)) for case in "ABC")
    assert before[c]["location"] == "The library"
    on_the_day = standing(start="2026-12-03", end="2026-12-03").keys()
    assert a in on_the_day and len(on_the_day) == (2 if name == "docket" else 1)  # the docket keeps the overdue one
    week.record(fact("HearingContinued", "2026-12-01", "A", hearing_at="2026-12-15"))
    week.record(fact("AppealWithdrawn", "2026-12-01", "B"))
    for kind in ("HearingContinued", "HearingScheduled"):
        entry = next(each.entry for each in week.statement("C").timeline if each.type == kind)
        week.record(fact("EntryVoided", "2026-12-01", "C", entry=entry, reason="Wrong case", approved_by="treasurer"))
    after = events(week, name)
    assert after[a]["dtstart"].dt == date(2026, 12, 15)
    assert after[b]["status"] == after[c]["status"] == "CANCELLED"


COMPLAINT = opening("2026-03-01", type="ComplaintReceived")
PLAN = fact("PlanSubmitted", "2026-03-07")


@pytest.mark.parametrize(
    ("facts", "expected", "answer"),
    [
        (
            [COMPLAINT],
            ("complaint_uninspected", "2026-03-01"),
            fact("InspectionMade", "2026-03-02", outcome="nothing_found"),
        ),
        (windsor_cited()[:1], ("violation_unnoticed", "2026-03-05"), windsor_cited()[1]),
        ([*windsor_cited()[:2], PLAN], ("plan_unanswered", "2026-03-07"), fact("PlanRejected", "2026-03-08")),
        (windsor_cited()[:3], ("failure_uncited", "2026-03-10"), windsor_cited()[3]),
        (
            [*windsor_cited()[:2], fact("ComplianceReported", "2026-03-07")],
            ("report_unchecked", "2026-03-07"),
            fact("ReinspectionPassed", "2026-03-08"),
        ),
        (appealed(), ("appeal_unscheduled", "2026-11-09"), scheduled("2026-12-05")),
        (heard(), ("hearing_undecided", "2026-12-01"), fact("DecisionEntered", "2026-12-01", outcome="not_liable")),
        (
            [*heard(), fact("DecisionEntered", "2026-12-01", outcome="liable")],
            ("assessment_unsent", "2026-12-01"),
            fact("AssessmentNoticeSent", "2026-12-01"),
        ),
        ([COMPLAINT], ("complaint_uninspected", "2026-03-01"), fact("CaseClosed", "2026-03-02")),
    ],
)
def test_what_waits_on_the_town_is_listed_until_it_is_answered(ledger, facts, expected, answer):
    ledger.import_facts(facts)
    assert waiting(ledger) == [expected]
    ledger.import_facts([answer])
    assert waiting(ledger) == []
