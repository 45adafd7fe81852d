"""The list of cases."""

from collections.abc import Iterable

from ms4_es.law.case_file import CasePosition
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot


def _rows(position: CasePosition) -> Iterable[Row]:
    record = position.record
    numbers = " ".join([citation.number for citation in position.citations])
    yield (
        position.status,
        record.acts[0].fact.at[:10],
        record.particulars.premises,
        record.particulars.respondent,
        numbers,
    )


CASES = Snapshot("cases", {"status": str, "opened": str, "premises": str, "respondent": str, "citations": str}, _rows)


def cases_opened(reader: Reader) -> list[Row]:
    """The cases opened within the days wanted, in the order of their ids."""
    return sorted(row for row in reader.rows(CASES) if reader.question.wants(row[3]))


def _answer(reader: Reader) -> Iterable[Row]:
    wanted = reader.question.status
    return (row for row in cases_opened(reader) if not wanted or row[2] in wanted)


PROJECTION = Projection(
    "cases",
    "Cases",
    {
        "case": "text",
        "town": "text",
        "status": "text",
        "opened": "when",
        "premises": "text",
        "respondent": "text",
        "citations": "text",
    },
    (CASES,),
    _answer,
    options=("status",),
)
