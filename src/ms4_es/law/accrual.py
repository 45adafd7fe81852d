"""Daily fines: which periods of a cited violation are charged, and at what rate."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import AccrualExcused
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.standing import ON_FINES, concerned_by, same_subject
from ms4_es.domain.zone import DAY, HORIZON, Instant
from ms4_es.law.citations import Spell
from ms4_es.law.cure import Cures
from ms4_es.law.grid import CalendarGrid, Grid
from ms4_es.law.matter import Matter
from ms4_es.law.pack import Daily
from ms4_es.law.periods import Mark
from ms4_es.law.runs import Run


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

    def runs(self) -> list[Run]:
        grid = self.grid
        if grid is None:
            return []
        return [
            run for first, last, rate, _ in self.stretches if rate is not None for run in grid.runs(first, last, rate)
        ]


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
    accrual.stretches = _stretches(matter, spell, grid, grid.owed_by(accrual.stop))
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
    by = accrual.stopped_by
    if by:
        found = by.fact.__dict__.get("corrected_at") if by is offence.corrected_by else None
        if len(found or by.fact.at) == 10:
            matter.time_missing(by, "stops daily fines, so the start of its day is used")


def _stretches(matter: Matter, spell: Spell, grid: Grid, last: int) -> list[Stretch]:
    skips = [(*grid.overlapping(since, until), act) for since, until, act in _uncharged_spans(matter, spell)]
    decided = _decided_rates(matter, spell, grid)
    cuts = {1, last + 1, *(first for first, _, _ in decided)}
    cuts.update(grid.owed_by(start - 1) + 1 for start in matter.town.starts[1:])
    for first, final, _ in skips:
        cuts.update((first, final + 1))
    stretches: list[Stretch] = []
    for first, following in pairwise(sorted(cut for cut in cuts if 1 <= cut <= last + 1)):
        rate, cause = next(((amount, act) for since, amount, act in reversed(decided) if since <= first), (None, None))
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


def _decided_rates(matter: Matter, spell: Spell, grid: Grid) -> list[tuple[int, Cents | None, AnyAct | None]]:
    """From which period each decision sets the rate. A court that names none restores the ordinance's."""
    rates: list[tuple[int, Cents | None, AnyAct | None]] = []
    for decision in matter.decisions:
        fact = decision.fact
        if fact.kind not in ON_FINES or decision.index < spell.first.act.index:
            continue
        if (fact.daily_amount or fact.kind == "court") and spell.offence.id in concerned_by(decision, matter.acts):
            rate = cents(fact.daily_amount) if fact.daily_amount else None
            rates.append((grid.owed_by(decision.at) + 1, rate, decision))
    return rates


def _uncharged_spans(matter: Matter, spell: Spell) -> list[tuple[Instant, Instant, AnyAct]]:
    spans: list[tuple[Instant, Instant, AnyAct]] = []
    for act in matter.of(AccrualExcused):
        if spell.offence.id in act.fact.violations:
            spans.append((matter.zone.span(act.fact.since)[0], matter.zone.span(act.fact.until)[1], act))
    if matter.readings.appeal_stays_accrual == "yes":
        for appeal in matter.appeals:
            filed = appeal.filed
            named = any(same_subject(filed.fact.number, citation.number) for citation in spell.citations)
            if filed.fact.kind in ON_FINES and named and filed.may_follow(spell.offence.seen):
                spans.append((filed.earliest, appeal.ended.latest if appeal.ended else HORIZON, filed))
                if not filed.timed:
                    matter.time_missing(filed, "stops daily fines, so the start of its day is used")
    return spans
