"""A plug-in sees what a statement says at any time, and its view is checked and repaired like the others."""

from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from ms4_es import Damaged, Ledger, LedgerError, define_projection
from ms4_es.reports import plugins
from tests.reports import plugin
from tests.reports.plugin import installed, set_database_clock
from tests.store.conftest import sql
from tests.support import ROOT, fact, norwich_cited, opening, windsor_cited

FOLLOW_UPS = "SELECT case_id, balance FROM ms4_v1_own_follow_ups"


def by_the_statement(statement):
    def row(what, name, amount=None, due=None):
        return statement.case, what, name, None if amount is None else int(amount * 100), due and due.isoformat()

    standing = asdict(statement.standing) | {"unpaid": statement.unpaid, "next_barred": statement.next_barred}
    yield from (row("balances", *item) for item in asdict(statement.money).items())
    yield from (row("party", party.id, party.money.balance) for party in statement.parties)
    yield from (row("standing", *item) for item in standing.items())
    yield row("next_barred_on", "", due=statement.next_barred_on)
    yield from (row(each.rule, each.status, due=each.due) for each in statement.deadlines)


@pytest.mark.slow
def test_the_report_and_the_view_agree_with_the_statement_as_time_passes(ledger, location, monkeypatch):
    ledger.adopt((ROOT / "examples/packs/kokomo.toml").read_text("utf-8"))
    bill = fact("CostsBilled", "2026-03-09", "K-3", number="B-1", amount="4000", method="hand")
    owner = fact("PartyAdded", "2026-03-05", "N-2", party="2", name="Sample Owner", role="owner")
    ledger.import_facts(
        [*windsor_cited(), *norwich_cited("N-2"), owner, opening("2026-03-02", "kokomo", case="K-3"), bill]
    )
    names, start, seen = ("money", "standing", "deadlines"), datetime(2026, 3, 10, 19, tzinfo=UTC), set()
    with installed("MONEY", "STANDING", "DEADLINES"):
        ledger.project()
        for days in (-3, 0, 0.9, 3.4, 10.4, 14.4, 75.5, 366, 380.4, 400.3, 700):
            now = start + timedelta(days=days)
            statements = [ledger.statement(case, as_of=now) for case in ("X-1", "N-2", "K-3")]
            expected = Counter(row for statement in statements for row in by_the_statement(statement))
            rows = [row for name in names for row in ledger.report(f"seen-{name}", as_of=now).rows]
            assert Counter((*row[:1], *row[2:4], row[4] and int(row[4] * 100), row[5]) for row in rows) == expected
            if days >= 0:
                set_database_clock(monkeypatch, ledger, now)
                queries = [f"SELECT case_id, what, name, cents, due FROM ms4_v1_own_seen_{name}" for name in names]
                assert Counter(sql(location, " UNION ALL ".join(queries))) == expected, days
            seen |= {name for _, _, name, cents, _ in expected if cents != 0}
        assert {"barred", "interest", "missed", "open"} <= seen and ledger.replay().mismatches == ()


def test_past_what_is_stored_the_view_says_so_and_the_report_is_still_right(ledger, location, monkeypatch):
    monkeypatch.setattr(plugins, "MOST_DAYS", 5)
    ledger.import_facts(windsor_cited())
    with installed():
        ledger.project()
        assert sql(location, "SELECT case_id, _outdated, balance FROM ms4_v1_own_follow_ups") == [("X-1", 1, None)]
        [row], [balances] = (ledger.report(name).to_dicts() for name in ("follow-ups", "balances"))
    assert row["balance"] == balances["balance"] == "67000.00"


def test_its_view_is_verified_and_repaired_with_or_without_the_plugin(ledger, location, clock):
    ledger.import_facts(norwich_cited())
    with installed():
        ledger.project()
        clock.advance(days=400)
        assert ledger.verify().entries == 5 and ledger.replay().mismatches == ()
        sql(location, "UPDATE projection_own_follow_ups SET balance = 1")
        assert [each.table for each in ledger.replay().mismatches] == ["own_follow_ups"]
        assert Ledger.repair(location).mended == ()
        clock.advance(days=-400)
    assert sql(location, FOLLOW_UPS) == [("X-1", 10_000)]

    ledger.record(fact("FinePaid", "2026-03-12", amount="30"))
    assert ledger.project() == ledger.verify().entries == 6 and ledger.replay().mismatches == ()
    assert sql(location, "SELECT current_to FROM ms4_v1_cursors WHERE name = 'ms4_v1_own_follow_ups'") == [(5,)]
    sql(location, "DROP VIEW ms4_v1_own_follow_ups")
    sql(location, "CREATE VIEW ms4_v1_own_follow_ups AS SELECT 1 AS balance")
    with pytest.raises(Damaged, match="ms4_v1_own_follow_ups was changed"):
        ledger.verify()
    Ledger.repair(location)
    assert sql(location, FOLLOW_UPS) == [("X-1", 10_000)]
    with installed():
        ledger.project()
    assert sql(location, FOLLOW_UPS) == [("X-1", 7000)]


def test_its_view_follows_its_columns(ledger, location, monkeypatch):
    ledger.import_facts(norwich_cited())
    for columns, row in (({"a": "count"}, (1,)), ({"a": "count", "b": "text"}, (1, "x")), ({"b": "number"}, (-1.5,))):
        changed = define_projection("measures", title="M", columns=columns, rows=lambda _, row=row: [row])
        monkeypatch.setattr(plugin, "MEASURES", changed)
        with installed("MEASURES"):
            assert ledger.report("measures").rows == [("X-1", "norwich", *row)]
        assert sql(location, "SELECT * FROM ms4_v1_own_measures") == [("X-1", "norwich", 0, *row)]
        assert ledger.verify().entries == 5


def test_the_grants_cover_it(server):
    owner, writer, reporter = (
        server.url(name, role)
        for name in [server.new_database()]
        for role in ("postgres", "ms4_writer", "ms4_reporter")
    )
    with installed():
        Ledger.create(owner, operator="setup").project()
        server.grant_as_documented(psycopg.conninfo.conninfo_to_dict(owner)["dbname"])
        Ledger(writer).import_facts(norwich_cited())
        Ledger(writer).project(rebuild=True)
    assert sql(reporter, FOLLOW_UPS) == [("X-1", 10_000)]


def test_an_unknown_kind_of_column_is_refused():
    with pytest.raises(LedgerError, match="'decimal' is no kind of column"):
        define_projection("own", title="Own", columns={"a": "decimal"}, rows=lambda _: [])
