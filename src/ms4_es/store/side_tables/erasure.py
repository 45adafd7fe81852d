"""Deletes from the tables that otherwise refuse it."""

from ms4_es.store import guards
from ms4_es.store.database import Database


def destroy(database: Database, digest: str) -> None:
    """An attachment or a confidential value, inside the write that records its purge."""
    if not guards.are_current(database):
        guards.put_up(database)
    if database.dialect == "postgres":
        database.query("SELECT ms4_destroy(?)", [digest])
        return
    for table, key in (("attachments", "sha256"), ("confidential", "commitment")):
        guard = f"{table}_no_delete"
        database.query(f"DROP TRIGGER IF EXISTS {guard}")
        database.query(f"DELETE FROM {table} WHERE {key} = ?", [digest])
        database.query(guards.triggers(database)[guard].sql)
