"""Gives each column of a view a declared type on SQLite, where a computed column has none.

DuckDB and ODBC drivers go by declared types. A union takes them from its first SELECT, so each view begins with one
that reads an empty table. Newer releases of SQLite also want the others cast alike. A column's type goes by its name.
"""

import re

TYPES_TABLE = "projection_declared_types"
CREATE_TYPES = f"CREATE TABLE {TYPES_TABLE} (a_text TEXT, a_bigint BIGINT, a_real REAL)"
_INTEGER = re.compile(
    r".*_cents|.*_entry|entry|instant|current_to|head|periods|open|continuing|prior_period|reversed|offence"
    r"|authenticated|routine|delay_days"
)
_REAL = ("latitude", "longitude")
_INTEGER_IN = {"ms4_v1_daily_violations": "cited"}
_INDEXED = ("case_id", "as_of", "entry")  # these are stored columns, and a cast would hide their indexes
_COMPUTED_CASE = ("ms4_v1_bookings", "ms4_v1_journal", "ms4_v1_changes", "ms4_v1_time_changes", "ms4_v1_reductions")
_UNCOMPUTED = ("ms4_v1_entries", "ms4_v1_cases")


def _columns(select: str) -> list[str]:
    while (flatter := re.sub(r"\([^()]*\)", "", select)) != select:
        select = flatter
    return [re.findall(r"\w+", column)[-1] for column in re.split(r"\bFROM\b", select)[0].split(",")]


def typed(view: str, select: str) -> str:
    if view in _UNCOMPUTED:
        return select
    declared, cast = [], []
    for name in _columns(select):
        kind = "bigint" if _INTEGER.fullmatch(name) or _INTEGER_IN.get(view) == name else "text"
        kind = "real" if name in _REAL else kind
        stored = name in _INDEXED and not (name == "case_id" and view in _COMPUTED_CASE)
        declared.append(f"a_{kind} AS {name}")
        cast.append(name if stored else f"CAST({name} AS {kind})")
    return f"SELECT {', '.join(declared)} FROM {TYPES_TABLE} WHERE 0 UNION ALL SELECT {', '.join(cast)} FROM ({select})"
