"""The time to pay a citation, the demand that follows, and fines that ran during a late check."""

from ms4_es.domain.events import DemandNoticeSent, ReinspectionFailed
from ms4_es.domain.money import dollars
from ms4_es.domain.standing import ON_FINES, Appeal, same_subject
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.citations import Citation, contest_of
from ms4_es.law.procedure.service_of_process import period_from
from ms4_es.law.receivables.account import Purse
from ms4_es.law.receivables.allocation import Cover
from ms4_es.law.time.deadlines import Term


def add_payment_terms(matter: Matter, citations: list[Citation], purse: Purse) -> None:
    for citation in citations:
        payment = period_from(matter, "payment", citation.served, citation.subject)
        if payment is None:
            continue
        contest = contest_of(matter, citation)
        if citation.withdrawn:
            payment.settle("moot", "The citation was withdrawn.", citation.withdrawn)
        elif cover := purse.account.covers.get(citation.number):
            met_by_payment(payment, cover, contest)
        elif contest and contest.ended:
            payment.settle("moot", "The decision's assessment takes its place (reading).", contest.ended)
        elif contest:
            payment.settle("stayed", "A demand for a hearing stays it (reading).", contest.filed)
        if demand := matter.period("demand_notice", citation.act, payment.due, citation.subject):
            _settle_demand(matter, demand, citation, contest, purse)


def met_by_payment(term: Term, cover: Cover, contest: Appeal | None) -> None:
    if not cover.paid:
        term.settle("moot", "Nothing is left to pay on it.", cover.act)
        return
    stayed_in_time = contest and term.due and contest.filed.earliest <= term.due.at
    term.done(cover.act, contest.filed.earliest if contest and stayed_in_time else None)
    term.notes.append("It is met once the document's own sum is covered (reading).")
    if stayed_in_time and term.due and cover.act.earliest > term.due.at:
        term.notes.append("An appeal had stayed it before it fell due, so the payment was not late (reading).")


def _settle_demand(matter: Matter, term: Term, citation: Citation, contest: Appeal | None, purse: Purse) -> None:
    decided = [
        act
        for act in matter.decisions
        if act.fact.kind in ON_FINES
        and act.index > citation.act.index
        and same_subject(act.fact.number, citation.number)
    ]
    if sent := matter.first_after(citation.act, DemandNoticeSent):
        term.done(sent)
    elif citation.withdrawn:
        term.settle("moot", "The citation was withdrawn.", citation.withdrawn)
    elif contest or decided:
        term.settle("moot", "Only an uncontested citation needs one.", contest.filed if contest else decided[0])
    else:
        term.moot_until = purse.fines_paid_until()
        term.notes.append("It is needed for as long as any fine is unpaid, daily fines too.")


def check_late_checks(matter: Matter, purse: Purse) -> None:
    """A failed check charges the periods that a report held. Those after the check was due are at stake."""
    for term in matter.terms:
        check = term.answer
        if term.rule == "compliance_check" and term.outcome == "late" and term.due and check:
            if type(check.fact) is not ReinspectionFailed:
                continue
            daily = [c for c in purse.charges if c.kind == "daily" and c.violation in check.fact.violations]
            held = sum(charge.gross(check.at) - charge.gross(term.trigger.at) for charge in daily)
            overdue = sum(charge.gross(check.at) - charge.gross(term.due.at) for charge in daily)
            if held:
                message = (
                    f"The town checked the compliance report late, and the check failed. Of the {dollars(held)} that "
                    f"accrued between the report and the check, {dollars(overdue)} accrued after the check was due."
                )
                matter.find("accrued_during_late_check", term.cite, message, check, term.trigger, amount=overdue)
