"""A process for the fault tests to run, kill and starve. It prints each id once the ledger has acknowledged it.

Usage: worker.py LOCATION JOB NAME COUNT [FUSE]. With a fuse, it kills itself at that call into the database.
"""

import os
import signal
import sys
import time

from ms4_es import Ledger, Refused, Unavailable


def payment(name, number):
    return {
        "type": "FinePaid",
        "case": f"X-{number % 2}",
        "at": "2026-03-12",
        "amount": "1.00",
        "id": f"{name}-{number}",
    }


def light(database, fuse):
    """Counts transactions, statements and the rows of bulk writes, so that death can come in the middle of any."""
    left = [fuse]

    def burn(value=None):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return value

    query, execute_many, insert = database.query, database.execute_many, database.recorder.insert_events
    database.query = lambda *arguments: burn(query(*arguments))
    database.execute_many = lambda sql, rows: execute_many(
        sql, (burn(row) if index % 500 == 0 else row for index, row in enumerate(rows))
    )
    database.recorder.insert_events = lambda *arguments: burn(insert(*arguments))
    return left


def patiently(act):
    for _ in range(300):
        try:
            return act()
        except Unavailable:
            time.sleep(0.1)
    return act()


def main(location, job, name, count, fuse="0"):
    ledger, numbers = patiently(lambda: Ledger(location, operator=name)), range(int(count))
    left = light(ledger._session.database, int(fuse))
    if job == "import":
        ledger.import_facts(payment(name, number) for number in numbers)
        print(*(f"{name}-{number}" for number in numbers), sep="\n", flush=True)
    elif job == "project":
        ledger.project(rebuild=True)
    for number in numbers if job in ("record", "refund", "read") else ():
        if job == "read":
            report = patiently(lambda: ledger.report("balances"))
            assert sum(row[5] for row in report.rows) <= report.known_at  # never ahead of the log
            continue
        fact = payment(name, number) | ({"type": "RefundIssued"} if job == "refund" else {})
        try:
            patiently(lambda fact=fact: ledger.record(fact))
            print(fact["id"], flush=True)
        except Refused:
            assert job == "refund"
    print(f"calls {int(fuse) - left[0]}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
