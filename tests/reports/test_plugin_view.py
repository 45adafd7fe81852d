"""A plug-in's SQL view has figures for as long as the ledger is in use."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from ms4_es import Ledger
from tests.reports.plugin import installed, set_database_clock
from tests.support import Clock, opening, windsor_cited


def test_a_case_whose_fines_run_for_years_with_no_new_fact_keeps_its_figures(tmp_path, monkeypatch):
    path, clock = tmp_path / "old.ms4", Clock(datetime(2023, 6, 1, 17, tzinfo=UTC))
    ledger = Ledger.create(path, operator="clerk", clock=clock)

    def check_the_view():
        set_database_clock(monkeypatch, ledger, clock.now)
        with closing(sqlite3.connect(path)) as connection:
            rows = connection.execute("SELECT case_id, _outdated, balance FROM ms4_v1_own_follow_ups").fetchall()
        assert rows == [("X-1", 0, ledger.statement("X-1").money.balance * 100)]
        assert ledger.replay().mismatches == ()

    with installed():
        ledger.import_facts([fact | {"at": fact["at"].replace("2026", "2020")} for fact in windsor_cited()])
        check_the_view()
        clock.advance(days=800)
        ledger.record(opening("2025-08-01", "norwich", case="N-2"))
        check_the_view()
        [earlier] = ledger.report("follow-ups", as_of="2022-01-01").to_dicts()
    assert earlier["balance"] == str(ledger.statement("X-1", as_of="2022-01-01").money.balance)
