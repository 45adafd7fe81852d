"""Writes a first draft of a map, from an export's headings and its first rows. Each guess is there to be checked."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ms4_es.domain.dates import from_serial, numeric_date, read_when
from ms4_es.domain.values import is_blank
from ms4_es.domain.wording import normalized
from ms4_es.importing.files.amounts import read_signed
from ms4_es.importing.files.reading import read_file
from ms4_es.importing.files.source import Columns, Line
from ms4_es.importing.limits import refusal

SAMPLE = 5000  # rows
UNKNOWN = "Not in the old system"
# What a column may hold, what its cells must look like, and its heading's words, the likeliest first.
# Each takes its column before those below it.
_GUESSES = (
    ("paid_on", "date", r"paid|payment|receipt"),
    ("heard", "date", r"decision|decided|disposition|heard|hearing"),
    ("date", "date", r"issued?|cited|citation|ticket", r"violation|offen[sc]e|incident", r"^date$", r"^(?!.*due).*"),
    ("time", "text", r"time"),
    ("balance", "money", r"balance|due|outstanding|owed|owing|unpaid"),
    ("paid", "money", r"paid|payments?|received|collected"),
    ("waived", "money", r"reduction|reduced|waived|waivers?|discount|forgiven"),
    ("interest", "money", r"interest"),
    ("fine", "money", r"fines?", r"imposed|assessed|^(ticket |citation )?amount$", r"^penalty( amount)?$"),
    ("penalty", "money", r"penalty|penalties|late"),
    ("costs", "money", r"costs?|fees?|surcharge"),
    ("key", "text", r"(ticket|citation|summons|docket|nov|case)( (no|num|number|id))?$", r"^(no|num|number|id|ref)$"),
    ("result", "text", r"disposition|result|outcome|decision|finding", r"status"),
    ("address", "text", r"mailing|(respondent|owner|violator)s? address"),
    ("premises", "text", r"premises|location|site", r"address|street|property"),
    ("respondent", "text", r"respondents?|violator|defendant", r"^(business |owner )?name$|owner|business"),
    ("description", "text", r"description", r"violation|offen[sc]e|charge"),
)
_OUTCOMES = (
    ("not_liable", r"dismiss|not (liable|guilty)|non.?suit"),
    ("liable", r"^(liable|guilty|upheld|in violation)"),
)
_SUMS = (
    ("penalty", "CostCharged", "Late penalty"),
    ("interest", "CostCharged", "Interest"),
    ("costs", "CostCharged", "Costs"),
    ("waived", "FineWaived", "Reduction"),
    ("paid", "FinePaid", ""),
)


class _AnyColumns(Columns):
    def likeness(self, line: Line) -> int:
        """A header has more different words than any other row."""
        words = {cell for cell in line.cells if isinstance(cell, str) and re.search(r"[^\W\d]", cell)}
        count = sum(not _looks_like("date", cell) for cell in words)
        return count if count > 1 else 0

    def advice(self) -> str:
        return "put a row above the tickets that names each column"


def draft_map(path: Path, town: str | None, *, sheet: str | None = None) -> str:
    """With no town, the draft leaves it to be filled in."""
    source = read_file(path, _AnyColumns({}, {}, closed=False), sheet=sheet)
    cells: dict[str, list[Any]] = {name: [] for name in source.headings}
    for row in islice(source.rows, SAMPLE):
        for name, value in row.fields.items():
            cells.setdefault(name, []).extend([] if is_blank(value) else [value])
    if not (cells := {name: own for name, own in cells.items() if normalized(name) and len(name) <= 200}):
        raise refusal(path.name, "it has no named columns; export it again, with its headings")
    return "\n".join(_Draft(cells, town).lines()) + "\n"


def _looks_like(kind: str, cell: object) -> bool:
    with suppress(ValueError):
        if kind == "money":
            read_signed(re.sub(r",(?=\d\d?$)", ".", re.sub(r"\.(?=\d{3},)", "", str(cell))))
        elif kind == "date" and not numeric_date(text := str(cell)):
            read_when(from_serial(float(text)) if re.fullmatch(r"[34][0-9]{4}(\.[0-9]{1,20})?", text) else text)
        return True
    return False


def _guess(cells: dict[str, list[Any]]) -> dict[str, str]:
    words = {name: " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())) for name in cells}
    found: dict[str, str] = {}
    for role, kind, *patterns in _GUESSES:
        fitting = (
            name
            for pattern in patterns
            for name, own in cells.items()
            if name not in found.values()
            and re.search(rf"\b(?:{pattern})\b", words[name])
            and (own or kind != "date" or "date" in words[name])
            and (kind == "text" or 10 * sum(_looks_like(kind, cell) for cell in own[:100]) >= 9 * len(own[:100]))
            and (kind != "date" or "date" in words[name] or not all(_looks_like("money", cell) for cell in own[:100]))
            and (kind == "date" or "date" not in words[name].split())
        )
        if name := next(fitting, None):
            found[role] = name
    return found


class _Draft:
    def __init__(self, cells: dict[str, list[Any]], town: str | None) -> None:
        self.cells = cells
        self.town = town
        self.names = _guess(cells)
        self.used: set[str] = set()

    def name(self, role: str) -> str | None:
        """As a map writes it: braces would end the name, and its spelling needn't be exact."""
        if role not in self.names:
            return None
        self.used.add(self.names[role])
        return " ".join("".join(c if c.isprintable() and c not in "{}" else " " for c in self.names[role]).split())

    def cell(self, role: str) -> str | None:
        return (name := self.name(role)) and f"{{{name}}}"

    def lines(self) -> Iterator[str]:
        yield "# A first draft, guessed from the file's headings. Check each line, and fill in each that is empty."
        yield "# Then try it: ms4 import FILE --map THIS_FILE --dry-run"
        yield _line("key", self.name("key") or [], "" if "key" in self.names else "name the column of ticket numbers")
        yield _line("balance", self.name("balance")) or "# balance = name the column of what is still due, to compare"
        names = self.cells.get(self.names.get("respondent", ""), [])
        yield from [_line("respondents_split_on", "|")] if any("|" in str(name) for name in names) else []
        day, time = self.cell("date") or "", self.cell("time")
        yield from _fact(
            "DischargeObserved",
            at=[f"{day} {time}", day] if day and time else day,
            town=self.town or "",
            premises=[premises, UNKNOWN] if (premises := self.cell("premises")) else UNKNOWN,
            respondent=self.cell("respondent"),
            respondent_address=self.cell("address"),
            description=self.cell("description"),
        )
        number, amount = self.cell("key") or "1", self.cell("fine")
        yield from _fact("CitationIssued", at=day, number=number, amount=amount, method="hand", estimated=["method"])
        yield from self._decisions(day)
        for role, kind, reason in _SUMS:
            if role in self.names:
                dated = self.cell("paid_on") if role == "paid" else None
                yield from _fact(
                    kind,
                    name=role if kind == "CostCharged" else None,
                    when=self.name(role),
                    at=[dated, day] if dated else day,
                    amount=self.cell(role),
                    reason=f"{reason} in the old system" if reason else None,
                    approved_by=UNKNOWN if kind == "FineWaived" else None,
                    estimated=None if dated else ["at"],
                )
        if unused := [name for name in self.cells if name not in self.used]:
            yield from ("", "# Columns that this draft does not use:", *(f"#   {_text(name)}" for name in unused))

    def _decisions(self, day: str) -> Iterator[str]:
        results = sorted({str(each) for each in self.cells.get(self.names.get("result", ""), [])})[:200]
        for outcome, pattern in _OUTCOMES:
            if equals := [result for result in results if re.search(pattern, result, re.IGNORECASE)]:
                heard = self.cell("heard")
                yield from _fact(
                    "DecisionEntered",
                    name=outcome,
                    when=self.name("result"),
                    equals=equals,
                    at=[heard, day] if heard else day,
                    outcome=outcome,
                    estimated=None if heard else ["at"],
                )


_CHECKS = {"method": "a guess; or certified_mail, or a {Column}", "town": "`ms4 rules list` has the towns' ids"}


def _fact(kind: str, **fields: str | Sequence[str] | None) -> Iterator[str]:
    yield from ("", "[[fact]]", _line("type", kind))
    yield from filter(None, (_line(key, value, _CHECKS.get(key, "")) for key, value in fields.items()))


def _line(key: str, value: str | Sequence[str] | None, remark: str = "") -> str:
    if value is None:
        return ""
    written = _text(value) if isinstance(value, str) else f"[{', '.join(map(_text, value))}]"
    return f"{key} = {written}" + (f"  # {remark}" if remark else "")


def _text(value: str) -> str:
    """As a TOML string."""
    plain = json.dumps(value.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in plain)
