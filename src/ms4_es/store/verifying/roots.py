"""The root that the stored hashes give, to print on a report. It is `verify` that checks them against the entries."""

from ms4_es.store.database import Database
from ms4_es.store.merkle import Tree


def stored_root(database: Database, size: int) -> str:
    rows = database.query("SELECT leaf FROM stored_events WHERE notification_id <= ? ORDER BY notification_id", [size])
    return Tree(b"".join([leaf for (leaf,) in rows])).root.hex()
