"""A case's acts up to some point, and what the procedures conclude from them."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter
from typing import Any, TypeVar, cast

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.case import Parties
from ms4_es.domain.events import AppealFiled, DecisionEntered, DecisionVacated, Event
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.standing import Appeal, appeals_in
from ms4_es.domain.zone import When
from ms4_es.law.ordinance.calendar import PastCalendar
from ms4_es.law.ordinance.pack import Cite, Pack, PeriodName, Readings, SectionName, Span
from ms4_es.law.ordinance.rules import FINDINGS, RULES
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Finding, Level
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import Mark, RunsOn, mark_of, run, told

F = TypeVar("F", bound=Event)
_IN_ORDER = attrgetter("index")


class Matter:
    """Working that is put off must not refer to the matter: with no cycle, an assessment is freed at once."""

    def __init__(self, town: Town, acts: Sequence[AnyAct], parties: Parties, readings: Readings) -> None:
        self.town = town
        self.zone = town.zone
        self.acts = acts
        self.parties = parties
        self.readings = readings
        self.terms: list[Term] = []
        self.findings: dict[tuple[str, int, str], Finding] = {}
        self.by_type: dict[type[Event], list[Act[Any]]] = {}
        for act in acts:
            self.by_type.setdefault(type(act.fact), []).append(act)
        self.vacated: set[int] = set()
        self.decisions: list[Act[DecisionEntered]] = []
        if DecisionEntered in self.by_type:
            self.vacated = {act.fact.entry for act in self.of(DecisionVacated)}
            self.decisions = [act for act in self.of(DecisionEntered) if act.entry not in self.vacated]
        self.appeals: list[Appeal] = appeals_in(acts) if AppealFiled in self.by_type else []

    def of(self, *kinds: type[F]) -> Sequence[Act[F]]:
        """The acts of some types, in order."""
        found: Sequence[Act[F]] = ()
        for kind in kinds:
            if own := self.by_type.get(kind):
                found = sorted([*found, *own], key=_IN_ORDER) if found else own
        return found

    def first_after(self, start: AnyAct, *kinds: type[F]) -> Act[F] | None:
        for act in self.of(*kinds):
            if act.may_follow(start):
                return act
        return None

    def pack(self, act: AnyAct) -> Pack:
        return self.town.pack_at(act.at)

    def mark(self, act: AnyAct) -> Mark:
        return mark_of(act, self.zone)

    def told(self, act: AnyAct) -> str:
        return told(act, self.zone)

    def run(self, span: Span, start: Mark, act: AnyAct, runs_on: RunsOn = "no") -> Mark | None:
        """The end of a period that `act` gave rise to, or None if the calendar does not reach it."""
        if span.unit == "hours" and start.guessed_from:
            self.time_missing(start.guessed_from, "starts a clock in hours, so the end of its day is used")
        try:
            return run(span, start, self.town, runs_on)
        except PastCalendar:
            year = date.fromordinal(self.town.calendar.last).year
            message = f"A deadline falls after {year}, where the calendar ends. Adopt a pack with a later `through`."
            self.find("calendar_exceeded", self.pack(act).unsettled, message, act)
            return None

    def period(self, rule: PeriodName, trigger: AnyAct, start: Mark | None, subject: str = "") -> Term | None:
        """Adds the deadline of a period, under the rule in force at its start. With no start yet, it waits."""
        period = self.town.pack_at(start.at if start else trigger.at).periods.get(rule)
        if period is None:
            return None
        due = start and self.run(period, start, trigger, RULES[rule].runs_on)
        term = self.term(rule, period, trigger, due, subject)
        if due is None:
            term.outcome = "waiting"
        return term

    def term(self, rule: str, cite: Cite, trigger: AnyAct, due: Mark | None, subject: str = "") -> Term:
        term = Term(rule, cite, trigger, subject, due, cite.basis)
        self.terms.append(term)
        return term

    def power(self, name: SectionName, act: AnyAct) -> Cite:
        """The section behind an act. Remedies are cumulative, so one that the ordinance lacks is only noted."""
        pack = self.pack(act)
        if name not in pack.sections:
            message = f"{self.told(act)}: the ordinance has no section on this, so it must rest on other law."
            self.find("power_not_in_ordinance", pack.unsettled, message, act)
        return pack.section(name)

    def find(
        self,
        code: str,
        cite: Cite,
        message: str,
        *acts: AnyAct,
        about: str = "",
        level: Level | None = None,
        amount: Cents | None = None,
        lawful_from: When | None = None,
    ) -> None:
        """Adds a finding, once for each act at fault and each thing that it is `about`."""
        entries = tuple(dict.fromkeys(act.entry for act in acts))
        money = None if amount is None else decimal(amount)
        finding = Finding(code, level or FINDINGS[code][0], cite.law, cite.basis, message, entries, money, lawful_from)
        self.findings.setdefault((code, entries[0], about), finding)

    def time_missing(self, act: AnyAct, effect: str) -> None:
        self.find("time_missing", self.pack(act).unsettled, f"{self.told(act)} has no time. It {effect}.", act)


def typed(act: AnyAct, kind: type[F]) -> Act[F] | None:
    return cast(Act[F], act) if isinstance(act.fact, kind) else None
