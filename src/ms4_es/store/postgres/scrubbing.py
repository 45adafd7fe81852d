"""Clears deleted attachments and confidential values from PostgreSQL's files, by rewriting the tables.

A rewrite copies any deleted row that some transaction might still see. That can be a reader of this database, a write
in any database of the server, a standby or a replication slot. So it waits for those, and then checks the outcome.
"""

import time
from collections.abc import Callable

import psycopg

from ms4_es.domain.entry import LEDGER_STREAM
from ms4_es.store.database import Database
from ms4_es.store.schema import content_columns, erasable_tables

_TRIES = 30
_PAUSE = 0.1  # seconds
# How many transactions ago the last purge was. The age is negative once the server's counter has wrapped around.
_PURGE_AGE = f"""(
    SELECT CASE WHEN age(xmin) >= 0 THEN age(xmin) ELSE 2147483647 END FROM stored_events
    WHERE originator_id = '{LEDGER_STREAM}' AND topic = 'ContentPurged.1' ORDER BY originator_version DESC LIMIT 1)"""
_OLDER_TRANSACTIONS = f"""
    SELECT 1 FROM (
        SELECT backend_xid FROM pg_stat_activity
        UNION ALL SELECT backend_xmin FROM pg_stat_activity WHERE datname = current_database() OR datname IS NULL
        UNION ALL SELECT xmin FROM pg_replication_slots
        UNION ALL SELECT transaction FROM pg_prepared_xacts
    ) running (id) WHERE age(id) >= {_PURGE_AGE}"""
# A rewrite sets relfrozenxid to the oldest transaction for which it copied deleted rows.
_COPIED_DELETED_ROWS = f"SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND age(relfrozenxid) >= {_PURGE_AGE}"
_SAMPLED = "SELECT 1 FROM pg_stats WHERE schemaname = current_schema() AND tablename = ? AND attname = ?"


def scrub(database: Database, run_alone: Callable[[str], None]) -> str | None:
    """Return what prevents it, or None. `run_alone` runs a statement outside any transaction."""
    with database.reading():
        sampled = [column for column in content_columns() if database.query(_SAMPLED, column[:2])]
    remaining = erasable_tables()
    for _ in range(_TRIES):
        if not database.query(_OLDER_TRANSACTIONS):
            remaining = [table for table in remaining if not _rewrite(database, table)]
            if not remaining:
                return _drop_statistics(database, sampled, run_alone) if sampled else None
        time.sleep(_PAUSE)
    return "an older transaction is still open on the server or on a standby"


def _rewrite(database: Database, table: str) -> bool:
    """Return whether the table's new file holds no purged row. One table is locked at a time, to avoid deadlock."""
    with database.writing():
        try:
            with database.connection.transaction():
                database.query("SELECT ms4_scrub(?)", [table])
        except psycopg.errors.LockNotAvailable:
            return False
        return not database.query(_COPIED_DELETED_ROWS, [table])


def _drop_statistics(
    database: Database, columns: list[tuple[str, str, str]], run_alone: Callable[[str], None]
) -> str | None:
    """The planner's statistics quote values. Setting a column to the type that it already has drops them."""
    if not database.is_owner():
        return "the server's statistics hold samples, which only the ledger's owner can drop"
    with database.writing():
        for table, column, kind in columns:
            database.query(f"ALTER TABLE {table} ALTER {column} TYPE {kind}")
    run_alone("VACUUM (FULL) pg_statistic")
    return None
