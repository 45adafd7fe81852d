"""Gives cases, citations, bills, receipts and deposits their numbers, from each town's series.

A number is chosen under the write lock, in the transaction that stores it, so none is skipped or given twice. A series
begins after the highest number already used, and from there takes the lowest that is free: a number typed from a paper
book is stepped over, and a voided one is never given again. A notice prints its number before it is recorded, so its
draft holds that number until it is served or discarded.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple

from ms4_es.access.proposals import waiting_facts
from ms4_es.domain import events as e
from ms4_es.domain.catalog import EVENT_TYPES, NUMBERED, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.numbers import DocumentNumber, NumberPattern
from ms4_es.domain.values import is_blank, read_value
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.parse import Filing
from ms4_es.reports.office import number_series
from ms4_es.session import LedgerSession

_FIELDS = dict(NUMBERED.values())  # the field that holds each series' number
DRAFTED = {e.CitationIssued: "citation", e.CostsBilled: "bill"}  # the facts whose drafts hold numbers, and their series


class Number(NamedTuple):
    text: str
    series: str  # a town's series in one year
    serial: int


def holder_for(series: str, case: str, fields: Mapping[str, Any]) -> str:
    """Identifies the paper that a draft is for, so that a reworded draft keeps its number."""
    specs, about = fields_of(e.CitationIssued if series == "citation" else e.CostsBilled), list[object]()
    for name in ("party", "parties", "violations"):
        with suppress(ValueError):
            about += [read_value(specs[name], fields[name])] if name in specs and not is_blank(fields.get(name)) else []
    return sha256(ascii([series, case, [part for part in about if part != "1"]]).encode()).hexdigest()[:32]


class Numbering:
    """The numbers of one transaction."""

    def __init__(self, session: LedgerSession) -> None:
        self._session, self._database = session, session.database
        self._given: list[Number] = []
        self._series = cache(partial(number_series, session))

    def give(self, filings: Sequence[Filing], towns: Mapping[str, Town]) -> None:
        """Fills in each number that was left out. A retry gets the one that it got before."""
        wanting = [filing for filing in filings if filing.numbered and not filing.broken]
        tried = self._session.log.with_ids(filing.id for filing in wanting if filing.id) if wanting else {}
        for filing in wanting:
            series, field = NUMBERED[filing.kind]
            if (first := tried.get(filing.id or "")) and type(first.fact) is filing.kind:
                number = _number_of(first, field)
            else:
                case = self._session.log.case(filing.case, self._session.log.head()) if filing.case else None
                town = towns.get(case.town if case else filing.header.get("town") or filing.fields.get("town", ""))
                holder = holder_for(series, case.id, filing.fields) if case else ""
                number = self._next_or_stand_in(town, series, filing.fields["at"], holder)
            if field != "case":
                filing.fields[field] = number
                continue
            for own in (filing, *(other for other in filings if other.target is filing)):
                own.case, own.numbered = number, field

    def _next_or_stand_in(self, town: Town | None, series: str, at: Any, holder: str) -> str:
        """A fact whose town, case or time is wrong is refused for that, and needs no true number."""
        with suppress(ValueError):
            if town:
                return self.next(town.id, series, town.zone.store(at)[:4], holder).text
        return "(new)"

    def next(self, town: str, series: str, year: str, holder: str = "") -> Number:
        """The number that `holder`'s draft holds, or else the first free one."""
        setting = self._series(town)[series]
        pattern, start = NumberPattern.read(setting.pattern, year), setting.first
        if "YYYY" in setting.pattern and setting.at[:4] != year:
            start = None
        book = _book_of(town, series)
        name, numbers = f"{book} {pattern.number(start or 0)}", self._used(town, series)
        used = pattern.counts_in(numbers) | {given.serial for given in self._given if given.series == name}
        holders = {serial: draft for serial, draft in self._drafts(book, pattern).items() if serial not in used}
        begun = [serial for row_series, serial, _ in self._rows if row_series == name]
        start = min(begun) if begun else start or _highest(used, numbers) + 1
        own = [serial for serial, draft in holders.items() if draft == holder]
        serial = own[0] if own else next(n for n in count(start) if n not in used and n not in holders)
        self._given.append(Number(pattern.number(serial), name, serial))
        return self._given[-1]

    def mark_drafted(self, filings: Iterable[Filing]) -> None:
        """Marks each paper that bears a number which the ledger gave to a draft."""
        for filing in filings if any(holder for _, _, holder in self._rows) else ():
            series = DRAFTED.get(filing.kind)
            if series and filing.town and self.holder_of(filing.town, series, filing.fields["number"]):
                filing.numbered_before = "number"

    def holder_of(self, town: str, series: str, number: str) -> str | None:
        """The draft that was given this number, whether or not it has been served since."""
        for year in re.findall("(?=([0-9]{4}))", number) or [""]:
            pattern = NumberPattern.read(self._series(town)[series].pattern, year)
            for serial in pattern.counts_in([number]):
                if holder := self._drafts(_book_of(town, series), pattern).get(serial):
                    return holder
        return None

    def is_used(self, town: str, series: str, number: str) -> bool:
        return DocumentNumber(number) in map(DocumentNumber, self._used(town, series))

    def save(self, holder: str = "") -> None:
        """Inside the write. It notes where each series began, and with `holder`, that a draft holds these numbers."""
        for number in self._given:
            row = number.series, number.serial, holder
            if row not in self._rows and (holder or all(series != number.series for series, _, _ in self._rows)):
                self._database.query("INSERT INTO given_numbers VALUES (?, ?, ?)", row)

    @cached_property
    def _rows(self) -> list[tuple[str, int, str]]:
        exists = self._database.has_table("given_numbers")
        return self._database.query("SELECT series, serial, holder FROM given_numbers") if exists else []

    def _drafts(self, book: str, pattern: NumberPattern) -> dict[int, str]:
        """The holder of each count that a draft holds, even if the series has been set again since."""
        found = {}
        for name, serial, holder in self._rows:
            row_book, _, first = name.rpartition(" ")
            if holder and row_book == book and pattern.counts_in([first]):
                found[serial] = holder
        return found

    def _used(self, town: str, series: str) -> list[str]:
        """The numbers that are stored, or typed in a waiting proposal.

        Case numbers are the whole ledger's. A citation and a bill can't share one, since both are paid by it.
        """
        log, field = self._session.log, _FIELDS[series]
        proposed = [fact for proposal in waiting_facts(self._session) for fact in proposal.payload if field in fact]
        if series == "case":
            return [*log.case_ids(log.head()), *(fact["case"] for fact in proposed)]
        types = [name for name, kind in EVENT_TYPES.items() if NUMBERED.get(kind, ("", ""))[1] == field]
        types += ["FinePaid"] if series == "receipt" else []
        typed = [fact[field] for fact in proposed if fact["type"] in types and fact.get("town", town) == town]
        return [*(_number_of(entry, field) for entry in log.of_types(types) if entry.town == town), *typed]


def _book_of(town: str, series: str) -> str:
    """Citations and bills share one book of numbers, and all towns share the book of cases."""
    return f"{'' if series == 'case' else town} {_FIELDS[series]}"


def _highest(counts: Iterable[int], numbers: Iterable[str]) -> int:
    """A count must be written in one piece, or W-2026-001 would be number 2026001 of the series W-####."""
    written = "\n".join(numbers)
    return next((serial for serial in sorted(counts, reverse=True) if str(serial) in written), 0)


def release(session: LedgerSession, holder: str) -> None:
    """Inside the write that discards a draft. The next paper of its kind takes its number."""
    session.database.query("UPDATE given_numbers SET holder = '' WHERE holder = ?", [holder])


def _number_of(entry: AnyEntry, field: str) -> str:
    return (entry.case if field == "case" else getattr(entry.fact, field)) or ""
