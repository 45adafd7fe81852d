"""The illicit-discharge part of the MS4 annual report. Each count names its cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from statistics import median_high

from ms4_es.projection import Projection, Reader, Row
from ms4_projections.cases import CASES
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
_COLUMNS = ("town", "section", "item", "count", "place", "date", "ended", "days", "volume", "cause", "action", "cases")


def _row(town: str, section: str, item: str, cases: list[str], **rest: object) -> Row:
    given = {"town": town, "section": section, "item": item, "count": len(cases), **rest}
    return tuple((given | {"cases": ", ".join(sorted(set(cases)))}).get(column) for column in _COLUMNS)


def _days(since: str, until: str | None) -> int | None:
    return max(0, (date.fromisoformat(until[:10]) - date.fromisoformat(since[:10])).days) if until else None


def _answer(reader: Reader) -> Iterable[Row]:
    year = reader.question.year or reader.question.as_of.year
    if reader.question.as_of.year > year:
        reader = reader.at(date(year, 12, 31))
    places = {row[0]: row[4] for row in reader.rows(CASES)}
    facts, violations = sorted(reader.rows(FACTS)), sorted(reader.rows(VIOLATIONS), key=lambda row: (row[8], *row[:3]))
    for town in sorted(reader.nows):
        own = [row for row in facts if row[1] == town]
        yield from _complaints(town, str(year), own, places)
        yield from _discharges(town, str(year), [row for row in violations if row[1] == town and row[3]], places)
        for kind, item in _ENFORCEMENT.items():
            yield _row(town, "enforcement", item, [row[0] for row in own if row[5] == kind and row[4][:4] == str(year)])


def _complaints(town: str, year: str, facts: list[Row], places: dict[str, str]) -> Iterator[Row]:
    responses = defaultdict(list)
    for case, _, _, _, at, kind, *_ in facts:
        if kind in _RESPONSES:
            responses[case].append((at[:10], _RESPONSES[kind]))
    complaints = [
        (at[:10], case, *next((each for each in responses[case] if each[0] >= at[:10]), (None, None)))
        for case, _, _, _, at, kind, *_ in facts
        if kind == "ComplaintReceived" and at[:4] == year
    ]
    yield _row(town, "complaints", "Complaints received", [each[1] for each in complaints])
    yield _row(town, "complaints", "Complaints responded to", [each[1] for each in complaints if each[2]])
    for day, case, answered, how in sorted(complaints, key=lambda each: each[:2]):
        details = {"place": places[case], "date": day, "ended": answered, "days": _days(day, answered), "action": how}
        yield _row(town, "each complaint", "Complaint", [case], **details)


def _discharges(town: str, year: str, violations: list[Row], places: dict[str, str]) -> Iterator[Row]:
    """Those found in the year, and earlier ones that were still open in it. Exempt ones count once cited."""
    current = [row for row in violations if (row[4] or "9999") >= year]
    discharges = [row for row in current if row[6]]
    ended = [row for row in discharges if row[9] and row[9][:4] == year]
    days = [_days(row[8], row[9]) or 0 for row in ended]
    yield _row(town, "discharges", "Illicit discharges found", [row[0] for row in discharges if row[8][:4] == year])
    yield _row(town, "discharges", "Other violations found", [r[0] for r in current if not r[6] and r[8][:4] == year])
    yield _row(town, "discharges", "Discharges eliminated", [row[0] for row in ended])
    yield _row(town, "discharges", "Discharges still open", [row[0] for row in discharges if not row[4]])
    for item, figure in (("Median days to eliminate", median_high), ("Most days to eliminate", max)):
        yield _row(town, "discharges", item, [row[0] for row in ended], days=figure(days) if days else None)
    for case, *_, title, observed, corrected, volume, cause, action in (row[:13] for row in discharges):
        details = {"place": places[case], "date": observed, "ended": corrected, "days": _days(observed, corrected)}
        yield _row(town, "each discharge", title, [case], **details, volume=volume, cause=cause, action=action)


PROJECTION = Projection(
    "annual",
    "MS4 annual report: illicit discharges",
    {
        **dict.fromkeys(_COLUMNS, "text"),
        **dict.fromkeys(("count", "days"), "count"),
        **dict.fromkeys(("date", "ended"), "when"),
    },
    (CASES, FACTS, VIOLATIONS),
    _answer,
    options=("year",),
)
