"""Whether a fine, an assessment or a waiver is of an amount that the law allows."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.standing import ON_FINES
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.wording import counted, spoken
from ms4_es.law.enforcement.citations import Citation, raised_ceiling
from ms4_es.law.enforcement.cure import cure_under, governing
from ms4_es.law.enforcement.violations import ViolationState, amounts_for
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.ordinance.pack import Scale
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.reckoning import STARTS_HOURS, STOPS_FINES, time_missing, untimed_rejections
from ms4_es.law.receivables.charges import citation_fines, immunity_at
from ms4_es.law.time.runs import total


@rule("sections.state_immunity", e.CitationIssued, e.DecisionEntered)
def no_fine_on_the_state(act: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """The state can get no fine."""
    if not immunity_at(position.record, act):
        return
    if not is_a(act, e.DecisionEntered):
        yield Found("state_respondent", "No fine may be levied against the state, so none is charged.", act)
    elif act in position.record.decisions and act.fact.kind in ON_FINES and cents(act.fact.amount or "0"):
        yield Found("state_respondent", "The decision assesses a fine against the state.", act)


@case_rule(None, e.CitationIssued)
def daily_fines_certain(position: PartyPosition) -> Iterator[Found]:
    """Daily fines start and stop on no guess at a time."""
    record = position.record
    for accrual in [charge.accrual for charge in position.account.charges if charge.accrual]:
        yield from untimed_rejections(record, accrual.cure)
        start, by, violation = accrual.start, accrual.stopped_by, accrual.period.violation
        from_receipt = not (accrual.cure and accrual.cure.end is start)
        if start and start.guessed_from and from_receipt and accrual.rule.unit != "calendar_day":
            yield time_missing(record, start.guessed_from, STARTS_HOURS)
        if by and len(violation.corrected_on if by is violation.corrected_by else by.fact.at) == 10:
            yield time_missing(record, by, STOPS_FINES)
        for *_, cause in accrual.uncharged:
            if type(cause.fact) is e.AppealFiled and not cause.timed:
                yield time_missing(record, cause, STOPS_FINES)


@case_rule("fine", e.CitationIssued)
def fine_as_the_ordinance_sets(position: PartyPosition) -> Iterator[Found]:
    """A citation states the ordinance's fine, or one within its range."""
    for citation in position.citations:
        fact, pack = citation.act.fact, position.record.pack(citation.act)
        if immunity_at(position.record, citation.act):
            continue
        if not pack.fine.amounts:
            yield from _within_range(
                position, citation, pack.fine, cents(fact.amount or "0"), citation.violations, "fine"
            )
        elif fact.amount:
            yield from _as_set(position, citation, cents(fact.amount))
        if pack.daily and fact.daily_amount:
            for named in [[violation] for violation in citation.violations] or [[]]:
                yield from _within_range(position, citation, pack.daily, cents(fact.daily_amount), named, "daily fine")


def _as_set(position: PartyPosition, citation: Citation, stated: Cents) -> Iterator[Found]:
    """It may state its own fine, or that and the daily fines so far."""
    act, own = citation.act, sum(amount for _, amount in citation_fines(position.record, citation))
    so_far = [
        c.accrual for c in position.account.charges if c.act.index <= act.index and c.violation in act.fact.violations
    ]
    if stated not in (own, own + sum(total(accrual.runs, act.at) for accrual in so_far if accrual)):
        message = (
            f"Citation {citation.number} states {dollars(stated)}. "
            f"The ordinance sets {dollars(own)}, which is what is charged."
        )
        yield Found("amount_differs", message, act)


def _within_range(
    position: PartyPosition, citation: Citation, scale: Scale, amount: Cents, named: Sequence[ViolationState], what: str
) -> Iterator[Found]:
    """One sum for some violations is held to the sum of their bounds."""
    record, act, offence = position.record, citation.act, citation.act.fact.offence or 1
    scales = [amounts_for(record, record.pack(act), scale, violation) for violation in named] or [scale]
    count, ceilings = len(scales), [scale.ceiling(offence) for scale in scales]
    states = f"Citation {citation.number} states a {what} of {dollars(amount)} for {counted(count, 'violation')}."
    times, why = raised_ceiling(record, act, scale)
    if None not in ceilings and amount > (most := times * sum(filter(None, ceilings))):
        in_all = " in all" if count > 1 else ""
        message = f"{states} The most allowed for offense number {offence} is {dollars(most)}{in_all}."
        if why:
            message += f" That is {times} times the usual ceiling, since {why}."
        elif higher := record.pack(act).higher_ceiling_on(scale):
            message += f" It has no ground for the higher ceiling of {higher.law}."
        yield Found("over_cap", message, act, about=what, cite=scales[0], amount=amount - most)
    elif scale.maximum and amount > (most := cents(scale.maximum.amount)) * count:
        message = f"{states} The most allowed is {dollars(most)} a violation. {scale.maximum.note}".strip()
        yield Found("over_cap", message, act, about=what, cite=scale.maximum, amount=amount - most * count)
    floors = [scale.minimum(offence) or 0 for scale in scales]
    if amount < sum(floors):
        least = f"{dollars(floors[0])} a violation" if len({*floors}) == 1 else f"{dollars(sum(floors))} in all"
        message = f"{states} The least allowed for this offense is {least}."
        yield Found("under_minimum", message, act, about=what, cite=scales[0], amount=sum(floors) - amount)


@case_rule(None, e.FineWaived)
def waiver_within_what_is_owed(position: PartyPosition) -> Iterator[Found]:
    """No more is forgiven than was charged."""
    for waiver in position.account.adjustments:
        if waiver.excess and is_a(waiver.act, e.FineWaived):
            waived = dollars(cents(waiver.act.fact.amount))
            message = f"The waiver of {waived} is {dollars(waiver.excess)} more than was owed."
            yield Found("waiver_excessive", message, waiver.act, amount=waiver.excess)


@case_rule("sections.decision", e.DecisionEntered)
def assessment_within_the_charges(position: PartyPosition) -> Iterator[Found]:
    """A decision assesses no more than the fines that the law allows by then, or than the bill."""
    for decision in position.account.adjustments:
        if decision.excess and is_a(decision.act, e.DecisionEntered):
            what = "the bill" if decision.act.fact.kind == "abatement_cost" else "the fines that the law allows by then"
            fixed, excess = dollars(decision.fixed_at), dollars(decision.excess)
            message = f"The decision assesses {fixed}, which is {excess} more than {what}."
            yield Found("assessment_excessive", message, decision.act, amount=decision.excess)


@case_rule("sections.decision", e.DecisionEntered)
def decision_holds(position: PartyPosition) -> Iterator[Found]:
    """The entries still give the sum that a decision assessed."""
    for decision in position.account.adjustments:
        if decision.would_fix is not None and decision.act.entry not in position.record.vacated:
            message = (
                f"The decision assessed {dollars(decision.fixed_at)}. What is now on record would give "
                f"{dollars(decision.would_fix)}. The decision holds: to change its sum, vacate it or waive a part."
            )
            yield Found("changed_after_decision", message, decision.act, amount=decision.would_fix - decision.fixed_at)


@case_rule("periods.cure", e.CitationIssued)
def no_fine_if_corrected_in_time(position: PartyPosition) -> Iterator[Found]:
    """No fine stands for a violation that was corrected within its cure period."""
    record, account = position.record, position.account
    for period in position.cited_periods:
        violation, citation = period.violation, period.first.act
        notice = governing(position.notices, violation, citation) if violation.corrected_by else None
        end = cure_under(record, notice, violation).end if notice else None
        if violation.corrected_by and end and violation.soonest_corrected <= end.at:
            fines = [c for c in account.charges if c.is_fine and c.violation == violation.id and c.act is citation]
            shares = sum(adjustment.shares.get(charge, 0) for adjustment in account.adjustments for charge in fines)
            if (standing := sum(charge.gross(record.last_at) for charge in fines) + shares) > 0:
                message = (
                    f"Violation {violation.id} was corrected on {spoken(record.zone.read(violation.corrected_on))}, "
                    f"within its cure period, and {dollars(standing)} in fines stands for it."
                )
                yield Found(
                    "fined_though_corrected", message, citation, [violation.corrected_by], violation.id, amount=standing
                )


@case_rule(None, e.DebtWrittenOff)
def write_off_within_the_receivable(position: PartyPosition) -> Iterator[Found]:
    """No more is written off than is owed and still on the books."""
    for act, _, _, excess, _ in position.account.write_offs:
        if excess and is_a(act, e.DebtWrittenOff):
            amount = cents(act.fact.amount) - excess
            message = f"The write-off is {dollars(excess)} more than the {dollars(amount)} that was on the books."
            yield Found("write_off_excessive", message, act, amount=excess)
