"""A deadline as the law works it out. Between two facts, its status depends on the time alone."""

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.zone import Day, Instant
from ms4_es.law.ordinance.pack import Basis, Cite, Period, PeriodName
from ms4_es.law.ordinance.rules import RULES, DeadlineRule, Status
from ms4_es.law.ordinance.town import Town
from ms4_es.law.time.periods import TimePoint, Working, period_end


def status_at(
    now: Instant,
    expired: Status,
    outcome: Status | None,
    due: Instant | None,
    moot_until: Instant,
    stayed_until: Instant = 0,
) -> Status:
    """The one rule for a status, which stored projections apply too."""
    if now < moot_until:
        return "moot"
    if now < stayed_until:
        return "stayed"
    if outcome:
        return outcome
    return "open" if due is None or now <= due else expired


class DeadlineState(Struct, frozen=True, eq=False, gc=False):
    rule: str
    cite: Cite
    trigger: AnyFact
    due: TimePoint | None = None
    subject: str = ""
    outcome: Status | None = None
    counted: tuple[Period, TimePoint] | None = None  # the period and the start that it was counted from
    answer: AnyFact | None = None
    not_before: Day | None = None
    moot_until: Instant = 0  # it is not needed until then, as while a credit still covers the fines
    notes: tuple[Working | str, ...] = ()
    rests_on: Basis | None = None  # where that is less sure than its section
    stayed_until: Instant = 0  # as until a continued hearing's time, or an installment's
    debtor: str = RESPONDENT
    own: DeadlineRule | None = None  # for a step, which a pack may have declared
    renewed_until: Instant = 0  # once it is missed, it falls due again each day until then, for later daily fines

    @property
    def terms(self) -> DeadlineRule:
        return self.own or RULES[self.rule]

    @property
    def basis(self) -> Basis:
        return self.rests_on or self.cite.basis

    def status(self, now: Instant) -> Status:
        return status_at(
            now, self.terms.expired, self.outcome, self.due.at if self.due else None, self.moot_until, self.stayed_until
        )

    def done(self, act: AnyFact | None, at: Instant | None = None) -> "DeadlineState":
        """Met or late, if there is an act. `at` is when it counts as done, if that is not the act's own time."""
        if act is None:
            return self
        in_time = self.due is None or (act.soonest if at is None else at) <= self.due.at
        return replace(self, outcome="met" if in_time else "late", answer=act, stayed_until=0)

    def settled(self, outcome: Status, why: str, act: AnyFact | None = None) -> "DeadlineState":
        return replace(self, outcome=outcome, answer=act, notes=(*self.notes, why), stayed_until=0)

    def noting(self, *notes: Working | str) -> "DeadlineState":
        return replace(self, notes=self.notes + notes)


def is_renewed(status: Status, renewed_until: Instant, now: Instant) -> bool:
    return status == "missed" and now < renewed_until


def renewed(town: Town, deadline: DeadlineState, now: Instant) -> DeadlineState | None:
    """While fines are being barred a day at a time, the notice that would save the rest is due today."""
    if not is_renewed(deadline.status(now), deadline.renewed_until, now):
        return None
    today = town.zone.day_of(now)
    why = "The oldest fines are barred, and later ones follow in turn. A notice sent today saves the rest (reading)."
    due = TimePoint(town.zone.end_of(today), today, False, lambda: [why])
    return replace(deadline, due=due, counted=None, renewed_until=0)


def period_deadline(
    town: Town, rule: PeriodName, trigger: AnyFact, start: TimePoint | None, subject: str = ""
) -> DeadlineState | None:
    """The deadline of a period, under the pack in force at its start, if that has one. With no start yet, it waits."""
    period = town.pack_at(start.at if start else trigger.at).periods.get(rule)
    if period is None:
        return None
    return counted_deadline(town, DeadlineState(rule, period, trigger, None, subject), period, start)


def counted_deadline(town: Town, deadline: DeadlineState, period: Period, start: TimePoint | None) -> DeadlineState:
    if start is None:
        return replace(deadline, outcome="waiting")
    due = period_end(period, start, town, deadline.terms.runs_on)
    return replace(deadline, due=due, outcome=None if due else "waiting", counted=(period, start))
