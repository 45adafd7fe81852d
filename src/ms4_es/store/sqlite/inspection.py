"""Finds the flaws of an SQLite file."""

import re
import sqlite3

from ms4_es.store import flaws
from ms4_es.store.database import Database
from ms4_es.store.flaws import Flaw


def structure_flaws(database: Database) -> list[Flaw]:
    """Check every page, index and table. These flaws are fixed only by rebuilding the file."""
    with database.reading():
        try:
            database.query("PRAGMA cache_size = -16384")  # it looks each row up in each index
            found = [text for (text,) in database.query("PRAGMA integrity_check(5)") if text != "ok"]
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            return [Flaw("file", "", f"fails SQLite's integrity check ({error})")]
        stored: dict[str, str] = dict(database.query("SELECT name, sql FROM sqlite_master WHERE type = 'table'"))
        wanted = flaws.tables_to_compare(database)
    lines = [line for text in found for line in text.splitlines() if not line.startswith("***")]
    return [
        *([Flaw("file", "", f"fails SQLite's integrity check ({'; '.join(lines[:2])})")] if found else []),
        *(Flaw("table", name, flaws.CHANGED) for name, sql in wanted.items() if not _same(stored.get(name, ""), sql)),
    ]


def definition_flaws(database: Database) -> list[Flaw]:
    with database.reading():
        objects = database.query("SELECT type, lower(name), lower(tbl_name), sql FROM sqlite_master WHERE sql NOT NULL")
        kinds = {name: kind for kind, name, _, _ in objects if kind in ("table", "view")}
        views = {name: sql for kind, name, _, sql in objects if kind == "view"}
        triggers = {(table, name): sql for kind, name, table, sql in objects if kind == "trigger"}
        # An index that is unique could refuse a row, or have REPLACE delete one. Any other changes no answer.
        strays = [
            Flaw("index", name, flaws.STRAY, f"DROP INDEX {flaws.identifier(name)}")
            for kind, name, table, sql in objects
            if kind == "index" and flaws.is_ours(table) and not re.match(r"CREATE INDEX\b", sql)
        ]
        return [
            *flaws.trigger_flaws(database, triggers),
            *flaws.view_flaws(database, kinds, lambda name, sql: _same(views[name], f"CREATE VIEW {name} AS {sql}")),
            *flaws.missing_tables_and_indexes(database),
            *strays,
        ]


def _same(stored: str, wanted: str) -> bool:
    """Compare SQL, ignoring spacing outside quotes."""
    words = re.compile(r"'[^']*'|[^\s']+")
    return words.findall(stored) == words.findall(wanted)
