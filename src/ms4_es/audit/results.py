"""What an audit reports."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from ms4_es.domain.answer import Answer
from ms4_es.reports.projection import ColumnKind, Report, Row

Result = Literal["passed", "failed", "untested"]
RESULTS: dict[Result, str] = {"passed": "passed", "failed": "failed", "untested": "could not be tested"}


@dataclass(frozen=True, slots=True)
class Fault:
    case: str | None
    entries: tuple[int, ...]
    message: str


@dataclass(frozen=True, slots=True)
class AuditTest:
    name: str
    title: str
    result: Result  # untested means that there was nothing to examine, which is no pass
    examined: int
    note: str
    faults: tuple[Fault, ...]


@dataclass(frozen=True, slots=True)
class Audit(Answer):
    as_of: date | datetime
    known_at: int
    passed: bool  # no test failed
    tests: tuple[AuditTest, ...]
    town: str | None = None  # if it was of one town

    def as_report(self) -> Report:
        """A row for each fault, and one for each test that has none."""
        rows: list[Row] = []
        for test in self.tests:
            details: list[Row] = [
                (fault.case, " ".join(map(str, fault.entries)), fault.message) for fault in test.faults
            ]
            for detail in details or [(None, None, test.note or None)]:
                rows.append((test.name, RESULTS[test.result], test.examined, len(test.faults), *detail))
        columns: dict[str, ColumnKind] = {"test": "text", "result": "text", "examined": "count", "faults": "count"}
        columns |= {"case": "text", "entries": "text", "message": "text"}
        return Report("audit", "Audit", self.as_of, self.known_at, columns, rows, town=self.town)
