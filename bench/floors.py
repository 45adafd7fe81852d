"""The least that verifying could cost. It prints the seconds that its own work took, start-up aside."""

import hashlib
import sqlite3
import sys
import time
from contextlib import closing


def select_and_hash(ledger: str) -> float:
    started = time.perf_counter()
    with closing(sqlite3.connect(ledger)) as connection:
        for (line,) in connection.execute("SELECT state FROM stored_events ORDER BY notification_id"):
            hashlib.sha256(b"\x00" + line).digest()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(select_and_hash(sys.argv[1]))
