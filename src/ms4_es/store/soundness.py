"""Checks a ledger's database against this release's definitions, and restores them."""

from collections.abc import Iterable, Sequence

from ms4_es.store import guards, views
from ms4_es.store.database import Database
from ms4_es.store.flaws import Flaw
from ms4_es.store.schema import create_side_tables

_MOST_NAMED = 8


def structure_flaws(database: Database) -> list[Flaw]:
    """Check the pages, the indexes and the tables' columns. This reads the whole database."""
    if database.dialect == "postgres":
        from ms4_es.store.postgres.inspection import structure_flaws as find
    else:
        from ms4_es.store.sqlite.inspection import structure_flaws as find
    return find(database)


def definition_flaws(database: Database) -> list[Flaw]:
    """Find triggers, views and indexes that were changed, dropped or added. This is quick."""
    if database.dialect == "postgres":
        from ms4_es.store.postgres.inspection import definition_flaws as find
    else:
        from ms4_es.store.sqlite.inspection import definition_flaws as find
    return find(database)


def fix(database: Database, flaws: Iterable[Flaw]) -> None:
    """Call it inside a write. The views are left for `ensure_views`, since their tables may not exist yet."""
    for flaw in flaws:
        if flaw.fix:
            database.query(flaw.fix)
    create_side_tables(database)
    guards.install(database)
    views.mark_outdated(database)


def describe_flaws(flaws: Sequence[Flaw]) -> str:
    more = [f"and {len(flaws) - _MOST_NAMED} more"] if len(flaws) > _MOST_NAMED else []
    return "; ".join([*map(str, flaws[:_MOST_NAMED]), *more])
