"""Upgrades a ledger in an older format: its tables, triggers, views and format number. No entry changes."""

from datetime import UTC, datetime
from functools import partial

from ms4_es.advisories import advise
from ms4_es.errors import Unavailable
from ms4_es.reports.projector import catch_up
from ms4_es.reports.registry import BUILT_IN, tables_of
from ms4_es.session import LedgerSession
from ms4_es.store import guards, views
from ms4_es.store.database import Database
from ms4_es.store.log import Log
from ms4_es.store.schema import FORMAT, create_side_tables, needs_upgrade


def upgrade(database: Database) -> None:
    """Call it outside any transaction. The format number is raised last, so an interrupted upgrade runs again."""
    if not needs_upgrade(database):
        return
    if not database.is_owner():
        raise Unavailable(
            f"{database.label} must be upgraded to format {FORMAT} before it is written to, and only its owner can do "
            "that; have the owner repair the ledger, and then run the grants again"
        )
    with database.skipping_upgrade():
        with database.writing():
            create_side_tables(database)
            guards.install(database)
        # The views read the projections' tables, so those come first.
        catch_up(LedgerSession(Log(database), partial(datetime.now, UTC)), tables_of(BUILT_IN))
        with database.writing():
            views.ensure_views(database, anew=True)
            database.query("UPDATE ledger_format SET format = ?", [FORMAT])
    grants = " Run the grants again, since it has new tables." if database.dialect == "postgres" else ""
    advise("storage", f"Upgraded {database.label} to format {FORMAT}, which older releases can't open.{grants}")
