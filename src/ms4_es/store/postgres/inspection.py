"""Finds the flaws of a ledger's schema in PostgreSQL, with no more rights than a writer has."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any, cast

import psycopg

from ms4_es.advisories import advise
from ms4_es.store import flaws, guards
from ms4_es.store.database import Database
from ms4_es.store.flaws import Flaw, identifier
from ms4_es.store.postgres import Postgres
from ms4_es.store.schema import is_older

_HERE = "quote_ident(current_schema())::regnamespace"
_MOST_SPELLINGS = 5
_KINDS = {"r": "table", "v": "view", "m": "materialized view", "f": "foreign table", "p": "table"}
# What hides, adds, diverts or refuses rows without changing any definition: its kind, its query, and how it is undone.
_STRAYS = (
    (
        "rule",
        "SELECT ev_class, rulename FROM pg_rewrite WHERE rulename <> '_RETURN'",
        "DROP RULE {name} ON {table}",
    ),
    (
        "row security of",
        "SELECT oid, relname FROM pg_class WHERE relrowsecurity",
        "ALTER TABLE {table} DISABLE ROW LEVEL SECURITY",
    ),
    (
        "unlogged storage of",
        "SELECT oid, relname FROM pg_class WHERE relpersistence = 'u' AND relkind = 'r'",
        "ALTER TABLE {table} SET LOGGED",
    ),
    (
        "inheriting table",
        "SELECT inhparent, inhrelid::regclass::text FROM pg_inherits",
        "ALTER TABLE {raw} NO INHERIT {table}",
    ),
    (
        "constraint",
        "SELECT conrelid, conname FROM pg_constraint WHERE contype IN ('c', 'f', 'x')",
        "ALTER TABLE {table} DROP CONSTRAINT {name}",
    ),
    (
        "index",
        "SELECT indrelid, indexrelid::regclass::text FROM pg_index WHERE indisunique "
        "AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)",
        "DROP INDEX {raw}",
    ),
)


def structure_flaws(database: Database) -> list[Flaw]:
    """Check the tables' columns and keys, and that each key's index finds every row."""
    with database.reading():
        database.query(
            "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_material = off; "
            "SET LOCAL enable_seqscan = off; SET LOCAL jit = off"
        )
        tables = flaws.tables_to_compare(database)
        found = [flaw for table, sql in tables.items() for flaw in _table(database, table, sql)]
        return found or [flaw for table, sql in tables.items() for flaw in _indexes(database, table, sql)]


def _keys(sql: str) -> list[str]:
    """The keys in a table's definition, as PostgreSQL spells them."""
    on_columns = re.findall(r"(\w+) (?:TEXT|BIGINT|BYTEA)[^,]*?(PRIMARY KEY|UNIQUE)", sql)
    on_table = re.findall(r",\s*((?:PRIMARY KEY|UNIQUE) \([^)]*\))", sql)
    return [*(f"{kind} ({column})" for column, kind in on_columns), *on_table]


def _table(database: Database, table: str, sql: str) -> Iterator[Flaw]:
    columns = database.query(
        "SELECT attname::text, upper(format_type(atttypid, atttypmod)) FROM pg_attribute "
        "WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        [table],
    )
    if columns != re.findall(r"(\w+) (TEXT|BIGINT|BYTEA)", sql):
        yield Flaw("table", table, flaws.CHANGED)
        return
    keys = database.query(
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = to_regclass(?)", [table]
    )
    for key in _keys(sql):
        if (key,) not in keys:
            yield Flaw("table", table, f"lacks its {key}", f"ALTER TABLE {table} ADD {key}")


def _indexes(database: Database, table: str, sql: str) -> Iterator[Flaw]:
    if not database.query("SELECT has_table_privilege(?, 'SELECT')", [table])[0][0]:
        return
    for key in _keys(sql):
        columns = key.partition("(")[2].rstrip(")").split(", ")
        same = " AND ".join(f"b.{column} = a.{column}" for column in columns)
        # Asking for a row's place reads the table itself, and OFFSET keeps the look-up a look-up.
        found = f"SELECT b.ctid FROM {table} b WHERE {same} OFFSET 0"
        if database.query(f"SELECT 1 FROM {table} a WHERE ARRAY({found}) <> ARRAY[a.ctid] LIMIT 1"):
            yield Flaw("index", f"for {key} of {table}", "does not find every row", f"REINDEX TABLE {table}")


def definition_flaws(database: Database) -> list[Flaw]:
    with database.reading(), ExitStack() as stack:
        relations = database.query(
            "SELECT relname::text, relkind::text, CASE WHEN relkind = 'v' AND relname ~ '^ms4_v1_' "
            f"THEN pg_get_viewdef(oid) END FROM pg_class WHERE relnamespace = {_HERE}"
        )
        kinds = {name: _KINDS[kind] for name, kind, _ in relations if kind in _KINDS}
        speller = _Speller(cast(Postgres, database), {name: sql for name, _, sql in relations}, stack)
        return [
            *_functions(database),
            *flaws.trigger_flaws(database, _triggers(database)),
            *flaws.view_flaws(database, kinds, speller.matches),
            *flaws.missing_tables_and_indexes(database),
            *_strays(database),
        ]


def _functions(database: Database) -> Iterator[Flaw]:
    sql = f"SELECT proname::text, prosrc, prosecdef FROM pg_proc WHERE pronamespace = {_HERE} AND proname IN"
    found = database.query_in(sql, guards.FUNCTIONS)
    for name, function in guards.FUNCTIONS.items():
        if (name, function.body, function.as_owner) in found:
            continue
        if any(row[0] == name for row in found):
            yield Flaw("function", name, flaws.CHANGED)
        elif not is_older(database):
            yield Flaw("function", name, flaws.MISSING)


def _triggers(database: Database) -> dict[tuple[str, str], str]:
    rows = database.query(
        "SELECT relname::text, tgname::text, tgenabled IN ('O', 'A'), "
        f"replace(pg_get_triggerdef(t.oid), ' ON ' || {_HERE} || '.', ' ON ') "
        f"FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid WHERE relnamespace = {_HERE} AND NOT tgisinternal"
    )
    return {(table, name): sql if enabled else "" for table, name, enabled, sql in rows}


def _strays(database: Database) -> Iterator[Flaw]:
    for kind, sql, fix in _STRAYS:
        joined = f"SELECT relname::text, name::text FROM ({sql}) s (owner, name) JOIN pg_class c ON c.oid = owner"
        for table, name in database.query(f"{joined} WHERE relnamespace = {_HERE}"):
            if flaws.is_ours(table):
                yield Flaw(
                    kind, name, flaws.STRAY, fix.format(table=identifier(table), name=identifier(name), raw=name)
                )


class _Speller:
    """Compares views. PostgreSQL rewrites a view's SQL, so ours goes through a temporary view that is rolled back."""

    def __init__(self, database: Postgres, stored: Mapping[str, str], stack: ExitStack) -> None:
        self.database, self.stored, self.stack = database, stored, stack
        self.connection: psycopg.Connection[Any] | None = None
        self.forbidden = False

    def matches(self, name: str, select: str) -> bool:
        """Each dump and reload rewrites the SQL once more, until it stops changing. Any of those spellings matches."""
        known = self.database.spellings.setdefault(select, set())
        try:
            for _ in range(_MOST_SPELLINGS):
                if self.forbidden or self.stored[name] in known:
                    return True
                known.add(select := self._spell(select))
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported):  # the second, on a standby
            self.forbidden = True
            advise("storage", "The views' definitions were not checked: that needs the right to make temporary views.")
            return True
        except psycopg.ProgrammingError:  # a table that it reads is gone, or has other columns
            return False
        return self.stored[name] in known

    def _spell(self, select: str) -> str:
        self.connection = self.connection or self.stack.enter_context(self.database.connect())
        try:
            self.connection.execute(
                f"BEGIN READ WRITE; {self.database.set_search_path}; CREATE TEMPORARY VIEW ms4_expected AS {select}"
            )
            return str(self.connection.execute("SELECT pg_get_viewdef('ms4_expected') AS sql").fetchall()[0]["sql"])
        finally:
            self.connection.execute("ROLLBACK")
