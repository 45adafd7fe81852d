"""Entries made long after the fact."""

from datetime import date, datetime
from functools import lru_cache

from ms4_es.audit.check import Check, Subject
from ms4_es.audit.results import Fault
from ms4_es.domain.case import Case
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import AppealFiled, EvidenceAttached
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, listed, plain
from ms4_es.domain.zone import Instant, instant_of
from ms4_es.law.case_file import CaseFile, CasePosition

_FAILED = ("missed", "late", "lapsed")


class LateEntries(Check):
    """Entries recorded more than 30 days, by default, after their fact. Those that cure a missed deadline, follow
    an appeal or lower a balance come first. A case that was imported whole is history, and is only counted."""

    name, title = "late_entries", "Entries made long after the fact"
    counts = ("examined", "history")

    def __init__(self, days: int) -> None:
        super().__init__()
        self.days = days
        self.history = 0
        self.lesser: list[Fault] = []

    def see(self, subject: Subject) -> None:
        case, zone = subject.file.case, subject.file.town.zone
        corrections = {case.voids[entry.replaces].entry for entry in case.entries if entry.replaces}
        positions: dict[int, CasePosition] = {}
        for entry in subject.live:
            recorded, day = _instant(entry.recorded_at), zone.day_of(subject.took_effect(entry))
            days = zone.day_of(recorded) - day
            if days > self.days and entry.channel == "import" and entry.transaction == case.entries[0].transaction:
                self.history += 1
                continue
            self.examined += 1
            if days > self.days and type(entry.fact) is not EvidenceAttached and entry.entry not in corrections:
                effects = _effects(subject.file, entry, recorded, positions)
                what = f"{title_of(entry.type)}, with effect from {brief(date.fromordinal(day))},"
                how = "imported into a known case" if entry.channel == "import" else "entered"
                message = f"{what} was {how} {days:,} days later by {entry.operator}."
                fault = Fault(case.id, (entry.entry,), message + (f" It {listed(effects)}." if effects else ""))
                (self.faults if effects else self.lesser).append(fault)

    def finish(self) -> None:
        self.faults += self.lesser
        if self.history:
            self.note = f"{counted(self.history, 'entry', 'entries')} of imported history could not be tested."


@lru_cache(maxsize=64)  # the entries of one transaction share it
def _instant(recorded_at: str) -> Instant:
    return instant_of(datetime.fromisoformat(recorded_at))


def _effects(file: CaseFile, entry: AnyEntry, recorded: Instant, positions: dict[int, CasePosition]) -> list[str]:
    """What the entry changed, on the day that it was made. `positions` keeps the case after each transaction."""
    entries, zone = file.case.entries, file.town.zone
    if entry.transaction <= file.case.in_its_town()[0].transaction:
        return []
    earlier = [stored for stored in entries if stored.entry < entry.transaction[0]]
    then = [stored for stored in entries if stored.entry <= entry.transaction[1]]
    without = earlier if entry.replaces else [stored for stored in then if stored is not entry]
    if len(then) not in positions:
        positions[len(then)] = (file if len(then) == len(entries) else CaseFile(Case(then), file.town)).at(recorded)
    before, after = CaseFile(Case(without), file.town).at(recorded), positions[len(then)]
    effects = []
    missed = {
        (deadline.rule, deadline.trigger.entry) for deadline in before.deadlines if deadline.status(recorded) in _FAILED
    }
    still = {
        (deadline.rule, deadline.trigger.entry) for deadline in after.deadlines if deadline.status(recorded) in _FAILED
    }
    if cured := sorted({rule for rule, _ in missed - still}):
        effects.append(f"cures a missed deadline ({listed(map(plain, cured))})")
    happened = zone.span(entry.fact.at)[0]
    if any(type(entry.fact) is AppealFiled and zone.span(entry.fact.at)[1] >= happened for entry in earlier):
        effects.append("follows an appeal, and is dated before it")
    if change := after.totals(recorded).balance - before.totals(recorded).balance:
        effects.append(f"{'lowers' if change < 0 else 'raises'} the balance by {dollars(abs(change))}")
    return effects
