"""What waits on the town with no deadline, in the cases that are not closed."""

from collections.abc import Iterable

from ms4_es.law.case_file import CasePosition
from ms4_es.law.procedure.unanswered import WAITS, waits_in
from ms4_es.projection import Projection, Reader, Row, Snapshot


def _rows(position: CasePosition) -> Iterable[Row]:
    record = position.record
    for what, since, debtor in () if position.closed_by else waits_in(record, position.violations, position.parties):
        yield since.fact.at[:10], since.entry, what, debtor, record.particulars.premises


UNANSWERED = Snapshot("unanswered", {"began": str, "entry": int, "what": str, "party": str, "premises": str}, _rows)


def _answer(reader: Reader) -> Iterable[Row]:
    """The longest waiting first."""
    rows = sorted((row for row in reader.rows(UNANSWERED) if reader.question.wants(row[2])), key=lambda row: row[2:5])
    return [
        (case, town, party, what, WAITS[what], began, premises, entry)
        for case, town, began, entry, what, party, premises in rows
    ]


PROJECTION = Projection(
    "waiting",
    "Waiting on the town",
    {
        **dict.fromkeys(("case", "town", "party", "what", "title"), "text"),
        "since": "when",
        "premises": "text",
        "entry": "count",
    },
    (UNANSWERED,),
    _answer,
)
