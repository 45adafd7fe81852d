"""The register of reductions as stored for its SQL view.

Working out a reduction takes the case before and after its transaction. No later entry changes the result, so the
stored rows are kept, and only new transactions are worked out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ms4_es.access.reductions import Reduction
from ms4_es.access.register import reductions_in, reductions_of_stream
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events.books import DEPOSITS, RECEIPTS
from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.reports.projection import History, Register, Row
from ms4_es.session import LedgerSession
from ms4_es.store.tables import Tables

_COLUMNS: dict[str, type] = {
    "entry": int,
    "type": str,
    "cents": int,
    **dict.fromkeys(("at", "recorded_at", "operator", "approver"), str),
    **dict.fromkeys(("authenticated", "routine", "delay_days"), int),
    "undid": str,
    "in_a_year": int,
}


def row_of(reduction: Reduction, town: Town) -> Row:
    """Its span, and the table's own columns."""
    entry, zone = reduction.entry, town.zone
    at = entry.fact.at if entry.case else zone.store(zone.read(entry.fact.at))
    what = entry.entry, entry.type, reduction.amount, at, zone.store(reduction.recorded)
    who = entry.operator, reduction.approver, int(reduction.authenticated), int(reduction.routine)
    return zone.span(at)[0], HORIZON, *what, *who, reduction.delay_days, reduction.undid, reduction.in_a_year


def _of_case(file: CaseFile, since: int = 0) -> list[Row]:
    return [row_of(reduction, file.town) for reduction in reductions_in(file, since)]


def _of_stream(session: LedgerSession, entries: Sequence[AnyEntry], town: Town) -> list[Row]:
    return [row_of(reduction, town) for reduction in reductions_of_stream(session, entries)]


REDUCTIONS = History("reductions", _COLUMNS, _of_case, outlasts_facts=True)
CASH_REDUCTIONS = Register("cash_reductions", _COLUMNS, (RECEIPTS, DEPOSITS), _of_stream, takes_session=True)


def incremental_rows(
    session: LedgerSession, case_ids: Sequence[str], position: int
) -> Callable[[CaseFile], Iterable[Row]]:
    """Like `REDUCTIONS.stored`, but reusing the rows stored through `position`."""
    stored: defaultdict[str, list[Row]] = defaultdict(list)
    with session.database.reading():
        for row in Tables(session.database).of_cases(REDUCTIONS.name, case_ids):
            stored[row[0]].append(row)

    def rows(file: CaseFile) -> Iterable[Row]:
        moved = any(entry.moved_from for entry in file.case.entries)
        if moved or any(adoption.entry > position for adoption in file.town.adoptions):  # the zone may have changed
            return REDUCTIONS.stored(file)
        kept = [row for row in stored[file.case.id] if row[4] <= position]
        return [*kept, *((file.case.id, file.town.id, *row) for row in _of_case(file, position))]

    return rows
