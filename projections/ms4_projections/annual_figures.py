"""The illicit-discharge part of the MS4 annual report. Each count names its cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from statistics import median_high
from typing import NamedTuple

from ms4_es.reports.projection import Question, Reader, Row
from ms4_projections.cases import CASES
from ms4_projections.places import WHERE, places_by_case
from ms4_projections.timeline import FACTS
from ms4_projections.violations import VIOLATIONS

_RESPONSES = {
    "InspectionMade": "Inspected",
    "DischargeObserved": "Discharge found",
    "ViolationFound": "Violation found",
    "SampleTaken": "Sampled",
}
_ENFORCEMENT = {
    "NoticeServed": "Notices and orders served",
    "CitationIssued": "Citations issued",
    "CitationWithdrawn": "Citations withdrawn",
    "AppealFiled": "Appeals filed",
    "DecisionEntered": "Decisions entered",
    "AbatementCompleted": "Abatements by the town",
    "LienRecorded": "Liens recorded",
    "AccessSuspended": "Access suspended",
    "AccessTerminated": "Access terminated",
    "InjunctionSought": "Injunctions sought",
    "ReferralMade": "Referrals made",
    "SpillDiscovered": "Spills",
}
COLUMNS = ("town", "section", "item", "count", "place", "date", "ended", "days", "volume", "cause", "action", "cases")
DISCHARGE_COLUMNS = (
    *("town", "case", "violation", "place", *WHERE, "discharge"),
    *("found", "eliminated", "days", "status", "volume", "cause", "remedy"),
)


def _row(town: str, section: str, item: str, cases: list[str], **rest: object) -> Row:
    given = {"town": town, "section": section, "item": item, "count": len(cases), **rest}
    return tuple((given | {"cases": ", ".join(sorted(set(cases)))}).get(column) for column in COLUMNS)


def _days(since: str, until: str | None) -> int | None:
    return max(0, (date.fromisoformat(until[:10]) - date.fromisoformat(since[:10])).days) if until else None


class Span(NamedTuple):
    """The days that the report covers."""

    first: str
    last: str

    @classmethod
    def of_year(cls, year: int) -> "Span":
        return cls(f"{year}-01-01", f"{year}-12-31")

    @classmethod
    def asked(cls, question: Question) -> "Span":
        """The year, else the days given, else the year of `as_of`. A missing end is that of the other's year."""
        start, end = (None, None) if question.year else (question.start, question.end)
        year = cls.of_year(question.year or (start or end or question.as_of).year)
        return cls(str(start or year.first), str(end or year.last))

    def holds(self, when: str | None) -> bool:
        return when is not None and self.first <= when[:10] <= self.last

    def at_its_end(self, reader: Reader) -> Reader:
        return reader.at(date.fromisoformat(self.last)) if f"{reader.question.as_of:%Y-%m-%d}" > self.last else reader


def _current(reader: Reader, span: Span) -> list[Row]:
    """Violations found in the span, and earlier ones that were still open in it. Exempt ones count once cited."""
    rows = (row for row in reader.rows(VIOLATIONS) if row[3] and (row[4] or "9999") >= span.first)
    return sorted(rows, key=lambda row: (row[1], row[8], *row[:3]))


def figures(reader: Reader, span: Span) -> Iterable[Row]:
    reader = span.at_its_end(reader)
    places = {row[0]: row[4] for row in reader.rows(CASES)}
    facts, violations = sorted(reader.rows(FACTS)), _current(reader, span)
    for town in sorted(reader.nows):
        own = [row for row in facts if row[1] == town]
        yield from _complaints(town, span, own, places)
        yield from _discharges(town, span, [row for row in violations if row[1] == town], places)
        for kind, item in _ENFORCEMENT.items():
            yield _row(town, "enforcement", item, [row[0] for row in own if row[5] == kind and span.holds(row[4])])


def _complaints(town: str, span: Span, facts: list[Row], places: dict[str, str]) -> Iterator[Row]:
    responses = defaultdict(list)
    for case, _, _, _, at, kind, *_ in facts:
        if kind in _RESPONSES:
            responses[case].append((at[:10], _RESPONSES[kind]))
    complaints = [
        (at[:10], case, *next((item for item in responses[case] if item[0] >= at[:10]), (None, None)))
        for case, _, _, _, at, kind, *_ in facts
        if kind == "ComplaintReceived" and span.holds(at)
    ]
    yield _row(town, "complaints", "Complaints received", [complaint[1] for complaint in complaints])
    yield _row(
        town, "complaints", "Complaints responded to", [complaint[1] for complaint in complaints if complaint[2]]
    )
    for day, case, answered, how in sorted(complaints, key=lambda item: item[:2]):
        details = {"place": places[case], "date": day, "ended": answered, "days": _days(day, answered), "action": how}
        yield _row(town, "each complaint", "Complaint", [case], **details)


def _discharges(town: str, span: Span, current: list[Row], places: dict[str, str]) -> Iterator[Row]:
    discharges = [row for row in current if row[6]]
    ended = [row for row in discharges if span.holds(row[9])]
    days = [_days(row[8], row[9]) or 0 for row in ended]
    yield _row(town, "discharges", "Illicit discharges found", [row[0] for row in discharges if span.holds(row[8])])
    yield _row(town, "discharges", "Other violations found", [r[0] for r in current if not r[6] and span.holds(r[8])])
    yield _row(town, "discharges", "Discharges eliminated", [row[0] for row in ended])
    yield _row(town, "discharges", "Discharges still open", [row[0] for row in discharges if not row[4]])
    for item, figure in (("Median days to eliminate", median_high), ("Most days to eliminate", max)):
        yield _row(town, "discharges", item, [row[0] for row in ended], days=figure(days) if days else None)
    for case, _, _, _, _, _, _, title, observed, corrected, volume, cause, action, *_ in discharges:
        details = {"place": places[case], "date": observed, "ended": corrected, "days": _days(observed, corrected)}
        yield _row(town, "each discharge", title, [case], **details, volume=volume, cause=cause, action=action)


def discharge_table(reader: Reader, span: Span) -> Iterator[Row]:
    """One row to a discharge. Its place is the last known, since a case is often put on the map only for the report."""
    located, reader = places_by_case(reader), span.at_its_end(reader)
    premises = {row[0]: row[4] for row in reader.rows(CASES)}
    for row in _current(reader, span):
        case, town, violation, _, last_open, _, is_discharge, title, found, corrected, *how = row[:13]
        if is_discharge:
            status = "eliminated" if corrected else "dismissed" if last_open else "open"
            where = premises[case], *located.get(case, [None] * len(WHERE))
            yield town, case, violation, *where, title, found, corrected, _days(found, corrected), status, *how
