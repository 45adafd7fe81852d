"""The SQL views: the promised interface to the projections. `views.sql` defines them for both databases."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from ms4_es.store.database import Database, Rows
from ms4_es.store.schema import column_types
from ms4_es.store.tables import Tables

_NAME = "(views)"  # their row among the projections' positions
_DIALECTS = {
    "sqlite": {"now": "CAST(strftime('%s', 'now') AS INTEGER) * 1000", "least": "MIN", "replace": ""},
    "postgres": {
        "now": "CAST(FLOOR(EXTRACT(EPOCH FROM now())) AS BIGINT) * 1000",
        "least": "LEAST",
        "replace": "OR REPLACE",
    },
}


def _definitions() -> dict[str, str]:
    text = re.sub(r"--.*", "", Path(__file__).with_name("views.sql").read_text(encoding="utf-8"))
    return dict(re.findall(r"CREATE VIEW (\w+) AS(.*?);", text, re.DOTALL))


def ensure_views(database: Database, *, anew: bool = False) -> None:
    """Makes them if any is missing or was made by another release. It needs the built-in projections' tables."""
    definitions, words = _definitions(), _DIALECTS[database.dialect]
    signature = sha256(repr(definitions).encode()).hexdigest()
    made = database.query("SELECT signature FROM projection_positions WHERE name = ?", [_NAME])
    if made == [(signature,)] and not anew and all(map(database.has_table, ["town_days", *definitions])):
        return
    days = "town {key} NOT NULL, day {key} NOT NULL, starts {number} NOT NULL, ends {number} NOT NULL"
    columns = f"{days.format(**column_types(database))}, PRIMARY KEY (town, ends)"
    database.query(f"CREATE TABLE IF NOT EXISTS town_days ({columns})")
    database.query("CREATE INDEX IF NOT EXISTS town_days_day ON town_days (town, day)")
    for name, select in definitions.items():
        if database.dialect == "sqlite":
            database.query(f"DROP VIEW IF EXISTS {name}")
        database.query(f"CREATE {words['replace']} VIEW {name} AS {select.format(**words)}")
    Tables(database).move(_NAME, signature, 0)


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
