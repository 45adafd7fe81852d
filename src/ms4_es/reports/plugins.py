"""A town's own projection: what its function sees of a case, and how its rows are stored ahead of time."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from math import isfinite
from typing import Any

from ms4_es.domain.catalog import given_fields
from ms4_es.domain.zone import HORIZON, Instant, instant_of
from ms4_es.errors import LedgerError
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.procedure.collecting.standing import Sums
from ms4_es.law.time.deadlines import is_renewed
from ms4_es.law.time.runs import Run, fallen_due
from ms4_es.reports.projection import ColumnKind, Projection, Reader, Row, Table, iso_day
from ms4_es.session import LedgerSession

MOST_DAYS = 730  # how many days with a change are stored for one case, since daily fines may never end
_STORED_AS: dict[str, type] = {"text": str, "when": str, "count": int, "money": int, "flag": int, "number": float}
_RESERVED = ("case", "case_id", "town", "since", "until")


@dataclass
class _Moment:
    """A case at one time. Reading a figure moves `until` back to the next instant at which that figure may change."""

    position: CasePosition
    now: Instant
    until: Instant = HORIZON

    def may_change_at(self, *instants: Instant) -> None:
        self.until = min([self.until, *(instant for instant in instants if instant > self.now)])

    def follows(self, run: Run) -> None:
        if (count := fallen_due(run.first, run.step, run.times, self.now)) < run.times:
            self.may_change_at(run.first + count * run.step)

    def balances(self, position: CasePosition) -> dict[str, int]:
        for posting in position.account.postings:
            self.follows(posting.run)
            self.may_change_at(posting.owed_from, posting.reversed_at)
        totals = position.totals(self.now)
        return totals._asdict() | {"balance": totals.balance}


@dataclass(frozen=True)
class CaseView:
    """A case at one time, as a town's own projection sees it. Money is in whole cents, and dates are ISO 8601 text.

    It has `case`, `town`, `status`, `premises`, `respondent` and `facts`. Those are the facts that count, in order,
    each with `entry`, `type`, `at` and the fields that it was given.
    """

    case: str
    town: str
    status: str
    premises: str
    respondent: str | None
    facts: tuple[Mapping[str, Any], ...]
    _moment: _Moment = field(repr=False, compare=False)

    @cached_property
    def balances(self) -> Mapping[str, int]:
        """`fines` + `adjustments` + `costs` - `paid` = `balance`. Also `written_off`, `penalties` and `interest`."""
        return self._moment.balances(self._moment.position)

    @cached_property
    def parties(self) -> tuple[Mapping[str, Any], ...]:
        """Each has `party`, `name`, `role` and its own `balances`. A joint bill is in those of each who owes it."""
        moment, position = self._moment, self._moment.position
        return tuple(
            {
                "party": (party := own.record.debtor),
                "name": own.record.particulars.respondent,
                "role": position.role_of(party),
                "balances": moment.balances(position.owed_by(party)),
            }
            for own in position.people
        )

    @cached_property
    def standing(self) -> Mapping[str, Any]:
        """`claimed`, `contested`, `established`, `secured`, `barred`, `unpaid`, `next_barred_on` and `next_barred`."""
        moment, town = self._moment, self._moment.position.record.town
        portions = [
            (portion.run, portion.ground.course) for own in moment.position.portions.values() for portion in own
        ]
        sums = Sums(town, moment.now, portions)
        for run, course in portions:
            moment.follows(run)
            moment.may_change_at(course.established_at, course.barred_at)
        if day := sums.next_barred_on:
            moment.may_change_at(town.zone.start_of(day))
        coming = {"next_barred_on": day and iso_day(day), "next_barred": sums.next_barred}
        return {str(name): cents for name, cents in sums.by_standing.items()} | {
            "unpaid": sum(sums.by_standing.values()),
            **coming,
        }

    @cached_property
    def deadlines(self) -> tuple[Mapping[str, Any], ...]:
        """Each has `rule`, `title`, `subject`, `due` (or None), `status`, `owed_by`, `law`, `basis` and `entry`."""
        moment, now, zone = self._moment, self._moment.now, self._moment.position.record.zone
        for deadline in moment.position.deadlines:
            moment.may_change_at(deadline.moot_until, deadline.stayed_until)
            if deadline.due and not deadline.outcome:
                moment.may_change_at(deadline.due.at + 1)
            if is_renewed(deadline.status(now), deadline.renewed_until, now):
                moment.may_change_at(deadline.renewed_until, zone.start_of(zone.day_of(now) + 1))
        return tuple(
            {
                "rule": deadline.rule,
                "title": deadline.terms.title,
                "subject": deadline.subject,
                "due": deadline.due and deadline.due.when(zone).isoformat(),
                "status": deadline.status(now),
                "owed_by": deadline.terms.owed_by,
                "law": deadline.cite.law,
                "basis": deadline.basis,
                "entry": deadline.trigger.entry,
            }
            for deadline in moment.position.deadlines_at(now)
        )


def _lasting(position: CasePosition) -> Row:
    """The fields of a `CaseView` that only a fact can change."""
    record, particulars = position.record, position.record.particulars
    facts = tuple(
        {**given_fields(act.fact), "entry": act.entry, "type": type(act.fact).__name__, "at": act.fact.at}
        for act in record.acts
    )
    return position.case.id, record.town.id, position.status, particulars.premises, particulars.respondent, facts


@dataclass(frozen=True, eq=False)
class PluginTable(Table):
    """A case's rows are stored for each span of time, after its last fact, in which the figures read stay the same.

    Changes are stored for `MOST_DAYS`, counting from `window_start`. Outside that window a case has one empty row whose
    first column, `_outdated`, is 1, and a report works that case out anew.
    """

    rows: Callable[[CaseView], Iterable[Sequence[Any]]]
    window_start: Instant = 0

    def stored(self, file: CaseFile) -> Iterator[Row]:
        key, position = (file.case.id, file.case.town), file.latest
        lasting, since, now = _lasting(position), file.acts[0].at, file.acts[-1].at
        current, days = self._rows(lasting, moment := _Moment(position, now)), set()
        outdated = [(1, *[None] * (len(self.columns) - 1))]
        while (now := moment.until) < HORIZON:
            if now < self.window_start:
                moment, rows = _Moment(position, now, until=self.window_start), outdated
            else:
                days.add(file.town.zone.day_of(now))
                moment = _Moment(position, now)
                rows = self._rows(lasting, moment) if len(days) <= MOST_DAYS else outdated
            if rows != current:
                yield from ((*key, since, now, *row) for row in current)
                current, since = rows, now
        yield from ((*key, since, HORIZON, *row) for row in current)

    def holding(self, file: CaseFile, position: CasePosition, now: Instant) -> Iterable[Row]:
        return [(file.case.id, file.case.town, *row) for row in self._rows(_lasting(position), _Moment(position, now))]

    def _rows(self, lasting: Row, moment: _Moment) -> list[Row]:
        columns, view = [*self.columns.items()][1:], CaseView(*lasting, moment)  # type: ignore[call-arg]
        return [
            (0, *(_checked(value, *own) for value, own in zip(row, columns, strict=True))) for row in self.rows(view)
        ]


def window_start(session: LedgerSession, entry: int) -> Instant:
    """The start of the year in which an entry was recorded. It comes from the log, so a replay gives the same rows."""
    return instant_of(datetime(int(session.entry(max(1, entry)).recorded_at[:4]), 1, 1, tzinfo=UTC))


def as_stored_at(session: LedgerSession, table: Table, entry: int) -> Table:
    """The table with the window that it has when it is current to an entry. Only a plug-in's has a window."""
    return replace(table, window_start=window_start(session, entry)) if isinstance(table, PluginTable) else table


def _checked(value: Any, column: str, kind: type) -> Any:
    if (kind, type(value)) in ((float, int), (int, bool)):
        return kind(value)
    if value is not None and (type(value) is not kind or (isinstance(value, float) and not isfinite(value))):
        raise TypeError(f"column {column} got a value of the wrong type")
    return value


def define_projection(
    name: str,
    *,
    title: str,
    columns: Mapping[str, ColumnKind],
    rows: Callable[[CaseView], Iterable[Sequence[str | int | float | None]]],
    revision: int = 1,
) -> Projection:
    """A town's own projection, to name in an `ms4_es.projections` entry point.

    `rows` gives a case's rows from its `CaseView`, and must read nothing else, such as a clock. A column is `text`,
    `count`, `number`, `flag`, `money` (whole cents) or `when` (ISO 8601 text). The report adds the columns `case` and
    `town`. The SQL view is `ms4_v1_own_NAME`, and adds `case_id`, `town` and `_outdated`. Raise `revision` when `rows`
    changes, and the stored table is rebuilt.
    """
    for word in (name.replace("-", "_"), *columns):
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", word) or word in _RESERVED:
            raise LedgerError(f"projection {name}: {word!r} is reserved or not a short lower-case name; rename it")
    if unknown := [kind for kind in columns.values() if kind not in _STORED_AS]:
        raise LedgerError(f"projection {name}: {unknown[0]!r} is no kind of column; use one of {', '.join(_STORED_AS)}")
    kinds = {"_outdated": int} | {column: _STORED_AS[kind] for column, kind in columns.items()}
    table = PluginTable(f"own_{name.replace('-', '_')}", kinds, rows, revision=revision)
    dated = next((index for index, kind in enumerate(columns.values(), 2) if kind == "when"), None)

    def answer(reader: Reader) -> Iterable[Row]:
        every = (row[:2] + row[3:] for row in reader.rows(table))
        found = [row for row in every if dated is None or reader.question.wants(row[dated])]
        return sorted(found, key=lambda row: [(value is not None, value) for value in row])

    return Projection(name, title, {"case": "text", "town": "text", **columns}, (table,), answer)
