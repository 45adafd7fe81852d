"""Programs to compare with. Each prints the seconds that its own work took, start-up aside."""

import hashlib
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from uuid import UUID


def select_and_hash(ledger: str) -> float:
    started = time.perf_counter()
    with closing(sqlite3.connect(ledger)) as connection:
        for (line,) in connection.execute("SELECT state FROM stored_events ORDER BY notification_id"):
            hashlib.sha256(b"\x00" + line).digest()
    return time.perf_counter() - started


def stock_eventsourcing(folder: str, count: str) -> float:
    """The library as it comes, on SQLite: get the aggregate, add one event, save. Ten events an aggregate."""
    from eventsourcing.application import Application

    from bench.stock import Matter

    for old in Path(folder).glob("stock.db*"):
        old.unlink()
    app = Application[UUID]({"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/stock.db"})
    started = time.perf_counter()
    for number in range(int(count) // 10):
        app.save(matter := Matter(f"{number} Example Road"))
        for _ in range(9):
            matter = app.repository.get(matter.id)
            matter.pay("250.00")
            app.save(matter)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(select_and_hash(sys.argv[2]) if sys.argv[1] == "hash" else stock_eventsourcing(*sys.argv[2:]))
