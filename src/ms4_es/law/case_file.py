"""A case under its town's law. Every amount, deadline and finding is asked of a `CaseFile`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, place
from ms4_es.domain.case.found import HEARING_FINDINGS
from ms4_es.domain.case.parties import Debtors
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.derived import derived
from ms4_es.law.enforcement.citations import Citation
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.ordinance.town import Town
from ms4_es.law.parties import deadlines_of_all, owes, positions_in, violations_of_all
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.index import deadlines_of
from ms4_es.law.receivables.account import CaseAccount, cash_in
from ms4_es.law.receivables.as_found import as_found
from ms4_es.law.receivables.postings import Posting, Totals, restated
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

_AT = attrgetter("at")


class CasePosition(Struct, frozen=True, eq=False, dict=True):
    """Where a case stands after some of its facts. It holds from the last of them until the next."""

    case: Case
    record: CaseRecord  # of all its facts, as found
    parties: Sequence[PartyPosition]  # one for each debtor

    @classmethod
    def of(cls, case: Case, record: CaseRecord) -> "CasePosition":
        """A finding of fact reaches back, so each is a new fold, whose accounts are joined to those before it."""
        position, scenario = cls(case, record, positions_in(record)), Scenario()
        for finding in record.of(*HEARING_FINDINGS):
            scenario |= Scenario.found(finding.entry, finding.fact)
            acts = place(scenario.applied((act.entry, act.fact) for act in record.acts), record.zone)
            readings = {**scenario.readings, **(record.chosen_readings or {})}
            found = replace(record, chosen_readings=readings, debtors=Debtors(record.acts)).anew(acts)
            ruling = next(act for act in found.acts if act.fact is finding.fact)
            earlier = {act.entry for act in record.acts if act.index <= finding.index}
            accounts = {party.record.debtor: party.account for party in position.parties}
            parties = [
                replace(
                    party, account=as_found(accounts[party.record.debtor], party.account, party.record, ruling, earlier)
                )
                for party in positions_in(found)
            ]
            position = cls(case, found, parties)
        return position

    @derived
    def violations(self) -> Violations:
        return violations_of_all(self.record, self.parties) if len(self.parties) > 1 else self.parties[0].violations

    @property
    def citations(self) -> Sequence[Citation]:
        return sorted(
            [citation for party in self.parties for citation in party.citations],
            key=lambda citation: citation.act.index,
        )

    @property
    def appeals(self) -> Sequence[Appeal]:
        return [appeal for party in self.parties for appeal in party.record.appeals]

    @derived
    def account(self) -> CaseAccount:
        if len(self.parties) == 1:
            return self.parties[0].account
        accounts = [party.account for party in self.parties]
        return CaseAccount(
            [charge for account in accounts for charge in account.charges],
            [adjustment for account in accounts for adjustment in account.adjustments],
            cash_in(self.record),
            [posting for account in accounts for posting in account.postings],
            [off for account in accounts for off in account.write_offs],
        )

    def totals(self, now: Instant) -> Totals:
        return self.account.totals(now)

    def through(self, last: AnyFact) -> "CasePosition":
        """As it stood just after one of its facts."""
        if last is self.record.acts[-1]:
            return self
        record = self.record.through(last)
        return CasePosition(self.case, record, positions_in(record))

    def owed_by(self, party: str) -> "CasePosition":
        """Only what concerns one party: its own account first, and then those that it owes jointly."""
        return CasePosition(
            self.case, self.record, [position for position in self.parties if owes(party, position, self.record)]
        )

    def role_of(self, party: str) -> str:
        return next((act.fact.role for act in self.record.of(e.PartyAdded) if act.fact.party == party), "respondent")

    @property
    def people(self) -> Sequence[PartyPosition]:
        """The parties' own accounts."""
        return [party for party in self.parties if "," not in party.record.debtor]

    @derived
    def deadlines(self) -> Sequence[DeadlineState]:
        if e.PartyAdded not in self.record.by_type:
            return deadlines_of(self.parties[0])
        return [*deadlines_of_all([(party.record.debtor, deadlines_of(party)) for party in self.parties])]

    @property
    def closed_by(self) -> AnyFact | None:
        steps = self.record.of(e.CaseClosed, e.CaseReopened)
        return steps[-1] if steps and type(steps[-1].fact) is e.CaseClosed else None

    @property
    def status(self) -> str:
        record = self.record
        if self.closed_by:
            return "closed"
        if any(appeal.ended is None for appeal in self.appeals):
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

    def __init__(self, case: Case, town: Town, scenario: Scenario | None = None) -> None:
        self.case = case
        self.town = town
        self.acts = place(scenario.applied(case.live()), town.zone) if scenario else case.acts(town.zone)
        self._empty = CaseRecord.empty(town, case.opening_particulars(), scenario.readings if scenario else None)

    def _after(self, acts: Sequence[AnyFact]) -> CasePosition:
        return CasePosition.of(self.case, self._empty.after(acts))

    @derived
    def latest(self) -> CasePosition:
        return self._after(self.acts)

    def at(self, now: Instant) -> CasePosition:
        if not self.acts or now >= self.acts[-1].at:
            return self.latest
        return self._after(self.acts[: bisect_right(self.acts, now, key=_AT)])

    @derived
    def postings(self) -> Sequence[Posting]:
        """The whole stream, whose sum at any time is what the position at that time gives."""
        stream: Sequence[Posting] = ()
        for since, position in self._restatements():
            stream = restated(stream, position.account.postings, since) if since else position.account.postings
        return stream

    @property
    def counted_to(self) -> Day:
        """The last day on which a closure of the town's offices could change any answer."""
        points = [deadline.due for deadline in self.latest.deadlines]
        points += [charge.accrual.start for charge in self.latest.account.charges if charge.accrual]
        points += [each.due for charge in self.latest.account.charges for each in charge.late]
        return max([self.acts[-1].day, *[point.counted_to for point in points if point]])

    def _restatements(self) -> Iterator[tuple[Instant, CasePosition]]:
        """The fold stops only before each fact that reaches back. It gives each stop, after the time of the last."""
        since, done, record = 0, 0, self._empty
        for until in self._reaching_back():
            count = bisect_left(self.acts, until, key=_AT)
            record = record.after(self.acts[done:count])
            yield since, CasePosition.of(self.case, record)
            since, done = until, count
        yield since, self.latest

    def _reaching_back(self) -> list[Instant]:
        latest = self.latest
        if latest.record.of(*HEARING_FINDINGS):  # which facts reach back then differs from one version to the next
            return sorted({act.at for act in self.acts})
        return sorted({act.at for party in latest.parties for act in party.reaching_back()})
