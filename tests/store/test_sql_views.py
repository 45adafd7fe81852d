"""A job with only SQL gets the same answers as the reports."""

import json
from random import Random

import pytest

from ms4_es import Ledger
from tests.store.conftest import sql
from tests.support import fact, opening, windsor_cited
from tests.test_properties import appends

pytestmark = pytest.mark.slow


def cents(text):
    return int(text.replace(".", ""))


@pytest.mark.parametrize("seed", range(2))
def test_the_views_equal_the_reports(ledger, location, seed):
    assert [*appends(ledger, Random(seed), 40)]
    mailed = fact("NoticeServed", "2025-10-01", "M", method="certified_and_first_class")  # periods end at midnight
    ledger.import_facts(
        [opening("2025-09-30", case="M"), mailed, fact("CitationIssued", "2025-10-20", "M", number="1", method="hand")]
    )
    ledger.project()
    live = Ledger(location)

    def same(query, name, columns, keep=lambda row: True):
        for _ in range(2):  # a period may end between the two readings, but not twice running
            rows = [row for row in live.report(name).to_dicts() if keep(row)]
            expected = sorted(
                ([cents(row[c[1:]]) if c[0] == "$" else row[c] for c in columns.split()] for row in rows), key=str
            )
            if (found := sorted(map(list, sql(location, query)), key=str)) == expected:
                break
        assert found == expected and found

    money = "case_id, town, fines_cents, adjustments_cents, costs_cents, paid_cents, balance_cents"
    same(f"SELECT {money} FROM ms4_v1_balances", "balances", "case town $fines $adjustments $costs $paid $balance")
    same(
        "SELECT case_id, CAST(SUM(amount_cents) AS BIGINT) FROM ms4_v1_postings WHERE account = 'fines' GROUP BY 1",
        "balances",
        "case $fines",
        lambda row: cents(row["fines"]),
    )
    same(
        "SELECT case_id, rule, due, status, owed_by FROM ms4_v1_deadlines", "deadlines", "case rule due status owed_by"
    )
    same("SELECT case_id, at, kind, what, status, law FROM ms4_v1_timeline", "timeline", "case at kind what status law")
    same("SELECT case_id, status, opened FROM ms4_v1_cases", "cases", "case status opened")
    counts = ("open", "cited", "continuing")
    same(
        "SELECT date, town, open, cited, continuing, fines_cents FROM ms4_v1_daily_violations",
        "daily-violations",
        "date town open cited continuing $fines",
        lambda row: any(map(row.get, counts)) or cents(row["fines"]),
    )
    for day in ("2025-11-02", "2026-03-08", "2026-03-25"):
        expected = [(row["case"], cents(row["balance"])) for row in live.report("balances", as_of=day).to_dicts()]
        assert (
            sql(location, "SELECT case_id, balance_cents FROM ms4_v1_balances_as_of WHERE as_of = ? ORDER BY 1", day)
            == expected
        )


def test_a_job_can_tell_how_current_the_views_are_and_follow_the_log(ledger, location):
    *history, citation = windsor_cited()
    ledger.import_facts(history)
    ledger.record(citation)
    sql(location, "UPDATE projection_positions SET entry = 6 WHERE entry > 6")  # as if that write could not store them
    assert sql(location, "SELECT current_to, head FROM ms4_v1_position") == [(6, 7)]
    ledger.report("receipts")
    assert sql(location, "SELECT current_to, head FROM ms4_v1_position") == [(7, 7)]
    lines = sql(location, "SELECT line FROM ms4_v1_entries WHERE entry > 5 ORDER BY entry")
    assert [json.loads(line) for (line,) in lines] == [*ledger.entries(after=5)]


@pytest.mark.parametrize(
    "damage", ["DROP TABLE projection_postings", "UPDATE projection_positions SET signature = '0.1 old'"]
)
def test_lost_or_outdated_tables_rebuild_themselves(ledger, location, damage):
    ledger.import_facts(windsor_cited())
    expected = ledger.report("balances")
    sql(location, damage + (" CASCADE" if "://" in location and "DROP" in damage else ""))
    assert ledger.report("balances") == expected
    assert sql(location, "SELECT balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-03-14'") == [(150000,)]


@pytest.mark.parametrize(
    "damage", ["DROP VIEW ms4_v1_balances_as_of", "DROP TABLE town_days", "DROP TABLE projection_positions"]
)
def test_a_rebuild_brings_back_whatever_is_disposable(ledger, location, damage):
    ledger.import_facts(windsor_cited())
    ledger.project()
    sql(location, damage + (" CASCADE" if "://" in location else ""))
    ledger.project(rebuild=True)
    assert sql(location, "SELECT balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-03-14'") == [(150000,)]


def test_the_audit_checks_the_days_that_the_views_go_by(ledger, location):
    ledger.import_facts(windsor_cited())
    ledger.project()
    sql(location, "UPDATE town_days SET ends = ends - 5 WHERE day = '2026-06-30'")
    assert "town_days" in ledger.audit().tests[0].faults[0].message
    ledger.project(rebuild=True)
    assert ledger.audit().tests[0].result == "passed"
