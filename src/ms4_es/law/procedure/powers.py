"""Access to the storm system, inspections, requirements and the town's other remedies."""

from ms4_es.domain import events as e
from ms4_es.domain.acts import AnyAct
from ms4_es.domain.money import dollars
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import SectionName
from ms4_es.law.receivables.account import Purse
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import mark_given

_SECTIONS: dict[type[e.Event], SectionName] = {
    e.AccessSuspended: "suspension",
    e.TerminationNoticeServed: "termination",
    e.AccessTerminated: "termination",
    e.WarrantSought: "warrant",
    e.InjunctionSought: "injunction",
    e.NuisanceDeclared: "nuisance",
    e.ReferralMade: "referral",
    e.ExemptionGranted: "exemption",
}
POWERS = frozenset(
    [
        *_SECTIONS,
        e.ReconnectionFound,
        e.AccessRefused,
        e.RequirementImposed,
        e.InjunctionDecided,
        e.CompensatoryActionOrdered,
    ]
)


def check_powers(matter: Matter, purse: Purse) -> None:
    for act in matter.of(*_SECTIONS):
        matter.power(_SECTIONS[type(act.fact)], act)
    _check_access(matter)
    _check_refusals(matter)
    _add_requirements(matter, purse)


def _check_access(matter: Matter) -> None:
    noticed = False
    cut: AnyAct | None = None
    steps = (e.TerminationNoticeServed, e.AccessSuspended, e.AccessTerminated, e.AccessRestored, e.ReconnectionFound)
    for act in matter.of(*steps):
        kind, cite = type(act.fact), matter.pack(act).section("termination")
        if kind is e.TerminationNoticeServed:
            noticed = True
        elif kind is e.AccessRestored:
            cut, noticed = None, noticed and not (cut and type(cut.fact) is e.AccessTerminated)
        elif kind is e.ReconnectionFound:
            if cut:
                message = f"{matter.told(act)}, with no approval on record. To cite it, record it as a violation."
                matter.find("reconnected_without_approval", cite, message, act, cut)
        else:
            cut = act
        if kind is not e.AccessTerminated:
            continue
        if not noticed:
            message = "Outside an emergency, access may be terminated only after notice. Serve one first."
            matter.find("termination_without_notice", cite, message, act)
        for petition in matter.appeals:
            pending = petition.filed.index < act.index and not (petition.ended and act.may_follow(petition.ended))
            if petition.filed.fact.kind == "suspension" and pending:
                message = "Access was terminated while the respondent's petition for a hearing was undecided."
                matter.find("petition_undecided", cite, message, act, petition.filed)


def _check_refusals(matter: Matter) -> None:
    refusals, use = matter.of(e.AccessRefused), matter.parties.premises_use
    for act in refusals:
        message = f"{matter.told(act)}, for {act.fact.purpose}. To cite it, record it as a violation."
        if act.fact.purpose == "inspection" and use not in ("industrial", "construction"):
            message += " First check that the duty to allow inspection reaches premises of this use."
        section: SectionName = "clear_access" if act.fact.purpose == "inspection" else "abatement"
        matter.find("access_refused", matter.pack(act).section(section), message, act)
    for warrant in matter.of(e.WarrantSought):
        if not any(warrant.may_follow(act) for act in refusals):
            message = "The ordinance provides for a warrant after entry is refused, and no refusal is on record."
            matter.find("warrant_without_refusal", matter.pack(warrant).section("warrant"), message, warrant)


def _required(matter: Matter, rule: SectionName, act: AnyAct, until: str | None) -> Term:
    term = matter.term(rule, matter.power(rule, act), act, mark_given(act, until, matter.zone) if until else None)
    if until is None:
        term.notes.append(f"{matter.told(act)} sets no date.")
    return term


def _add_requirements(matter: Matter, purse: Purse) -> None:
    for imposed in matter.of(e.RequirementImposed):
        term = _required(matter, imposed.fact.requirement, imposed, imposed.fact.until)
        for met in matter.of(e.RequirementMet):
            if met.fact.requirement == imposed.fact.requirement and met.may_follow(imposed):
                term.done(met)
                break
    rulings = matter.of(e.InjunctionDecided)
    for ruling in rulings:
        if ruling.fact.until and ruling.fact.outcome in ("preliminary", "permanent"):
            term = _required(matter, "injunction", ruling, ruling.fact.until)
            if obeyed := matter.first_after(ruling, e.ReinspectionPassed, e.AbatementCompleted):
                term.done(obeyed)
            elif rulings[-1].fact.outcome == "dissolved":
                term.settle("moot", "The injunction was dissolved.", rulings[-1])
    for order in matter.of(e.CompensatoryActionOrdered):
        term = _required(matter, "compensatory_action", order, order.fact.until)
        if done := matter.first_after(order, e.CompensatoryActionCompleted):
            term.done(done)
            if (unpaid := purse.account.unpaid(matter.acts[-1].at, "citation", "daily")) > 0:
                message = (
                    f"The work was in place of a penalty, and {dollars(unpaid)} in fines stands until it is waived."
                )
                matter.find("penalty_not_waived", term.cite, message, done, amount=unpaid)
