"""A blank workbook for facts, with drop-down lists and a help sheet."""

import io
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import xlsxwriter

from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, FieldSpec, fields_of
from ms4_es.importing.files.source import HELP_SHEET, letters_of

_FIRST = ("type", "case", "at", "town", "premises", "respondent", "respondent_kind", "description", "method", "number")
_NEXT = ("amount", "until", "violations", "receipt", "reason", "by", "note", "id")
_COMMON = {
    "type": FieldSpec("type", "choice", True, "What happened", tuple(FACT_TYPES)),
    "case": FieldSpec("case", "name", True, "The case's id, such as W-2026-001"),
    "id": FieldSpec("id", "name", False, "Your own id for the fact; without one, it is made from the row"),
}
_LAST_ROW = 1_048_575
_ADVICE = (
    "Enter one fact a row on the Facts sheet, in any order. Each needs a type, a case and a time (at).",
    "A case starts with a complaint, a discharge, a violation or a spill, which also needs the town and the premises.",
    "Type a time as 3/6/2026 10:00 AM, or just the date if the time is not known. Separate a list's items with commas.",
    "Leave empty the cells that don't apply. You may delete or reorder columns.",
    "Preview the import first, to check the file. Importing it again later adds only the new rows.",
)


def template(towns: Iterable[str]) -> bytes:
    """`towns` are the ids that the town column offers."""
    out = io.BytesIO()
    book = xlsxwriter.Workbook(out, {"in_memory": True, "strings_to_formulas": False})
    book.set_properties({"title": "Facts for ms4-es", "created": datetime(2026, 1, 1)})  # the same bytes each time
    facts, help_sheet, lists = map(book.add_worksheet, ("Facts", HELP_SHEET, "Lists"))
    bold, columns = book.add_format({"bold": True, "bottom": 1}), _columns()
    text, money = (book.add_format({"num_format": code}) for code in ("@", "#,##0.00"))
    # Dates keep no format, so that Excel shows a time only where one was typed.
    formats = {"when": None, "date": None, "money": money}
    for index, (name, specs) in enumerate(columns.items()):
        facts.write_string(0, index, name, bold)
        width = 28 if name in ("type", "premises", "respondent", "description", "method", "note") else 19
        facts.set_column(index, index, width, formats.get(specs[0].kind, text))
        if choices := [*towns] if name == "town" else _choices(specs):
            lists.write_column(0, index, choices)
            letters = letters_of(index)
            rule = {
                "validate": "list",
                "source": f"=Lists!${letters}$1:${letters}${len(choices)}",
                "show_error": all(spec.kind in ("choice", "flag") for spec in specs),
            }
            facts.data_validation(1, index, _LAST_ROW, index, rule)
    facts.freeze_panes(1, 3)
    lists.hide()
    _write_help(help_sheet, columns, bold, book.add_format({"text_wrap": True, "valign": "top"}))
    book.close()
    return out.getvalue()


def _columns() -> dict[str, list[FieldSpec]]:
    """Each column, with every meaning that the types give it."""
    columns: dict[str, list[FieldSpec]] = {name: [_COMMON[name]] if name in _COMMON else [] for name in _FIRST + _NEXT}
    for kind in sorted(FACT_TYPES.values(), key=lambda kind: kind.stage):
        for name, spec in fields_of(kind).items():
            columns.setdefault(name, []).append(spec)
    return columns


def _choices(specs: list[FieldSpec]) -> list[str]:
    return ["yes", "no"] if specs[0].kind == "flag" else [*dict.fromkeys(c for spec in specs for c in spec.choices)]


def _write_help(sheet: Any, columns: dict[str, list[FieldSpec]], bold: Any, wrapped: Any) -> None:
    types = [["Type of fact", "What it records", "It needs", "It may have"]]
    for kind in sorted(FACT_TYPES.values(), key=lambda kind: kind.stage):
        specs = [spec for spec in fields_of(kind).values() if spec.name not in ("at", "by", "note") or spec.required]
        needs = [spec.name for spec in specs if spec.required and spec.name != "at"]
        may = [spec.name for spec in specs if not spec.required and spec.name not in CASE_FIELDS]
        types.append([kind.__name__, kind.__doc__ or "", ", ".join(needs), ", ".join(may)])
    meanings = [["Column", "What it holds", "Choices", ""]]
    for name, specs in columns.items():
        choices = "" if name == "type" else ", ".join(_choices(specs))
        meanings.append([name, ". Or: ".join(dict.fromkeys(spec.help for spec in specs)), choices])
    sheet.write_column(0, 0, _ADVICE)
    row = len(_ADVICE) + 1
    for table in (types, meanings):
        for position, cells in enumerate(table):
            sheet.write_row(row + position, 0, cells, wrapped if position else bold)
        row += len(table) + 1
    for index, width in enumerate((30, 70, 36, 44)):
        sheet.set_column(index, index, width)
