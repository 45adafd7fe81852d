"""Whether a default might be entered, and for how much."""

from datetime import date

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    DecisionEntered,
    DemandNoticeSent,
    HearingHeld,
)
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.standing import same_subject
from ms4_es.law.matter import Matter
from ms4_es.law.receivables.account import Purse


def check_default(matter: Matter, purse: Purse, decision: Act[DecisionEntered]) -> None:
    rule = matter.pack(decision).sections.get("default")
    if rule is None:
        return
    hearings = [act for act in matter.of(HearingHeld) if act.fact.kind == "hearing"]
    if not hearings or hearings[-1].fact.appeared:
        _check_lapse(matter, decision)
    demands = matter.of(DemandNoticeSent)
    if demands and (stated := demands[-1].fact.amount):
        fixed = next(each.fixed_at for each in purse.adjustments if each.act is decision)
        if (over := fixed - purse.totals(demands[-1].at)[3] - cents(stated)) > 0:
            message = f"The default is {dollars(over)} above the {dollars(cents(stated))} in the demand notice."
            matter.find("default_exceeds_notice", rule, message, decision, demands[-1], amount=over)


def _check_lapse(matter: Matter, decision: Act[DecisionEntered]) -> None:
    """Some right to a hearing must have lapsed, and none may still be open or in use."""
    number = decision.fact.number
    ended = {each.filed for each in matter.appeals if each.ended and each.ended is not decision}
    lapsed = False
    waits: list[int | None] = []  # the day from which each other right will have lapsed, if it can
    for term in matter.terms:
        if term.rule == "hearing_request" and same_subject(number, term.trigger.fact.__dict__.get("number")):
            if term.outcome == "met" and term.answer not in ended:
                waits.append(None)
            elif term.due and term.outcome != "moot":
                lapsed = lapsed or decision.latest > term.due.at
                waits += [] if decision.latest > term.due.at else [term.due.day + 1]
    if waits or not lapsed:
        lawful = date.fromordinal(max(filter(None, waits))) if waits and None not in waits else None
        message = "A default needs the time to ask for a hearing to have lapsed unused, or a failure to appear."
        matter.find(
            "default_premature", matter.pack(decision).section("default"), message, decision, lawful_from=lawful
        )
