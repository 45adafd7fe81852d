"""Readers and the writer never hold each other up, and neither a plain copy nor a read-only account is the worse."""

import os
import pickle
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from ms4_es import Ledger, Unavailable
from ms4_es.advisories import listening
from ms4_es.files import database_uri
from ms4_es.store import database, sqlite
from ms4_es.store.sqlite import hazards
from tests.store.conftest import sql
from tests.support import fact, run_ms4, session_of, windsor_cited

OWNER, READER, COLLEAGUE, OFFICE = 61001, 61002, 61003, 61000  # made-up user and group ids
as_others = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can act as other accounts")
on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(sqlite, "_SHORT_READ", 0.01)
    monkeypatch.setattr(database, "PATIENCE", 0.01)


def pay(path):
    return Ledger(path, operator="clerk").record(fact("FinePaid", "2026-03-12", amount="1"), anyway="Another").head


def copied_head(path, tmp_path):
    return Ledger(shutil.copy(path, tmp_path / "plain-copy.ms4")).verify().entries


@contextmanager
def long_read(path):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, isolation_level=None)) as job:
        job.execute("BEGIN")
        job.execute("SELECT COUNT(*) FROM ms4_v1_entries").fetchall()
        yield job


@on_sqlite
def test_a_write_goes_through_a_long_read_and_says_where_it_is(ledger, path, tmp_path):
    ledger.import_facts(windsor_cited())
    with long_read(path) as job:
        ran = run_ms4(
            "record", "FinePaid", "X-1", "--at", "2026-03-12", "--amount", "5", "--anyway", "Another", "--ledger", path
        )
        assert ran.code == 0 and "ledger.ms4-wal" in ran.err and "make a backup" in ran.err
        assert ledger.statement("X-1").money.paid == 5 and ledger.backup(tmp_path / "backup.ms4").entries == 8
        assert job.execute("SELECT COUNT(*) FROM ms4_v1_entries").fetchall() == [(7,)]
    assert ledger.head() == copied_head(path, tmp_path) == 8


@on_sqlite
def test_a_plain_copy_is_whole_while_another_program_only_keeps_its_connection(ledger, path, tmp_path):
    ledger.import_facts(windsor_cited())
    with long_read(path) as job:
        job.execute("COMMIT")
        assert pay(path) == copied_head(path, tmp_path)


def waits_and_says_so(path, meanwhile):
    """Pays in a thread. Once that says that it is waiting, `meanwhile` runs, and must free the ledger."""
    heard, said = threading.Event(), []

    def write():
        with listening(lambda topic, message: topic == "waiting" and (said.append(message), heard.set())):
            pay(path)

    thread = threading.Thread(target=write)
    thread.start()
    assert heard.wait(60)
    meanwhile()
    thread.join()
    assert len(said) == 1 and said[0].startswith("Waiting")


def test_a_write_behind_another_says_that_it_waits(ledger, location, monkeypatch):
    monkeypatch.setattr("ms4_es.store.postgres.PATIENCE", 0.01)
    ledger.import_facts(windsor_cited())
    write = session_of(ledger).database.writing()
    write.__enter__()
    waits_and_says_so(location, lambda: write.__exit__(None, None, None))
    assert ledger.head() == 8


@on_sqlite
def test_reads_answer_while_a_write_waits_to_change_the_journal(ledger, path):
    ledger.import_facts(windsor_cited())
    sql(path, "PRAGMA journal_mode = DELETE")  # as release 1 left it
    with long_read(path) as job:
        waits_and_says_so(path, lambda: (ledger.statement("X-1"), job.execute("COMMIT")))
    assert ledger.head() == 8 and sql(path, "PRAGMA journal_mode") == [("wal",)]


@pytest.fixture
def office(blank):
    """A ledger that others can reach, in a folder of its owner's."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(blank, Path(folder, "ledger.ms4")))
        Ledger(path).import_facts(windsor_cited())
        pay(path), Ledger(path).verify(), Ledger(path).report("balances")  # so that all their code is loaded
        for each, mode in ((path, 0o644), (path.parent, 0o755)):
            os.chown(each, OWNER, OFFICE)
            each.chmod(mode)
        yield path


def acting_as(user, act, *arguments):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.setgroups([] if user == READER else [OFFICE]), os.setgid(user), os.setuid(user)
            os.write(writing, pickle.dumps(act(*arguments)))
        except BaseException as error:
            os.write(writing, pickle.dumps(repr(error)))
        finally:
            os._exit(0)
    os.close(writing), os.waitpid(child, 0)
    with os.fdopen(reading, "rb") as answer:
        return pickle.load(answer)


def by_sql(path):
    with long_read(path) as job:
        return job.execute("SELECT head FROM ms4_v1_position").fetchone()[0]


def by_ms4(path):
    ledger = Ledger(path, operator="reader")
    assert ledger.report("balances").known_at == ledger.verify().entries
    return ledger.head()


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@as_others
@pytest.mark.parametrize("folder_mode", [0o755, 0o777, 0o1777])
def test_an_account_that_may_only_read_reads_and_leaves_nothing(office, folder_mode, tmp_path):
    office.parent.chmod(folder_mode)
    assert acting_as(READER, by_ms4, office) == 8 and [*contents(office.parent)] == ["ledger.ms4"]
    for head in (9, 10):
        assert acting_as(OWNER, pay, office) == copied_head(office, tmp_path) == head
        before = contents(office.parent)
        assert before["ledger.ms4-wal"] == b""
        assert acting_as(READER, by_ms4, office) == acting_as(READER, by_sql, office) == head
        assert contents(office.parent) == before


@as_others
def test_side_files_that_a_reader_made_do_not_lock_the_owner_out(office):
    office.parent.chmod(0o777)
    assert acting_as(READER, by_sql, office) == 8 and Path(f"{office}-shm").stat().st_uid == READER
    assert acting_as(OWNER, by_ms4, office) == 8 and acting_as(OWNER, pay, office) == 9


@as_others
def test_colleagues_share_a_ledger_even_if_one_left_entries_in_its_wal(office):
    def pay_during_a_read():
        ready, done = os.pipe(), os.pipe()
        if not (job := os.fork()):
            with long_read(office):
                os.write(ready[1], b"."), os.read(done[0], 1)
            os._exit(0)
        os.read(ready[0], 1)
        head = pay(office)
        os.write(done[1], b"."), os.waitpid(job, 0)
        return head

    assert acting_as(OWNER, pay_during_a_read) == 9 and Path(f"{office}-wal").stat().st_size
    assert acting_as(READER, by_ms4, office) == 9
    office.chmod(0o664), office.parent.chmod(0o775)
    assert [acting_as(each, pay, office) for each in (COLLEAGUE, OWNER, COLLEAGUE)] == [10, 11, 12]
    assert Ledger(office).verify().entries == 12


@on_sqlite
def test_a_read_that_can_take_no_lock_notices_a_write(ledger, path):
    ledger.import_facts(windsor_cited())
    path.chmod(0o444)
    frozen = session_of(Ledger(path)).database
    path.chmod(0o644)
    with pytest.raises(Unavailable, match="written while"), frozen.reading():
        pay(path)


@on_sqlite
def test_a_ledger_on_a_share_or_with_two_names_keeps_the_rollback_journal(ledger, path, monkeypatch, caplog):
    ledger.import_facts(windsor_cited())
    with monkeypatch.context() as patch:
        patch.setattr(hazards, "on_a_share", lambda _: True)
        with pytest.raises(Unavailable, match=r"network share.*nothing was written"):
            pay(path)
        patch.setenv("MS4_ALLOW_NETWORK_SHARE", "1")
        pay(path)
        assert "network share" in caplog.text and sql(path, "PRAGMA journal_mode") == [("delete",)]
    assert pay(path) == 9 and sql(path, "PRAGMA journal_mode") == [("wal",)]
    os.link(path, other := path.with_name("other.ms4"))
    assert (pay(other), pay(path)) == (10, 11) and "hard link" in caplog.text
    assert sql(path, "PRAGMA journal_mode") == [("delete",)]


def test_shares_are_known_and_can_be_named():
    mounts = "/dev/a / ext4 rw 0 0\n//nas/x /mnt/town\\040hall cifs rw 0 0\n"
    kinds = [hazards.file_system_of(PurePosixPath(each), mounts) for each in ("/mnt/town hall/l", "/mnt/town hall2/l")]
    assert kinds == ["cifs", "ext4"]
    share, local = PureWindowsPath(r"\\server\share\a b.ms4"), PureWindowsPath(r"C:\a.ms4")
    assert [*map(hazards.is_unc, (share, local, PureWindowsPath(r"\\?\C:\a.ms4")))] == [True, False, False]
    assert database_uri(share, "mode=ro") == "file:////server/share/a%20b.ms4?mode=ro"
    assert database_uri(local, "mode=ro") == "file:///C:/a.ms4?mode=ro"
