"""Daily fines: which periods of a cited violation are charged, and at what rate (Windsor § 3-176(c))."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.standing import ON_FINES, concerned_by, same_subject
from ms4_es.domain.events import AccrualExcused, DecisionEntered, PartyReleased
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import DAY, HORIZON, Instant
from ms4_es.law.enforcement.citations import CitedPeriod
from ms4_es.law.enforcement.cure import Cure, Notice, cure_under, governing
from ms4_es.law.enforcement.violations import amounts_for
from ms4_es.law.ordinance.pack import Daily, Pack, Readings
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.grid import CalendarGrid, Grid
from ms4_es.law.time.periods import TimePoint
from ms4_es.law.time.runs import Run, total


class Stretch(NamedTuple):
    """Periods that are treated alike."""

    first: int
    last: int
    rate: Cents | None  # None where they are not charged
    cause: AnyFact | None  # the excuse, appeal or citation that skips them, or the decision that sets their rate


class Uncharged(NamedTuple):
    since: Instant
    until: Instant
    cause: AnyFact


class Accrual(Struct, frozen=True, eq=False, gc=False):
    period: CitedPeriod
    rule: Daily
    cure: Cure | None
    held: str = ""  # why nothing is counted at all
    start: TimePoint | None = None
    grid: Grid | None = None
    stop: Instant = HORIZON
    stopped_by: AnyFact | None = None
    uncharged: Sequence[Uncharged] = ()
    stretches: Sequence[Stretch] = ()
    runs: Sequence[Run] = ()
    restored: Mapping[AnyFact, Cents] = {}  # by each vacating of a decision's daily amount


class _Rate(NamedTuple):
    """A decision's daily amount, for the periods from `first` until before `ended`."""

    first: int
    ended: int
    amount: Cents | None
    decision: AnyFact
    vacating: AnyFact | None


def accrual_of(
    record: CaseRecord, readings: Readings, notices: Sequence[Notice], period: CitedPeriod
) -> Accrual | None:
    """None where no pack, at the citation or since, has daily fines."""
    (rule, pack), cure = _daily_rule(record, period.first.act), None
    if rule is None:
        return None
    counts_from = pack.daily_from
    if counts_from == "cure":
        notice = governing(notices, period.violation, period.first.act)
        cure = cure_under(record, notice, period.violation) if notice else None
        if why_held := _why_held(pack, cure):
            return Accrual(period, rule, cure, why_held)
    if counts_from == "violation":
        start: TimePoint | None = _first_seen(record, rule, period)
    else:
        start = _counting_starts(readings, period, cure)
    if start is None:
        why_held = "Daily fines count from the citation's receipt, and no delivery is on record yet."
        return Accrual(period, rule, cure, why_held)
    in_advance = readings.part_period == "charged"
    if rule.unit == "calendar_day":
        grid: Grid = CalendarGrid(start.end, record.zone, in_advance=in_advance)
    else:
        grid = Grid(start.end, DAY * (7 if rule.unit == "week" else 1), in_advance=in_advance)
    stop, stopped_by = _counting_stops(record, period)
    last, uncharged = grid.owed_by(stop), _uncharged_spans(record, readings, period)
    if rule.spares_cited_periods:
        uncharged += _fined_already(record, period, start)
    rates = _decided_rates(record, period, grid, last)
    stretches = _stretches(record, period, grid, last, rates, uncharged)
    runs, restored = _runs(grid, stretches), {}
    for rate in rates:
        if vacating := rate.vacating:
            others = [other for other in rates if other is not rate]
            without = _runs(grid, _stretches(record, period, grid, last, others, uncharged))
            decided = (act.at for act in record.decisions if act.index < vacating.index and act.fact.kind in ON_FINES)
            before, after = (total(without, at) - total(runs, at) for at in (max(decided, default=0), vacating.at))
            restored[vacating] = after - before
    return Accrual(period, rule, cure, "", start, grid, stop, stopped_by, uncharged, stretches, runs, restored)


def _daily_rule(record: CaseRecord, citation: AnyFact) -> tuple[Daily | None, Pack]:
    """The first from the citation on, with the pack that says where it starts: its own, or else the citation's."""
    adoptions = record.town.adoptions_from(citation.at)
    for adoption in adoptions:
        if daily := adoption.pack.daily:
            return daily, (adoption if daily.counts_from else adoptions[0]).pack
    return None, adoptions[0].pack


def _why_held(pack: Pack, cure: Cure | None) -> str:
    if cure is None:
        notice = "notice that states a deadline" if pack.notice_sets_cure else "correction notice"
        return f"No {notice} came before the citation, so there is no period to count from."
    if cure.pending:
        return f"A timely plan (entry {cure.pending.entry}) stays daily fines until it is decided (reading)."
    return "" if cure.end else "The cure period has no known end yet."


def _first_seen(record: CaseRecord, rule: Daily, period: CitedPeriod) -> TimePoint:
    """Calendar days need no time. Hours start, as ever, at the end of a day that has none."""
    seen = period.violation.seen
    point = record.point(seen)
    return replace(point, at=seen.earliest, timed=True) if rule.unit == "calendar_day" else point


def _fined_already(record: CaseRecord, period: CitedPeriod, start: TimePoint) -> list[Uncharged]:
    """The first citation's fine is for the first period, and a later one's for the period in which it was issued."""
    spans = []
    for citation in period.citations:
        pack, first = record.pack(citation.act), citation is period.first
        if pack.fine.amounts:
            fine = amounts_for(record, pack, pack.fine, period.violation).amount(citation.act.fact.offence or 1)
            fined = bool(fine) and (first or not pack.fine.once_per_violation)
        else:
            fined = cents(citation.act.fact.amount or "0") > 0
        if fined and (period.withdrawn or not citation.withdrawn):
            at = start.end if first else citation.act.at
            spans.append(Uncharged(at, at + 1, citation.act))
    return spans


def _counting_starts(readings: Readings, period: CitedPeriod, cure: Cure | None) -> TimePoint | None:
    """At the end of the cure period, or, under one reading, at the first receipt of a citation if that is later."""
    if cure and readings.accrual_start == "cure_end":
        return cure.end
    receipts = [citation.served.received for citation in period.citations if citation.served.received]
    received = min(receipts, key=lambda point: point.at, default=None)
    return cure.end if received and cure and cure.end and cure.end.end >= received.end else received


def _counting_stops(record: CaseRecord, period: CitedPeriod) -> tuple[Instant, AnyFact | None]:
    """At the correction, the dismissal, the last citation's withdrawal or the party's release: the first of them."""
    violation = period.violation
    stop, by = HORIZON if violation.corrected is None else violation.corrected, violation.corrected_by
    for act in (violation.dismissed_by, period.withdrawn, *record.of(PartyReleased)):
        if act and act.earliest < stop:
            stop, by = act.earliest, act
    return stop, by


def _uncharged_spans(record: CaseRecord, readings: Readings, period: CitedPeriod) -> list[Uncharged]:
    """Excused time, and under one reading an undecided appeal."""
    spans = [
        Uncharged(record.zone.span(act.fact.since)[0], record.zone.span(act.fact.until)[1], act)
        for act in record.of(AccrualExcused)
        if period.violation.id in act.fact.violations
    ]
    for appeal in record.appeals if readings.appeal_stays_accrual == "yes" else ():
        filed, ended = appeal.filed, appeal.on(period.first.number).ended
        named = any(same_subject(filed.fact.number, citation.number) for citation in period.citations)
        if appeal.kind in ON_FINES and named and not appeal.automatic and filed.may_follow(period.violation.seen):
            spans.append(Uncharged(filed.earliest, ended.latest if ended else HORIZON, filed))
    return spans


def _decided_rates(record: CaseRecord, period: CitedPeriod, grid: Grid, last: int) -> list[_Rate]:
    """A decision's rate holds until it is vacated. A court that names none restores the ordinance's."""
    rates = []
    for decision in record.of(DecisionEntered):
        fact = decision.fact
        if fact.kind not in ON_FINES or decision.index < period.first.act.index:
            continue
        if (fact.daily_amount or fact.kind == "court") and period.violation.id in concerned_by(decision, record.acts):
            vacating = record.vacating_of(decision)
            periods = grid.owed_by(decision.at) + 1, (grid.owed_by(vacating.at) if vacating else last) + 1
            rates.append(_Rate(*periods, cents(fact.daily_amount) if fact.daily_amount else None, decision, vacating))
    return rates


def _stretches(
    record: CaseRecord, period: CitedPeriod, grid: Grid, last: int, rates: list[_Rate], uncharged: list[Uncharged]
) -> list[Stretch]:
    skips = [(*grid.overlapping(since, until), act) for since, until, act in uncharged]
    cuts = [grid.owed_by(start - 1) + 1 for start in record.town.starts[1:]]
    for decided in rates:
        cuts += decided.first, decided.ended
    for first, final, _ in skips:
        cuts += first, final + 1
    stretches: list[Stretch] = []
    for first, following in pairwise(sorted({1, last + 1, *[cut for cut in cuts if 1 <= cut <= last]})):
        rate, cause = None, None
        for decided in rates:
            if decided.first <= first < decided.ended:
                rate, cause = decided.amount, decided.decision
        if rate is None:
            rate, cause = _ordinance_rate(record, period, grid.owed_at(first)), None
        for since, final, act in skips:
            if since <= first <= final:
                rate, cause = None, act
        if stretches and stretches[-1][2:] == (rate, cause):
            first = stretches.pop().first
        stretches.append(Stretch(first, following - 1, rate, cause))
    return stretches


def _ordinance_rate(record: CaseRecord, period: CitedPeriod, charged_at: Instant) -> Cents | None:
    """The rate in force when a period is charged, or the one that the citation chose."""
    pack, citation = record.town.pack_at(charged_at), period.first.act.fact
    if (daily := pack.daily) is None:
        return None
    if daily.amounts:
        return amounts_for(record, pack, daily, period.violation).amount(citation.offence or 1)
    return cents(citation.daily_amount) if citation.daily_amount else None


def _runs(grid: Grid, stretches: list[Stretch]) -> list[Run]:
    return [run for first, last, rate, _ in stretches if rate is not None for run in grid.runs(first, last, rate)]
