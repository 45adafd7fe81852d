"""The time to pay a citation (Windsor § 3-176(d)(1))."""

from collections.abc import Iterator

from msgspec.structs import replace

from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.enforcement.citations import Citation, contest_of, hearing_of
from ms4_es.law.enforcement.service_of_process import deadline_from
from ms4_es.law.position import PartyPosition
from ms4_es.law.receivables.allocation import Cover
from ms4_es.law.time.deadlines import DeadlineState, counted_deadline


def payment_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for citation in position.citations:
        if hearing := hearing_of(record, citation):
            yield from _after_its_hearing(position, citation, hearing)
        elif payment := deadline_from(record, "payment", citation.served, citation.subject):
            yield _time_to_pay(position, payment, citation, contest_of(record, citation))


def _after_its_hearing(position: PartyPosition, citation: Citation, hearing: Appeal) -> Iterator[DeadlineState]:
    """Where every citation is heard, its time to pay starts with the decision."""
    record, ruling = position.record, None if hearing.withdrawn else hearing.ended
    if period := record.pack(ruling or citation.act).periods.get("payment_after_decision"):
        payment = DeadlineState("payment", period, citation.act, None, citation.subject)
        if ruling:
            payment = counted_deadline(record.town, payment, period, record.point(ruling))
        else:
            payment = replace(
                payment.noting("Nothing is due until the citation is heard and decided."), outcome="stayed"
            )
        yield _time_to_pay(position, payment, citation, None)


def _time_to_pay(
    position: PartyPosition, payment: DeadlineState, citation: Citation, contest: Appeal | None
) -> DeadlineState:
    if citation.withdrawn:
        return payment.settled("moot", "The citation was withdrawn.", citation.withdrawn)
    record, decision = position.record, contest and contest.ended
    if decision and (again := record.pack(decision).periods.get("payment_after_decision")):
        payment = counted_deadline(record.town, replace(payment, cite=again), again, record.point(decision))
        contest = None
    if citation.fresh and record.pack(citation.act).payment_covers_daily_fines:
        payment = payment.noting("It is for the daily fines too, as far as they have run when it ends (reading).")
    if cover := cover_of(position, citation, payment.due.at if payment.due else HORIZON):
        return met_by_payment(payment, cover, contest)
    if contest and contest.ended:
        return payment.settled("moot", "The decision's assessment takes its place (reading).", contest.ended)
    return (
        payment.settled("stayed", "A demand for a hearing stays it (reading).", contest.filed) if contest else payment
    )


def cover_of(position: PartyPosition, citation: Citation, due: Instant) -> Cover | None:
    """How a citation came to have nothing unpaid. Where it bills daily fines too, those up to `due` count."""
    if not (citation.fresh and position.record.pack(citation.act).payment_covers_daily_fines):
        return position.allocation.covers.get(citation.number)
    cover = None
    for act, unpaid in position.arrears.history(citation.act, due):
        cover = None if unpaid else cover or act
    paid = any(
        amount for debt, amount in position.allocation.paid.items() if debt.kind == "daily" or debt.act is citation.act
    )
    return Cover(cover, paid) if cover else None


def met_by_payment(deadline: DeadlineState, cover: Cover, contest: Appeal | None) -> DeadlineState:
    if not cover.paid:
        return deadline.settled("moot", "Nothing is left to pay on it.", cover.act)
    due, covered = deadline.due, "It is met once the document's own sum is covered (reading)."
    if not (contest and due and contest.filed.earliest <= due.at):
        return deadline.done(cover.act).noting(covered)
    met = deadline.done(cover.act, contest.filed.earliest).noting(covered)
    stayed = "An appeal had stayed it before it fell due, so the payment was not late (reading)."
    return met.noting(stayed) if cover.act.earliest > due.at else met
