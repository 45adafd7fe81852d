"""Checks a ledger's database against this release's definitions, and puts them back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ms4_es.store import guards, views
from ms4_es.store.database import Database
from ms4_es.store.flaws import Flaw


class _Inspection(NamedTuple):
    structure: Callable[[Database], list[Flaw]]
    definitions: Callable[[Database], list[Flaw]]


def _inspection(database: Database) -> _Inspection:
    if database.dialect == "postgres":
        from ms4_es.store.postgres.inspection import definition_flaws, structure_flaws
    else:
        from ms4_es.store.sqlite.inspection import definition_flaws, structure_flaws
    return _Inspection(structure_flaws, definition_flaws)


def structure_flaws(database: Database) -> list[Flaw]:
    """In its pages, its indexes and the log's tables. It reads the whole database."""
    return _inspection(database).structure(database)


def definition_flaws(database: Database) -> list[Flaw]:
    """Triggers, views and indexes that were changed or dropped, and strays that alter what it does. It is quick."""
    return _inspection(database).definitions(database)


def fix(database: Database, flaws: Iterable[Flaw]) -> None:
    """Inside the caller's write. The views are left for `ensure_views`, since their tables may be yet to make."""
    for flaw in flaws:
        if flaw.fix:
            database.query(flaw.fix)
    guards.put_up(database)
    views.disown(database)
