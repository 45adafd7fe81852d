"""What an audit reports."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal, Self

from ms4_es.domain.answer import Answer
from ms4_es.reports.projection import ColumnKind, Report, Row

Result = Literal["passed", "failed", "untested"]
RESULTS: dict[Result, str] = {"passed": "passed", "failed": "failed", "untested": "could not be tested"}


@dataclass(frozen=True, slots=True)
class Review:
    entry: int
    operator: str
    approved_by: str
    reason: str

    def __str__(self) -> str:
        return f"Reviewed by {self.operator} and {self.approved_by}, in entry {self.entry}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Fault:
    case: str | None
    entries: tuple[int, ...]
    message: str
    id: str = ""  # the same in every audit, until the fault changes
    review: Review | None = None


@dataclass(frozen=True, slots=True)
class AuditTest:
    name: str
    title: str  # what it looks for
    result: Result  # untested means that there was nothing to examine, which is no pass
    examined: int
    note: str
    faults: tuple[Fault, ...]
    reviewed: tuple[Fault, ...] = ()  # these don't fail it

    def in_words(self, fault: Fault) -> str:
        """A fault's message, less the code that a finding's has for programs."""
        return fault.message.partition(": ")[2] if self.name == "findings" else fault.message

    def with_faults(self, faults: Iterable[Fault]) -> Self:
        """The same test, with only some of its faults."""
        remaining = tuple(faults)
        return replace(self, faults=remaining, result="passed" if self.faults and not remaining else self.result)


@dataclass(frozen=True, slots=True)
class Audit(Answer):
    as_of: date | datetime
    known_at: int
    passed: bool  # no test failed
    tests: tuple[AuditTest, ...]
    town: str | None = None  # if it was of one town
    period: str | None = None  # in words, if it was of one period

    def as_report(self) -> Report:
        """A row for each fault, reviewed ones too, and one for each test that has no open fault."""
        rows: list[Row] = []
        for test in self.tests:
            counts = test.examined, len(test.faults)
            if not test.faults:
                rows.append((test.name, RESULTS[test.result], *counts, None, None, test.note or None, None, None))
            for fault in (*test.faults, *test.reviewed):
                about = fault.case, " ".join(map(str, fault.entries)), fault.message, fault.id
                review = str(fault.review) if fault.review else None
                rows.append((test.name, "reviewed" if review else "failed", *counts, *about, review))
        columns: dict[str, ColumnKind] = {"test": "text", "result": "text", "examined": "count", "faults": "count"}
        columns |= dict.fromkeys(("case", "entries", "message", "fault", "review"), "text")
        asked = {"Period": self.period} if self.period else {}
        return Report("audit", "Audit", self.as_of, self.known_at, columns, rows, town=self.town, asked=asked)
