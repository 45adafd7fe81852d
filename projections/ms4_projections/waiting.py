"""What waits on the town with no deadline."""

from collections.abc import Iterable

from ms4_es.domain.events import NO_LEGAL_EFFECT
from ms4_es.law.case_file import CasePosition
from ms4_es.law.procedure.unanswered import WAITS, waits_in
from ms4_es.law.review import outstanding
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot


def _rows(position: CasePosition) -> Iterable[Row]:
    """A closed case is left alone, until something that is entered or happens later leaves it unfinished."""
    record = position.record
    if not (closing := position.closed_by):
        for what, since, debtor in waits_in(record, position.violations, position.parties):
            yield since.fact.at[:10], since.entry, what, debtor, record.particulars.premises
    elif position.case.entries[-1].entry != closing.entry or record.acts[-1] is not closing:
        later = {act.entry for act in record.acts[closing.index + 1 :]}
        entries = [entry for entry in position.case.entries if entry.entry > closing.entry or entry.entry in later]
        no_effect = {entry.entry for entry in position.case.entries if isinstance(entry.fact, NO_LEGAL_EFFECT)}
        counting = {act.entry for act in record.acts} - no_effect
        counting |= {void.entry for voided, void in position.case.voids.items() if voided not in no_effect}
        changes = [entry for entry in entries if entry.entry in counting]
        if changes and any(outstanding(position, record.last_at)):
            yield changes[-1].fact.at[:10], changes[-1].entry, "closed_unfinished", None, record.particulars.premises


UNANSWERED = Snapshot(
    "unanswered", {"began": str, "entry": int, "what": str, "party": str, "premises": str}, _rows, revision=3
)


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
