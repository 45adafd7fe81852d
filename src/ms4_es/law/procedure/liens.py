"""The lien for unpaid abatement costs, and its release."""

from datetime import date

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    LienRecorded,
    LienReleased,
)
from ms4_es.domain.money import cents, dollars
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.costs import Bill
from ms4_es.law.receivables.account import Purse
from ms4_es.law.time.periods import day_told


def add_lien_terms(matter: Matter, bills: list[Bill], purse: Purse) -> None:
    for bill in bills:
        _add_right(matter, bill, purse)
    for lien in matter.of(LienRecorded):
        if release := matter.pack(lien).sections.get("lien_release"):
            term = matter.term("lien_release", release, lien, None)
            if released := matter.first_after(lien, LienReleased):
                term.done(released)
            elif any(lien.may_follow(bill.act) and bill.act.fact.number not in purse.account.covers for bill in bills):
                term.settle("waiting", "It is due once the abatement costs are paid.")
            else:
                term.notes.append("No abatement costs are owed, so the release is due now.")


def _add_right(matter: Matter, bill: Bill, purse: Purse) -> None:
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
        term.settle("waiting", f"It waits for {'the protest to be decided' if contest else 'the bill to be received'}.")


def check_lien(matter: Matter, bills: list[Bill], purse: Purse, lien: Act[LienRecorded]) -> None:
    cite, account = matter.power("lien", lien), purse.account_after(lien)
    account.settle(lien.at)
    amount, unpaid = cents(lien.fact.amount), account.unpaid(lien.at, "bill")
    if amount > unpaid:
        message = f"The lien is for {dollars(amount)}. It secures only unpaid abatement costs: {dollars(unpaid)}."
        matter.find("lien_excessive", cite, message, lien, amount=amount - unpaid)
    if "lien" in matter.pack(lien).sections:
        ends = {bill: bill.owner_has_until(bill.contest()) for bill in bills}
        early = {bill: end for bill, end in ends.items() if end is None or lien.day <= end.day}
        ripe = sum(account.unpaid(lien.at, "bill", number=bill.act.fact.number) for bill in bills if bill not in early)
        if not bills or (early and amount > ripe):
            known = [end.day + 1 for end in early.values() if end]
            lawful = date.fromordinal(max(known)) if early and len(known) == len(early) else None
            why = "the owner's time to protest or pay had not run" if bills else "no costs had been billed"
            matter.find("lien_premature", cite, f"{matter.told(lien)}: {why}.", lien, lawful_from=lawful)
