"""A deadline as the engine works it out. Between two facts, its status depends on the time alone."""

from dataclasses import dataclass, field

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.ordinance.pack import Basis, Cite
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.statement.model import Status
from ms4_es.law.time.periods import Mark, Working


def status_at(now: Instant, rule: str, outcome: Status | None, due: Instant | None, moot_until: Instant) -> Status:
    """The one rule for a status, which stored projections apply too."""
    if now < moot_until:
        return "moot"
    if outcome:
        return outcome
    return "open" if due is None or now <= due else RULES[rule].expired


@dataclass(slots=True, eq=False)
class Term:
    rule: str
    cite: Cite
    trigger: AnyAct
    subject: str
    due: Mark | None
    basis: Basis
    not_before: Day | None = None
    outcome: Status | None = None
    moot_until: Instant = 0  # it is not needed until then, as while a credit still covers the fines
    answer: AnyAct | None = None
    notes: list[Working | str] = field(default_factory=list)

    def status(self, now: Instant) -> Status:
        return status_at(now, self.rule, self.outcome, self.due.at if self.due else None, self.moot_until)

    def done(self, act: AnyAct, at: Instant | None = None) -> None:
        """Met or late. `at` is when it counts as done, if that is not the act's own time."""
        in_time = self.due is None or (act.soonest if at is None else at) <= self.due.at
        self.outcome, self.answer = "met" if in_time else "late", act

    def settle(self, outcome: Status, why: str, act: AnyAct | None = None) -> None:
        self.outcome, self.answer = outcome, act
        self.notes.append(why)
