"""Deletes from the tables that otherwise refuse it."""

from ms4_es.store import guards
from ms4_es.store.database import Database


def destroy(database: Database, digest: str) -> None:
    """Delete an attachment or a confidential value, inside the write that records its purge.

    The database's free space is cleared after that write commits. Until that succeeds, a row in `pending_scrubs`
    makes later writes try again.
    """
    database.query("INSERT INTO pending_scrubs SELECT MAX(notification_id), 0 FROM stored_events")
    database.after_commit("scrub", database.finish_purges)
    if database.dialect == "postgres":
        database.query("SELECT ms4_destroy(?)", [digest])
        return
    for table, key in (("attachments", "sha256"), ("confidential", "commitment")):
        trigger = f"{table}_no_delete"
        database.query(f"DROP TRIGGER IF EXISTS {trigger}")
        database.query(f"DELETE FROM {table} WHERE {key} = ?", [digest])
        database.query(guards.triggers(database)[trigger].sql)
