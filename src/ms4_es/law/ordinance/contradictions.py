"""What makes a pack unsound, though each of its keys is well formed. A stored pack must always pass."""

from collections.abc import Iterator

from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.domain.events import CLERICAL, CitationIssued, CostsBilled, NoticeServed
from ms4_es.domain.money import cents
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import FIRST_YEAR, zone_named
from ms4_es.law.ordinance.pack import Amounts, Pack, PeriodName, Scale, Step
from ms4_es.law.ordinance.pack.amounts import LatePenalty, thousandths
from ms4_es.law.ordinance.pack.steps import CORRECTION, Pattern, types_in

Faults = Iterator[tuple[str, str]]  # each key at fault, with the cause and the fix

_NEEDS: dict[PeriodName, PeriodName] = {
    "demand_notice": "payment",
    "payment_after_decision": "payment",
    "hearing_notice": "hearing",
    "court_filing": "court_appeal",
    "spill_written": "spill_notice",
}
_IN_DAYS: tuple[PeriodName, ...] = ("hearing_notice", "hearing", "schedule_limit")
TIME_TO_PAY: dict[str, PeriodName] = {"citation": "payment", "bill": "cost_payment"}
_HOURS = {"hours": 1, "days": 24, "business_days": 24, "months": 720}  # only for comparing two lengths


def contradictions(pack: Pack) -> Faults:
    try:
        zone_named(pack.zone)
    except ValueError as error:
        yield "zone", str(error)
    if not FIRST_YEAR <= pack.effective.year <= pack.holidays.through:
        yield "effective", f"its year must be from {FIRST_YEAR} to holidays.through"
    yield from _in_the_periods(pack)
    for key, scale in pack.scales.items():
        yield from _in_a_scale(pack, key, scale)
    yield from _in_the_higher_ceiling(pack)
    yield from _in_notices(pack)
    yield from _where_every_citation_is_heard(pack)
    yield from _in_collections(pack)
    for name, step in pack.steps.items():
        yield from ((f"steps.{name}.{key}", message) for key, message in _in_a_step(pack, step))


def _in_the_periods(pack: Pack) -> Faults:
    periods = pack.periods
    for name, period in periods.items():
        # Where every citation is heard, `_where_every_citation_is_heard` checks the periods that need `payment`.
        needs = None if pack.hearings.every_citation and _NEEDS.get(name) == "payment" else _NEEDS.get(name)
        if needs and needs not in periods:
            yield f"periods.{needs}", f"periods.{name} depends on it; add it"
        if name in _IN_DAYS and period.unit == "hours":
            yield f"periods.{name}.unit", "this period is counted in whole days; use days, business_days or months"
        if period.in_time_if == "received" and name not in (
            "hearing_request",
            "notice_appeal",
            "cost_protest",
            "court_appeal",
        ):
            yield f"periods.{name}.in_time_if", "only a period in which to appeal has it; remove it"
    if "reinspection" in periods and "cure" not in periods and not pack.notice_sets_cure:
        yield "periods.cure", "periods.reinspection depends on it; add it"
    if "lien" in pack.sections and not {"cost_payment", "cost_protest"} & periods.keys():
        yield "periods.cost_payment", "sections.lien depends on it, or on periods.cost_protest; add one"
    if "entry_after_decision" in periods and "abatement" not in pack.sections:
        yield "sections.abatement", "periods.entry_after_decision depends on it; add it"
    if pack.hearings.counted_from == "appeal" and "hearing" not in periods:
        yield "periods.hearing", "hearings.counted_from depends on it; add it"
    if pack.repeats and pack.repeats.within_months and pack.fine.lookback_months:
        yield "fine.lookback_months", "repeats.within_months says this too; remove one of them"


def _in_a_scale(pack: Pack, key: str, scale: Scale) -> Faults:
    yield from _in_amounts(key, scale, scale)
    for place, special in enumerate(scale.special):
        own = f"{key}.special.{place}"
        yield from _in_amounts(own, special, scale)
        if not (special.categories or special.provisions or special.premises):
            yield own, "say what it is for: give categories, provisions or premises"
        if bool(special.amounts) != bool(scale.amounts):
            yield f"{own}.amounts", f"give amounts both here and in [{key}], or in neither"
        for name in [provision for provision in special.provisions if provision not in pack.provisions]:
            yield f"{own}.provisions", f"{quoted(name)} is not in [provisions]; add it there, or fix its spelling"


def _in_amounts(key: str, own: Amounts, scale: Scale) -> Faults:
    for bound in ("minimums", "maximums"):
        if own.amounts and getattr(own, bound):
            yield f"{key}.{bound}", f"{bound} are for an amount that the officer chooses; remove them or amounts"
    offences = range(1, max(len(own.minimums), len(own.maximums)) + 1) if own.maximums else ()
    if any((own.minimum(offence) or 0) > (own.ceiling(offence) or 0) for offence in offences):
        yield f"{key}.maximums", "one is below its minimum; correct one of them"
    if scale.maximum and max(map(cents, own.amounts + own.minimums), default=0) > cents(scale.maximum.amount):
        table = key.partition(".")[0]
        yield f"{table}.maximum.amount", "it is below one of the amounts or minimums; correct one of them"


def _in_the_higher_ceiling(pack: Pack) -> Faults:
    if (rule := pack.higher_ceiling) is None:
        return
    if not (rule.grounds or rule.missed_deadline):
        yield "higher_ceiling", "say when it applies: give grounds, missed_deadline or both"
    bounded = [key for key, scale in pack.scales.items() if scale.has_ceiling]
    if "on" in rule.model_fields_set and rule.on:
        for key in [key for key in rule.on if key not in bounded]:
            yield "higher_ceiling.on", f"there is no {key}.maximums to multiply; add that, or take {key} from this list"
    elif not rule.on:
        yield "higher_ceiling.on", "name fine, daily or both, or remove the key"
    elif not bounded:
        yield "higher_ceiling", "it multiplies fine.maximums or daily.maximums, and the pack has neither; add one"


def _in_notices(pack: Pack) -> Faults:
    cure = pack.periods.get("cure")
    if least := pack.notices.least_time:
        if not (cure or pack.daily_from_the_notice):
            yield "periods.cure", "notices.least_time needs it, as the time to correct where a notice states none"
        if cure and cure.length * _HOURS[cure.unit] < least.length * _HOURS[least.unit]:
            yield "notices.least_time", "it is longer than periods.cure; correct one of them"
        if least.in_time_if == "received":
            yield "notices.least_time.in_time_if", "only a period in which to appeal has it; remove it"
    if pack.notices.not_needed_once_cited and not (cure or "warning" in pack.sections):
        yield (
            "notices.not_needed_once_cited",
            "no citation needs a notice without periods.cure or sections.warning; add one of them, or remove this",
        )


def _where_every_citation_is_heard(pack: Pack) -> Faults:
    hearings, rule = pack.hearings, "hearings.every_citation"
    if not hearings.every_citation:
        return
    asking = {
        "periods.hearing_request": "hearing_request" in pack.periods,
        "periods.demand_notice": "demand_notice" in pack.periods,
        "hearings.requested_after": hearings.requested_after == "demand_notice",
        "hearings.online_requests": hearings.online_requests is not None,
    }
    for key in [key for key, given in asking.items() if given]:
        yield key, f"under {rule}, nobody has to ask for a hearing; remove one of them"
    if "payment" in pack.periods:
        yield "periods.payment", f"under {rule}, nothing is due before the decision; use periods.payment_after_decision"


def _in_recurrence(penalty: LatePenalty) -> Faults:
    for limit in ("most_times", "most_in_all"):
        if getattr(penalty, limit) and not penalty.every_months:
            yield limit, "it limits a penalty that recurs; add every_months, or remove it"
    if penalty.most_in_all and cents(penalty.most_in_all) < cents(penalty.amount or "0.01"):
        yield "most_in_all", f"it is {'below amount' if penalty.amount else 'zero'}; correct it, or remove it"


def _in_collections(pack: Pack) -> Faults:
    debts = {}
    for place, penalty in enumerate(pack.collections.late_penalties):
        debts[penalty.on] = key = f"collections.late_penalties.{place}"
        if (penalty.percent is None) == (penalty.amount is None):
            yield key, "give either percent or amount"
        yield from ((f"{key}.{name}", message) for name, message in _in_recurrence(penalty))
    if interest := pack.collections.interest:
        debts |= dict.fromkeys(interest.on, "collections.interest")
        if not thousandths(interest.percent) or not interest.on:
            yield "collections.interest", "it charges nothing; give a percent above 0 and what it is on, or remove it"
    for debt, key in debts.items():
        period = "payment_after_decision" if debt == "citation" and pack.hearings.every_citation else TIME_TO_PAY[debt]
        if period not in pack.periods:
            yield f"periods.{period}", f"{key} needs to know when a {debt} is due; add it"


def _in_a_step(pack: Pack, step: Step) -> Faults:
    if (step.length is None) != (step.unit is None):
        yield "unit" if step.length else "length", "length and unit go together; add it"
    if step.kind != "duty" and not (step.length or step.as_stated):
        yield "length", f"a {step.kind} needs an end; give length and unit, or as_stated = true"
    if step.kind == "wait" and not step.before:
        yield "before", "say what has to wait"
    if not step.starts:
        yield "starts", "name a type of fact, or remove the key"
    starts = types_in(step.starts)
    if lacking := [start.__name__ for start in starts if step.as_stated and "until" not in fields_of(start)]:
        yield "as_stated", f"{lacking[0]} states no `until`; remove it, and give length and unit"
    if step.runs_from != "receipt" and not {NoticeServed, CitationIssued, CostsBilled} & {*starts}:
        yield "runs_from", "only a step that a notice, a citation or a bill starts has it; remove it"
    for key in ("starts", "met_by", "moot_by", "before"):
        for pattern in getattr(step, key) or ():
            if pattern.type != CORRECTION or pattern.values or key not in ("met_by", "moot_by"):
                yield from ((key, message) for message in _in_a_pattern(pack, pattern))


def _in_a_pattern(pack: Pack, pattern: Pattern) -> Iterator[str]:
    if pattern.type not in FACT_TYPES or pattern.type in ("OfficeClosed", "EntryVoided"):
        yield f"{quoted(pattern.type)} is no type of fact in a case; {suggestion(pattern.type, FACT_TYPES)}"
        return
    if FACT_TYPES[pattern.type] in CLERICAL:
        yield f"{pattern.type} has no legal effect, so no step can depend on it; use StepTaken"
        return
    specs = fields_of(FACT_TYPES[pattern.type])
    fields = {name: spec for name, spec in specs.items() if spec.kind in ("choice", "token", "name", "flag")}
    for name, values in pattern.values.items():
        if name not in fields:
            yield f"{pattern.type} can't be narrowed by {quoted(name)}; {suggestion(name, fields)}"
            continue
        choices = (*pack.steps,) if name == "step" else fields[name].choices
        for value in values or [None]:
            if fields[name].kind == "flag":
                yield from [] if isinstance(value, bool) else [f"write {name} as true or false, without quotes"]
            elif not isinstance(value, str):
                yield f"write {name} as a value in quotes, or a list of them"
            elif choices and value not in choices:
                yield f"{quoted(value)} is no {name} of {pattern.type}; {suggestion(value, choices)}"
