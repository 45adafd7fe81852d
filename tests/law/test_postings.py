"""The stream of postings, from which every report of money is summed. In CITED, periods end each day at 11:00."""

import pytest

from ms4_es.domain.zone import DAY, HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import totals_of
from tests.law.facts import (
    CITED,
    CORRECTED,
    WINDSOR,
    added,
    billed,
    cited,
    decided,
    found,
    paid,
    table,
    vacated,
    waived,
    withdrawn,
    written_off,
)
from tests.support import fact, session_of

APPROVED = fact("PlanApproved", "2026-03-14T12:00", until="2026-03-11T11:00", violations=["1"])
EXCUSE = {
    "violations": ["1"],
    "since": "2026-03-10T12:00",
    "until": "2026-03-11T12:00",
    "reason": "Storm",
    "approved_by": "manager",
}
REPORTED = fact("ComplianceReported", "2026-03-11T12:00")


@pytest.fixture
def filed(given, ledger):
    def file(*facts):
        given(*facts)
        return CaseFile(*session_of(ledger).case("X-1")[:2])

    return file


def daily(file):
    """Each run of daily fines: its first period's end, its periods, and when it came to be owed and ceased to be."""

    def told(at):
        return None if at == HORIZON else f"{file.town.zone.local(at):%d %H}"

    runs = sorted((each for each in file.postings if each.kind == "daily"), key=lambda each: each.run.first)
    return [(told(each.run.first + 1), each.run.times, told(each.owed_from), told(each.reversed_at)) for each in runs]


def test_each_posting_says_whose_it_is_and_what_it_rests_on(filed):
    later = [added("2026-03-14"), billed("2026-03-16", "40", party="2"), waived("2026-03-17", "100")]
    later += [paid("2026-03-18", "250", number="C-1"), written_off("2026-03-19", "30", party="2")]
    postings = filed(*CORRECTED, *later).postings
    assert [(p.debtor, p.account, p.kind, p.entry, p.number, p.violation, p.run.each) for p in postings] == [
        ("1", "fines", "citation", 7, "C-1", "1", 25000),
        ("1", "fines", "daily", 7, "C-1", "1", 25000),
        ("1", "adjustments", "waiver", 11, None, None, -10000),
        ("1", "paid", "payment", 12, "C-1", None, 25000),
        ("2", "costs", "bill", 10, "B-1", None, 4000),
        ("2", "written_off", "write_off", 13, None, None, 3000),
    ]


def test_periods_before_the_citation_are_owed_only_from_it(filed):
    assert daily(filed(*CORRECTED)) == [("10 11", 4, "10 14", None)]


def test_a_late_plan_reverses_the_periods_that_it_covers_and_leaves_the_rest(filed):
    assert daily(filed(*CORRECTED, APPROVED)) == [("10 11", 2, "10 14", "14 12"), ("12 11", 2, "10 14", None)]


def test_a_late_excuse_reverses_periods_in_the_middle(filed):
    assert daily(filed(*CORRECTED, fact("AccrualExcused", "2026-03-16T09:00", **EXCUSE))) == [
        ("10 11", 1, "10 14", None),
        ("11 11", 2, "10 14", "16 09"),
        ("13 11", 1, "10 14", None),
    ]


def test_periods_that_are_owed_again_fill_the_gaps_between_those_that_stood(filed):
    cut = [fact("PlanApproved", "2026-03-14T12:00", until="2026-03-12T11:00", violations=["1"])]
    cut += [fact("PlanApproved", "2026-03-15T12:00", until="2026-03-10T11:00", violations=["1"])]
    assert daily(filed(*CORRECTED, *cut)) == [
        ("10 11", 3, "10 14", "14 12"),
        ("11 11", 2, "15 12", None),
        ("13 11", 1, "10 14", None),
    ]


def test_periods_that_a_report_held_are_owed_from_the_failed_check(filed):
    checks = [REPORTED, fact("ReinspectionFailed", "2026-03-13T12:00"), fact("ReinspectionPassed", "2026-03-14T12:00")]
    assert daily(filed(*CITED, *checks)) == [("10 11", 2, "10 14", None), ("12 11", 3, "13 12", None)]


def test_periods_cited_again_after_a_withdrawal_are_counted_once(filed):
    file = filed(*CORRECTED, withdrawn("2026-03-16T09:00"), cited("2026-03-17T09:00", "C-2", violations=["1"]))
    until = {each.number: each.counts_until for each in file.postings if each.kind == "daily"}
    assert until == {"C-1": file.acts[-1].at, "C-2": HORIZON}


@pytest.mark.parametrize(
    "later",
    [
        [APPROVED, fact("AccrualExcused", "2026-03-16T09:00", **EXCUSE | {"until": "2026-03-12T12:00"})],
        [fact("RespondentIdentified", "2026-03-14T12:00", respondent="The State", respondent_kind="state")],
        [fact("ReinspectionFailed", "2026-03-12T09:00"), fact("ReinspectionPassed", "2026-03-12")],
        [REPORTED, fact("ReinspectionFailed", "2026-03-13T12:00"), APPROVED, fact("ReinspectionPassed", "2026-03-16")],
        [decided("2026-03-16T12:00", corrected_at="2026-03-11T12:00")],
        [decided("2026-03-12T12:00", "not_liable"), decided("2026-03-16T12:00", kind="court")],
        [decided("2026-03-12T12:00", "not_liable", id="d"), vacated("2026-03-16T12:00", "d")],
        [REPORTED, *[fact("ReinspectionFailed", f"2026-03-{day}T12:00") for day in (13, 15)]],
        [found("2026-03-16T12:00", 5, found_at="2026-03-06T15:00"), paid("2026-03-17", "100")],
    ],
)
def test_whatever_reaches_back_the_stream_adds_up_to_what_was_owed_at_each_time(filed, given, later):
    given(*CITED)
    file = filed(*later)
    for now in [act.at + offset for act in file.acts[3:] for offset in (-1, 0, DAY)]:
        assert totals_of(file.postings, now) == file.at(now).totals(now)


def test_interest_that_is_restated_keeps_its_parts_of_a_cent(filed, ledger):
    ledger.adopt(WINDSOR + table("collections.interest", percent="7.125", on=["citation"]))
    file = filed(
        *CORRECTED, paid("2026-04-20", "100"), decided("2026-05-04T12:00"), decided("2026-06-01T12:00", kind="court")
    )
    # $250 for the 26 days from March 25, and $150 for the 42 from April 20, at 7.125% a year: $2.4986.
    assert totals_of(file.postings, file.acts[-1].at).interest == 250
    for now in range(file.acts[-1].at, file.acts[-1].at + 20 * DAY, DAY):
        assert totals_of(file.postings, now) == file.at(now).totals(now)
