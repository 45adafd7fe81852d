"""A case under its town's law. Every amount, deadline and finding is asked of a `CaseFile`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact, place
from ms4_es.domain.case.found import HEARING_FINDINGS
from ms4_es.domain.case.parties import is_personal, members
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.money import Cents
from ms4_es.domain.wording import listed
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.decisions import as_first_recorded, may_have_changed, names_no_sum, town_when
from ms4_es.law.derived import derived
from ms4_es.law.enforcement.citations import Citation
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.ordinance.town import Town
from ms4_es.law.parties import deadlines_of_all, owes, positions_in, violations_of_all
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.standing import Portion, with_liens
from ms4_es.law.procedure.index import deadlines_of
from ms4_es.law.receivables.account import CaseAccount, cash_in
from ms4_es.law.receivables.postings import Posting, Totals, restated
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, renewed
from ms4_es.law.versions import after_findings, bound_by_readings

_AT = attrgetter("at")


class CasePosition(Struct, frozen=True, eq=False, dict=True):
    """Where a case stands after some of its facts. It holds from the last of them until the next."""

    case: Case
    record: CaseRecord  # of all its facts, as found
    parties: Sequence[PartyPosition]  # one for each debtor
    reaching_back: Sequence[Instant] = ()  # the times of the facts that changed an earlier balance, before a finding
    bound: Mapping[int, Sequence[str]] = {}  # by entry: the parties that a reading holds for, unless it is all
    whole: "CasePosition | None" = None  # the case, if this is only one party's part of it

    @classmethod
    def of(cls, case: Case, record: CaseRecord) -> "CasePosition":
        parties = positions_in(record)
        if findings := record.of(*HEARING_FINDINGS):
            bound = bound_by_readings(case, record)
            return cls(case, *after_findings(record, parties, findings, bound), bound)
        return cls(case, record, parties)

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
        own = [self._by_debtor[party]] if party in self._by_debtor else []
        joint = [position for position in self._joint if owes(party, position, self.record)]
        return CasePosition(self.case, self.record, own + joint, whole=self.whole or self)

    @derived
    def _by_debtor(self) -> dict[str, PartyPosition]:
        return {party.record.debtor: party for party in self.parties}

    @derived
    def _joint(self) -> list[PartyPosition]:
        return [party for party in self.parties if "," in party.record.debtor]

    @derived
    def _roles(self) -> dict[str, str]:
        return {act.fact.party: act.fact.role for act in self.record.of(e.PartyAdded)}

    def name_of(self, debtor: str) -> str:
        """The names of all who owe an account. A party whose name is not known goes by its id."""
        accounts = (self.whole or self)._by_debtor
        return listed(accounts[party].record.particulars.respondent or f"party {party}" for party in members(debtor))

    def role_of(self, party: str) -> str:
        return self._roles.get(party, "respondent")

    @derived
    def portions(self) -> Mapping[str, Sequence[Portion]]:
        """What each debtor has unpaid, with its standing. Ask this of the whole case, since a lien is shared."""
        return with_liens(self.parties)

    @property
    def people(self) -> Sequence[PartyPosition]:
        """The parties' own accounts."""
        return [party for party in self.parties if "," not in party.record.debtor]

    @derived
    def deadlines(self) -> Sequence[DeadlineState]:
        if e.PartyAdded not in self.record.by_type:
            return deadlines_of(self.parties[0])
        if self.whole:  # a duty that all share, such as releasing a lien, depends on every party's account
            return [
                deadline
                for deadline in self.whole.deadlines
                if deadline.debtor in self._by_debtor or not is_personal(deadline.trigger.fact)
            ]
        return [*deadlines_of_all([(party.record.debtor, deadlines_of(party)) for party in self.parties])]

    def deadlines_at(self, now: Instant) -> list[DeadlineState]:
        """The deadlines, and today's renewal of any that falls due again each day."""
        again = (renewed(self.record.town, deadline, now) for deadline in self.deadlines if deadline.renewed_until)
        return [*self.deadlines, *filter(None, again)]

    @property
    def closed_by(self) -> AnyFact | None:
        steps = self.record.of(e.CaseClosed, e.CaseReopened)
        return steps[-1] if steps and type(steps[-1].fact) is e.CaseClosed else None

    @property
    def status(self) -> str:
        record = self.record
        if self.closed_by:
            return "closed"
        if any(not (appeal.ended or appeal.automatic) for appeal in self.appeals):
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
        self._opening = CaseRecord.empty(town, case.opening_particulars())
        if scenario:
            self._opening = replace(
                self._opening, chosen_readings=scenario.readings, party_readings=scenario.party_readings
            )
        self._supposed = scenario is not None and scenario != Scenario()

    @derived
    def _empty(self) -> CaseRecord:
        assessed = self._assessed({}, self.acts)
        return replace(self._opening, assessed=assessed) if assessed else self._opening

    def _assessed(self, sums: dict[int, Cents | None], acts: Sequence[AnyFact]) -> dict[int, Cents]:
        """What each decision that names no sum was worth when it was recorded, where anything since may bear on it.

        `sums` has those that are already worked out, under the entry that first recorded each.
        """
        assessed = {}
        for act in acts:
            if not (names_no_sum(act.fact) and (first := as_first_recorded(self.case, act.entry))):
                continue
            if self._supposed or may_have_changed(self.case, self.town, acts, act, first):
                if first.entry not in sums:
                    sums[first.entry] = None
                    known = Case([entry for entry in self.case.entries if entry.entry <= first.transaction[1]])
                    sums[first.entry] = CaseFile(known, town_when(self.town, first))._fixed_by(first.entry, sums)
                if (amount := sums[first.entry]) is not None:
                    assessed[act.entry] = amount
        return assessed

    def _fixed_by(self, decision: int, sums: dict[int, Cents | None]) -> Cents | None:
        place = next((act.index for act in self.acts if act.entry == decision), None)
        if place is None:
            return None
        acts = self.acts[: place + 1]
        record = replace(self._opening, assessed=self._assessed(sums, acts)).after(acts)
        adjustments = CasePosition.of(self.case, record).account.adjustments
        return next((adjustment.fixed_at for adjustment in adjustments if adjustment.act.entry == decision), None)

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
        points += [late.due for charge in self.latest.account.charges for late in charge.late]
        for deadline in self.latest.deadlines:
            period = deadline.counted[0] if deadline.renewed_until and deadline.counted else None
            if period and (period.runs_on or period.unit == "business_days"):
                return self.town.zone.day_of(deadline.renewed_until)
        return max([self.acts[-1].day, *[point.counted_to for point in points if point]])

    def _restatements(self) -> Iterator[tuple[Instant, CasePosition]]:
        """The position before each retroactive fact, and the last one. Each comes with the time that it starts from."""
        since, done, record = 0, 0, self._empty
        for until in self._reaching_back():
            count = bisect_left(self.acts, until, key=_AT)
            record = record.after(self.acts[done:count])
            yield since, CasePosition.of(self.case, record)
            since, done = until, count
        yield since, self.latest

    def _reaching_back(self) -> list[Instant]:
        latest = self.latest
        return sorted({*latest.reaching_back, *(act.at for party in latest.parties for act in party.reaching_back())})
