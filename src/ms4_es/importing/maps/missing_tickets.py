"""Finds the tickets that an earlier export brought in, and that this one lacks."""

import re
from collections.abc import Iterator

from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.values import read_value
from ms4_es.importing.maps.export import Export
from ms4_es.importing.maps.map_file import COLUMN, Recipe
from ms4_es.importing.maps.stored_facts import split_id
from ms4_es.session import LedgerSession

_REWRITTEN = ("violation", CONFIDENTIAL_FIELD)  # the ledger stores something else in these


def absent_tickets(session: LedgerSession, export: Export) -> Iterator[tuple[str, AnyEntry]]:
    """Each one's key, and the entry that it began with.

    The ledger does not store maps. It knows a map's entries by their ids, by the fixed text in their case's id, and by
    the town and other values that the map fixes.
    """
    recipe = export.map.opening or export.map.recipes[0]
    parts = COLUMN.split(export.map.case or "{key}")
    start, end = (parts[0], parts[-1]) if len(parts) > 1 else (parts[0], "")
    present = {(name, key) for name, own in export.cases.items() for key in (name, *(ticket.key for ticket in own))}
    towns = {case.town for case in export.stored.values()} if recipe.columns("town") else None
    fixed = _fixed(recipe)
    for entry in session.log.of_type(recipe.kind.__name__, session.log.head()):
        case = entry.case or ""
        found = re.fullmatch(rf"(?:/(.+))?/{re.escape(recipe.name)}", split_id(entry.id)[0].removeprefix(case))
        if not (found and entry.id.startswith(case) and entry.channel == "import"):
            continue
        key, said = found[1] or case, {name: getattr(entry.fact, name) for name in fixed} | {"town": entry.town}
        if (
            (case, key) not in present
            and (case.startswith(start) and case.endswith(end) and (export.map.case or key == case))
            and (not towns or entry.town in towns)
            and all(said[name] in (None, value) for name, value in fixed.items())
        ):
            present.add((case, key))
            yield key, entry


def _fixed(recipe: Recipe) -> dict[str, object]:
    specs = fields_of(recipe.kind)
    return {
        name: read_value(specs[name], patterns[0])
        for name, patterns in recipe.fields.items()
        if not recipe.columns(name) and specs[name].kind in ("token", "name", "text") and name not in _REWRITTEN
    }
