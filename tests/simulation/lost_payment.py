"""The steps by which the first release lost a payment that it had acknowledged.

While the server stores a large import, someone opens a page, and a clerk records a payment at the command line.
Usage: python -m tests.simulation.lost_payment ROUNDS [FACTS]
"""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx

from tests import servers
from tests.simulation import checks, stores
from tests.simulation.jobs import DONE, SHARED_CASE, History, Write
from tests.support import fact, opening, run_ms4


def is_being_written(path):
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def one_round(store, path, size):
    """What went wrong, or None if the import was over too soon for the round to count."""
    shutil.copy(store.original, path)
    facts = [opening("2026-03-05T09:00", case=f"I-{n}", note=f"import.{n}") for n in range(size)]
    payment = fact("FinePaid", "2026-03-12", SHARED_CASE, amount="250", note="payment")
    with servers.reserved_port() as port:
        command = [sys.executable, "-m", "ms4_es", "serve", "--ledger", path, "--port", port]
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=300)
        client.headers["Authorization"] = f"Bearer {store.token}"
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        with servers.listening(command, port, **quiet), client, ThreadPoolExecutor() as pool:
            client.get(f"/cases/{SHARED_CASE}").raise_for_status()
            importing = pool.submit(client.post, "/imports", json=facts)
            while not (is_being_written(path) or importing.done()):
                time.sleep(0.005)
            client.get(f"/cases/{SHARED_CASE}")
            overlapped = not importing.done()
            options = ("--at", payment["at"], "--amount", payment["amount"], "--note", payment["note"])
            paid = run_ms4("record", "FinePaid", SHARED_CASE, *options, "--ledger", path, "--json").json
            imported = importing.result().raise_for_status().json()
    writes = [
        Write("record", "payment", [payment], attempts=[DONE], entries=paid["entries"]),
        Write("import", "import", facts, attempts=[DONE], entries=imported["entries"]),
    ]
    wanted = (checks.acknowledged_writes_are_there, checks.nothing_is_doubled, checks.the_file_is_sound)
    return checks.failures(path, History(store.start, writes), wanted) or ({} if overlapped else None)


def rounds(count, size):
    with tempfile.TemporaryDirectory() as folder:
        store = stores.SQLite(Path(folder))
        for number in range(count * 5):
            if (failures := one_round(store, Path(folder, f"{number}.ms4"), size)) is not None:
                yield failures
                if not (count := count - 1):
                    return
    raise AssertionError("the import is always over before the payment begins; give it more facts")


if __name__ == "__main__":
    results = []
    for failures in rounds(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 15_000):
        results.append(failures)
        print("; ".join(found[0] for found in failures.values()) or "Both are stored, in a sound file", flush=True)
    print(f"{results.count({})} of {len(results)} rounds lost nothing")
    sys.exit(any(results))
