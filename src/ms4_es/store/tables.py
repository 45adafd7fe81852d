"""The disposable tables in which projections are stored.

Each row belongs to a case, and holds while `since <= as_of < until`. A table's position in the log changes in the
same transaction as its rows.
"""

from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import OperationalError
from typing import Any

from msgspec.json import encode

from ms4_es.store.database import Database, Rows
from ms4_es.store.schema import column_types

Columns = Mapping[str, type]
Cases = str | tuple[str | None, str | None]  # one case's id, or the ids from one up to another
ALL_CASES = (None, None)


def table_name(name: str) -> str:
    return f"projection_{name}"


def index_of(name: str) -> tuple[str, str]:
    """The name of a table's index, and the SQL that makes it."""
    table = table_name(name)
    return f"{table}_case", f"CREATE INDEX {table}_case ON {table} (case_id, until)"


class Tables:
    def __init__(self, database: Database) -> None:
        self.database = database

    def positions(self) -> dict[str, tuple[str, int]]:
        """Each table's signature, and the entry that it is current to."""
        if not self.database.has_table("projection_positions"):
            return {}
        rows = self.database.query("SELECT name, signature, entry FROM projection_positions")
        sound = [row for row in rows if type(row[2]) is int and self.database.has_table(table_name(row[0]))]
        return {name: (signature, entry) for name, signature, entry in sound}

    def claim(self) -> None:
        """Create the table of positions if needed. This fails at once for a role that may not write projections."""
        if not self.database.has_table("projection_positions"):
            columns = "name {key} PRIMARY KEY, signature TEXT NOT NULL, entry {number} NOT NULL"
            self.database.query(f"CREATE TABLE projection_positions ({columns.format(**column_types(self.database))})")
        self.database.query("UPDATE projection_positions SET entry = entry WHERE 0 = 1")

    def move(self, name: str, signature: str, entry: int) -> None:
        self.database.query(
            "INSERT INTO projection_positions VALUES (?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET signature = excluded.signature, entry = excluded.entry",
            [name, signature, entry],
        )

    def reset(self, name: str, columns: Columns, *, kept: int) -> None:
        """Empties a table. One that already has the first `kept` columns stays, with the grants on it and its views."""
        table, types = table_name(name), column_types(self.database)
        names: dict[type, str] = {int: types["number"], float: "DOUBLE PRECISION", str: "TEXT"}
        declared = [f'"{column}" {names[kind]}' for column, kind in columns.items()]
        if kept:
            self.database.query(f"DELETE FROM {table}")
            for column in declared[kept:]:
                self.database.query(f"ALTER TABLE {table} ADD COLUMN {column}")
            return
        self.database.query(f"DROP TABLE IF EXISTS {table}{' CASCADE' if self.database.dialect == 'postgres' else ''}")
        extra = ", ".join(declared)
        common = "case_id {key} NOT NULL, town TEXT NOT NULL, since {number} NOT NULL, until {number} NOT NULL"
        self.database.query(f"CREATE TABLE {table} ({common.format(**types)}, {extra})")
        self.database.query(index_of(name)[1])

    def replace(self, name: str, case_ids: Iterable[str], rows: Sequence[Sequence[Any]]) -> None:
        self.database.query_in(f"DELETE FROM {table_name(name)} WHERE case_id IN", case_ids)
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self.database.execute_many(f"INSERT INTO {table_name(name)} VALUES ({marks})", rows)

    def holding(self, name: str, columns: Columns, nows: Mapping[str, int], cases: Cases = ALL_CASES) -> Rows:
        """The case, town and own columns of the rows that hold at each town's instant."""
        names, (among, bounds) = ", ".join(f'"{column}"' for column in columns), _among(cases)
        rows: Rows = []
        for now in set(nows.values()):
            towns = [town for town, at in nows.items() if at == now]
            rows += self.database.query(
                f"SELECT case_id, town, {names} FROM {table_name(name)} "
                f"WHERE {among} AND until > ? AND since <= ? AND town IN ({', '.join('?' * len(towns))})",
                [*bounds, now, now, *towns],
            )
        return rows

    def history(self, name: str, cases: Cases) -> Rows:
        among, bounds = _among(cases)
        return self.database.query(f"SELECT * FROM {table_name(name)} WHERE {among}", bounds)

    def of_cases(self, name: str, case_ids: Iterable[str]) -> Rows:
        return self.database.query_in(f"SELECT * FROM {table_name(name)} WHERE case_id IN", case_ids)

    def holds_exactly(self, name: str, columns: Columns, cases: Cases, rows: Rows) -> bool:
        """Compare quickly, as JSON that SQLite writes. False proves nothing, so then compare their `history`."""
        if self.database.dialect != "sqlite":
            return False
        names, (among, bounds) = ", ".join(f'"{column}"' for column in columns), _among(cases)
        listed = f"CAST(json_group_array(json_array(case_id, town, since, until, {names})) AS BLOB)"
        try:
            return self.database.query(f"SELECT {listed} FROM {table_name(name)} WHERE {among}", bounds) == [
                (encode(rows),)
            ]
        except (OperationalError, UnicodeError):  # a value that JSON can't hold, or an SQLite without it
            return False


def _among(cases: Cases) -> tuple[str, list[str]]:
    if isinstance(cases, str):
        return "case_id = ?", [cases]
    limits = {test: bound for test, bound in zip(("case_id >= ?", "case_id < ?"), cases, strict=True) if bound}
    return " AND ".join(limits) or "1 = 1", [*limits.values()]
