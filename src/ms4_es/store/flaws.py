"""What can be wrong with a ledger's database although its log is whole."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ms4_es.store import guards, views
from ms4_es.store.database import Database
from ms4_es.store.schema import TABLES
from ms4_es.store.tables import Tables, index_of


class Flaw(NamedTuple):
    kind: str  # such as "view"
    name: str
    fault: str  # such as "was changed"
    fix: str = ""  # SQL, where making the guards and views again does not mend it

    def __str__(self) -> str:
        return " ".join(part for part in ("the", self.kind, self.name, self.fault) if part)


CHANGED, MISSING, STRAY = "was changed", "is missing", "is not the ledger's own"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def is_ours(relation: str) -> bool:
    return relation in (*TABLES, "town_days", "accounts") or relation.startswith(("projection_", "account_", "ms4_v1_"))


def trigger_flaws(database: Database, found: Mapping[tuple[str, str], str]) -> Iterator[Flaw]:
    """`found` has each trigger's definition, by its table and name."""
    edition, ours = guards.edition_of(database), guards.triggers(database)
    for name, trigger in ours.items():
        if (trigger.table, name) not in found:
            yield from [Flaw("trigger", name, MISSING)] if trigger.edition <= edition else []
        elif found[trigger.table, name] != trigger.sql:
            yield Flaw("trigger", name, CHANGED)
    for table, name in found:
        if is_ours(table) and (name not in ours or ours[name].table != table):
            on = f" ON {identifier(table)}" if database.dialect == "postgres" else ""
            yield Flaw("trigger", name, STRAY, f"DROP TRIGGER {identifier(name)}{on}")


def view_flaws(database: Database, kinds: Mapping[str, str], is_as: Callable[[str, str], bool]) -> Iterator[Flaw]:
    """`kinds` says which names are a "view" and which a "table". `is_as` compares a stored view with a SELECT."""
    made, current, first = views.made_here(database), views.definitions(database), views.first_definitions(database)
    for name, select in current.items():
        if name not in kinds:
            yield from [Flaw("view", name, MISSING)] if made or (made is False and name in first) else []
        elif kinds[name] != "view":
            yield Flaw("view", name, f"was replaced by a {kinds[name]}", f"DROP {kinds[name]} {name}")
        elif not is_as(name, select) and (made or name not in first or not is_as(name, first[name])):
            yield Flaw("view", name, CHANGED)
    for name, kind in kinds.items():
        if kind != "table" and is_ours(name) and not name.startswith(("ms4_v1_", "account_")):
            cascade = " CASCADE" if database.dialect == "postgres" else ""
            yield Flaw("table", name, f"was replaced by a {kind}", f"DROP {kind} {identifier(name)}{cascade}")


def missing_indexes(database: Database) -> Iterator[Flaw]:
    """Those of the disposable tables. The log's own belong to its table's definition."""
    wanted = dict(map(index_of, Tables(database).positions()))
    if database.has_table("town_days"):
        wanted["town_days_day"] = views.DAYS_INDEX
    return (Flaw("index", name, MISSING, sql) for name, sql in wanted.items() if not database.has_table(name))
