"""Says what is wrong with one key of a pack, and how to fix it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.law.ordinance.pack import Pack

_FIXES = {
    "missing": "this key is required; add it",
    "date_type": "write a date without quotes, such as 2026-07-01",
    "int_type": "write a whole number without quotes",
    "string_type": "write it in quotes",
    "string_too_short": "it is empty; fill it in",
    "string_pattern_mismatch": "use lower-case letters, digits and single underscores",
    "tuple_type": "write a list in square brackets, even of one; a list of tables is headed [[like.this]]",
    **dict.fromkeys(("bool_type", "bool_parsing"), "write true or false, without quotes"),
    **dict.fromkeys(("model_type", "dict_type"), "write a table: keys in { }, or under a [heading] of their own"),
}
_WHAT_IS_REQUIRED = {
    "law": 'add the section that it comes from, such as law = "Code § 12-3"',
    "basis": 'add basis = "text", "reading" or "assumed"',
    "unit": 'add unit = "hours", "days", "business_days" or "months"',
    "owed_by": 'add owed_by = "town" or "respondent"',
}
_MONEY = {"amount", "amounts", "minimums", "maximums", "money"}


def problem_of(error: ErrorDetails) -> Problem:
    path, kind, given = [part for part in error["loc"] if part != "[key]"], error["type"], error["input"]
    name = next((part for part in reversed(path) if isinstance(part, str)), "")
    message = _FIXES.get(kind) or error["msg"].replace("Input should", "it should")
    if kind == "extra_forbidden":
        message = f"no such key; {_where_it_belongs(name, _keys_beside(path))}"
    elif kind == "literal_error":
        choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        fix = suggestion(str(given), choices, most=40)
        own = ", or declare a step of your own under [steps]" if path[:1] == ["periods"] and len(path) == 2 else ""
        message = f"{quoted(given)} is not known here; {fix}{'' if fix.endswith('?') else own}"
    elif kind == "missing" and name in _WHAT_IS_REQUIRED:
        message = f"this key is required; {_WHAT_IS_REQUIRED[name]}"
    elif kind.startswith("string") and name == "percent":
        message = 'write a number in quotes, with no sign and at most three decimals, such as "8" or "7.25"'
    elif kind.startswith("string") and not _MONEY.isdisjoint(path):
        message = 'write dollars and cents in quotes, such as "250.00"'
    return Problem("", ".".join(map(str, path)), message)


def fix_for_line(text: str, error: ValueError) -> str:
    """The line that the parser stopped at, and what most often goes wrong there."""
    lines, at = text.split("\n"), re.search(r"at line (\d+)", str(error))
    if not (at and int(at[1]) <= len(lines)):
        return ""
    line = lines[int(at[1]) - 1]
    fixes = {
        r"^\s*```": "remove this line, which is no part of the pack",
        "[\u00a0\u202f\u200b]": "it has a space that is not a plain one; type it again",
        "[\u201c\u201d\u2018\u2019]": 'use straight quotes (") around a value',
        r"\{[^}]*$": "keys in { } must all be on one line; or put them under a [heading] of their own",
        r"=\s*[$A-Za-z§](?!rue|alse)": "put text and amounts in quotes",
    }
    fix = next((fix for pattern, fix in fixes.items() if re.search(pattern, line[:500])), "")
    if "overwrite" in str(error) or "twice" in str(error):
        fix = "this key or heading was given before; join the two"
    return f": {quoted(line.strip())}{'; ' if fix else ''}{fix}"


def _where_it_belongs(name: str, beside: Sequence[str]) -> str:
    homes = [f"[{table}]" if table else "the top, above every [heading]" for table, keys in _tables() if name in keys]
    if 0 < len(homes) <= 2:
        return f"it belongs in {listed(homes, 'or')}"
    return suggestion(name, beside, most=20)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    elif get_origin(annotation) is not Literal:
        for arg in get_args(annotation):
            yield from _models_in(arg)


def _tables() -> Iterator[tuple[str, Sequence[str]]]:
    yield "", [*Pack.model_fields]
    for name, field in Pack.model_fields.items():
        for model in _models_in(field.annotation) if get_origin(field.annotation) not in (dict, tuple) else ():
            yield name, [*model.model_fields]


def _keys_beside(path: Sequence[str | int]) -> list[str]:
    """The keys that its table takes."""
    model: type[BaseModel] = Pack
    parts = iter(path[:-1])
    for part in parts:
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
            if get_origin(field.annotation) is dict:
                next(parts, None)
    return [*model.model_fields]
