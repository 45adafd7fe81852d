"""Reads an export's cells, and fills a map's patterns from them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

from ms4_es.domain.dates import read_when
from ms4_es.domain.values import Unreadable, read_money
from ms4_es.importing.maps.map_file import COLUMN, DAY_AND_TIME, TicketMap, code_of

_NOTHING = re.compile(r"\$? *-")  # zero, in Excel's accounting format
_MILITARY = re.compile(r"([0-9]{1,2})([0-5][0-9])")
_PART_OF_A_DAY = re.compile(r"0?\.[0-9]{1,20}")


def plain(ticket_map: TicketMap, column: str, value: Any) -> Any:
    """One spelling for each value, so that a repeated row is known whatever its form."""
    if column in ticket_map.values:
        value = ticket_map.values[column].get(code_of(value), value)
    kind = ticket_map.columns.kinds.get(column)
    with suppress(ValueError):  # the fact that uses it reports the fault
        if kind == "money":
            return "0.00" if _NOTHING.fullmatch(str(value)) else read_money(value, may_be_zero=True)
        if kind == "when":
            return read_when(value)
    if kind == "time":
        return _time_of_day(value)
    return value.strip() if isinstance(value, str) else value


def filled(pattern: str, cells: dict[str, Any], *, is_date: bool = False) -> object:
    """None if a column that the pattern names is empty."""
    values = {name: cells.get(name) for name in COLUMN.findall(pattern)}
    for value in values.values():
        if value is None or type(value) is Unreadable:
            return value
    if whole := COLUMN.fullmatch(pattern):
        return values[whole[1]] if is_date or not isinstance(values[whole[1]], date) else str(values[whole[1]])
    if is_date and (parts := DAY_AND_TIME.fullmatch(pattern)) and isinstance(day := values[parts[1]], datetime):
        values[parts[1]] = day.date()
    return COLUMN.sub(lambda found: str(values[found[1]]), pattern)


def _time_of_day(value: object) -> object:
    if isinstance(value, datetime):
        return value.time()
    if _PART_OF_A_DAY.fullmatch(text := str(value).strip()):
        return (datetime.combine(date.min, time()) + timedelta(seconds=round(float(text) * 86_400))).time()
    found = _MILITARY.fullmatch(text)
    return f"{found[1]}:{found[2]}" if found else value
