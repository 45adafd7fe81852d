"""The bill for abatement, and its protest."""

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    AbatementCompleted,
    CostsBilled,
    DecisionEntered,
    HearingHeld,
    HearingScheduled,
)
from ms4_es.domain.standing import Appeal, same_subject
from ms4_es.domain.zone import read_stored
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.collection import met_by_payment
from ms4_es.law.procedure.hearing import Right, use_rights
from ms4_es.law.procedure.service_of_process import period_from, serve
from ms4_es.law.receivables.account import Purse
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import Mark, day_told


class Bill:
    """One bill's periods."""

    def __init__(self, matter: Matter, act: Act[CostsBilled]) -> None:
        self.matter = matter
        self.act = act
        self.subject = f"bill {act.fact.number}"
        served = serve(matter, act, "bill")
        self.protest = period_from(matter, "cost_protest", served, self.subject)
        self.payment = period_from(matter, "cost_payment", served, self.subject)
        self.ends = [term.due for term in (self.protest, self.payment) if term]
        self.appeals = [
            appeal.on(act.fact.number)
            for appeal in matter.appeals
            if appeal.filed.fact.kind == "abatement_cost"
            and appeal.filed.may_follow(act)
            and same_subject(appeal.filed.fact.number, act.fact.number)
        ]

    def contest(self) -> Appeal | None:
        return next((appeal for appeal in reversed(self.appeals) if not appeal.withdrawn), None)

    def owner_has_until(self, contest: Appeal | None) -> Mark | None:
        """The end of the owner's time to protest or pay, or None while it is unknown."""
        if contest is None:
            return None if None in self.ends else max(filter(None, self.ends), key=lambda end: end.at, default=None)
        if contest.ended and (period := self.matter.pack(contest.ended).periods.get("cost_after_decision")):
            return self.matter.run(period, self.matter.mark(contest.ended), contest.ended, "yes")
        return None


def add_cost_terms(matter: Matter, purse: Purse) -> list[Bill]:
    for work in matter.of(AbatementCompleted):
        term = matter.period("cost_notice", work, matter.mark(work))
        if term and (billed := matter.first_after(work, CostsBilled)):
            term.done(billed)
    bills = [Bill(matter, act) for act in matter.of(CostsBilled)]
    rights: list[Right] = [(bill.protest, bill.appeals) for bill in bills if bill.protest]
    use_rights(matter, rights)
    for bill in bills:
        _settle_payment(matter, bill, purse)
    for appeal in matter.appeals:
        if appeal.filed.fact.kind == "abatement_cost":
            _add_hearing(matter, appeal)
    return bills


def _settle_payment(matter: Matter, bill: Bill, purse: Purse) -> None:
    term, contest = bill.payment, bill.contest()
    if term is None:
        return
    decided = contest and contest.ended and bill.owner_has_until(contest)
    if decided:
        term.due, term.basis, term.outcome = decided, "assumed", None
        term.notes.append("After a protest, the time to pay runs again from the decision (assumed).")
    if cover := purse.account.covers.get(bill.act.fact.number):
        met_by_payment(term, cover, None if decided else contest)
    elif contest and not decided:
        term.settle("stayed", "A protest stays it (reading).", contest.filed)


def _add_hearing(matter: Matter, protest: Appeal) -> None:
    term = matter.period("cost_hearing", protest.filed, matter.mark(protest.filed))
    if term is None:
        return
    for act in matter.of(HearingScheduled, HearingHeld, DecisionEntered):
        if act.fact.kind == "abatement_cost" and act.may_follow(protest.filed):
            term.done(act)
            _check_hearing_date(matter, term)
            return
    if protest.withdrawn:
        term.settle("moot", "The protest was withdrawn.", protest.ended)


def _check_hearing_date(matter: Matter, term: Term) -> None:
    act = term.answer
    if act and type(act.fact) is HearingScheduled and term.due and term.outcome == "met":
        day = read_stored(act.fact.hearing_at).toordinal()
        if day > term.due.day:
            message = (
                f"The hearing was scheduled in time, but for {day_told(day)}. "
                f"The section can also be read to need the hearing itself by {day_told(term.due.day)}."
            )
            matter.find("cost_hearing_distant", term.cite, message, act)
