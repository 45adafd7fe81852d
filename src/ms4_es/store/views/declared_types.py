"""Gives each column of a view a declared type on SQLite, where a computed column has none.

DuckDB and ODBC drivers go by declared types. A union takes them from its first SELECT, so each view begins with one
that reads an empty table. A column's type follows from its name.
"""

import re

TYPES_TABLE = "projection_types"
CREATE_TYPES = f"CREATE TABLE IF NOT EXISTS {TYPES_TABLE} (words TEXT, whole BIGINT, day DATE, moment TIMESTAMP)"
_TYPED = {
    "whole": r".*_cents|entry|instant|current_to|head|periods|open|continuing|prior_period|reversed|offence",
    "day": r".+_date",
    "moment": r".+_utc",
}
_WHOLE_IN = {"ms4_v1_daily_violations": "cited"}
_UNCOMPUTED = ("ms4_v1_entries",)


def _columns(select: str) -> list[str]:
    while (flatter := re.sub(r"\([^()]*\)", "", select)) != select:
        select = flatter
    return [re.findall(r"\w+", each)[-1] for each in re.split(r"\bFROM\b", select)[0].split(",")]


def typed(view: str, select: str) -> str:
    def donor(column: str) -> str:
        kind = next((kind for kind, names in _TYPED.items() if re.fullmatch(names, column)), "words")
        return f"{'whole' if _WHOLE_IN.get(view) == column else kind} AS {column}"

    if view in _UNCOMPUTED:
        return select
    return f"SELECT {', '.join(map(donor, _columns(select)))} FROM {TYPES_TABLE} WHERE 0 UNION ALL {select}"
