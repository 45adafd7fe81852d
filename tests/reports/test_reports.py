import os
from datetime import UTC, datetime

import pytest

from ms4_es import LedgerError, define_projection, workers
from ms4_es.reports import projector
from ms4_es.reports.query import report
from tests.support import fact, norwich_cited, opening, session_of, windsor_cited

W = windsor_cited()


def rows(ledger, name, columns, **options):
    return [tuple(row[each] for each in columns.split()) for row in ledger.report(name, **options).to_dicts()]


def test_daily_counts(ledger):
    ledger.import_facts([*W, fact("ReinspectionPassed", "2026-03-12T12:00")])
    assert rows(
        ledger, "daily-violations", "date open cited continuing fines", start="2026-03-09", end="2026-03-13"
    ) == [
        ("2026-03-09", 1, 0, 0, "0.00"),
        ("2026-03-10", 1, 1, 1, "500.00"),
        ("2026-03-11", 1, 0, 1, "250.00"),
        ("2026-03-12", 1, 0, 1, "250.00"),
        ("2026-03-13", 0, 0, 0, "0.00"),
    ]


def test_a_held_period_is_charged_for_its_own_day_once_it_is_owed(ledger):
    ledger.import_facts(
        [*W, fact("ComplianceReported", "2026-03-10T15:00"), fact("ReinspectionFailed", "2026-03-13T09:00")]
    )
    day = {"start": "2026-03-11", "end": "2026-03-11"}
    assert rows(ledger, "daily-violations", "open continuing", as_of="2026-03-12", **day) == [(0, 0)]
    assert rows(ledger, "daily-violations", "open continuing", as_of="2026-03-13", **day) == [(1, 1)]


def test_reports_are_narrowed(ledger):
    ledger.import_facts([*W, *norwich_cited("X-2")])
    assert (
        rows(ledger, "balances", "case", town="Norwich") == rows(ledger, "balances", "case", case="X-2") == [("X-2",)]
    )
    assert (
        rows(ledger, "balances", "case", as_of="2026-03-04")
        == rows(ledger, "balances", "case", end="2026-03-04")
        == [("X-2",)]
    )
    assert rows(ledger, "deadlines", "rule", status="lapsed,met") == [("reinspection",), ("hearing_request",)]
    on_the_day = rows(ledger, "timeline", "kind what", case="X-1", start="2026-03-09", end="2026-03-10")
    assert on_the_day == [("deadline", "cure"), ("fact", "ReinspectionFailed"), ("fact", "CitationIssued")]


@pytest.mark.parametrize(
    "options",
    [
        {"town": "hartford"},
        {"case": "X-9"},
        {"status": "open"},
        {"as_of": "soon"},
        {"start": "2026-02-02", "end": "2026-02-01"},
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(ledger, options):
    with pytest.raises(LedgerError):
        ledger.report("balances", **options)


def test_aging_spends_payments_on_the_oldest_part(ledger):
    ledger.import_facts([*W, fact("FinePaid", "2026-03-12", amount="600")])
    assert rows(ledger, "aging", "days_0_30 days_31_60 balance", as_of="2026-04-09") == [("7400.00", "0.00", "7400.00")]
    assert rows(ledger, "aging", "days_0_30 days_31_60", as_of="2026-04-12") == [("7750.00", "400.00")]


def test_receipts_tie_to_a_days_deposit(ledger):
    cash = [fact("FinePaid", day, amount="70", receipt=f"R-{day[-2:]}") for day in ("2026-03-12", "2026-03-13")]
    ledger.import_facts([*W, *cash, fact("PaymentReturned", "2026-03-13", amount="70", receipt="R-12")])
    expected = [("R-13", "payment", "70.00"), ("R-12", "returned", "-70.00")]
    assert rows(ledger, "receipts", "receipt kind amount", start="2026-03-13", end="2026-03-13") == expected


def test_the_roll_forward_puts_restatements_on_their_own_line(ledger, clock):
    clock.now = datetime(2026, 3, 20, tzinfo=UTC)
    ledger.import_facts(W)
    clock.advance(days=60)
    waiver = fact("FineWaived", "2026-04-20", amount="40", reason="Hardship", approved_by="manager")
    ledger.import_facts(
        [fact("FinePaid", "2026-03-25", amount="300"), fact("FinePaid", "2026-04-30", amount="7"), waiver]
    )
    figures, april = "opening restated charged adjusted paid closing", {"start": "2026-04-01", "end": "2026-04-30"}
    assert rows(ledger, "roll-forward", figures, **april) == [
        ("5750.00", "-300.00", "7500.00", "-40.00", "7.00", "12903.00")
    ]
    assert rows(ledger, "roll-forward", "opening restated", opening_known_at=10, **april) == [("5450.00", "0.00")]


def test_the_annual_report_traces_each_count_to_its_cases(ledger):
    ledger.import_facts(
        [
            opening("2025-12-20", case="old", volume="40 gallons"),
            fact("SourceConfirmed", "2025-12-22", "old", cause="Cross-connection"),
            fact("ReinspectionPassed", "2026-01-09", "old", action="Pipe moved"),
            opening("2026-02-02", type="ComplaintReceived", case="ignored"),
            opening("2026-02-03", case="exempt", category="irrigation"),
            fact("ComplaintReceived", "2026-03-03"),
            *W,
        ]
    )
    found = ledger.report("annual", year=2026, town="windsor").to_dicts()
    counts = {row["item"]: (row["count"], row["cases"]) for row in found}
    assert counts["Complaints received"] == (2, "X-1, ignored") and counts["Complaints responded to"] == (1, "X-1")
    assert (
        counts["Illicit discharges found"]
        == counts["Citations issued"]
        == counts["Discharges still open"]
        == (1, "X-1")
    )
    old = next(row for row in found if row["section"] == "each discharge")
    assert [old[each] for each in ("days", "volume", "cause", "action")] == [
        20,
        "40 gallons",
        "Cross-connection",
        "Pipe moved",
    ]
    assert ("Discharges still open", "old") in rows(ledger, "annual", "item cases", year=2025)


def test_a_failing_projection_is_an_error_and_skips_no_entry(ledger):
    ledger.import_facts(W)
    [table] = define_projection("broken", title="Broken", columns={"n": "count"}, rows=lambda case: [("one",)]).tables
    for _ in range(2):
        with pytest.raises(LedgerError, match=r"failed on case X-1.*column n"):
            projector.catch_up(session_of(ledger), [table])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="workers are forked")
def test_workers_give_the_same_answers_as_one_process(ledger, monkeypatch):
    ledger.import_facts(each for number in range(12) for each in windsor_cited(f"X-{number}"))
    alone = ledger.replay()
    monkeypatch.setattr(workers, "CASES_AT_ONCE", 2)
    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)
    assert ledger.report("timeline") == report(session_of(ledger), "timeline", stored=False)
    assert (ledger.replay().money, ledger.replay().compared, ledger.replay().mismatches) == (alone.money, 12, ())
