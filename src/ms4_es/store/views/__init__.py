"""The SQL views: the promised interface to the projections. Each `.sql` file here defines some, for both databases."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from graphlib import TopologicalSorter
from hashlib import sha256
from pathlib import Path
from typing import Any

from ms4_es.store.database import Database, Rows
from ms4_es.store.schema import column_types
from ms4_es.store.tables import Tables
from ms4_es.store.views.declared_types import CREATE_TYPES, TYPES_TABLE, typed

DAYS_INDEX = "CREATE INDEX IF NOT EXISTS town_days_day ON town_days (town, day)"
_NAME = "(views)"  # their row among the projections' positions
_DIALECTS = {
    "sqlite": {
        "now": "CAST(strftime('%s', 'now') AS INTEGER) * 1000",
        "least": "MIN",
        "date": "TEXT",
        "utc": "datetime(due_at / 1000, 'unixepoch')",
    },
    "postgres": {
        "now": "CAST(FLOOR(EXTRACT(EPOCH FROM now())) AS BIGINT) * 1000",
        "least": "LEAST",
        "date": "DATE",
        "utc": "to_timestamp(due_at / 1000) AT TIME ZONE 'UTC'",
    },
}


def source() -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.sql")))


@cache
def _written() -> dict[str, str]:
    """Each view comes after those that it reads."""
    found = dict(re.findall(r"CREATE VIEW (\w+) AS(.*?);", re.sub(r"--.*", "", source()), re.DOTALL))
    reads = {name: [word for word in re.findall(r"\w+", select) if word in found] for name, select in found.items()}
    return {name: found[name] for name in TopologicalSorter(reads).static_order()}


def definitions(database: Database) -> dict[str, str]:
    """Each view's SELECT."""
    selects = {name: select.format(**_DIALECTS[database.dialect]) for name, select in _written().items()}
    return {name: typed(name, select) for name, select in selects.items()} if database.dialect == "sqlite" else selects


def _signature() -> str:
    return sha256(repr(_written()).encode()).hexdigest()


def are_current(database: Database) -> bool:
    """Whether the ledger's views were created from this release's definitions."""
    sql = "SELECT signature FROM projection_positions WHERE name = ?"
    return database.has_table("projection_positions") and database.query(sql, [_NAME]) == [(_signature(),)]


def mark_outdated(database: Database) -> None:
    """Make `ensure_views` create them again."""
    if are_current(database):
        Tables(database).move(_NAME, "", 0)


def ensure_views(database: Database, *, anew: bool = False) -> None:
    """Makes them if any is missing or was made by another release. It needs the built-in projections' tables."""
    needed = ["town_days", *([TYPES_TABLE] if database.dialect == "sqlite" else []), *_written()]
    if are_current(database) and not anew and all(map(database.has_table, needed)):
        return
    days = "town {key} NOT NULL, day {key} NOT NULL, starts {number} NOT NULL, ends {number} NOT NULL"
    columns = f"{days.format(**column_types(database))}, PRIMARY KEY (town, ends)"
    database.query(f"CREATE TABLE IF NOT EXISTS town_days ({columns})")
    database.query(DAYS_INDEX)
    if database.dialect == "sqlite":
        database.query(CREATE_TYPES)
    for name, select in definitions(database).items():
        database.define_view(name, select)
    Tables(database).move(_NAME, _signature(), 0)


def days_held(database: Database, town: str) -> int:
    count: int = database.query("SELECT COUNT(*) FROM town_days WHERE town = ?", [town])[0][0]
    return count


def stored_days(database: Database, town: str) -> Rows:
    sql = "SELECT * FROM town_days WHERE town = ? ORDER BY day"
    return database.query(sql, [town]) if database.has_table("town_days") else []


def replace_days(database: Database, town: str, days: Iterable[Sequence[Any]]) -> None:
    """A town's days with their first and last instants, so that SQL needs no time zones."""
    database.query("DELETE FROM town_days WHERE town = ?", [town])
    database.execute_many("INSERT INTO town_days VALUES (?, ?, ?, ?)", days)
