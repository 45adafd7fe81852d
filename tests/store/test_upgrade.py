"""A ledger in an older format is read untouched, and is upgraded once: at its first write, or by a repair."""

import lzma
import shutil
import sqlite3
import subprocess
from hashlib import sha256

import pytest

from ms4_es import Damaged, Ledger, Unavailable
from ms4_es.store import guards, schema
from tests.store.conftest import sql
from tests.support import ROOT, fact, run_ms4

NOTE = fact("NoteAdded", "2026-12-01", "W-1", note="Added later")
FORMAT = "SELECT format FROM ledger_format"
BALANCES = "SELECT case_id, balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-11-30' ORDER BY 1"


@pytest.fixture(params=["format1", "format2"])
def frozen(request, tmp_path):
    return shutil.copy(ROOT / "tests" / request.param / "ledger.ms4", tmp_path / "old.ms4")


def test_reading_an_older_ledger_changes_no_byte(frozen, tmp_path):
    before = frozen.read_bytes()
    for command in (["verify"], ["replay"], ["report", "balances"], ["backup", "--out", tmp_path / "copy.ms4"]):
        ran = run_ms4(*command, "--ledger", frozen)
        assert ran.code == 0, ran.err
    assert frozen.read_bytes() == before


def test_a_repair_upgrades_and_no_root_moves(frozen, caplog):
    sound = Ledger(frozen).verify()
    assert "views were not checked" in caplog.text
    assert Ledger.repair(frozen).mended == () and sql(frozen, FORMAT) == [(3,)]
    caplog.clear()
    assert Ledger(frozen).verify() == sound and caplog.text == ""
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(frozen, "REPLACE INTO stored_events SELECT * FROM stored_events")


def test_the_first_write_upgrades_once(tmp_path, caplog):
    old = shutil.copy(ROOT / "tests" / "format1" / "ledger.ms4", tmp_path / "old.ms4")
    for day in ("01", "02"):
        Ledger(old).record(NOTE | {"at": f"2026-12-{day}"})
    assert caplog.text.count("Upgraded") == 1 and sql(old, FORMAT) == [(3,)]
    assert Ledger(old).verify() and Ledger(old).replay().mismatches == () and sql(old, BALANCES)
    sql(old, "UPDATE ledger_format SET format = 2")
    sql(old, "DROP VIEW ms4_v1_timeline")
    with pytest.raises(Damaged, match="ms4_v1_timeline is missing"):
        Ledger(old).verify()


def test_an_older_ledger_that_lost_a_trigger_is_still_named(frozen):
    sql(frozen, "DROP TRIGGER stored_events_no_delete")
    with pytest.raises(Damaged, match="stored_events_no_delete is missing"):
        Ledger(frozen).verify()


@pytest.mark.slow
def test_a_postgres_ledger_that_the_last_release_wrote_is_whole(server, clock):
    """The dump is of a made-up ledger under controls, with a closed month, a purge and a waiting proposal."""
    url, dump = (
        server.url(server.new_database()),
        lzma.decompress((ROOT / "tests/store/format2-postgres.sql.xz").read_bytes()),
    )
    subprocess.run(
        [server.programs / "psql", "-q", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True, capture_output=True
    )
    ledger = Ledger(url, clock=clock)
    assert ledger.verify().root == "b6d5b1362b034f291737e3ca7d142b610286ad849f5558775aafb537dffc111c"
    assert str(ledger.statement("X-1").money.balance) == "1000.00" and sql(url, FORMAT) == [(2,)]
    token = ledger.accounts().as_holder_of("treasurer", "a made-up password").new_token("treasurer")
    approved = Ledger(url, clock=clock, token=token).approve(19)
    assert ledger.attachment(sha256(b"A made-up letter.").hexdigest()) == b"A made-up letter."
    assert (str(approved.amount), sql(url, BALANCES), sql(url, FORMAT)) == ("100.00", [("X-1", 90000)], [(3,)])
    closed = ledger.report("journal-summary", town="windsor", as_of="2026-03-31").to_dicts()
    assert {row["account"]: row["credit"] for row in closed}["fines"] == "1250.00"
    assert sql(url, "SELECT * FROM confidential") == [] and ledger.replay().mismatches == ()


def test_on_postgres_only_the_owner_upgrades(server):
    name = server.new_database()
    owner, writer = server.url(name), server.url(name, "ms4_writer")
    sound = Ledger.restore(ROOT / "tests" / "format1" / "ledger.jsonl", owner).verify()
    server.grant_as_documented(name)
    sql(owner, f"DROP TABLE {', '.join(schema.SIDE_TABLES)}; DROP FUNCTION ms4_scrub; DROP VIEW ms4_v1_timeline")
    sql(owner, "CREATE FUNCTION ms4_raise_format() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
    sql(owner, f"{guards.OLD_FORMAT_TRIGGER}; UPDATE ledger_format SET format = 2")
    assert Ledger(writer).verify() == sound and Ledger(writer).report("balances").rows
    with pytest.raises(Unavailable, match="only its owner can"):
        Ledger(writer).record(NOTE)
    Ledger(owner).record(NOTE)
    server.grant_as_documented(name)
    Ledger(writer).record(NOTE | {"at": "2026-12-02"})
    assert Ledger(writer).verify().entries == sound.entries + 2 and sql(owner, FORMAT) == [(3,)]
    assert sql(owner, "SELECT 1 FROM pg_proc WHERE proname = 'ms4_raise_format'") == []


@pytest.mark.slow
def test_one_line_adds_a_side_table_everywhere(ledger, location, monkeypatch, request, tmp_path):
    monkeypatch.setitem(schema.SIDE_TABLES, "examples", "name {key} PRIMARY KEY, content {bytes} NOT NULL")
    ledger.project()
    writer = location
    if "://" in location:
        server, name = request.getfixturevalue("server"), sql(location, "SELECT current_database()")[0][0]
        server.grant_as_documented(name)
        writer = server.url(name, "ms4_writer")
    sql(writer, "INSERT INTO examples VALUES ('a', ?)", b"made up")
    Ledger(writer).backup(tmp_path / "copy.ms4")
    assert sql(tmp_path / "copy.ms4", "SELECT * FROM examples") == [("a", b"made up")]
    sql(location, "DROP TABLE examples")
    with pytest.raises(Damaged, match="table examples is missing"):
        ledger.verify()
    assert Ledger.repair(location).mended == ("the table examples is missing",)
