"""Reads submitted facts into typed values. It needs no ledger, so it runs before the write lock is taken."""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from sys import intern
from typing import Any

from msgspec import Struct

from ms4_es.domain.case.draft import Draft
from ms4_es.domain.cashiering.shares import read_shares
from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, NUMBERED, fact_type, fields_of
from ms4_es.domain.coordinates import read_degrees
from ms4_es.domain.events import (
    NO_LEGAL_EFFECT,
    AccountMapped,
    AllowanceRatesSet,
    BankRowsExplained,
    DischargeLocated,
    EntryVoided,
    Event,
    EvidenceAttached,
    OfficeClosed,
    OfficeSetting,
    Opening,
    PaymentsBanked,
    ReceiptTaken,
    Sighting,
)
from ms4_es.domain.events.closing import AGE_BANDS, AccountingPolicy, read_percent
from ms4_es.domain.values import is_blank, read_name, read_value
from ms4_es.domain.wording import listed, normalized, plain, quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.workers import Progress

ID_LIMIT = 200
# The time of these has no legal effect, so it may be left out.
NOW_BY_DEFAULT = (
    EntryVoided,
    OfficeClosed,
    AccountMapped,
    BankRowsExplained,
    PaymentsBanked,
    AccountingPolicy,
    OfficeSetting,
    *NO_LEGAL_EFFECT,
)
_SET_BY_LEDGER = ("recorded_at", "operator", "channel", "transaction", "version", "format", "previous", "part_of")


@dataclass(frozen=True, slots=True)
class Submission:
    """One flat fact, with where it came from."""

    fields: Mapping[str, object]
    where: str = ""  # such as "line 7"
    estimated: tuple[str, ...] = ()  # fields that the source lacked
    replaces: int | None = None
    kind: type[Event] | None = None  # for the types that only the ledger's own commands record
    drafted: bool = False  # its `number` is the one that the ledger would give to its draft


class Filing(Struct, eq=False):
    """A submission as it is read. The pipeline fills it in: its id, its town, its event and its number."""

    where: str
    estimated: tuple[str, ...]
    replaces: int | None
    kind: type[Event]
    order: int
    fields: dict[str, Any]
    header: dict[str, Any]  # what the row says of its case
    case: str | None = None
    id: str | None = None
    broken: bool = False
    declared_new: bool = False  # it says that it is a new violation
    relative_time: str | None = None  # "now" or "today", if that was given for `at`
    numbered: str | None = None  # the field whose number the ledger gives
    numbered_before: str | None = None  # the field whose number the ledger gave to its draft, or to its receipt
    receipt_is_taken: bool = False  # its `receipt` is one that the town took, whose own checks bound it
    part_of: str | None = None  # the id of the fact that caused it
    town: str | None = None
    target: "Filing | int | None" = None  # what its `entry` field names
    entry: int = 0
    built: Event | None = None
    resolved: tuple[str, ...] = ()
    stream: str | None = None  # for an entry in a town's books

    @property
    def fact(self) -> Event:
        assert self.built is not None
        return self.built

    def draft(self) -> Draft:
        return Draft(self.entry, self.fact, self.fields, self.header, self.declared_new, self.replaces, self.resolved)

    def settle(self, draft: Draft) -> None:
        self.built, self.resolved = draft.fact, draft.resolved


class Problems(list[tuple[int, Problem]]):
    """Every fault in a batch, each with its row's position."""

    def add(self, filing: Filing, name: str, message: str, code: str = "invalid") -> None:
        filing.broken = True
        self.append((filing.order, Problem(filing.where, name, message, code)))


def parse(submissions: Iterable[Submission], problems: Problems, progress: Progress, *, is_live: bool) -> list[Filing]:
    """Reads each submission's fields, and adds every fault to `problems`."""
    filings, untyped = [], []
    count = len(submissions) if isinstance(submissions, Sized) else 0
    for order, source in enumerate(submissions):
        if filing := read_filing(source, order, problems, is_live=is_live):
            filings.append(filing)
        else:
            untyped.append((order, source))
        if count:
            progress("Checking", order + 1, count)
    return _allowing_for(untyped, filings) if untyped else filings


def read_filing(source: Submission, order: int, problems: Problems, *, is_live: bool = False) -> Filing | None:
    """Reads every field that it can, so that all of a row's faults are reported at once.

    A fact that `is_live` is not imported history, so it may say "now", and may leave its number to the ledger.
    """
    if not isinstance(source.fields, Mapping):
        problems.append((order, Problem(source.where, "", "a fact is one flat object, with a type, a case and a time")))
        return None
    given = {name: value for name, value in source.fields.items() if not is_blank(value)}
    try:
        if "type" not in given and source.kind is None:
            raise ValueError('it is missing; name the kind of fact, such as "Discharge observed"')
        kind = source.kind or fact_type(given["type"])
    except ValueError as error:
        problems.append((order, Problem(source.where, "type", str(error))))
        return None
    filing, specs = Filing(source.where, source.estimated, source.replaces, kind, order, {}, {}), fields_of(kind)
    filing.numbered_before = "number" if source.drafted else None
    if is_live:
        word = str(given.get("at", "now" if issubclass(kind, NOW_BY_DEFAULT) else "")).strip().lower()
        if word in ("now", "today"):
            filing.relative_time = word
            given.pop("at", None)
        if kind in NUMBERED and (field := NUMBERED[kind][1]) not in given and (field != "case" or "town" in given):
            filing.numbered = field
    for name, value in given.items():
        try:
            if name in CASE_FIELDS and (name not in specs or issubclass(kind, Opening)):
                filing.header[name] = read_value(fields_of(Opening)[name], value)
            elif kind is ReceiptTaken and name == "applied":
                filing.fields[name] = read_shares(value)
            elif kind is DischargeLocated and name in ("latitude", "longitude"):
                filing.fields[name] = read_degrees(name, value)
            elif kind is AllowanceRatesSet and name in AGE_BANDS:
                filing.fields[name] = read_percent(value)
            elif spec := specs.get(name):
                filing.fields[spec.name] = read_value(spec, value)  # a large file's rows then share their keys
            elif name == "case" or name == "id":
                setattr(filing, name, intern(_key(value)))
            elif name != "type":
                raise ValueError(_unknown(name, kind))
        except ValueError as error:
            problems.add(filing, str(name)[:60], str(error))
    for name, spec in specs.items():
        if (
            spec.required
            and name not in given
            and name not in ("approved_by", filing.numbered)
            and not (name == "at" and filing.relative_time)
        ):
            choices = f": {listed(map(plain, spec.choices), 'or')}" if spec.choices else ""
            problems.add(filing, name, f"this entry needs it ({spec.help[0].lower()}{spec.help[1:]}{choices})")
    if kind.of_town and "case" in given:
        fix = 'name the case under "applied"' if kind is ReceiptTaken else "leave the case out"
        problems.add(filing, "case", f"this entry belongs to a town, and to no case; {fix}")
    elif not (kind.of_town or "case" in given or filing.numbered == "case" or _takes_case_from_entry(kind, given)):
        or_town = ", or a town to open a new case in" if is_live and issubclass(kind, Opening) else ""
        problems.add(filing, "case", f"it is missing; give the case's id{or_town}")
    if issubclass(kind, Sighting) and filing.fields.get("violation", "").lower() == "new":
        filing.declared_new = bool(filing.fields.pop("violation"))
    return filing


def _takes_case_from_entry(kind: type[Event], given: Mapping[str, object]) -> bool:
    return kind is EntryVoided or (kind is EvidenceAttached and "entry" in given)


def _key(value: object) -> str:
    key = read_name(value)
    if len(key) > ID_LIMIT or not key.isprintable() or key in (".", ".."):
        raise ValueError(f"{quoted(key)} can't be an id; use at most {ID_LIMIT} printable characters")
    return key


def _unknown(name: str, kind: type[Event]) -> str:
    if name in _SET_BY_LEDGER:
        return "only the ledger sets it; leave it out"
    own = [field for field in fields_of(kind) if field not in CASE_FIELDS or issubclass(kind, Opening)]
    return f"this entry has no such field; {suggestion(str(name), own, most=20)}"


def _allowing_for(untyped: list[tuple[int, Submission]], filings: list[Filing]) -> list[Filing]:
    """A row of no known type is one fault, so the rows that depend on it must not be blamed for its absence.

    Adds a broken filing of the type that each row resembles, and sets aside the cases that one may have opened.
    """
    opened = {filing.case for filing in filings if issubclass(filing.kind, Opening)}
    cases, unopened, stand_ins = {filing.case for filing in filings}, set(), []
    for order, row in untyped:
        fields = row.fields if isinstance(row.fields, Mapping) else {}
        case, kind = " ".join(str(fields.get("case", "")).split()), _resembled(str(fields.get("type", ""))[:100])
        if issubclass(kind, Opening) if kind else case not in opened:
            unopened.add(case)
        elif kind and case in cases:
            stand_ins.append(Filing(row.where, (), None, kind, order, {}, {}, case, broken=True))
    return [filing for filing in filings + stand_ins if filing.case not in unopened]


@lru_cache(maxsize=64)  # a file may make one mistake on every row
def _resembled(name: str) -> type[Event] | None:
    kinds = {normalized(type_name): kind for type_name, kind in FACT_TYPES.items()}
    return next((kinds[match] for match in get_close_matches(normalized(name), kinds, 1, 0.7)), None)
