"""The demand notice that unpaid fines need, and what a default on it assesses (Conn. Gen. Stat. § 7-152c(c), (d))."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.standing import ON_FINES, Decision, same_subject
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.enforcement.citations import Citation, contest_of
from ms4_es.law.findings import Found, rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.standing import Portion, Sums, portions_of
from ms4_es.law.procedure.hearings.court import only_adds
from ms4_es.law.procedure.hearings.default_judgment import is_default
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.receivables.demands import barred_from, barred_through, due_on_its_day, fines_due
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.runs import total


def demand_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    """A citation's first notice, and then another for as long as a later fine is unpaid and uncovered."""
    record = position.record
    if not any("demand_notice" in adoption.pack.periods for adoption in record.town.adoptions):
        return
    undemanded: dict[AnyFact, list[Portion]] = {}
    for portion in portions_of(position):
        if portion.ground.undemanded:
            undemanded.setdefault(portion.charge.act, []).append(portion)
    for citation in position.citations:
        fines = undemanded.get(citation.act, [])
        due = fines[0].ground.due if fines else fines_due(record, citation.served)
        first = period_deadline(record.town, "demand_notice", citation.act, due, citation.subject)
        answered = first and _answered(record, first, citation)
        if answered:
            yield answered
            fines = _not_barred(record, fines, _last_chance(record, answered))
        subject = f"later fines on {citation.subject}" if answered else citation.subject
        if fines:
            yield from _for_the_oldest(record, citation, fines, subject)
        elif first and not answered:
            yield replace(first, moot_until=HORIZON)


def _answered(record: CaseRecord, demand: DeadlineState, citation: Citation) -> DeadlineState | None:
    if sent := record.first_after(citation.act, e.DemandNoticeSent):
        return demand.done(sent)
    if citation.withdrawn:
        return demand.settled("moot", "The citation was withdrawn.", citation.withdrawn)
    if contest := contest_of(record, citation):
        return demand.settled("moot", "Only an uncontested citation needs one.", contest.filed)
    for decision in record.decisions:
        fact = decision.fact
        if fact.kind in ON_FINES and decision.index > citation.act.index and same_subject(fact.number, citation.number):
            return demand.settled("moot", "Only an uncontested citation needs one.", decision)
    return None


def _last_chance(record: CaseRecord, answered: DeadlineState) -> Instant:
    """The time of the latest notice or request. No later notice revives what was barred by then."""
    return max(act.at for act in (answered.answer or answered.trigger, *record.of(e.DemandNoticeSent)))


def _not_barred(record: CaseRecord, fines: Sequence[Portion], now: Instant) -> list[Portion]:
    left = []
    for fine in fines:
        if now < fine.ground.course.barred_at:
            left.append(fine)
        elif fine.ground.course.rolling:
            run = fine.run.after(barred_through(record.town, fine.run.first, now))
            left += [fine._replace(run=run)] if run.times else []
    return left


def _for_the_oldest(
    record: CaseRecord, citation: Citation, fines: Sequence[Portion], subject: str
) -> Iterator[DeadlineState]:
    town, oldest = record.town, min(fines, key=lambda fine: (fine.ground.course.rolling, fine.run.first))
    due = due_on_its_day(town, oldest.run.first) if oldest.ground.course.rolling else oldest.ground.due
    if deadline := period_deadline(town, "demand_notice", citation.act, due, subject):
        last = max((fine.run.end - fine.run.step for fine in fines if fine.ground.course.rolling), default=0)
        yield replace(
            deadline.noting("It is needed for as long as any unpaid fine is covered by no notice, daily fines too."),
            moot_until=min(fine.run.first for fine in fines),
            renewed_until=barred_from(town, due_on_its_day(town, last)) if last else 0,
        )


def _sums_before(position: PartyPosition, act: AnyFact) -> Sums:
    """The standing of the fines when an act was done, without that act."""
    record = position.record
    then = PartyPosition.of(record.anew([earlier for earlier in record.acts if earlier.index < act.index]))
    fines = [(portion.run, portion.ground.course) for portion in portions_of(then) if portion.charge.is_fine]
    return Sums(record.town, act.at, fines)


def _may_be_barred(position: PartyPosition, act: AnyFact) -> bool:
    record = position.record
    dues = (fines_due(record, citation.served) for citation in position.citations)
    return any(barred_from(record.town, due) <= act.at for due in dues) or any(
        notice.index < act.index for notice in record.of(e.AssessmentNoticeSent)
    )


@rule("periods.demand_notice", e.DemandNoticeSent)
def demand_in_time(demand: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """A demand notice is sent while some unpaid fine is not yet barred."""
    if _may_be_barred(position, demand):
        sums = _sums_before(position, demand).by_standing
        if 0 < sums["barred"] == sum(sums.values()):
            message = f"{position.record.describe(demand)} came after all {dollars(sums['barred'])} unpaid was barred."
            yield Found("demand_late", message, demand, amount=sums["barred"])


@rule("sections.decision", e.DecisionEntered)
def nothing_barred_is_assessed(decision: Decision, position: PartyPosition) -> Iterator[Found]:
    """A decision assesses no fine that was barred."""
    if decision in position.record.decisions and _may_be_barred(position, decision):
        then = position.through(decision)
        fines = [(portion.run, portion.ground.course) for portion in portions_of(then) if portion.charge.is_fine]
        before, after = _sums_before(position, decision), Sums(then.record.town, decision.at, fines)
        revived = min(
            before.by_standing["barred"] - after.by_standing["barred"],
            after.by_standing["established"],
        )
        if revived > 0:
            message = (
                f"The decision fixes fines of which up to {dollars(revived)} had been barred. They now count as "
                "established (reading), and may be challenged."
            )
            yield Found("barred_fine_assessed", message, decision, amount=revived)


@rule("sections.default", e.DecisionEntered)
def default_within_the_demand(decision: Decision, position: PartyPosition) -> Iterator[Found]:
    """A default is for no more than the demand notice stated."""
    if not is_default(decision, position.record):
        return
    then = position.as_things_stood(decision)
    demands = then.record.of(e.DemandNoticeSent)
    if demands and (stated := demands[-1].fact.amount):
        made = next(adjustment for adjustment in then.account.adjustments if adjustment.act is decision)
        fixed = made.fixed_at - beside_and_added(then, made)[0]  # a later notice does not demand that again
        if (over := fixed - then.account.totals(demands[-1].at).paid - cents(stated)) > 0:
            message = f"The default is {dollars(over)} above the {dollars(cents(stated))} in the demand notice."
            yield Found("default_exceeds_notice", message, decision, [demands[-1]], amount=over)


def assessed_by(position: PartyPosition, decision: int) -> Cents:
    """The sum that a decision's papers state. A default that adds later fines leaves out the earlier assessments."""
    amount = sum(made.fixed_at for made in position.account.adjustments if made.act.entry == decision)
    found = position.as_found or position
    for made in found.account.adjustments:
        if made.act.entry == decision:
            earlier, added = beside_and_added(found, made)
            amount -= min(amount, earlier) if added else 0
    return amount


def beside_and_added(party: PartyPosition, made: Adjustment) -> tuple[Cents, list[Charge]]:
    """For a default beside earlier assessments: how much of its sum they had fixed, and the fines that it adds."""
    record, act = party.record, made.act
    if not (only_adds(act) and any(other.index < act.index for other in record.of(e.DecisionEntered))):
        return 0, []
    acts = [
        other
        for other in record.acts
        if other.index <= act.index or (is_a(other, e.DecisionVacated) and other.day == act.day)
        if not isinstance(other.fact, e.Cash)
    ]
    unpaid = portions_of(PartyPosition.of(record.anew(acts)))
    earlier, added = 0, list[Charge]()
    for charge in made.scope:
        own = [
            portion
            for portion in unpaid
            if (portion.charge.act, portion.charge.kind) == (charge.act, charge.kind)
            if portion.charge.violation == charge.violation and not charge.late
        ]
        earlier += total([run for _, run, ground in own if ground.decision not in (None, act)], act.at)
        if runs := [run for _, run, ground in own if ground.decision is act] or (charge.runs if charge.late else ()):
            added.append(replace(charge, runs=runs))
    return (earlier, added) if earlier else (0, [])
