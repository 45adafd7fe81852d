"""What each of a pack's periods and sections provides, in words."""

from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted, plain
from ms4_es.law.ordinance.pack import PeriodName, SectionName, Span
from ms4_es.law.ordinance.pack.amounts import LatePenalty

BASES = (
    "Each rule has a basis. Text: the ordinance says so. Reading: the text is open, and this is the answer chosen. "
    "Assumed: it rests on a text that was not at hand."
)
COUNTING = (
    "Times are in the zone {zone}. A period of days starts the day after its trigger. Unless a rule says otherwise, a "
    "respondent's period runs on past a closed last day, and the town's does not (readings)."
)
UNITS = {"24_hours": "24 hours", "calendar_day": "calendar day", "week": "week"}
PERIODS: dict[PeriodName, str] = {
    "cure": "The respondent has {span} from a notice's {start} to correct the violation.",
    "reinspection": "The town must re-inspect within {span} after the time to correct ends, and before it cites.",
    "compliance_check": "The town must check a compliance report that follows a citation within {span}.",
    "payment": "The respondent must pay a citation's {what} within {span} of its {start}. An appeal stays that.",
    "payment_after_decision": "After an appeal, the respondent must pay within {span} of the decision.",
    "demand_notice": "The town must send a demand notice within {span} after an uncontested citation fell due.",
    "notice_appeal": "The respondent may appeal a notice or an order within {span} of its {start}.",
    "hearing_request": "The respondent may ask for a hearing within {span} of {asked}.",
    "hearing_notice": "The respondent must have {span} clear between the notice of a hearing and the hearing.",
    "hearing": "The town must hold the hearing within {span} after {heard}.",
    "court_appeal": "The respondent may appeal to court within {span} of the first notice of an assessment.",
    "court_filing": "The town must file an unpaid assessment in court within {span} of its first notice.",
    "elimination": "The town must see a discharge ended, or set a schedule, within {span} of confirming its source.",
    "schedule_limit": "A schedule may end at most {span} after the source was confirmed.",
    "entry_after_decision": "After an appeal, the town may enter to abate once {span} have run from the decision.",
    "cost_notice": "The town must bill the costs of abatement within {span} of finishing it.",
    "cost_protest": "The owner may protest a bill within {span} of its {start}.",
    "cost_payment": "The owner must pay a bill within {span} of its {start}. A protest stays that.",
    "cost_hearing": "The town must schedule a hearing on a protest within {span} of receiving it.",
    "cost_after_decision": "After a protest, the owner must pay within {span} of the decision.",
    "spill_notice": "Whoever is responsible must report a {spill} within {span} of learning of it. The ways: {ways}.",
    "spill_written": "A report of a spill must be confirmed in writing within {span}.",
    "spill_records": "Commercial and industrial premises must keep a spill's record for {span}.",
}
SECTIONS: dict[SectionName, str] = {
    "prohibition": "A discharge into the storm system is prohibited, unless it is exempt.",
    "exemption": "The town may exempt premises expressly.",
    "remediation": "The town may order a violation remedied by a date that it states.",
    "plan": "A plan submitted within the time to correct stays that time, and daily fines, until it is decided.",
    "state_immunity": "The state can get no correction notice and no fine.",
    "warning": "A written warning should come before a citation.",
    "appeal": "The respondent may appeal.",
    "default": "A default needs the time to ask for a hearing to have lapsed, or a failure to appear.",
    "hearing_officer": "The hearing officer may not be police, a town employee or an issuer of citations.",
    "decision": "A decision fixes what is owed up to its own time.",
    "abatement": "The town may enter and abate after the deadline to remediate or, on appeal, once it is upheld.",
    "lien": "Unpaid costs of abatement may become a lien, once the time to protest or pay has run.",
    "lien_release": "The town must release its lien once the costs are paid.",
    "suspension": "In an emergency, the town may suspend access to the storm system without notice.",
    "termination": "The town may end access to the storm system after notice.",
    "monitoring": "The town may require a discharge to be monitored.",
    "permit_proof": "The town may require proof of compliance with a permit.",
    "practices": "The town may require management practices.",
    "clear_access": "The respondent must let the town in to inspect, and clear the way.",
    "warrant": "The town may seek a search warrant once it is refused entry.",
    "injunction": "The town may seek an injunction.",
    "compensatory_action": "The town may require compensatory work in place of a penalty.",
    "nuisance": "The town may abate a public nuisance summarily.",
    "referral": "The town may refer a case to another authority.",
    "spill_cleanup": "Whoever is responsible for a release must contain it and clean it up at once.",
    "spill_emergency": "Whoever is responsible for a hazardous release must tell emergency services at once.",
}


def describe_span(span: Span) -> str:
    return counted(span.length, plain(span.unit).removesuffix("s"))


def describe_recurrence(penalty: LatePenalty) -> str:
    """For instance: "each month while any of it is unpaid, up to 6 times"."""
    every = "each month" if penalty.every_months == 1 else f"every {penalty.every_months} months"
    limits = [counted(penalty.most_times, "time")] if penalty.most_times else []
    limits += [dollars(cents(penalty.most_in_all))] if penalty.most_in_all else []
    most = f", up to {' or '.join(limits)} in all" if limits else ""
    return f"{every} while any of the {'bill' if penalty.on == 'bill' else 'fine'} itself is unpaid{most}"
