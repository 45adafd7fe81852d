"""The register of reductions: those of every stored transaction, worked out again from the log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ms4_es.access.reductions import (
    Reduction,
    cash_reductions,
    changes_the_law,
    may_touch,
    reductions_by,
)
from ms4_es.domain.case import Case
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import NO_LEGAL_EFFECT
from ms4_es.domain.events.books import DEPOSITS, RECEIPTS
from ms4_es.domain.money import decimal
from ms4_es.law.case_file import CaseFile
from ms4_es.law.decisions import town_known_at
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Reduced, Statement
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import streams_under


def reductions_in(file: CaseFile, since: int = 0) -> Iterator[Reduction]:
    """Those of the case's and its town's entries after number `since`, in the order of the log."""
    case, town = file.case, file.town
    in_town = case.in_its_town()  # it had no money in any other
    first = in_town[0].transaction
    of_town = [entry for entry in town.entries if entry.transaction >= first and changes_the_law(entry, town)]
    last = max(entry.entry for entry in (case.entries[-1], *of_town))
    known = len(case.entries) - len(in_town)  # the case's entries so far
    worked_at = 0  # the entry that `before` was worked out at
    before: CaseFile | None = None

    def file_at(count: int, through: int) -> CaseFile:
        return file if through >= last else CaseFile(Case(case.entries[:count]), town_known_at(town, through))

    in_order = sorted([*in_town, *of_town], key=lambda entry: entry.entry) if of_town else in_town
    passed = 0  # the last entry so far that the law reads
    for (start, end), together in groupby(in_order, key=lambda entry: entry.transaction):
        new = [*together]
        count = known + sum(entry.case is not None for entry in new)
        if not all(isinstance(entry.fact, NO_LEGAL_EFFECT) for entry in new):
            if end > since and (before is None or count > known or may_touch(new, before)):
                before = file_at(known, start - 1) if known and worked_at < passed else before
                after, worked_at = file_at(count, end), end
                yield from reductions_by(new, before, after)
                before = after
            passed = end
        known = count


def cash_reductions_in(session: LedgerSession, known_at: int) -> Iterator[Reduction]:
    """Those of the towns' receipts and deposits."""
    for prefix in (RECEIPTS, DEPOSITS):
        for entries in streams_under(session.database, prefix, known_at).values():
            yield from reductions_of_stream(session, entries)


def reductions_of_stream(session: LedgerSession, entries: Sequence[AnyEntry]) -> Iterator[Reduction]:
    """Those of one receipt, or of one town's deposits."""
    done = 0
    for (first, last), group in groupby(entries, key=lambda entry: entry.transaction):
        new = [*group]
        yield from cash_reductions(session, entries[:done], new, _read_lazily(session, first, last))
        done += len(new)


def _read_lazily(session: LedgerSession, first: int, last: int) -> Iterator[AnyEntry]:
    yield from session.log.entries(range(first, last + 1))


def with_reductions(statement: Statement, case: Case, town: Town) -> Statement:
    """Those that had happened by the statement's time, with their amounts as of when each was recorded."""
    zone = town.zone
    found = {
        reduction.entry.entry: Reduced(
            entry=reduction.entry.entry,
            type=reduction.entry.type,
            at=zone.read(reduction.entry.fact.at),
            recorded_at=reduction.recorded.astimezone(zone.info),
            amount=decimal(reduction.amount),
            undid=reduction.undid,
            operator=reduction.entry.operator,
            approver=reduction.approver,
            authenticated=reduction.authenticated,
            routine=reduction.routine,
        )
        for reduction in reductions_in(CaseFile(case, town))
        if zone.span(reduction.entry.fact.at)[0] <= zone.through(statement.as_of)
    }
    if not found:
        return statement
    timeline = tuple(replace(entry, reduced=found.get(entry.entry)) for entry in statement.timeline)
    return replace(statement, timeline=timeline, reductions=(*found.values(),))
