"""Clears deleted attachments and confidential values from PostgreSQL's files."""

import time
from collections.abc import Callable

from ms4_es.store.database import Database
from ms4_es.store.guards import PURGEABLE

_TRIES = 30
_OWNS = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'attachments'::regclass"
_FILES = "SELECT pg_relation_filenode('attachments'), pg_relation_filenode('confidential')"
_NEXT_TRANSACTION = "SELECT txid_snapshot_xmax(txid_current_snapshot()) % 4294967296"
_OLDER_READERS = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
    "AND age(backend_xmin) > age(?::text::xid)"
)
_SAMPLED = "SELECT 1 FROM pg_stats WHERE schemaname = current_schema() AND tablename = ? AND attname = ?"


def scrub(database: Database, run_alone: Callable[[str], None]) -> str | None:
    """Writes both tables anew. That would keep the rows that an older reader may still see, so it waits for those."""
    if not database.query(_OWNS)[0][0]:
        return "only the ledger's owner can clear it, so connect as the owner"
    statistics = ", pg_statistic" if _forget_statistics(database) else ""
    before, since = database.query(_FILES)[0], database.query(_NEXT_TRANSACTION)[0]
    for _ in range(_TRIES):
        if not database.query(_OLDER_READERS, since):
            run_alone(f"VACUUM (FULL, SKIP_LOCKED) attachments, confidential{statistics}")
            if not {*before} & {*database.query(_FILES)[0]}:
                return None
        time.sleep(0.1)
    return "another program is still reading the ledger as it was, and must end first"


def _forget_statistics(database: Database) -> bool:
    """Release 1 let the planner sample these columns. Giving a column its own type again drops the sample."""
    sampled = [each for each in PURGEABLE.items() if database.query(_SAMPLED, each)]
    for table, column in sampled:
        with database.writing():
            database.query(f"ALTER TABLE {table} ALTER {column} TYPE {'BYTEA' if column == 'content' else 'TEXT'}")
    return bool(sampled)
