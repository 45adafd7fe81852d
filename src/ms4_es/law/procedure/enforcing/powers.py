"""Access, inspections, requirements and other remedies (Windsor §§ 3-170 to 3-173; Norwich §§ 21-141 to 21-154)."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.money import dollars
from ms4_es.law.findings import Found, case_rule, rule
from ms4_es.law.ordinance.pack import SectionName
from ms4_es.law.position import PartyPosition
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import point_given

_SECTIONS: dict[type[e.Event], SectionName] = {
    e.AccessSuspended: "suspension",
    e.TerminationNoticeServed: "termination",
    e.AccessTerminated: "termination",
    e.WarrantSought: "warrant",
    e.InjunctionSought: "injunction",
    e.NuisanceDeclared: "nuisance",
    e.ReferralMade: "referral",
    e.ExemptionGranted: "exemption",
    e.CompensatoryActionOrdered: "compensatory_action",
    e.LienRecorded: "lien",
}


def _section_for(fact: e.Event) -> SectionName | None:
    if isinstance(fact, e.RequirementImposed):
        return fact.requirement
    if isinstance(fact, e.InjunctionDecided):
        return "injunction" if fact.until and fact.outcome in ("preliminary", "permanent") else None
    return _SECTIONS[type(fact)]


@rule(None, *_SECTIONS, e.RequirementImposed, e.InjunctionDecided)
def power_in_the_ordinance(act: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """Remedies are cumulative, so one that the ordinance lacks is only noted."""
    if (section := _section_for(act.fact)) and section not in position.record.pack(act).sections:
        message = (
            f"{position.record.describe(act)}: the ordinance has no section on this, so it must rest on other law."
        )
        yield Found("power_not_in_ordinance", message, act)


@case_rule("sections.termination", e.AccessTerminated, e.ReconnectionFound)
def access_cut_and_restored_lawfully(position: PartyPosition) -> Iterator[Found]:
    """Access ends only after notice, and is restored only with approval."""
    noticed, cut = False, None
    steps = (e.TerminationNoticeServed, e.AccessSuspended, e.AccessTerminated, e.AccessRestored, e.ReconnectionFound)
    for act in position.record.of(*steps):
        kind = type(act.fact)
        if kind is e.TerminationNoticeServed:
            noticed = True
        elif kind is e.AccessRestored:
            cut, noticed = None, noticed and not (cut and type(cut.fact) is e.AccessTerminated)
        elif kind is not e.ReconnectionFound:
            cut = act
        elif cut:
            message = (
                f"{position.record.describe(act)}, with no approval on record. To cite it, record it as a violation."
            )
            yield Found("reconnected_without_approval", message, act, [cut])
        if kind is e.AccessTerminated and not noticed:
            message = "Outside an emergency, access may be terminated only after notice. Serve one first."
            yield Found("termination_without_notice", message, act)


@rule("sections.termination", e.AccessTerminated)
def petition_heard_first(act: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """Access is not ended while a petition for a hearing waits."""
    for petition in position.record.appeals:
        pending = petition.filed.index < act.index and not (petition.ended and act.may_follow(petition.ended))
        if petition.kind == "suspension" and pending:
            message = "Access was terminated while the respondent's petition for a hearing was undecided."
            yield Found("petition_undecided", message, act, [petition.filed])


@rule("sections.clear_access", e.AccessRefused)
def entry_allowed(act: DatedFact[e.AccessRefused], position: PartyPosition) -> Iterator[Found]:
    """The respondent lets the town in, to inspect or to abate."""
    record, inspection = position.record, act.fact.purpose == "inspection"
    message = f"{record.describe(act)}, for {act.fact.purpose}. To cite it, record it as a violation."
    if inspection and record.particulars.premises_use not in ("industrial", "construction"):
        message += " First check that the duty to allow inspection reaches premises of this use."
    yield Found("access_refused", message, act, cite=None if inspection else record.pack(act).section("abatement"))


@rule("sections.warrant", e.WarrantSought)
def warrant_after_a_refusal(warrant: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """A warrant is sought once entry has been refused."""
    if not any(warrant.may_follow(act) for act in position.record.of(e.AccessRefused)):
        message = "The ordinance provides for a warrant after entry is refused, and no refusal is on record."
        yield Found("warrant_without_refusal", message, warrant)


def injunction_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    """An injunction that sets a date binds until it is obeyed, unless the court's last word dissolves it."""
    record = position.record
    rulings = record.of(e.InjunctionDecided)
    for ruling in [ruling for ruling in rulings if _section_for(ruling.fact)]:
        due = point_given(ruling, ruling.fact.until or "", record.zone)
        duty = DeadlineState("injunction", record.pack(ruling).section("injunction"), ruling, due)
        obeyed = record.first_after(ruling, e.ReinspectionPassed, e.AbatementCompleted)
        dissolved = rulings[-1].fact.outcome == "dissolved" and not obeyed
        yield duty.settled("moot", "The injunction was dissolved.", rulings[-1]) if dissolved else duty.done(obeyed)


@rule("sections.compensatory_action", e.CompensatoryActionOrdered)
def penalty_waived_for_work(order: AnyFact, position: PartyPosition) -> Iterator[Found]:
    """Work done in place of a penalty is followed by a waiver."""
    record = position.record
    done = record.first_after(order, e.CompensatoryActionCompleted)
    if done and (unpaid := position.allocation.unpaid(record.last_at, "citation", "daily", "penalty")) > 0:
        message = f"The work was in place of a penalty, and {dollars(unpaid)} in fines stands until it is waived."
        yield Found(
            "penalty_not_waived", message, done, cite=record.pack(order).section("compensatory_action"), amount=unpaid
        )
