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
from ms4_es.store.tables import Tables, table_name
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
    """Each view's SELECT, the plug-ins' too."""
    selects = {name: select.format(**_DIALECTS[database.dialect]) for name, select in _written().items()}
    if database.dialect == "sqlite":
        selects = {name: typed(name, select) for name, select in selects.items()}
    return selects | _of_plugins(database)


def plugin_view(database: Database, table: str, shape: str) -> tuple[str, str] | None:
    """The name and SELECT of a table's view, if the table is a plug-in's. `shape` lists its columns and their types."""
    if not re.fullmatch(r"own_[a-z0-9_]+ _outdated:int(,[a-z0-9_]+:[a-z]+)*", f"{table} {shape}"):
        return None
    columns = ", ".join(f'"{column.partition(":")[0]}"' for column in shape.split(","))
    now = _DIALECTS[database.dialect]["now"]
    select = f"SELECT case_id, town, {columns} FROM {table_name(table)} WHERE since <= {now} AND until > {now}"
    return f"ms4_v1_{table}", select


def _of_plugins(database: Database) -> dict[str, str]:
    """They follow from the stored tables alone, so they can be checked and restored where no plug-in is installed."""
    sql = "SELECT name, signature FROM projection_positions WHERE SUBSTR(name, 1, 4) = 'own_'"
    stored = database.query(sql) if database.has_table("projection_positions") else []
    shapes = {name: signature.partition(" ")[2] for name, signature in stored if database.has_table(table_name(name))}
    return dict(filter(None, (plugin_view(database, name, shape) for name, shape in shapes.items())))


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
    needed = [
        "town_days",
        *([TYPES_TABLE] if database.dialect == "sqlite" else []),
        *_written(),
        *_of_plugins(database),
    ]
    if are_current(database) and not anew and all(map(database.has_table, needed)):
        return
    days = "town {key} NOT NULL, day {key} NOT NULL, starts {number} NOT NULL, ends {number} NOT NULL"
    columns = f"{days.format(**column_types(database))}, PRIMARY KEY (town, ends)"
    database.query(f"CREATE TABLE IF NOT EXISTS town_days ({columns})")
    database.query(DAYS_INDEX)
    if database.dialect == "sqlite":
        database.query(f"DROP TABLE IF EXISTS {TYPES_TABLE}")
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
