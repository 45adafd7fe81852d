import psycopg
import pytest

from ms4_es import Attachment, Ledger, LedgerError, Unavailable
from tests.store.conftest import PASSWORD, sql
from tests.support import fact, opening, run_ms4, windsor_cited


@pytest.fixture
def roles(server):
    """The URLs of a writer and a reporter, with the documented grants."""
    name = server.new_database()
    Ledger.create(server.url(name))
    server.grant_as_documented(name)
    return server.url(name, "ms4_writer"), server.url(name, "ms4_reporter")


def test_a_writer_appends_and_projects_but_cannot_touch_the_log(roles):
    writer = Ledger(roles[0])
    writer.import_facts(windsor_cited())
    writer.attach("X-1", [Attachment("photo.jpg", b"made up")])
    assert writer.project(rebuild=True) == writer.verify().entries == 8
    changes = (
        "UPDATE stored_events SET topic = ''",
        "DELETE FROM stored_events",
        "TRUNCATE stored_events",
        "DROP TABLE attachments",
    )
    for statement in (*changes, "ALTER TABLE stored_events DISABLE TRIGGER ALL"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            sql(roles[0], statement)


def test_a_reporter_reads_current_answers_and_writes_nothing(roles):
    writer, reporter = map(Ledger, roles)
    *history, citation = windsor_cited()
    writer.import_facts(history)
    writer.record(citation)
    assert str(reporter.report("balances", as_of="2026-03-14").rows[0][-1]) == "1500.00"
    assert sql(roles[1], "SELECT current_to FROM ms4_v1_position") == [(7,)]
    writer.project(rebuild=True)
    assert sql(roles[1], "SELECT balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-03-14'") == [(150000,)]
    with pytest.raises(Unavailable, match="does not let this role"):
        reporter.record(fact("FinePaid", "2026-03-12", amount="1"))
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        sql(roles[1], "SELECT * FROM confidential")


def test_a_ledger_moves_either_way_with_the_same_root(server, tmp_path):
    here, there = tmp_path / "here.ms4", server.url(server.new_database())
    steps = [
        ("demo", "--ledger", here),
        ("export", "--ledger", here, "--out", tmp_path / "up.jsonl"),
        ("restore", tmp_path / "up.jsonl", "--ledger", there),
        ("export", "--ledger", there, "--out", tmp_path / "down.jsonl"),
    ]
    assert [run_ms4(*step).code for step in steps] == [0] * 4
    assert (tmp_path / "up.jsonl").read_bytes() == (tmp_path / "down.jsonl").read_bytes()
    for command in (["report", "timeline"], ["report", "aging"], ["audit"], ["replay"], ["explain", "N-2026-001"]):
        ours, theirs = (run_ms4(*command, "--as-of", "2026-11-30", "--ledger", each) for each in (here, there))
        assert ours == theirs and ours.out
    with pytest.raises(LedgerError, match="already holds a ledger"):
        Ledger.create(there)


def test_ledgers_in_two_schemas_are_apart(server):
    url = server.url(server.new_database())
    sql(url, "CREATE SCHEMA north; CREATE SCHEMA south")
    north, south = (Ledger.create(f"{url}&options=-csearch_path%3D{name}") for name in ("north", "south"))
    north.import_facts(windsor_cited())
    assert (north.project(), south.project()) == (7, 3)


def test_no_password_is_ever_printed(server, roles, tmp_path):
    secret = "wrong-made-up"
    socket = f"?host={server.folder}"
    urls = [
        roles[0].replace(PASSWORD, secret),
        server.url("missing", password=secret),
        server.url("postgres", password=secret),
        f"postgresql://postgres:{secret}@/postgres?host={tmp_path}",
        f"postgresql://postgres:{secret}%zz@/postgres{socket}",
        f"postgresql://postgres:a@{secret}@/postgres",
        f"postgresql://postgres:a/{secret}@/postgres",
        f"postgresql:///postgres{socket}&password={secret}&nonsense=1",
        f"mysql://postgres:{secret}@/postgres",
    ]
    for url in urls:
        for command in ("verify", "replay"):
            ran = run_ms4(command, "--ledger", url)
            assert ran.code == 1 and "Error:" in ran.err and secret not in ran.out + ran.err
    ran = run_ms4("demo", "--ledger", server.url(server.new_database()))
    assert ran.code == 0 and PASSWORD not in ran.out + ran.err


@pytest.mark.parametrize("encoding", ["WIN1252", "SQL_ASCII"])
def test_another_encoding_works_or_is_refused(server, encoding, monkeypatch):
    sql(server.url("postgres"), f"CREATE DATABASE {encoding} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    url = server.url(encoding.lower())
    if encoding == "WIN1252":
        with pytest.raises(LedgerError, match="--encoding UTF8"):
            Ledger.create(url)
        monkeypatch.setattr("ms4_es.store.postgres.Postgres.check_encoding", lambda _: None)  # as release 1 let it be
    ledger = Ledger.create(url)
    ledger.record(opening("2026-03-05", respondent="Nguyễn"))
    assert "Nguyễn" in ledger.report("cases").rows[0] and ledger.verify().entries == 4
    ran = run_ms4("project", "--ledger", url)
    assert ran.code == 0 if encoding == "SQL_ASCII" else "encoding is UTF8" in ran.err
