"""What a projection is: tables derived from each case, and a report that reads them at any date."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from typing import Any, Literal, Protocol

from ms4_es.domain.answer import as_json
from ms4_es.domain.cashiering.payments import CaseCash
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.zone import HORIZON, Day, Instant, When
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import ENGINE

Row = tuple[Any, ...]
_LAYOUT = 2  # the version of the columns that all tables share; raising it rebuilds them
ColumnKind = Literal["text", "count", "number", "money", "when", "flag", "mixed"]  # mixed is text or a number


@cache
def iso_day(day: Day) -> str:
    """A day as rows hold it."""
    return date.fromordinal(day).isoformat()


@dataclass(frozen=True, eq=False)
class Table(ABC):
    """Rows of text, numbers and None. As stored, each starts with its case, its town, `since` and `until`."""

    name: str
    columns: Mapping[str, type]
    revision: int = field(default=1, kw_only=True)
    outlasts_facts: bool = field(default=False, kw_only=True)  # a case may have rows after all its facts are voided

    @cached_property
    def shape(self) -> str:
        return ",".join(f"{name}:{kind.__name__}" for name, kind in self.columns.items())

    @cached_property
    def signature(self) -> str:
        return f"{ENGINE}.{_LAYOUT}.{self.revision} {self.shape}"

    @abstractmethod
    def stored(self, file: CaseFile) -> Iterable[Row]: ...

    @abstractmethod
    def holding(self, file: CaseFile, position: CasePosition, now: Instant) -> Iterable[Row]:
        """The case, the town and the own columns of the rows that hold at a time."""


@dataclass(frozen=True, eq=False)
class History(Table):
    """Each row starts with the span of `as_of` in which it holds, so the stored table answers for any time."""

    rows: Callable[[CaseFile], Iterable[Row]]

    def stored(self, file: CaseFile) -> Iterable[Row]:
        return map((file.case.id, file.case.town).__add__, self.rows(file))

    def holding(self, file: CaseFile, position: CasePosition, now: Instant) -> Iterable[Row]:
        return [row[:2] + row[4:] for row in self.stored(file) if row[2] <= now < row[3]]


@dataclass(frozen=True, eq=False)
class Snapshot(Table):
    """Stored as a case stands after its last fact. For a time between its facts, that one case is worked out anew."""

    rows: Callable[[CasePosition], Iterable[Row]]

    def stored(self, file: CaseFile) -> Iterable[Row]:
        return map((file.case.id, file.case.town, file.acts[0].at, HORIZON).__add__, self.rows(file.latest))

    def holding(self, file: CaseFile, position: CasePosition, now: Instant) -> Iterable[Row]:
        return map((file.case.id, file.case.town).__add__, self.rows(position))


@dataclass(frozen=True, eq=False)
class Register(Table):
    """Its rows come from a town's own streams, whose ids begin with `under`. Each has that id in place of a case."""

    under: tuple[str, ...]
    rows: Callable[..., Iterable[Row]]  # takes one stream's entries and its town
    takes_session: bool = False  # `rows` takes the session before those, to read other entries

    def stored(self, file: CaseFile) -> Iterable[Row]:
        return ()

    def holding(self, file: CaseFile, position: CasePosition, now: Instant) -> Iterable[Row]:
        return ()


def _extent(file: CaseFile) -> Iterable[Row]:
    first, last = file.acts[0], file.acts[-1]
    return [(first.at, HORIZON, first.fact.at[:10], last.at, file.counted_to)]


# When each case opened, its last fact, and the last day on which a closure of the town's offices could bear on it.
EXTENTS = History("extents", {"opened": str, "last_fact": int, "counted_to": int}, _extent)


@dataclass(frozen=True)
class Question:
    """What a report was asked. `start` and `end` are the first and last day wanted."""

    as_of: When
    known_at: int
    town: str | None = None
    case: str | None = None
    start: date | None = None
    end: date | None = None
    status: frozenset[str] = frozenset()
    year: int | None = None
    opening_known_at: int | None = None

    def wants(self, day: str | None) -> bool:
        """Whether a stored date or time is within the days wanted."""
        if not (self.start or self.end):
            return True
        return day is not None and str(self.start or "") <= day[:10] <= str(self.end or date.max)


class TypedRows(Sequence[Row]):
    """A report's rows that already hold `Decimal` and `date` values, and are made only as they are read."""


class Reader(Protocol):
    question: Question
    towns: Mapping[str, Town]
    nows: Mapping[str, Instant]  # `as_of` in each town

    def rows(self, table: Table) -> Sequence[Row]:
        """The case, the town and the table's own columns, for the rows that hold at `as_of`. In no order."""

    def history(self, table: History) -> Sequence[Row]:
        """Every row as stored, whatever its span."""

    def entries(self, numbers: Iterable[int]) -> Iterable[AnyEntry]:
        """The entries themselves, for details that no table keeps."""

    def of_type(self, name: str) -> Iterable[AnyEntry]:
        """All the known entries of one type. It reads through the whole log."""

    def streams(self, prefix: str) -> Sequence[Sequence[AnyEntry]]:
        """The known entries of the towns' books, for each stream whose id begins so."""

    def case_cash(self) -> CaseCash:
        """The known payments, returns and refunds of all cases, from the entries themselves."""

    def of_all_cases(self) -> "Reader":
        """The same question, without its narrowing to one case."""

    def at(self, as_of: When, known_at: int | None = None) -> "Reader":
        """The same cases at another time, or on earlier knowledge."""

    def known_by(self, day: date) -> int | None:
        """The last entry recorded by the end of a day, or None if no case had been recorded by then."""


@dataclass(frozen=True)
class Projection:
    name: str
    title: str
    columns: Mapping[str, ColumnKind]
    tables: tuple[Table, ...]
    answer: Callable[[Reader], Iterable[Row]]  # money in cents, and dates and times as stored
    totals: tuple[str, ...] = ()  # the columns that it makes sense to add up
    options: tuple[str, ...] = ()  # which of status, year and opening_known_at it takes
    notes: Callable[[Reader], Iterable[str]] = lambda _: ()  # what its reader should be told, in sentences


@dataclass(frozen=True)
class Report:
    """Rows of `str`, `int`, `float`, `Decimal` (for money), `date`, `datetime` and None, under named columns."""

    name: str
    title: str
    as_of: When
    known_at: int
    columns: Mapping[str, ColumnKind]
    rows: Sequence[Row]
    totals: tuple[str, ...] = ()
    town: str | None = None  # if it was narrowed to one
    case: str | None = None
    start: date | None = None
    end: date | None = None
    asked: Mapping[str, str] = field(default_factory=dict)  # the rest of its question in words, such as its period
    notes: tuple[str, ...] = ()
    reproducible: bool = True  # whether asking again at `known_at` gives these rows, as it may not after a close

    def to_dicts(self) -> list[dict[str, Any]]:
        """The same data that the command line prints with `--format json`."""
        return [dict(zip(self.columns, map(as_json, row), strict=True)) for row in self.rows]
