"""Reads JSON and JSON Lines. Numbers never pass through floats."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from ms4_es.domain.values import Unreadable, is_blank
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.importing import limits
from ms4_es.importing.files.source import Columns, Row, Rows, Source
from ms4_es.importing.files.text import lines_of

HEADING_COMMENTS = re.compile(r"(\s*+(//|#)[^\n]*+)*+")
_STARTS = re.compile(r'\s*+(\{\s*+["\'}]|\[\s*+[\[\]{])')
_WHOLE_LINE = re.compile(r"\s*+\{[^\n]*\},?[ \t]*+\n\s*+\S")  # an object on the first line, with more below
_SECOND_LINE = re.compile(r"\s*+[^\n]++\n\s*+\S")
_OPEN_LINE = re.compile(r"\s*+(\[\s*+[{\]]|[^\n]*[\[{][ \t]*+\n)")
_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}"]|\Z)', re.DOTALL)
_SPACE = re.compile(r"[\s,]*+")
_PLAIN_NUMBER = re.compile(r"[-0-9.]{1,40}([eE][-+]?[0-9]{1,2})?")
_ENVELOPE = frozenset({"format", "entry", "previous", "fact"})
_NOT_FLAT = "a fact is one flat object, with a type, a case and a time"


def looks_like_json(text: str) -> bool:
    return bool(_STARTS.match(_uncommented(text)))


def _uncommented(text: str) -> str:
    """With the comments that head it made into empty lines."""
    end = found.end() if (found := HEADING_COMMENTS.match(text)) else 0
    return "\n" * text.count("\n", 0, end) + text[end:] if end else text


def read_json(text: str, name: str, columns: Columns, source: Source) -> Rows:
    text = _uncommented(text)
    named_lines = name.lower().endswith((".jsonl", ".ndjson")) and not _OPEN_LINE.match(text)
    if _SECOND_LINE.match(text) and (named_lines or _WHOLE_LINE.match(text)):
        limits.check_rows(text.count("\n"), "the file")
        return lambda: _rows(_lines(text, source), name, columns, source)
    items = [*_document(text, columns, source)]
    source.length = len(items)
    return lambda: _rows(items, name, columns, source)


def _rows(found: Iterable[tuple[str, Any]], name: str, columns: Columns, source: Source) -> Iterator[Row]:
    known, names, reported = columns.kinds.keys(), dict[str, str](), set[str]()
    for where, item in found:
        if type(item) is not dict:
            source.problems.append(Problem(where, "", _NOT_FLAT))
        elif item.keys() <= known:
            yield Row(where, item)
        elif item.keys() >= _ENVELOPE:
            fix = "restore it as a new ledger instead"
            raise limits.refusal(name, f"it is an export of a ledger, and not a file of facts; {fix}")
        elif len(item) > limits.COLUMNS:
            raise limits.refusal(where, f"it has over {limits.COLUMNS} keys, the limit; {_NOT_FLAT}")
        else:
            names |= {key: columns.name_of(key) or key for key in item if key not in names}
            fields = _object([(names[key], value) for key, value in item.items()])
            for key in sorted(fields.keys() - known - reported) if columns.closed else ():
                if is_blank(fields[key]):  # one with a value is reported with its fact
                    reported.add(key)
                    source.problems.append(
                        Problem(where, key[:60], f"no fact has this field; {suggestion(key, known)}")
                    )
            yield Row(where, fields)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if is_blank(fields[key]):
                fields[key] = value
            elif not is_blank(value) and fields[key] != value and type(fields[key]) is not Unreadable:
                cause = f"it is given twice, as {quoted(value)} and {quoted(fields[key])}; keep one"
                fields[key] = Unreadable(f"{value}, {fields[key]}", cause)
    return fields


def _number(text: str) -> int | Decimal | Unreadable:
    if not _PLAIN_NUMBER.fullmatch(text):
        return Unreadable(text, f"{quoted(text)} is no usable number; give the value, or null")
    number = Decimal(text)
    return int(number) if number == int(number) else number


def _not_json(error: ValueError, first_line: int) -> Problem:
    if not isinstance(error, json.JSONDecodeError):
        return Problem(f"line {first_line}", "", "a number has thousands of digits; check it")
    cause = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    fix = "JSON has double quotes, no comments, and no comma before a closing bracket"
    return Problem(f"line {first_line + error.lineno - 1}", "", f"it is not JSON ({cause}); {fix}")


def _lines(text: str, source: Source) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number, parse_constant=_number, strict=False)
    for number, line in enumerate(lines_of(text), 1):
        if (line := line.rstrip().removesuffix(",")) and not line.startswith(("//", "#")):
            limits.check_line(line, number)
            if line.count("[") + line.count("{") > limits.NESTING:
                _object_lines(line, number)
            try:
                yield f"line {number}", decoder.decode(line)
            except ValueError as error:
                source.problems.append(_not_json(error, number))


def _object_lines(text: str, line: int = 1) -> list[int]:
    """The line on which each object starts, in the order in which they end. Checks the nesting and their count."""
    lines: list[int] = []
    opened: list[int] = []
    for count, found in enumerate(_BRACKET.finditer(text)):
        line += text.count("\n", *found.span())
        if found[1] in ("{", "["):
            opened.append(line)
            if len(opened) > limits.NESTING:
                raise limits.refusal(f"line {line}", f"it is nested over {limits.NESTING} deep, the limit; {_NOT_FLAT}")
        elif found[1] in ("}", "]") and opened:
            start = opened.pop()
            lines += [start] if found[1] == "}" else []
            limits.check_rows(max(len(lines) - 1, count // 8), f"line {line}")
        else:
            break  # the end, or a fault that the parser will name
    return lines


def _document(text: str, columns: Columns, source: Source) -> Iterator[tuple[str, Any]]:
    """An array, an object, an object that wraps an array, or several of these in a row."""
    starts, objects = _object_lines(text), list[dict[str, Any]]()

    def collect(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        objects.append(_object(pairs))
        return objects[-1]

    decoder = json.JSONDecoder(object_pairs_hook=collect, parse_float=_number, parse_constant=_number, strict=False)
    items, position = list[Any](), 0
    while (gap := _SPACE.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except ValueError as error:
            problem = _not_json(error, 1)
            raise limits.refusal(problem.where, problem.message) from None
        items += _unwrapped(value, columns, source)
        limits.check_rows(len(items), "the file")
    lines = dict(zip(map(id, objects), starts, strict=True))
    apart = len({lines.get(id(item)) for item in items}) == len(items)
    for number, item in enumerate(items, 1):
        line = lines.get(id(item))
        yield f"item {number}" if line is None else f"line {line}" if apart else f"line {line}, item {number}", item


def _unwrapped(value: Any, columns: Columns, source: Source) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and not (names := {*map(columns.name_of, value)}) & {"at", "case"}:
        arrays = dict(_arrays(value))
        filled = {key: items for key, items in arrays.items() if items}
        if len(filled) > 1:
            raise limits.refusal("the file", f"{', '.join(map(quoted, filled))} each hold a list; keep only the facts")
        if filled or (arrays and names == {None}):
            key = next(iter(filled or arrays))
            source.notes += [f"only the list under {quoted(key)} was read"] if len(value) > 1 else []
            return arrays[key]
    return [value]


def _arrays(wrapper: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in wrapper.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{path}{key}.")
        elif isinstance(value, list) and (not value or any(isinstance(item, dict) for item in value)):
            yield path + key, value
