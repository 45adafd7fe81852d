"""Daily fines: which periods of a cited violation are charged, and at what rate."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import AccrualExcused, DecisionEntered, DecisionVacated
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.standing import ON_FINES, concerned_by, same_subject
from ms4_es.domain.zone import DAY, HORIZON, Instant
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import Daily
from ms4_es.law.procedure.citations import Spell
from ms4_es.law.procedure.cure import Cures
from ms4_es.law.time.grid import CalendarGrid, Grid
from ms4_es.law.time.periods import Mark
from ms4_es.law.time.runs import Run, total


class Stretch(NamedTuple):
    """Periods that are treated alike."""

    first: int
    last: int
    rate: Cents | None  # None where they are not charged
    cause: AnyAct | None  # the excuse or appeal that skips them, or the decision that sets their rate


@dataclass(slots=True, eq=False)
class Accrual:
    spell: Spell
    rule: Daily
    held: str = ""  # why nothing is counted at all
    start: Mark | None = None
    grid: Grid | None = None
    stop: Instant = HORIZON
    stopped_by: AnyAct | None = None
    stretches: list[Stretch] = field(default_factory=list)
    restored: dict[AnyAct, Cents] = field(default_factory=dict)  # by each vacating of a decision's daily amount

    def runs(self) -> list[Run]:
        return _runs(self.grid, self.stretches) if self.grid else []


class _Rate(NamedTuple):
    """A decision's daily amount, for the periods from `first` until before `ended`."""

    first: int
    ended: int
    amount: Cents | None
    decision: AnyAct
    vacating: AnyAct | None


def _runs(grid: Grid, stretches: list[Stretch]) -> list[Run]:
    return [run for first, last, rate, _ in stretches if rate is not None for run in grid.runs(first, last, rate)]


def accrue(matter: Matter, cures: Cures, spell: Spell) -> Accrual | None:
    """None where no pack, at the citation or since, has daily fines."""
    cited = spell.first.act
    rule = matter.pack(cited).daily
    if rule is None:
        later = zip(matter.town.starts, matter.town.adoptions, strict=True)
        rule = next((each.pack.daily for start, each in later if start > cited.at and each.pack.daily), None)
        if rule is None:
            return None
    accrual = Accrual(spell, rule)
    accrual.start = start = _start(matter, cures, accrual)
    if start is None:
        return accrual
    in_advance = matter.readings.part_period == "charged"
    if rule.unit == "calendar_day":
        grid: Grid = CalendarGrid(start.end, matter.zone, in_advance=in_advance)
    else:
        grid = Grid(start.end, DAY * (7 if rule.unit == "week" else 1), in_advance=in_advance)
    accrual.grid = grid
    _stop(matter, accrual)
    last = grid.owed_by(accrual.stop)
    rates = _decided_rates(matter, spell, grid, last)
    accrual.stretches = _stretches(matter, spell, grid, last, rates)
    for rate in rates:
        if vacating := rate.vacating:
            without = _runs(grid, _stretches(matter, spell, grid, last, [each for each in rates if each is not rate]))
            fixed = max(
                (act.at for act in matter.decisions if act.index < vacating.index and act.fact.kind in ON_FINES),
                default=0,
            )
            lost = [total(without, at) - total(accrual.runs(), at) for at in (fixed, vacating.at)]
            accrual.restored[vacating] = lost[1] - lost[0]
    return accrual


def _start(matter: Matter, cures: Cures, accrual: Accrual) -> Mark | None:
    spell, start = accrual.spell, None
    if "cure" in matter.pack(spell.first.act).periods:
        notice = cures.governing(spell.offence, spell.first.act)
        if notice is None:
            accrual.held = "No correction notice came before the citation, so there is no period to count from."
            return None
        cure = cures.under(notice, spell.offence)
        if cure.pending:
            accrual.held = (
                f"A timely plan (entry {cure.pending.entry}) stays daily fines until it is decided (reading)."
            )
            return None
        if cure.end is None:
            accrual.held = "The cure period has no known end yet."
            return None
        if matter.readings.accrual_start == "cure_end":
            return cure.end
        start = cure.end
    receipts = [citation.served.received for citation in spell.citations if citation.served.received]
    if not receipts:
        accrual.held = "Daily fines count from the citation's receipt, and no delivery is on record yet."
        return None
    received = min(receipts, key=lambda mark: mark.at)
    if start and start.end >= received.end:
        return start
    if received.guessed_from and accrual.rule.unit != "calendar_day":
        matter.time_missing(received.guessed_from, "starts a clock in hours, so the end of its day is used")
    return received


def _stop(matter: Matter, accrual: Accrual) -> None:
    offence = accrual.spell.offence
    if offence.corrected is not None:
        accrual.stop, accrual.stopped_by = offence.corrected, offence.corrected_by
    for act in (offence.dismissed_by, accrual.spell.withdrawn):
        if act and act.earliest < accrual.stop:
            accrual.stop, accrual.stopped_by = act.earliest, act
    if (by := accrual.stopped_by) and len(offence.corrected_on if by is offence.corrected_by else by.fact.at) == 10:
        matter.time_missing(by, "stops daily fines, so the start of its day is used")


def _stretches(matter: Matter, spell: Spell, grid: Grid, last: int, rates: list[_Rate]) -> list[Stretch]:
    skips = [(*grid.overlapping(since, until), act) for since, until, act in _uncharged_spans(matter, spell)]
    cuts = {1, last + 1, *(cut for each in rates for cut in each[:2])}
    cuts.update(grid.owed_by(start - 1) + 1 for start in matter.town.starts[1:])
    for first, final, _ in skips:
        cuts.update((first, final + 1))
    stretches: list[Stretch] = []
    for first, following in pairwise(sorted(cut for cut in cuts if 1 <= cut <= last + 1)):
        rate, cause = next((each[2:4] for each in reversed(rates) if each.first <= first < each.ended), (None, None))
        if rate is None:
            rate, cause = _pack_rate(matter, spell, grid.owed_at(first)), None
        for since, final, act in skips:
            if since <= first <= final:
                rate, cause = None, act
        if stretches and stretches[-1][2:] == (rate, cause):
            first = stretches.pop().first
        stretches.append(Stretch(first, following - 1, rate, cause))
    return stretches


def _pack_rate(matter: Matter, spell: Spell, charged_at: Instant) -> Cents | None:
    daily, citation = matter.town.pack_at(charged_at).daily, spell.first.act.fact
    if daily is None:
        return None
    if daily.amounts:
        return daily.amount(citation.offence or 1)
    return cents(citation.daily_amount) if citation.daily_amount else None


def _decided_rates(matter: Matter, spell: Spell, grid: Grid, last: int) -> list[_Rate]:
    """A decision's rate holds until it is vacated. A court that names none restores the ordinance's."""
    rates = []
    for decision in matter.of(DecisionEntered):
        fact = decision.fact
        if fact.kind not in ON_FINES or decision.index < spell.first.act.index:
            continue
        if (fact.daily_amount or fact.kind == "court") and spell.offence.id in concerned_by(decision, matter.acts):
            vacating = next((act for act in matter.of(DecisionVacated) if act.fact.entry == decision.entry), None)
            periods = grid.owed_by(decision.at) + 1, (grid.owed_by(vacating.at) if vacating else last) + 1
            rates.append(_Rate(*periods, cents(fact.daily_amount) if fact.daily_amount else None, decision, vacating))
    return rates


def _uncharged_spans(matter: Matter, spell: Spell) -> list[tuple[Instant, Instant, AnyAct]]:
    spans: list[tuple[Instant, Instant, AnyAct]] = []
    for act in matter.of(AccrualExcused):
        if spell.offence.id in act.fact.violations:
            spans.append((matter.zone.span(act.fact.since)[0], matter.zone.span(act.fact.until)[1], act))
    if matter.readings.appeal_stays_accrual == "yes":
        for appeal in matter.appeals:
            filed, ended = appeal.filed, appeal.on(spell.first.number).ended
            named = any(same_subject(filed.fact.number, citation.number) for citation in spell.citations)
            if filed.fact.kind in ON_FINES and named and filed.may_follow(spell.offence.seen):
                spans.append((filed.earliest, ended.latest if ended else HORIZON, filed))
                if not filed.timed:
                    matter.time_missing(filed, "stops daily fines, so the start of its day is used")
    return spans
