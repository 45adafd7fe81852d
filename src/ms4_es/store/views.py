"""The SQL views: the promised interface to the projections. `views.sql` defines them for both databases."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ms4_es.store.database import Database
from ms4_es.store.schema import column_types

_DIALECTS = {
    "sqlite": {"now": "CAST(strftime('%s', 'now') AS INTEGER) * 1000", "least": "MIN", "replace": ""},
    "postgres": {
        "now": "CAST(FLOOR(EXTRACT(EPOCH FROM now())) AS BIGINT) * 1000",
        "least": "LEAST",
        "replace": "OR REPLACE",
    },
}


def create_views(database: Database) -> None:
    """Needs the built-in projections' tables."""
    days = "town {key} NOT NULL, day {key} NOT NULL, starts {number} NOT NULL, ends {number} NOT NULL"
    database.query(
        f"CREATE TABLE IF NOT EXISTS town_days ({days.format(**column_types(database))}, PRIMARY KEY (town, ends))"
    )
    database.query("CREATE INDEX IF NOT EXISTS town_days_day ON town_days (town, day)")
    text = re.sub(r"--.*", "", Path(__file__).with_name("views.sql").read_text(encoding="utf-8"))
    for name, select in re.findall(r"CREATE VIEW (\w+) AS(.*?);", text, re.DOTALL):
        if database.dialect == "sqlite":
            database.query(f"DROP VIEW IF EXISTS {name}")
        words = _DIALECTS[database.dialect]
        database.query(f"CREATE {words['replace']} VIEW {name} AS {select.format(**words)}")


def days_held(database: Database, town: str) -> int:
    count: int = database.query("SELECT COUNT(*) FROM town_days WHERE town = ?", [town])[0][0]
    return count


def replace_days(database: Database, town: str, days: Iterable[Sequence[Any]]) -> None:
    """A town's days with their first and last instants, so that SQL needs no time zones."""
    database.query("DELETE FROM town_days WHERE town = ?", [town])
    database.execute_many("INSERT INTO town_days VALUES (?, ?, ?, ?)", days)
