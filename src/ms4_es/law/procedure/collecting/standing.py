"""The standing of every unpaid dollar: claimed, contested, established, secured or barred.

A position's unpaid charges are cut into portions that are treated alike. A portion holds until the next fact, and its
standing in between depends on the time alone, so the stored reports answer for any date. No balance depends on it.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON, Day, Instant
from ms4_es.law.derived import derived
from ms4_es.law.enforcement.citations import Citation, appeals_of, hearing_of
from ms4_es.law.enforcement.service_of_process import deadline_from, served
from ms4_es.law.ordinance.pack import Cite
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.hearings.court import court_deadlines, filing_missed, judgment_on, only_adds, pending_in_court
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.receivables.demands import barred_from, barred_through, covered_spans, due_on_its_day, fines_due
from ms4_es.law.receivables.time_to_pay import protests_of
from ms4_es.law.receivables.unpaid import unpaid_runs
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.periods import TimePoint
from ms4_es.law.time.runs import Run, fallen_due, once, total

StandingName = Literal["claimed", "contested", "established", "secured", "barred"]
STANDINGS: tuple[StandingName, ...] = get_args(StandingName)


class Course(NamedTuple):
    """How the standing of some amounts goes on, if nothing more is recorded."""

    standing: StandingName
    established_at: Instant = HORIZON
    barred_at: Instant = HORIZON
    rolling: bool = False  # each amount is barred by itself, when the time to demand it ends


class Ground(Struct, frozen=True, eq=False, gc=False):
    """A course, with what it rests on."""

    course: Course
    cite: Cite
    cause: AnyFact | None = None  # the appeal, decision, judgment or lien, or a citation that awaits its hearing
    right: DeadlineState | None = None  # the time to contest it, or else to pay it
    filing: DeadlineState | None = None  # the limit that bars an assessment
    undemanded: bool = False  # no demand notice, request for a hearing or decision covers it
    due: TimePoint | None = None  # when its citation fell due
    decision: AnyFact | None = None  # the one that fixed the fine, whatever has come of it since


class Portion(NamedTuple):
    """Unpaid amounts of one charge. Each is as old as its own instant in the run."""

    charge: Charge
    run: Run
    ground: Ground


class Sums:
    """The five standings at one time, and the next day on which something more is barred."""

    def __init__(self, town: Town, now: Instant, portions: Iterable[tuple[Run, Course]]) -> None:
        self.by_standing: dict[StandingName, Cents] = dict.fromkeys(STANDINGS, 0)
        coming: dict[Day, Cents] = {}
        for run, course in portions:
            for standing, part in standing_at(town, run, course, now):
                self.by_standing[standing] += total((part,), now)
                if standing != "barred" and (barring := _next_barred(town, part, course, now)):
                    coming[barring[0]] = coming.get(barring[0], 0) + barring[1]
        self.next_barred_on: Day | None = min(coming, default=None)
        self.next_barred: Cents = coming.get(self.next_barred_on or 0, 0)


def standing_at(town: Town, run: Run, course: Course, now: Instant) -> Iterator[tuple[StandingName, Run]]:
    """The amounts that are charged by a time, under their standing then."""
    run = run.before(now + 1)
    if now >= course.barred_at:
        barred = run.before(barred_through(town, run.first, now) + 1) if course.rolling else run
        if barred.times:
            yield "barred", barred
        run = run.after(barred.end - 1)
    if run.times:
        yield "established" if now >= course.established_at else course.standing, run


def _next_barred(town: Town, run: Run, course: Course, now: Instant) -> tuple[Day, Cents] | None:
    at = barred_from(town, due_on_its_day(town, run.first)) if course.rolling else course.barred_at
    if at >= HORIZON:
        return None
    through = barred_through(town, run.first, at) if course.rolling else now
    return town.zone.day_of(at), total((run,), through)


def portions_of(position: PartyPosition) -> Sequence[Portion]:
    """One account's unpaid charges, as found, with those that are still to come. Liens are left to `with_liens`."""
    position = position.as_found or position
    if "portions" not in vars(position):  # cached as `derived` would, since a position can't import this module
        vars(position)["portions"] = [*_portions(position)]
    portions: Sequence[Portion] = vars(position)["portions"]
    return portions


def _portions(position: PartyPosition) -> Iterator[Portion]:
    record = position.record
    if not (position.account.charges or position.account.cash):
        return
    citations: dict[AnyFact, Citation] = {citation.act: citation for citation in position.citations}
    documents: dict[AnyFact, _CitedFines] = {}
    for charge, runs, raised_by in unpaid_runs(record, position.account, position.allocation):
        act = charge.act
        if raised_by and raised_by in record.decisions:
            later = [made.act for made in _decisions_on(position, charge) if made.act.index > raised_by.index]
            *earlier, last = raised_by, *(each for each in later if each in record.decisions and not only_adds(each))
            ground = _assessed(position, last, earlier)
        elif act in citations:
            citation = documents.get(act) or documents.setdefault(act, _CitedFines(position, citations[act]))
            if charge.kind == "daily":
                yield from citation.daily_portions(charge, runs)
                continue
            ground = citation.ground_of_its_fine()
        else:
            ground = _other_charge(position, act)
        for run in runs:
            yield Portion(charge, run, ground)


def unpaid_assessments(position: PartyPosition) -> set[int]:
    """The entries of the decisions that fixed some fine which is still unpaid."""
    return {ground.decision.entry for charge, _, ground in portions_of(position) if ground.decision and charge.is_fine}


def assessment_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    return court_deadlines(position, unpaid_assessments(position))


def _lapsing(right: DeadlineState | None, cite: Cite) -> Ground:
    """A charge is claimed until a right has lapsed. With no such right it is established at once (reading)."""
    if right is None:
        return Ground(Course("established"), cite)
    return Ground(Course("claimed", right.due.at + 1 if right.due else HORIZON), right.cite, right=right)


def _contested(position: PartyPosition, appeal: Appeal) -> Ground:
    pack = position.record.pack(appeal.filed)
    period = pack.periods.get("court_appeal") if appeal.kind == "court" else None
    period = pack.periods.get("cost_protest") if appeal.kind == "abatement_cost" else period
    return Ground(Course("contested"), period or pack.section("appeal"), appeal.filed)


def _judged(position: PartyPosition, judgment: AnyFact) -> Ground:
    return Ground(Course("secured"), position.record.pack(judgment).cited("periods.court_filing"), judgment)


def _assessed(position: PartyPosition, decision: AnyFact, earlier: Sequence[AnyFact] = ()) -> Ground:
    """The ground of what a decision fixed. `earlier` has the decisions before it that fixed the same amounts."""
    record, cite = position.record, position.record.pack(decision).section("decision")
    if is_a(decision, e.DecisionEntered) and decision.fact.kind == "abatement_cost":
        return Ground(Course("established"), record.pack(decision).periods.get("cost_hearing") or cite, decision)
    if appeal := pending_in_court(record, decision):
        return replace(_contested(position, appeal), decision=decision)
    for act in (*earlier, decision):
        if judgment := judgment_on(record, act):
            return replace(_judged(position, judgment), decision=decision)
    filing = filing_missed(record, decision)
    barred_at = filing.due.at + 1 if filing and filing.due else HORIZON
    return Ground(Course("established", HORIZON, barred_at), cite, decision, filing=filing, decision=decision)


def _other_charge(position: PartyPosition, act: AnyFact) -> Ground:
    record = position.record
    if is_a(act, e.CostsBilled):
        for appeal in protests_of(record, act):
            if not appeal.ended:
                return _contested(position, appeal)
        if decisions := [made for made in _decisions_on(position, act) if made.act.entry not in record.vacated]:
            return _assessed(position, decisions[-1].act)
        service = served(record, act, "bill")
        right = deadline_from(record, "cost_protest", service, "") or deadline_from(record, "cost_payment", service, "")
        return _lapsing(right, record.pack(act).unsettled)
    if is_a(act, e.JudgmentEntered):
        return _judged(position, act)
    return _assessed(position, act) if act in record.decisions else _lapsing(None, record.pack(act).unsettled)


def _decisions_on(position: PartyPosition, subject: AnyFact | Charge) -> list[Adjustment]:
    """The decisions, vacated ones too, that fixed a charge, or a citation's or bill's own sum."""
    return [
        adjustment
        for adjustment in position.account.adjustments
        if any(charge is subject or (charge.act is subject and charge.kind != "daily") for charge in adjustment.scope)
    ]


class _CitedFines:
    """What has been done about one citation's fines. Its costs and late charges follow its own fine."""

    def __init__(self, position: PartyPosition, citation: Citation) -> None:
        record, act = position.record, citation.act
        self.position, self.citation, self.act = position, citation, act
        self.due = fines_due(record, citation.served)
        self.pending = [appeal for appeal in appeals_of(record, citation) if not appeal.ended]
        self.demands = [demand for demand in record.of(e.DemandNoticeSent) if demand.may_follow(act)]
        pack = record.pack(act)
        self.needs_demand = pack.hearings.requested_after == "demand_notice" and "hearing_request" in pack.periods
        self.judgments = record.of(e.JudgmentEntered)  # only one with no decision before it stands by itself
        if self.judgments and (decided := record.of(e.DecisionEntered)):
            self.judgments = [judgment for judgment in self.judgments if judgment.index < decided[0].index]

    @derived
    def barred_at(self) -> Instant:
        return barred_from(self.position.record.town, self.due)

    @derived
    def uncontested(self) -> Ground:
        """The ground of a fine that nothing has been done about."""
        record, service = self.position.record, self.citation.served
        if hearing := hearing_of(record, self.citation):
            rule = record.pack(self.act).hearings.every_citation or record.pack(self.act).unsettled
            if hearing.ended and not hearing.withdrawn:  # these are daily fines since the ruling
                return Ground(Course("established"), rule)
            return Ground(Course("claimed"), rule, self.act)
        if self.needs_demand:
            right = period_deadline(record.town, "hearing_request", self.act, None)
        else:
            right = deadline_from(record, "hearing_request", service, "") or deadline_from(
                record, "payment", service, ""
            )
        return _lapsing(right, record.pack(self.act).unsettled)

    def ground_of_its_fine(self) -> Ground:
        decisions = _decisions_on(self.position, self.act)
        return self._ground(self.act.at, decisions, *self._covers(daily=False), rolling=False)

    def daily_portions(self, charge: Charge, runs: Sequence[Run]) -> Iterator[Portion]:
        decisions, (demanded, requested) = _decisions_on(self.position, charge), self._covers(daily=True)
        cuts = {edge for after, through, _ in (*demanded, *requested) for edge in (after, through) if edge}
        cuts.update(act.at for act in (*self.judgments, *[decision.act for decision in decisions]))
        cuts.update(start - 1 for start in self.position.record.town.starts[1:])
        due_at = self.due.at if self.due else HORIZON
        edges = sorted({*cuts, due_at, HORIZON})
        grounds: dict[Instant, Ground] = {}
        for run in runs:
            while run.times and run.first <= HORIZON:
                edge = edges[bisect_right(edges, run.first - 1)]
                if edge not in grounds:
                    grounds[edge] = self._ground(run.first, decisions, demanded, requested, rolling=edge > due_at)
                ground = grounds[edge]
                if ground.course.rolling:
                    town = self.position.record.town
                    barred_at = barred_from(town, due_on_its_day(town, run.first))
                    ground = replace(ground, course=ground.course._replace(barred_at=barred_at))
                count = fallen_due(run.first, run.step, run.times, edge)
                yield Portion(charge, run._replace(times=count), ground)
                run = run.after(edge)

    def _covers(self, *, daily: bool) -> tuple["Spans", "Spans"]:
        """What the demand notices cover, and what the undecided requests for a hearing do."""
        record, requests = self.position.record, [appeal.filed for appeal in self.pending]
        return (
            [*covered_spans(record, self.due, self.demands, daily=daily)] if self.demands else [],
            [*covered_spans(record, self.due, requests, daily=daily)] if requests else [],
        )

    def _ground(
        self, charged: Instant, decisions: Sequence[Adjustment], demanded: "Spans", requested: "Spans", *, rolling: bool
    ) -> Ground:
        position, record = self.position, self.position.record
        demand = _covering(demanded, charged)
        fixing: list[AnyFact] = []
        for decision in decisions:
            if decision.demand is None:
                fixes = charged <= decision.act.at
            else:  # a default adds only what its notices covered
                fixes = demand is not None and demand.index <= decision.demand.index
            if fixes and not (only_adds(decision.act) and any(_held_at(record, act, decision.act) for act in fixing)):
                fixing.append(decision.act)
        if fixing := [act for act in fixing if act.entry not in record.vacated]:
            return _assessed(position, fixing[-1], fixing[:-1])
        for judgment in self.judgments:
            if charged <= judgment.at and judgment.may_follow(self.act):
                return _judged(position, judgment)
        decided = any(decision.act.entry not in record.vacated for decision in decisions)
        if appeal := next((appeal for appeal in self.pending if appeal.kind == "hearing" or not decided), None):
            ground = _contested(position, appeal)
            if _covering(requested, charged):
                return ground
        elif demand and self.needs_demand:
            right = period_deadline(record.town, "hearing_request", demand, record.point(demand))
            ground = _lapsing(right, record.pack(demand).unsettled)
        else:
            ground = self.uncontested
        if demand:
            return ground
        if rolling:
            rolling = "demand_notice" in record.town.pack_at(charged).periods
            course = ground.course._replace(rolling=rolling)
        else:
            course = ground.course._replace(barred_at=self.barred_at)
        return replace(ground, course=course, undemanded=True, due=self.due)


Spans = Sequence[tuple[Instant, Instant, AnyFact]]


def _held_at(record: CaseRecord, decision: AnyFact, default: AnyFact) -> bool:
    """Whether a later default left a decision's fines alone. One that was entered in its place did not."""
    if (vacating := record.vacating_of(decision)) is None:
        return True
    papers = record.of(e.CitationIssued, e.DemandNoticeSent)
    return vacating.day > default.day and any(decision.index < paper.index < default.index for paper in papers)


def _covering(spans: Spans, charged: Instant) -> AnyFact | None:
    return next((notice for after, through, notice in spans if after < charged <= through), None)


def with_liens(parties: Sequence[PartyPosition]) -> dict[str, Sequence[Portion]]:
    """Each debtor's portions. A lien is on the premises: up to its sum, it secures the earlier bills."""
    portions = {party.record.debtor: portions_of(party) for party in parties}
    record = parties[0].record
    liens = [lien for lien in record.of(e.LienRecorded) if not record.first_after(lien, e.LienReleased)]
    if not liens:
        return portions
    room = {lien: cents(lien.fact.amount) for lien in liens}
    unpaid = [(debtor, portion) for debtor, own in portions.items() for portion in own]
    secured: dict[str, list[Portion]] = {debtor: [] for debtor in portions}
    beyond_the_liens: set[AnyFact] = set()  # the bills whose late charges are not secured
    for debtor, portion in sorted(unpaid, key=lambda item: (item[1].charge.act.index, item[1].charge.kind != "bill")):
        charge, run, ground = portion
        eligible = is_a(charge.act, e.CostsBilled) and ground.course.standing != "contested"
        for lien in liens:
            if not (eligible and run.each + run.part and lien.may_follow(charge.act)):
                continue
            by_lien = Ground(Course("secured"), record.pack(lien).section("lien"), lien)
            if charge.kind != "bill":
                ground = ground if charge.act in beyond_the_liens else by_lien
            elif part := min(room[lien], run.each):
                room[lien] -= part
                secured[debtor].append(Portion(charge, once(run.first, part), by_lien))
                run = once(run.first, run.each - part)
        if run.each + run.part:
            secured[debtor].append(Portion(charge, run, ground))
            if charge.kind == "bill":
                beyond_the_liens.add(charge.act)
    return {**secured}
