"""Settles which town each fact is in, and makes its event under that town's zone and rules."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from msgspec import convert

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import fields_of, given_fields
from ms4_es.domain.coordinates import misplaced
from ms4_es.domain.events import (
    AnnualReportFiled,
    CitationIssued,
    DischargeLocated,
    EntryVoided,
    Event,
    LetterheadSet,
    NumberSeriesSet,
    Opening,
)
from ms4_es.domain.fields import WEB_ADDRESS
from ms4_es.domain.numbers import NumberPattern
from ms4_es.domain.wording import counted, quoted, suggestion
from ms4_es.domain.zone import FIRST_YEAR, Instant
from ms4_es.law.ordinance.admission import refusals
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.parse import Filing, Problems
from ms4_es.session import LedgerSession


def build_events(
    session: LedgerSession,
    filings: list[Filing],
    stored: Mapping[str, Case],
    towns: Mapping[str, Town],
    now: Instant,
    problems: Problems,
) -> None:
    """Finds each filing's town, and makes its event. A new case takes its town from whichever of its rows names one."""
    named = {case.id: case.town for case in stored.values()} | _moves_in(filings, stored, towns, problems)
    opened = {filing.case for filing in filings if issubclass(filing.kind, Opening)} | named.keys()
    for filing in filings:
        if filing.case and "town" in filing.header and filing.header["town"] in towns:
            named.setdefault(filing.case, filing.header["town"])
    unknown, early = set(), _EarlyHistory()
    for filing in filings:
        given = filing.fields.get("town") if filing.kind.of_town else filing.header.get("town")
        filing.town = named.get(filing.case) if filing.case else filing.town or given
        if given and given not in towns:
            problems.add(filing, "town", f"there is no town {quoted(given)}; {suggestion(given, towns)}")
            unknown.add(filing.case)
        if filing.case and filing.case not in opened:
            hint = "" if len(filings) > 1 else f" Or {session.case_hint(filing.case)}"
            first = "A case starts with a complaint, a discharge, a violation or a spill."
            problems.add(filing, "case", f"there is no case {quoted(filing.case)}. {first}{hint}", code="unknown_case")
        elif filing.town and filing.town in towns:
            if not early.takes(filing, towns[filing.town]):
                build(filing, towns[filing.town], now, problems)
        elif filing.case and issubclass(filing.kind, Opening) and filing.case not in unknown:
            problems.add(filing, "town", f"a case's first fact needs it; {suggestion('', towns)}")
            unknown.add(filing.case)
        else:
            filing.broken = True  # its town's fault is reported on another row or field
    early.report(problems)


def build(filing: Filing, town: Town, now: Instant, problems: Problems) -> None:
    """Puts the filing's times in the town's zone, and makes its event."""
    zone, specs = town.zone, fields_of(filing.kind)
    for name, value in filing.fields.items():
        if specs[name].kind == "when":
            try:
                stored = filing.fields[name] = zone.store(value)
                if name == "at" and zone.span(stored)[0] > now:
                    raise ValueError(f"{stored} is in the future; record a fact once it has happened")
            except ValueError as error:
                problems.add(filing, name, str(error))
    if not filing.broken:
        filing.built = convert(filing.fields | {"entry": 0} if "entry" in filing.fields else filing.fields, filing.kind)
        for name, message in (*refusals(town, filing.fact), *_misfits(town, filing.fact)):
            problems.add(filing, name, message)


def _misfits(town: Town, fact: Event) -> Iterable[tuple[str, str]]:
    if type(fact) is DischargeLocated:
        return misplaced(fact, town.zone.name)
    if type(fact) is AnnualReportFiled and not FIRST_YEAR <= fact.year < int(fact.at[:4]):
        return [("year", f"give a year that had ended by {fact.at[:10]}, in four digits")]
    if type(fact) is LetterheadSet and fact.payment_page and not re.fullmatch(WEB_ADDRESS, fact.payment_page):
        return [("payment_page", "give a whole address that begins with https://")]
    if type(fact) is NumberSeriesSet:
        try:
            NumberPattern.read(fact.pattern, "")
        except ValueError as error:
            return [("pattern", str(error))]
    return ()


class _EarlyHistory:
    """Facts from before a town's first rules. All that a file has get one message."""

    def __init__(self) -> None:
        self.found: dict[Town, list[tuple[date, Filing]]] = {}

    def takes(self, filing: Filing, town: Town) -> bool:
        """Sets a filing aside if it is too early."""
        at = filing.fields.get("at")
        if not isinstance(at, date) or at.toordinal() > town.calendar.first:
            return False
        day = town.zone.day_of(town.zone.through(at)) if getattr(at, "tzinfo", None) else at.toordinal()
        if day < town.calendar.first:
            filing.broken = True
            self.found.setdefault(town, []).append((date.fromordinal(day), filing))
        return day < town.calendar.first

    def report(self, problems: Problems) -> None:
        for town, own in self.found.items():
            (day, filing), first = min(own, key=lambda pair: pair[0]), date.fromordinal(town.calendar.first)
            others = f", as {'is' if len(own) == 2 else 'are'} {counted(len(own) - 1, 'other fact')}" if own[1:] else ""
            problems.add(
                filing,
                "at",
                f"{day} is before {town.id}'s rules and calendar start, on {first}{others}. "
                f"If the date is right, adopt the law as it then stood, effective {day}",
                code="before_rules",
            )


def _moves_in(
    filings: Sequence[Filing], stored: Mapping[str, Case], towns: Mapping[str, Town], problems: Problems
) -> dict[str, str]:
    """The new town of each case that was opened in the wrong one. The case keeps its number and its history.

    An opening fact names the town, and either corrects another or follows the void of the last.
    """
    asking = [
        (filing, case, towns[town])
        for filing in filings
        if issubclass(filing.kind, Opening)
        and (case := stored.get(filing.case or ""))
        and (town := filing.header.get("town", "")) in towns
        and town != case.town
    ]
    voided = {filing.target for filing in filings if filing.kind is EntryVoided} if asking else set()
    moves: dict[str, str] = {}
    for filing, case, town in asking:
        staying = [(entry, fact) for entry, fact in case.live() if entry not in voided]
        if case.id not in moves and (filing.replaces or not any(isinstance(fact, Opening) for _, fact in staying)):
            if obstacle := next(_obstacles(case, staying, towns[case.town], town), None):
                problems.add(filing, "town", f"case {case.id} can't move to {town.id}, since {obstacle}")
            else:
                moves[case.id] = town.id
    return moves


def _obstacles(case: Case, staying: Iterable[tuple[int, Event]], old: Town, new: Town) -> Iterator[str]:
    for stored in case.entries:
        if _concerns_money(stored.fact):  # voided or not: the town's books and its register of reductions have it
            yield f"entry {stored.entry} put it in the books of {old.id}; close it, and open a case with a new number"
    for entry, fact in staying:
        if isinstance(fact, Opening) and fact.town not in (None, new.id):
            yield f"entry {entry} names {fact.town}; correct that entry instead"
        if old.zone.name != new.zone.name:
            yield f"the time of entry {entry} is in {old.zone.name}; void it first, and record it again afterwards"
        for name, why in refusals(new, fact):
            yield f"entry {entry} could not be recorded there ({name}: {why})"


def _concerns_money(fact: Event) -> bool:
    specs = fields_of(type(fact))
    return type(fact) is CitationIssued or any(specs[name].kind == "money" for name in given_fields(fact))
