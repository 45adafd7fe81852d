"""The bill for abatement, its protest, and the lien."""

from datetime import date

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    AbatementCompleted,
    CostsBilled,
    DecisionEntered,
    HearingHeld,
    HearingScheduled,
    LienRecorded,
    LienReleased,
)
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.standing import Appeal, same_subject
from ms4_es.domain.zone import Day, read_stored
from ms4_es.law.collection import met_by_payment
from ms4_es.law.hearing import Right, use_rights
from ms4_es.law.matter import Matter
from ms4_es.law.money import Purse
from ms4_es.law.periods import Mark, day_told
from ms4_es.law.serving import period_from, serve
from ms4_es.law.terms import Term


class _Bill:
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
            appeal
            for appeal in matter.appeals
            if appeal.filed.fact.kind == "abatement_cost"
            and appeal.filed.may_follow(act)
            and same_subject(appeal.filed.fact.number, act.fact.number)
        ]

    def contest(self, before: Act[LienRecorded] | None = None) -> Appeal | None:
        standing = [a for a in self.appeals if not a.withdrawn and (before is None or a.filed.index < before.index)]
        return standing[-1] if standing else None

    def owner_has_until(self, contest: Appeal | None) -> Mark | None:
        """The end of the owner's time to protest or pay, or None while it is unknown."""
        if contest is None:
            return None if None in self.ends else max(filter(None, self.ends), key=lambda end: end.at, default=None)
        if contest.ended and (period := self.matter.pack(contest.ended).periods.get("cost_after_decision")):
            return self.matter.run(period, self.matter.mark(contest.ended), contest.ended, "yes")
        return None


def add_cost_terms(matter: Matter, purse: Purse) -> None:
    for work in matter.of(AbatementCompleted):
        term = matter.period("cost_notice", work, matter.mark(work))
        if term and (billed := matter.first_after(work, CostsBilled)):
            term.done(billed)
    bills = [_Bill(matter, act) for act in matter.of(CostsBilled)]
    rights: list[Right] = [(bill.protest, bill.appeals) for bill in bills if bill.protest]
    use_rights(matter, rights)
    for bill in bills:
        _settle_payment(matter, bill, purse)
        _add_lien(matter, bill, purse)
    for appeal in matter.appeals:
        if appeal.filed.fact.kind == "abatement_cost":
            _add_hearing(matter, appeal)
    for lien in matter.of(LienRecorded):
        _check_lien(matter, lien, bills, purse)


def _settle_payment(matter: Matter, bill: _Bill, purse: Purse) -> None:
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


def _add_lien(matter: Matter, bill: _Bill, purse: Purse) -> None:
    cite = matter.pack(bill.act).sections.get("lien")
    if cite is None:
        return
    term, contest = matter.term("lien", cite, bill.act, None, bill.subject), bill.contest()
    cover = purse.account.covers.get(bill.act.fact.number)
    if (end := bill.owner_has_until(contest)) and not (cover and not cover.paid):
        first = term.not_before = end.day + 1
        term.basis = "assumed" if contest else term.basis
        term.notes.append(lambda: [*end.working(), f"A lien may be recorded from the next day, {day_told(first)}."])
    if lien := matter.first_after(bill.act, LienRecorded):
        term.done(lien)
    elif cover:
        term.settle("moot", "Nothing is owed on the bill.", cover.act)
    elif end is None:
        term.settle(
            "waiting", "It waits for the protest to be decided." if contest else "It waits for the bill's receipt."
        )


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


def _first_lawful_day(bill: _Bill, lien: Act[LienRecorded]) -> Day | None:
    end = bill.owner_has_until(bill.contest(before=lien))
    return end.day + 1 if end else None


def _check_lien(matter: Matter, lien: Act[LienRecorded], bills: list[_Bill], purse: Purse) -> None:
    cite, account = matter.power("lien", lien), purse.account_after(lien)
    account.settle(lien.at)
    amount, unpaid = cents(lien.fact.amount), account.unpaid(lien.at, "bill")
    if amount > unpaid:
        message = (
            f"The lien is for {dollars(amount)}. It secures only unpaid abatement costs, which were {dollars(unpaid)}."
        )
        matter.find("lien_excessive", cite, message, lien, amount=amount - unpaid)
    billed = [bill for bill in bills if lien.may_follow(bill.act)]
    if "lien" in matter.pack(lien).sections:
        days = {bill: _first_lawful_day(bill, lien) for bill in billed}
        early = {bill: day for bill, day in days.items() if day is None or lien.day < day}
        ripe = sum(account.unpaid(lien.at, "bill", number=b.act.fact.number) for b in billed if b not in early)
        if not billed or (early and amount > ripe):
            known = [day for day in early.values() if day]
            lawful = date.fromordinal(max(known)) if early and len(known) == len(early) else None
            why = "the owner's time to protest or pay had not run" if billed else "no costs had been billed"
            matter.find("lien_premature", cite, f"{matter.told(lien)}: {why}.", lien, lawful_from=lawful)
    if release := matter.pack(lien).sections.get("lien_release"):
        term = matter.term("lien_release", release, lien, None)
        if released := matter.first_after(lien, LienReleased):
            term.done(released)
        elif any(bill.act.fact.number not in purse.account.covers for bill in billed):
            term.settle("waiting", "It is due once the abatement costs are paid.")
        else:
            term.notes.append("No abatement costs are owed, so the release is due now.")
