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


def source(pattern: str = "*.sql") -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob(pattern)))


@cache
def _written(pattern: str = "*.sql") -> dict[str, str]:
    """Each view comes after those that it reads."""
    found = dict(re.findall(r"CREATE VIEW (\w+) AS(.*?);", re.sub(r"--.*", "", source(pattern)), re.DOTALL))
    reads = {name: [each for each in re.findall(r"\w+", select) if each in found] for name, select in found.items()}
    return {name: found[name] for name in TopologicalSorter(reads).static_order()}


def _in_dialect(database: Database, pattern: str = "*.sql") -> dict[str, str]:
    return {name: select.format(**_DIALECTS[database.dialect]) for name, select in _written(pattern).items()}


def definitions(database: Database) -> dict[str, str]:
    """Each view's SELECT."""
    selects = _in_dialect(database)
    return {name: typed(name, select) for name, select in selects.items()} if database.dialect == "sqlite" else selects


def first_definitions(database: Database) -> dict[str, str]:
    return _in_dialect(database, "earlier/release1.sql")


def _signature() -> str:
    return sha256(repr(_written()).encode()).hexdigest()


def made_here(database: Database) -> bool | None:
    """Whether this release made the ledger's views. None if none were ever made."""
    if not database.has_table("projection_positions"):
        return None
    made = database.query("SELECT signature FROM projection_positions WHERE name = ?", [_NAME])
    return made == [(_signature(),)] if made else None


def disown(database: Database) -> None:
    """Has `ensure_views` make them again."""
    if made_here(database):
        Tables(database).move(_NAME, "", 0)


def ensure_views(database: Database, *, anew: bool = False) -> None:
    """Makes them if any is missing or was made by another release. It needs the built-in projections' tables."""
    needed = ["town_days", *([TYPES_TABLE] if database.dialect == "sqlite" else []), *_written()]
    if made_here(database) and not anew and all(map(database.has_table, needed)):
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
