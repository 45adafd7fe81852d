"""The lien for unpaid abatement costs, and its release (Norwich § 21-150)."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.law.findings import Found, rule
from ms4_es.law.ordinance.pack import Cite
from ms4_es.law.position import Parties, PartyPosition
from ms4_es.law.procedure.collecting.bills import Bill, bills_in
from ms4_es.law.procedure.collecting.installments import agreements_in
from ms4_es.law.receivables.allocation import allocate
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import describe_day

Lien = DatedFact[e.LienRecorded]


def lien_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for bill in bills_in(record):
        if cite := record.pack(bill.act).sections.get("lien"):
            yield _right_to_a_lien(position, bill, cite)
    for lien in record.of(e.LienRecorded):
        if cite := record.pack(lien).sections.get("lien_release"):
            yield _release(position, DeadlineState("lien_release", cite, lien))


def _right_to_a_lien(position: PartyPosition, bill: Bill, cite: Cite) -> DeadlineState:
    number, end = bill.act.fact.number, bill.owner_has_until
    right, cover = DeadlineState("lien", cite, bill.act, None, f"bill {number}"), position.allocation.covers.get(number)
    if end and not (cover and not cover.paid):
        working, first = end.working, end.day + 1
        right = right.noting(lambda: [*working(), f"A lien may be recorded from the next day, {describe_day(first)}."])
        right = replace(right, not_before=first, rests_on=bill.rests_on)
    if lien := position.record.first_after(bill.act, e.LienRecorded):
        return right.done(lien)
    if cover:
        return right.settled("moot", "Nothing is owed on the bill.", cover.act)
    awaited = "the protest to be decided" if bill.contest else "the bill to be received"
    return right if end else right.settled("waiting", f"It waits for {awaited}.")


def _release(position: PartyPosition, duty: DeadlineState) -> DeadlineState:
    record, lien = position.record, duty.trigger
    if released := record.first_after(lien, e.LienReleased):
        return duty.done(released)
    bills = [bill.fact.number for bill in record.of(e.CostsBilled) if lien.may_follow(bill)]
    if any(number not in position.allocation.covers for number in bills):
        return duty.settled("waiting", "It is due once the abatement costs are paid.")
    if _secures_interest(record, lien):
        now = record.last_at
        if any(position.allocation.unpaid(now, "interest", number=number) for number in bills):
            return duty.settled("waiting", "It is due once the interest on the abatement costs is paid too.")
    return duty.noting("No abatement costs are owed, so the release is due now.")


def _secures_interest(record: CaseRecord, lien: AnyFact) -> bool:
    interest = record.pack(lien).collections.interest
    return interest is not None and interest.secured_by_lien


def _billed(case: Parties, lien: Lien) -> Iterator[tuple[Bill, Cents, bool]]:
    """A lien is on the premises, so it rests on all bills: what was unpaid of each, and whether it was stayed."""
    for then in [party.as_things_stood(lien) for party in case.parties if e.CostsBilled in party.record.by_type]:
        allocation, agreements = allocate(then.record, then.account, lien.at, through=lien), agreements_in(then)
        for bill in bills_in(then.record):
            covering = [agreement for agreement in agreements if agreement.covers(bill.act)]
            stayed = bool(covering) and lien.latest < covering[-1].kept_until
            yield bill, allocation.unpaid(lien.at, "bill", number=bill.act.fact.number), stayed


@rule("sections.lien", e.LienRecorded)
def lien_within_costs(lien: Lien, case: Parties) -> Iterator[Found]:
    """A lien secures only unpaid abatement costs."""
    unpaid = 0
    for party in [party.as_things_stood(lien) for party in case.parties if e.CostsBilled in party.record.by_type]:
        allocation = allocate(party.record, party.account, lien.at, through=lien)
        unpaid += allocation.unpaid(lien.at, "bill")
        for bill in party.record.of(e.CostsBilled) if _secures_interest(case.record, lien) else ():
            unpaid += allocation.unpaid(case.record.zone.end_of(lien.day), "interest", number=bill.fact.number)
    if (amount := cents(lien.fact.amount)) > unpaid:
        message = f"The lien is for {dollars(amount)}. It secures only unpaid abatement costs: {dollars(unpaid)}."
        yield Found("lien_excessive", message, lien, amount=amount - unpaid)


@rule("sections.lien", e.LienRecorded)
def lien_after_the_owners_time(lien: Lien, case: Parties) -> Iterator[Found]:
    """A lien waits until the owner's time to protest or pay has run, and while installments are kept up."""
    bills = [*_billed(case, lien)]
    ends = {bill: None if stayed else bill.owner_has_until for bill, _, stayed in bills}
    early = {bill: end for bill, end in ends.items() if end is None or lien.day <= end.day}
    ripe = sum(unpaid for bill, unpaid, _ in bills if bill not in early)
    if "lien" in case.record.pack(lien).sections and (not bills or (early and cents(lien.fact.amount) > ripe)):
        known = [end.day + 1 for end in early.values() if end]
        lawful = date.fromordinal(max(known)) if early and len(known) == len(early) else None
        why = "the owner's time to protest or pay had not run" if bills else "no costs had been billed"
        why = "installments were agreed, and none was missed" if any(stayed for *_, stayed in bills) else why
        yield Found("lien_premature", f"{case.record.describe(lien)}: {why}.", lien, lawful_from=lawful)
