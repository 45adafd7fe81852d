"""Writes a first draft of a map, from an export's headings and its first rows. Each guess is there to be checked."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ms4_es.domain.dates import from_serial, numeric_date, read_when
from ms4_es.domain.money import Cents, dollars
from ms4_es.domain.values import is_blank
from ms4_es.domain.wording import counted, listed, normalized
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
    ("key", "text", r"(ticket|citation|summons|docket|nov|case)( (no|num|number|id))?$", r"^(no|num|number|id|ref)$"),
    ("key", "unique", r"(no|num|number|id)$"),
    ("balance", "money", r"balance|due|outstanding|owed|owing|unpaid"),
    ("paid", "money", r"paid|payments?|received|collected"),
    ("waived", "money", r"reduction|reduced|waived|waivers?|discount|forgiven"),
    ("interest", "money", r"interest"),
    ("fine", "money", r"fines?", r"imposed|assessed|^(ticket |citation )?amount$", r"^penalty( amount)?$"),
    ("fine", "money", r"^(?!.*\b(late|court)\b).*\b(penalty|penalties|fees?|amount|amt|charge)"),
    ("penalty", "money", r"penalty|penalties|late"),
    ("costs", "money", r"costs?|fees?|surcharge"),
    ("result", "text", r"disposition|result|outcome|decision|finding", r"status"),
    ("address", "text", r"mailing|(respondent|owner|violator)s? address"),
    ("premises", "text", r"premises|location|site", r"address|street|property"),
    ("respondent", "text", r"respondents?|violator|defendant", r"^(business |owner )?name$|owner|business"),
    ("description", "text", r"description", r"violation|offen[sc]e|charge"),
)
_NOT_MONEY = re.compile(
    r"\b(id|no|num|nbr|number|code|key|ref|zip|year|date|days|count|rate|percent|type|status|flag|cents)\b"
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
    if not (cells := {name: values for name, values in cells.items() if normalized(name) and len(name) <= 200}):
        raise refusal(path.name, "it has no named columns; export it again, with its headings")
    return "\n".join(_Draft(cells, town).lines()) + "\n"


def _looks_like(kind: str, cell: object) -> bool:
    with suppress(ValueError):
        if kind == "money":
            _cents(cell)
        elif kind == "date" and not numeric_date(text := str(cell)):
            read_when(
                from_serial(float(text)) if re.fullmatch(r"[34][0-9]{4}(\.[0-9]{1,20})?", text) else text, clock_24=True
            )
        return True
    return False


def _cents(cell: object) -> Cents:
    return read_signed(re.sub(r",(?=\d\d?$)", ".", re.sub(r"\.(?=\d{3},)", "", str(cell))))


def _describe_sums(values: list[Any]) -> str:
    sums = [_cents(value) for value in values if _looks_like("money", value)]
    return f"{dollars(sum(sums))} in {counted(len(sums), 'row')}, the largest {dollars(max(sums, default=0))}"


def _looks_like_ids(values: list[Any]) -> bool:
    """Ids are bare whole numbers that are padded with zeros, are all long, or count upward."""
    texts = {str(value).strip().removesuffix(".0") for value in values}
    if not texts or not all(re.fullmatch("[0-9]{1,30}", text) for text in texts):
        return False
    numbers = {*map(int, texts)}
    padded = any(len(text) > 1 and text[0] == "0" for text in texts)
    long = min(numbers) >= 100_000 and any(number % 50 for number in numbers)
    counting = len(numbers) > 2 and max(numbers) - min(numbers) < 2 * len(numbers)
    return padded or long or counting


def _words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", heading.replace("#", " no "))
    return " ".join(re.findall(r"[a-z]+", spaced.lower()))


def _fits(kind: str, heading: str, values: list[Any]) -> bool:
    """Whether a column's heading and values allow it to hold that kind of value."""
    sample = values[:100]
    if kind in ("date", "money") and 10 * sum(_looks_like(kind, cell) for cell in sample) < 9 * len(sample):
        return False
    if kind == "date":
        return "date" in heading or not all(_looks_like("money", cell) for cell in sample)
    if kind == "money":
        is_flag = {str(value).strip() for value in values} in ({"1"}, {"0", "1"})
        return not (_NOT_MONEY.search(heading) or is_flag or _looks_like_ids(values))
    if kind == "unique":
        return 0 < len(values) == len({*map(str, values)}) and not re.search("house|street|phone|parcel", heading)
    return "date" not in heading.split()


def _guess(cells: dict[str, list[Any]]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Return the column for each role, and the candidates for each sum that several columns fit equally well."""
    headings = {name: _words(name) for name in cells}
    found: dict[str, str] = {}
    candidates: dict[str, list[str]] = {}
    for role, kind, *patterns in _GUESSES:
        for pattern in patterns:
            free = (name for name in cells if role not in found and name not in found.values())
            named = (name for name in free if re.search(rf"\b(?:{pattern})\b", headings[name]))
            if fitting := [name for name in named if _fits(kind, headings[name], cells[name])]:
                found[role], candidates[role] = fitting[0], fitting if kind == "money" else []
    rivals = {
        role: [name for name in names if name == found[role] or name not in found.values()]
        for role, names in candidates.items()
    }
    return found, {role: names for role, names in rivals.items() if len(names) > 1}


class _Draft:
    def __init__(self, cells: dict[str, list[Any]], town: str | None) -> None:
        self.cells = cells
        self.town = town
        self.names, self.rivals = _guess(cells)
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
        yield "# Then preview the import, and check its totals by column."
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
        yield from _fact("CitationIssued", at=day, number=self.cell("key") or "1", method="hand", estimated=["method"])
        yield self._amount("fine")
        yield from self._decisions(day)
        for role, kind, reason in _SUMS:
            if role in self.names:
                dated = self.cell("paid_on") if role == "paid" else None
                yield from _fact(
                    kind,
                    name=role if kind == "CostCharged" else None,
                    when=self.name(role),
                    at=[dated, day] if dated else day,
                    reason=f"{reason} in the old system" if reason else None,
                    approved_by=UNKNOWN if kind == "FineWaived" else None,
                    estimated=None if dated else ["at"],
                )
                yield self._amount(role)
        if unused := [name for name in self.cells if name not in self.used]:
            yield from ("", "# Columns that this draft does not use:", *map(self._unused, unused))

    def _amount(self, role: str) -> str:
        """Write a sum's line with what its column adds up to, or leave it to be filled in if the column is in doubt."""
        if role not in self.names:
            return _line("amount", "", "name the {Column} of the fine, or remove this line to use the town's own fine")
        if rivals := self.rivals.get(role):
            return _line("amount", "", f"choose a column: {listed(map(_text, rivals), 'or')}")
        return _line("amount", self.cell(role), f"a guess: {_describe_sums(self.cells[self.names[role]])}")

    def _unused(self, name: str) -> str:
        values = self.cells[name]
        is_money = values and _fits("money", _words(name), values)
        return f"#   {_text(name)}" + (f", which may be money: {_describe_sums(values)}" if is_money else "")

    def _decisions(self, day: str) -> Iterator[str]:
        results = sorted({str(cell) for cell in self.cells.get(self.names.get("result", ""), [])})[:200]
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


_CHECKS = {"method": "a guess; or certified_mail, or a {Column}", "town": "the id of a town whose rules the ledger has"}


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
    return "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in plain)
