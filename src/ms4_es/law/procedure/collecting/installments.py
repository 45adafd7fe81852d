"""Installment agreements, and their hold on other deadlines. The ordinances are silent, so all of it is a reading."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.case.parties import named_in
from ms4_es.domain.case.standing import same_subject
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import Instant
from ms4_es.law.findings import Found, rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.receivables.charges import ChargeKind
from ms4_es.law.receivables.time_to_pay import installments_of
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import TimePoint, describe_day

_STAYED = ("payment", "cost_payment", "lien")


class Agreement(Struct, frozen=True, eq=False):
    act: DatedFact[e.InstallmentsAgreed]
    installments: Sequence[DeadlineState]

    @property
    def kept_until(self) -> Instant:
        """When an installment first stands missed, if nothing more is paid, or else when the last one's day is over."""
        ends = [(installment.due.at + 1, installment.outcome) for installment in self.installments if installment.due]
        return next((end for end, outcome in ends if not outcome), ends[-1][0])

    def was_kept_through(self, payment: AnyFact | None) -> bool:
        kept = not any(installment.outcome in (None, "late") for installment in self.installments)
        return kept and payment is not None and payment.soonest < self.kept_until

    def covers(self, document: AnyFact) -> bool:
        return document.index < self.act.index and same_subject(self.act.fact.number, named_in(document.fact)[1])


def agreements_in(position: PartyPosition) -> list[Agreement]:
    return [Agreement(act, [*_installments(position, act)]) for act in position.record.of(e.InstallmentsAgreed)]


def installment_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    return (installment for agreement in agreements_in(position) for installment in agreement.installments)


def _unpaid(position: PartyPosition, number: str | None) -> Cents:
    now = position.record.last_at
    return (
        position.allocation.unpaid(now, *get_args(ChargeKind), number=number)
        if number
        else max(0, position.account.totals(now).balance)
    )


def _installments(position: PartyPosition, act: DatedFact[e.InstallmentsAgreed]) -> Iterator[DeadlineState]:
    """Monthly, in equal whole cents with the odd ones in the last. They do not move for a closed day."""
    record, fact, cite = position.record, act.fact, position.record.pack(act).unsettled
    agreed = cents(fact.amount) if fact.amount else _unpaid(position.through(act), fact.number)
    later = (dated for dated in record.of(e.InstallmentsAgreed) if dated.index > act.index)
    successor = next((other for other in later if other.fact.number in (None, fact.number)), None)
    payments = [
        (dated, amount)
        for dated, amount in position.account.cash
        if dated.index > act.index and same_subject(fact.number, dated.fact.number)
    ]
    payments = [(paid, amount) for paid, amount in payments if not successor or paid.index < successor.index]
    share, settled = agreed // fact.count, not _unpaid(position, fact.number)
    for place, (day, so_far) in enumerate(installments_of(fact, agreed), 1):
        working = [
            f"{record.describe(act)}: {dollars(agreed)} in {counted(fact.count, 'monthly installment')}.",
            f"This one is due on {describe_day(day)}, closed or not.",
            f"It is met once {dollars(so_far)} has been paid since the agreement (reading).",
        ]
        due = TimePoint(record.zone.end_of(day), day, False, working.copy)
        subject = f"{place} of {fact.count}, {dollars(so_far - share * (place - 1))}"
        deadline = DeadlineState("installment", cite, act, due, subject).done(_reaching(payments, so_far))
        if successor and not deadline.outcome:
            deadline = deadline.settled("moot", "A later agreement takes its place.", successor)
        elif settled and not deadline.outcome:
            deadline = deadline.settled("moot", "Nothing is left to pay.")
        yield deadline


@rule(None, e.InstallmentsAgreed)
def installments_within_the_limit(act: DatedFact[e.InstallmentsAgreed], position: PartyPosition) -> Iterator[Found]:
    """An agreement has no more installments than the ordinance allows."""
    most = position.record.pack(act).collections.most_installments
    if most and act.fact.count > most.count:
        message = f"The agreement has {counted(act.fact.count, 'installment')}. The most allowed is {most.count}."
        yield Found("too_many_installments", message, act, cite=most)


def _reaching(payments: Sequence[tuple[AnyFact, Cents]], amount: Cents) -> AnyFact | None:
    """The payment since which they have added up to an amount."""
    paid, reached = 0, None
    for act, more in payments:
        paid += more
        reached = (reached or act) if paid >= amount else None
    return reached


def stayed_by_agreements(position: PartyPosition, deadlines: Sequence[DeadlineState]) -> Iterator[DeadlineState]:
    """While no installment stands missed, the time to pay and the lien are stayed for the debt agreed."""
    agreements = agreements_in(position)
    for deadline in deadlines:
        covering = [one for one in agreements if deadline.rule in _STAYED and one.covers(deadline.trigger)]
        if covering and deadline.outcome in (None, "waiting"):
            why = f"The agreement in entry {covering[-1].act.entry} stays it while no installment is missed (reading)."
            deadline = replace(deadline.noting(why), stayed_until=covering[-1].kept_until)
        elif (
            covering
            and deadline.outcome == "late"
            and deadline.due
            and covering[0].act.soonest <= deadline.due.at
            and covering[-1].was_kept_through(deadline.answer)
        ):
            deadline = deadline.settled(
                "met", "It was paid in the installments agreed, each in time (reading).", deadline.answer
            )
        yield deadline
