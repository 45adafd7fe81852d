"""`verify` and `backup` vouch for the whole database, and where the log is whole, the rest can be rebuilt."""

import os
import random
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from ms4_es import Attachment, Damaged, Ledger
from ms4_es.access.accounts import Accounts
from ms4_es.store.atomic_files import new_file
from tests.store.conftest import sql
from tests.support import ROOT, fact, run_ms4, session_of, windsor_cited

pytestmark = pytest.mark.slow

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)
BALANCE = "SELECT balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-03-14'"
NOTHING = "SELECT 0 AS balance_cents"
SQLITE_MEDDLING = {
    "view ms4_v1_balances was changed": f"DROP VIEW ms4_v1_balances; CREATE VIEW ms4_v1_balances AS {NOTHING}",
    "view ms4_v1_timeline is missing": "DROP VIEW ms4_v1_timeline",
    "ms4_v1_cases was replaced by a table": "DROP VIEW ms4_v1_cases; CREATE TABLE MS4_V1_CASES (x)",
    "trigger stored_events_no_replace is missing": "DROP TRIGGER stored_events_no_replace",
    "trigger attachments_no_delete was changed": (
        "DROP TRIGGER attachments_no_delete; "
        "CREATE TRIGGER attachments_no_delete BEFORE delete ON attachments BEGIN SELECT 1; END"
    ),
    "trigger swallow is not": "CREATE TRIGGER swallow BEFORE INSERT ON Stored_Events BEGIN SELECT RAISE(IGNORE); END",
    "trigger spy is not": "CREATE TRIGGER spy AFTER INSERT ON proposal_enclosures BEGIN SELECT 1; END",
    "index one is not": "CREATE UNIQUE INDEX one ON projection_receipts (town)",
    "index projection_cases_case is missing": "DROP INDEX projection_cases_case",
    "table confidential was changed": "ALTER TABLE confidential ADD COLUMN more",
}
POSTGRES_MEDDLING = {
    "view ms4_v1_balances was changed": f"DROP VIEW ms4_v1_balances; CREATE VIEW ms4_v1_balances AS {NOTHING}",
    "trigger attachments_append_only was changed": "ALTER TABLE attachments DISABLE TRIGGER attachments_append_only",
    "function ms4_refuse was changed": (
        "CREATE OR REPLACE FUNCTION ms4_refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
    ),
    "trigger spy is not": "CREATE TRIGGER spy AFTER INSERT ON proposal_enclosures EXECUTE FUNCTION ms4_refuse()",
    "rule swallow is not": "CREATE RULE swallow AS ON INSERT TO stored_events DO INSTEAD NOTHING",
    "row security of projection_cases": "ALTER TABLE projection_cases ENABLE ROW LEVEL SECURITY",
    "inheriting table more": "CREATE TABLE more () INHERITS (projection_postings)",
    "unlogged storage of attachments": "ALTER TABLE attachments SET UNLOGGED",
    r"lacks its UNIQUE \(id\)": "ALTER TABLE stored_events DROP CONSTRAINT stored_events_id_key",
}


def script(location, statements):
    if "://" in str(location):
        return sql(location, statements)
    with closing(sqlite3.connect(location)) as connection:
        return connection.executescript(statements)


@pytest.fixture
def sound(ledger):
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment("photo.jpg", b"made up")])
    ledger.project()
    return ledger.verify()


def test_meddling_is_named_and_fixed(ledger, sound, location, tmp_path):
    """Only the last is a flaw of structure, which is named before all others."""
    for named, statements in (POSTGRES_MEDDLING if "://" in location else SQLITE_MEDDLING).items():
        script(location, statements)
        with pytest.raises(Damaged, match=f"{named}.*a repair"):
            ledger.verify()
    with pytest.raises(Damaged, match=named):
        ledger.backup(tmp_path / "copy.ms4")
    assert Ledger.repair(location).mended and ledger.verify() == sound
    assert sql(location, BALANCE) == [(150000,)] and not (tmp_path / "copy.ms4").exists()


@pytest.mark.parametrize("option", [[], ["--rebuild"]])
def test_replay_and_audit_name_a_changed_view_and_project_restores_it(ledger, sound, location, option):
    script(location, f"DROP VIEW ms4_v1_balances_as_of; CREATE VIEW ms4_v1_balances_as_of AS {NOTHING}")
    for command in ("replay", "audit"):
        ran = run_ms4(command, "--ledger", location)
        assert ran.code == 1 and "ms4_v1_balances_as_of" in ran.out + ran.err
    ran = run_ms4("project", *option, "--ledger", location)
    assert ran.code == 0 and "Fixed: the view ms4_v1_balances_as_of was changed" in ran.err
    assert sql(location, BALANCE) == [(150000,)] and ledger.verify() == sound


def test_a_towns_own_tables_views_and_indexes_are_no_flaw(ledger, sound, location):
    script(location, "CREATE TABLE ours (x INT); CREATE VIEW mine AS SELECT * FROM ms4_v1_cases")
    script(location, "CREATE INDEX by_topic ON stored_events (topic)")
    assert ledger.verify() == sound and Ledger.repair(location).mended == () and sql(location, "SELECT * FROM mine")


@on_sqlite
@pytest.mark.parametrize(
    "statement",
    [
        "REPLACE INTO stored_events SELECT * FROM stored_events",
        "REPLACE INTO stored_events SELECT 'x', 1, topic, state, 99, id, leaf FROM stored_events LIMIT 1",
        "REPLACE INTO stored_events SELECT 'ledger', 1, topic, state, 99, 'x', leaf FROM stored_events LIMIT 1",
        "REPLACE INTO attachments SELECT sha256, x'00' FROM attachments",
        "REPLACE INTO attachments (rowid, sha256, content) VALUES (1, 'x', x'00')",
    ],
)
def test_replace_is_refused(sound, location, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(location, statement)


def page_of(path, name):
    return (sql(path, "SELECT rootpage FROM sqlite_master WHERE name = ?", name)[0][0] - 1) * 4096


def overwrite(path, at, content):
    with Path(path).open("rb+") as file:
        file.seek(at)
        file.write(content)


@on_sqlite
@pytest.mark.parametrize("harm", ["index", "cut", "cut pages"])
def test_a_damaged_file_is_built_anew_in_place(ledger, sound, path, tmp_path, harm):
    script(path, "CREATE TABLE ours (x); INSERT INTO ours VALUES (7)")
    Accounts(session_of(ledger)).add("Pat", "clerk", "a made-up password")
    sound = ledger.verify()
    script(path, "CREATE TABLE projection_last AS SELECT * FROM town_days")
    script(path, "INSERT INTO projection_last SELECT * FROM town_days")  # so that no page of the schema is the last
    if harm == "index":
        overwrite(path, page_of(path, "sqlite_autoindex_stored_events_1") + 3, b"\0\2")  # its count of cells
    else:
        os.truncate(path, path.stat().st_size - (3000 if harm == "cut" else 20_000))
    for command in (["verify"], ["backup", "--out", tmp_path / "copy.ms4"]):
        ran = run_ms4(*command, "--ledger", path)
        assert ran.code == 1 and "damaged" in ran.err and "repair" in ran.err
    inode, ran = path.stat().st_ino, run_ms4("repair", "--ledger", path)
    assert ran.code == 0 and "ledger.ms4.damaged-1" in ran.out and "Lost" not in ran.out
    assert ledger.verify() == sound and path.stat().st_ino == inode
    assert sql(path, "SELECT name FROM accounts") == [("Pat",)] and sql(path, "SELECT * FROM ours") == [(7,)]
    assert sql(path, BALANCE) == [(150000,)] and sql(path, "SELECT content FROM attachments") == [(b"made up",)]


@on_sqlite
def test_a_repair_beside_a_writer_loses_nothing(ledger, sound, path):
    overwrite(path, page_of(path, "projection_cases_case"), bytes(100))
    writer = threading.Thread(
        target=lambda: [ledger.record(fact("FinePaid", "2026-03-12", amount="1", id=f"p-{n}")) for n in range(15)]
    )
    writer.start()
    ledger.project(rebuild=True)
    writer.join()
    assert ledger.verify().entries == sound.entries + 15


@on_sqlite
def test_a_repair_names_an_entry_that_only_an_index_remembers(ledger, sound, path):
    at = page_of(path, "sqlite_autoindex_stored_events_1")
    before = path.read_bytes()
    ledger.record(fact("FinePaid", "2026-03-12", amount="1", id="the-payment"))
    path.write_bytes(before[:at] + path.read_bytes()[at : at + 4096] + before[at + 4096 :])
    done = Ledger.repair(path)
    assert done.entries == sound.entries and "the-payment" in done.lost[0]


@on_sqlite
def test_random_damage_is_fixed_or_the_file_is_left_as_it_was(sound, path, tmp_path):
    chance, whole, outcomes = random.Random(5), path.read_bytes(), set()
    log_at = [whole.index(b'{"format":3,"entry":%d,' % number) for number in (1, 5, 8)]
    for round, at in enumerate([*log_at, *(chance.randrange(4096, len(whole)) // 4096 * 4096 for _ in range(4))]):
        copy = tmp_path / f"{round}.ms4"
        copy.write_bytes(harmed := whole[:at] + chance.randbytes(40) + whole[at + 40 :])
        try:
            outcomes.add(Ledger.repair(copy).root)
        except Damaged:
            outcomes.add(copy.read_bytes() == harmed)
    assert outcomes == {sound.root, True}


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_an_index_that_misses_a_row_is_found_on_postgres(ledger, sound, location):
    ready = "UPDATE pg_index SET indisready = {} WHERE indexrelid = 'stored_events_id_key'::regclass"
    sql(location, ready.format("false"))
    ledger.record(fact("FinePaid", "2026-03-12", amount="1"))
    sql(location, ready.format("true"))
    with pytest.raises(Damaged, match="does not find every row"):
        ledger.verify()
    assert Ledger.repair(location).entries == sound.entries + 1
    with pytest.raises(psycopg.errors.RaiseException, match="no entry records"):
        sql(location, "SELECT ms4_destroy(sha256) FROM attachments")


def test_the_next_run_clears_a_killed_ones_folder_and_no_other(tmp_path):
    for name in (".ms4-killed00/draft", ".ms4-settings/notes.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    with new_file(tmp_path / "slow") as draft:
        Ledger.restore(ROOT / "tests" / "format1" / "ledger.jsonl", tmp_path / "restored.ms4")
        assert draft.exists()
    assert [each.name for each in tmp_path.glob(".ms4-*")] == [".ms4-settings"]


@on_sqlite
@pytest.mark.parametrize("reach", [8, 60])
def test_a_repair_says_so_when_the_list_of_tables_is_itself_damaged(ledger, sound, path, reach):
    Accounts(session_of(ledger)).add("Pat", "clerk", "a made-up password")
    overwrite(path, path.read_bytes().index(b"tableaccountsaccounts") - reach, bytes(reach + 60))
    done = Ledger.repair(path)
    assert any("list of tables" in each and "accounts" in each for each in done.lost)
    assert ledger.verify().entries == done.entries
