"""No acknowledged entry is lost or doubled, no import is half stored, and a retry with the same id is safe."""

import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ms4_es import Attachment, Ledger, Unavailable
from ms4_es.integrity.replay import replay
from ms4_es.store.sqlite import SQLite
from tests.store.worker import payment
from tests.support import fact, session_of, windsor_cited

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals and limits")]
FIRST = 11  # the entries before the workers start


@pytest.fixture
def start(ledger, location):
    ledger.import_facts([*windsor_cited("X-0"), *windsor_cited("X-1")])

    def worker(*arguments, **options):
        command = [sys.executable, Path(__file__).with_name("worker.py"), location, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    return worker


def acknowledged(worker):
    out, err = worker.communicate(timeout=120)
    assert worker.returncode == 0, err
    return out.split()


def stored(ledger):
    """The workers' ids, after checking the log and every stored row."""
    assert replay(session_of(ledger), with_days=True).mismatches == ()
    ids = [each["id"] for each in ledger.entries(after=FIRST)]
    assert len(ids) == len(set(ids))
    return set(ids)


def paid(ledger):
    return sum(row[5] for row in ledger.report("balances").rows)


@pytest.mark.parametrize(("job", "count"), [("record", 4), ("import", 1200), ("project", 0)])
def test_a_process_killed_at_random_points(ledger, start, job, count):
    chance = random.Random(job)
    ledger.project()
    calls = int(start(job, "whole", count).communicate()[1].split()[-1])
    for round in range(4):
        name, before = f"killed{round}", stored(ledger)
        worker = start(job, name, count, chance.randint(calls // 2, calls) if round else calls - 1)
        told = set(worker.communicate()[0].split())
        assert worker.returncode == -signal.SIGKILL
        added = stored(ledger) - before
        assert told <= added and (job != "import" or len(added) in (0, count))
    ledger.import_facts(payment(name, number) for number in range(count))
    assert len({each for each in stored(ledger) if each.startswith(name)}) == count
    assert paid(ledger) == len(stored(ledger))


def test_writers_on_the_same_cases_beside_a_reader_and_a_backup(ledger, start, location, tmp_path):
    writers = [start("record", f"w{number}", 15) for number in range(8 if "://" in location else 4)]
    twin, reader = start("record", "w0", 15), start("read", "reader", 10)  # the twin retries another's ids
    writers[0].stdout.readline()
    copied = ledger.backup(tmp_path / "copy.ms4")
    for worker in (*writers, twin, reader):
        acknowledged(worker)
    assert stored(ledger) == {f"w{number}-{each}" for number in range(len(writers)) for each in range(15)}
    assert paid(ledger) == 15 * len(writers)
    assert ledger.replay(known_at=copied.entries).root == copied.root


def test_guards_are_checked_under_the_lock(ledger, start):
    ledger.import_facts([fact("FinePaid", "2026-03-11", case, amount="3") for case in ("X-0", "X-1")])
    refunds = [acknowledged(worker) for worker in [start("refund", f"w{number}", 8) for number in range(4)]]
    assert sum(map(len, refunds)) == 6 and paid(ledger) == 0


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_eight_writers_while_the_server_restarts(ledger, start, server):
    writers, reader = [start("record", f"w{number}", 20) for number in range(8)], start("read", "reader", 15)
    for writer, mode in zip(writers, ("immediate", "fast"), strict=False):
        writer.stdout.readline()
        assert any(each.poll() is None for each in writers)
        server.control("restart", "-m", mode)
    for worker in (*writers, reader):
        acknowledged(worker)
    assert stored(ledger) == {f"w{number}-{each}" for number in range(8) for each in range(20)}
    assert paid(ledger) == 160 and ledger.replay().compared == 2


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_a_full_disk_stores_nothing_and_a_retry_succeeds(ledger, start, monkeypatch, seed):
    connect, room = SQLite._connect, random.Random(seed).randrange(1, 30)

    def cramped(*arguments):
        connection = connect(*arguments)
        connection.execute(f"PRAGMA max_page_count = {connection.execute('PRAGMA page_count').fetchone()[0] + room}")
        return connection

    facts = [payment("full", number) for number in range(600)]
    with monkeypatch.context() as patch:
        patch.setattr(SQLite, "_connect", cramped)
        big = [Attachment("scan.pdf", bytes(10**6))]
        for act in (lambda: ledger.import_facts(facts), lambda: ledger.attach("X-1", big)):
            with pytest.raises(Unavailable, match="disk may be full"):
                act()
        assert paid(ledger) == 0
    assert stored(ledger) == set() and ledger.import_facts(facts).recorded == 600


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_writes_that_the_system_refuses_leave_no_partial_file(ledger, start, location, tmp_path):
    import resource

    ledger.import_facts(payment("bulk", number) for number in range(400))
    before = sorted(tmp_path.iterdir())
    for command in (
        ["backup", "--out", "copy.ms4"],
        ["export", "--out", "log.jsonl"],
        ["project", "--rebuild"],
        ["init", "--ledger", "new.ms4"],
    ):
        ran = subprocess.run(
            [sys.executable, "-m", "ms4_es", command[0], "--ledger", location, *command[1:]],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert ran.returncode == 1 and "Traceback" not in ran.stderr and "space" in ran.stderr
    assert Ledger(location).project() == 411 and sorted(tmp_path.iterdir()) == before
