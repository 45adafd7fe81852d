"""What can be wrong with a ledger's database although its log is intact."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ms4_es.store import guards, views
from ms4_es.store.database import Database
from ms4_es.store.schema import all_tables, is_older, missing_side_tables, table_definitions
from ms4_es.store.tables import Tables, index_of

CHANGED, MISSING, STRAY = "was changed", "is missing", "is not the ledger's own"


class Flaw(NamedTuple):
    kind: str  # such as "view"
    name: str
    fault: str  # such as "was changed"
    fix: str = ""  # SQL, for a flaw that reinstalling the tables, triggers and views does not fix

    def __str__(self) -> str:
        return " ".join(part for part in ("the", self.kind, self.name, self.fault) if part)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def is_ours(relation: str) -> bool:
    return relation in (*all_tables(), "town_days") or relation.startswith(("projection_", "ms4_v1_"))


def tables_to_compare(database: Database) -> dict[str, str]:
    """The definitions of the log's tables, and of the side tables that exist."""
    missing = missing_side_tables(database)
    return {name: sql for name, sql in table_definitions(database).items() if name not in missing}


def trigger_flaws(database: Database, found: Mapping[tuple[str, str], str]) -> Iterator[Flaw]:
    """`found` has each trigger's definition, by its table and name."""
    expected, older = guards.triggers(database), is_older(database)
    for name, trigger in expected.items():
        if (trigger.table, name) in found:
            if found[trigger.table, name] != trigger.sql:
                yield Flaw("trigger", name, CHANGED)
        elif not (older and name.endswith("_no_replace")):
            yield Flaw("trigger", name, MISSING)
    for (table, name), sql in found.items():
        if older and sql == guards.OLD_FORMAT_TRIGGER:
            continue
        if is_ours(table) and (name not in expected or expected[name].table != table):
            on = f" ON {identifier(table)}" if database.dialect == "postgres" else ""
            yield Flaw("trigger", name, STRAY, f"DROP TRIGGER {identifier(name)}{on}")


def view_flaws(database: Database, kinds: Mapping[str, str], matches: Callable[[str, str], bool]) -> Iterator[Flaw]:
    """`kinds` says which names are a "view" and which a "table". `matches` compares a stored view with a SELECT.

    The views of a ledger in an older format have other definitions, so they are not compared. The temporary copy of
    an export has neither projections nor views.
    """
    has_projections = any(name.startswith(("projection_", "ms4_v1_")) for name in kinds)
    compare = has_projections and not is_older(database)
    for name, select in views.definitions(database).items():
        if kinds.get(name, "view") != "view":
            yield Flaw("view", name, f"was replaced by a {kinds[name]}", f"DROP {kinds[name]} {name}")
        elif compare and name not in kinds:
            yield Flaw("view", name, MISSING)
        elif compare and not matches(name, select):
            yield Flaw("view", name, CHANGED)
    for name, kind in kinds.items():
        if kind != "table" and is_ours(name) and not name.startswith("ms4_v1_"):
            cascade = " CASCADE" if database.dialect == "postgres" else ""
            yield Flaw("table", name, f"was replaced by a {kind}", f"DROP {kind} {identifier(name)}{cascade}")


def missing_tables_and_indexes(database: Database) -> Iterator[Flaw]:
    """Side tables, and the projections' indexes. The log's indexes are part of its table's definition."""
    if not is_older(database):
        yield from (Flaw("table", name, MISSING) for name in missing_side_tables(database))
    indexes = dict(map(index_of, Tables(database).positions()))
    if database.has_table("town_days"):
        indexes["town_days_day"] = views.DAYS_INDEX
    yield from (Flaw("index", name, MISSING, sql) for name, sql in indexes.items() if not database.has_table(name))
