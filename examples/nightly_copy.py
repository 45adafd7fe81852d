"""Keeps a copy of a ledger's SQL views in an SQLite file, and fetches only what may have changed since its last run.

Usage: python nightly_copy.py LEDGER COPY, where LEDGER is a file or a postgresql:// URL.
"""

import sqlite3
import sys
from contextlib import closing
from datetime import date
from functools import cache
from pathlib import Path

SKIPPED = {"ms4_v1_balances_as_of"}  # it has a row for each case and each day of the calendar


def connect(location):
    """Opens the ledger in one transaction, so that all views are read at the same entry."""
    if "://" in location:
        import psycopg

        ledger = psycopg.connect(location, autocommit=True)
        ledger.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")
    else:
        ledger = sqlite3.connect(f"{Path(location).resolve().as_uri()}?mode=ro", uri=True, isolation_level=None)
        ledger.execute("BEGIN")
    return ledger


def update(ledger, copy):
    def ask(sql, values=()):
        return ledger.execute(sql if isinstance(ledger, sqlite3.Connection) else sql.replace("?", "%s"), values)

    def line_of(entry):
        return (ask("SELECT line FROM ms4_v1_entries WHERE entry = ?", [entry]).fetchone() or [None])[0]

    @cache
    def changed(key, feed, since):
        return {value for (value,) in ask(f"SELECT DISTINCT {key} FROM {feed}", [since])} - {None}

    def replace(view, where="1 = 1", values=()):
        rows = ask(f"SELECT * FROM {view} WHERE {where}", values)
        columns = [f'"{column[0]}"' for column in rows.description]
        copy.execute(f"CREATE TABLE IF NOT EXISTS {view} ({', '.join(columns)})")
        copy.execute(f"DELETE FROM {view} WHERE {where}", values)
        plain = ([str(value) if isinstance(value, date) else value for value in row] for row in rows)
        return copy.executemany(f"INSERT INTO {view} VALUES ({', '.join('?' * len(columns))})", plain).rowcount

    def replace_keys(view, key, keys, booked_from=None):
        keys, fetched = sorted(keys), 0
        for some in (keys[start : start + 500] for start in range(0, len(keys), 500)):
            where = f"{key} IN ({', '.join('?' * len(some))})"
            if booked_from:
                where, some = f"{where} AND booked >= ?", [*some, booked_from]
            fetched += replace(view, where, some)
        return fetched

    copy.execute("CREATE TABLE IF NOT EXISTS cursors (name PRIMARY KEY, entry, instant, booked_from, edition, line)")
    kept = {name: cursor for name, *cursor in copy.execute("SELECT * FROM cursors")}
    cursors = ask("SELECT name, key_column, current_to, instant, booked_from, edition FROM ms4_v1_cursors").fetchall()
    fetched = 0
    for view, key, entry, instant, day, edition in (each for each in cursors if each[0] not in SKIPPED):
        last_entry, last_instant, last_day, last_edition, last_line = kept.get(view, [0, 0, None, None, None])
        # Start again on the first run, after an upgrade or a restored backup, or if the database's clock was put back.
        if not key or edition != last_edition or line_of(last_entry) != last_line or instant < last_instant:
            copy.execute(f"DROP TABLE IF EXISTS {view}")
            fetched += replace(view)
        elif key == "entry":
            fetched += replace(view, "entry > ?", [last_entry])
        else:
            by_entries = changed(key, "ms4_v1_changes WHERE entry > ?", last_entry)
            by_time = changed(key, "ms4_v1_time_changes WHERE instant > ?", last_instant) - by_entries
            fetched += replace_keys(view, key, by_entries) + replace_keys(view, key, by_time, last_day)
        cursor = [view, entry, instant, day, edition, line_of(entry)]
        copy.execute("REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)", cursor)
    return fetched


def main(location, path):
    with closing(connect(location)) as ledger, closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("BEGIN IMMEDIATE")  # the rows and the cursors are stored together, or not at all
        fetched = update(ledger, copy)
        copy.execute("COMMIT")
    print(f"Fetched {fetched} rows")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
