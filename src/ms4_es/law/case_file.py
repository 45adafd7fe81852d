"""A case under its town's law. Every amount, deadline and finding is asked of a `CaseFile`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from msgspec import Struct

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.enforcement.citations import Citation
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.index import DEADLINES
from ms4_es.law.receivables.account import CaseAccount
from ms4_es.law.receivables.postings import Posting, Totals, restated
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

_AT = attrgetter("at")


class CasePosition(Struct, frozen=True, eq=False, dict=True):
    """Where a case stands after some of its facts. It holds from the last of them until the next."""

    case: Case
    respondent: PartyPosition

    @property
    def record(self) -> CaseRecord:
        return self.respondent.record

    @property
    def violations(self) -> Violations:
        return self.respondent.violations

    @property
    def citations(self) -> Sequence[Citation]:
        return self.respondent.citations

    @property
    def account(self) -> CaseAccount:
        return self.respondent.account

    def totals(self, now: Instant) -> Totals:
        return self.account.totals(now)

    def through(self, last: AnyFact) -> "CasePosition":
        """As it stood just after one of its facts."""
        return self if last is self.record.acts[-1] else CasePosition(self.case, self.respondent.through(last))

    @cached_property
    def deadlines(self) -> Sequence[DeadlineState]:
        party, present = self.respondent, self.record.by_type
        return [each for source, on in DEADLINES.items() if not on.isdisjoint(present) for each in source(party)]

    @property
    def closed_by(self) -> AnyFact | None:
        steps = self.record.of(e.CaseClosed, e.CaseReopened)
        return steps[-1] if steps and type(steps[-1].fact) is e.CaseClosed else None

    @property
    def status(self) -> str:
        record = self.record
        if self.closed_by:
            return "closed"
        if any(appeal.ended is None for appeal in record.appeals):
            return "contested"
        cited = [citation.act.index for citation in self.citations if not citation.withdrawn]
        decided = [act.index for act in (*record.decisions, *record.of(e.JudgmentEntered))]
        if cited or decided:
            return "decided" if max(decided, default=-1) > max(cited, default=-1) else "cited"
        if e.NoticeServed in record.by_type:
            return "noticed"
        if self.violations:
            return "observed"
        return "reported" if record.acts else "unopened"


class CaseFile:
    """A case with its facts in order, ready to be asked about any time."""

    def __init__(self, case: Case, town: Town, readings: Mapping[str, str] | None = None) -> None:
        self.case = case
        self.town = town
        self.acts = case.acts(town.zone)
        self._empty = CaseRecord.empty(town, case.opening_particulars(), readings)

    def _after(self, acts: Sequence[AnyFact]) -> CasePosition:
        return CasePosition(self.case, PartyPosition.of(self._empty.after(acts)))

    @cached_property
    def latest(self) -> CasePosition:
        return self._after(self.acts)

    def at(self, now: Instant) -> CasePosition:
        if not self.acts or now >= self.acts[-1].at:
            return self.latest
        return self._after(self.acts[: bisect_right(self.acts, now, key=_AT)])

    @cached_property
    def postings(self) -> Sequence[Posting]:
        """The whole stream, whose sum at any time is what the position at that time gives."""
        stream: Sequence[Posting] = ()
        for since, position in self._restatements():
            stream = restated(stream, position.account.postings, since) if since else position.account.postings
        return stream

    @property
    def counted_to(self) -> Day:
        """The last day on which a closure of the town's offices could change any answer."""
        points = [each.due for each in self.latest.deadlines]
        points += [charge.accrual.start for charge in self.latest.account.charges if charge.accrual]
        return max([self.acts[-1].day, *[point.counted_to for point in points if point]])

    def _restatements(self) -> Iterator[tuple[Instant, PartyPosition]]:
        """The fold stops only before each fact that reaches back. It gives each stop, after the time of the last."""
        since, done, record = 0, 0, self._empty
        for until in dict.fromkeys(act.at for act in self.latest.respondent.reaching_back()):
            count = bisect_left(self.acts, until, key=_AT)
            record = record.after(self.acts[done:count])
            yield since, PartyPosition.of(record)
            since, done = until, count
        yield since, self.latest.respondent
